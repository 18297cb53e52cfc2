//! The layout of a state, and of the vectors that go with it.

use std::ops::Range;

use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use crate::{BaseState, Input, State, Wrench};

/// A free base's positions, which hold a quaternion, and its degrees of freedom.
const BASE_POSITIONS: usize = 7;
const BASE_DOFS: usize = 6;

/// Where each number of a mechanism's state stands.
///
/// A *row* is [`BaseState::to_row`] if the base floats, then every joint's position, then every
/// joint's velocity. A *generalised vector* has a term for each degree of freedom (dof): a free
/// base's three linear and three angular ones, in the world frame at its origin, then the joints'.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Coordinates {
    pub(crate) floating_base: bool,
    pub(crate) joints: usize,
}

impl Coordinates {
    /// Whether the root link is free.
    #[inline]
    pub fn floating_base(&self) -> bool {
        self.floating_base
    }

    /// The length of a generalised vector.
    #[inline]
    pub fn dofs(&self) -> usize {
        self.joint_dofs().end
    }

    /// The length of a row.
    #[inline]
    pub fn width(&self) -> usize {
        self.joint_velocities().end
    }

    /// The joints' terms in a generalised vector.
    #[inline]
    pub fn joint_dofs(&self) -> Range<usize> {
        let first = usize::from(self.floating_base) * BASE_DOFS;
        first..first + self.joints
    }

    /// The joints' positions in a row.
    #[inline]
    pub fn joint_positions(&self) -> Range<usize> {
        let first = usize::from(self.floating_base) * (BASE_POSITIONS + BASE_DOFS);
        first..first + self.joints
    }

    /// The joints' velocities in a row.
    #[inline]
    pub fn joint_velocities(&self) -> Range<usize> {
        let first = self.joint_positions().end;
        first..first + self.joints
    }

    /// The joint that a dof belongs to. `None` for the base's.
    #[inline]
    pub fn joint_of(&self, dof: usize) -> Option<usize> {
        dof.checked_sub(self.joint_dofs().start)
    }

    /// A dof's position in a row. A free base's turn about a world axis has none.
    pub fn position_column(&self, dof: usize) -> Option<usize> {
        let of_joint = self.joint_of(dof).map(|joint| self.joint_positions().start + joint);
        of_joint.or((dof < 3).then_some(dof))
    }

    /// A dof's velocity in a row.
    #[inline]
    pub fn velocity_column(&self, dof: usize) -> usize {
        self.joint_of(dof)
            .map_or(BASE_POSITIONS + dof, |joint| self.joint_velocities().start + joint)
    }

    /// A generalised vector's linear and angular terms of a free base, and its joints' terms.
    #[inline]
    pub fn split<'a>(&self, vector: &'a [f64]) -> (Option<[Vector3<f64>; 2]>, &'a [f64]) {
        let part = |at: usize| Vector3::from_column_slice(&vector[at..at + 3]);
        (self.floating_base.then(|| [part(0), part(3)]), &vector[self.joint_dofs()])
    }

    /// The input whose generalised forces these are.
    pub fn input(&self, forces: &[f64]) -> Input {
        let (base, efforts) = self.split(forces);
        let [force, torque] = base.unwrap_or_default();
        Input { efforts: efforts.to_vec(), base_wrench: Wrench { force, torque } }
    }

    /// Undoes [`Self::input`].
    pub fn forces(&self, input: &Input) -> Vec<f64> {
        let Wrench { force, torque } = &input.base_wrench;
        let base = force.iter().chain(torque).filter(|_| self.floating_base);
        base.chain(&input.efforts).copied().collect()
    }

    /// At rest, with every position zero.
    pub fn zero_state(&self) -> State {
        let (base, zeros) = (self.floating_base.then(BaseState::default), vec![0.0; self.joints]);
        State { base, positions: zeros.clone(), velocities: zeros }
    }

    /// The generalised displacement from one row's positions to another's. A base turns the short way.
    pub fn difference(&self, from: &[f64], to: &[f64]) -> impl Iterator<Item = f64> {
        let base = self.floating_base.then(|| {
            let orientation =
                |row: &[f64]| Quaternion::new(row[3], row[4], row[5], row[6]).normalize();
            let turn = orientation(to) * orientation(from).conjugate();
            let sine = turn.imag().norm();
            let angle_per_sine =
                if sine == 0.0 { 2.0 } else { 2.0 * sine.atan2(turn.w.abs()) / sine };
            let turn = turn.imag() * angle_per_sine.copysign(turn.w);
            [to[0] - from[0], to[1] - from[1], to[2] - from[2], turn.x, turn.y, turn.z]
        });
        base.into_iter().flatten().chain(self.joint_positions().map(|at| to[at] - from[at]))
    }

    /// Moves a state's positions at its velocities, held for a time in s.
    pub fn integrate(&self, state: &mut State, seconds: f64) {
        if let Some(base) = &mut state.base {
            base.position += base.velocity * seconds;
            let turn = UnitQuaternion::new_eps(base.angular_velocity * seconds, 0.0);
            base.orientation = UnitQuaternion::new_normalize(*turn * *base.orientation);
        }
        for (position, velocity) in state.positions.iter_mut().zip(&state.velocities) {
            *position += velocity * seconds;
        }
    }

    /// Writes the time derivative of a state's row, given its generalised accelerations.
    #[inline]
    pub fn row_rates(&self, state: &State, accelerations: &[f64], rates: &mut [f64]) {
        if let Some(BaseState { velocity: v, angular_velocity, orientation, .. }) = &state.base {
            let q = Quaternion::from_imag(angular_velocity * 0.5) * **orientation;
            rates[..BASE_POSITIONS].copy_from_slice(&[v.x, v.y, v.z, q.w, q.i, q.j, q.k]);
            rates[BASE_POSITIONS..][..BASE_DOFS].copy_from_slice(&accelerations[..BASE_DOFS]);
        }
        rates[self.joint_positions()].copy_from_slice(&state.velocities);
        rates[self.joint_velocities()].copy_from_slice(&accelerations[self.joint_dofs()]);
    }
}

impl State {
    /// The layout of this state.
    #[inline]
    pub fn coordinates(&self) -> Coordinates {
        Coordinates { floating_base: self.base.is_some(), joints: self.positions.len() }
    }

    /// Takes the values of a row of the same layout, without allocating.
    ///
    /// # Panics
    /// If the row has another length.
    pub fn set_from_row(&mut self, row: &[f64]) {
        let coordinates = self.coordinates();
        if coordinates.floating_base {
            self.base = row.first_chunk().map(BaseState::from_row);
        }
        self.positions.copy_from_slice(&row[coordinates.joint_positions()]);
        self.velocities.copy_from_slice(&row[coordinates.joint_velocities().start..]);
    }
}
