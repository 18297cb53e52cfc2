//! The ways in which an engine's model can differ from the file.

use backend::Cause;
use model::Feature;
use model::mechanism::Builder;

use crate::joint_load::Load;

/// A usual mistake with a link's inertia.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ImporterMistake {
    RotationIgnored,
    ProductsDropped,
    ProductsNegated,
    CenterIgnored,
    FromShape,
    /// The tensor of a welded link is taken to be in its parent's axes.
    WeldTurnIgnored,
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
    /// What the file declares of a feature acts, though it was not asked for.
    Applied(Feature),
    /// These four multiply what is declared.
    ArmatureScale,
    StiffnessScale,
    KpScale,
    KdScale,
    SpringPosition,
    /// An added spring: its stiffness and its preload.
    Spring,
    TargetOffset,
    TargetVelocityIgnored,
    /// These three are of the declared clamp on the whole drive.
    ServoClampedAlone,
    DriveClampIgnored,
    DriveClampScale,
    /// Replaces the damping: of joints that turn, and of those that slide.
    DampingReplaced,
    /// Likewise.
    FrictionReplaced,
    Damping,
    QuadraticDamping,
    Friction,
    /// Friction does not act from rest.
    NoGrip,
    /// Friction grows with the speed, up to one from which it is whole.
    Creep,
    /// Friction in proportion to the load that the joint bears.
    LoadFriction(Load),
    BaseDamping,
    Mistake(ImporterMistake),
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
    /// All four coefficients of a [`Drag`](crate::candidate::Drag) alike.
    EvenDrag,
    Drag,
    /// A share of a link's weight is taken away.
    Weightless,
    Gain,
    ClampAtLimit,
    Clamp,
    WrenchGain,
    ForcePoint,
    AxisFlipped,
    /// The axis keeps the length that the file writes it with.
    AxisNotNormalised,
    OriginIgnored,
    Axis,
    Shift,
    Tilt,
    /// Mass, centre of mass and tensor.
    WholeInertial,
    /// A body's ten inertial parameters, which the forces are linear in: its mass, its first moment
    /// and its tensor, each as a share of the body's own size.
    BodyInertia,
}

/// What a kind of change acts on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Site {
    World,
    Base,
    Link,
    /// The heaviest link of each body that moves.
    Body,
    MovingJoint,
    /// A joint that moves, or a weld that carries one. Any other weld only places a mass.
    Frame,
}

impl Kind {
    /// Its cause, what it acts on, and how many values it has there.
    fn traits(self) -> (Cause, Site, usize) {
        use Site::{Base, Body, Frame, Link, MovingJoint, World};
        match self {
            Self::GravityScale => (Cause::Gravity, World, 1),
            Self::GravityTurned | Self::Gravity => (Cause::Gravity, World, 3),
            Self::DampingReplaced | Self::Damping | Self::QuadraticDamping => {
                (Cause::Damping, MovingJoint, 1)
            }
            Self::FrictionReplaced | Self::Friction | Self::Creep | Self::LoadFriction(_) => {
                (Cause::Friction, MovingJoint, 1)
            }
            Self::NoGrip => (Cause::Friction, MovingJoint, 0),
            Self::BaseDamping => (Cause::Damping, Base, 2),
            Self::Mistake(_) => (Cause::Inertia, Link, 0),
            Self::BoundingBox
            | Self::ShapeMass
            | Self::Mass
            | Self::Density
            | Self::InertiaScale => (Cause::Inertia, Link, 1),
            Self::DefaultMass => (Cause::Inertia, Link, 2),
            Self::Center | Self::Moments => (Cause::Inertia, Link, 3),
            Self::Tensor => (Cause::Inertia, Link, 6),
            Self::WholeInertial => (Cause::Inertia, Link, 10),
            Self::BodyInertia => (Cause::Inertia, Body, 10),
            Self::Armature | Self::ArmatureScale => (Cause::Armature, MovingJoint, 1),
            Self::Applied(Feature::Armature) => (Cause::Armature, MovingJoint, 0),
            Self::Applied(Feature::Springs) => (Cause::Spring, MovingJoint, 0),
            Self::Applied(_) => (Cause::Gravity, Link, 0),
            Self::Weightless => (Cause::Gravity, Link, 1),
            Self::StiffnessScale | Self::SpringPosition => (Cause::Spring, MovingJoint, 1),
            Self::Spring => (Cause::Spring, MovingJoint, 2),
            Self::KpScale | Self::KdScale | Self::TargetOffset => (Cause::Servo, MovingJoint, 1),
            Self::TargetVelocityIgnored => (Cause::Servo, MovingJoint, 0),
            Self::DriveClampIgnored | Self::ServoClampedAlone => (Cause::Effort, MovingJoint, 0),
            Self::DriveClampScale => (Cause::Effort, MovingJoint, 1),
            Self::EvenDrag => (Cause::Damping, Link, 1),
            Self::Drag => (Cause::Damping, Link, 4),
            Self::Gain | Self::Clamp => (Cause::Effort, MovingJoint, 1),
            Self::ClampAtLimit => (Cause::Effort, MovingJoint, 0),
            Self::WrenchGain => (Cause::Effort, Base, 2),
            Self::ForcePoint => (Cause::Effort, Base, 3),
            Self::AxisFlipped | Self::AxisNotNormalised => (Cause::Kinematics, MovingJoint, 0),
            Self::Axis => (Cause::Kinematics, MovingJoint, 2),
            Self::OriginIgnored => (Cause::Kinematics, Frame, 0),
            Self::Shift | Self::Tilt => (Cause::Kinematics, Frame, 3),
        }
    }

