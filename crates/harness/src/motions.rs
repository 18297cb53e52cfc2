//! The motions that `check` makes up for a robot that comes without a scenario.

use std::sync::Arc;

use analytic::multibody::Dynamics;
use model::{
    BaseState, BodyTree, Clock, Conditions, Diagnostic, Input, Joint, JointKind, RobotScenario,
    Scenario, Schedule, State, Subject, Tolerance, Urdf, Wrench,
};
use nalgebra::{UnitQuaternion, Vector3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

use crate::judge::{MARGIN, Standard, WIDEST_SHARE};

/// Long enough for every joint to move well, and short enough for most robots to stay regular.
const DURATION: f64 = 0.5;
const STEPS: [f64; 2] = [30.0, 20_000.0];

/// Engines put a body to sleep once it has been slow for up to 2 s.
const DRIFT_DURATION: f64 = 3.0;
const DRIFT_SPEED: f64 = 0.01;
const DRIFT_STEP_FACTOR: f64 = 10.0;

/// A body that sleeps loses all of its speed, so a tolerance of this share of it still tells.
const WIDEST_DRIFT_SHARE: f64 = 0.5;

/// A slide moves by this many metres where a hinge turns by a radian.
const METRES_PER_RADIAN: f64 = 0.1;

/// The acceleration that efforts aim at, in rad/s².
const ACCELERATION: f64 = 8.0;

/// How `check` treats a robot.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct CheckSettings {
    pub(crate) timestep: f64,
    pub(crate) seed: u64,
    pub(crate) floating_base: bool,
    pub(crate) xacro_args: Vec<(String, String)>,
}

impl Default for CheckSettings {
    fn default() -> Self {
        Self { timestep: 0.001, seed: 0, floating_base: false, xacro_args: Vec::new() }
    }
}

impl CheckSettings {
    /// A step that `check` can use, or what to give instead.
    pub(crate) fn timestep(seconds: f64) -> Result<f64, &'static str> {
        let usable = (1e-9..=1.0).contains(&seconds);
        usable
            .then_some(seconds)
            .ok_or("give a positive step in seconds, from 1e-9 to 1, such as 0.001")
    }
}

/// Each motion with its name: `driven`, `released`, `drifting` and, on a free base, `thrown`.
pub(crate) fn generate(urdf: &Arc<Urdf>, settings: &CheckSettings) -> Vec<(String, Scenario)> {
    let dynamics = Dynamics::new(&BodyTree::from(&urdf.robot), settings.floating_base);
    let mut author = Author { urdf, settings, dynamics };
    let mut motions = vec![author.driven(), author.released()];
    match author.drifting() {
        Ok(motion) => motions.push(motion),
        Err(why_not) => motions[0].1.warnings.push(why_not),
    }
    motions.extend(settings.floating_base.then(|| author.thrown()));
    motions
}

/// The pose at rest that the `released` motion starts from.
pub(crate) fn released_pose(urdf: &Arc<Urdf>, settings: &CheckSettings) -> State {
    let dynamics = Dynamics::new(&BodyTree::from(&urdf.robot), settings.floating_base);
    Author { urdf, settings, dynamics }.pose("released")
}

struct Author<'a> {
    urdf: &'a Arc<Urdf>,
    settings: &'a CheckSettings,
    dynamics: Dynamics,
}

