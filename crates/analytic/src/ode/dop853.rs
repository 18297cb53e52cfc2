//! Dormand and Prince's explicit method of order 8, with its interpolant of order 7.
//!
//! The coefficients come from `differential-equations`. Its own stepper allocates at every stage
//! and builds the interpolant whether or not it is needed.

use std::sync::LazyLock;

use differential_equations::tableau::ButcherTableau;

use super::{Attempt, Counted, Result, System, add_scaled, combine};

const STAGES: usize = 12;
/// With the rates at the step's end, and three more for the interpolant.
const DENSE_STAGES: usize = 16;

struct Coefficients {
    stages: [[f64; DENSE_STAGES]; DENSE_STAGES],
    weights: [f64; STAGES],
    fifth_order_error: [f64; STAGES],
    third_order_error: [f64; STAGES],
    dense: [[f64; DENSE_STAGES]; 4],
}

static COEFFICIENTS: LazyLock<Coefficients> = LazyLock::new(|| {
    let ButcherTableau { a, b, bh: Some(bh), bi: Some(bi), er: Some(er), .. } =
        ButcherTableau::<f64, STAGES, DENSE_STAGES>::dop853()
    else {
        unreachable!("DOP853 has two error estimates and an interpolant")
    };
    Coefficients {
        stages: a,
        weights: b,
        fifth_order_error: er,
        third_order_error: std::array::from_fn(|stage| b[stage] - bh[stage]),
        dense: [bi[4], bi[5], bi[6], bi[7]],
    }
});

pub(super) struct Dop853 {
    rates: [Vec<f64>; DENSE_STAGES],
    /// The interpolant's coefficients. The first is the change over the step.
    dense: [Vec<f64>; 7],
    scratch: Vec<f64>,
}

impl Dop853 {
    /// The error estimate goes as the step to this power.
    pub(super) const ERROR_ORDER: f64 = 8.0;

    pub(super) fn new(size: usize) -> Self {
        Self {
            rates: std::array::from_fn(|_| vec![0.0; size]),
            dense: std::array::from_fn(|_| vec![0.0; size]),
            scratch: vec![0.0; size],
        }
    }

    /// Writes the state after the step, and returns its error in units of the tolerance.
    pub(super) fn attempt(
        &mut self,
        system: &mut Counted<impl System>,
        attempt: Attempt,
        end: &mut [f64],
    ) -> Result<f64> {
        let Coefficients { weights, fifth_order_error, third_order_error, .. } = &*COEFFICIENTS;
        self.rates[0].copy_from_slice(attempt.rates);
        for stage in 1..STAGES {
            self.evaluate(system, attempt.y, attempt.step, stage)?;
        }
        self.dense[0].fill(0.0);
        add_scaled(&mut self.dense[0], weights.iter().map(|w| w * attempt.step).zip(&self.rates));
        combine(end, attempt.y, [(1.0, &self.dense[0])]);
        let [fifth, third] = [fifth_order_error, third_order_error].map(|weights| {
            self.scratch.fill(0.0);
            add_scaled(&mut self.scratch, weights.iter().copied().zip(&self.rates));
            attempt.step * attempt.norm(self.scratch.iter().copied())
        });
        Ok(if fifth == 0.0 { 0.0 } else { fifth * (fifth / fifth.hypot(0.1 * third)) })
    }

    fn evaluate(
        &mut self,
        system: &mut Counted<impl System>,
        start: &[f64],
        step: f64,
        stage: usize,
    ) -> Result<()> {
        let factors = COEFFICIENTS.stages[stage][..stage].iter().map(|factor| factor * step);
        combine(&mut self.scratch, start, factors.zip(&self.rates));
        system.derivative(&self.scratch, &mut self.rates[stage])
    }

    /// Builds the interpolant of the last attempt, for three more evaluations.
    pub(super) fn prepare_interpolant(
        &mut self,
        system: &mut Counted<impl System>,
        start: &[f64],
        step: f64,
        end_rates: &[f64],
    ) -> Result<()> {
        self.rates[STAGES].copy_from_slice(end_rates);
        for stage in STAGES + 1..DENSE_STAGES {
            self.evaluate(system, start, step, stage)?;
        }
        self.dense[1..].iter_mut().for_each(|coefficient| coefficient.fill(0.0));
        let [change, first, second, rest @ ..] = &mut self.dense;
        add_scaled(first, [(step, &self.rates[0]), (-1.0, &*change)]);
        add_scaled(second, [(1.0, &*change), (-step, &self.rates[STAGES]), (-1.0, &*first)]);
        for (coefficient, weights) in rest.iter_mut().zip(&COEFFICIENTS.dense) {
            add_scaled(coefficient, weights.iter().map(|weight| weight * step).zip(&self.rates));
        }
        Ok(())
    }

    /// The state at a fraction of the step.
    pub(super) fn interpolate(&self, start: &[f64], fraction: f64, out: &mut [f64]) {
        let (done, left, size) = (fraction, 1.0 - fraction, out.len());
        let [a, b, c, d, e, f, g] = self.dense.each_ref().map(|vector| &vector[..size]);
        for (i, (out, start)) in out.iter_mut().zip(start).enumerate() {
            let high = d[i] + done * (e[i] + left * (f[i] + done * g[i]));
            *out = start + done * (a[i] + left * (b[i] + done * (c[i] + left * high)));
        }
    }
}
