//! One difference, with its values, and what it does to a model.

use model::mechanism::Builder;
use model::{Inertial, Motion};
use nalgebra::{Isometry3, Matrix3, UnitQuaternion, UnitVector3, Vector3};

use super::inertials::changed_inertial;
use super::{Kind, Site};
use crate::candidate::CandidateModel;

/// Where a change acts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    One(usize),
    /// Everywhere with the same values, as a default does. Joints that turn share one set, and
    /// those that slide another.
    All,
    /// Everywhere, with values of its own for each place.
    Each,
}

/// One difference between an engine's model and the file.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Change {
    pub kind: Kind,
    pub scope: Scope,
    pub values: Vec<f64>,
    /// The indices of the values that are fitted. The others are zero.
    pub free: Vec<usize>,
}

impl Change {
    /// With every value zero and free.
    pub(crate) fn new(kind: Kind, scope: Scope, parts: &Builder) -> Self {
        let sets = match (scope, kind.site()) {
            (Scope::Each, site) => site.places(parts).len(),
            (Scope::All, Site::MovingJoint) => 2,
            _ => 1,
        };
        let count = sets * kind.arity();
        Self { kind, scope, values: vec![0.0; count], free: (0..count).collect() }
    }

    /// With values of its own at each joint that has what it changes.
    pub(super) fn where_it_suits(kind: Kind, parts: &Builder) -> Self {
        let (every, places) = (Self::new(kind, Scope::Each, parts), kind.site().places(parts));
        let suits = |&index: &usize| kind.suits(parts, places[index / kind.arity()]);
        every.with_only(every.free.iter().copied().filter(suits).collect())
    }

    /// Gives every body a tensor of its own, and leaves the masses where they are.
    pub(super) fn of_every_tensor(parts: &Builder) -> Self {
        let every = Self::new(Kind::BodyInertia, Scope::Each, parts);
        every.with_only(
            every.free.iter().copied().filter(|index| index % every.kind.arity() >= 4).collect(),
        )
    }

    /// The same with only these values free, and the others zero.
    pub(super) fn with_only(&self, free: Vec<usize>) -> Self {
        let mut values = vec![0.0; self.values.len()];
        free.iter().for_each(|&index| values[index] = self.values[index]);
        Self { values, free, ..*self }
    }

    /// Whether it gives every body an inertia of its own.
    pub(crate) fn is_sweeping(&self) -> bool {
        self.kind == Kind::BodyInertia
    }

    /// A change with a value of its own for each place is one for each place that has any.
    pub(crate) fn parts(&self, parts: &Builder) -> Vec<Self> {
        if self.scope != Scope::Each || self.is_sweeping() {
            return vec![self.clone()];
        }
        let arity = self.kind.arity();
        let part = |(order, (place, values)): (usize, (usize, &[f64]))| {
            let free =
                self.free.iter().filter(|&index| index / arity == order).map(|index| index % arity);
            Self {
                kind: self.kind,
                scope: Scope::One(place),
                values: values.to_vec(),
                free: free.collect(),
            }
        };
        self.targets(parts)
            .into_iter()
            .enumerate()
            .map(part)
            .filter(|part| !part.free.is_empty())
            .collect()
    }

    /// Whether its one value has one digit, as a default does. Chance rarely gives that.
    pub(super) fn is_round(&self) -> bool {
        let [index] = self.free[..] else { return false };
        let size = self.values[index].abs();
        let digit = size / 10_f64.powf(size.log10().floor());
        (digit - digit.round()).abs() < 2e-4 * digit
    }

    pub(super) fn is_a_turn(&self) -> bool {
        matches!(self.kind, Kind::Axis | Kind::Tilt)
    }

    /// Where else a fit may start. A turn out of a robot's plane has no effect to first order, so
    /// no fit leaves zero in that direction.
    pub(super) fn other_starts(&self) -> impl Iterator<Item = Self> {
        const ASKEW: [[f64; 3]; 2] = [[0.03, 0.05, 0.04], [0.25, -0.2, 0.15]];
        let starts = ASKEW.into_iter().filter(|_| self.is_a_turn());
        starts.map(|turn| Self { values: turn[..self.values.len()].to_vec(), ..self.clone() })
    }

    /// Each place that it acts on, with its values there.
    pub(crate) fn targets(&self, parts: &Builder) -> Vec<(usize, &[f64])> {
        let (site, arity) = (self.kind.site(), self.kind.arity());
        if let Scope::One(place) = self.scope {
            return vec![(place, &self.values)];
        }
        let target = |(order, place): (usize, usize)| {
            let slides =
                site == Site::MovingJoint && parts.joints()[place].motion() == Motion::Slide;
            let set = if self.scope == Scope::Each { order } else { usize::from(slides) };
            (place, &self.values[set * arity..][..arity])
        };
        site.places(parts).into_iter().enumerate().map(target).collect()
    }

