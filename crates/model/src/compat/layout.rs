//! The released layout of a state.

use crate::{Coordinates, State, States};

/// The released form of [`Coordinates`].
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
        Coordinates::from(self).joint_positions().start
    }

    /// The index of the first joint's velocity.
    pub fn first_velocity(self) -> usize {
        Coordinates::from(self).joint_velocities().start
    }

    /// The length of a row.
    pub fn width(self) -> usize {
        Coordinates::from(self).width()
    }
}

impl From<Layout> for Coordinates {
    fn from(Layout { floating_base, joints }: Layout) -> Self {
        Self { floating_base, joints }
    }
}

impl From<&Coordinates> for Layout {
    fn from(&Coordinates { floating_base, joints }: &Coordinates) -> Self {
        Self { floating_base, joints }
    }
}

impl State {
    /// See [`Coordinates::zero_state`].
    pub fn zero(layout: Layout) -> Self {
        Coordinates::from(layout).zero_state()
    }

    /// See [`Self::coordinates`].
    pub fn layout(&self) -> Layout {
        (&self.coordinates()).into()
    }
}

impl States {
    /// See [`Self::of`].
    pub fn new(layout: Layout) -> Self {
        Self::of(&layout.into())
    }

    /// See [`Self::coordinates`].
    pub fn layout(&self) -> Layout {
        self.coordinates().into()
    }
}
