//! The Radau IIA method of eight stages and order 15, for stiff motion.
//!
//! The usual three stages interpolate at order 3 only, too low for our tolerance. The method is
//! collocation: the changes Z at the nodes solve D Z = h f(y + Z), where D differentiates the
//! polynomial through them. Newton's iteration splits along D's eigenvectors.

use std::array::from_fn;
use std::sync::LazyLock;

use nalgebra::{Complex, DMatrix, DVector, Dyn, LU};

use super::{Attempt, Counted, Result, System, add_scaled, combine};

const STAGES: usize = 8;

/// Zero, then the roots of P₈(2x − 1) − P₇(2x − 1), where P are Legendre's polynomials.
const NODES: [f64; STAGES + 1] = [
    0.0,
    0.022479386438712497,
    0.11467905316090424,
    0.26578982278458946,
    0.45284637366944464,
    0.6473752828868303,
    0.8197593082631076,
    0.9437374394630779,
    1.0,
];

/// One of each conjugate pair of D's eigenvalues. They only steer the iteration.
const EIGENVALUES: [Complex<f64>; STAGES / 2] = [
    Complex::new(10.169446006658, 1.649201796823),
    Complex::new(9.406371213691, 4.969217287623),
    Complex::new(7.738688146830, 8.370879306238),
    Complex::new(4.685494632821, 12.010578599814),
];

const MOST_ITERATIONS: usize = 16;

/// The iteration's error at which it stops, in units of the tolerance.
const CONVERGED: f64 = 0.02;

struct Coefficients {
    /// Barycentric weights.
    weights: [f64; STAGES + 1],
    /// The polynomial's slope at each node, from the changes at the stages.
    slopes: [[f64; STAGES]; STAGES + 1],
    /// For each eigenvalue, its left and right eigenvector.
    modes: [[[Complex<f64>; STAGES]; 2]; STAGES / 2],
}

static COEFFICIENTS: LazyLock<Coefficients> = LazyLock::new(|| {
    let gaps = |i: usize| (0..=STAGES).filter(move |&m| m != i).map(move |m| NODES[i] - NODES[m]);
    let weights: [f64; STAGES + 1] = from_fn(|i| gaps(i).product::<f64>().recip());
    let slope = |i: usize, j: usize| match i == j {
        true => gaps(i).map(f64::recip).sum(),
        false => weights[j] / weights[i] / (NODES[i] - NODES[j]),
    };
    let modes = EIGENVALUES.map(|own| {
        // Sylvester's formula gives the projector on an eigenvector: right times left.
        let others = EIGENVALUES.iter().flat_map(|value| [*value, value.conj()]);
        let identity = from_fn(|i| from_fn(|j| Complex::from(f64::from(i == j))));
        let projector: [[Complex<f64>; STAGES]; STAGES] =
            others.filter(|other| *other != own).fold(identity, |product, other| {
                let times_d = |i: usize, j: usize| -> Complex<f64> {
                    (0..STAGES).map(|k| product[i][k] * slope(k + 1, j + 1)).sum()
                };
                from_fn(|i| from_fn(|j| (times_d(i, j) - product[i][j] * other) / (own - other)))
            });
        let last = STAGES - 1;
        [projector[last], projector.map(|row| row[last] / projector[last][last])]
    });
    Coefficients { weights, slopes: from_fn(|i| from_fn(|j| slope(i, j + 1))), modes }
});

/// What each stage's change counts for at a fraction of the step.
fn basis(fraction: f64) -> [f64; STAGES] {
    from_fn(|stage| {
        let others = (0..=STAGES).filter(|&node| node != stage + 1);
        COEFFICIENTS.weights[stage + 1] * others.map(|node| fraction - NODES[node]).product::<f64>()
    })
}

pub(super) struct Radau {
    changes: [Vec<f64>; STAGES],
    residuals: [Vec<f64>; STAGES],
    corrections: [Vec<f64>; STAGES],
    /// The changes and the length of the step before, if this one carries on from it.
    previous: ([Vec<f64>; STAGES], Option<f64>),
    jacobian: DMatrix<f64>,
    /// Whether `jacobian` is of the present start.
    jacobian_is_fresh: bool,
    /// The components whose rate is always zero, which pivoting must not disturb.
    still: Vec<usize>,
    factors: Vec<LU<Complex<f64>, Dyn, Dyn>>,
    mode: DVector<Complex<f64>>,
    scratch: Vec<f64>,
}

impl Radau {
    /// The error estimate goes as the step to this power.
    pub(super) const ERROR_ORDER: f64 = 9.0;

    pub(super) fn new(size: usize) -> Self {
        let stages = || from_fn(|_| vec![0.0; size]);
        Self {
            changes: stages(),
            residuals: stages(),
            corrections: stages(),
            previous: (stages(), None),
            jacobian: DMatrix::zeros(0, 0),
            jacobian_is_fresh: false,
            still: Vec::new(),
            factors: Vec::new(),
            mode: DVector::zeros(size),
            scratch: vec![0.0; size],
        }
    }

    /// What an attempt costs, in evaluations, for a state of this size.
    pub(super) fn cost(size: usize) -> usize {
        5 * STAGES + size + Self::factoring_cost(size)
    }

    fn factoring_cost(size: usize) -> usize {
        size * size / 8
    }

    /// The next attempt starts where the last one ended, which was this long.
    pub(super) fn carry_on(&mut self, step: f64) {
        self.previous.0.clone_from(&self.changes);
        self.previous.1 = Some(step);
        self.jacobian_is_fresh = false;
    }

    /// The next attempt has nothing to do with the last.
    pub(super) fn forget(&mut self) {
        self.previous.1 = None;
        self.jacobian_is_fresh = false;
    }

