//! Finds what else accounts for the evidence, and names the simplest.

use super::candidates::candidates;
use super::simplify::{FITS_BETTER, drop_changes, drop_values, prune};
use super::{Change, Fit, Fitter, Kind, Scope};

/// The candidates that are fitted in the place of each change.
const RIVALS_TRIED: usize = 20;

/// How much worse a rival's score can be, and it still be listed: about three further values.
const RIVAL_MARGIN: f64 = 3.5;

/// The changes that are named.
pub(crate) struct Explanation {
    pub fit: Fit,
    /// For each change, others that account for the evidence as well in its place.
    pub rivals: Vec<Vec<Change>>,
    /// Sets of one or two changes that account for it as well as all the named ones together.
    pub other_accounts: Vec<Vec<Change>>,
}

/// Puts the simplest equivalent in the place of each change, and lists the others.
pub(crate) fn explain(fitter: &Fitter, mut fit: Fit) -> Explanation {
    let mut rivals = vec![Vec::new(); fit.changes.len()];
    if !fit.fits || fit.changes.iter().any(Change::is_sweeping) {
        return Explanation { fit, rivals, other_accounts: Vec::new() };
    }
    let candidates = candidates(fitter);
    let mut accounts = if is_tiny(fitter) && fit.complexity() > 2 {
        pairs(fitter, &candidates)
    } else {
        Vec::new()
    };
    accounts.sort_by(|a, b| a.score.total_cmp(&b.score));
    if let Some(simpler) = accounts.first().filter(|account| account.score < fit.score - 0.5) {
        (fit, rivals) = (simpler.clone(), vec![Vec::new(); simpler.changes.len()]);
    }
    for (index, rivals) in rivals.iter_mut().enumerate() {
        if fit.changes[index].scope == Scope::Each {
            continue;
        }
        let mut options = replacements(fitter, &fit, index, &candidates);
        let best = options.remove(0);
        let pruned = drop_changes(fitter, best.clone(), |_, simpler| simpler.fits);
        if pruned.changes.len() < best.changes.len() {
            return explain(fitter, prune(fitter, pruned));
        }
        let close = options.into_iter().filter(|option| option.score < best.score + RIVAL_MARGIN);
        *rivals = close.map(|mut option| option.changes.swap_remove(index)).collect();
        fit = best;
    }
    accounts.retain(|account| account.score < fit.score + RIVAL_MARGIN);
    Explanation { fit, rivals, other_accounts: accounts.into_iter().map(|it| it.changes).collect() }
}

/// Whether motion shows so few of the robot's parameters that two changes often equal another one or two.
pub(super) fn is_tiny(fitter: &Fitter) -> bool {
    fitter.evidence.dofs() <= 3
}

/// Sets of one or two changes that fit: about one for each two causes and places.
pub(super) fn pairs(fitter: &Fitter, candidates: &[Change]) -> Vec<Fit> {
    let mut candidates = candidates.to_vec();
    candidates.retain(|change| {
        matches!(change.scope, Scope::One(_)) && change.kind != Kind::WholeInertial
    });
    let mut accounts = Vec::new();
    for first in best_of_each_place(fitter.rank(&[], &candidates), 1.0) {
        let alone = fitter.fit_with(&[], 0, first);
        if alone.fits {
            accounts.push(prune(fitter, alone));
            continue;
        }
        let seconds = best_of_each_place(fitter.rank(&alone.changes, &candidates), 0.5);
        let both = seconds.into_iter().map(|second| fitter.fit_with(&alone.changes, 1, second));
        accounts.extend(both.filter(|fit| fit.fits).map(|fit| prune(fitter, fit)));
    }
    accounts.retain(|account| fitter.without_cancelling(account).is_none());
    accounts
}

/// Of the ranked candidates that leave less than a share, for each cause and place the best, and
/// the best of one value. Every kind of turn is kept, since its rank says little.
fn best_of_each_place(ranked: Vec<(f64, &Change)>, most: f64) -> Vec<&Change> {
    let key = |it: &Change| {
        (it.kind.cause(), it.scope, it.values.len() == 1, it.is_a_turn().then_some(it.kind))
    };
    let mut kept: Vec<&Change> = Vec::new();
    for (share, change) in ranked {
        if share < most && kept.iter().all(|earlier| key(earlier) != key(change)) {
            kept.push(change);
        }
    }
    kept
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
    // Scores that differ by less than a fraction of one value are a draw, which a round number
    // wins, and then the narrowest claim. But an importer that reads a thing one way does so
    // everywhere.
    let least = options.iter().map(|option| option.score).fold(f64::INFINITY, f64::min);
    options.sort_by_key(|option| {
        let Change { kind, scope, .. } = option.changes[index];
        (
            ((option.score - least) / 0.4) as u64,
            fitter.is_outlandish(&option.changes[index]),
            !option.changes[index].is_round(),
            (scope == Scope::All) != kind.is_a_habit(),
            kind,
            scope,
        )
    });
    options
}
