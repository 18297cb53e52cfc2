//! The two traits of a backend.

use model::{Conditions, Feature, Format, Input, RobotFile, State, States, Targets, Verbatim};

use crate::{Advice, Description, EngineError, Fixed, Options, Setup, compat};

/// A physics engine. Several threads may load robots at once.
pub trait Backend: Send + Sync {
    /// The name that selects it, as in `--engine NAME`.
    fn name(&self) -> &str;

    /// Its version, options and advice.
    ///
    /// # Errors
    /// If the engine is missing, or the options do not go together.
    fn describe(&self, options: &Options) -> Result<Description, EngineError>;

    /// What it can simulate under these options. It is never given a robot that needs more.
    fn features(&self, _options: &Options) -> Vec<Feature> {
        Vec::new()
    }

    /// The formats that its stock profile has an importer for. It is never given another.
    fn formats(&self, _options: &Options) -> Vec<Format> {
        vec![Format::Urdf]
    }

    /// What it cannot be told under these options. It is never given another gravity or step, and
    /// gets the checks that remain.
    fn fixed(&self, _options: &Options) -> Fixed {
        Fixed::default()
    }

    /// Loads a robot into a world of its own, without contacts, and without limits or mimic
    /// joints unless its mechanism has them as features. The
    /// matched profile builds its `mechanism`, and the stock one imports its `text`.
    ///
    /// # Errors
    /// [`EngineError::Unsupported`] if the engine cannot simulate this robot.
    fn build(
        &self,
        options: &Options,
        robot: &RobotFile,
    ) -> Result<Box<dyn Simulation>, EngineError> {
        compat::build_by_loading(self, options, robot)
    }

    /// Under stock, loads a robot as [`Self::build`] does, but from the file as written. `None`,
    /// the default, is for a backend that reads only the cleaned `text`.
    ///
    /// It gives [`EngineError::Import`] if the importer refuses the file or drops a part of it.
    fn import(
        &self,
        _options: &Options,
        _robot: &RobotFile,
        _file: &Verbatim,
    ) -> Option<Result<Box<dyn Simulation>, EngineError>> {
        None
    }

    /// The first release's form of [`Self::build`]. Implement one of the two.
    ///
    /// # Errors
    /// As there.
    #[allow(clippy::disallowed_types)]
    fn load(
        &self,
        options: &Options,
        model: compat::Model<'_>,
    ) -> Result<Box<dyn Simulation>, EngineError> {
        compat::load_by_building(self, options, model)
    }

    /// Whether loading costs so little that one run gains from two simulations side by side.
    fn loads_cheaply(&self) -> bool {
        false
    }

    /// Whether it holds one simulation at most, so that robots must be judged in turn.
    fn loads_in_turn(&self) -> bool {
        false
    }
}

/// A few steps from a fresh state.
#[derive(Debug, Clone, PartialEq)]
pub struct Probe {
    /// Gravity and the step.
    pub conditions: Conditions,
    /// Where it starts.
    pub state: State,
    /// Held over every step.
    pub input: Input,
    /// How many steps to take.
    pub steps: usize,
}

/// A robot in an engine. [`reset`](Self::reset) comes before the first step.
pub trait Simulation {
    /// What was done to load the robot.
    fn setup(&self) -> Setup {
        Setup::default()
    }

    /// What to do about causes, where that depends on this robot.
    fn advice(&self) -> Vec<Advice> {
        Vec::new()
    }

    /// Sets gravity, the step and the state, and forgets everything that earlier steps left behind.
    ///
    /// # Errors
    /// If the engine fails, or cannot take these conditions.
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError>;

    /// Sets the servos' targets, until they are set again: a reset keeps them. It is called only
    /// for a robot that has servos or general actuators, and then before its first step.
    ///
    /// # Errors
    /// If the engine fails.
    fn aim(&mut self, _targets: &Targets) -> Result<(), EngineError> {
        Err(EngineError::Unsupported("the engine takes no targets for servos".into()))
    }

    /// Takes `count` steps, applying `input` anew in each, and appends the state after each.
    ///
    /// Angles are not wrapped. A state that is not finite is appended like any other.
    ///
    /// # Errors
    /// If the engine fails.
    fn step(&mut self, input: &Input, count: usize, states: &mut States)
    -> Result<(), EngineError>;

    /// Resets and steps for each probe in turn, appending the state after every step.
    ///
    /// A backend for which a call is costly does them all in one.
    ///
    /// # Errors
    /// As for [`reset`](Self::reset) and [`step`](Self::step).
    fn probe(&mut self, probes: &[Probe], states: &mut States) -> Result<(), EngineError> {
        probes.iter().try_for_each(|probe| {
            self.reset(&probe.conditions, &probe.state)?;
            self.step(&probe.input, probe.steps, states)
        })
    }
}
