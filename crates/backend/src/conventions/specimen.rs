//! Any robot in an engine, beside simulations of it that are known to be right.

use model::{Conditions, Input, Mechanism, RobotFile, State};
use nalgebra::Vector3;

use super::repeatability::Pair;
use super::rig::{Fault, Result, Rig, expect};
use crate::{Engine, EngineError, Precision, Probe, Simulation};

/// In s: short beside any robot's damping, or as short as single precision allows.
const TIMESTEP: f64 = 1e-6;
const TIMESTEP_IN_SINGLE: f64 = 1e-4;

/// An effect under this, in SI units, could be round-off.
const FAINTEST: f64 = 1e-4;

/// What [`verify_on`](super::verify_on) needs to know of a robot.
pub struct Specimen<'a> {
    engine: &'a Engine,
    robot: &'a RobotFile,
    /// One step in which every joint slides steadily. Soft friction is itself only in such a motion.
    probe: Probe,
    pub(super) push: Input,
    yardsticks: Vec<Rig>,
}

impl<'a> Specimen<'a> {
    /// `pose` is at rest, and `push` gives every freedom a gentle acceleration of its own there.
    /// The engine must be near one of the `yardsticks`.
    pub fn new(
        engine: &'a Engine,
        robot: &'a RobotFile,
        mut pose: State,
        push: Input,
        yardsticks: Vec<Box<dyn Simulation>>,
    ) -> Self {
        let speeds = [0.3, -0.4, 0.5, -0.35, 0.45].into_iter().cycle();
        pose.velocities.iter_mut().zip(speeds).for_each(|(own, speed)| *own = speed);
        robot.mechanism.couple(&mut pose);
        let is_single = engine.description().precision == Precision::F32;
        let timestep = if is_single { TIMESTEP_IN_SINGLE } else { TIMESTEP };
        let conditions = engine.fixed().nearest(Conditions { gravity: Vector3::zeros(), timestep });
        let mut input = Input::zero(push.efforts.len());
        input.efforts = losses(&robot.mechanism, &pose, [1.0, 1.0]);
        let probe = Probe { conditions, state: pose, input, steps: 1 };
        let mut specimen = Self { engine, robot, probe, push, yardsticks: Vec::new() };
        specimen.yardsticks = yardsticks.into_iter().map(|it| specimen.rig(it)).collect();
        specimen
    }

    pub(super) fn mechanism(&self) -> &'a Mechanism {
        &self.robot.mechanism
    }

    /// This gravity, unless the engine has only its own.
    pub(super) fn gravity_like(&self, gravity: [f64; 3]) -> Vector3<f64> {
        self.engine.fixed().gravity.unwrap_or(gravity).into()
    }

    fn rig(&self, simulation: Box<dyn Simulation>) -> Rig {
        let servoed = Some(self.mechanism()).filter(|it| it.takes_targets()).cloned();
        Rig { simulation, probe: self.probe.clone(), servoed }
    }

    pub(super) fn load(&self) -> Result<Rig> {
        Ok(self.rig(self.engine.build(self.robot)?))
    }

    pub(super) fn driven(&self) -> Result<Pair> {
        let (mut rig, mut other) = (self.load()?, self.probe.clone());
        (rig.probe.input, rig.probe.steps, other.steps) = (self.push.clone(), 20, 7);
        if let Some(mechanism) = rig.servoed.take() {
            // A batch of probes has one set of targets.
            rig.simulation.aim(&mechanism.holding(&other.state.positions))?;
        }
        let unlike = Conditions {
            gravity: Vector3::new(3.0, -2.0, 1.0),
            timestep: 0.5 * other.conditions.timestep,
        };
        other.conditions = self.engine.fixed().nearest(unlike);
        other.state.generalized_velocities_mut().for_each(|velocity| *velocity *= -2.0);
        Ok((rig, other))
    }

    /// Makes one measurement in the engine and in the yardsticks.
    pub(super) fn compare(
        &mut self,
        what: &str,
        measure: impl Fn(&mut Rig) -> Result<Vec<f64>>,
    ) -> Result<()> {
        let got = measure(&mut self.load()?)?;
        let mut first_fault = None;
        for yardstick in &mut self.yardsticks {
            yardstick.probe = self.probe.clone();
            // One that diverges, as an explicit scheme can, is no yardstick here.
            let Ok(wanted) = measure(yardstick) else { continue };
            if first_fault.is_none() && wanted.iter().all(|value| value.abs() < FAINTEST) {
                break;
            }
            let slips = [(&vec![0.0; got.len()][..], "there is no effect")];
            match expect(what, &got, &wanted, &slips) {
                Ok(()) => return Ok(()),
                Err(fault) => first_fault = first_fault.or(Some(fault)),
            }
        }
        Err(first_fault.unwrap_or_else(|| untried("nothing in this robot shows it")))
    }
}

/// What each joint's damping and friction take from it, each times a factor.
pub(super) fn losses(mechanism: &Mechanism, state: &State, [viscous, dry]: [f64; 2]) -> Vec<f64> {
    let joints = mechanism.joints().iter().zip(&state.velocities);
    joints
        .map(|(it, &speed)| viscous * it.damping * speed + dry * it.friction.copysign(speed))
        .collect()
}

pub(super) fn untried(reason: &str) -> Fault {
    Fault::Engine(EngineError::Unsupported(reason.into()))
}
