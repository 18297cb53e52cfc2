//! The faults that are planted. Nothing here is shared with the diagnosis that must find them.

use backend::Cause;
use model::mechanism::{Builder, Joint, Link};
use model::{Geometry, Mechanism, ShapeRole, States};
use nalgebra::{Isometry3, Matrix3, UnitQuaternion, UnitVector3, Vector3};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use results::record::Part;

use crate::Trial;

/// The smallest and the largest relative size. Between them, each decade is as likely.
const SIZES: [f64; 2] = [0.001, 0.5];
/// A damping of size 1 would stop a joint at this rate, in 1/s.
const DAMPING_RATE: f64 = 5.0;
/// A friction of size 1, or a spring at 1 rad or m, would slow a joint by this, in rad/s² or m/s².
const DECELERATION: f64 = 10.0;
/// A shift of size 1, in m.
const LENGTH: f64 = 0.2;

/// What a kind of fault is planted on.
#[derive(Clone, Copy, PartialEq)]
enum On {
    Engine,
    Joint,
    Link,
}

macro_rules! kinds {
    ($($kind:ident, $name:literal, $cause:ident, $on:ident;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub(super) enum Kind { $($kind),* }

        impl Kind {
            pub(super) const ALL: &[Self] = &[$(Self::$kind),*];

            fn traits(self) -> (&'static str, Cause, On) {
                match self { $(Self::$kind => ($name, Cause::$cause, On::$on)),* }
            }
        }
    };
}

kinds! {
    Gravity, "gravity", Gravity, Engine;
    Mass, "mass", Inertia, Link;
    Center, "centre of mass", Inertia, Link;
    Inertia, "inertia tensor", Inertia, Link;
    RotationIgnored, "inertial rotation ignored", Inertia, Link;
    ProductsDropped, "products dropped", Inertia, Link;
    FromShape, "inertia from the shape", Inertia, Link;
    DefaultMass, "default mass", Inertia, Link;
    OriginShifted, "joint origin shifted", Kinematics, Joint;
    OriginTurned, "joint origin turned", Kinematics, Joint;
    Axis, "joint axis", Kinematics, Joint;
    Sign, "joint sign", Kinematics, Joint;
    Damping, "joint damping", Damping, Joint;
    QuadraticDamping, "quadratic joint damping", Damping, Joint;
    LinkDamping, "link damping", Damping, Link;
    QuadraticLinkDamping, "quadratic link damping", Damping, Link;
    FrictionIgnored, "friction ignored", Friction, Joint;
    FrictionAdded, "friction added", Friction, Joint;
    Creep, "friction creeping", Friction, Joint;
    Armature, "armature", Armature, Joint;
    ArmatureScaled, "armature scaled", Armature, Joint;
    SpringAdded, "spring added", Spring, Joint;
    Stiffness, "spring stiffness", Spring, Joint;
    Kp, "kp", Servo, Joint;
    Kd, "kd", Servo, Joint;
    Multiplier, "mimic multiplier", Coupling, Joint;
    MimicIgnored, "mimic ignored", Coupling, Joint;
    EffortScaled, "effort scaled", Effort, Joint;
    EffortClamped, "effort clamped", Effort, Joint;
    EffortLate, "effort late", Effort, Joint;
    SpeedCap, "speed cap", SpeedCap, Joint;
    Sleep, "sleep", Sleep, Engine;
    OtherStep, "another true step", Timestep, Engine;
    CoarseStep, "step too coarse", Timestep, Engine;
    Noise, "nondeterminism", Nondeterminism, Engine;
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        self.traits().0
    }

    pub(super) fn cause(self) -> Cause {
        self.traits().1
    }

    /// Whether a joint has what it changes.
    fn suits(self, joint: &Joint) -> bool {
        match self {
            Self::FrictionIgnored | Self::Creep => joint.friction > 0.0,
            Self::ArmatureScaled => joint.armature > 0.0,
            Self::Stiffness => joint.stiffness > 0.0,
            Self::Kp => joint.kp > 0.0,
            Self::Kd => joint.kd > 0.0,
            Self::Multiplier | Self::MimicIgnored => joint.coupling.is_some(),
            // A cap on the state would tear a follower from its leader.
            Self::SpeedCap => joint.coupling.is_none(),
            _ => true,
        }
    }

    /// A step is only called too coarse for a model that is right, and an engine that does not
    /// repeat itself is not diagnosed further. So these two are never one of a pair.
    pub(super) fn stands_alone(self) -> bool {
        matches!(self, Self::CoarseStep | Self::Noise)
    }
}

