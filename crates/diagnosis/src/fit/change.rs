//! The ways in which an engine's model can differ from the file.

use backend::Cause;
use model::{Inertial, JointKind, Robot};
use nalgebra::{Isometry3, Matrix3, UnitQuaternion, UnitVector3, Vector3};

use super::inertials::changed_inertial;
use crate::plant::Plant;

/// A usual mistake with a link's `<inertial>`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Story {
    RotationIgnored,
    ProductsDropped,
    ProductsNegated,
    CenterIgnored,
    FromShape,
    /// Each principal axis gets the moment of the axis listed for it.
    AxesPermuted([usize; 3]),
}

/// What a change does with its values. Values of zero change nothing, except in a kind that
/// replaces a parameter.
///
/// Changes are applied in this order, and where motion cannot choose the earlier is named first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    GravityScale,
    GravityTurned,
    Gravity,
    /// Replaces the damping: of joints that turn, and of those that slide.
    DampingReplaced,
    /// Likewise.
    FrictionReplaced,
    Damping,
    QuadraticDamping,
    Friction,
    /// Friction does not act from rest.
    NoGrip,
    BaseDamping,
    Story(Story),
    /// The inertia of the box around the collision shapes, wider by a margin on every side.
    BoundingBox,
    /// A mass and a moment for a link that has none.
    DefaultMass,
    /// The collision shapes add mass, at a density.
    ShapeMass,
    Mass,
    InertiaScale,
    /// Mass and inertia in proportion.
    Density,
    Armature,
    Center,
    /// The three principal moments.
    Moments,
    Tensor,
    /// All four coefficients of a [`Drag`](crate::plant::Drag) alike.
    EvenDrag,
    Drag,
    Gain,
    ClampAtLimit,
    Clamp,
    WrenchGain,
    ForcePoint,
    AxisFlipped,
    OriginIgnored,
    Axis,
    Shift,
    Tilt,
    /// Mass, centre of mass and tensor.
    WholeInertial,
}

/// What a kind of change acts on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Site {
    World,
    Base,
    Link,
    MovingJoint,
    AnyJoint,
}

impl Kind {
    /// Its cause, what it acts on, and how many values it has there.
    fn traits(self) -> (Cause, Site, usize) {
        use Site::{AnyJoint, Base, Link, MovingJoint, World};
        match self {
            Self::GravityScale => (Cause::Gravity, World, 1),
            Self::GravityTurned | Self::Gravity => (Cause::Gravity, World, 3),
            Self::DampingReplaced | Self::Damping | Self::QuadraticDamping => {
                (Cause::Damping, MovingJoint, 1)
            }
            Self::FrictionReplaced | Self::Friction => (Cause::Friction, MovingJoint, 1),
            Self::NoGrip => (Cause::Friction, MovingJoint, 0),
            Self::BaseDamping => (Cause::Damping, Base, 2),
            Self::Story(_) => (Cause::Inertia, Link, 0),
            Self::BoundingBox
            | Self::ShapeMass
            | Self::Mass
            | Self::Density
            | Self::InertiaScale => (Cause::Inertia, Link, 1),
            Self::DefaultMass => (Cause::Inertia, Link, 2),
            Self::Center | Self::Moments => (Cause::Inertia, Link, 3),
            Self::Tensor => (Cause::Inertia, Link, 6),
            Self::WholeInertial => (Cause::Inertia, Link, 10),
            Self::Armature => (Cause::Armature, MovingJoint, 1),
            Self::EvenDrag => (Cause::Damping, Link, 1),
            Self::Drag => (Cause::Damping, Link, 4),
            Self::Gain | Self::Clamp => (Cause::Effort, MovingJoint, 1),
            Self::ClampAtLimit => (Cause::Effort, MovingJoint, 0),
            Self::WrenchGain => (Cause::Effort, Base, 2),
            Self::ForcePoint => (Cause::Effort, Base, 3),
            Self::AxisFlipped => (Cause::Kinematics, MovingJoint, 0),
            Self::Axis => (Cause::Kinematics, MovingJoint, 3),
            Self::OriginIgnored => (Cause::Kinematics, AnyJoint, 0),
            Self::Shift | Self::Tilt => (Cause::Kinematics, AnyJoint, 3),
        }
    }

    pub(crate) fn cause(self) -> Cause {
        self.traits().0
    }

    pub(crate) fn site(self) -> Site {
        self.traits().1
    }

    fn arity(self) -> usize {
        self.traits().2
    }
}

