//! The equation of motion of one rigid body on a fixed hinge.

use model::{Feature, Mechanism, Motion, Schedule};
use nalgebra::{UnitComplex, Vector3};

/// Where a pendulum is and how fast it turns.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct PendulumState {
    /// The hinge's position, in rad, not wrapped.
    pub angle: f64,
    /// In rad/s.
    pub rate: f64,
}

/// A pendulum that is driven from a state, and the times at which its motion is wanted.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub pendulum: &'a Pendulum,
    pub initial: PendulumState,
    pub torques: &'a Schedule<f64>,
    pub times: &'a [f64],
}

/// A rigid body on a fixed hinge: I θ̈ = G sin θ + τ − b θ̇ − f sign θ̇, with θ from upright.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pendulum {
    pub(super) inertia: f64,
    /// G, gravity's torque with the body level. Never negative.
    pub(super) level_torque: f64,
    /// The hinge's position when upright. As a sine and a cosine, π is exact.
    upright: UnitComplex<f64>,
    /// How far rounding may have moved `upright`, in rad, and `level_torque`, relatively.
    gravity_rounding: f64,
    pub(super) damping: f64,
    pub(super) friction: f64,
}

impl Pendulum {
    /// Gravity's torque at a position q is `sine_torque` sin q + `cosine_torque` cos q.
    pub(super) fn new(inertia: f64, sine_torque: f64, cosine_torque: f64) -> Self {
        let level_torque = sine_torque.hypot(cosine_torque);
        let upright = if level_torque == 0.0 {
            UnitComplex::identity()
        } else {
            let (cos, sin) = (sine_torque / level_torque, -cosine_torque / level_torque);
            UnitComplex::from_cos_sin_unchecked(cos, sin)
        };
        Self { inertia, level_torque, upright, gravity_rounding: 0.0, damping: 0.0, friction: 0.0 }
    }

    /// From a mechanism, under a gravity in the world frame, in m/s².
    ///
    /// The hinge, the centre of mass and gravity may point anywhere. `None` unless exactly one
    /// joint moves, it turns, the base is fixed, and it has no feature but a rotor.
    pub fn of(mechanism: &Mechanism, gravity: &Vector3<f64>) -> Option<Self> {
        let ([joint], [_, body]) = (mechanism.joints(), mechanism.bodies()) else { return None };
        let plain = mechanism.features().all(|feature| feature == Feature::Armature);
        if !plain || joint.motion() != Motion::Turn || mechanism.coordinates().floating_base() {
            return None;
        }
        // All in the body's frame with the hinge at zero.
        let (axis, body) = (joint.axis.into_inner(), &body.mass_properties);
        let weight = joint.parent_from_joint.rotation.inverse_transform_vector(gravity) * body.mass;
        let level_arm = axis.cross(&body.center_of_mass);
        let inertia = axis.dot(&(body.inertia * axis)) + body.mass * level_arm.norm_squared();
        // A point on a skewed axis has none, but for rounding.
        let inertia_rounding = 16.0 * f64::EPSILON * body.inertia_about(&Vector3::zeros()).amax();
        let inertia = if inertia.abs() <= inertia_rounding { 0.0 } else { inertia };
        let (sine_torque, cosine_torque) =
            (-level_arm.dot(&axis.cross(&weight)), level_arm.dot(&weight));

        let mut pendulum = Self::new(inertia + joint.armature, sine_torque, cosine_torque);
        if sine_torque != 0.0 && cosine_torque != 0.0 {
            let torque_rounding = 4.0 * f64::EPSILON * body.center_of_mass.norm() * weight.norm();
            pendulum.gravity_rounding = (torque_rounding / pendulum.level_torque).min(1.0);
        }
        Some(pendulum.with_damping(joint.damping).with_friction(joint.friction))
    }

    /// With viscous damping b, in N·m·s/rad.
    #[must_use]
    pub fn with_damping(self, damping: f64) -> Self {
        Self { damping, ..self }
    }

