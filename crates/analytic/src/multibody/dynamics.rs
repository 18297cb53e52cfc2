//! A robot's equations of motion.

use model::mechanism::Joint;
use model::{Conditions, Input, Mechanism, State, Targets, Wrench};
use nalgebra::DMatrix;

use super::actuators::GeneralActuators;
use super::articulated::{Articulated, Drive, Singular};
use super::cross_check::{self, NewtonEuler};
use super::friction::{self, Contact, Failure, Grip};
use super::spatial::Vec3;
use super::{Energy, Momentum};
use crate::{ReferenceError, Result};

/// Which forces a step takes at its end. Each has those before it too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Implicit {
    Nothing,
    Damping,
    /// The servos' kd, while they are not saturated at the start.
    VelocityGains,
    /// Springs, the servos' kp, and whether they saturate.
    Stiffness,
}

/// A joint's drive in the last solve.
#[derive(Debug, Clone, Copy, Default)]
struct Actuation {
    /// The effort and the servo together, before the clamp.
    demand: f64,
    /// The sign of the clamp that it is held at, or 0.
    saturation: f64,
    /// The spring's, the damper's and the general actuators' force, which its clamp does not hold.
    unclamped: f64,
}

impl Actuation {
    fn saturate(&mut self, joint: &Joint, demand: f64) {
        self.saturation =
            if joint.clamped(demand).abs() < demand.abs() { demand.signum() } else { 0.0 };
    }

    fn effort(&self, joint: &Joint) -> f64 {
        let held = joint.effort_clamp.filter(|_| self.saturation != 0.0);
        held.map_or(self.demand, |limit| self.saturation * limit) + self.unclamped
    }
}

/// How a step of a first-order scheme takes its forces.
#[derive(Clone, Copy)]
pub(crate) struct StepTerms<'a> {
    pub implicit: Implicit,
    pub friction: bool,
    /// The step's starting pose, with the velocities that the Coriolis forces are taken at.
    pub coriolis_at: &'a State,
    /// The joint velocities that damping is taken at, before any implicit part.
    pub damping_at: &'a [f64],
}

impl<'a> StepTerms<'a> {
    /// Every force, taken at one state.
    pub(crate) fn at(state: &'a State, implicit: Implicit) -> Self {
        Self { implicit, friction: true, coriolis_at: state, damping_at: &state.velocities }
    }
}

/// A robot's equations of motion, with the scratch space to evaluate them.
///
/// No result depends on an earlier call but [`Self::aim`]. Every method panics if it is given a
/// state or an input with another number of joints, or with the other kind of base.
#[derive(Debug, Clone)]
pub struct Dynamics {
    mechanism: Mechanism,
    /// Its gains stand for the general actuators too, where stiffness is asked for.
    bounded: Mechanism,
    general: GeneralActuators,
    body: Articulated,
    contacts: Vec<Contact>,
    actuations: Vec<Actuation>,
    targets: Targets,
    newton_euler: Vec<NewtonEuler>,
    /// The generalised vector that was last returned.
    result: Vec<f64>,
}

impl Dynamics {
    /// The equations of a mechanism.
    pub fn of(mechanism: &Mechanism) -> Self {
        let joints = mechanism.joints();
        let mut contacts: Vec<_> =
            joints.iter().map(|it| Contact { limit: it.friction, ..Contact::default() }).collect();
        // A gear train sticks and slips as one, so all of its friction acts at its leader.
        for (follower, coupling) in mechanism.followers() {
            contacts[coupling.leader].limit +=
                coupling.multiplier.abs() * std::mem::take(&mut contacts[follower].limit);
        }
        Self {
            mechanism: mechanism.clone(),
            bounded: mechanism.with_bounding_gains(),
            general: GeneralActuators::of(mechanism),
            body: Articulated::new(mechanism),
            contacts,
            actuations: vec![Actuation::default(); joints.len()],
            targets: Targets::zero(joints.len()),
            newton_euler: Vec::with_capacity(mechanism.bodies().len()),
            result: vec![0.0; mechanism.coordinates().dofs()],
        }
    }

    /// Sets the servos' targets, which are zero at first.
    pub fn aim(&mut self, targets: &Targets) {
        self.targets.clone_from(targets);
    }

