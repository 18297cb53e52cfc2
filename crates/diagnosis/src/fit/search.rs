//! Finds few changes that say what the dense fit says.

use backend::Cause;

use super::candidates::candidates;
use super::hypothesis::SWEEPING;
use super::regression::OF_JOINTS;
use super::rivals::{is_tiny, pairs};
use super::simplify::{prune, shared};
use super::{Change, Fit, Fitter, Kind, Regression, Scope, Site};

/// The most changes that are added to those of the dense fit. No importer that we know makes more
/// mistakes.
const DEPTH: usize = 6;

/// The most changes that the dense fit is given beside its own.
const MOST_NONLINEAR: usize = 3;

/// A further change must leave at most this share of the misfit, which fitting noise never does.
const PROGRESS: f64 = 0.8;

/// The best account of the evidence that could be found. It may not fit.
pub(crate) fn search(fitter: &Fitter, dense: Regression) -> Fit {
    let dofs = fitter.evidence.dofs();
    // The cost of a step grows with the square of the robot's size, and the doubt between
    // candidates shrinks.
    let search =
        Search { fitter, candidates: candidates(fitter), width: if dofs <= 12 { 3 } else { 1 } };

    let mut best = if dense.fits { search.summary_of(&dense) } else { fitter.judge(Vec::new()) };
    // With so few joints, the dense fit can pass off a nonlinear change as several linear ones.
    if !best.fits || is_tiny(fitter) && !dense.beside_bodies(false).is_empty() {
        best = best.or_better(search.without_a_start());
    }
    if !best.fits && is_tiny(fitter) {
        best = pairs(fitter, &search.candidates).into_iter().fold(best, Fit::or_better);
    }
    if !best.fits && !dense.fits {
        best = best.or_better(search.summary_of(&search.extended(dense)));
    }
    while let Some(simpler) = search.merged(&best) {
        best = simpler;
    }
    best
}

struct Search<'a> {
    fitter: &'a Fitter<'a>,
    candidates: Vec<Change>,
    /// The sets of changes that are kept at each depth.
    width: usize,
}

