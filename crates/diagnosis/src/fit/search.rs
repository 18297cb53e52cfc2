//! Adds changes one at a time until the residual is round-off.

use backend::Cause;

use super::candidates::candidates;
use super::hypothesis::SWEEPING;
use super::simplify::prune;
use super::{Change, Fit, Fitter, Kind, Scope, Site};

/// The most changes that are tried together. No importer that we know makes more mistakes.
const DEPTH: usize = 6;
/// A further change must leave at most this share of the misfit, which fitting noise never does.
const PROGRESS: f64 = 0.8;

/// The best account of the evidence that could be found. It may not fit.
pub(crate) fn search(fitter: &Fitter) -> Fit {
    let candidates = candidates(fitter);
    // The cost of a step grows with the square of the robot's size, and the doubt between
    // candidates shrinks.
    let width = if fitter.evidence.samples[0].accelerations.len() <= 12 { 3 } else { 1 };
    let mut best = grow(fitter, fitter.judge(Vec::new()), &candidates, width);
    while let Some(simpler) = merged(fitter, &best, &candidates) {
        best = simpler;
    }
    // Link damping is in proportion to the inertia, so a default shows as one only beside the
    // right inertia, which the search may have passed over for its equal.
    if best.changes.len() > 1 && best.changes.iter().any(|change| change.kind == Kind::Drag) {
        let start = fitter.fit(vec![Change::new(Kind::EvenDrag, Scope::All, fitter.file)]);
        best = better(best, grow(fitter, start, &candidates, width));
    }
    // An importer that recomputes inertias changes every link, each in its own way.
    let beside_inertia: Vec<Change> =
        candidates.into_iter().filter(goes_with_any_inertia).collect();
    for kind in [Kind::Tensor, Kind::WholeInertial] {
        if !best.fits || kind == Kind::Tensor && best.complexity() > SWEEPING {
            let start = fitter.fit(vec![Change::new(kind, Scope::Each, fitter.file)]);
            best = better(best, grow(fitter, start, &beside_inertia, 1));
        }
    }
    best
}

/// A better fit with one change in the place of two, which an early wrong choice can have hidden.
fn merged(fitter: &Fitter, fit: &Fit, candidates: &[Change]) -> Option<Fit> {
    let count = if fit.fits && fit.changes.len() > 2 { fit.changes.len() } else { 0 };
    let is_local = |index: usize| fit.changes[index].scope != Scope::All;
    let pairs = (0..count).flat_map(|second| (0..second).map(move |first| (first, second)));
    let pairs = pairs.filter(|&(first, second)| is_local(first) || is_local(second));
    let options = pairs.flat_map(|(first, second)| {
        let mut rest = fit.without(second);
        rest.remove(first);
        children(fitter, &fitter.fit(rest), candidates, 2)
    });
    options
        .filter(|option| option.fits)
        .map(|option| prune(fitter, option))
        // Half a value: simpler for real, and not by a last digit of the misfit.
        .find(|option| option.score < fit.score - 0.5)
}

fn goes_with_any_inertia(change: &Change) -> bool {
    match change.kind {
        Kind::DefaultMass | Kind::ShapeMass => change.scope == Scope::All,
        Kind::OriginIgnored | Kind::AxisFlipped => true,
        kind if kind.site() == Site::Link => {
            kind.cause() == Cause::Damping && change.scope == Scope::All
        }
        kind => kind.cause() != Cause::Kinematics,
    }
}

/// One that fits beats any that does not.
fn better(first: Fit, second: Fit) -> Fit {
    if (!second.fits, second.score) < (!first.fits, first.score) { second } else { first }
}

/// A beam search that keeps `width` sets of changes at each depth.
fn grow(fitter: &Fitter, start: Fit, candidates: &[Change], width: usize) -> Fit {
    let mut best = if start.fits { prune(fitter, start.clone()) } else { start.clone() };
    let mut beam = vec![start];
    for _ in 0..DEPTH {
        // A set is only worth growing while it could end simpler than one that already fits.
        beam.retain(|fit| !fit.fits && (!best.fits || fit.complexity() + 2 < best.complexity()));
        let mut grown: Vec<Fit> =
            beam.iter().flat_map(|fit| children(fitter, fit, candidates, width)).collect();
        grown.sort_by(|a, b| a.score.total_cmp(&b.score));
        // Sets that leave the same misfit are one explanation under two names.
        grown.dedup_by(|a, b| !a.fits && (a.misfit / b.misfit - 1.0).abs() < 1e-3);
        let (fitting, mut rest): (Vec<Fit>, Vec<Fit>) = grown.into_iter().partition(|fit| fit.fits);
        let pruned = fitting.into_iter().take(width).map(|fit| prune(fitter, fit));
        best = pruned.chain(rest.first().cloned()).fold(best, better);
        // A change with many values can take part of two causes, so the simplest set stays in too.
        let simplest = (0..rest.len())
            .min_by_key(|&index| rest[index].complexity().max(2 * rest[index].changes.len()));
        if let Some(simplest) = simplest.filter(|&index| index >= width && width > 1) {
            rest.swap(width - 1, simplest);
        }
        rest.truncate(width);
        beam = rest;
    }
    best
}

/// A set of changes with each of its most promising additions, fitted.
fn children(fitter: &Fitter, parent: &Fit, candidates: &[Change], width: usize) -> Vec<Fit> {
    let fitted = |&(_, added): &(f64, &Change)| {
        fitter.fit_with(&parent.changes, parent.changes.len(), added)
    };
    // Defaults are few and likely, so they are tried before all else is ranked.
    let defaults: Vec<Change> =
        candidates.iter().filter(|change| change.scope == Scope::All).cloned().collect();
    let ranked = fitter.rank(&parent.changes, &defaults);
    let likely = ranked.iter().take(3).filter(|(share, _)| share * parent.misfit < 1.0);
    let fitting: Vec<Fit> = likely.map(fitted).filter(|fit| fit.fits).collect();
    if !fitting.is_empty() {
        return fitting;
    }
    let ranked = fitter.rank(&parent.changes, candidates);
    let simple = ranked.iter().skip(2 * width).filter(|(_, change)| change.free.len() <= 1);
    let promising = ranked.iter().take(2 * width).chain(simple.take(width));
    let helps = |child: &Fit| child.fits || child.misfit < PROGRESS * parent.misfit;
    promising.map(fitted).filter(helps).collect()
}
