//! The motions that `check` makes up for a robot that comes without a scenario.

use std::sync::Arc;

use analytic::multibody::Dynamics;
use model::scenario::{RobotScenario, Scenario, Subject, Tolerance};
use model::{Clock, Conditions, Diagnostic, Input, RobotFile, Schedule, State, Wrench};
use nalgebra::Vector3;

use crate::ReferenceMotion;
use crate::dice::{Dice, rounded};
use crate::error_bound::{MARGIN, WIDEST_SHARE};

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

/// The motions `driven`, `released`, `drifting` and, on a free base, `thrown`.
pub(crate) fn generate(robot: &Arc<RobotFile>, settings: &Settings) -> Vec<Scenario> {
    let (mechanism, dynamics) = (&robot.mechanism, Dynamics::of(&robot.mechanism));
    let mut author =
        Author { robot, settings, dynamics, dice: Dice { mechanism, seed: settings.seed } };
    let mut motions = vec![author.driven(), author.released()];
    match author.drifting() {
        Ok(motion) => motions.push(motion),
        Err(why_not) => motions[0].warnings.push(why_not),
    }
    motions.extend(author.dice.floats().then(|| author.thrown()));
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
        let setting = RobotScenario::new(self.robot.clone(), gravity, initial, inputs);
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

    /// So slow a motion needs no fine step, unless damping or friction could stop it in one.
    fn drifting(&mut self) -> Result<Scenario, Diagnostic> {
        let mut initial = self.dice.pose("drifting");
        let speeds = self.dice.draws("drifting velocity", DRIFT_SPEED);
        initial.generalized_velocities_mut().zip(&speeds).for_each(|(own, speed)| *own = *speed);
        let coarse = rounded(DRIFT_STEP_FACTOR * self.settings.timestep);
        let stiff =
            self.dynamics.fastest_damping_rate(&initial).is_ok_and(|rate| rate * coarse > 1.0);
        let rubs = self.robot.mechanism.joints().iter().any(|joint| joint.friction > 0.0);
        let timestep = if stiff || rubs || coarse > 0.02 { self.settings.timestep } else { coarse };
        // Only losses are made up for, since an effort keeps a body awake in some engines.
        let efforts = self.losses(&initial.velocities).map(rounded).collect();
        let inputs = Schedule::constant(Input { efforts, base_wrench: Wrench::default() });
        let clock = clock(timestep, DRIFT_DURATION);
        let setting = RobotScenario::new(self.robot.clone(), Vector3::zeros(), initial, inputs);
        let mut scenario = scenario("drifting", "", clock, setting);
        let fastest = speeds.iter().fold(0.0, |fastest, speed| speed.abs().max(fastest));
        let share = if rubs { drift_share(&scenario, fastest)? } else { WIDEST_SHARE };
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

    fn undriven(&self, name: &str, description: &str, initial: State) -> Scenario {
        let inputs = Schedule::constant(Input::zero(initial.positions.len()));
        let gravity = Conditions::DEFAULT_GRAVITY;
        let setting = RobotScenario::new(self.robot.clone(), gravity, initial, inputs);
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
        let losses = self.losses(&speeds[coordinates.joint_dofs()]);
        let of_joints = forces[coordinates.joint_dofs()].iter_mut();
        of_joints.zip(losses).for_each(|(force, loss)| *force += loss);
        coordinates.input(&forces.into_iter().map(rounded).collect::<Vec<_>>())
    }

    /// What damping and friction take from each joint at its speed.
    fn losses(&self, speeds: &[f64]) -> impl Iterator<Item = f64> {
        let joints = self.robot.mechanism.joints().iter().zip(speeds);
        joints.map(|(joint, speed)| joint.damping * speed + joint.friction.copysign(*speed))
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
         this step, correct schemes cannot follow so slow a motion against this robot's friction",
        "check with a finer --timestep to have one",
    ))
}

fn clock(timestep: f64, duration: f64) -> Clock {
    Clock::new(timestep, (duration / timestep).round().clamp(STEPS[0], STEPS[1]) as usize)
}
