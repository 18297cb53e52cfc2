//! Fits the values of a set of changes, and ranks what to add to it.

use backend::Cause;
use model::mechanism::Builder;
use nalgebra::DVector;

use super::evidence::Neighbourhood;
use super::least_squares::Basis;
use super::{Change, Evidence, Kind, Scope};
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::tolerance::largest;

/// Each further change or value must cut the misfit by this share, or by more if the rows are few.
const PARSIMONY: f64 = 0.05;

/// With few rows, each value must cut the misfit by this over their number, since it can always
/// fit one of them.
const ROWS_PER_VALUE: f64 = 5.0;

/// A step or a restart that leaves more than this share of the misfit has stopped helping.
const STALLED: f64 = 0.9;

/// The complexity of an inertia of its own for every link. It is one mistake of an importer's,
/// however many values it takes.
pub(super) const SWEEPING: usize = 11;

/// A set of changes, and how well it accounts for the evidence.
#[derive(Debug, Clone)]
pub(crate) struct Fit {
    pub changes: Vec<Change>,
    /// The root mean square of the residual, in which 1 is the tolerance.
    pub misfit: f64,
    /// Whether every row is within tolerance.
    pub fits: bool,
    /// Complexity, and misfit in the same units. Lower is better.
    pub score: f64,
}

impl Fit {
    /// One for each change, and one for each value that was fitted.
    pub(crate) fn complexity(&self) -> usize {
        let of =
            |change: &Change| if is_sweeping(change) { SWEEPING } else { 1 + change.free.len() };
        self.changes.iter().map(of).sum()
    }

    /// The changes but one.
    pub(crate) fn without(&self, index: usize) -> Vec<Change> {
        let mut changes = self.changes.clone();
        changes.remove(index);
        changes
    }
}

/// Holds changes to the evidence.
pub(crate) struct Fitter<'a> {
    /// With names and shapes.
    pub file: &'a Builder,
    pub declared: &'a CandidateModel,
    pub evidence: &'a Evidence,
}