    /// `file` is the robot as declared, with its shapes.
    pub(crate) fn apply(&self, model: &mut CandidateModel, file: &Builder) {
        for (place, values) in self.targets(file) {
            apply_at(self.kind, place, values, model, file);
        }
    }
}

/// Makes a change of some kind at one place.
fn apply_at(kind: Kind, place: usize, values: &[f64], model: &mut CandidateModel, file: &Builder) {
    let vector = || Vector3::from_column_slice(values);
    let turn = || UnitQuaternion::from_scaled_axis(vector());
    let joints = model.parts.joints_mut();
    match kind {
        Kind::GravityScale => model.gravity *= 1.0 + values[0],
        Kind::GravityTurned => model.gravity = turn() * model.gravity,
        Kind::Gravity => model.gravity += vector(),
        Kind::DampingReplaced => joints[place].damping = values[0],
        Kind::FrictionReplaced => joints[place].friction = values[0],
        Kind::Damping => joints[place].damping += values[0],
        Kind::Friction => joints[place].friction += values[0],
        Kind::QuadraticDamping => model.drives[place].quadratic_damping += values[0],
        Kind::NoGrip => model.drives[place].grips = joints[place].friction == 0.0,
        Kind::Creep => model.drives[place].creep_speed = values[0].abs(),
        Kind::LoadFriction(load) => model.drives[place].load_friction[load as usize] += values[0],
        Kind::Armature => joints[place].armature += values[0],
        Kind::Applied(feature) => {
            for declaration in
                file.declarations.iter().filter(|it| (it.feature(), it.part) == (feature, place))
            {
                // One that is impossible changes nothing.
                model.parts.apply(declaration).ok();
            }
        }
        Kind::Weightless => model.parts.links_mut()[place].gravity_compensation += values[0],
        Kind::ArmatureScale => joints[place].armature *= 1.0 + values[0],
        Kind::StiffnessScale => joints[place].stiffness *= 1.0 + values[0],
        Kind::KpScale => joints[place].kp *= 1.0 + values[0],
        Kind::KdScale => joints[place].kd *= 1.0 + values[0],
        Kind::SpringPosition => joints[place].spring_position += values[0],
        Kind::Spring => {
            joints[place].stiffness += values[0];
            model.drives[place].preload += values[1];
        }
        Kind::TargetOffset => model.drives[place].target_offset += values[0],
        Kind::TargetVelocityIgnored => {
            model.drives[place].tracks_velocity = joints[place].kd == 0.0
        }
        Kind::ServoClampedAlone => {
            model.drives[place].bypasses_clamp = joints[place].effort_clamp.is_some()
        }
        Kind::DriveClampIgnored => joints[place].effort_clamp = None,
        Kind::DriveClampScale => {
            joints[place].effort_clamp.iter_mut().for_each(|limit| *limit *= 1.0 + values[0])
        }
        Kind::Gain => model.drives[place].gain *= 1.0 + values[0],
        Kind::Clamp => model.drives[place].effort_limit = values[0],
        Kind::ClampAtLimit => {
            model.drives[place].effort_limit = joints[place].effort_limit.unwrap_or(f64::INFINITY)
        }
        Kind::BaseDamping => add(&mut model.base.damping, values),
        Kind::WrenchGain => add(&mut model.base.gains, values),
        Kind::ForcePoint => model.base.force_point += vector(),
        Kind::EvenDrag => add(&mut model.drags[place], &[values[0]; 4]),
        Kind::Drag => add(&mut model.drags[place], values),
        Kind::AxisFlipped => joints[place].axis = -joints[place].axis,
        Kind::AxisNotNormalised => model.drives[place].axis_length = joints[place].axis_length,
        Kind::Axis => {
            let axis = joints[place].axis;
            let across = axis.cross(&Vector3::ith(axis.iamin(), 1.0)).normalize();
            let turn = values[0] * across + values[1] * axis.cross(&across);
            joints[place].axis =
                UnitVector3::new_normalize(UnitQuaternion::from_scaled_axis(turn) * *axis);
        }
        Kind::OriginIgnored => joints[place].parent_from_joint = Isometry3::identity(),
        Kind::Shift => joints[place].parent_from_joint.translation.vector += vector(),
        Kind::Tilt => joints[place].parent_from_joint.rotation *= turn(),
        _ => {
            let inertial = &mut model.parts.links_mut()[place].inertial;
            let (link_from_inertial, tensor) = (Isometry3::identity(), Matrix3::zeros());
            let empty = Inertial { mass: 0.0, link_from_inertial, tensor };
            let changed = changed_inertial(kind, values, inertial.unwrap_or(empty), file, place);
            if inertial.is_some() || changed != empty {
                *inertial = Some(changed);
            }
        }
    }
}

fn add(totals: &mut [f64], values: &[f64]) {
    totals.iter_mut().zip(values).for_each(|(total, value)| *total += value);
}
