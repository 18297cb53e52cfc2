//! Fits the values of a set of changes, and ranks what to add to it.

use model::mechanism::Builder;
use nalgebra::DVector;

use super::evidence::Neighbourhood;
use super::least_squares::Basis;
use super::{Change, Evidence, Kind};
use crate::candidate::{CandidateDynamics, CandidateModel};

/// Each further change or value must cut the misfit by this share, or by more if the rows are few.
const PARSIMONY: f64 = 0.05;

/// With few rows, each value must cut the misfit by this over their number, since it can always
/// fit one of them.
const ROWS_PER_VALUE: f64 = 5.0;

/// A step or a restart that leaves more than this share of the misfit has stopped helping.
const STALLED: f64 = 0.9;

/// The complexity of an inertia of its own for every body. It is one mistake of an importer's,
/// however many values it takes.
pub(super) const SWEEPING: usize = 11;

/// A set of changes, and how well it accounts for the evidence.
#[derive(Debug, Clone)]
pub(crate) struct Fit {
    pub changes: Vec<Change>,
    /// The root mean square of the residual, in which 1 is the tolerance.
    pub misfit: f64,
    /// Whether it is physically possible, and every row is within tolerance.
    pub fits: bool,
    /// Complexity, and misfit in the same units. Lower is better.
    pub score: f64,
}

impl Fit {
    /// One for each change, and one for each value that was fitted.
    pub(crate) fn complexity(&self) -> usize {
        let of =
            |change: &Change| if change.is_sweeping() { SWEEPING } else { 1 + change.free.len() };
        self.changes.iter().map(of).sum()
    }

    /// The changes but one.
    pub(crate) fn without(&self, index: usize) -> Vec<Change> {
        let mut changes = self.changes.clone();
        changes.remove(index);
        changes
    }

    /// One that fits beats any that does not.
    pub(super) fn or_better(self, other: Self) -> Self {
        if (!other.fits, other.score) < (!self.fits, self.score) { other } else { self }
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
        let within = self.evidence.excess(residual) <= 1.0;
        // On its way to a fit a value may be impossible, for as long as something else is missing.
        let sound = misfit.is_finite()
            && self.is_plausible(&changes)
            && (!within || self.is_possible(&changes));
        let misfit = if sound { misfit } else { f64::INFINITY };
        let mut fit = Fit { changes, misfit, fits: sound && within, score: 0.0 };
        fit.score = fit.complexity() as f64
            + misfit.hypot(self.evidence.noise).ln() / PARSIMONY.max(ROWS_PER_VALUE / rows);
        fit
    }

    /// Fits some changes with a further one at an index.
    pub(super) fn fit_with(&self, changes: &[Change], index: usize, added: &Change) -> Fit {
        let with = |added: Change| {
            let mut changes = changes.to_vec();
            changes.insert(index, added);
            self.fit(changes)
        };
        added.other_starts().fold(with(added.clone()), |best, start| {
            let again = (!best.fits).then(|| with(start));
            again.filter(|again| again.misfit < STALLED * best.misfit).unwrap_or(best)
        })
    }

    /// Fits the free values, by Gauss–Newton from those that they have.
    pub(crate) fn fit(&self, changes: Vec<Change>) -> Fit {
        // Linear values settle in one iteration, and a turn in under ten.
        const ITERATIONS: usize = 24;
        let (mut changes, noise) = (changes, self.evidence.noise);
        let mut here = Neighbourhood::of(self.model(&changes), self.evidence);
        let misfit = |at: &Neighbourhood| at.residual.norm() / (at.residual.len() as f64).sqrt();
        for _ in 0..ITERATIONS {
            // So far under the noise, the start is exact already.
            if changes.iter().all(|change| change.free.is_empty()) || misfit(&here) < 1e-3 * noise {
                break;
            }
            let columns = self.columns(&here, &changes);
            let steps = self.span(&changes, columns, here.residual.norm()).solve(-&here.residual);
            // A full step overshoots where a turn or a clamp makes the forces nonlinear.
            let improvement = [1.0, 0.3, 0.03].into_iter().find_map(|length| {
                let changes = moved(&changes, &steps, length);
                let there = Neighbourhood::of(self.model(&changes), self.evidence);
                (misfit(&there) < misfit(&here)).then_some((changes, there, length))
            });
            let Some((better, there, length)) = improvement else { break };
            let settled = misfit(&there) > (1.0 - (1.0 - STALLED) * length) * misfit(&here);
            (changes, here) = (better, there);
            if settled || misfit(&here) < 0.1 * noise {
                break;
            }
        }
        self.summarise(changes, &here.residual)
    }