    /// The generalised accelerations, with every force. It takes O(n), times the number of joints
    /// that lead others.
    ///
    /// A joint whose velocity is exactly zero sticks if its friction can hold it, and its
    /// acceleration is then exactly zero.
    ///
    /// # Errors
    /// If the mass matrix is not positive definite.
    pub fn forward(&mut self, gravity: &Vec3, state: &State, input: &Input) -> Result<&[f64]> {
        self.load(gravity, state, &state.velocities, input, true);
        let mut any_at_rest = false;
        for (contact, &velocity) in self.contacts.iter_mut().zip(&state.velocities) {
            contact.grip = Grip::at(velocity, contact.limit);
            contact.stuck_at = (contact.grip == Grip::Stuck).then_some(0.0);
            any_at_rest |= contact.grip == Grip::Stuck;
        }
        if any_at_rest {
            // A locked joint could hide that the mass matrix is singular.
            self.body.drives.fill(Drive::default());
            self.solve()?;
        }
        let outcome = friction::settle(&mut self.body, &mut self.contacts);
        self.accelerations(outcome, gravity)
    }

    /// The generalised forces that give the bodies and rotors these accelerations, without dampers,
    /// friction, springs, actuators or couplings. By the recursive Newton–Euler algorithm.
    pub fn inverse(&mut self, gravity: &Vec3, state: &State, accelerations: &[f64]) -> &[f64] {
        assert_eq!(accelerations.len(), self.result.len(), "accelerations of another robot");
        self.body.kinematics.assert_fits(state);
        let Self { mechanism, newton_euler, result, .. } = self;
        cross_check::inverse_dynamics(
            mechanism,
            gravity,
            state,
            accelerations,
            newton_euler,
            result,
        );
        result
    }

    /// The generalised mass matrix M, by the composite-rigid-body algorithm.
    pub fn mass_matrix(&mut self, state: &State) -> DMatrix<f64> {
        self.body.kinematics.assert_fits(state);
        cross_check::mass_matrix(&self.mechanism, state)
    }

    /// The largest eigenvalue of M⁻¹B, where B holds the joints' damping and kd, in 1/s.
    ///
    /// A step is stiff unless it is well under the inverse of this.
    ///
    /// # Errors
    /// If the mass matrix is not positive definite, with or without damping.
    pub fn fastest_damping_rate(&mut self, state: &State) -> Result<f64> {
        self.fastest_rate(state, |joint| joint.damping + joint.kd)
    }

    /// That rate, or the highest natural frequency of the springs and kp if that is more, in 1/s.
    ///
    /// # Errors
    /// If the mass matrix is not positive definite.
    pub fn stiffest_rate(&mut self, state: &State) -> Result<f64> {
        let damping_rate = self.fastest_damping_rate(state)?;
        let stiffness = |joint: &Joint| joint.stiffness + joint.kp;
        if !self.bounded.joints().iter().any(|joint| stiffness(joint) > 0.0) {
            return Ok(damping_rate);
        }
        Ok(damping_rate.max(self.fastest_rate(state, stiffness)?.sqrt()))
    }

    /// The largest eigenvalue of M⁻¹B, where B holds any gain of each joint, with couplings in force.
    ///
    /// # Errors
    /// If the mass matrix is not positive definite.
    pub fn fastest_rate(&mut self, state: &State, gain: impl Fn(&Joint) -> f64) -> Result<f64> {
        self.body.load(&Vec3::zeros(), state, &Wrench::default());
        self.body.unload();
        self.body.drives.fill(Drive::default());
        self.solve()?;
        let damped: Vec<_> = (self.bounded.joints().iter().enumerate())
            .filter(|(_, joint)| gain(joint) > 0.0)
            .map(|(index, joint)| (index, gain(joint).sqrt()))
            .collect();
        // √B M⁻¹ √B has the same eigenvalues, and is symmetric.
        let mut matrix = DMatrix::zeros(damped.len(), damped.len());
        for (column, &(pushed, root)) in damped.iter().enumerate() {
            self.body.drives[pushed].effort = root;
            self.solve()?;
            self.body.drives[pushed].effort = 0.0;
            for (row, &(moved, root)) in damped.iter().enumerate() {
                matrix[(row, column)] = root * self.body.drives[moved].acceleration;
            }
        }
        Ok(if damped.is_empty() {
            0.0
        } else if matrix.iter().all(|entry| entry.is_finite()) {
            matrix.symmetric_eigenvalues().max()
        } else {
            f64::INFINITY
        })
    }

