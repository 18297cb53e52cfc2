//! Files of one robot from different makers. The figures were measured with Pinocchio and MuJoCo.

use std::collections::BTreeSet;
use std::path::PathBuf;

use approx::assert_abs_diff_eq;
use model::RobotFile;
use results::diff::Quantity::{self, *};
use results::diff::{Diff, Value};

/// Both are named from the folder `public`, which lies beside that of `HARNESS_ROBOTS`.
fn diff(a: &str, b: &str) -> Diff {
    let robots =
        PathBuf::from(std::env::var_os("HARNESS_ROBOTS").expect("HARNESS_ROBOTS is not set"));
    let [a, b] = [a, b].map(|name| RobotFile::read(&robots.join("../public").join(name)).unwrap());
    let diff = robot_diff::compare(&a, &b, &Default::default()).unwrap();
    assert_eq!(diff.joints.len(), diff.a.joints.len());
    assert!(diff.ambiguities.is_empty() && diff.impact.axis_distance < 1e-6, "{diff:?}");
    diff
}

fn quantities(diff: &Diff) -> BTreeSet<Quantity> {
    diff.differences.iter().map(|it| it.quantity).collect()
}

/// So many parts, whose joints' names hold a word, have a quantity that goes from one value to another.
#[track_caller]
fn has(diff: &Diff, count: usize, word: &str, quantity: Quantity, [a, b]: [f64; 2]) {
    let fitting = diff.differences.iter().filter(|it| {
        it.quantity == quantity
            && it.joint.as_deref().unwrap_or("base").contains(word)
            && it.a.is_near(&Value::Number(a), 1e-6)
            && it.b.is_near(&Value::Number(b), 1e-6)
    });
    assert_eq!(fitting.count(), count, "{quantity:?} of {word}");
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robots"]
fn go2_lacks_its_rotors_in_mjcf() {
    let diff = diff("go2_vendor.urdf", "go2.xml");
    assert_eq!(
        quantities(&diff),
        [Mass, CenterOfMass, Inertia, Damping, Friction, Armature].into()
    );
    assert_abs_diff_eq!(
        [diff.impact.mass_a, diff.impact.mass_b][..],
        [16.087, 15.2064],
        epsilon = 1e-4
    );
    has(&diff, 1, "base", Mass, [7.279, 6.921]);
    has(&diff, 4, "hip", Mass, [0.767, 0.678]);
    has(&diff, 4, "thigh", Mass, [1.241, 1.152]);
    has(&diff, 4, "calf", Mass, [0.194, 0.241352]);
    for (quantity, value) in [(Damping, 2.0), (Friction, 0.2), (Armature, 0.01)] {
        has(&diff, 12, "", quantity, [0.0, value]);
    }
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robots"]
fn h1_has_other_masses_but_for_its_torso() {
    let diff = diff("h1.urdf", "h1.xml");
    assert_eq!(
        quantities(&diff),
        [Mass, CenterOfMass, Inertia, Damping, Armature, PositionLimits].into()
    );
    assert_abs_diff_eq!(
        [diff.impact.mass_a, diff.impact.mass_b][..],
        [59.338, 51.437],
        epsilon = 1e-4
    );
    let of = |quantity| diff.differences.iter().filter(move |it| it.quantity == quantity);
    assert_eq!(of(Mass).filter(|it| it.joint.as_deref() != Some("torso_joint")).count(), 19);
    assert_eq!(of(Mass).count(), 19);
    has(&diff, 2, "knee", Mass, [2.824, 1.721]);
    let limits: Vec<_> =
        of(PositionLimits).map(|it| [it.a.numbers(), it.b.numbers()].concat()).collect();
    #[allow(clippy::approx_constant, reason = "as the file writes it")]
    let written = [-3.14, 2.53, -1.57, 1.57].repeat(2);
    assert_abs_diff_eq!(limits.concat()[..], written[..], epsilon = 1e-5);
    has(&diff, 19, "", Damping, [0.0, 1.0]);
    has(&diff, 19, "", Armature, [0.0, 0.1]);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robots"]
fn iiwa_has_two_moments_swapped_in_mjcf_and_none_in_sdf() {
    let mjcf = diff("iiwa14.urdf", "iiwa14.xml");
    assert_eq!(quantities(&mjcf), [Inertia, Damping, Armature, EffortLimit].into());
    let inertias = mjcf.differences.iter().filter(|it| it.quantity == Inertia);
    assert_eq!(
        inertias.map(|it| it.joint.as_deref().unwrap()).collect::<Vec<_>>(),
        ["iiwa_joint_6", "iiwa_joint_1"]
    );
    has(&mjcf, 4, "", Armature, [3.38176, 0.0]);
    let sdf = diff("iiwa14.urdf", "iiwa14.sdf");
    assert_eq!(quantities(&sdf), [Damping].into());
    has(&sdf, 7, "", Damping, [0.5, 0.0]);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robots"]
fn so101_has_the_same_bodies_under_other_conventions() {
    let diff = diff("so101_new_calib.urdf", "so101_old_calib.xml");
    assert_eq!(
        quantities(&diff),
        [Damping, Friction, Armature, PositionLimits, EffortLimit].into()
    );
    let offsets: Vec<f64> = diff.joints.iter().map(|it| it.offset.to_degrees()).collect();
    assert_abs_diff_eq!(offsets[..], [0.0, -90.0, 90.0, 0.0, -2.789, 0.0], epsilon = 1e-3);
    let [x, y, z, w, .., k] = diff.a_from_b;
    assert_abs_diff_eq!([x, y, z][..], [0.01576, -0.02079, -0.03248], epsilon = 1e-5);
    assert_abs_diff_eq!(2.0 * (k / w).atan().to_degrees(), 90.0, epsilon = 1e-3);
    has(&diff, 6, "", EffortLimit, [10.0, 3.35]);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robots"]
fn panda_has_the_same_bodies_under_other_names() {
    let diff = diff("../robots/panda.urdf", "panda.xml");
    assert_eq!(quantities(&diff), [Damping, Armature, EffortLimit].into());
}
