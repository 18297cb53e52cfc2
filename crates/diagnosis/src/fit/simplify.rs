//! Reduces a set of changes to the least that the evidence needs, and finds its rivals.

use super::candidates::candidates;
use super::hypothesis::is_sweeping;
use super::{Change, Fit, Fitter, Scope};

/// The candidates that are fitted in the place of each change.
const RIVALS_TRIED: usize = 20;
/// How much worse a rival's score can be, and it still be listed: about three further values.
const RIVAL_MARGIN: f64 = 3.5;
/// Beside an unexplained rest, a change is named only if it is this many times as large.
const STANDS_OUT: f64 = 10.0;

/// The changes that are named.
pub(crate) struct Explanation {
    pub fit: Fit,
    /// For each change, others that account for the evidence as well in its place.
    pub rivals: Vec<Vec<Change>>,
}

/// Whether the first fit may give way to the second, which is simpler.
type Accept = fn(&Fit, &Fit) -> bool;

const FITS_BETTER: Accept = |old, new| new.fits && new.score < old.score;

/// Drops every change and every value that a fit does not need.
pub(super) fn prune(fitter: &Fitter, fit: Fit) -> Fit {
    let fit = drop_changes(fitter, fit, |_, simpler| simpler.fits);
    (0..fit.changes.len()).fold(fit, |fit, index| drop_values(fitter, fit, index, FITS_BETTER))
}

/// Of changes that leave something unexplained, those that are too large to be its shadow.
pub(crate) fn keep_what_stands_out(fitter: &Fitter, fit: Fit) -> Fit {
    let fit = drop_changes(fitter, fit, |old, simpler| simpler.misfit < STANDS_OUT * old.misfit);
    (0..fit.changes.len()).fold(fit, |fit, index| {
        // A value that is missed by less than half the rest only fits that rest.
        drop_values(fitter, fit, index, |old, new| new.misfit < 1.5 * old.misfit)
    })
}

/// Drops the least missed change for as long as that is acceptable.
fn drop_changes(fitter: &Fitter, mut fit: Fit, accept: Accept) -> Fit {
    loop {
        let simpler = (0..fit.changes.len()).map(|index| fitter.fit(fit.without(index)));
        let acceptable = simpler.filter(|simpler| accept(&fit, simpler));
        let Some(best) = acceptable.min_by(|a, b| a.score.total_cmp(&b.score)) else { return fit };
        fit = best;
    }
}

/// Holds as many of one change's values at zero as is acceptable.
fn drop_values(fitter: &Fitter, mut fit: Fit, index: usize, accept: Accept) -> Fit {
    let change = fit.changes[index].clone();
    if is_sweeping(&change) {
        return fit;
    }
    for &dropped in change.free.iter().rev() {
        let mut changes = fit.changes.clone();
        changes[index].values[dropped] = 0.0;
        changes[index].free.retain(|&value| value != dropped);
        let simpler = fitter.fit(changes);
        if accept(&fit, &simpler) {
            fit = simpler;
        }
    }
    fit
}

/// Puts the simplest equivalent in the place of each change, and lists the others.
pub(crate) fn explain(fitter: &Fitter, mut fit: Fit) -> Explanation {
    let mut rivals = vec![Vec::new(); fit.changes.len()];
    if !fit.fits || fit.changes.iter().any(is_sweeping) {
        return Explanation { fit, rivals };
    }
    let candidates = candidates(fitter);
    let mut index = 0;
    while index < fit.changes.len() {
        let mut options = replacements(fitter, &fit, index, &candidates);
        let best = options.remove(0);
        let pruned = drop_changes(fitter, best.clone(), |_, simpler| simpler.fits);
        if pruned.changes.len() < best.changes.len() {
            return explain(fitter, prune(fitter, pruned));
        }
        let close = options.into_iter().filter(|option| option.score < best.score + RIVAL_MARGIN);
        rivals[index] = close.map(|mut option| option.changes.swap_remove(index)).collect();
        fit = best;
        index += 1;
    }
    Explanation { fit, rivals }
}

/// The fit itself, and those that have another change at one index. The best comes first.
fn replacements(fitter: &Fitter, fit: &Fit, index: usize, candidates: &[Change]) -> Vec<Fit> {
    let others = fit.without(index);
    let mut ranked = fitter.rank(&others, candidates);
    // A rival must do most of the work of the change that it stands in for.
    ranked.retain(|(share, _)| *share < 0.5);
    ranked.truncate(RIVALS_TRIED);
    ranked.sort_by_key(|(_, change)| (change.values.len(), change.kind));
    let mut options = vec![fit.clone()];
    for (_, candidate) in ranked {
        // A narrower change of the same sort that is down to the noise leaves a wider one nothing.
        let covers = |option: &Fit| {
            let old = &option.changes[index];
            (old.kind.cause(), old.kind.site(), old.scope)
                == (candidate.kind.cause(), candidate.kind.site(), candidate.scope)
                && (old.kind == candidate.kind || old.values.len() < candidate.values.len())
                && option.misfit < 2.0 * fitter.evidence.noise
        };
        if options.iter().any(covers) {
            continue;
        }
        let option = fitter.fit_with(&others, index, candidate);
        if option.fits {
            options.push(drop_values(fitter, option, index, FITS_BETTER));
        }
    }
    // Scores that differ by less than a fraction of one value are a draw, which the
    // narrowest claim wins.
    let least = options.iter().map(|option| option.score).fold(f64::INFINITY, f64::min);
    options.sort_by_key(|option| {
        let Change { kind, scope, .. } = option.changes[index];
        (((option.score - least) / 0.4) as u64, scope == Scope::All, kind, scope)
    });
    options
}
