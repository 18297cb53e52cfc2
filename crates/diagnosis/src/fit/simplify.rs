//! Reduces a set of changes to the least that the evidence needs.

use super::{Change, Fit, Fitter, Kind, Scope};

/// Beside an unexplained rest, a change is named only if it is this many times as large.
const STANDS_OUT: f64 = 10.0;

/// A value that is missed by less than half of an unexplained rest only fits that rest.
const AS_WELL: f64 = 1.5;

/// Whether the first fit may give way to the second, which is simpler.
type Accept = fn(&Fit, &Fit) -> bool;

pub(super) const FITS_BETTER: Accept = |old, new| new.fits && new.score < old.score;

/// Drops every change and every value that a fit does not need.
pub(super) fn prune(fitter: &Fitter, fit: Fit) -> Fit {
    let fit = drop_changes(fitter, fit, |_, simpler| simpler.fits);
    let fit =
        (0..fit.changes.len()).fold(fit, |fit, index| drop_values(fitter, fit, index, FITS_BETTER));
    // At one or two joints, a change at each is as simple, and can have rivals.
    let split = |change: &Change| {
        Some(change.parts(fitter.file))
            .filter(|parts| parts.len() <= 2)
            .unwrap_or_else(|| vec![change.clone()])
    };
    let split = fitter.judge(fit.changes.iter().flat_map(split).collect());
    if split.fits { split } else { fit }
}

/// Puts one default in the place of a value for each joint, where that fits.
pub(super) fn shared(fitter: &Fitter, fit: Fit) -> Fit {
    (0..fit.changes.len()).fold(fit, |fit, index| {
        let defaults: &[Kind] = match fit.changes[index].kind {
            _ if fit.changes[index].scope != Scope::Each => &[],
            Kind::Damping => &[Kind::Damping, Kind::DampingReplaced],
            Kind::Friction => &[Kind::Friction, Kind::FrictionReplaced],
            Kind::Armature => &[Kind::Armature, Kind::ArmatureScale],
            Kind::Spring => &[Kind::Spring, Kind::StiffnessScale],
            Kind::QuadraticDamping => &[Kind::QuadraticDamping],
            Kind::KpScale => &[Kind::KpScale],
            Kind::KdScale => &[Kind::KdScale],
            _ => &[],
        };
        let others = fit.without(index);
        let options = defaults.iter().map(|&kind| {
            fitter.fit_with(&others, index, &Change::new(kind, Scope::All, fitter.file))
        });
        // Beside an unexplained rest, a default need only do as well.
        let does = |option: &Fit| option.fits || !fit.fits && option.misfit < AS_WELL * fit.misfit;
        let simplest =
            options.filter(does).map(|option| drop_values(fitter, option, index, FITS_BETTER));
        simplest.reduce(Fit::or_better).unwrap_or(fit)
    })
}

/// Of changes that leave something unexplained, those that are possible, and too large to be its shadow.
pub(crate) fn keep_what_stands_out(fitter: &Fitter, fit: Fit) -> Fit {
    let fit = drop_changes(fitter, fit, |old, simpler| simpler.misfit < STANDS_OUT * old.misfit);
    let fit = (0..fit.changes.len()).fold(fit, |fit, index| {
        drop_values(fitter, fit, index, |old, new| new.misfit < AS_WELL * old.misfit)
    });
    let impossible = (0..fit.changes.len()).find(|&index| {
        !fitter.is_possible(&fit.changes) && fitter.is_possible(&fit.without(index))
    });
    let rest = match impossible {
        Some(index) => Some(fit.without(index)),
        None if !fitter.is_possible(&fit.changes) => Some(Vec::new()),
        None => fitter.without_cancelling(&fit),
    };
    rest.map_or(fit, |rest| keep_what_stands_out(fitter, fitter.fit(rest)))
}

/// Drops the least missed change for as long as that is acceptable.
pub(super) fn drop_changes(fitter: &Fitter, mut fit: Fit, accept: Accept) -> Fit {
    loop {
        let simpler = (0..fit.changes.len()).map(|index| fitter.fit(fit.without(index)));
        let acceptable = simpler.filter(|simpler| accept(&fit, simpler));
        let Some(best) = acceptable.min_by(|a, b| a.score.total_cmp(&b.score)) else { return fit };
        fit = best;
    }
}

/// Holds as many of one change's values at zero as is acceptable.
pub(super) fn drop_values(fitter: &Fitter, mut fit: Fit, index: usize, accept: Accept) -> Fit {
    let change = fit.changes[index].clone();
    if change.is_sweeping() {
        return fit;
    }
    for &dropped in change.free.iter().rev() {
        let mut changes = fit.changes.clone();
        let kept = changes[index].free.iter().copied().filter(|&value| value != dropped).collect();
        changes[index] = changes[index].with_only(kept);
        // One joint's value leaves the others' as they are, so no fit is needed to see it missed.
        if change.scope == Scope::Each
            && fitter.judge(changes.clone()).misfit
                > STANDS_OUT * fit.misfit.max(fitter.evidence.noise)
        {
            continue;
        }
        let simpler = fitter.fit(changes);
        if accept(&fit, &simpler) {
            fit = simpler;
        }
    }
    fit
}
