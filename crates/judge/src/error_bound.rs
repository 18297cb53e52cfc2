//! What textbook schemes make of a motion at its step. No engine has a say in it.

use analytic::ReferenceError;

use analytic::recurrence::Scheme;
use backend::Precision;
use model::{Feature, Mechanism, Motion, States};
use rayon::prelude::*;

use crate::Experiment;
use crate::distance::{self, Quantity, Sizes};
use crate::textbook::Textbook;
use crate::truth::Truth;

/// An engine may be this many times as far from the truth as the textbook is.
pub(crate) const MARGIN: f64 = 3.0;

/// A tolerance past this share of the motion's range would be a check that cannot fail.
pub(crate) const WIDEST_SHARE: f64 = 0.03;

/// λmax(M⁻¹B), where B holds the joints' damping and kd, or the highest natural frequency of their
/// springs and kp if that is more. In 1/s.
#[derive(Clone, Copy)]
pub(crate) struct DampingRate(pub(crate) f64);

impl DampingRate {
    /// What to call the forces that set it.
    pub(crate) fn source(mechanism: &Mechanism) -> &'static str {
        if is_sprung(mechanism) { "damping, spring or gain" } else { "damping" }
    }

    /// The step from which explicit damping is unstable, in s.
    pub(crate) fn stable_step(self) -> f64 {
        2.0 / self.0
    }

    pub(crate) fn is_stiff_at(self, timestep: f64) -> bool {
        timestep >= self.stable_step()
    }
}

/// The largest error of each quantity, and the index of the scheme that made it.
#[derive(Clone, Copy, Default)]
struct Worst {
    errors: Sizes,
    schemes: [Option<u8>; Quantity::COUNT],
}

impl Worst {
    fn raise(&mut self, errors: &Sizes, scheme: Option<u8>) {
        for quantity in Quantity::ALL {
            if errors[quantity] > self.errors[quantity] {
                (self.errors[quantity], self.schemes[quantity as usize]) =
                    (errors[quantity], scheme);
            }
        }
    }
}

pub(crate) struct IntegratorErrorBound {
    /// Each scheme's states.
    pub(crate) motions: Vec<(Scheme, States)>,
    /// The last sample that a derived tolerance covers. At 0 it covers none.
    pub(crate) horizon: usize,
    /// For each sample up to the horizon, the largest errors so far.
    worst: Vec<Worst>,
    /// For each dof, whether both the truth and the schemes leave it where it is.
    pub(crate) still: Vec<bool>,
    /// The largest range of any angle, and of any length, that is not still.
    pub(crate) range: Sizes,
    /// How fast a still hinge would speed up, in rad/s², if its load's lever were off by the
    /// load's whole distance from the origin. Rounding the geometry gives ε times that.
    pub(crate) imbalance: f64,
    /// At the start.
    pub(crate) damping_rate: DampingRate,
}

impl IntegratorErrorBound {
    /// A stretch of a motion is given the `range` of the whole.
    pub(crate) fn new(truth: &Truth, range: Option<Sizes>) -> Result<Self, ReferenceError> {
        let experiment = &truth.experiment;
        let last = experiment.last_sample();
        let damping_rate = DampingRate(experiment.dynamics().stiffest_rate(experiment.start())?);
        let motions: Vec<(Scheme, States)> = stable_schemes(experiment, damping_rate)
            .into_par_iter()
            .map(|scheme| (scheme, Textbook::new(experiment, scheme).record(experiment, last)))
            .collect();
        let still = still_dofs(truth, &motions);
        let range = range.unwrap_or_else(|| moving_range(truth, &still));
        let errors: Vec<Vec<Sizes>> =
            motions.iter().map(|(_, states)| truth.errors(states, &[])).collect();
        let worst = up_to_horizon(truth, &errors, &range);
        let (horizon, imbalance) = (worst.len() - 1, imbalance(experiment, &still));
        Ok(Self { motions, horizon, worst, imbalance, still, range, damping_rate })
    }

    /// A quantity's largest error up to a sample inside the horizon, and the scheme that made it.
    /// `None` is [`half_a_step_late`], or no error at all.
    pub(crate) fn worst(&self, quantity: Quantity, sample: usize) -> (f64, Option<Scheme>) {
        let Worst { errors, schemes } = self.worst[sample];
        let scheme = schemes[quantity as usize].map(|index| self.motions[usize::from(index)].0);
        (errors[quantity], scheme)
    }
}

fn moving_range(truth: &Truth, still: &[bool]) -> Sizes {
    let mut range = Sizes::default();
    for (dof, motion) in truth.experiment.mechanism().motions().enumerate().filter(|m| !still[m.0])
    {
        range.raise(Quantity::position(motion), truth.ranges[dof].max(f64::MIN_POSITIVE));
    }
    range
}