    /// The kinetic and potential energy.
    pub fn energy(&mut self, gravity: &Vec3, state: &State) -> Energy {
        let mut energy = self.body.kinematics.energy(gravity, state);
        for (joint, position) in
            self.mechanism.joints().iter().zip(&state.positions).filter(|it| it.0.stiffness != 0.0)
        {
            energy.potential += 0.5 * joint.stiffness * (position - joint.spring_position).powi(2);
        }
        energy
    }

    /// The linear and angular momentum.
    pub fn momentum(&mut self, state: &State) -> Momentum {
        self.body.kinematics.momentum(state)
    }

    /// The mean accelerations over a step, with friction as the bounded impulse that leaves as
    /// little motion as it can. The joints that it stops have the grip [`Grip::Stuck`] afterwards.
    pub(crate) fn forward_over_step(
        &mut self,
        Conditions { gravity, timestep }: &Conditions,
        state: &State,
        input: &Input,
        terms: StepTerms,
    ) -> Result<&[f64]> {
        self.load(gravity, terms.coriolis_at, terms.damping_at, input, true);
        let implicit = |least: Implicit, gain: f64| {
            if terms.implicit >= least { timestep * gain } else { 0.0 }
        };
        // Only a tie can use up the rounds, and then either side of it is right.
        for round in 0..100 + 20 * self.contacts.len() {
            for (index, joint) in self.mechanism.joints().iter().enumerate() {
                let (contact, actuation) = (&mut self.contacts[index], &mut self.actuations[index]);
                let velocity = state.velocities[index];
                contact.grip =
                    if terms.friction { Grip::at(velocity, contact.limit) } else { Grip::Free };
                contact.stuck_at = (contact.grip != Grip::Free).then(|| -velocity / timestep);
                actuation.demand = self.mechanism.demand(index, state, input, &self.targets);
                if terms.implicit < Implicit::Stiffness {
                    actuation.saturate(joint, actuation.demand);
                }
                let free = f64::from(actuation.saturation == 0.0);
                let stiffness = implicit(Implicit::Stiffness, joint.stiffness + free * joint.kp);
                contact.effort = actuation.effort(joint) - stiffness * velocity;
                self.body.drives[index].implicit_inertia =
                    implicit(Implicit::Damping, joint.damping)
                        + implicit(Implicit::VelocityGains, free * joint.kd)
                        + timestep * stiffness;
            }
            for (joint, [kp, kd], rate) in self.general.feedback(&self.mechanism, state) {
                self.contacts[joint].effort += implicit(Implicit::Stiffness, rate);
                self.body.drives[joint].implicit_inertia += implicit(Implicit::VelocityGains, kd)
                    + timestep * implicit(Implicit::Stiffness, kp);
            }
            friction::settle(&mut self.body, &mut self.contacts)
                .map_err(|failure| self.explain(failure))?;
            // Changing all at once can cycle, as with friction, and Murty's rule ends that.
            let most = if round < 4 { usize::MAX } else { 1 };
            if terms.implicit < Implicit::Stiffness || !self.saturate_at_end(state, *timestep, most)
            {
                break;
            }
        }
        self.accelerations(Ok(()), gravity)
    }

    /// Saturates the servos by the state that the last solve leads to, and says whether any changed.
    /// It stops once `most` have.
    fn saturate_at_end(&mut self, state: &State, timestep: f64, most: usize) -> bool {
        let mut changed = 0;
        for (index, (actuation, joint)) in
            self.actuations.iter_mut().zip(self.mechanism.joints()).enumerate()
        {
            let (before, gained) =
                (actuation.saturation, timestep * self.body.drives[index].acceleration);
            let moved = timestep * (state.velocities[index] + gained);
            actuation.saturate(joint, actuation.demand - joint.kd * gained - joint.kp * moved);
            // From one clamp, the next try is between the two.
            actuation.saturation *= f64::from(before * actuation.saturation >= 0.0);
            changed += usize::from(actuation.saturation != before);
            if changed == most {
                break;
            }
        }
        changed > 0
    }

    /// As [`Self::forward`], but with the grips and saturations that it last found, right or wrong.
    pub(crate) fn forward_gripped(
        &mut self,
        gravity: &Vec3,
        state: &State,
        input: &Input,
    ) -> Result<&[f64]> {
        self.load(gravity, state, &state.velocities, input, false);
        let outcome = friction::solve_gripped(&mut self.body, &self.contacts);
        self.accelerations(outcome, gravity)
    }

    /// What friction did at each joint in the last solve.
    pub(crate) fn grips(&self) -> impl Iterator<Item = Grip> {
        self.contacts.iter().map(|contact| contact.grip)
    }

