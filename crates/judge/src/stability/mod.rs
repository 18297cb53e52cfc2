//! Whether servos and springs are stable at a control rate, and up to which step.
//!
//! The robot rests at the scenario's start pose, without gravity, friction or clamps. It is stable
//! if no eigenvalue of the map of one control period lies outside the unit circle. No motion is
//! solved for that, so it has an answer where the motion blows up.

mod linear_map;
mod verdict;

use backend::{Engine, EngineError, Precision};
use model::scenario::{RobotScenario, Scenario, Subject};
use model::{Clock, Conditions, Diagnostic, Feature, Input, RobotFile, Schedule, Wrench};
use nalgebra::Vector3;

pub use verdict::{ControlRate, Stability, StableUpTo};

use self::linear_map::{SampledLoop, spectral_radius};
use crate::error_bound::is_sprung;
use crate::step_grid::{StepGrid, digits_down};
use crate::{Experiment, Refusal, Result};

/// The steps and the periods that are searched, in s.
const SHORTEST: f64 = 1e-8;
const LONGEST: f64 = 1.0;
const DIGITS: i32 = 3;

/// A probe lasts a control period, and takes no more steps than this unless the scenario's own do.
const MOST_STEPS: f64 = 10_000.0;

/// A motion in which a disturbance grows by more than this is not worth comparing.
const BLOW_UP: f64 = 1e3;

const NO_EIGENVALUES: &str = "the eigenvalues that decide stability could not be found";

/// A scenario's robot, at rest at its start pose.
pub struct Equilibrium {
    rest: RobotScenario,
    clock: Clock,
    grid: StepGrid,
    control_rate: Option<ControlRate>,
}

impl Equilibrium {
    /// `None` for a scenario with neither servos nor springs.
    ///
    /// # Errors
    /// As for [`Experiment::new`].
    pub fn of(scenario: &Scenario) -> Result<Option<Self>, Refusal> {
        let Subject::Robot(setting) = &scenario.subject else { return Ok(None) };
        if !is_sprung(&setting.robot.mechanism) {
            return Ok(None);
        }
        Experiment::new(scenario.clone())?;
        let rest = at_rest(setting)?;
        let control_rate = rest.control_period.map(|it| control_rate(&rest, it, scenario));
        let (clock, grid) = (scenario.clock, StepGrid::of(scenario, DIGITS));
        Ok(Some(Self { control_rate: control_rate.transpose()?, rest, clock, grid }))
    }

    /// Whether the gains are so unstable that the scenario has no true motion to speak of.
    pub fn blows_up(&self) -> bool {
        self.control_rate.is_some_and(|rate| {
            rate.spectral_radius.powf(self.clock.duration() / rate.control_period) > BLOW_UP
        })
    }

    /// Measures its stability in an engine, from the engine's own steps.
    ///
    /// # Errors
    /// If the engine gives no result.
    pub fn stability(&self, engine: &Engine) -> Result<Stability> {
        let Self { rest, control_rate, .. } = self;
        let ours: &[Feature] = if control_rate.is_some() { Feature::OF_A_DRIVE } else { &[] };
        let robot = RobotFile::clone(&rest.robot).without(ours);
        let simulation = &mut *engine.build(&robot)?;
        let (timestep, precision) = (self.clock.timestep(), engine.description().precision);
        if robot.mechanism.takes_targets() {
            simulation.reset(&Conditions { gravity: rest.gravity, timestep }, &rest.initial)?;
            simulation.aim(rest.targets.at(0.0))?;
        }
        let mut radius = |timestep| {
            let map = linear_map::measure(rest, simulation, precision, timestep)?;
            spectral_radius(&map).ok_or_else(|| EngineError::Failed(NO_EIGENVALUES.into()))
        };
        let (spectral_radius, noise) = (radius(timestep)?, noise(precision));
        let shortest = rest.control_period.map_or(SHORTEST, |period| period / MOST_STEPS);
        let search = Search { noise, shortest, on_grid: &|step| self.grid.below(step) };
        let sought = control_rate.is_none_or(|rate| rate.stable);
        let largest = sought.then(|| search.longest_stable(timestep, radius)).transpose()?;
        Ok(Stability {
            timestep,
            stable: spectral_radius <= 1.0 + noise && largest != Some(StableUpTo::Never),
            spectral_radius,
            largest_stable_step: largest,
            control_rate: *control_rate,
        })
    }
}

