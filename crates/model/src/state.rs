//! A robot's state, and what acts on it.

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};

/// The pose and velocity of a free base: in the world frame, at the root link's origin.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct BaseState {
    /// In m.
    pub position: Vector3<f64>,
    /// Takes the root link's axes to the world's.
    pub orientation: UnitQuaternion<f64>,
    /// Of the root link's origin, not of its centre of mass, in m/s.
    pub velocity: Vector3<f64>,
    /// In rad/s.
    pub angular_velocity: Vector3<f64>,
}

impl BaseState {
    /// The names of the numbers in [`Self::to_row`].
    pub const COLUMNS: [&str; 13] =
        ["x", "y", "z", "qw", "qx", "qy", "qz", "vx", "vy", "vz", "wx", "wy", "wz"];

    /// The root link's pose.
    pub fn world_from_base(&self) -> Isometry3<f64> {
        Isometry3::from_parts(self.position.into(), self.orientation)
    }

    /// The state as plain numbers.
    pub fn to_row(&self) -> [f64; 13] {
        let Self { position: p, orientation: q, velocity: v, angular_velocity: w } = self;
        [p.x, p.y, p.z, q.w, q.i, q.j, q.k, v.x, v.y, v.z, w.x, w.y, w.z]
    }

    /// Undoes [`Self::to_row`], and makes the quaternion unit.
    pub fn from_row(row: &[f64; 13]) -> Self {
        let [x, y, z, qw, qx, qy, qz, vx, vy, vz, wx, wy, wz] = *row;
        Self {
            position: Vector3::new(x, y, z),
            orientation: UnitQuaternion::new_normalize(Quaternion::new(qw, qx, qy, qz)),
            velocity: Vector3::new(vx, vy, vz),
            angular_velocity: Vector3::new(wx, wy, wz),
        }
    }
}

/// Where a robot is and how it moves. Joints are in the order of
/// [`Mechanism::joints`](crate::Mechanism::joints).
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    /// `None` when the root link is fixed at the world's origin.
    pub base: Option<BaseState>,
    /// In rad, not wrapped, or m.
    pub positions: Vec<f64>,
    /// In rad/s or m/s.
    pub velocities: Vec<f64>,
}

impl State {
    /// The numbers of this state's row.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        let base = self.base.iter().flat_map(BaseState::to_row);
        base.chain(self.positions.iter().copied()).chain(self.velocities.iter().copied())
    }

    /// The generalised velocities: a free base's linear and angular ones, then the joints'.
    pub fn generalized_velocities(&self) -> impl Iterator<Item = f64> {
        let base =
            self.base.iter().flat_map(|base| base.velocity.iter().chain(&base.angular_velocity));
        base.chain(&self.velocities).copied()
    }

    /// The same, to edit.
    pub fn generalized_velocities_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        let base = self.base.iter_mut();
        let base = base.flat_map(|base| base.velocity.iter_mut().chain(&mut base.angular_velocity));
        base.chain(&mut self.velocities)
    }
}

/// A force and a torque in the world frame, the torque about the root link's origin.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Wrench {
    /// In N.
    pub force: Vector3<f64>,
    /// In N·m.
    pub torque: Vector3<f64>,
}

/// What drives a robot, apart from gravity.
#[derive(Debug, Clone, PartialEq)]
pub struct Input {
    /// One for each joint that moves, in N·m or N.
    pub efforts: Vec<f64>,
    /// Acts on the root link. Without effect on a fixed base.
    pub base_wrench: Wrench,
}

impl Input {
    /// No effort and no wrench.
    pub fn zero(joints: usize) -> Self {
        Self { efforts: vec![0.0; joints], base_wrench: Wrench::default() }
    }
}

/// Where each joint's servo is asked to go, and the control of each general actuator.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Targets {
    /// In rad or m.
    pub positions: Vec<f64>,
    /// In rad/s or m/s.
    pub velocities: Vec<f64>,
    /// One for each of the mechanism's actuators, or none for all at zero. Only the general ones
    /// read theirs: the others are their joints' drives.
    pub controls: Vec<f64>,
}

impl Targets {
    /// One of each for every joint that moves.
    pub fn new(positions: Vec<f64>, velocities: Vec<f64>) -> Self {
        Self { positions, velocities, controls: Vec::new() }
    }

    /// The control of the actuator of this index.
    #[inline]
    pub fn control(&self, actuator: usize) -> f64 {
        self.controls.get(actuator).copied().unwrap_or(0.0)
    }

    /// At rest at these positions.
    pub fn holding(positions: &[f64]) -> Self {
        Self::new(positions.into(), vec![0.0; positions.len()])
    }

    /// At rest at zero.
    pub fn zero(joints: usize) -> Self {
        Self::holding(&vec![0.0; joints])
    }
}

/// What a simulation needs besides a robot and its state.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Conditions {
    /// In the world frame, in m/s².
    pub gravity: Vector3<f64>,
    /// In s.
    pub timestep: f64,
}

impl Conditions {
    /// The gravity of a scenario that states none.
    pub const DEFAULT_GRAVITY: Vector3<f64> = Vector3::new(0.0, 0.0, -9.81);
}
