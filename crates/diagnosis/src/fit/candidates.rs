//! Every change that is worth trying on a robot.

use model::Robot;

use super::{Change, Evidence, Fitter, Kind, Scope, Site, Story};

pub(crate) const STORIES: [Story; 5] = [
    Story::RotationIgnored,
    Story::ProductsDropped,
    Story::ProductsNegated,
    Story::CenterIgnored,
    Story::FromShape,
];
const PERMUTATIONS: [[usize; 3]; 5] = [[0, 2, 1], [1, 0, 2], [2, 1, 0], [1, 2, 0], [2, 0, 1]];

/// Tried at each place alone.
const LOCAL: &[Kind] = &[
    Kind::GravityScale,
    Kind::GravityTurned,
    Kind::Gravity,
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
const PER_JOINT: &[Kind] = &[Kind::Damping, Kind::Friction, Kind::Armature, Kind::Gain];

/// The changes to try, each with the values from which its fit starts.
pub(super) fn candidates(fitter: &Fitter) -> Vec<Change> {
    let robot = fitter.file;
    let floating = fitter.declared.floating_base;
    let stories = STORIES.map(Kind::Story);
    let permutations = PERMUTATIONS.map(|order| Kind::Story(Story::AxesPermuted(order)));
    let mut changes = Vec::new();
    for &kind in [LOCAL, LOCAL_OR_DEFAULT, &stories, &permutations].concat().iter() {
        let places = kind.site().places(robot).into_iter();
        let places = places.filter(|_| floating || kind.site() != Site::Base);
        changes.extend(places.map(|place| Change::new(kind, Scope::One(place), robot)));
    }
    let defaults = [LOCAL_OR_DEFAULT, DEFAULT, &stories].concat();
    changes.extend(defaults.into_iter().map(|kind| Change::new(kind, Scope::All, robot)));
    if robot.moving_joints().count() > 2 {
        changes.extend(PER_JOINT.iter().map(|&kind| Change::new(kind, Scope::Each, robot)));
    }
    changes.extend(clamps(robot, fitter.evidence));
    changes
}

/// A clamp has no effect above the efforts that were tried, so its fit starts from among them.
fn clamps(robot: &Robot, evidence: &Evidence) -> Vec<Change> {
    let mut clamps = Vec::new();
    for (slot, joint) in Site::MovingJoint.places(robot).into_iter().enumerate() {
        let mut efforts: Vec<f64> =
            evidence.samples.iter().map(|sample| sample.input.efforts[slot].abs()).collect();
        efforts.sort_by(f64::total_cmp);
        for limit in [efforts[efforts.len() / 3], 0.99 * efforts[efforts.len() - 1]] {
            clamps.push(Change {
                values: vec![limit],
                ..Change::new(Kind::Clamp, Scope::One(joint), robot)
            });
        }
    }
    clamps
}
