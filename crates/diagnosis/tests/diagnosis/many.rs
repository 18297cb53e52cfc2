//! Many differences at once, and what a finding may say.

use std::path::Path;

use approx::assert_relative_eq;
use backend::Cause;
use model::mechanism::Builder;
use model::{Inertial, Mechanism, RobotFile};
use nalgebra::{Matrix3, UnitQuaternion, Vector3};
use results::record::Finding;

use crate::drives::{Textbook, joint};

fn read(path: &str) -> Mechanism {
    RobotFile::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path))
        .unwrap()
        .mechanism
}

fn arm(floating_base: bool) -> Mechanism {
    read("urdf/skewed_arm.urdf").edited(|parts| parts.floating_base = floating_base)
}

fn inertial<'a>(parts: &'a mut Builder, link: &str) -> &'a mut Inertial {
    parts.links_mut().iter_mut().find(|it| it.name == link).unwrap().inertial.as_mut().unwrap()
}

fn findings(model: &Mechanism, plant: impl FnOnce(&mut Builder)) -> Vec<Finding> {
    Textbook::of(model.edited(plant)).against(model).1
}

fn causes(findings: &[Finding]) -> Vec<Cause> {
    let mut causes: Vec<Cause> = findings.iter().map(|finding| finding.cause).collect();
    causes.sort();
    causes.dedup();
    causes
}

#[track_caller]
fn observed(findings: &[Finding], cause: Cause, place: &str) -> f64 {
    let is_at = |it: &&Finding| it.joint.as_deref().or(it.link.as_deref()) == Some(place);
    let finding = findings.iter().filter(is_at).find(|finding| finding.cause == cause);
    finding.unwrap_or_else(|| panic!("no {cause} at {place} in {findings:#?}")).observed.unwrap()
}

/// Armature, damping and friction.
const GEARBOXES: [(&str, [f64; 3]); 3] =
    [("shoulder", [0.03, 1.1, 0.15]), ("elbow", [0.08, 0.4, 0.06]), ("slide", [0.01, 1.7, 0.11])];

const FOUR: [Cause; 4] = [Cause::Inertia, Cause::Damping, Cause::Friction, Cause::Armature];

fn add_gearboxes(parts: &mut Builder) {
    for (name, values) in GEARBOXES {
        let joint = joint(parts, name);
        [joint.armature, joint.damping, joint.friction] = values;
    }
}

fn change_every_body(parts: &mut Builder) {
    for (inertial, order) in
        parts.links_mut().iter_mut().flat_map(|link| &mut link.inertial).zip(1..)
    {
        let share = 0.1 * f64::from(order).sin();
        inertial.mass *= 1.0 + share;
        inertial.link_from_inertial.translation.vector += share * Vector3::new(0.1, -0.2, 0.05);
        inertial.tensor += share.abs() * Matrix3::from_diagonal(&Vector3::new(0.01, 0.02, 0.015));
    }
}

#[test]
fn every_joint_and_two_masses_are_named_with_their_values_on_any_seed() {
    for (model, seed) in
        [false, true].map(arm).iter().flat_map(|model| (0..3).map(move |seed| (model, seed)))
    {
        let engine = model.edited(|parts| {
            add_gearboxes(parts);
            (inertial(parts, "upper").mass, inertial(parts, "payload").mass) = (2.4, 0.42);
        });
        let found = Textbook::of(engine).with_seed(seed).against(model).1;
        assert_eq!((causes(&found), found.len()), (FOUR.into(), 11), "{found:#?}");
        for (name, values) in GEARBOXES {
            for (cause, value) in
                [Cause::Armature, Cause::Damping, Cause::Friction].into_iter().zip(values)
            {
                assert_relative_eq!(observed(&found, cause, name), value, max_relative = 1e-6);
            }
        }
        assert_relative_eq!(observed(&found, Cause::Inertia, "upper"), 2.4, max_relative = 1e-6);
        assert_relative_eq!(observed(&found, Cause::Inertia, "payload"), 0.42, max_relative = 1e-6);
    }
}

#[test]
fn joints_are_measured_though_every_body_differs_and_a_frame_too() {
    let model = arm(true);
    let mut engine = Textbook::of(model.edited(|parts| {
        add_gearboxes(parts);
        change_every_body(parts);
        joint(parts, "elbow").parent_from_joint.rotation *=
            UnitQuaternion::from_euler_angles(0.02, 0.0, 0.01);
    }));
    engine = engine.with_seed(1);
    let found = engine.against(&model).1;
    assert_eq!(
        causes(&found),
        [Cause::Inertia, Cause::Kinematics, Cause::Damping, Cause::Friction, Cause::Armature],
        "{found:#?}"
    );
    assert_relative_eq!(observed(&found, Cause::Friction, "elbow"), 0.06, max_relative = 1e-6);
    assert_relative_eq!(observed(&found, Cause::Armature, "elbow"), 0.08, max_relative = 1e-6);
    let sums = found.iter().find(|finding| finding.cause == Cause::Inertia).unwrap();
    assert!(sums.message.contains("only their sums: the robot has a mass of"), "{sums:#?}");
}

