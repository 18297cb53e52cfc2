//! The harness with one more engine: one hinge on a fixed base, by semi-implicit Euler.

use std::process::ExitCode;

use harness::backend::{Backend, Description, EngineError, Model, Options, Simulation};
use harness::model::{
    BodyJoint, BodyTree, Conditions, Input, MassProperties, Motion, State, States,
};

pub(crate) struct HingeEngine;

impl Backend for HingeEngine {
    fn name(&self) -> &str {
        "hinge"
    }

    fn describe(&self, _: &Options) -> Result<Description, EngineError> {
        Ok(Description { version: "1.0".into(), ..Default::default() })
    }

    fn load(&self, options: &Options, model: Model) -> Result<Box<dyn Simulation>, EngineError> {
        let tree = BodyTree::from(&model.urdf.robot);
        match &tree.joints[..] {
            _ if options.stock => Err(EngineError::Unsupported("it has no importer".into())),
            [joint] if joint.motion == Motion::Turn && !model.floating_base => {
                let body = tree.bodies[1].mass_properties;
                Ok(Box::new(Hinge { joint: joint.clone(), body, run: None }))
            }
            _ => Err(EngineError::Unsupported("it simulates one hinge on a fixed base".into())),
        }
    }
}

struct Hinge {
    joint: BodyJoint,
    body: MassProperties,
    run: Option<(Conditions, f64, f64)>,
}

impl Simulation for Hinge {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        self.run = Some((*conditions, state.positions[0], state.velocities[0]));
        Ok(())
    }

    fn step(&mut self, input: &Input, count: usize, out: &mut States) -> Result<(), EngineError> {
        let Self { joint, body, run } = self;
        let (conditions, angle, speed) = run.as_mut().expect("a reset comes first");
        let inertia = joint.axis.dot(&(body.inertia_about(&[0.0; 3].into()) * *joint.axis));
        let gain = conditions.timestep / inertia;
        for _ in 0..count {
            let gravity = joint.parent_from_child(*angle).rotation.inverse() * conditions.gravity;
            let weight = joint.axis.dot(&body.center_of_mass.cross(&gravity)) * body.mass;
            let free = *speed + gain * (weight + input.efforts[0] - joint.damping * *speed);
            *speed = (free.abs() - gain * joint.friction).max(0.0).copysign(free);
            *angle += conditions.timestep * *speed;
            out.push_row([*angle, *speed]);
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    harness::Harness::new().with_backend(HingeEngine).main()
}
