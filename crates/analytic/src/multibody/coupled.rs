//! Couplings, around the articulated-body algorithm.
//!
//! A leader and its followers are a gear train, with one degree of freedom. Its joints are locked
//! to one acceleration, and that is chosen so that their reactions do no work together. It takes
//! one sweep for each train, and two more.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use super::articulated::{Articulated, Drive, Singular};

impl Articulated {
    /// As [`Self::sweep`] for the loaded state, but with followers held to their leaders. The
    /// reaction of a locked leader is that of its whole train.
    #[inline]
    pub(super) fn solve(&mut self) -> Result<(), Singular> {
        if self.trains.is_empty() { self.sweep(true) } else { self.solve_trains() }
    }

    fn solve_trains(&mut self) -> Result<(), Singular> {
        let given = self.drives.clone();
        let leader = |body: &Self, train: usize| body.trains[train][0].0;
        let free: Vec<usize> =
            (0..self.trains.len()).filter(|&train| !given[leader(self, train)].locked).collect();
        let reactions = |body: &Self| {
            DVector::from_iterator(free.len(), free.iter().map(|&train| body.reaction(train)))
        };

        let mut inertia = DMatrix::zeros(free.len(), free.len());
        for (column, &moved) in free.iter().enumerate() {
            for (drive, given) in self.drives.iter_mut().zip(&given) {
                *drive = Drive { effort: 0.0, acceleration: 0.0, ..*given };
            }
            (0..self.trains.len()).for_each(|train| self.lock(train, f64::from(train == moved)));
            self.sweep(false)?;
            inertia.set_column(column, &reactions(self));
        }

        self.drives.copy_from_slice(&given);
        for train in 0..self.trains.len() {
            let Drive { locked, acceleration, .. } = given[leader(self, train)];
            self.lock(train, if locked { acceleration } else { 0.0 });
        }
        self.sweep(true)?;
        if !free.is_empty() {
            let round_off = |&train: &usize| -> f64 {
                let joints = self.trains[train].iter();
                joints.map(|&(joint, multiplier)| multiplier.powi(2) * self.round_off(joint)).sum()
            };
            let round_off: Vec<f64> = free.iter().map(round_off).collect();
            let factor = factor(inertia, &round_off)
                .map_err(|train| Singular(Some(leader(self, free[train]))))?;
            for (&train, acceleration) in free.iter().zip(&factor.solve(&-reactions(self))) {
                self.lock(train, *acceleration);
            }
            self.sweep(true)?;
        }

        for train in 0..self.trains.len() {
            let (leader, reaction) = (leader(self, train), self.reaction(train));
            self.drives[leader].reaction = reaction;
        }
        for (drive, given) in self.drives.iter_mut().zip(&given) {
            (drive.locked, drive.coupled) = (given.locked, false);
        }
        Ok(())
    }

    fn lock(&mut self, train: usize, acceleration: f64) {
        for &(joint, multiplier) in &self.trains[train] {
            let drive = &mut self.drives[joint];
            *drive = Drive {
                locked: true,
                coupled: true,
                acceleration: multiplier * acceleration,
                ..*drive
            };
        }
    }

    /// What a train's reactions come to at its leader.
    fn reaction(&self, train: usize) -> f64 {
        self.trains[train]
            .iter()
            .map(|&(joint, multiplier)| multiplier * self.drives[joint].reaction)
            .sum()
    }
}

/// Factors the trains' inertia, or gives the first train whose pivot is no more than its round-off.
fn factor(inertia: DMatrix<f64>, round_off: &[f64]) -> Result<Cholesky<f64, Dyn>, usize> {
    // A pivot that is not positive is replaced by one that fails the test below.
    let factor = Cholesky::new_with_substitute(inertia, f64::MIN_POSITIVE).ok_or(0_usize)?;
    let sound = |train: usize| {
        factor.l_dirty()[(train, train)].powi(2) > round_off[train] + 2.0 * f64::MIN_POSITIVE
    };
    (0..round_off.len()).find(|&train| !sound(train)).map_or(Ok(factor), Err)
}