#[test]
fn a_rotor_that_dwarfs_its_link_is_a_rotor() {
    let found = findings(&read("tests/data/cases/servo_finger.urdf"), |parts| {
        let joint = joint(parts, "j");
        (joint.armature, joint.damping, joint.friction) = (0.028, 0.6, 0.052);
    });
    assert_eq!(found.len(), 3, "{found:#?}");
    for (cause, value) in
        [(Cause::Armature, 0.028), (Cause::Damping, 0.6), (Cause::Friction, 0.052)]
    {
        assert_relative_eq!(observed(&found, cause, "j"), value, max_relative = 1e-6);
    }
}

#[test]
fn what_only_a_negative_damper_would_do_is_unexplained() {
    let model = arm(false);
    let mut engine = Textbook::of(model.clone());
    engine.input = |_, state, _, input| input.efforts[1] += 2.0 * state.velocities[1];
    assert_eq!(causes(&engine.against(&model).1), [Cause::Unexplained]);
}

#[test]
fn declared_is_the_number_in_the_file_beside_other_changes_and_a_turned_frame() {
    let model = arm(true);
    let found = findings(&model, |parts| {
        parts
            .links_mut()
            .iter_mut()
            .flat_map(|link| &mut link.inertial)
            .for_each(|it| it.tensor *= 0.5);
        inertial(parts, "upper").tensor[(0, 0)] += 0.01;
    });
    assert_eq!((causes(&found), found.len()), (vec![Cause::Inertia], 2), "{found:#?}");
    for finding in found {
        let link =
            model.parts().links().iter().find(|link| Some(&link.name) == finding.link.as_ref());
        let tensor = link.unwrap().inertial.unwrap().tensor;
        assert!(tensor.iter().any(|entry| Some(*entry) == finding.declared), "{finding:#?}");
    }
}

#[test]
fn a_tensor_that_loses_its_welds_turn_is_an_inertia() {
    let model = read("tests/data/cases/turned_weld.urdf");
    let found = findings(&model, |parts| {
        joint(parts, "clamp").parent_from_joint.rotation = UnitQuaternion::identity()
    });
    assert_eq!(causes(&found), [Cause::Inertia]);
    assert!(
        found[0].message.contains("`bar` is not turned by the `rpy` of the fixed joint"),
        "{found:#?}"
    );
}

#[test]
fn a_tilted_axis_is_found_though_it_leaves_the_plane_of_the_motion() {
    for (robot, name, tilt) in [
        ("pendulum", "pivot", 0.1),
        ("cart_pole", "pivot", -0.23),
        ("double_pendulum", "elbow", 0.014),
    ] {
        let found = findings(&read(&format!("urdf/{robot}.urdf")), |parts| {
            let axis = &mut joint(parts, name).axis;
            *axis = UnitQuaternion::from_scaled_axis(tilt * Vector3::new(0.6, 0.6, -0.5)) * *axis;
        });
        let [finding] = &found[..] else { panic!("{found:#?}") };
        let mut said = finding.alternatives.iter().map(|it| &it.message).chain([&finding.message]);
        assert!(
            said.any(|message| message.starts_with(&format!("the axis of joint `{name}`"))),
            "{found:#?}"
        );
    }
}

#[test]
fn two_changes_that_equal_one_are_listed_as_a_pair() {
    let model = read("urdf/pendulum.urdf");
    let found = findings(&model, |parts| {
        joint(parts, "pivot").armature = 0.004;
        inertial(parts, "rod").link_from_inertial.translation.z += 0.01;
    });
    let others = found.iter().flat_map(|finding| &finding.alternatives);
    let mut said = others
        .map(|it| (it.cause, &it.message))
        .chain(found.iter().map(|it| (it.cause, &it.message)));
    let rotor =
        said.find(|(cause, _)| *cause == Cause::Armature).unwrap_or_else(|| panic!("{found:#?}"));
    assert!(found.len() == 2 || rotor.1.contains(", if also "), "{found:#?}");
}

#[test]
fn rounding_is_not_named_beside_a_real_difference() {
    let model = arm(false);
    let engine = || {
        Textbook::of(model.edited(|parts| {
            joint(parts, "slide").damping += 1.0;
            joint(parts, "elbow").parent_from_joint.translation.x += 1e-7;
        }))
    };
    assert_eq!(causes(&engine().against(&model).1), [Cause::Kinematics, Cause::Damping]);
    assert_eq!(causes(&engine().with_model_tolerance(1e-4).against(&model).1), [Cause::Damping]);
}

#[test]
fn a_heavier_link_on_a_vertical_first_axis_is_not_taken_for_its_rotor() {
    let model = arm(false).edited(|parts| {
        let shoulder = joint(parts, "shoulder");
        (shoulder.parent_from_joint.rotation, shoulder.axis) =
            (UnitQuaternion::identity(), Vector3::z_axis());
        inertial(parts, "upper").link_from_inertial.translation.x = 0.05;
    });
    let found = findings(&model, |parts| {
        add_gearboxes(parts);
        inertial(parts, "upper").mass = 2.4;
    });
    assert_relative_eq!(observed(&found, Cause::Armature, "shoulder"), 0.03, max_relative = 1e-6);
    assert_relative_eq!(observed(&found, Cause::Inertia, "upper"), 2.4, max_relative = 1e-6);
}
