//! One dense fit of all that the forces are linear in, with an uncertainty for each value.
//!
//! Every body has its ten inertial parameters, and every joint its rotor, damper, friction, spring
//! and gains. What this says of a joint holds whatever is wrong with the bodies, so it tells the
//! search where to start, however many things differ.

use super::evidence::Neighbourhood;
use super::hypothesis::{moved, nudge};
use super::{Change, Fitter, Kind, Scope, Site};
use crate::candidate::CandidateModel;

/// Each has a value of its own at every joint that it suits.
pub(super) const OF_JOINTS: [Kind; 7] = [
    Kind::Damping,
    Kind::Friction,
    Kind::QuadraticDamping,
    Kind::KpScale,
    Kind::KdScale,
    Kind::Armature,
    Kind::Spring,
];

/// The time of a fit grows with the cube of the number of bodies, and is some seconds for this many.
/// A larger robot's bodies are left to the search.
const MOST_BODIES: usize = 80;

/// A value is real from this many standard deviations, which chance gives to none of some hundreds.
const SIGNIFICANT: f64 = 6.0;

/// A value is confounded if the others make it this many times less certain than it is alone.
const CONFOUNDED: f64 = 100.0;

/// The forces are linear but for clamps, and round-off leaves a first step some 1e-12 of the misfit.
const REFINEMENTS: usize = 3;

/// What the evidence says of one value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Evident {
    /// It is as declared, as nearly as matters.
    Absent,
    Present,
    /// Other values can stand in for it, as a link's inertia can for the rotor of the first joint.
    Confounded,
}

/// The dense fit.
pub(crate) struct Regression {
    /// Changes that the forces are not linear in, which were fitted with the rest.
    pub(super) nonlinear: Vec<Change>,
    /// One for each of [`OF_JOINTS`] that the robot has, with what is evident of each free value.
    of_joints: Vec<(Change, Vec<Evident>)>,
    pub(super) of_bodies: Option<Change>,
    /// As for a [`Fit`](super::Fit).
    pub misfit: f64,
    /// Whether every row is within tolerance.
    pub fits: bool,
}

impl Regression {
    /// Beside some changes that the forces are not linear in.
    pub(crate) fn of(fitter: &Fitter, nonlinear: &[Change]) -> Self {
        let file = fitter.file;
        let mut changes: Vec<Change> =
            OF_JOINTS.map(|kind| Change::where_it_suits(kind, file)).into();
        changes.extend(
            Self::has_bodies(fitter).then(|| Change::new(Kind::BodyInertia, Scope::Each, file)),
        );
        changes.extend_from_slice(nonlinear);
        Self::from_start(fitter, changes)
    }

    /// Whether a robot is small enough for each of its bodies to be fitted.
    pub(super) fn has_bodies(fitter: &Fitter) -> bool {
        Site::Body.places(fitter.file).len() <= MOST_BODIES
    }

    /// The same with one more nonlinear change, which is fitted first.
    pub(super) fn with(&self, fitter: &Fitter, added: &Change) -> Self {
        let changes = self.changes();
        Self::from_start(fitter, fitter.fit_with(&changes, changes.len(), added).changes)
    }

    fn from_start(fitter: &Fitter, mut changes: Vec<Change>) -> Self {
        let evidence = fitter.evidence;
        let here = Neighbourhood::of(fitter.model(&changes), evidence);
        let columns = fitter.columns(&here, &changes);
        let reaches: Vec<f64> = columns.iter().map(|column| evidence.excess(column)).collect();
        let (basis, start) =
            (fitter.span(&changes, columns, here.residual.norm()), changes.clone());
        let (mut residual, mut steps) = (here.residual, vec![0.0; reaches.len()]);
        for _ in 0..REFINEMENTS {
            let further: Vec<f64> =
                basis.solve(-&residual).iter().zip(&steps).map(|(new, old)| new + old).collect();
            let there = moved(&start, &further, 1.0);
            let left = fitter.residual(&there);
            if left.norm() < residual.norm() {
                (changes, residual, steps) = (there, left, further);
            }
        }
        let misfit = residual.norm() / (residual.len() as f64).sqrt();
        let scatter = SIGNIFICANT * misfit.max(evidence.noise);
        let mut of_values = basis.deviations().into_iter().zip(reaches);
        let others = changes.split_off(OF_JOINTS.len());
        let judged = changes.into_iter().zip(&start).map(|(change, start)| {
            let evident =
                change.free.iter().zip(of_values.by_ref()).map(|(&index, (deviation, reach))| {
                    // In nudges, of which one moves the residual by `reach` times what is allowed.
                    let (size, doubt) =
                        (change.values[index].abs() / nudge(start, index), scatter * deviation);
                    match (size > doubt && size * reach > 0.5, deviation * reach > CONFOUNDED) {
                        (true, _) => Evident::Present,
                        (false, true) => Evident::Confounded,
                        (false, false) => Evident::Absent,
                    }
                });
            let evident = evident.collect();
            (change, evident)
        });
        let (of_bodies, nonlinear): (Vec<_>, _) = others.into_iter().partition(Change::is_sweeping);
        Self {
            nonlinear,
            of_joints: judged.collect(),
            of_bodies: of_bodies.into_iter().next(),
            misfit,
            fits: evidence.excess(&residual) <= 1.0,
        }
    }

    /// All of it.
    pub(super) fn changes(&self) -> Vec<Change> {
        let of_joints = self.of_joints.iter().map(|(change, _)| change);
        of_joints.chain(&self.of_bodies).chain(&self.nonlinear).cloned().collect()
    }

    /// The nonlinear changes, and those at joints that are real. A kind that is real at any joint
    /// is likely at the confounded ones too, where it can be measured once the bodies are known.
    pub(super) fn beside_bodies(&self, with_confounded: bool) -> Vec<Change> {
        let real = self.of_joints.iter().filter_map(|(change, evident)| {
            let arity = change.kind.arity();
            // A spring's first value is its stiffness, which decides for both.
            let places = || change.free.chunks(arity).zip(evident.chunks(arity).map(|it| it[0]));
            let counts = |evident| {
                evident == Evident::Present || with_confounded && evident == Evident::Confounded
            };
            let free = places().filter(|place| counts(place.1)).flat_map(|place| place.0).copied();
            places()
                .any(|place| place.1 == Evident::Present)
                .then(|| change.with_only(free.collect()))
        });
        real.chain(self.nonlinear.iter().cloned()).collect()
    }

    /// A model that moves as the engine does, to choose further samples by. Its bodies need not be
    /// the engine's.
    pub(crate) fn model(&self, fitter: &Fitter) -> CandidateModel {
        let mut changes = self.beside_bodies(true);
        changes.extend(self.of_bodies.clone());
        fitter.possible_model(&changes)
    }
}
