//! What the importer and the defaults do, and that each remedy removes its own cause alone.

use std::f64::consts::PI;

use backend::EngineError;
use model::{Geometry, Joint, JointKind, Link, Robot, Shape, ShapeRole, Urdf};
use nalgebra::{Isometry3, Vector3};

use crate::newton_euler::imbalance;
use crate::pendulum::{Pendulum, SWING, off_exact_swing};
use crate::support::{Trial, arm, assert_above, assert_below, load, load_error, robot};

const FIXES: [&str; 7] =
    ["damping", "sleep", "inertia", "friction", "kinematics", "speed-cap", "timestep"];
/// Of an angle after some thousand steps, or of a force of some tens of newtons, in f32.
const ROUND_OFF: f64 = 2e-4;

fn all_fixes_but(left: &str) -> String {
    let fixes = FIXES.iter().filter(|&&fix| fix != left).map(|fix| format!(",fix={fix}"));
    format!("rapier:stock{}", fixes.collect::<String>())
}

fn imbalance_at_rest(spec: &str, urdf: &Urdf, floating: bool) -> f64 {
    imbalance(spec, urdf, &Trial::skewed(urdf, floating, 0.0).with_step(1e-9))
}

/// Hangs the robot from an empty link, by a tilted weld.
fn add_world(robot: &mut Robot) {
    let tilt = Isometry3::new(Vector3::new(0.1, 0.0, 0.5), Vector3::new(0.4, 0.2, 0.0));
    robot.joints.iter_mut().for_each(|joint| joint.parent += 1);
    robot.links.insert(0, Link { name: "world".into(), ..Link::default() });
    robot.joints.insert(0, Joint::new("mount", JointKind::Fixed, 0, tilt, Vector3::x_axis()));
}

#[test]
fn the_swing_is_about_a_radian_off() {
    let error = off_exact_swing("rapier:stock");
    assert!((1.0..1.07).contains(&error), "{error}");
}

#[test]
fn hinges_get_a_tenth_of_damping_whatever_they_declare_and_four_substeps() {
    let pendulum = Pendulum::new(SWING, 0.02, 0.0);
    assert_below(pendulum.off_recurrence("rapier:stock", 1000, 4, 0.1), ROUND_OFF);
    assert_below(pendulum.off_recurrence("rapier:stock,fix=damping", 1000, 4, 0.02), ROUND_OFF);
    assert_below(pendulum.off_recurrence("rapier:stock,fix=timestep", 1000, 1, 0.1), ROUND_OFF);
    assert_below(pendulum.off_recurrence("rapier:stock,substeps=2", 1000, 2, 0.1), ROUND_OFF);
    assert_above(
        pendulum.off_recurrence(&all_fixes_but("timestep"), 1000, 1, 0.02),
        5.0 * ROUND_OFF,
    );
    assert_below(pendulum.off_recurrence(&all_fixes_but("damping"), 1000, 1, 0.1), ROUND_OFF);
}

#[test]
fn friction_is_ignored() {
    let pendulum = Pendulum::new(SWING, 0.0, 0.3);
    assert_above(pendulum.off_recurrence(&all_fixes_but("friction"), 1000, 1, 0.0), 0.1);
    assert_below(pendulum.off_recurrence("rapier:stock,fix=friction", 1000, 4, 0.1), ROUND_OFF);
}

#[test]
fn a_small_swing_is_frozen() {
    let pendulum = Pendulum::new(PI - 2_f64.to_radians(), 0.0, 0.0);
    for spec in ["rapier:stock", &all_fixes_but("sleep")] {
        let states = pendulum.run(spec, 1000);
        assert_eq!(states.row(999), [states.row(600)[0], 0.0], "{spec}");
    }
    assert_below(pendulum.off_recurrence("rapier:stock,fix=sleep", 1000, 4, 0.1), ROUND_OFF);
}

