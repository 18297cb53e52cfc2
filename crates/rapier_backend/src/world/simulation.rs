//! Resetting, stepping and recording.

use backend::{Advice, EngineError, Setup, Simulation};
use model::{Conditions, Coordinates, Input, State, States, Targets};

use super::base::FreeBase;
use super::convert::{real, vector};
use super::multibody::Slot;
use super::rapier::prelude::{IntegrationParameters, PhysicsWorld};
use super::scene::Scene;
use super::{forces, impulse, multibody};
use crate::panics;
use crate::settings::Joints;

pub(super) struct RapierSimulation {
    robot: Robot,
    targets: Targets,
    /// `None` before the first reset, and after a failure.
    run: Option<Run>,
}

/// What never changes after loading.
struct Robot {
    scene: Scene,
    base: Option<FreeBase>,
    coordinates: Coordinates,
}

/// Everything that a step can change. Each reset builds it anew, so nothing can carry over.
struct Run {
    world: PhysicsWorld,
    /// The latest state.
    row: Vec<f64>,
    /// Whether the bodies hold forces from an earlier step.
    pushed: bool,
    diverged: bool,
}

impl RapierSimulation {
    pub(super) fn new(scene: Scene, coordinates: Coordinates) -> Self {
        let base = scene.free_base.map(|body| FreeBase {
            body,
            origin: scene.base_origin,
            slot: Slot::find(&scene.sets.multibody_joints, body),
        });

        let targets = Targets::zero(coordinates.joint_dofs().len());
        Self { robot: Robot { scene, base, coordinates }, targets, run: None }
    }
}

impl Simulation for RapierSimulation {
    fn setup(&self) -> Setup {
        self.robot.scene.setup.clone()
    }

    fn advice(&self) -> Vec<Advice> {
        self.robot.scene.advice.clone()
    }

    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        self.run = None;
        if state.coordinates() != self.robot.coordinates
            || state.velocities.len() != state.positions.len()
        {
            return Err(EngineError::Failed("the state is not one of this robot's".into()));
        }
        // Rapier would let no time pass, and say nothing.
        let dt = real(conditions.timestep);
        if !(dt.is_normal() && dt > 0.0) {
            let step = conditions.timestep;
            return Err(EngineError::Unsupported(format!(
                "Rapier cannot take a step of {step:e} s"
            )));
        }
        let start = || Ok(Run::start(&self.robot, conditions, state));
        self.run = Some(panics::contain("setting the state", start)?);
        Ok(())
    }

    fn aim(&mut self, targets: &Targets) -> Result<(), EngineError> {
        let joints = self.robot.coordinates.joint_dofs().len();
        if targets.positions.len() != joints || targets.velocities.len() != joints {
            return Err(EngineError::Failed("the targets are not this robot's".into()));
        }
        self.targets.clone_from(targets);
        Ok(())
    }

    fn step(&mut self, input: &Input, count: usize, out: &mut States) -> Result<(), EngineError> {
        let Some(run) = &mut self.run else {
            return Err(EngineError::Failed("Rapier needs a reset before it can step".into()));
        };
        if input.efforts.len() != self.robot.coordinates.joint_dofs().len()
            || *out.coordinates() != self.robot.coordinates
        {
            return Err(EngineError::Failed("the input or the states are not this robot's".into()));
        }
        panics::contain("stepping", || {
            for motor in &self.robot.scene.motors {
                motor.command(&mut run.world, &self.targets, &input.efforts);
            }
            if let Some(actuators) = &self.robot.scene.actuators {
                actuators.command(&mut run.world, &self.targets, &input.efforts);
            }
            let input = forces::any(input).then_some(input);
            for _ in 0..count {
                run.step(&self.robot, input);
                out.push_row(run.row.iter().copied());
            }
            Ok(())
        })
        .inspect_err(|_| self.run = None)
    }
}

impl Run {
    fn start(robot: &Robot, conditions: &Conditions, state: &State) -> Self {
        let scene = &robot.scene;
        let parameters =
            IntegrationParameters { dt: real(conditions.timestep), ..scene.parameters };
        let mut world = scene.sets.to_world(vector(&conditions.gravity), parameters);
        if let (Some(base), Some(state)) = (&robot.base, &state.base) {
            base.write(&mut world, state);
        }
        match scene.joints {
            Joints::Multibody => multibody::write(&mut world, &scene.connections, state),
            Joints::Impulse => impulse::write(&mut world, &scene.connections, state),
        }
        Self { world, row: state.values().collect(), pushed: false, diverged: false }
    }

    fn step(&mut self, robot: &Robot, input: Option<&Input>) {
        if self.diverged {
            return;
        }
        self.push(robot, input);
        self.world.step();
        // Rapier disables a body that is no longer finite and puts it back where it last was,
        // which would read as a robot at rest.
        self.diverged = !self.world.quarantine().is_empty();
        if self.diverged { self.row.fill(f64::NAN) } else { self.read(robot) }
    }

    fn push(&mut self, robot: &Robot, input: Option<&Input>) {
        if std::mem::replace(&mut self.pushed, input.is_some()) {
            forces::clear(&mut self.world);
        }
        if let Some(input) = input {
            forces::add_efforts(&mut self.world, &robot.scene, &input.efforts);
            if let Some(base) = &robot.base {
                forces::add_wrench(&mut self.world, base, &input.base_wrench);
            }
        }
    }

    fn read(&mut self, robot: &Robot) {
        let (base_row, joint_row) =
            self.row.split_at_mut(robot.coordinates.joint_positions().start);
        if let Some(base) = &robot.base {
            base_row.copy_from_slice(&base.read(&self.world));
        }
        let (positions, velocities) =
            joint_row.split_at_mut(robot.coordinates.joint_positions().len());
        let connections = &robot.scene.connections;
        match robot.scene.joints {
            Joints::Multibody => multibody::read(&self.world, connections, positions, velocities),
            Joints::Impulse => impulse::read(&self.world, connections, positions, velocities),
        }
    }
}