/// Whether it has springs, servos or general actuators.
pub(crate) fn is_sprung(mechanism: &Mechanism) -> bool {
    mechanism.has(Feature::Springs) || mechanism.takes_targets()
}

fn stable_schemes(experiment: &Experiment, damping_rate: DampingRate) -> Vec<Scheme> {
    let (timestep, mut dynamics) = (experiment.clock().timestep(), experiment.dynamics());
    let mut schemes = Scheme::distinct_on(Scheme::YARDSTICK, experiment.mechanism());
    // Damping and stiffness together are stable up to 0.6 of the step that either allows.
    if damping_rate.is_stiff_at(2.0 * timestep) {
        schemes.retain(|scheme| {
            let rate = dynamics
                .fastest_rate(experiment.start(), |joint| scheme.explicit_gain(joint, timestep));
            rate.is_ok_and(|rate| !DampingRate(rate).is_stiff_at(timestep))
        });
    }
    // Holding a force that depends on the state over a step is an error of its own, which Euler's can partly cancel.
    schemes.extend((!experiment.system.is_open_loop()).then_some(Scheme::RungeKutta4));
    schemes
}

fn still_dofs(truth: &Truth, motions: &[(Scheme, States)]) -> Vec<bool> {
    let last = truth.experiment.last_sample();
    let floor = truth.round_off(Quantity::Still, last, Precision::F64);
    let mut still: Vec<bool> = truth.ranges.iter().map(|range| *range <= floor).collect();
    if still.contains(&true) {
        let rows =
            motions.iter().flat_map(|(_, states)| states.rows().zip(truth.solution.states.rows()));
        for (row, true_row) in rows {
            let moves = truth.solution.states.coordinates().difference(true_row, row);
            still.iter_mut().zip(moves).for_each(|(still, moved)| *still &= moved.abs() <= floor);
        }
    }
    still
}

fn imbalance(experiment: &Experiment, still: &[bool]) -> f64 {
    let (mechanism, initial) = (experiment.mechanism(), experiment.start());
    let gravity = experiment.setting().gravity;
    let first_joint = mechanism.coordinates().joint_dofs().start;
    if !still[first_joint..].contains(&true) {
        return 0.0;
    }
    let poses = mechanism.poses(initial);
    let bodies = mechanism.bodies().iter().zip(&poses);
    let masses = bodies.map(|(body, pose)| body.mass_properties.transformed(pose));
    let mut loads: Vec<f64> =
        masses.map(|body| body.mass * gravity.norm() * body.center_of_mass.norm()).collect();
    let inertias = experiment.dynamics().mass_matrix(initial).diagonal();
    let mut fastest: f64 = 0.0;
    for (index, joint) in mechanism.joints().iter().enumerate().rev() {
        loads[joint.parent] += loads[index + 1];
        if still[first_joint + index] && joint.motion() == Motion::Turn {
            fastest = fastest.max(loads[index + 1] / inertias[first_joint + index]);
        }
    }
    fastest
}

/// The errors of velocities that are true, but for half a step later or earlier.
///
/// Euler's velocities can be right to second order, as from rest. That is luck, which a solver that
/// takes substeps does not share. A jump within one step is no steady acceleration, and is left out.
fn half_a_step_late(truth: &Truth, sample: usize) -> Sizes {
    let (experiment, states) = (&truth.experiment, &truth.solution.states);
    let change = |to: usize| {
        let steps = experiment.step_of(to) - experiment.step_of(to - 1);
        distance::between(experiment.mechanism(), states.row(to - 1), states.row(to))
            .times(0.5 / steps as f64)
    };
    let (before, after) = (change(sample), change((sample + 1).min(experiment.last_sample())));
    let mut errors = Sizes::default();
    for quantity in [Quantity::AngularVelocity, Quantity::LinearVelocity] {
        errors[quantity] = before[quantity].min(after[quantity]);
    }
    errors
}

/// The largest errors so far, at each sample for as long as the tolerance is narrow beside the motion.
fn up_to_horizon(truth: &Truth, errors: &[Vec<Sizes>], range: &Sizes) -> Vec<Worst> {
    let mut so_far = vec![Worst::default()];
    for sample in 1..=truth.experiment.last_sample() {
        let mut worst = so_far[sample - 1];
        for (scheme, errors) in (0..).zip(errors) {
            worst.raise(errors.get(sample).unwrap_or(&Sizes::INFINITE), Some(scheme));
        }
        worst.raise(&half_a_step_late(truth, sample), None);
        let too_wide = |quantity| {
            let tolerance = MARGIN * (worst.errors[quantity] + truth.own_error(quantity, sample));
            range[quantity] > 0.0 && tolerance > WIDEST_SHARE * range[quantity]
        };
        if too_wide(Quantity::Angle)
            || too_wide(Quantity::Length)
            || worst.errors == Sizes::INFINITE
        {
            break;
        }
        so_far.push(worst);
    }
    so_far
}