    /// Writes the state after the step, and returns its error in units of the tolerance.
    pub(super) fn attempt(
        &mut self,
        system: &mut Counted<impl System>,
        attempt: Attempt,
        end: &mut [f64],
    ) -> Result<f64> {
        if !self.jacobian_is_fresh {
            self.differentiate(system, attempt)?;
        }
        system.evaluations += Self::factoring_cost(end.len());
        self.factor(attempt.step);
        self.predict(attempt.step);
        let mut last_size = f64::INFINITY;
        for iteration in 0..MOST_ITERATIONS {
            let size = self.iterate(system, attempt)?;
            let shrinking = size < 0.7 * last_size;
            // Within the tolerance, a correction that no longer shrinks is round-off.
            if size <= CONVERGED || (!shrinking && size <= 1.0) {
                combine(end, attempt.y, [(1.0, &self.changes[STAGES - 1])]);
                return Ok(self.error(attempt));
            }
            if !shrinking && iteration > 1 {
                break;
            }
            last_size = size;
        }
        Ok(f64::INFINITY)
    }

    fn differentiate(
        &mut self,
        system: &mut Counted<impl System>,
        Attempt { y, rates, .. }: Attempt,
    ) -> Result<()> {
        self.jacobian.resize_mut(y.len(), y.len(), 0.0);
        self.scratch.copy_from_slice(y);
        for (index, column) in self.jacobian.as_mut_slice().chunks_mut(y.len()).enumerate() {
            self.scratch[index] += f64::EPSILON.sqrt() * (1.0 + y[index].abs());
            system.derivative(&self.scratch, column)?;
            let shift = self.scratch[index] - y[index];
            column.iter_mut().zip(rates).for_each(|(entry, rate)| *entry = (*entry - rate) / shift);
            self.scratch[index] = y[index];
        }
        let is_still = |&row: &usize| {
            rates[row] == 0.0 && self.jacobian.row(row).iter().all(|&entry| entry == 0.0)
        };
        self.still = (0..y.len()).filter(is_still).collect();
        self.jacobian_is_fresh = true;
        Ok(())
    }

    /// Factors λ/h − J for each eigenvalue λ.
    fn factor(&mut self, step: f64) {
        self.factors.clear();
        self.factors.extend(EIGENVALUES.map(|value| {
            let mut matrix = self.jacobian.map(|entry| Complex::from(-entry));
            (0..matrix.nrows()).for_each(|index| matrix[(index, index)] += value / step);
            matrix.lu()
        }));
    }

    /// Applies (λ/h − J)⁻¹ to `self.mode`.
    fn solve_mode(&mut self, index: usize) {
        if !self.factors[index].solve_mut(&mut self.mode) {
            self.mode.fill(f64::NAN.into());
        }
    }

    /// Starts from the polynomial of the step before.
    fn predict(&mut self, step: f64) {
        let (previous, previous_step) = &self.previous;
        for (change, node) in self.changes.iter_mut().zip(&NODES[1..]) {
            change.fill(0.0);
            if let Some(previous_step) = previous_step {
                let mut factors = basis(1.0 + node * step / previous_step);
                factors[STAGES - 1] -= 1.0;
                add_scaled(change, factors.into_iter().zip(previous));
            }
        }
    }

    /// One step of Newton's iteration. Returns its size, in units of the tolerance.
    fn iterate(&mut self, system: &mut Counted<impl System>, attempt: Attempt) -> Result<f64> {
        for (stage, residual) in self.residuals.iter_mut().enumerate() {
            combine(&mut self.scratch, attempt.y, [(1.0, &self.changes[stage])]);
            system.derivative(&self.scratch, residual)?;
            let slopes = COEFFICIENTS.slopes[stage + 1].map(|slope| -slope / attempt.step);
            add_scaled(residual, slopes.into_iter().zip(&self.changes));
        }
        self.corrections.iter_mut().for_each(|correction| correction.fill(0.0));
        self.still.retain(|&row| self.residuals.iter().all(|residual| residual[row] == 0.0));
        for (index, [left, right]) in COEFFICIENTS.modes.iter().enumerate() {
            for (row, entry) in self.mode.iter_mut().enumerate() {
                *entry = left.iter().zip(&self.residuals).map(|(left, r)| left * r[row]).sum();
            }
            self.solve_mode(index);
            self.still.iter().for_each(|&row| self.mode[row] = 0.0.into());
            for (correction, right) in self.corrections.iter_mut().zip(right) {
                for (correction, entry) in correction.iter_mut().zip(self.mode.as_slice()) {
                    *correction += 2.0 * (right * entry).re;
                }
            }
        }
        let mut squares = 0.0;
        for (change, correction) in self.changes.iter_mut().zip(&self.corrections) {
            add_scaled(change, [(1.0, correction)]);
            squares += attempt.norm(correction.iter().copied()).powi(2);
        }
        Ok((squares / STAGES as f64).sqrt())
    }

    /// From how far the polynomial's slope is from f at the start, with stiff modes filtered out.
    fn error(&mut self, attempt: Attempt) -> f64 {
        let slopes = COEFFICIENTS.slopes[0].map(|slope| -slope / attempt.step);
        combine(&mut self.scratch, attempt.rates, slopes.into_iter().zip(&self.changes));
        self.mode.iter_mut().zip(&self.scratch).for_each(|(entry, &defect)| *entry = defect.into());
        self.solve_mode(0);
        attempt.norm(self.mode.iter().map(|entry| entry.norm_sqr().sqrt()))
    }

    /// The state at a fraction of the step.
    pub(super) fn interpolate(&self, start: &[f64], fraction: f64, out: &mut [f64]) {
        combine(out, start, basis(fraction).into_iter().zip(&self.changes));
    }
}
