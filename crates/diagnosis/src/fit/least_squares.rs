//! Least squares over columns that are added one at a time, many of them dependent.

use nalgebra::DVector;

/// An orthonormal basis, by modified Gram–Schmidt.
#[derive(Default)]
pub(super) struct Basis {
    directions: Vec<DVector<f64>>,
    /// For each column offered, its coordinates in the basis so far, or `None` if it was dependent.
    coordinates: Vec<Option<Vec<f64>>>,
}

impl Basis {
    /// Takes out of a vector all that lies in the basis, and returns the coordinates of that part.
    pub(super) fn project_out(&self, vector: &mut DVector<f64>) -> Vec<f64> {
        let take_out = |direction: &DVector<f64>| {
            let coordinate = direction.dot(vector);
            vector.axpy(-coordinate, direction, 1.0);
            coordinate
        };
        self.directions.iter().map(take_out).collect()
    }

    /// Adds what is new in a column, beside this basis and an `outer` one, if that is more
    /// than `noise` and than the column's own relative `error`.
    pub(super) fn offer(&mut self, mut column: DVector<f64>, outer: &Self, noise: f64, error: f64) {
        let whole = column.norm();
        let mut coordinates = None;
        if whole > noise {
            outer.project_out(&mut column);
            let mut known = self.project_out(&mut column);
            let new = column.norm();
            if new > noise.max(error * whole) {
                known.push(new);
                coordinates = Some(known);
                self.directions.push(column / new);
            }
        }
        self.coordinates.push(coordinates);
    }

    /// The multiple of each column that together come nearest to a target. A dependent one gets 0.
    pub(super) fn solve(&self, mut target: DVector<f64>) -> Vec<f64> {
        let mut remaining = self.project_out(&mut target);
        let mut multiples = vec![0.0; self.coordinates.len()];
        for (multiple, column) in multiples.iter_mut().zip(&self.coordinates).rev() {
            if let Some((new, known)) = column.as_ref().and_then(|column| column.split_last()) {
                *multiple = remaining[known.len()] / new;
                remaining.iter_mut().zip(known).for_each(|(left, part)| *left -= *multiple * part);
            }
        }
        multiples
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn a_dependent_column_gets_nothing() {
        let mut basis = Basis::default();
        for column in [[1.0, 1.0, 0.0], [2.0, 2.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1e-20]] {
            basis.offer(DVector::from_column_slice(&column), &Basis::default(), 1e-15, 1e-5);
        }
        let multiples = basis.solve(DVector::from_column_slice(&[3.0, 5.0, 7.0]));
        assert_relative_eq!(multiples.as_slice(), [3.0, 0.0, 2.0, 0.0].as_slice(), epsilon = 1e-14);
    }
}
