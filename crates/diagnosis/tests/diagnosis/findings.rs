use approx::assert_relative_eq;
use backend::{Cause, Precision};
use diagnosis::FailedMotion;
use model::{Clock, Inertial, Input, Layout, Schedule, State};
use nalgebra::{Isometry3, Matrix3, UnitQuaternion, Vector3};
use results::Finding;

use crate::engine::{Bench, inertial, joint, read};

/// The only finding, which must have this cause.
#[track_caller]
fn only(cause: Cause, findings: Vec<Finding>) -> Finding {
    let [finding] = findings.try_into().unwrap_or_else(|findings| panic!("{findings:#?}"));
    assert_eq!(finding.cause, cause, "{finding:#?}");
    finding
}

fn causes(findings: &[Finding]) -> Vec<Cause> {
    let mut causes: Vec<Cause> = findings.iter().map(|finding| finding.cause).collect();
    causes.sort();
    causes
}

#[test]
fn a_correct_engine_gets_no_finding() {
    for precision in [Precision::F64, Precision::F32] {
        for floating_base in [false, true] {
            assert_eq!(Bench { precision, floating_base, ..Bench::rubbing_arm() }.diagnose(), []);
        }
    }
}

#[test]
fn a_finding_has_its_place_its_values_and_its_share() {
    let bench = Bench::of(read("pendulum")).altered(|robot| joint(robot, "pivot").damping = 0.1);
    let finding = only(Cause::Damping, bench.diagnose());
    assert_eq!(
        finding.message,
        "joint `pivot` has 0.1 N·m·s/rad of damping that your file does not declare"
    );
    assert_eq!((finding.joint.as_deref(), finding.declared), (Some("pivot"), Some(0.0)));
    assert!(finding.line.is_some() && finding.line == bench.file.robot.joints[0].line);
    assert_relative_eq!(finding.observed.unwrap(), 0.1, epsilon = 1e-8);
    assert_relative_eq!(finding.explains.unwrap(), 1.0, epsilon = 1e-6);
}

#[test]
fn what_motion_cannot_tell_apart_is_listed_together() {
    let bench = Bench::of(read("pendulum")).altered(|robot| inertial(robot, "rod").tensor *= 1.5);
    let [finding] = bench.diagnose().try_into().unwrap();
    let said =
        [vec![format!("{}: {}", finding.cause, finding.message)], finding.alternatives].concat();
    for start in ["inertia: link `rod`", "armature: joint `pivot`"] {
        assert!(said.iter().any(|text| text.starts_with(start)), "{said:#?}");
    }
}

#[test]
fn several_causes_are_told_apart_weightiest_first() {
    let bench =
        Bench { conditions: |conditions| conditions.gravity.z = -9.8, ..Bench::rubbing_arm() }
            .altered(|robot| {
                inertial(robot, "payload").mass = 0.51;
                joint(robot, "slide").friction = 0.0;
            });
    let messages: Vec<String> =
        bench.diagnose().into_iter().map(|finding| finding.message).collect();
    assert_eq!(
        messages,
        [
            "joint `slide` has no friction, though your file declares 0.8 N",
            "link `payload` has a mass of 0.51 kg where your file declares 0.5: 1.02 times as much",
            "gravity is 9.8 m/s², not 9.81",
        ]
    );
}

#[test]
fn an_importers_habit_is_one_finding_for_all_links() {
    type Habit = fn(&mut Inertial);
    let habits: [(Habit, &str); 3] = [
        (|inertial| inertial.link_from_inertial.rotation = UnitQuaternion::identity(), "`rpy`"),
        (
            |inertial| inertial.tensor = Matrix3::from_diagonal(&inertial.tensor.diagonal()),
            "lost its products",
        ),
        (|inertial| inertial.link_from_inertial.translation.vector = Vector3::zeros(), "`xyz`"),
    ];
    for (habit, words) in habits {
        let bench = Bench::arm().altered(|robot| {
            robot.links.iter_mut().flat_map(|link| &mut link.inertial).for_each(habit)
        });
        let message = only(Cause::Inertia, bench.diagnose()).message;
        assert!(message.contains(words) && message.contains("links `upper`, `fore`"), "{message}");
    }
}

#[test]
fn permuted_axes_and_a_default_mass_are_recognised() {
    let permuted = Bench { floating_base: true, ..Bench::arm() }.altered(|robot| {
        inertial(robot, "base").tensor = Matrix3::from_diagonal(&Vector3::new(0.11, 0.09, 0.08));
    });
    assert!(
        only(Cause::Inertia, permuted.diagnose())
            .message
            .contains("`base` has its principal moments on the wrong axes")
    );
    let default = Inertial {
        mass: 1.0,
        link_from_inertial: Isometry3::identity(),
        tensor: Matrix3::identity(),
    };
    let weighted = Bench::arm().altered(|robot| {
        robot.links.iter_mut().for_each(|link| link.inertial = link.inertial.or(Some(default)))
    });
    let message = only(Cause::Inertia, weighted.diagnose()).message;
    assert!(
        message.contains("`tool`, with no `<inertial>` in your file, has a default mass of 1 kg"),
        "{message}"
    );
}