impl Site {
    /// Its indices among the robot's links or joints.
    pub(crate) fn places(self, robot: &Robot) -> Vec<usize> {
        let moves = |joint: &usize| robot.joints[*joint].kind != JointKind::Fixed;
        match self {
            Self::World | Self::Base => vec![0],
            Self::Link => (0..robot.links.len()).collect(),
            Self::MovingJoint => (0..robot.joints.len()).filter(moves).collect(),
            Self::AnyJoint => (0..robot.joints.len()).collect(),
        }
    }
}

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
    pub(crate) fn new(kind: Kind, scope: Scope, robot: &Robot) -> Self {
        let sets = match (scope, kind.site()) {
            (Scope::Each, site) => site.places(robot).len(),
            (Scope::All, Site::MovingJoint) => 2,
            _ => 1,
        };
        let count = sets * kind.arity();
        Self { kind, scope, values: vec![0.0; count], free: (0..count).collect() }
    }

    /// Each place that it acts on, with its values there.
    pub(crate) fn targets(&self, robot: &Robot) -> Vec<(usize, &[f64])> {
        let (site, arity) = (self.kind.site(), self.kind.arity());
        if let Scope::One(place) = self.scope {
            return vec![(place, &self.values)];
        }
        let target = |(order, place): (usize, usize)| {
            let slides =
                site == Site::MovingJoint && robot.joints[place].kind == JointKind::Prismatic;
            let set = if self.scope == Scope::Each { order } else { usize::from(slides) };
            (place, &self.values[set * arity..][..arity])
        };
        site.places(robot).into_iter().enumerate().map(target).collect()
    }

    /// A negative rotor, density or multiple of an inertia can only stand in for something else.
    pub(crate) fn is_possible(&self) -> bool {
        let least = match self.kind {
            Kind::Armature | Kind::ShapeMass | Kind::DefaultMass => 0.0,
            Kind::Density | Kind::InertiaScale => -1.0,
            // Any one moment has some margin that gives it, so only a few whole millimetres count.
            Kind::BoundingBox => {
                return (0..=5).any(|mm| (1e3 * self.values[0] - f64::from(mm)).abs() < 0.01);
            }
            _ => return true,
        };
        self.values.iter().all(|&value| value > least * 1.001 - 1e-9)
    }

    /// `file` is the robot as declared, with its shapes.
    pub(crate) fn apply(&self, plant: &mut Plant, file: &Robot) {
        for (place, values) in self.targets(file) {
            apply_at(self.kind, place, values, plant, file);
        }
    }
}

/// Makes a change of some kind at one place.
fn apply_at(kind: Kind, place: usize, values: &[f64], plant: &mut Plant, file: &Robot) {
    let vector = || Vector3::from_column_slice(values);
    let turn = || UnitQuaternion::from_scaled_axis(vector());
    let joints = &mut plant.robot.joints;
    match kind {
        Kind::GravityScale => plant.gravity *= 1.0 + values[0],
        Kind::GravityTurned => plant.gravity = turn() * plant.gravity,
        Kind::Gravity => plant.gravity += vector(),
        Kind::DampingReplaced => joints[place].damping = values[0],
        Kind::FrictionReplaced => joints[place].friction = values[0],
        Kind::Damping => joints[place].damping += values[0],
        Kind::Friction => joints[place].friction += values[0],
        Kind::QuadraticDamping => plant.drives[place].quadratic_damping += values[0],
        Kind::NoGrip => plant.drives[place].grips = joints[place].friction == 0.0,
        Kind::Armature => plant.drives[place].armature += values[0],
        Kind::Gain => plant.drives[place].gain *= 1.0 + values[0],
        Kind::Clamp => plant.drives[place].effort_limit = values[0],
        Kind::ClampAtLimit => {
            plant.drives[place].effort_limit = joints[place].effort_limit.unwrap_or(f64::INFINITY)
        }
        Kind::BaseDamping => add(&mut plant.base.damping, values),
        Kind::WrenchGain => add(&mut plant.base.gains, values),
        Kind::ForcePoint => plant.base.force_point += vector(),
        Kind::EvenDrag => add(&mut plant.drags[place], &[values[0]; 4]),
        Kind::Drag => add(&mut plant.drags[place], values),
        Kind::AxisFlipped => joints[place].axis = -joints[place].axis,
        Kind::Axis => joints[place].axis = UnitVector3::new_normalize(turn() * *joints[place].axis),
        Kind::OriginIgnored => joints[place].parent_from_joint = Isometry3::identity(),
        Kind::Shift => joints[place].parent_from_joint.translation.vector += vector(),
        Kind::Tilt => joints[place].parent_from_joint.rotation *= turn(),
        _ => {
            let inertial = &mut plant.robot.links[place].inertial;
            let empty = Inertial {
                mass: 0.0,
                link_from_inertial: Isometry3::identity(),
                tensor: Matrix3::zeros(),
            };
            let changed =
                changed_inertial(kind, values, inertial.unwrap_or(empty), &file.links[place]);
            if inertial.is_some() || changed != empty {
                *inertial = Some(changed);
            }
        }
    }
}

fn add(totals: &mut [f64], values: &[f64]) {
    totals.iter_mut().zip(values).for_each(|(total, value)| *total += value);
}