    /// With Coulomb friction f, in N·m.
    #[must_use]
    pub fn with_friction(self, friction: f64) -> Self {
        Self { friction, ..self }
    }

    /// About the hinge, in kg·m². Unless it is positive, there is no defined motion.
    pub fn inertia(&self) -> f64 {
        self.inertia
    }

    /// Of small swings, √(G / I), in rad/s.
    pub fn natural_frequency(&self) -> f64 {
        (self.level_torque / self.inertia).sqrt()
    }

    /// About the hinge at a position, in N·m.
    pub fn gravity_torque(&self, angle: f64) -> f64 {
        self.level_torque * self.tilt(angle).sin_angle()
    }

    /// ½ I θ̇², in J.
    pub fn kinetic_energy(&self, state: PendulumState) -> f64 {
        0.5 * self.inertia * state.rate * state.rate
    }

    /// G cos θ, which is zero with the body level, in J.
    pub fn potential_energy(&self, state: PendulumState) -> f64 {
        self.level_torque * self.tilt(state.angle).cos_angle()
    }

    /// Kinetic and potential together, in J.
    pub fn energy(&self, state: PendulumState) -> f64 {
        self.kinetic_energy(state) + self.potential_energy(state)
    }

    /// θ̈ under an applied torque in N·m. At rest it is exactly zero while friction can hold.
    pub fn acceleration(&self, state: PendulumState, torque: f64) -> f64 {
        self.direction(state, torque)
            .map_or(0.0, |direction| self.slipping_acceleration(state, torque, direction))
    }

    /// One step of semi-implicit Euler: first θ̇, then θ with the new θ̇.
    ///
    /// Damping is explicit. Friction takes away at most the speed that there is, so it sticks.
    #[must_use]
    pub fn semi_implicit_euler(
        &self,
        state: PendulumState,
        torque: f64,
        timestep: f64,
    ) -> PendulumState {
        let free_rate = state.rate + self.slipping_acceleration(state, torque, 0.0) * timestep;
        let grip = self.friction / self.inertia * timestep;
        let rate = free_rate - free_rate.abs().min(grip).copysign(free_rate);
        PendulumState { angle: state.angle + rate * timestep, rate }
    }

    /// The way that it turns or is about to, ±1. `None` if it stays at rest.
    pub(super) fn direction(&self, state: PendulumState, torque: f64) -> Option<f64> {
        if state.rate != 0.0 {
            return Some(state.rate.signum());
        }
        let pull = self.gravity_torque(state.angle) + torque;
        (pull.abs() > self.friction).then(|| pull.signum())
    }

    /// θ̈ with friction set against `direction`, which is smooth through θ̇ = 0.
    pub(super) fn slipping_acceleration(
        &self,
        state: PendulumState,
        torque: f64,
        direction: f64,
    ) -> f64 {
        let pull = self.gravity_torque(state.angle) + torque;
        (pull - self.friction * direction - self.damping * state.rate) / self.inertia
    }

    /// θ, the angle from upright.
    pub(super) fn tilt(&self, angle: f64) -> UnitComplex<f64> {
        UnitComplex::new(angle) / self.upright
    }

    /// A problem that differs from this one by no more than rounding does, with more energy for a
    /// `sign` of 1 and less for −1. How far its motion strays shows what rounding can do.
    pub(super) fn neighbour(&self, initial: PendulumState, sign: f64) -> (Self, PendulumState) {
        let uphill = sign * self.gravity_torque(initial.angle).signum();
        let pendulum = Self {
            inertia: self.inertia / (1.0 + 8.0 * f64::EPSILON),
            level_torque: self.level_torque * (1.0 + self.gravity_rounding),
            upright: self.upright * UnitComplex::new(uphill * self.gravity_rounding),
            ..*self
        };
        let rate = initial.rate * (1.0 + sign * 12.0 * f64::EPSILON);
        (pendulum, PendulumState { rate, ..initial })
    }
}
