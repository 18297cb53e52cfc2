//! Each kind of difference and of convention, on small robots.

use std::path::Path;

use approx::assert_abs_diff_eq;
use model::RobotFile;
use results::diff::{AmbiguityKind, Aspect, Diff, Quantity};
use robot_diff::{Options, compare};

const ARM: &str = include_str!("../../../../tests/data/formats/arm.xml");
const ARM_IN_SDF: &str = include_str!("../../../../tests/data/formats/arm.sdf");

/// Two equal fingers, which change places if the hand is turned over.
const HAND: &str = r#"<mujoco><worldbody><body name="palm"><freejoint/><geom type="box" size=".1 .2 .3"/>
  <body pos=".1 0 0"><joint name="ONE" axis="0 1 0" range="-10 40"/><geom type="box" size=".01 .02 .05" pos="0 0 .05"/></body>
  <body pos="-.1 0 0"><joint name="TWO" axis="0 -1 0" range="-10 40"/><geom type="box" size=".01 .02 .05" pos="0 0 .05"/></body>
</body></worldbody></mujoco>"#;

fn read(text: &str) -> RobotFile {
    RobotFile::parse(text, Path::new("robot")).unwrap()
}

fn diff(a: &str, b: &str) -> Diff {
    compare(&read(a), &read(b), &Options::default()).unwrap()
}

fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "no {old}");
    text.replacen(old, new, 1)
}

fn found(diff: &Diff) -> Vec<(Quantity, Option<Aspect>, &str)> {
    let each = diff.differences.iter();
    each.map(|it| {
        (it.quantity, it.aspect, it.joint.as_deref().or(it.joint_b.as_deref()).unwrap_or("base"))
    })
    .collect()
}

#[test]
fn two_formats_of_one_arm_are_the_same_and_move_alike() {
    let mut options = Options::default();
    options.motions = true;
    let diff = compare(&read(ARM), &read(ARM_IN_SDF), &options).unwrap();
    assert!(diff.same, "{:?}", found(&diff));
    let pairs: Vec<_> = diff.joints.iter().map(|it| (&*it.a, &*it.b, it.sign)).collect();
    assert_eq!(pairs, [("shoulder", "j1", -1), ("elbow", "j2", 1)]);
    assert_abs_diff_eq!(diff.joints[1].offset.to_degrees(), -20.0, epsilon = 1e-4);
    assert_eq!(diff.not_compared[0].quantity, Quantity::Actuator);
    assert!(diff.motions.unwrap().joints[0].gap < 1e-5);

    let heavier =
        compare(&read(ARM), &read(&edited(ARM_IN_SDF, "1.2<", "1.5<")), &options).unwrap();
    assert!(heavier.motions.unwrap().joints[0].gap > 1e-3);
    assert_abs_diff_eq!(heavier.impact.mass_b - heavier.impact.mass_a, 0.3, epsilon = 1e-12);
    let torque = heavier.impact.gravity_torque.unwrap();
    // The arm is level at zero, where the second link's weight has a lever of 0.55 m.
    assert_eq!(torque.joint, "shoulder");
    assert!((0.8..=1.0).contains(&((torque.b - torque.a).abs() / (0.3 * 9.81 * 0.5504))));
}

