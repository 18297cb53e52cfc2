//! Stability, against the known bounds of a rotor under explicit, implicit and sampled PD.

use std::sync::Arc;

use analytic::recurrence::{Damping, Recurrence, Scheme, Turn};
use backend::{Backend, Description, Engine, EngineError, Options, Simulation};
use judge::{Equilibrium, Stability, StableUpTo};
use model::scenario::Scenario;
use model::{Conditions, Feature, Files, Input, Mechanism, RobotFile, State, States, Targets};

const EXPLICIT: Scheme =
    Scheme::SemiImplicitEuler { damping: Damping::Explicit, turn: Turn::Exponential };

/// Of each rotor about its axis, in kg·m².
const INERTIA: f64 = 0.01;

/// Two rotors on one hub. The second mimics the first, at twice its speed.
fn rotors() -> String {
    let inertial = format!(
        "<inertial><mass value='1'/><inertia ixx='{INERTIA}' iyy='{INERTIA}' izz='{INERTIA}' \
         ixy='0' ixz='0' iyz='0'/></inertial>"
    );
    let rotor = |name: &str, more: &str| {
        format!(
            "<link name='{name}'>{inertial}</link><joint name='{name}' type='continuous'>\
             <parent link='hub'/><child link='{name}'/>{more}</joint>"
        )
    };
    let (a, b) = (rotor("a", ""), rotor("b", "<mimic joint='a' multiplier='2' offset='0.1'/>"));
    format!("<robot name='rotors'><link name='hub'>{inertial}</link>{a}{b}</robot>")
}

struct WithRotors(String);

impl Files for WithRotors {
    fn read(&self, path: &std::path::Path) -> std::io::Result<Vec<u8>> {
        Ok(if path.ends_with("rotors.urdf") { rotors() } else { self.0.clone() }.into())
    }
}

/// `robot` holds keys of `[robot]`, and `joint` those of the first rotor.
fn equilibrium(robot: &str, joint: &str) -> Option<Equilibrium> {
    let text = format!(
        "duration = 1\ntimestep = 0.001\n[robot]\nurdf = 'rotors.urdf'\n{robot}\n\
         [robot.joints.a]\nposition = 2\nvelocity = 3\n{joint}"
    );
    Equilibrium::of(&Scenario::read_with("s.toml".as_ref(), &WithRotors(text)).unwrap()).unwrap()
}

fn stability(scheme: Scheme, robot: &str, joint: &str) -> Stability {
    let engine = Engine::new(Arc::new(Textbook(scheme)), "textbook".parse().unwrap()).unwrap();
    equilibrium(robot, joint).unwrap().stability(&engine).unwrap()
}

/// The limit is the exact one, rounded down to three digits.
#[track_caller]
fn assert_limit(found: impl Into<Option<StableUpTo>>, exact: f64) {
    let found = found.into();
    let Some(StableUpTo::Limit { seconds }) = found else { panic!("{found:?}, not {exact}") };
    let last_digit = 10_f64.powf(exact.log10().floor() - 2.0);
    assert!(seconds <= exact && exact < seconds + last_digit, "{seconds}, not {exact}");
}

/// Semi-implicit Euler with explicit gains is stable while kp h² + 2 kd h < 4 I.
fn explicit_bound(inertia: f64, kp: f64, kd: f64) -> f64 {
    ((kd * kd + 4.0 * kp * inertia).sqrt() - kd) / kp
}

#[test]
fn explicit_gains_are_stable_up_to_the_textbooks_bound() {
    for (kp, kd) in [(100.0, 1.0), (7000.0, 0.3), (100.0, 45.0), (3.0, 0.0)] {
        let found = stability(EXPLICIT, "", &format!("kp = {kp}\nkd = {kd}"));
        let bound = explicit_bound(INERTIA, kp, kd);
        assert_limit(found.largest_stable_step, bound);
        assert_eq!(found.stable, bound > 0.001);
    }
}

#[test]
fn friction_clamps_and_a_stretched_spring_do_not_hide_the_bound() {
    let joint = "kp = 60\nkd = 1\ntarget = -1\nstiffness = 40\nfriction = 5\neffort_limit = 0.001";
    let found = stability(EXPLICIT, "", joint);
    assert_limit(found.largest_stable_step, explicit_bound(INERTIA, 100.0, 1.0));
}

#[test]
fn a_rotor_a_follower_and_a_free_base_change_the_inertia() {
    let gains = "kp = 100\nkd = 1";
    for (robot, more, inertia) in [
        ("", "armature = 0.03", 4.0 * INERTIA),
        ("enforce = ['mimic']", "", 5.0 * INERTIA),
        ("floating_base = {}", "", INERTIA / 2.0),
    ] {
        let found = stability(EXPLICIT, robot, &format!("{gains}\n{more}"));
        assert_limit(found.largest_stable_step, explicit_bound(inertia, 100.0, 1.0));
        let sampled = format!("{robot}\ncontrol_period = 0.002");
        let rate = stability(EXPLICIT, &sampled, &format!("kp = 10\nkd = 1.3\n{more}"));
        assert_limit(rate.control_rate.unwrap().longest_stable_period, 2.0 * inertia / 1.3);
    }
}

