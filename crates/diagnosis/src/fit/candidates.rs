//! Every change that is worth trying on a robot.

use model::Feature;
use model::mechanism::Builder;

use super::ImporterMistake::*;
use super::{Change, Evidence, Fitter, ImporterMistake, Kind, Scope, Site};

pub(crate) const MISTAKES: [ImporterMistake; 5] =
    [RotationIgnored, ProductsDropped, ProductsNegated, CenterIgnored, FromShape];
const PERMUTATIONS: [[usize; 3]; 5] = [[0, 2, 1], [1, 0, 2], [2, 1, 0], [1, 2, 0], [2, 0, 1]];

/// Tried at each place alone.
const LOCAL: &[Kind] = &[
    Kind::GravityScale,
    Kind::GravityTurned,
    Kind::Gravity,
    Kind::Weightless,
    Kind::SpringPosition,
    Kind::TargetOffset,
    Kind::BaseDamping,
    Kind::WrenchGain,
    Kind::ForcePoint,
    Kind::Mass,
    Kind::Center,
    Kind::Moments,
    Kind::Tensor,
    Kind::WholeInertial,
    Kind::AxisFlipped,
    Kind::OriginIgnored,
    Kind::Axis,
    Kind::Shift,
    Kind::Tilt,
];
/// Tried at each place alone, and everywhere alike.
const LOCAL_OR_DEFAULT: &[Kind] = &[
    Kind::Applied(Feature::Armature),
    Kind::Applied(Feature::Springs),
    Kind::Applied(Feature::GravityCompensation),
    Kind::ArmatureScale,
    Kind::StiffnessScale,
    Kind::KpScale,
    Kind::KdScale,
    Kind::Spring,
    Kind::TargetVelocityIgnored,
    Kind::ServoClampedAlone,
    Kind::DriveClampIgnored,
    Kind::DriveClampScale,
    Kind::Damping,
    Kind::QuadraticDamping,
    Kind::Friction,
    Kind::NoGrip,
    Kind::Armature,
    Kind::Gain,
    Kind::BoundingBox,
    Kind::DefaultMass,
    Kind::Density,
    Kind::InertiaScale,
    Kind::EvenDrag,
    Kind::Drag,
];
/// Tried only everywhere alike.
const DEFAULT: &[Kind] =
    &[Kind::DampingReplaced, Kind::FrictionReplaced, Kind::ShapeMass, Kind::ClampAtLimit];
/// Tried with a value for every joint at once.
const PER_JOINT: &[Kind] = &[
    Kind::Damping,
    Kind::Friction,
    Kind::Armature,
    Kind::Gain,
    Kind::ArmatureScale,
    Kind::StiffnessScale,
    Kind::KpScale,
    Kind::KdScale,
];

/// The changes to try, each with the values from which its fit starts.
pub(super) fn candidates(fitter: &Fitter) -> Vec<Change> {
    let parts = fitter.file;
    let floating = parts.floating_base;
    let mistakes = MISTAKES.map(Kind::Mistake);
    let permutations = PERMUTATIONS.map(|order| Kind::Mistake(AxesPermuted(order)));
    let mut changes = Vec::new();
    for &kind in [LOCAL, LOCAL_OR_DEFAULT, &mistakes, &permutations].concat().iter() {
        let places = kind.site().places(parts).into_iter();
        let places = places.filter(|_| floating || kind.site() != Site::Base);
        changes.extend(places.map(|place| Change::new(kind, Scope::One(place), parts)));
    }
    let defaults = [LOCAL_OR_DEFAULT, DEFAULT, &mistakes].concat();
    changes.extend(defaults.into_iter().map(|kind| Change::new(kind, Scope::All, parts)));
    // For one or two joints, a change at each is as simple.
    if Site::MovingJoint.places(parts).len() > 2 {
        changes.extend(PER_JOINT.iter().map(|&kind| Change::new(kind, Scope::Each, parts)));
    }
    changes.extend(clamps(parts, fitter.evidence));
    changes.retain(|it| it.targets(parts).iter().any(|target| it.kind.suits(parts, target.0)));
    changes
}

/// A clamp has no effect above the efforts that were tried, so its fit starts from among them.
fn clamps(parts: &Builder, evidence: &Evidence) -> Vec<Change> {
    let mut clamps = Vec::new();
    for (slot, joint) in Site::MovingJoint.places(parts).into_iter().enumerate() {
        let mut efforts: Vec<f64> =
            evidence.samples.iter().map(|sample| sample.input.efforts[slot].abs()).collect();
        efforts.sort_by(f64::total_cmp);
        for limit in [efforts[efforts.len() / 3], 0.99 * efforts[efforts.len() - 1]] {
            let clamp = Change::new(Kind::Clamp, Scope::One(joint), parts);
            clamps.push(Change { values: vec![limit], ..clamp });
        }
    }
    clamps
}
