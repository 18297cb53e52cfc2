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

/// How many numbers a state has, and where each stands in a row.
///
/// A row is [`BaseState::to_row`] if the base floats, then every joint's position, then every
/// joint's velocity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// Whether the root link is free.
    pub floating_base: bool,
    /// The number of joints that move.
    pub joints: usize,
}

impl Layout {
    /// The index of the first joint's position.
    pub fn first_position(self) -> usize {
        if self.floating_base { BaseState::COLUMNS.len() } else { 0 }
    }

    /// The index of the first joint's velocity.
    pub fn first_velocity(self) -> usize {
        self.first_position() + self.joints
    }

    /// The length of a row.
    pub fn width(self) -> usize {
        self.first_velocity() + self.joints
    }
}

/// Where a robot is and how it moves. Joints are in the order of
/// [`Robot::moving_joints`](crate::Robot::moving_joints).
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
    /// At rest, with every position zero.
    pub fn zero(layout: Layout) -> Self {
        Self {
            base: layout.floating_base.then(BaseState::default),
            positions: vec![0.0; layout.joints],
            velocities: vec![0.0; layout.joints],
        }
    }

    /// The shape of this state.
    pub fn layout(&self) -> Layout {
        Layout { floating_base: self.base.is_some(), joints: self.positions.len() }
    }

    /// The numbers of this state's row.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        let base = self.base.iter().flat_map(BaseState::to_row);
        base.chain(self.positions.iter().copied()).chain(self.velocities.iter().copied())
    }

    /// Takes the values of a row of the same layout, without allocating.
    ///
    /// # Panics
    /// If the row has another length.
    pub fn set_from_row(&mut self, row: &[f64]) {
        let layout = self.layout();
        if layout.floating_base {
            self.base = row.first_chunk().map(BaseState::from_row);
        }
        self.positions.copy_from_slice(&row[layout.first_position()..layout.first_velocity()]);
        self.velocities.copy_from_slice(&row[layout.first_velocity()..]);
    }
}

/// A sequence of states in one block of memory, a row each (see [`Layout`]).
#[derive(Debug, Clone, PartialEq)]
pub struct States {
    layout: Layout,
    len: usize,
    values: Vec<f64>,
}

impl States {
    /// No states yet.
    pub fn new(layout: Layout) -> Self {
        Self { layout, len: 0, values: Vec::new() }
    }

    /// The shape of each state.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The number of states.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Forgets every state and keeps the memory.
    pub fn clear(&mut self) {
        self.len = 0;
        self.values.clear();
    }

    /// Appends a state.
    ///
    /// # Panics
    /// If it has another layout.
    pub fn push(&mut self, state: &State) {
        self.push_row(state.values());
    }

    /// Appends a row.
    ///
    /// # Panics
    /// If it is not [`Layout::width`] long.
    pub fn push_row(&mut self, row: impl IntoIterator<Item = f64>) {
        row.into_iter().for_each(|value| self.values.push(value));
        self.len += 1;
        assert_eq!(self.values.len(), self.len * self.layout.width(), "a row of the wrong length");
    }

    /// One row.
    pub fn row(&self, index: usize) -> &[f64] {
        let width = self.layout.width();
        &self.values[index * width..][..width]
    }

    /// Every row, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + DoubleEndedIterator {
        (0..self.len).map(|index| self.row(index))
    }

    /// One row as a [`State`].
    pub fn state(&self, index: usize) -> State {
        let mut state = State::zero(self.layout);
        state.set_from_row(self.row(index));
        state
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
