//! The motions that `check` makes up for a robot that comes without a scenario.

use std::sync::Arc;

use analytic::multibody::Dynamics;
use model::scenario::{RobotScenario, Scenario, Subject, Tolerance};
use model::{
    Clock, Conditions, Diagnostic, Feature, Input, RobotFile, Schedule, State, Targets, Wrench,
};
use nalgebra::Vector3;

use crate::ReferenceMotion;
use crate::dice::{Dice, rounded};
use crate::error_bound::{MARGIN, WIDEST_SHARE, is_sprung};

/// Long enough for every joint to move well, and short enough for most robots to stay regular.
const DURATION: f64 = 0.5;
const STEPS: [f64; 2] = [30.0, 20_000.0];

/// Engines put a body to sleep once it has been slow for up to 2 s.
const DRIFT_DURATION: f64 = 3.0;
const DRIFT_SPEED: f64 = 0.01;
const DRIFT_STEP_FACTOR: f64 = 10.0;

/// A body that sleeps loses all of its speed, so a tolerance of this share of it still tells.
const WIDEST_DRIFT_SHARE: f64 = 0.5;

/// The acceleration that efforts aim at, in rad/s².
const ACCELERATION: f64 = 8.0;

/// How far servos are sent, in rad.
const SERVO_STEP: f64 = 0.3;

/// How a robot that comes without a scenario is checked.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The engines' step, in s. It must be positive.
    pub timestep: f64,
    /// Chooses the states and the motions.
    pub seed: u64,
    /// For the motions that have none of their own.
    pub tolerance: Tolerance,
}

impl Default for Settings {
    fn default() -> Self {
        Self { timestep: 0.001, seed: 0, tolerance: Tolerance::default() }
    }
}

/// The motions `driven`, `released`, `drifting`, on a free base `thrown`, and with servos `servo`.
pub(crate) fn generate(robot: &Arc<RobotFile>, settings: &Settings) -> Vec<Scenario> {
    let beyond = Feature::BEYOND_REFERENCE.iter().any(|it| robot.enforced.contains(it));
    let within =
        beyond.then(|| Arc::new(RobotFile::clone(robot).without(Feature::BEYOND_REFERENCE)));
    let robot = within.as_ref().unwrap_or(robot);
    let (mechanism, dynamics) = (&robot.mechanism, Dynamics::of(&robot.mechanism));
    let mut author =
        Author { robot, settings, dynamics, dice: Dice { mechanism, seed: settings.seed } };
    let mut motions = vec![author.driven(), author.released()];
    match author.drifting() {
        Ok(motion) => motions.push(motion),
        Err(why_not) => motions[0].warnings.push(why_not),
    }
    motions.extend(author.dice.floats().then(|| author.thrown()));
    motions.extend(mechanism.has(Feature::Servos).then(|| author.servo()));
    motions
}

struct Author<'a> {
    robot: &'a Arc<RobotFile>,
    dice: Dice<'a>,
    settings: &'a Settings,
    dynamics: Dynamics,
}

