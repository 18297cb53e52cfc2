//! A real engine with faults round it: in the robot that it is handed, and before and after its steps.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use analytic::multibody::Dynamics;
use backend::{Backend, Cause, Description, Engine, Options, Simulation};
use model::{Conditions, Feature, Input, Mechanism, Motion, RobotFile, State, States, Targets};
use nalgebra::Vector3;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::faults::{Fault, Kind};
use crate::Result;

/// How long a robot is slow before it sleeps, in s.
const DOZE: f64 = 0.5;

/// The engine under its own name and description, with these faults when it simulates a specimen.
pub(super) fn plant(engine: &Engine, specimen: &Mechanism, faults: &[Fault]) -> Result<Engine> {
    let mut faults = faults.to_vec();
    // A fault of the drive acts on the effort alone, and a rotor's torque depends on all others.
    faults.sort_by_key(|fault| (fault.kind.cause() != Cause::Effort, fault.kind == Kind::Armature));
    let planted = Planted {
        engine: engine.clone(),
        specimen: specimen.clone(),
        faults,
        loads: AtomicU64::new(0),
    };
    Engine::new(Arc::new(planted), engine.spec().clone())
}

struct Planted {
    engine: Engine,
    specimen: Mechanism,
    faults: Vec<Fault>,
    /// Seeds the noise, which so differs between loads and still repeats between campaigns.
    loads: AtomicU64,
}

impl Backend for Planted {
    fn name(&self) -> &str {
        &self.engine.spec().name
    }

    fn describe(&self, _options: &Options) -> Result<Description> {
        Ok(self.engine.description().clone())
    }

    fn features(&self, _options: &Options) -> Vec<Feature> {
        self.engine.features()
    }

    fn build(&self, _: &Options, robot: &RobotFile) -> Result<Box<dyn Simulation>> {
        // The judge has test rigs of its own.
        if robot.mechanism != self.specimen {
            return self.engine.build(robot);
        }
        let mechanism =
            robot.mechanism.edited(|parts| self.faults.iter().for_each(|fault| fault.alter(parts)));
        Ok(Box::new(Faulty {
            engine: self.engine.build(&mechanism.clone().into())?,
            faults: self.faults.clone(),
            frictions: robot.mechanism.joints().iter().map(|joint| joint.friction).collect(),
            dynamics: Dynamics::of(&mechanism),
            conditions: Conditions { gravity: Vector3::zeros(), timestep: 0.0 },
            state: mechanism.coordinates().zero_state(),
            mechanism,
            pending: VecDeque::new(),
            slow_for: 0.0,
            noise: ChaCha8Rng::seed_from_u64(self.loads.fetch_add(1, Ordering::Relaxed)),
        }))
    }
}

struct Faulty {
    engine: Box<dyn Simulation>,
    faults: Vec<Fault>,
    /// As declared.
    frictions: Vec<f64>,
    /// These two are as the engine has them.
    mechanism: Mechanism,
    dynamics: Dynamics,
    conditions: Conditions,
    state: State,
    /// Efforts on their way.
    pending: VecDeque<f64>,
    /// In s.
    slow_for: f64,
    noise: ChaCha8Rng,
}

impl Simulation for Faulty {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<()> {
        self.conditions = *conditions;
        for fault in &self.faults {
            match fault.kind {
                Kind::Gravity => self.conditions.gravity *= 1.0 + fault.amount,
                Kind::OtherStep => self.conditions.timestep *= 1.0 + fault.amount,
                _ => {}
            }
        }
        (self.state, self.slow_for) = (state.clone(), 0.0);
        self.pending.clear();
        self.engine.reset(&self.conditions, state)
    }

    fn aim(&mut self, targets: &Targets) -> Result<()> {
        self.dynamics.aim(targets);
        self.engine.aim(targets)
    }

    fn step(&mut self, input: &Input, count: usize, states: &mut States) -> Result<()> {
        let (faults, mut after) = (self.faults.clone(), States::of(&self.state.coordinates()));
        for _ in 0..count {
            if self.slow_for < DOZE {
                let mut input = input.clone();
                faults.iter().for_each(|fault| self.alter_input(fault, &mut input));
                after.clear();
                self.engine.step(&input, 1, &mut after)?;
                self.state.set_from_row(after.row(0));
                faults.iter().try_for_each(|fault| self.alter_state(fault))?;
            }
            states.push(&self.state);
        }
        Ok(())
    }
}