    pub(crate) fn cause(self) -> Cause {
        self.traits().0
    }

    pub(crate) fn site(self) -> Site {
        self.traits().1
    }

    /// Whether it is a way of reading the file, which is the same for every part.
    pub(super) fn is_a_habit(self) -> bool {
        matches!(self, Self::Applied(_) | Self::AxisNotNormalised)
    }

    /// Whether a place has what this kind changes.
    pub(super) fn suits(self, parts: &Builder, place: usize) -> bool {
        let feature = match self {
            Self::Applied(feature) => {
                return parts
                    .declarations
                    .iter()
                    .any(|it| (it.feature(), it.part) == (feature, place));
            }
            Self::NoGrip | Self::Creep => return parts.joints()[place].friction > 0.0,
            Self::AxisNotNormalised => return parts.joints()[place].axis_length != 1.0,
            Self::ArmatureScale => Feature::Armature,
            Self::StiffnessScale | Self::SpringPosition => Feature::Springs,
            Self::DriveClampIgnored | Self::DriveClampScale => Feature::EffortLimits,
            Self::ServoClampedAlone => {
                return [Feature::Servos, Feature::EffortLimits]
                    .iter()
                    .all(|it| it.is_on(&parts.joints()[place]));
            }
            _ if self.cause() == Cause::Servo => Feature::Servos,
            _ => return true,
        };
        feature.is_on(&parts.joints()[place])
    }

    pub(super) fn arity(self) -> usize {
        self.traits().2
    }
}

impl Site {
    /// Its indices among the robot's links or joints.
    pub(crate) fn places(self, parts: &Builder) -> Vec<usize> {
        let moves = |joint: &usize| parts.joints()[*joint].moves();
        match self {
            Self::World | Self::Base => vec![0],
            Self::Link => (0..parts.links().len()).collect(),
            Self::MovingJoint => (0..parts.joints().len()).filter(moves).collect(),
            Self::Body => heaviest_links(parts),
            Self::Frame => {
                let mut carries = vec![false; parts.links().len()];
                for (index, joint) in parts.joints().iter().enumerate().rev() {
                    carries[index + 1] |= joint.moves();
                    carries[joint.parent] |= carries[index + 1];
                }
                (0..parts.joints().len()).filter(|joint| carries[joint + 1]).collect()
            }
        }
    }
}

fn heaviest_links(parts: &Builder) -> Vec<usize> {
    let mass = |link: usize| parts.links()[link].inertial.map_or(0.0, |inertial| inertial.mass);
    let (mut body_of, mut heaviest) = (vec![0], vec![0]);
    for (joint, link) in parts.joints().iter().zip(1..) {
        let body = if joint.moves() { heaviest.len() } else { body_of[joint.parent] };
        body_of.push(body);
        match heaviest.get_mut(body) {
            Some(so_far) if mass(link) > mass(*so_far) => *so_far = link,
            Some(_) => {}
            None => heaviest.push(link),
        }
    }
    heaviest.split_off(usize::from(!parts.floating_base))
}