impl Fitter<'_> {
    pub(crate) fn model<'c>(
        &self,
        changes: impl IntoIterator<Item = &'c Change>,
    ) -> CandidateModel {
        let mut changes: Vec<&Change> = changes.into_iter().collect();
        changes.sort_by_key(|change| change.kind);
        let mut model = self.declared.clone();
        changes.into_iter().for_each(|change| change.apply(&mut model, self.file));
        model
    }

    pub(crate) fn residual(&self, changes: &[Change]) -> DVector<f64> {
        self.evidence.residual(&mut CandidateDynamics::new(self.model(changes)))
    }

    /// Judges changes with the values that they have.
    pub(crate) fn judge(&self, changes: Vec<Change>) -> Fit {
        let residual = self.residual(&changes);
        self.summarise(changes, &residual)
    }

    fn summarise(&self, changes: Vec<Change>, residual: &DVector<f64>) -> Fit {
        let rows = residual.len() as f64;
        let misfit = residual.norm() / rows.sqrt();
        let sound = misfit.is_finite()
            && !self.is_vacuous(&changes)
            && changes.iter().all(Change::is_possible);
        let misfit = if sound { misfit } else { f64::INFINITY };
        let fits = sound && largest(residual.iter().copied()) <= 1.0;
        let mut fit = Fit { changes, misfit, fits, score: 0.0 };
        fit.score = fit.complexity() as f64
            + misfit.hypot(self.evidence.noise).ln() / PARSIMONY.max(ROWS_PER_VALUE / rows);
        fit
    }

    /// No effort on no mass balances any motion at all.
    fn is_vacuous(&self, changes: &[Change]) -> bool {
        let has = |cause| changes.iter().any(|change| change.kind.cause() == cause);
        // A gain or a declared clamp under 2%, or a clamp at some hundredths of a micronewton, lets no effort through.
        let cancels_effort = |model: CandidateModel| {
            let drives = model.drives.iter();
            let gains = drives.map(|drive| drive.gain.abs().min(drive.effort_limit.abs() * 1e6));
            let joints = model.parts.joints().iter().zip(self.file.joints());
            let clamps = joints
                .filter_map(|(own, declared)| Some(own.effort_clamp? / declared.effort_clamp?));
            gains.chain(model.base.gains).chain(clamps).any(|gain| gain.abs() < 0.02)
        };
        has(Cause::Effort)
            && (has(Cause::Inertia) || has(Cause::Armature))
            && cancels_effort(self.model(changes))
    }

    /// Fits some changes with a further one at an index.
    pub(super) fn fit_with(&self, changes: &[Change], index: usize, added: &Change) -> Fit {
        let with = |added: Change| {
            let mut changes = changes.to_vec();
            changes.insert(index, added);
            self.fit(changes)
        };
        let fit = with(added.clone());
        if fit.fits || !matches!(added.kind, Kind::Tilt | Kind::Axis) {
            return fit;
        }
        // A turn out of a robot's plane has no effect to first order, so a fit cannot start at zero.
        let askew = with(Change { values: vec![0.03, 0.05, 0.04], ..added.clone() });
        if askew.misfit < STALLED * fit.misfit { askew } else { fit }
    }

    /// Fits the free values, by Gauss–Newton from those that they have.
    pub(crate) fn fit(&self, changes: Vec<Change>) -> Fit {
        // Linear values settle in one iteration, and a turn in under ten.
        const ITERATIONS: usize = 24;
        let mut here = Neighbourhood::of(self.model(&changes), self.evidence);
        let mut best = self.summarise(changes, &here.residual);
        for _ in 0..ITERATIONS {
            // So far under the noise, the start is exact already.
            if best.changes.iter().all(|change| change.free.is_empty())
                || best.misfit < 1e-3 * self.evidence.noise
            {
                break;
            }
            let steps = self.basis(&here, &best.changes).solve(-&here.residual);
            // A full step overshoots where a turn or a clamp makes the forces nonlinear.
            let improvement = [1.0, 0.3, 0.03].into_iter().find_map(|length| {
                let changes = moved(&best.changes, &steps, length);
                let there = Neighbourhood::of(self.model(&changes), self.evidence);
                (there.residual.norm() < here.residual.norm()).then_some((changes, there))
            });
            let Some((changes, there)) = improvement else { break };
            let settled = there.residual.norm() > STALLED * here.residual.norm();
            (best, here) = (self.summarise(changes, &there.residual), there);
            if settled || best.misfit < 0.1 * self.evidence.noise {
                break;
            }
        }
        best
    }

    /// Spans what small moves of the free values do to the residual.
    fn basis(&self, here: &Neighbourhood, changes: &[Change]) -> Basis {
        let (mut basis, noise) = (Basis::default(), self.evidence.round_off());
        for (index, change) in changes.iter().enumerate() {
            for nudged in nudges(change) {
                let others = changes[..index].iter().chain([&nudged]).chain(&changes[index + 1..]);
                let column = here.shift_to(self.model(others));
                basis.offer(column, &Basis::default(), noise, accuracy(change));
            }
        }
        basis
    }

    /// The candidates that would help beside some changes, each with the share of their misfit
    /// that it would leave, to first order. The most promising comes first.
    pub(super) fn rank<'c>(
        &self,
        changes: &[Change],
        candidates: &'c [Change],
    ) -> Vec<(f64, &'c Change)> {
        let here = Neighbourhood::of(self.model(changes), self.evidence);
        let (known, noise) = (self.basis(&here, changes), self.evidence.round_off());
        let mut left = here.residual.clone();
        known.project_out(&mut left);
        let present =
            |new: &Change| changes.iter().any(|old| (old.kind, old.scope) == (new.kind, new.scope));
        let mut ranked = Vec::new();
        for candidate in candidates.iter().filter(|candidate| !present(candidate)) {
            let shift_by =
                |added: &Change| here.shift_to(self.model(changes.iter().chain([added])));
            let mut shift = shift_by(candidate);
            let mut basis = Basis::default();
            for nudged in nudges(candidate) {
                basis.offer(shift_by(&nudged) - &shift, &known, noise, accuracy(candidate));
            }
            if shift.norm() > noise {
                known.project_out(&mut shift);
            }
            shift += &left;
            basis.project_out(&mut shift);
            let share = shift.norm() / left.norm();
            // Any column takes a percent or two of a residual by chance.
            if share < 0.98 {
                ranked.push((share, candidate));
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked
    }
}

/// The move of a value over which its effect is taken to be linear. The error of that
/// is as large, and round-off stays four decades under it.
fn nudge(value: f64) -> f64 {
    1e-6 * value.abs().max(1.0)
}

/// The relative error of the effect of a nudge. Forces are linear in a tensor, which matters where
/// every link's is fitted and their weights differ by many decades.
fn accuracy(change: &Change) -> f64 {
    if change.kind == Kind::Tensor && is_sweeping(change) { 1e-10 } else { 1e-5 }
}

/// The change with each free value nudged in turn.
fn nudges(change: &Change) -> impl Iterator<Item = Change> {
    change.free.iter().map(|&index| {
        let mut nudged = change.clone();
        nudged.values[index] += nudge(change.values[index]);
        nudged
    })
}

/// The changes with each free value moved by so many nudges, times a length.
fn moved(changes: &[Change], steps: &[f64], length: f64) -> Vec<Change> {
    let (mut changes, mut steps) = (changes.to_vec(), steps.iter());
    for Change { values, free, .. } in &mut changes {
        for (&index, step) in free.iter().zip(steps.by_ref()) {
            values[index] += length * step * nudge(values[index]);
        }
    }
    changes
}

/// Whether a change gives every link an inertia of its own.
pub(super) fn is_sweeping(change: &Change) -> bool {
    change.scope == Scope::Each && matches!(change.kind, Kind::Tensor | Kind::WholeInertial)
}
