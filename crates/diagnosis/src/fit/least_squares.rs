//! Least squares over columns that are added one at a time, many of them dependent.

use nalgebra::{DMatrix, DVector};

/// A column that loses more of its length than this to the basis is projected a second time, since
/// what is left is then no longer orthogonal to working precision.
const CANCELLED: f64 = 1e-3;

/// A unit vector. One of a single joint's parameter is zero in all rows but that joint's.
enum Direction {
    Dense(DVector<f64>),
    Sparse(Vec<(usize, f64)>),
}

impl Direction {
    fn new(unit: DVector<f64>) -> Self {
        let entries = || unit.iter().copied().enumerate().filter(|entry| entry.1 != 0.0);
        if 5 * entries().count() < unit.len() {
            Self::Sparse(entries().collect())
        } else {
            Self::Dense(unit)
        }
    }

    /// Takes its part out of a vector, and gives the length of that part.
    fn take_from(&self, vector: &mut DVector<f64>) -> f64 {
        match self {
            Self::Dense(unit) => {
                let coordinate = unit.dot(vector);
                vector.axpy(-coordinate, unit, 1.0);
                coordinate
            }
            Self::Sparse(entries) => {
                let coordinate = entries.iter().map(|&(row, part)| part * vector[row]).sum();
                entries.iter().for_each(|&(row, part)| vector[row] -= coordinate * part);
                coordinate
            }
        }
    }
}

/// An orthonormal basis, by modified Gram–Schmidt.
pub(super) struct Basis {
    rows: usize,
    directions: Vec<Direction>,
    /// For each column offered, its coordinates in the basis so far, or `None` if it was dependent.
    coordinates: Vec<Option<Vec<f64>>>,
}

impl Basis {
    /// For vectors of up to this many rows. Shorter ones are filled up with zeros.
    pub(super) fn new(rows: usize) -> Self {
        Self { rows, directions: Vec::new(), coordinates: Vec::new() }
    }

    /// An empty basis for the same vectors.
    pub(super) fn beside(&self) -> Self {
        Self::new(self.rows)
    }

    pub(super) fn padded(&self, vector: DVector<f64>) -> DVector<f64> {
        if vector.len() == self.rows { vector } else { vector.resize_vertically(self.rows, 0.0) }
    }

    /// What is left of a vector without all that lies in the basis.
    pub(super) fn remainder(&self, vector: DVector<f64>) -> DVector<f64> {
        let mut vector = self.padded(vector);
        self.project_out(&mut vector);
        vector
    }

    fn project_out(&self, vector: &mut DVector<f64>) -> Vec<f64> {
        self.directions.iter().map(|direction| direction.take_from(vector)).collect()
    }

    /// Adds what is new in a column, beside this basis and an `outer` one, if that is more
    /// than `noise` and than the column's own relative `error`.
    pub(super) fn offer(
        &mut self,
        column: DVector<f64>,
        outer: Option<&Self>,
        noise: f64,
        error: f64,
    ) {
        let (whole, mut column) = (column.norm(), self.padded(column));
        let (least, mut new) = (noise.max(error * whole), whole);
        let mut known = vec![0.0; self.directions.len()];
        for limit in [whole, CANCELLED * whole] {
            if new > least && new <= limit {
                outer.iter().for_each(|outer| drop(outer.project_out(&mut column)));
                known
                    .iter_mut()
                    .zip(self.project_out(&mut column))
                    .for_each(|(sum, part)| *sum += part);
                new = column.norm();
            }
        }
        known.push(new);
        self.coordinates.push((new > least).then_some(known));
        self.directions.extend((new > least).then(|| Direction::new(column / new)));
    }

    /// The multiple of each column that together come nearest to a target. A dependent one gets 0.
    pub(super) fn solve(&self, target: DVector<f64>) -> Vec<f64> {
        let mut remaining = self.project_out(&mut self.padded(target));
        let mut multiples = vec![0.0; self.coordinates.len()];
        for (multiple, column) in multiples.iter_mut().zip(&self.coordinates).rev() {
            if let Some((new, known)) = column.as_ref().and_then(|column| column.split_last()) {
                *multiple = remaining[known.len()] / new;
                remaining.iter_mut().zip(known).for_each(|(left, part)| *left -= *multiple * part);
            }
        }
        multiples
    }

    /// The standard deviation of each multiple, if that of each row of the target is 1. It is
    /// infinite for a dependent column.
    pub(super) fn deviations(&self) -> Vec<f64> {
        let size = self.directions.len();
        let mut factor = DMatrix::zeros(size, size);
        for (index, column) in self.coordinates.iter().flatten().enumerate() {
            factor.column_mut(index).as_mut_slice()[..=index].copy_from_slice(column);
        }
        let mut inverse = DMatrix::identity(size, size);
        factor.solve_upper_triangular_unchecked_mut(&mut inverse);
        let mut norms = inverse.row_iter().map(|row| row.norm());
        let next = |column: &Option<_>| column.as_ref().and_then(|_| norms.next());
        self.coordinates.iter().map(next).map(|norm| norm.unwrap_or(f64::INFINITY)).collect()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn a_dependent_column_gets_nothing_and_is_unknown() {
        let mut basis = Basis::new(6);
        for column in [[1.0, 1.0, 0.0], [2.0, 2.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1e-20]] {
            basis.offer(DVector::from_column_slice(&column), None, 1e-15, 1e-5);
        }
        let multiples = basis.solve(DVector::from_column_slice(&[3.0, 5.0, 7.0]));
        assert_relative_eq!(multiples.as_slice(), [3.0, 0.0, 2.0, 0.0].as_slice(), epsilon = 1e-14);
        let deviations = basis.deviations();
        assert_relative_eq!(deviations[0], 1.0, epsilon = 1e-14);
        assert_relative_eq!(deviations[2], 2_f64.sqrt(), epsilon = 1e-14);
        assert!(deviations[1].is_infinite() && deviations[3].is_infinite());
    }
}
