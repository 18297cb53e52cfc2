//! Every change that is worth trying on a robot.

use model::mechanism::Builder;
use model::{Feature, Motion};

use super::ImporterMistake::*;
use super::{Change, Evidence, Fitter, ImporterMistake, Kind, Scope, Site};
use crate::joint_load::Load;

pub(crate) const MISTAKES: [ImporterMistake; 6] =
    [RotationIgnored, WeldTurnIgnored, ProductsDropped, ProductsNegated, CenterIgnored, FromShape];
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
    Kind::AxisNotNormalised,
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
const DEFAULT: &[Kind] = &[
    Kind::DampingReplaced,
    Kind::FrictionReplaced,
    Kind::LoadFriction(Load::Force),
    Kind::LoadFriction(Load::Unresisted),
    Kind::ShapeMass,
    Kind::ClampAtLimit,
];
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
    // With no two joints of a sort, a value for all of them is only a value for each.
    let count =
        |motion| parts.joints().iter().filter(|it| it.moves() && it.motion() == motion).count();
    let has_twins = count(Motion::Turn) > 1 || count(Motion::Slide) > 1;
    let alike = LOCAL_OR_DEFAULT
        .iter()
        .filter(|kind| has_twins || kind.site() != Site::MovingJoint || kind.arity() == 0);
    let defaults = alike.chain(DEFAULT).chain(&mistakes).copied();
    changes.extend(defaults.map(|kind| Change::new(kind, Scope::All, parts)));
    // For one or two joints, a change at each is as simple.
    if Site::MovingJoint.places(parts).len() > 2 {
        changes.extend(PER_JOINT.iter().map(|&kind| Change::new(kind, Scope::Each, parts)));
    }
    changes.extend(thresholds(parts, fitter.evidence));
    // Only a small robot is likely to lie in a plane.
    if fitter.evidence.dofs() <= 12 {
        let askew: Vec<Change> = changes.iter().filter_map(|it| it.other_starts().next()).collect();
        changes.extend(askew);
    }
    changes.retain(|it| it.targets(parts).iter().any(|target| it.kind.suits(parts, target.0)));
    changes
}

/// A clamp has no effect above the efforts that were tried, nor creep under the speeds, so their
/// fits start from among those.
fn thresholds(parts: &Builder, evidence: &Evidence) -> Vec<Change> {
    let mut changes = Vec::new();
    for (slot, joint) in Site::MovingJoint.places(parts).into_iter().enumerate() {
        let efforts =
            evidence.samples.iter().map(|sample| sample.input.efforts[slot].abs()).collect();
        let speeds =
            evidence.samples.iter().map(|sample| sample.state.velocities[slot].abs()).collect();
        for (kind, sizes, ranks) in
            [(Kind::Clamp, efforts, &[0.0, 0.33, 1.0][..]), (Kind::Creep, speeds, &[0.7])]
        {
            let mut sizes: Vec<f64> = sizes;
            sizes.sort_by(f64::total_cmp);
            changes.extend(ranks.iter().map(|rank| {
                let start = 0.99 * sizes[(rank * (sizes.len() - 1) as f64) as usize];
                Change { values: vec![start], ..Change::new(kind, Scope::One(joint), parts) }
            }));
        }
    }
    changes
}