impl Search<'_> {
    /// Keeps what the dense fit found at the joints, and seeks the least that is wrong with the bodies.
    fn summary_of(&self, dense: &Regression) -> Fit {
        let (fitter, start) = (self.fitter, self.fitter.fit(dense.beside_bodies(true)));
        let masses =
            [Kind::Mass, Kind::Density].into_iter().find_map(|kind| self.pursue(&start, kind));
        let mut best = match masses {
            // The search from the declared model has been made.
            None if start.changes.is_empty() && !dense.fits => start,
            Some(masses) if !is_tiny(fitter) && masses.changes.len() <= start.changes.len() + 2 => {
                masses
            }
            masses => {
                // Where many joints differ, many bodies may too, and a wide search would only be slow.
                let width = if start.complexity() > SWEEPING { 1 } else { self.width };
                masses
                    .into_iter()
                    .fold(self.grow(start.clone(), &self.candidates, width), Fit::or_better)
            }
        };
        // An importer that recomputes inertias changes every link, each in its own way.
        if let Some(bodies) = &dense.of_bodies {
            for (bodies, is_last_resort) in
                [(Change::of_every_tensor(fitter.file), false), (bodies.clone(), true)]
            {
                let of_links = best.changes.iter().filter(|it| it.kind.cause() == Cause::Inertia);
                let is_long =
                    of_links.map(|change| 1 + change.free.len()).sum::<usize>() > SWEEPING;
                if !best.fits || is_long && !is_last_resort {
                    let swept = fitter.fit([dense.beside_bodies(false), vec![bodies]].concat());
                    best = best.or_better(if swept.fits { prune(fitter, swept) } else { swept });
                }
            }
        }
        shared(fitter, best)
    }

    /// If a value of one kind for each link is all that a start lacks, the few links that need it.
    fn pursue(&self, start: &Fit, kind: Kind) -> Option<Fit> {
        let fitter = self.fitter;
        let every = [Change::new(kind, Scope::Each, fitter.file)];
        let share = fitter.rank(&start.changes, &every).first()?.0;
        // A first step is exact only to the error of its nudges.
        if start.fits || share > 1e-4 && !fitter.evidence.could_allow(share * start.misfit) {
            return None;
        }
        let mut candidates = self.candidates.clone();
        candidates.retain(|change| change.kind == kind && change.scope != Scope::All);
        let mut changes = start.changes.clone();
        // Links that stand close together act alike, so a wrong one may be taken first, and dropped.
        for _ in 0..2 * DEPTH {
            changes.push(fitter.rank(&changes, &candidates).first()?.1.clone());
            let fit = fitter.fit(changes);
            if fit.fits {
                // Mass that has moved to the next link largely cancels, and is real.
                return Some(prune(fitter, fit));
            }
            changes = fit.changes;
        }
        None
    }

    /// From the declared model, for what the forces are not linear in.
    fn without_a_start(&self) -> Fit {
        let (fitter, candidates) = (self.fitter, &self.candidates);
        let mut best = self.grow(fitter.judge(Vec::new()), candidates, self.width);
        // Link damping is in proportion to the inertia, so a default shows as one only beside the
        // right inertia, which the search may have passed over for its equal.
        if best.changes.len() > 1 && best.changes.iter().any(|change| change.kind == Kind::Drag) {
            let start = fitter.fit(vec![Change::new(Kind::EvenDrag, Scope::All, fitter.file)]);
            best = best.or_better(self.grow(start, candidates, self.width));
        }
        let damps_links =
            best.changes.iter().any(|it| matches!(it.kind, Kind::Drag | Kind::EvenDrag));
        if Regression::has_bodies(fitter)
            && (!best.fits || damps_links && best.complexity() > SWEEPING)
        {
            let beside: Vec<Change> =
                candidates.iter().filter(|it| goes_with_any_tensors(it)).cloned().collect();
            best = best.or_better(self.grow(
                fitter.fit(vec![Change::of_every_tensor(fitter.file)]),
                &beside,
                1,
            ));
        }
        best
    }

    /// The dense fit, with the nonlinear changes that help it most.
    fn extended(&self, mut dense: Regression) -> Regression {
        let nonlinear: Vec<Change> =
            self.candidates.iter().filter(|it| is_beyond_regression(it)).cloned().collect();
        for _ in 0..MOST_NONLINEAR {
            let mut ranked = self.fitter.rank(&dense.changes(), &nonlinear);
            // A change with more values must do clearly more.
            let cost =
                |(share, change): &(f64, &Change)| share * 1.5_f64.powi(change.free.len() as i32);
            ranked.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
            let mut options =
                ranked.iter().take(2).map(|(_, added)| dense.with(self.fitter, added));
            let helps = |option: &Regression| {
                option.misfit < PROGRESS * dense.misfit
                    && self.fitter.is_plausible(&option.changes())
            };
            let Some(better) = options.find(helps) else { break };
            dense = better;
            if dense.fits {
                break;
            }
        }
        dense
    }

    /// A better fit with one change in the place of two, which an early wrong choice can have hidden.
    fn merged(&self, fit: &Fit) -> Option<Fit> {
        let pairs = fit.pairs().filter(|&(first, second, _)| {
            let scopes = [first, second].map(|index| fit.changes[index].scope);
            fit.fits && !scopes.contains(&Scope::Each) && scopes != [Scope::All; 2]
        });
        pairs
            .flat_map(|(_, _, rest)| self.children(&self.fitter.fit(rest), &self.candidates, 2))
            .filter(|option| option.fits)
            .filter_map(|option| self.pruned(option))
            // Half a value: simpler for real, and not by a last digit of the misfit.
            .find(|option| option.score < fit.score - 0.5)
    }

    /// `None` if it rests on two changes that undo each other.
    fn pruned(&self, fit: Fit) -> Option<Fit> {
        Some(prune(self.fitter, fit)).filter(|fit| self.fitter.without_cancelling(fit).is_none())
    }

    /// A beam search that keeps `width` sets of changes at each depth.
    fn grow(&self, start: Fit, candidates: &[Change], width: usize) -> Fit {
        let mut best = if start.fits { prune(self.fitter, start.clone()) } else { start.clone() };
        let mut beam = vec![start];
        for _ in 0..DEPTH {
            // A set is only worth growing while it could end simpler than one that already fits.
            beam.retain(|fit| {
                !fit.fits && (!best.fits || fit.complexity() + 2 < best.complexity())
            });
            let mut grown: Vec<Fit> =
                beam.iter().flat_map(|fit| self.children(fit, candidates, width)).collect();
            grown.sort_by(|a, b| a.score.total_cmp(&b.score));
            // Sets that leave the same misfit are one explanation under two names.
            grown.dedup_by(|a, b| !a.fits && (a.misfit / b.misfit - 1.0).abs() < 1e-3);
            let (fitting, mut rest): (Vec<Fit>, Vec<Fit>) =
                grown.into_iter().partition(|fit| fit.fits);
            let pruned = fitting.into_iter().take(width).filter_map(|fit| self.pruned(fit));
            best = pruned.chain(rest.first().cloned()).fold(best, Fit::or_better);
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
    fn children(&self, parent: &Fit, candidates: &[Change], width: usize) -> Vec<Fit> {
        let fitter = self.fitter;
        let fitted = |&(_, added): &(f64, &Change)| {
            fitter.fit_with(&parent.changes, parent.changes.len(), added)
        };
        // Defaults are few and likely, so they are tried before all else is ranked.
        let defaults: Vec<Change> =
            candidates.iter().filter(|change| change.scope == Scope::All).cloned().collect();
        let ranked = fitter.rank(&parent.changes, &defaults);
        let likely = ranked
            .iter()
            .take(3)
            .filter(|(share, _)| fitter.evidence.could_allow(share * parent.misfit));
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
}

fn goes_with_any_tensors(change: &Change) -> bool {
    match change.kind {
        Kind::DefaultMass | Kind::ShapeMass => change.scope == Scope::All,
        Kind::OriginIgnored | Kind::AxisFlipped | Kind::AxisNotNormalised => true,
        kind if kind.site() == Site::Link => {
            kind.cause() == Cause::Damping && change.scope == Scope::All
        }
        kind => kind.cause() != Cause::Kinematics,
    }
}

/// A gain on every effort is left out too: it moves a robot just as a scale on all else does.
fn is_beyond_regression(change: &Change) -> bool {
    match change.kind {
        Kind::Gain => matches!(change.scope, Scope::One(_)),
        Kind::DampingReplaced | Kind::FrictionReplaced => false,
        kind => {
            !OF_JOINTS.contains(&kind)
                && !matches!(kind.cause(), Cause::Inertia | Cause::Armature | Cause::Spring)
        }
    }
}
