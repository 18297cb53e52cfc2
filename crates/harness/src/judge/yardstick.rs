//! What textbook schemes make of a motion at its step. No engine has a say in it.

use analytic::ReferenceError;
use analytic::recurrence::Scheme;
use backend::Precision;
use model::{Motion, States};
use rayon::prelude::*;

use super::distance::{self, Quantity, Sizes};
use super::truth::Truth;
use crate::experiment::{Experiment, Textbook};

/// An engine may be this many times as far from the truth as the textbook is.
pub(crate) const MARGIN: f64 = 3.0;

/// A tolerance past this share of the motion's range would be a check that cannot fail.
pub(crate) const WIDEST_SHARE: f64 = 0.03;

/// Explicit damping is unstable once the step times the damping rate passes this.
pub(crate) const STABILITY_LIMIT: f64 = 2.0;

pub(crate) struct Yardstick {
    /// Each scheme's states.
    pub(crate) motions: Vec<(Scheme, States)>,
    /// The last sample that a derived tolerance covers. At 0 it covers none.
    pub(crate) horizon: usize,
    /// The schemes' largest errors up to the horizon.
    pub(crate) errors: Sizes,
    /// For each freedom, whether both the truth and the schemes leave it where it is.
    pub(crate) still: Vec<bool>,
    /// The largest range of any angle, and of any length, that is not still.
    pub(crate) range: Sizes,
    /// How fast a still hinge would speed up, in rad/s², if its load's lever were off by the
    /// load's whole distance from the origin. Rounding the geometry gives ε times that.
    pub(crate) imbalance: f64,
    /// λmax(M⁻¹B) at the start, in 1/s.
    pub(crate) damping_rate: f64,
}

impl Yardstick {
    pub(crate) fn new(truth: &Truth) -> Result<Self, ReferenceError> {
        let experiment = &truth.experiment;
        let damping_rate = experiment.dynamics().fastest_damping_rate(&experiment.initial)?;
        let motions: Vec<(Scheme, States)> = stable_schemes(experiment, damping_rate)
            .into_par_iter()
            .map(|scheme| (scheme, Textbook::record(experiment, scheme, experiment.last_sample())))
            .collect();
        let still = still_freedoms(truth, &motions);
        let mut range = Sizes::default();
        for (index, freedom) in truth.freedoms.iter().enumerate().filter(|(i, _)| !still[*i]) {
            let size = truth.ranges[index].max(f64::MIN_POSITIVE);
            range.raise(Quantity::position(freedom.motion), size);
        }
        let errors: Vec<Vec<Sizes>> =
            motions.iter().map(|(_, states)| truth.errors(states, &[])).collect();
        let (horizon, errors) = horizon(truth, &errors, &range);
        let imbalance = imbalance(experiment, &still);
        Ok(Self { motions, horizon, errors, imbalance, still, range, damping_rate })
    }
}

fn stable_schemes(experiment: &Experiment, damping_rate: f64) -> Vec<Scheme> {
    let stiff = experiment.clock().timestep() * damping_rate >= STABILITY_LIMIT;
    let floating = experiment.initial.base.is_some();
    let mut schemes = Scheme::distinct(Scheme::YARDSTICK, &experiment.tree, floating);
    schemes.retain(|scheme| !stiff || scheme.damps_implicitly());
    // Holding a boat's force over a step is an error of its own, which Euler's can partly cancel.
    schemes.extend(experiment.is_boat().then_some(Scheme::RungeKutta4));
    schemes
}

fn still_freedoms(truth: &Truth, motions: &[(Scheme, States)]) -> Vec<bool> {
    let last = truth.experiment.last_sample();
    let floor = truth.round_off(Quantity::Still, last, Precision::F64);
    let mut still: Vec<bool> = truth.ranges.iter().map(|range| *range <= floor).collect();
    if still.contains(&true) {
        let rows =
            motions.iter().flat_map(|(_, states)| states.rows().zip(truth.solution.states.rows()));
        for (row, true_row) in rows {
            let moves = distance::displacements(&truth.freedoms, row, true_row);
            still.iter_mut().zip(moves).for_each(|(still, moved)| *still &= moved.abs() <= floor);
        }
    }
    still
}

fn imbalance(experiment: &Experiment, still: &[bool]) -> f64 {
    let Experiment { tree, initial, gravity, .. } = experiment;
    let first_joint = still.len() - tree.joints.len();
    if !still[first_joint..].contains(&true) {
        return 0.0;
    }
    let poses = tree.poses(initial.base.unwrap_or_default().world_from_base(), &initial.positions);
    let masses =
        tree.bodies.iter().zip(&poses).map(|(body, pose)| body.mass_properties.transformed(pose));
    let mut loads: Vec<f64> =
        masses.map(|body| body.mass * gravity.norm() * body.center_of_mass.norm()).collect();
    let inertias = experiment.dynamics().mass_matrix(initial).diagonal();
    let mut fastest: f64 = 0.0;
    for (index, joint) in tree.joints.iter().enumerate().rev() {
        loads[joint.parent] += loads[index + 1];
        if still[first_joint + index] && joint.motion == Motion::Turn {
            fastest = fastest.max(loads[index + 1] / inertias[first_joint + index]);
        }
    }
    fastest
}

/// The last sample at which the tolerance is narrow beside the motion, and the errors up to it.
fn horizon(truth: &Truth, errors: &[Vec<Sizes>], range: &Sizes) -> (usize, Sizes) {
    let mut worst = Sizes::default();
    for sample in 1..=truth.experiment.last_sample() {
        let here = errors.iter().map(|errors| *errors.get(sample).unwrap_or(&Sizes::INFINITE));
        let next = here.fold(worst, Sizes::max);
        let too_wide = |quantity| {
            let tolerance = MARGIN * (next[quantity] + truth.own_error(quantity, sample));
            range[quantity] > 0.0 && tolerance > WIDEST_SHARE * range[quantity]
        };
        if too_wide(Quantity::Angle) || too_wide(Quantity::Length) || next == Sizes::INFINITE {
            return (sample - 1, worst);
        }
        worst = next;
    }
    (truth.experiment.last_sample(), worst)
}
