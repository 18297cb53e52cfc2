//! Scales the forces of one sample so that each row's error is at most 1.

use nalgebra::{DMatrix, DVector, DVectorViewMut};

/// A row that says nothing gets no weight.
pub(crate) enum Weights {
    /// The inverse of each force's own error.
    Independent(DVector<f64>),
    /// An error in one acceleration is one in every force, along a column of the mass matrix. This
    /// lower triangle takes from each row what the rows before it show of that.
    Correlated(DMatrix<f64>),
}

impl Weights {
    /// From the errors of the forces, of which some may be infinite.
    pub(crate) fn independent(errors: &DVector<f64>) -> Self {
        Self::Independent(
            errors.map(|error| Some(error.recip()).filter(|it| it.is_finite()).unwrap_or(0.0)),
        )
    }

    /// The same rows, where each column of `sources` is what one cause of error does to the forces.
    pub(crate) fn correlated(self, mut sources: DMatrix<f64>) -> Self {
        let Self::Independent(weights) = &self else { return self };
        sources.column_iter_mut().for_each(|mut source| source.component_mul_assign(weights));
        let unused = weights.map(|weight| f64::from(weight == 0.0));
        let covariance = &sources * sources.transpose() + DMatrix::from_diagonal(&unused);
        let whitening = covariance
            .cholesky()
            .and_then(|it| it.l().solve_lower_triangular(&DMatrix::from_diagonal(weights)));
        whitening.map_or(self, Self::Correlated)
    }

    pub(super) fn apply(&self, forces: &mut [f64]) {
        let mut rows = DVectorViewMut::from(forces);
        match self {
            Self::Independent(weights) => rows.component_mul_assign(weights),
            Self::Correlated(triangle) => {
                for column in (0..rows.len()).rev() {
                    let (force, below) = (std::mem::take(&mut rows[column]), rows.len() - column);
                    if force != 0.0 {
                        rows.rows_mut(column, below).axpy(
                            force,
                            &triangle.column(column).rows(column, below),
                            1.0,
                        );
                    }
                }
            }
        }
    }

    /// The most that forces of these sizes can come to in each row.
    pub(crate) fn sizes(&self, forces: &DVector<f64>) -> DVector<f64> {
        match self {
            Self::Independent(weights) => weights.component_mul(forces),
            Self::Correlated(triangle) => triangle.abs() * forces,
        }
    }
}