    /// The share of a stuck joint's friction that held it in the last solve.
    pub(crate) fn load_on_friction(&self, joint: usize) -> f64 {
        self.body.drives[joint].reaction / self.contacts[joint].limit
    }

    /// For each clamp on a servo or an actuator: that limit, and its demand and saturation in the last solve.
    pub(crate) fn clamped_servos(&self) -> impl Iterator<Item = [f64; 3]> {
        let servos =
            self.mechanism.joints().iter().zip(&self.actuations).filter(|it| it.0.has_servo());
        servos
            .filter_map(|(joint, it)| Some([joint.effort_clamp?, it.demand, it.saturation]))
            .chain(self.general.clamps())
    }

    /// Whether any joint's velocity is resisted.
    pub(crate) fn is_damped(&self) -> bool {
        self.bounded.joints().iter().any(|joint| joint.damping + joint.kd > 0.0)
    }

    /// The order of [`Self::fastest_damping_rate`] in the last solve, with its stuck joints still.
    /// By a few rounds of power iteration, so in O(n).
    pub(crate) fn rough_damping_rate(&mut self) -> Result<f64> {
        self.body.unload();
        // Neighbours that move against each other feel the least inertia.
        for (index, drive) in self.body.drives.iter_mut().enumerate() {
            drive.acceleration = if drive.locked { 0.0 } else { (2.4 * index as f64).cos() };
        }
        let mut rate = 1.0;
        for _ in 0..4 {
            for (drive, joint) in self.body.drives.iter_mut().zip(self.bounded.joints()) {
                drive.effort = (joint.damping + joint.kd) * drive.acceleration / rate;
            }
            self.solve()?;
            let sizes = self.body.drives.iter().map(|drive| drive.acceleration.abs());
            rate = sizes.fold(f64::MIN_POSITIVE, f64::max);
        }
        Ok(rate)
    }

    /// Takes a state, and every force but friction. Damping acts on the velocities in `damped`.
    /// Unless `saturate`, each drive stays in or out of its clamp as it was.
    fn load(
        &mut self,
        gravity: &Vec3,
        state: &State,
        damped: &[f64],
        input: &Input,
        saturate: bool,
    ) {
        assert_eq!(input.efforts.len(), self.contacts.len(), "an input of another robot");
        self.body.load(gravity, state, &input.base_wrench);
        self.general.load(&self.mechanism, state, &self.targets, saturate);
        for (index, (actuation, joint)) in
            self.actuations.iter_mut().zip(self.mechanism.joints()).enumerate()
        {
            actuation.demand = self.mechanism.demand(index, state, input, &self.targets);
            actuation.unclamped = self.general.effort(index)
                - joint.damping * damped[index]
                - joint.stiffness * (state.positions[index] - joint.spring_position);
            if saturate {
                actuation.saturate(joint, actuation.demand);
            }
            self.contacts[index].effort = actuation.effort(joint);
            self.body.drives[index].implicit_inertia = 0.0;
        }
    }

    /// Solves with the drives as they are, and no friction.
    fn solve(&mut self) -> Result<()> {
        self.body.solve().map_err(|singular| self.explain(Failure::Singular(singular)))
    }

    /// The generalised accelerations that a solve has found.
    fn accelerations(&mut self, outcome: Result<(), Failure>, gravity: &Vec3) -> Result<&[f64]> {
        outcome.map_err(|failure| self.explain(failure))?;
        let first_joint = self.result.len() - self.contacts.len();
        let (base, joints) = self.result.split_at_mut(first_joint);
        if self.body.kinematics.floating_base {
            let acceleration = self.body.base_acceleration();
            base[..3].copy_from_slice((acceleration.linear + gravity).as_slice());
            base[3..].copy_from_slice(acceleration.angular.as_slice());
        }
        for (acceleration, drive) in joints.iter_mut().zip(&self.body.drives) {
            *acceleration = drive.acceleration;
        }
        Ok(&self.result)
    }

    #[cold]
    fn explain(&self, failure: Failure) -> ReferenceError {
        match failure {
            Failure::Singular(Singular(joint)) => ReferenceError::SingularMassMatrix {
                joint: joint.map(|joint| self.mechanism.joints()[joint].name.clone()),
            },
            Failure::Unsettled => ReferenceError::Inaccurate {
                time: 0.0,
                reason: "round-off hides which joints friction holds".into(),
            },
        }
    }
}
