use analytic::recurrence::Scheme;
use backend::Precision;
use model::Urdf;

use crate::engine::{Bench, inertial, read};

const PRECISIONS: [Precision; 2] = [Precision::F64, Precision::F32];

#[track_caller]
fn passes_in_every_scheme(bench: &Bench) {
    for &scheme in Scheme::ALL.iter() {
        for precision in PRECISIONS {
            let check = Bench { scheme, precision, ..bench.clone() }.check();
            assert!(
                check.passed,
                "{} in {scheme}, {precision:?}: {check:?}",
                bench.file.path.display()
            );
        }
    }
}

#[test]
fn every_correct_scheme_passes() {
    for floating_base in [false, true] {
        passes_in_every_scheme(&Bench { floating_base, ..Bench::arm() });
        passes_in_every_scheme(&Bench { floating_base, ..Bench::rubbing_arm() });
    }
    passes_in_every_scheme(&Bench { floating_base: true, ..Bench::of(read("box")) });
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public URDF files"]
fn every_correct_scheme_passes_on_public_robots() {
    let folder = std::fs::read_dir(std::env::var_os("HARNESS_ROBOTS").unwrap()).unwrap();
    let paths = folder
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "urdf"));
    let robots = paths.filter_map(|path| Urdf::read(&path).ok());
    let massive = robots.filter(|urdf| urdf.robot.links.iter().any(|link| link.inertial.is_some()));
    assert!(massive.map(|urdf| passes_in_every_scheme(&Bench::of(urdf))).count() > 0);
}

#[test]
fn the_tolerance_is_tight_and_does_not_depend_on_the_engine() {
    let right = Bench::arm().check();
    let wrong = Bench::arm().altered(|robot| inertial(robot, "fore").mass *= 3.0).check();
    assert!(right.tolerance < 1e-9 && right.reason.contains("truncation"));
    assert_eq!((right.tolerance, right.reason), (wrong.tolerance, wrong.reason));
}

#[test]
fn a_gravity_of_9_8_fails() {
    for precision in PRECISIONS {
        for bench in [Bench::of(read("pendulum")), Bench::rubbing_arm()] {
            assert!(
                !Bench { precision, conditions: |conditions| conditions.gravity.z = -9.8, ..bench }
                    .check()
                    .passed
            );
        }
    }
}

#[test]
fn a_thousandth_of_any_moving_mass_fails() {
    for precision in PRECISIONS {
        for link in ["upper", "fore", "payload", "slider"] {
            let bench = Bench { precision, ..Bench::arm() }
                .altered(|robot| inertial(robot, link).mass *= 1.001);
            assert!(!bench.check().passed, "{link} in {precision:?}");
        }
    }
}

#[test]
fn a_wrench_of_the_wrong_sign_fails() {
    let bench = Bench {
        floating_base: true,
        input: |_, input| input.base_wrench.torque.z *= -1.0,
        ..Bench::of(read("box"))
    };
    assert!(!bench.check().passed);
}

#[test]
fn nan_fails_without_a_value() {
    let check = Bench { state: |_, after| after.positions[1] = f64::NAN, ..Bench::arm() }.check();
    assert_eq!((check.passed, check.value), (false, None));
}

#[test]
fn a_joint_that_never_accelerates_fails() {
    let check =
        Bench { state: |before, after| after.velocities[2] = before.velocities[2], ..Bench::arm() }
            .check();
    assert!(!check.passed && check.value >= Some(1.0));
}

#[test]
fn positions_that_do_not_follow_their_velocities_fail() {
    let lagging = Bench {
        state: |before, after| {
            after.positions[0] -= 1e-5 * (after.positions[0] - before.positions[0])
        },
        ..Bench::arm()
    };
    assert!(!lagging.check().passed);
}

#[test]
fn a_robot_without_a_defined_motion_never_passes() {
    let weightless_base = Bench { floating_base: true, ..Bench::of(read("double_pendulum")) };
    for bench in [weightless_base, Bench::of(read("box"))] {
        assert_eq!((bench.check().passed, bench.check().value), (false, None));
        assert_eq!(bench.diagnose(), []);
    }
}

#[test]
fn probes_take_few_steps_each_a_whole_number_of_nanoseconds() {
    let mut conditions = Bench::arm().run(|subject, engine| {
        diagnosis::check_model(subject, engine).map(|_| engine.resets.clone())
    });
    conditions
        .sort_by(|a, b| (a.gravity.x, a.timestep).partial_cmp(&(b.gravity.x, b.timestep)).unwrap());
    conditions.dedup();
    // Four halvings, a few more at high speed, and one under a slanted gravity.
    assert!((5..=7).contains(&conditions.len()), "{conditions:#?}");
    assert!(
        conditions
            .iter()
            .all(|conditions| (conditions.timestep * 1e9).round() / 1e9 == conditions.timestep)
    );
}