/// What the sizes of faults are relative to.
pub(super) struct Ground<'a> {
    mechanism: &'a Mechanism,
    timestep: f64,
    joints: Vec<JointGround>,
}

#[derive(Clone, Copy)]
struct JointGround {
    /// The inertia that it moves with all else free.
    inertia: f64,
    peak_effort: f64,
    peak_speed: f64,
}

impl<'a> Ground<'a> {
    /// From a trial and the clean engine's motions in it.
    pub(super) fn new(trial: &'a Trial, motions: &[States]) -> Self {
        let lead = trial.motions[0].experiment();
        let (driven, coordinates) = (lead.setting(), lead.mechanism().coordinates());
        let mobility =
            lead.dynamics().mass_matrix(&driven.initial).cholesky().map(|factor| factor.inverse());

        let joint = |slot: usize| {
            let dof = coordinates.joint_dofs().start + slot;
            let rows = motions.iter().flat_map(States::rows);
            let speeds = rows.map(|row| row[coordinates.velocity_column(dof)].abs());
            let efforts = driven.inputs.rows().iter().map(|row| row.1.efforts[slot].abs());
            JointGround {
                inertia: mobility.as_ref().map_or(1.0, |mobility| mobility[(dof, dof)].recip()),
                peak_effort: efforts.fold(0.0, f64::max),
                peak_speed: speeds.fold(0.0, f64::max),
            }
        };
        Self {
            mechanism: lead.mechanism(),
            timestep: lead.clock().timestep(),
            joints: (0..lead.mechanism().joints().len()).map(joint).collect(),
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Fault {
    pub(super) kind: Kind,
    /// The index of its link, or of its joint among those that move.
    pub(super) index: usize,
    /// `None` for a fault of the whole engine.
    pub(super) place: Option<Part>,
    /// In the units of whatever it changes.
    pub(super) amount: f64,
    pub(super) direction: Vector3<f64>,
}

impl Fault {
    /// `None` if the robot has no place for it.
    pub(super) fn draw(kind: Kind, ground: &Ground, random: &mut ChaCha8Rng) -> Option<Self> {
        let mechanism = ground.mechanism;

        let places: Vec<(usize, Option<Part>)> = match kind.traits().2 {
            On::Engine => vec![(0, None)],
            On::Joint => {
                let joints =
                    mechanism.joints().iter().enumerate().filter(|(_, joint)| kind.suits(joint));
                joints.map(|(slot, joint)| (slot, Some(Part::Joint(joint.name.clone())))).collect()
            }
            On::Link => {
                let links = mechanism.parts().links().iter().enumerate();
                let links = links
                    .filter(|(_, link)| link.inertial.is_none() == (kind == Kind::DefaultMass));
                links.map(|(index, link)| (index, Some(Part::Link(link.name.clone())))).collect()
            }
        };
        let (index, place) = places.get(random.random_range(0..places.len().max(1)))?.clone();
        let size = SIZES[0] * (SIZES[1] / SIZES[0]).powf(random.random());
        let signed = if random.random() { size } else { -size };
        let joint = || ground.joints[index];
        let amount = match kind {
            Kind::Center | Kind::OriginShifted => size * LENGTH,
            Kind::Damping | Kind::QuadraticDamping => size * DAMPING_RATE * joint().inertia,
            Kind::LinkDamping | Kind::QuadraticLinkDamping => size * DAMPING_RATE,
            Kind::FrictionAdded | Kind::SpringAdded => size * DECELERATION * joint().inertia,
            // The damping that stands in for friction, as steep as the step allows.
            Kind::Creep => random.random_range(0.02..0.15) * joint().inertia / ground.timestep,
            Kind::Armature => size * joint().inertia,
            Kind::EffortClamped => random.random_range(0.3..0.9) * joint().peak_effort,
            Kind::SpeedCap => random.random_range(0.3..0.9) * joint().peak_speed,
            Kind::EffortLate => f64::from(random.random_range(1..=3_u8)),
            Kind::Sleep => random.random_range(0.02..0.2),
            Kind::DefaultMass | Kind::Noise => size,
            _ => signed,
        };
        let direction = Vector3::from_fn(|_, _| random.random_range(-1.0..1.0)).normalize();
        Some(Self { kind, index, place, amount, direction })
    }

    /// Plants it in the robot that the engine is handed, if it is a fault of the model.
    pub(super) fn alter(&self, parts: &mut Builder) {
        let turn = UnitQuaternion::from_scaled_axis(self.amount * self.direction);
        match self.kind.traits().2 {
            On::Engine => {}
            On::Link => self.alter_link(&mut parts.links_mut()[self.index]),
            On::Joint => {
                let mut moving = parts.joints_mut().iter_mut().filter(|joint| joint.moves());
                let Some(joint) = moving.nth(self.index) else { return };
                match self.kind {
                    Kind::OriginShifted => {
                        joint.parent_from_joint.translation.vector += self.amount * self.direction
                    }
                    Kind::OriginTurned => joint.parent_from_joint.rotation *= turn,
                    Kind::Axis => joint.axis = UnitVector3::new_normalize(turn * *joint.axis),
                    Kind::Sign => joint.axis = -joint.axis,
                    Kind::Damping => joint.damping += self.amount,
                    Kind::FrictionAdded => joint.friction += self.amount,
                    Kind::FrictionIgnored | Kind::Creep => joint.friction = 0.0,
                    Kind::ArmatureScaled => joint.armature *= 1.0 + self.amount,
                    Kind::Stiffness => joint.stiffness *= 1.0 + self.amount,
                    Kind::Kp => joint.kp *= 1.0 + self.amount,
                    Kind::Kd => joint.kd *= 1.0 + self.amount,
                    Kind::Multiplier => {
                        joint.coupling.iter_mut().for_each(|it| it.multiplier *= 1.0 + self.amount)
                    }
                    Kind::MimicIgnored => joint.coupling = None,
                    _ => {}
                }
            }
        }
    }

    fn alter_link(&self, link: &mut Link) {
        let Some(inertial) = &mut link.inertial else {
            let tensor = Matrix3::identity() * self.amount * 0.01;
            let link_from_inertial = Isometry3::identity();
            link.inertial = Some(model::Inertial { mass: self.amount, link_from_inertial, tensor });
            return;
        };
        match self.kind {
            Kind::Mass => inertial.mass *= 1.0 + self.amount,
            Kind::Center => {
                inertial.link_from_inertial.translation.vector += self.amount * self.direction
            }
            // A thin rod of no mass added, which keeps the tensor a possible one.
            Kind::Inertia => {
                let rod = Matrix3::identity() - self.direction * self.direction.transpose();
                inertial.tensor += rod * self.amount.abs() * inertial.tensor.trace() / 3.0;
            }
            Kind::RotationIgnored => {
                inertial.link_from_inertial.rotation = UnitQuaternion::identity()
            }
            Kind::ProductsDropped => {
                inertial.tensor = Matrix3::from_diagonal(&inertial.tensor.diagonal())
            }
            Kind::FromShape => {
                let collisions: Vec<_> =
                    link.shapes.iter().filter(|shape| shape.role == ShapeRole::Collision).collect();
                if let [shape] = collisions[..]
                    && let Geometry::Box { size } = shape.geometry
                {
                    let [x, y, z] = size.map(|side| side * side).into();
                    let squares = Vector3::new(y + z, x + z, x + y);
                    inertial.tensor = Matrix3::from_diagonal(&squares) * inertial.mass / 12.0;
                    inertial.link_from_inertial.rotation = shape.link_from_shape.rotation;
                }
            }
            _ => {}
        }
    }
}