impl Author<'_> {
    fn driven(&mut self) -> Scenario {
        let initial = self.dice.pose("driven");
        let clock = clock(self.settings.timestep, DURATION);
        // A held wrench that bears a free robot's weight would spin it up once it tips.
        let gravity = Conditions::DEFAULT_GRAVITY * f64::from(!self.dice.floats());
        let push = self.dice.draws("driven acceleration", ACCELERATION);
        let rows = [(0, 1.0), (1, -1.0), (2, 0.5)].map(|(third, share)| {
            let accelerations: Vec<f64> = push.iter().map(|push| share * push).collect();
            let speeds: Vec<f64> = accelerations.iter().map(|a| a * DURATION / 6.0).collect();
            let input = self.input(&gravity, &initial, &accelerations, &speeds);
            (clock.time(third * clock.steps() / 3), input)
        });
        let inputs = Schedule::from_rows(rows.into()).expect("thirds of a duration rise from zero");
        let description = "Every joint is driven one way, back, and forth again";
        let setting = self.setting(gravity, initial, inputs);
        scenario("driven", description, clock, setting)
    }

    fn released(&mut self) -> Scenario {
        let mut initial = self.dice.pose("released");
        if self.dice.floats() {
            // In free fall nothing else would move the joints.
            initial.velocities = self.dice.joint_draws("released velocity", 1.0);
        }
        self.undriven("released", "Let go under gravity", initial)
    }

    fn thrown(&mut self) -> Scenario {
        let mut initial = self.dice.pose("thrown");
        initial.velocities = self.dice.joint_draws("thrown velocity", 2.0);
        if let Some(base) = &mut initial.base {
            base.velocity = self.dice.vector("thrown velocity", 2.0);
            base.angular_velocity = self.dice.vector("thrown spin", 3.0);
        }
        self.undriven("thrown", "Thrown with a spin", initial)
    }

    fn servo(&mut self) -> Scenario {
        let (initial, clock) = (self.dice.pose("servo"), clock(self.settings.timestep, DURATION));
        let step = self.dice.joint_draws("servo step", SERVO_STEP);
        let rows = [(0, 1.0, 0.0), (1, -0.5, -1.0)].map(|(half, share, rate)| {
            let positions = initial
                .positions
                .iter()
                .zip(&step)
                .map(|(start, step)| rounded(start + share * step));
            let velocities = step.iter().map(|step| rounded(rate * step / DURATION));
            (
                clock.time(half * clock.steps() / 2),
                Targets::new(positions.collect(), velocities.collect()),
            )
        });
        let inputs = Schedule::constant(Input::zero(step.len()));
        let mut setting = self.setting(Conditions::DEFAULT_GRAVITY, initial, inputs);
        setting.targets =
            Schedule::from_rows(rows.into()).expect("halves of a duration rise from zero");
        scenario(
            "servo",
            "Every servo is sent one way, and then back past its start",
            clock,
            setting,
        )
    }

    /// So slow a motion needs no fine step, unless damping or friction could stop it in one.
    fn drifting(&mut self) -> Result<Scenario, Diagnostic> {
        let mut initial = self.dice.pose("drifting");
        let speeds = self.dice.draws("drifting velocity", DRIFT_SPEED);
        initial.generalized_velocities_mut().zip(&speeds).for_each(|(own, speed)| *own = *speed);
        let coarse = rounded(DRIFT_STEP_FACTOR * self.settings.timestep);
        let stiff =
            self.dynamics.fastest_damping_rate(&initial).is_ok_and(|rate| rate * coarse > 1.0);
        let resists = self.robot.mechanism.joints().iter().any(|joint| joint.friction > 0.0)
            || is_sprung(&self.robot.mechanism);
        let timestep =
            if stiff || resists || coarse > 0.02 { self.settings.timestep } else { coarse };
        // Only losses are made up for, since an effort keeps a body awake in some engines.
        let efforts = self.losses(&initial, &initial.velocities).map(rounded).collect();
        let inputs = Schedule::constant(Input { efforts, base_wrench: Wrench::default() });
        let clock = clock(timestep, DRIFT_DURATION);
        let setting = self.setting(Vector3::zeros(), initial, inputs);
        let mut scenario = scenario("drifting", "", clock, setting);
        let fastest = speeds.iter().fold(0.0, |fastest, speed| speed.abs().max(fastest));
        let share = if resists { drift_share(&scenario, fastest)? } else { WIDEST_SHARE };
        scenario.description = format!(
            "Every joint creeps along without gravity. This asks only that nothing falls asleep, \
             so the tolerance is {:.0}% of the motion",
            100.0 * share
        );
        scenario.tolerance.position = Some(rounded(share * fastest * clock.duration()));
        scenario.tolerance.velocity = Some(rounded(share * fastest));
        scenario.tolerance.energy = Some(share);
        Ok(scenario)
    }

    /// Servos hold the start, unless the motion sends them elsewhere.
    fn setting(
        &self,
        gravity: Vector3<f64>,
        initial: State,
        inputs: Schedule<Input>,
    ) -> RobotScenario {
        let held = self.robot.mechanism.joints().iter().zip(&initial.positions);
        let held: Vec<f64> =
            held.map(|(joint, &at)| if joint.kp == 0.0 { 0.0 } else { at }).collect();
        let mut setting = RobotScenario::new(self.robot.clone(), gravity, initial, inputs);
        setting.targets = Schedule::constant(Targets::holding(&held));
        setting
    }

    fn undriven(&self, name: &str, description: &str, initial: State) -> Scenario {
        let inputs = Schedule::constant(Input::zero(initial.positions.len()));
        let gravity = Conditions::DEFAULT_GRAVITY;
        let setting = self.setting(gravity, initial, inputs);
        scenario(name, description, clock(self.settings.timestep, DURATION), setting)
    }

    /// What gives these accelerations at these speeds. Both are generalised.
    fn input(
        &mut self,
        gravity: &Vector3<f64>,
        state: &State,
        accelerations: &[f64],
        speeds: &[f64],
    ) -> Input {
        let (coordinates, mut forces) =
            (state.coordinates(), self.dynamics.inverse(gravity, state, accelerations).to_vec());
        let losses = self.losses(state, &speeds[coordinates.joint_dofs()]);
        let of_joints = forces[coordinates.joint_dofs()].iter_mut();
        of_joints.zip(losses).for_each(|(force, loss)| *force += loss);
        coordinates.input(&forces.into_iter().map(rounded).collect::<Vec<_>>())
    }

    /// What its spring, damping, kd and friction take from each joint at a pose and a speed.
    fn losses(&self, pose: &State, speeds: &[f64]) -> impl Iterator<Item = f64> {
        let joints = self.robot.mechanism.joints().iter().zip(speeds).zip(&pose.positions);
        joints.map(|((joint, speed), position)| {
            (joint.damping + joint.kd) * speed
                + joint.friction.copysign(*speed)
                + joint.stiffness * (position - joint.spring_position)
        })
    }
}

fn scenario(name: &str, description: &str, clock: Clock, setting: RobotScenario) -> Scenario {
    let path = setting.robot.path.clone();
    let mut scenario = Scenario::new(name, clock, Subject::Robot(Box::new(setting)));
    (scenario.path, scenario.description) = (path, description.into());
    scenario
}

/// The tolerance of a drift against friction, as a share of its speed and of its energy. An effort
/// that cancels friction costs some correct schemes an error that does not shrink with the speed.
fn drift_share(scenario: &Scenario, speed: f64) -> Result<f64, Diagnostic> {
    // A reference that fails here fails again when the motion is solved, and is reported then.
    let Ok(reference) = ReferenceMotion::new(String::new(), scenario.clone()) else {
        return Ok(WIDEST_SHARE);
    };
    let (velocity, energy) = reference.textbook_errors_throughout();
    let share = (100.0 * MARGIN * energy.max(velocity / speed)).ceil() / 100.0;
    if share <= WIDEST_DRIFT_SHARE {
        return Ok(share.max(WIDEST_SHARE));
    }
    Err(Diagnostic::new(
        "there is no `drifting` motion, so an engine that puts slow bodies to sleep may pass: at \
         this step, correct schemes cannot follow so slow a motion against this robot's friction or springs",
        "check with a finer --timestep to have one",
    ))
}

fn clock(timestep: f64, duration: f64) -> Clock {
    Clock::new(timestep, (duration / timestep).round().clamp(STEPS[0], STEPS[1]) as usize)
}