#[test]
fn each_edit_is_found_alone_with_its_line() {
    use {Aspect::*, Quantity::*};
    let (elbow, servo) = (r#"name="elbow" type"#, r#"name="elbow" class="servo""#);
    let on_elbow = |more: &str| edited(ARM, elbow, &format!("{more} {elbow}"));
    let on_servo = |more: &str| edited(ARM, servo, &format!("{more} {servo}"));
    for (text, quantity, aspect, line) in [
        (on_elbow("armature='0.1'"), Armature, None, 16),
        (on_elbow("stiffness='3'"), Spring, Some(Stiffness), 16),
        (
            edited(ARM, r#"name="lower""#, "name='lower' gravcomp='1'"),
            GravityCompensation,
            None,
            15,
        ),
        (on_servo("kp='21'"), Actuator, Some(Kp), 23),
        (on_servo("kv='2'"), Actuator, Some(Kd), 23),
        (on_servo("ctrlrange='-1 1'"), Actuator, Some(ControlRange), 23),
        (on_servo("forcerange='-9 9'"), EffortLimit, None, 16),
        (
            edited(ARM, &format!("<position {servo}"), "<motor forcerange='-15 15'"),
            Actuator,
            None,
            23,
        ),
        (
            edited(
                ARM,
                "</mujoco>",
                "<equality><joint joint1='elbow' joint2='shoulder'/></equality></mujoco>",
            ),
            Coupling,
            None,
            16,
        ),
    ] {
        let diff = diff(ARM, &text);
        assert_eq!(found(&diff), [(quantity, aspect, "elbow")]);
        assert_eq!(diff.differences[0].place_b.as_ref().unwrap().line, Some(line), "{quantity:?}");
    }
}

#[test]
fn which_joint_leads_a_coupling_is_no_difference() {
    let tied = |[follower, leader]: [&str; 2], multiplier: f64| {
        let tie = format!(
            "<joint joint1='{follower}' joint2='{leader}' polycoef='0 {multiplier} 0 0 0'/>"
        );
        edited(ARM, "</mujoco>", &format!("<equality>{tie}</equality></mujoco>"))
    };
    let one = tied(["elbow", "shoulder"], 2.0);
    assert!(diff(&one, &tied(["shoulder", "elbow"], 0.5)).same);
    let other = diff(&one, &tied(["shoulder", "elbow"], 0.4));
    assert_eq!(found(&other), [(Quantity::Coupling, Some(Aspect::Multiplier), "elbow")]);
}

#[test]
fn the_order_of_actuators_is_a_mapping() {
    let mut lines: Vec<&str> = ARM.lines().collect();
    lines.swap(21, 22);
    let diff = diff(ARM, &lines.join("\n"));
    assert!(diff.same);
    assert_eq!(
        diff.actuators.iter().map(|it| (it.index_a, it.index_b)).collect::<Vec<_>>(),
        [(0, 1), (1, 0)]
    );
}

#[test]
fn a_joint_that_one_file_welds_is_one_difference() {
    let welded = edited(ARM_IN_SDF, r#""j2" type="revolute""#, r#""j2" type="fixed""#);
    assert_eq!(found(&diff(ARM_IN_SDF, &welded)), [(Quantity::Structure, None, "j2")]);
    assert_eq!(found(&diff(&welded, ARM_IN_SDF)), [(Quantity::Structure, None, "j2")]);
}

#[test]
fn the_base_is_compared() {
    let heavier = edited(HAND, r#"size=".1 .2 .3""#, r#"size=".1 .2 .3" density="1010""#);
    let mut found =
        found(&diff(HAND, &heavier)).iter().map(|it| (it.0, it.2 == "base")).collect::<Vec<_>>();
    found.sort();
    assert_eq!(found, [(Quantity::Mass, true), (Quantity::Inertia, true)]);
}

#[test]
fn a_symmetry_is_settled_by_names_or_by_force_and_otherwise_is_said() {
    let named = |one: &str, two: &str| read(&HAND.replace("ONE", one).replace("TWO", two));
    let partners = |diff: &Diff| diff.joints.iter().map(|it| it.b.clone()).collect::<Vec<_>>();
    let (a, mut options) = (named("left", "right"), Options::default());

    let by_names = compare(&a, &named("hand/Left", "hand/Right"), &options).unwrap();
    assert!(by_names.same && by_names.ambiguities.is_empty());
    assert_eq!(partners(&by_names), ["hand/Left", "hand/Right"]);

    // In the second, the names say one thing and the frames another.
    for b in [named("p", "q"), named("right", "left")] {
        let open = compare(&a, &b, &options).unwrap();
        assert!(open.same);
        assert_eq!(open.ambiguities[0].kind, AmbiguityKind::Partner);
    }

    for [left, right] in [["p", "q"], ["q", "p"]] {
        options.pairs = vec![("left".into(), left.into())];
        let forced = compare(&a, &named("p", "q"), &options).unwrap();
        assert!(forced.same && forced.ambiguities.is_empty() && forced.joints[0].forced);
        assert_eq!(partners(&forced), [left, right]);
    }
}

#[test]
fn an_impossible_pair_is_refused() {
    for (pairs, words) in [
        (vec![("elbwo", "j2")], "did you mean `elbow`?"),
        (vec![("elbow", "j2"), ("shoulder", "j2")], "forced into two pairs"),
        (vec![("elbow", "j1"), ("shoulder", "j2")], "cannot pair"),
    ] {
        let mut options = Options::default();
        options.pairs = pairs.iter().map(|&(a, b)| (a.into(), b.into())).collect();
        let refusal = compare(&read(ARM), &read(ARM_IN_SDF), &options).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}
