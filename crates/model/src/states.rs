//! A trajectory's states.

use crate::{Coordinates, State};

/// A sequence of states in one block of memory, a row each (see [`Coordinates`]).
#[derive(Debug, Clone, PartialEq)]
pub struct States {
    coordinates: Coordinates,
    len: usize,
    values: Vec<f64>,
}

impl States {
    /// No states yet.
    pub fn of(coordinates: &Coordinates) -> Self {
        Self { coordinates: coordinates.clone(), len: 0, values: Vec::new() }
    }

    /// The shape of each state.
    pub fn coordinates(&self) -> &Coordinates {
        &self.coordinates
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
    /// If it is not [`Coordinates::width`] long.
    pub fn push_row(&mut self, row: impl IntoIterator<Item = f64>) {
        row.into_iter().for_each(|value| self.values.push(value));
        self.len += 1;
        assert_eq!(
            self.values.len(),
            self.len * self.coordinates.width(),
            "a row of the wrong length"
        );
    }

    /// One row.
    pub fn row(&self, index: usize) -> &[f64] {
        let width = self.coordinates.width();
        &self.values[index * width..][..width]
    }

    /// Every row, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + DoubleEndedIterator {
        (0..self.len).map(|index| self.row(index))
    }

    /// One row as a [`State`].
    pub fn state(&self, index: usize) -> State {
        let mut state = self.coordinates.zero_state();
        state.set_from_row(self.row(index));
        state
    }
}