#[test]
fn implicit_gains_are_stable_for_longer() {
    let is_implicit = |it: &Scheme| matches!(it, Scheme::ImplicitDrives { .. });
    let schemes = Scheme::ALL.iter().copied().filter(is_implicit);
    let steps: Vec<_> =
        schemes.map(|it| stability(it, "", "kp = 100\nkd = 1").largest_stable_step).collect();
    // With kd alone implicit, the bound is kp h² − 2 kd h < 4 I.
    assert_limit(steps[0], explicit_bound(INERTIA, 100.0, -1.0));
    assert_eq!(steps[1], Some(StableUpTo::AtLeast { seconds: 1.0 }));
}

#[test]
fn explicit_euler_needs_damping() {
    let damped = stability(Scheme::ExplicitEuler, "", "stiffness = 70\ndamping = 0.2");
    assert_limit(damped.largest_stable_step, 0.2 / 70.0);
    for stiffness in [70.0, 0.001] {
        let undamped = stability(Scheme::ExplicitEuler, "", &format!("stiffness = {stiffness}"));
        assert_eq!(
            (undamped.stable, undamped.largest_stable_step),
            (false, Some(StableUpTo::Never))
        );
    }
}

#[test]
fn a_sampled_servo_is_stable_up_to_the_period_of_its_recurrence() {
    // A held drive is stable while kd T < 2 I and kp T < 2 kd.
    for (kp, kd) in [(100.0, 1.3), (100.0, 4.3), (900.0, 1.0), (7e4, 300.0)] {
        let gains = format!("kp = {kp}\nkd = {kd}");
        let found = stability(EXPLICIT, "control_period = 0.005", &gains);
        let (rate, bound) =
            (found.control_rate.unwrap(), f64::min(2.0 * INERTIA / kd, 2.0 * kd / kp));
        assert_limit(rate.longest_stable_period, bound);
        assert_eq!([rate.stable, found.largest_stable_step.is_some()], [bound > 0.005; 2]);
        assert_eq!(equilibrium("control_period = 0.005", &gains).unwrap().blows_up(), !rate.stable);
    }
    let undamped = stability(EXPLICIT, "control_period = 0.005", "kp = 100").control_rate.unwrap();
    assert_eq!(undamped.longest_stable_period, StableUpTo::Never);
    approx::assert_relative_eq!(undamped.spectral_radius, 1.125_f64.sqrt(), epsilon = 1e-11);
}

#[test]
fn the_largest_stable_step_divides_the_control_period() {
    // In n steps to a period, the bound is 2 kd T + kp T² / n < 4 I. Here n > 2.5, and 3 gives no decimal.
    let found = stability(EXPLICIT, "control_period = 0.01", "kp = 250\nkd = 1.5");
    assert_eq!(found.largest_stable_step, Some(StableUpTo::Limit { seconds: 0.0025 }));
    let found = stability(EXPLICIT, "control_period = 0.01", "kp = 50\nkd = 1.5");
    assert_eq!(found.largest_stable_step, Some(StableUpTo::AtLeast { seconds: 0.01 }));
}

#[test]
fn without_gains_there_is_no_question() {
    assert!(equilibrium("", "damping = 1").is_none());
}

/// An engine that follows a textbook scheme.
struct Textbook(Scheme);

struct Stepping {
    scheme: Scheme,
    mechanism: Mechanism,
    targets: Targets,
    recurrence: Option<Recurrence>,
}

impl Backend for Textbook {
    fn name(&self) -> &str {
        "textbook"
    }

    fn describe(&self, _: &Options) -> Result<Description, EngineError> {
        Ok(Description::default())
    }

    fn features(&self, _: &Options) -> Vec<Feature> {
        Feature::ALL.into()
    }

    fn build(&self, _: &Options, robot: &RobotFile) -> Result<Box<dyn Simulation>, EngineError> {
        let (mechanism, targets) = (robot.mechanism.clone(), Targets::zero(2));
        Ok(Box::new(Stepping { scheme: self.0, mechanism, targets, recurrence: None }))
    }
}

impl Simulation for Stepping {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        let mut state = state.clone();
        self.mechanism.couple(&mut state);
        self.recurrence = Some(Recurrence::start(&self.mechanism, self.scheme, conditions, &state));
        Ok(())
    }

    fn aim(&mut self, targets: &Targets) -> Result<(), EngineError> {
        self.targets = targets.clone();
        Ok(())
    }

    fn step(&mut self, input: &Input, count: usize, out: &mut States) -> Result<(), EngineError> {
        let recurrence = self.recurrence.as_mut().unwrap();
        recurrence.aim(&self.targets);
        (0..count).for_each(|_| out.push(recurrence.step(input).unwrap()));
        Ok(())
    }
}