impl Faulty {
    fn alter_input(&mut self, fault: &Fault, input: &mut Input) {
        let &Fault { kind, index, amount, .. } = fault;
        let speed = || self.state.velocities[index];
        match kind {
            Kind::EffortScaled => input.efforts[index] *= 1.0 + amount,
            Kind::EffortClamped => {
                input.efforts[index] = input.efforts[index].clamp(-amount, amount)
            }
            Kind::EffortLate => {
                self.pending.push_back(input.efforts[index]);
                let due = self.pending.len() > amount as usize;
                input.efforts[index] = self.pending.pop_front_if(|_| due).unwrap_or(0.0);
            }
            Kind::QuadraticDamping => input.efforts[index] -= amount * speed() * speed().abs(),
            Kind::SpringAdded => input.efforts[index] -= amount * self.state.positions[index],
            Kind::Creep => {
                input.efforts[index] -=
                    (amount * speed()).clamp(-self.frictions[index], self.frictions[index])
            }
            Kind::LinkDamping => self.damp_link(index, input, |_| amount),
            Kind::QuadraticLinkDamping => self.damp_link(index, input, |speed| amount * speed),
            Kind::Armature => self.add_rotor(index, amount, input),
            Kind::Noise => {
                input.efforts.iter_mut().for_each(|effort| {
                    *effort *= 1.0 + amount * self.noise.random_range(-1.0..1.0)
                });
            }
            _ => {}
        }
    }

    fn alter_state(&mut self, fault: &Fault) -> Result<()> {
        let &Fault { kind, index, amount, .. } = fault;
        if kind == Kind::SpeedCap && self.state.velocities[index].abs() > amount {
            self.state.velocities[index] = amount.copysign(self.state.velocities[index]);
            return self.engine.reset(&self.conditions, &self.state);
        }
        if kind == Kind::Sleep {
            let slow = self.state.generalized_velocities().all(|speed| speed.abs() < amount);
            self.slow_for = if slow { self.slow_for + self.conditions.timestep } else { 0.0 };
            if self.slow_for >= DOZE {
                self.state.generalized_velocities_mut().for_each(|speed| *speed = 0.0);
            }
        }
        Ok(())
    }

    /// Takes from an effort what a rotor needs in order to keep up with its joint.
    fn add_rotor(&mut self, slot: usize, armature: f64, input: &mut Input) {
        let given = input.efforts[slot];
        let mut shortfall = |taken: f64| {
            input.efforts[slot] = given - taken;
            let accelerations = self.dynamics.forward(&self.conditions.gravity, &self.state, input);
            let behind_last = self.mechanism.joints().len() - slot;
            accelerations.map_or(0.0, |all| armature * all[all.len() - behind_last] - taken)
        };
        // The secant method, which ends in one step unless a joint sticks.
        let mut old = (0.0, shortfall(0.0));
        let mut new = (old.1 / 2.0, shortfall(old.1 / 2.0));
        for _ in 0..3 {
            if new.1 != old.1 {
                let taken = new.0 - new.1 * (new.0 - old.0) / (new.1 - old.1);
                (old, new) = (new, (taken, shortfall(taken)));
            }
        }
    }

    /// Slows a link, along and about, at a rate that may depend on that speed.
    fn damp_link(&self, link: usize, input: &mut Input, rate: impl Fn(f64) -> f64) {
        let base = self.state.base.unwrap_or_default();
        let poses = self.mechanism.poses(&self.state);
        let &(body, body_from_link) = self.mechanism.placement(link);
        let link = &self.mechanism.parts().links()[link];
        let mass = link.mass_properties().transformed(&(poses[body] * body_from_link));
        // For each joint that carries the link, the linear and angular velocity that it gives it.
        let mut jacobian = Vec::new();
        for slot in self.mechanism.carriers(body) {
            let (joint, body) = (&self.mechanism.joints()[slot], slot + 1);
            let (axis, arm) =
                (poses[body] * *joint.axis, mass.center_of_mass - poses[body].translation.vector);
            jacobian.push(if joint.motion() == Motion::Turn {
                (slot, axis.cross(&arm), axis)
            } else {
                (slot, axis, Vector3::zeros())
            });
        }
        let arm = mass.center_of_mass - base.position;
        let (mut velocity, mut spin) =
            (base.velocity + base.angular_velocity.cross(&arm), base.angular_velocity);
        for &(slot, along, about) in &jacobian {
            velocity += along * self.state.velocities[slot];
            spin += about * self.state.velocities[slot];
        }
        let force = -mass.mass * velocity * rate(velocity.norm());
        let torque = -mass.inertia * spin * rate(spin.norm());
        for (slot, along, about) in jacobian {
            input.efforts[slot] += along.dot(&force) + about.dot(&torque);
        }
        input.base_wrench.force += force;
        input.base_wrench.torque += torque + arm.cross(&force);
    }
}