/// Servos aim at the start pose, and efforts hold the springs there.
fn at_rest(setting: &RobotScenario) -> Result<RobotScenario, Refusal> {
    let robot =
        RobotFile::clone(&setting.robot).without(&[Feature::EffortLimits]).without_friction()?;
    let mut initial = setting.initial.clone();
    initial.generalized_velocities_mut().for_each(|velocity| *velocity = 0.0);
    let joints = robot.mechanism.joints().iter().zip(&initial.positions);
    let efforts =
        joints.map(|(joint, at)| joint.stiffness * (at - joint.spring_position)).collect();
    let inputs = Schedule::constant(Input { efforts, base_wrench: Wrench::default() });
    let mut rest = RobotScenario::new(robot.into(), Vector3::zeros(), initial, inputs);
    rest.targets = Schedule::constant(rest.robot.mechanism.holding(&rest.initial.positions));
    rest.control_period = setting.control_period;
    Ok(rest)
}

fn control_rate(
    rest: &RobotScenario,
    control_period: f64,
    scenario: &Scenario,
) -> Result<ControlRate, Refusal> {
    let exact = SampledLoop::of(rest).map_err(|error| Refusal::of_reference(&error, scenario))?;
    let radius = |period| {
        spectral_radius(&exact.map(period))
            .ok_or_else(|| EngineError::Failed(NO_EIGENVALUES.into()))
    };
    let refused = |error: EngineError| {
        let fix = "look for a gain or an inertia of the wrong size";
        let reason = Diagnostic::new(error.to_string(), fix).in_file(&scenario.path);
        Refusal { bad_input: false, ..reason.into() }
    };
    let noise = noise(Precision::F64);
    let search = Search { noise, shortest: SHORTEST, on_grid: &|it| digits_down(it, DIGITS) };
    let spectral_radius = radius(control_period).map_err(refused)?;
    let longest_stable_period = search.longest_stable(control_period, radius).map_err(refused)?;
    let stable = spectral_radius <= 1.0 + noise && longest_stable_period != StableUpTo::Never;
    Ok(ControlRate { control_period, stable, spectral_radius, longest_stable_period })
}

/// How far above 1 a spectral radius of 1 can come out, as that of an undamped spring is.
fn noise(precision: Precision) -> f64 {
    if precision == Precision::F32 { 1e-3 } else { 1e-6 }
}

/// A search over steps or over periods.
struct Search<'a> {
    noise: f64,
    shortest: f64,
    /// The longest that can be tried, up to a time.
    on_grid: &'a dyn Fn(f64) -> f64,
}

impl Search<'_> {
    /// Doubles or halves `first` until stability changes, and then bisects.
    fn longest_stable(
        &self,
        first: f64,
        mut radius: impl FnMut(f64) -> Result<f64>,
    ) -> Result<StableUpTo> {
        let (mut stable, mut unstable, mut next) = (None, None, Some(first));
        while let Some(seconds) = next {
            match radius(seconds) {
                Ok(radius) if radius <= 1.0 + self.noise => stable = Some(seconds),
                Ok(_) => unstable = Some(seconds),
                Err(EngineError::Unsupported(_)) if stable.is_some() => break,
                Err(error) => return Err(error),
            }
            next = self.between(stable, unstable);
        }
        let Some(seconds) = stable else { return Ok(StableUpTo::Never) };
        if unstable.is_none() {
            return Ok(StableUpTo::AtLeast { seconds });
        }
        // Explicit Euler feeds an undamped spring at any step, though too slowly to see at a fine one.
        let fades = radius((self.on_grid)(0.8 * seconds))? > 1.0 + self.noise / 4.0;
        Ok(if fades { StableUpTo::Never } else { StableUpTo::Limit { seconds } })
    }

    /// The next to try, if any is left between the longest stable and the shortest unstable one.
    fn between(&self, stable: Option<f64>, unstable: Option<f64>) -> Option<f64> {
        let wanted = match (stable, unstable) {
            (Some(low), Some(high)) => [(low * high).sqrt(), high * (1.0 - 1e-6)],
            (Some(low), None) => [LONGEST.min(2.0 * low), LONGEST],
            (None, high) => [high? / 2.0; 2],
        };
        let low = stable.unwrap_or(self.shortest) * (1.0 + 1e-9);
        wanted.into_iter().map(self.on_grid).find(|&seconds| seconds > low)
    }
}