#[test]
fn a_stiff_default_damping_is_measured_in_single_precision() {
    let bench = Bench { precision: Precision::F32, ..Bench::arm() }.altered(|robot| {
        ["shoulder", "elbow"].into_iter().for_each(|name| joint(robot, name).damping = 500.0);
    });
    let finding = only(Cause::Damping, bench.diagnose());
    assert!(
        finding.message.starts_with("joints `shoulder` and `elbow` each have 500 "),
        "{finding:?}"
    );
}

#[test]
fn a_joint_that_runs_backwards_is_named() {
    let bench =
        Bench::arm().altered(|robot| joint(robot, "elbow").axis = -joint(robot, "elbow").axis);
    assert_eq!(
        only(Cause::Kinematics, bench.diagnose()).message,
        "joint `elbow` runs backwards: its axis has the opposite sign"
    );
}

#[test]
fn a_wrench_of_the_wrong_sign_is_named() {
    let bench = Bench {
        floating_base: true,
        input: |_, input| input.base_wrench.torque *= -1.0,
        ..Bench::of(read("box"))
    };
    assert_relative_eq!(
        only(Cause::Effort, bench.diagnose()).observed.unwrap(),
        -1.0,
        epsilon = 1e-6
    );
}

#[test]
fn another_step_is_measured_whether_scaled_or_fixed() {
    let scaled = Bench { conditions: |conditions| conditions.timestep *= 1.001, ..Bench::arm() };
    assert_relative_eq!(
        only(Cause::Timestep, scaled.diagnose()).observed.unwrap(),
        0.001001,
        epsilon = 1e-10
    );
    let fixed =
        Bench { conditions: |conditions| conditions.timestep = 1.0 / 240.0, ..Bench::arm() };
    assert_relative_eq!(
        only(Cause::Timestep, fixed.diagnose()).observed.unwrap(),
        1.0 / 240.0,
        max_relative = 0.05
    );
}

#[test]
fn limits_beyond_the_probes_are_found_from_the_failed_motion() {
    let bench = Bench {
        input: |_, input| input.efforts[0] = input.efforts[0].clamp(-40.0, 40.0),
        state: |_, after| after.velocities[0] = after.velocities[0].clamp(-70.0, 70.0),
        ..Bench::of(read("pendulum"))
    };
    assert!(bench.check().passed && bench.diagnose().is_empty());
    let initial = State::zero(Layout { floating_base: false, joints: 1 });
    let inputs = Schedule::constant(Input { efforts: vec![50.0], ..Input::zero(1) });
    let findings = bench.diagnose_after(&[FailedMotion {
        gravity: model::Conditions::DEFAULT_GRAVITY,
        recorded: None,
        initial: &initial,
        inputs: &inputs,
        clock: Clock::new(0.001, 1000),
    }]);
    let messages: Vec<&str> = findings.iter().map(|finding| finding.message.as_str()).collect();
    assert_eq!(
        messages,
        [
            "the effort on joint `pivot` is clamped at 40 N·m",
            "the engine caps the speed of joint `pivot` at 70 rad/s"
        ]
    );
}

#[test]
fn a_locked_joint_is_named_and_hides_nothing() {
    let bench = Bench::arm().altered(|robot| joint(robot, "elbow").friction = 1e9);
    assert!(
        only(Cause::Friction, bench.diagnose()).message.starts_with("joint `elbow` never moved")
    );
    let damped = bench.altered(|robot| joint(robot, "shoulder").damping += 1.0);
    assert_eq!(causes(&damped.diagnose()), [Cause::Damping, Cause::Friction]);
}

#[test]
fn what_no_cause_accounts_for_is_unexplained_and_not_guessed_at() {
    let ripple = |state: &State, input: &mut Input| {
        input.efforts[1] += 1e-3 * (40.0 * state.positions[1]).sin()
    };
    let finding = only(Cause::Unexplained, Bench { input: ripple, ..Bench::arm() }.diagnose());
    assert_eq!(finding.joint.as_deref(), Some("elbow"));
    let damped = Bench { input: ripple, ..Bench::arm() }
        .altered(|robot| joint(robot, "shoulder").damping = 1.0);
    assert_eq!(causes(&damped.diagnose()), [Cause::Damping, Cause::Unexplained]);
    let broken = Bench { state: |_, after| after.velocities[0] = f64::NAN, ..Bench::arm() };
    assert!(only(Cause::Unexplained, broken.diagnose()).message.contains("not finite"));
}