#[test]
fn the_rotation_of_an_inertial_is_ignored() {
    let unrotated = robot("skewed_arm", |robot| {
        for inertial in robot.links.iter_mut().filter_map(|link| link.inertial.as_mut()) {
            inertial.link_from_inertial.rotation = Default::default();
        }
    });
    let imported_as_unrotated = Urdf { text: arm().text, ..unrotated };
    for floating in [false, true] {
        assert_below(
            imbalance_at_rest("rapier:stock", &imported_as_unrotated, floating),
            ROUND_OFF,
        );
        assert_above(imbalance_at_rest(&all_fixes_but("inertia"), &arm(), floating), 1e-2);
        assert_below(imbalance_at_rest("rapier:stock,fix=inertia", &arm(), floating), ROUND_OFF);
    }
}

#[test]
fn the_origin_of_a_weld_under_an_empty_root_is_dropped() {
    let urdf = robot("skewed_arm", add_world);
    assert_above(imbalance_at_rest(&all_fixes_but("kinematics"), &urdf, false), 0.1);
    assert_below(
        imbalance_at_rest("rapier:stock,fix=inertia,fix=kinematics", &urdf, false),
        ROUND_OFF,
    );
}

#[test]
fn an_empty_root_still_floats() {
    let urdf = robot("skewed_arm", add_world);
    assert_below(imbalance_at_rest("rapier:stock,fix=inertia", &urdf, true), ROUND_OFF);
    let setup = load("rapier:stock", &urdf, true).setup();
    assert!(setup.overrides.iter().any(|listed| listed.setting == "squeeze_empty_fixed_links"));
}

#[test]
fn a_free_root_slips_by_the_turning_of_its_centre_of_mass() {
    let urdf = arm();
    let trial = Trial::skewed(&urdf, true, 2.0).with_step(1e-4);
    let before = trial.state.base.unwrap();
    let slip = |spec: &str| {
        let after = trial.end(spec, &urdf, 1).base.unwrap();
        (after.position - before.position) / 1e-4 - after.velocity
    };
    let turning = before.angular_velocity.cross(&(before.orientation * Vector3::z() * 0.05));
    assert_above(turning.amax(), 0.05);
    assert_below((slip(&all_fixes_but("kinematics")) - turning).amax(), 5e-3);
    assert_below(slip("rapier:stock,fix=kinematics").amax(), 5e-3);
}

#[test]
fn a_joint_that_the_importer_merges_keeps_its_place() {
    let urdf = robot("skewed_arm", |robot| robot.links[2].inertial = None);
    assert_below(imbalance_at_rest("rapier:stock,fix=inertia", &urdf, false), ROUND_OFF);
}

#[test]
fn a_joint_that_the_importer_removes_is_reported() {
    let urdf = robot("skewed_arm", |robot| robot.links.last_mut().unwrap().inertial = None);
    let error = load_error("rapier:stock", &urdf, false);
    assert!(
        matches!(&error, EngineError::Unsupported(text) if text.contains("`slide`")),
        "{error}"
    );
}

#[test]
fn limits_contacts_and_absent_meshes_change_nothing() {
    let shape = |geometry| Shape {
        role: ShapeRole::Collision,
        link_from_shape: Isometry3::identity(),
        geometry,
    };
    let cluttered = robot("skewed_arm", |robot| {
        robot.joints[0].position_limits = Some([0.0, 0.1]);
        for link in robot.links.iter_mut().filter(|link| link.inertial.is_some()) {
            link.shapes.push(shape(Geometry::Sphere { radius: 2.0 }));
        }
        let mesh = Geometry::Mesh {
            filename: "package://absent/a.stl".into(),
            scale: Vector3::repeat(1.0),
        };
        robot.links[1].shapes.push(shape(mesh));
    });
    let trial = Trial::skewed(&cluttered, false, 1.0);
    let [plain, got] = [&arm(), &cluttered].map(|urdf| trial.end("rapier:stock", urdf, 100));
    assert_below(crate::support::distance(plain.values(), got.values()), ROUND_OFF);
    assert!(
        load("rapier:stock", &cluttered, false).setup().notes[0].contains("meshes left out: 1")
    );
}

#[test]
fn stock_changes_only_what_the_run_needs() {
    let setup = load("rapier:stock", &arm(), false).setup();
    let settings: Vec<&str> =
        setup.overrides.iter().map(|listed| listed.setting.as_str()).collect();
    assert_eq!(settings, ["make_roots_fixed", "collision_groups", "limit_axes"]);
}