    /// What a nudge of each free value does to the residual.
    pub(super) fn columns(&self, here: &Neighbourhood, changes: &[Change]) -> Vec<DVector<f64>> {
        let mut columns = Vec::new();
        for (index, change) in changes.iter().enumerate() {
            let shift_by = |nudged: Change| {
                let others = changes[..index].iter().chain([&nudged]).chain(&changes[index + 1..]);
                here.shift_to(self.model(others))
            };
            for (ahead, behind) in nudges(change, 1.0).zip(nudges(change, -1.0)) {
                // The effect of a small turn can be all curvature, which a nudge one way takes for a slope.
                let column = shift_by(ahead);
                columns.push(if change.is_a_turn() {
                    (column - shift_by(behind)) / 2.0
                } else {
                    column
                });
            }
        }
        columns
    }

    /// Spans the columns of some changes. Two sorts of value get a row of their own, which holds them
    /// loosely in place. Motion shows only some combinations of the bodies' parameters, and the
    /// others should stay as declared. And a radian more of a turn costs `turn_cost` of residual, as
    /// in Levenberg's method, or a fit would leap along what the turn barely changes.
    pub(super) fn span(
        &self,
        changes: &[Change],
        columns: Vec<DVector<f64>>,
        turn_cost: f64,
    ) -> Basis {
        let cost = |change: &Change| match change.is_a_turn() {
            true => turn_cost,
            false => f64::from(change.is_sweeping()),
        };
        let holds = changes
            .iter()
            .flat_map(|it| it.free.iter().map(move |&index| cost(it) * nudge(it, index)));
        let holds: Vec<f64> = holds.collect();
        let (mut row, noise) = (self.evidence.sizes.len(), self.evidence.round_off());
        let mut basis = Basis::new(row + holds.iter().filter(|&&hold| hold > 0.0).count());
        for (hold, column) in holds.into_iter().zip(columns) {
            if hold > 0.0 {
                let mut column = basis.padded(column);
                (column[row], row) = (hold, row + 1);
                basis.offer(column, None, 0.0, 0.0);
            } else {
                basis.offer(column, None, noise, NUDGE_ERROR);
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
        let (known, noise) =
            (self.span(changes, self.columns(&here, changes), 0.0), self.evidence.round_off());
        let left = known.remainder(here.residual.clone());
        let present =
            |new: &Change| changes.iter().any(|old| (old.kind, old.scope) == (new.kind, new.scope));
        let mut ranked = Vec::new();
        for candidate in candidates.iter().filter(|candidate| !present(candidate)) {
            let shift_by =
                |added: &Change| here.shift_to(self.model(changes.iter().chain([added])));
            let (shift, mut basis) = (shift_by(candidate), known.beside());
            for nudged in nudges(candidate, 1.0) {
                basis.offer(shift_by(&nudged) - &shift, Some(&known), noise, NUDGE_ERROR);
            }
            let start =
                if shift.norm() > noise { known.remainder(shift) + &left } else { left.clone() };
            let share = basis.remainder(start).norm() / left.norm();
            // Any column takes a percent or two of a residual by chance.
            if share < 0.98 {
                ranked.push((share, candidate));
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked
    }
}

/// The relative error of the effect of a nudge, with a margin of ten.
const NUDGE_ERROR: f64 = 1e-5;

/// The move of a value over which its effect is taken to be linear. The error of that is as large,
/// and round-off stays four decades under it. Where the forces are linear, a long move has less.
pub(super) fn nudge(change: &Change, index: usize) -> f64 {
    match change.kind {
        Kind::BodyInertia => 1e-2,
        _ => 1e-6 * change.values[index].abs().max(1.0),
    }
}

/// The change with each free value nudged in turn.
fn nudges(change: &Change, sign: f64) -> impl Iterator<Item = Change> {
    change.free.iter().map(move |&index| {
        let mut nudged = change.clone();
        nudged.values[index] += sign * nudge(change, index);
        nudged
    })
}

/// The changes with each free value moved by so many nudges, times a length.
pub(super) fn moved(changes: &[Change], steps: &[f64], length: f64) -> Vec<Change> {
    let (mut moved, mut steps) = (changes.to_vec(), steps.iter());
    for (change, moved) in changes.iter().zip(&mut moved) {
        for (&index, step) in change.free.iter().zip(steps.by_ref()) {
            moved.values[index] += length * step * nudge(change, index);
        }
    }
    moved
}