impl Author<'_> {
    fn driven(&mut self) -> (String, Scenario) {
        let initial = self.pose("driven");
        let clock = clock(self.settings.timestep, DURATION);
        // A held wrench that bears a free robot's weight would spin it up once it tips.
        let gravity = Conditions::DEFAULT_GRAVITY * f64::from(!self.settings.floating_base);
        let push = self.draws("driven acceleration", ACCELERATION);
        let rows = [(0, 1.0), (1, -1.0), (2, 0.5)].map(|(third, share)| {
            let accelerations: Vec<f64> = push.iter().map(|push| share * push).collect();
            let speeds: Vec<f64> = accelerations.iter().map(|a| a * DURATION / 6.0).collect();
            let input = self.input(&gravity, &initial, &accelerations, &speeds);
            (clock.time(third * clock.steps() / 3), input)
        });
        let inputs = Schedule::from_rows(rows.into()).expect("thirds of a duration rise from zero");
        let story = "Every joint is driven one way, back, and forth again";
        self.scenario("driven", story, clock, gravity, initial, inputs)
    }

    fn released(&mut self) -> (String, Scenario) {
        let mut initial = self.pose("released");
        if self.settings.floating_base {
            // In free fall nothing else would move the joints.
            initial.velocities = self.joint_draws("released velocity", 1.0);
        }
        self.undriven("released", "Let go under gravity", initial)
    }

    fn thrown(&mut self) -> (String, Scenario) {
        let mut initial = self.pose("thrown");
        initial.velocities = self.joint_draws("thrown velocity", 2.0);
        if let Some(base) = &mut initial.base {
            base.velocity = self.vector("thrown velocity", 2.0);
            base.angular_velocity = self.vector("thrown spin", 3.0);
        }
        self.undriven("thrown", "Thrown with a spin", initial)
    }

    /// So slow a motion needs no fine step, unless damping or friction could stop it in one.
    fn drifting(&mut self) -> Result<(String, Scenario), Diagnostic> {
        let mut initial = self.pose("drifting");
        let speeds = self.draws("drifting velocity", DRIFT_SPEED);
        let (base_speeds, joint_speeds) = speeds.split_at(speeds.len() - initial.velocities.len());
        initial.velocities.copy_from_slice(joint_speeds);
        if let Some(base) = &mut initial.base {
            base.velocity = Vector3::from_column_slice(&base_speeds[..3]);
            base.angular_velocity = Vector3::from_column_slice(&base_speeds[3..]);
        }
        let coarse = rounded(DRIFT_STEP_FACTOR * self.settings.timestep);
        let stiff =
            self.dynamics.fastest_damping_rate(&initial).is_ok_and(|rate| rate * coarse > 1.0);
        let rubs = self.urdf.robot.moving_joints().any(|joint| joint.friction > 0.0);
        let timestep = if stiff || rubs || coarse > 0.02 { self.settings.timestep } else { coarse };
        // Only losses are made up for, since an effort keeps a body awake in some engines.
        let efforts = self.losses(joint_speeds).map(rounded).collect();
        let inputs = Schedule::constant(Input { efforts, base_wrench: Wrench::default() });
        let clock = clock(timestep, DRIFT_DURATION);
        let (name, mut scenario) =
            self.scenario("drifting", "", clock, Vector3::zeros(), initial, inputs);
        let fastest = speeds.iter().fold(0.0, |fastest, speed| speed.abs().max(fastest));
        let share = if rubs { drift_share(&scenario, fastest)? } else { WIDEST_SHARE };
        scenario.description = format!(
            "Every joint creeps along without gravity. This asks only that nothing falls asleep, \
             so the tolerance is {:.0}% of the motion",
            100.0 * share
        );
        scenario.tolerance = Tolerance {
            position: Some(rounded(share * fastest * clock.duration())),
            velocity: Some(rounded(share * fastest)),
            energy: Some(share),
            energy_joules: None,
        };
        Ok((name, scenario))
    }

    fn undriven(&self, name: &str, story: &str, initial: State) -> (String, Scenario) {
        let inputs = Schedule::constant(Input::zero(initial.positions.len()));
        let clock = clock(self.settings.timestep, DURATION);
        self.scenario(name, story, clock, Conditions::DEFAULT_GRAVITY, initial, inputs)
    }

    fn scenario(
        &self,
        name: &str,
        story: &str,
        clock: Clock,
        gravity: Vector3<f64>,
        initial: State,
        inputs: Schedule<Input>,
    ) -> (String, Scenario) {
        let robot = RobotScenario { urdf: self.urdf.clone(), gravity, initial, inputs };
        let scenario = Scenario {
            name: name.into(),
            path: self.urdf.path.clone(),
            description: story.into(),
            clock,
            subject: Subject::Robot(Box::new(robot)),
            tolerance: Tolerance::default(),
            warnings: Vec::new(),
        };
        (name.into(), scenario)
    }

    /// What gives these accelerations at these speeds. Both list a free base's six first.
    fn input(
        &mut self,
        gravity: &Vector3<f64>,
        state: &State,
        accelerations: &[f64],
        speeds: &[f64],
    ) -> Input {
        let forces = self.dynamics.inverse(gravity, state, accelerations).to_vec();
        let first_joint = forces.len() - state.positions.len();
        let losses = self.losses(&speeds[first_joint..]);
        let efforts =
            forces[first_joint..].iter().zip(losses).map(|(force, loss)| rounded(force + loss));
        let vector = |at: usize| Vector3::from_column_slice(&forces[at..at + 3]).map(rounded);
        let base_wrench = match state.base {
            Some(_) => Wrench { force: vector(0), torque: vector(3) },
            None => Wrench::default(),
        };
        Input { efforts: efforts.collect(), base_wrench }
    }

    /// What damping and friction take from each joint at its speed.
    fn losses(&self, speeds: &[f64]) -> impl Iterator<Item = f64> {
        let joints = self.urdf.robot.moving_joints().zip(speeds);
        joints.map(|(joint, speed)| joint.damping * speed + joint.friction.copysign(*speed))
    }

    /// At rest, within the limits and near their middle.
    fn pose(&self, motion: &str) -> State {
        let purpose = format!("{motion} position");
        let position = |joint: &Joint| {
            let reach = length_scale(joint);
            let limits = joint.position_limits.filter(|[low, high]| low < high);
            let [low, high] = limits.unwrap_or([-reach, reach]);
            let room = (0.25 * (high - low)).min(reach);
            let middle = 0.0_f64.max(low + 1.5 * room).min(high - 1.5 * room);
            rounded(middle + self.draw(&purpose, &joint.name) * room)
        };
        let positions: Vec<f64> = self.urdf.robot.moving_joints().map(position).collect();
        let base = self.settings.floating_base.then(|| {
            let rpy = self.vector(&purpose, 1.0);
            let orientation = UnitQuaternion::from_euler_angles(rpy.x, rpy.y, rpy.z);
            BaseState { position: Vector3::z(), orientation, ..BaseState::default() }
        });
        State { base, velocities: vec![0.0; positions.len()], positions }
    }

    /// One for each of a free base's six freedoms, and for each joint.
    fn draws(&self, purpose: &str, size: f64) -> Vec<f64> {
        let mut draws = Vec::new();
        if self.settings.floating_base {
            draws.extend(&self.vector(&format!("{purpose} along"), 0.5 * size));
            draws.extend(&self.vector(&format!("{purpose} about"), 0.5 * size));
        }
        draws.extend(self.joint_draws(purpose, size));
        draws
    }

    fn joint_draws(&self, purpose: &str, size: f64) -> Vec<f64> {
        let draw =
            |joint: &Joint| rounded(size * length_scale(joint) * self.draw(purpose, &joint.name));
        self.urdf.robot.moving_joints().map(draw).collect()
    }

    fn vector(&self, purpose: &str, size: f64) -> Vector3<f64> {
        ["base x", "base y", "base z"].map(|axis| rounded(size * self.draw(purpose, axis))).into()
    }

    /// From 0.5 to 1 in size, so that nothing is left out, with either sign. It goes by the name,
    /// so that reordering a file or adding a joint leaves the other joints' draws as they are.
    fn draw(&self, purpose: &str, name: &str) -> f64 {
        let key = Sha256::digest(format!("{} {purpose}\0{name}", self.settings.seed));
        let thousandths: i32 = ChaCha8Rng::from_seed(key.into()).random_range(-500..500);
        f64::from(thousandths + if thousandths < 0 { -500 } else { 500 }) / 1000.0
    }
}

/// The tolerance of a drift against friction, as a share of its speed and of its energy. An effort
/// that cancels friction costs some correct schemes an error that does not shrink with the speed.
fn drift_share(scenario: &Scenario, speed: f64) -> Result<f64, Diagnostic> {
    // A reference that fails here fails again when the motion is solved, and is reported then.
    let Ok(standard) = Standard::new(String::new(), scenario.clone()) else {
        return Ok(WIDEST_SHARE);
    };
    let (velocity, energy) = standard.textbook_errors_throughout();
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

fn length_scale(joint: &Joint) -> f64 {
    if joint.kind == JointKind::Prismatic { METRES_PER_RADIAN } else { 1.0 }
}

fn clock(timestep: f64, duration: f64) -> Clock {
    Clock::new(timestep, (duration / timestep).round().clamp(STEPS[0], STEPS[1]) as usize)
}

/// To nine digits, which read well in a file and hide the last bits in which machines differ.
fn rounded(value: f64) -> f64 {
    format!("{value:.8e}").parse().unwrap_or(value)
}
