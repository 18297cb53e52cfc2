//! A robot loaded in a child.

use std::sync::Arc;
use std::{iter, mem};

use backend::{Advice, EngineError, Probe, Setup, Simulation};
use model::{Conditions, Coordinates, Feature, Input, RobotFile, State, States, Targets, Verbatim};
use serde::de::IgnoredAny;

use crate::Result;
use crate::child::Child;
use crate::pool::Pool;
use crate::protocol::{self, BadReply, Drive, Load, Loaded, Maker, Request, Start, Trial};

// Longer work is split, so that neither the timeout nor the size of a reply limits a run.
const MAX_STEPS_A_REQUEST: usize = 1000;
const MAX_PROBES_A_REQUEST: usize = 100;
const MAX_NUMBERS_A_REPLY: usize = 500_000;

pub(crate) struct ProcessSimulation {
    pool: Arc<Pool>,
    /// The child, or why it is gone.
    child: Result<Child, EngineError>,
    coordinates: Coordinates,
    loaded: Loaded,
    /// Sent with every step, once there are any.
    targets: Option<Targets>,
    /// How many controls it is sent: none, unless it has general actuators.
    controls: usize,
    takes_probes: bool,
    /// Whether a number that is not finite has been given since the last reset. It cannot be sent,
    /// and no state that follows from it is a number.
    diverged: bool,
}

impl ProcessSimulation {
    pub(crate) fn load(
        pool: Arc<Pool>,
        robot: &RobotFile,
        file: Option<&Verbatim>,
    ) -> Result<Self> {
        let general = robot.mechanism.has(Feature::GeneralActuators);
        let mut simulation = Self {
            takes_probes: pool.greeting()?.probe,
            child: Ok(pool.take()?),
            pool,
            coordinates: robot.mechanism.coordinates(),
            loaded: Loaded::default(),
            targets: None,
            controls: if general { robot.mechanism.actuators().len() } else { 0 },
            diverged: false,
        };
        let maker = match (simulation.pool.greeting()?.fixed.model, simulation.pool.options().stock)
        {
            (true, _) => Maker::User,
            (false, true) => Maker::Importer,
            (false, false) => Maker::Adapter,
        };
        let load = Load::new(robot, maker, file);
        simulation.loaded = simulation.ask(&Request::Load(load.into()), protocol::parse)?;
        Ok(simulation)
    }

    fn ask<T>(
        &mut self,
        request: &Request<'_>,
        parse: impl FnOnce(&[u8]) -> Result<T, BadReply>,
    ) -> Result<T> {
        let child = self.child.as_mut().map_err(|gone| gone.clone())?;
        let reply = self.pool.ask(child, request, parse);
        if let Err(failure @ EngineError::Failed(_)) = &reply {
            self.child = Err(failure.clone());
        }
        reply
    }

    fn steps_a_request(&self) -> usize {
        (MAX_NUMBERS_A_REPLY / self.coordinates.width().max(1)).clamp(1, MAX_STEPS_A_REQUEST)
    }

    /// As many of the first probes as can go in one request.
    fn batch<'a>(&self, probes: &'a [Probe], targets: Option<&'a Targets>) -> Vec<Trial<'a>> {
        let mut room = self.steps_a_request();
        let most = if self.takes_probes { MAX_PROBES_A_REQUEST } else { 0 };
        let trials = probes.iter().take(most).map_while(|probe| {
            room = room.checked_sub(probe.steps).filter(|_| probe.steps > 0)?;
            let start = Start::new(&probe.conditions, &probe.state)?;
            let drive =
                Drive::new(&probe.input, targets, self.coordinates.floating_base(), probe.steps)?;
            Some(Trial { start, drive })
        });
        trials.collect()
    }
}

impl Simulation for ProcessSimulation {
    fn setup(&self) -> Setup {
        self.loaded.setup.clone()
    }

    fn advice(&self) -> Vec<Advice> {
        self.loaded.advice.clone()
    }

    fn aim(&mut self, targets: &Targets) -> Result<(), EngineError> {
        let mut targets = targets.clone();
        // An adapter keeps its controls until it gets others.
        targets.controls.resize(self.controls, 0.0);
        self.targets = Some(targets);
        Ok(())
    }

    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<()> {
        let start = Start::new(conditions, state);
        self.diverged = start.is_none();
        if let Some(start) = start {
            self.ask(&Request::Reset(start), protocol::parse::<IgnoredAny>)?;
        }
        Ok(())
    }

    fn step(&mut self, input: &Input, count: usize, states: &mut States) -> Result<()> {
        let targets = self.targets.clone();
        let drive = Drive::new(input, targets.as_ref(), self.coordinates.floating_base(), count);
        let Some(mut drive) = drive.filter(|_| !self.diverged) else {
            self.diverged = true;
            (0..count)
                .for_each(|_| states.push_row(iter::repeat_n(f64::NAN, self.coordinates.width())));
            return Ok(());
        };
        let most = self.steps_a_request();
        for done in (0..count).step_by(most) {
            drive.count = most.min(count - done);
            self.ask(&Request::Step(drive), |line| {
                protocol::parse_states(line, drive.count, states)
            })?;
        }
        Ok(())
    }

    fn probe(&mut self, mut probes: &[Probe], states: &mut States) -> Result<()> {
        let targets = self.targets.clone();
        while let [first, others @ ..] = probes {
            let batch = self.batch(probes, targets.as_ref());
            if batch.is_empty() {
                self.reset(&first.conditions, &first.state)?;
                self.step(&first.input, first.steps, states)?;
                probes = others;
            } else {
                probes = &probes[batch.len()..];
                let count = batch.iter().map(|trial| trial.drive.count).sum();
                let request = Request::Probe { probes: batch };
                self.ask(&request, |line| protocol::parse_states(line, count, states))?;
                self.diverged = false;
            }
        }
        Ok(())
    }
}

impl Drop for ProcessSimulation {
    fn drop(&mut self) {
        if let Ok(child) = mem::replace(&mut self.child, Err(EngineError::Failed(String::new()))) {
            self.pool.give_back(child);
        }
    }
}
