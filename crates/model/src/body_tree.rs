//! A robot reduced to what moves: links that are welded together become one body.

use nalgebra::{Isometry3, Matrix3, Point3, Translation3, UnitQuaternion, UnitVector3, Vector3};

use crate::{Inertial, JointKind, Robot};

/// Mass, centre of mass and inertia, in the frame of whatever holds them.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct MassProperties {
    /// In kg.
    pub mass: f64,
    /// In m.
    pub center_of_mass: Vector3<f64>,
    /// About the centre of mass, in kg·m².
    pub inertia: Matrix3<f64>,
}

impl MassProperties {
    /// The same mass, seen from another frame.
    #[must_use]
    pub fn transformed(&self, new_from_old: &Isometry3<f64>) -> Self {
        let rotation = new_from_old.rotation.to_rotation_matrix().into_inner();
        Self {
            mass: self.mass,
            center_of_mass: (new_from_old * Point3::from(self.center_of_mass)).coords,
            inertia: rotation * self.inertia * rotation.transpose(),
        }
    }

    /// The inertia about any point, by the parallel-axis theorem.
    pub fn inertia_about(&self, point: &Vector3<f64>) -> Matrix3<f64> {
        let arm = self.center_of_mass - point;
        self.inertia + self.mass * (Matrix3::identity() * arm.dot(&arm) - arm * arm.transpose())
    }

    /// Two masses in one frame, welded together.
    #[must_use]
    pub fn welded_to(&self, other: &Self) -> Self {
        let mass = self.mass + other.mass;
        let share = if mass == 0.0 { 0.0 } else { other.mass / mass };
        let center_of_mass = self.center_of_mass.lerp(&other.center_of_mass, share);
        let inertia = self.inertia_about(&center_of_mass) + other.inertia_about(&center_of_mass);
        Self { mass, center_of_mass, inertia }
    }
}

impl From<&Inertial> for MassProperties {
    /// In the link's frame.
    fn from(inertial: &Inertial) -> Self {
        Self { mass: inertial.mass, center_of_mass: Vector3::zeros(), inertia: inertial.tensor }
            .transformed(&inertial.link_from_inertial)
    }
}

/// Links that move as one. Its frame is that of the first.
#[derive(Debug, Clone, PartialEq)]
pub struct Body {
    /// The name of its first link.
    pub name: String,
    /// Of all its links together.
    pub mass_properties: MassProperties,
    /// Each link's index in [`Robot::links`], and its pose in the body.
    pub links: Vec<(usize, Isometry3<f64>)>,
}

/// The one freedom of a joint that moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    /// About the axis, in rad.
    Turn,
    /// Along the axis, in m.
    Slide,
}

/// A joint that moves.
#[derive(Debug, Clone, PartialEq)]
pub struct BodyJoint {
    /// The name in the file.
    pub name: String,
    /// Whether it turns or slides.
    pub motion: Motion,
    /// The parent's index in [`BodyTree::bodies`].
    pub parent: usize,
    /// The child body's frame when the joint's position is zero.
    pub parent_from_joint: Isometry3<f64>,
    /// In the child body's frame.
    pub axis: UnitVector3<f64>,
    /// Viscous damping, in N·m·s/rad or N·s/m.
    pub damping: f64,
    /// Coulomb friction, in N·m or N.
    pub friction: f64,
}

impl BodyJoint {
    /// The child body's pose in its parent at a joint position.
    pub fn parent_from_child(&self, position: f64) -> Isometry3<f64> {
        match self.motion {
            Motion::Turn => {
                self.parent_from_joint * UnitQuaternion::from_axis_angle(&self.axis, position)
            }
            Motion::Slide => self.parent_from_joint * Translation3::from(*self.axis * position),
        }
    }
}

/// `bodies[0]` is the base, and `joints[i]` moves `bodies[i + 1]`.
///
/// The joints are [`Robot::moving_joints`], in the same order.
#[derive(Debug, Clone, PartialEq)]
pub struct BodyTree {
    /// A parent comes before its children.
    pub bodies: Vec<Body>,
    /// One for each body but the base.
    pub joints: Vec<BodyJoint>,
}

impl From<&Robot> for BodyTree {
    fn from(robot: &Robot) -> Self {
        let mut tree = Self { bodies: Vec::new(), joints: Vec::new() };
        let mut placements: Vec<(usize, Isometry3<f64>)> = Vec::with_capacity(robot.links.len());
        for (index, link) in robot.links.iter().enumerate() {
            let mut placement = (tree.bodies.len(), Isometry3::identity());
            if let Some(joint) = index.checked_sub(1).map(|joint| &robot.joints[joint]) {
                let (parent, body_from_parent) = placements[joint.parent];
                let parent_from_joint = body_from_parent * joint.parent_from_joint;
                if joint.kind == JointKind::Fixed {
                    placement = (parent, parent_from_joint);
                } else {
                    let slides = joint.kind == JointKind::Prismatic;
                    tree.joints.push(BodyJoint {
                        name: joint.name.clone(),
                        motion: if slides { Motion::Slide } else { Motion::Turn },
                        parent,
                        parent_from_joint,
                        axis: joint.axis,
                        damping: joint.damping,
                        friction: joint.friction,
                    });
                }
            }
            let (body, body_from_link) = placement;
            if body == tree.bodies.len() {
                tree.bodies.push(Body {
                    name: link.name.clone(),
                    mass_properties: MassProperties::default(),
                    links: Vec::new(),
                });
            }
            let body = &mut tree.bodies[body];
            body.links.push((index, body_from_link));
            if let Some(inertial) = &link.inertial {
                let added = MassProperties::from(inertial).transformed(&body_from_link);
                body.mass_properties = body.mass_properties.welded_to(&added);
            }
            placements.push(placement);
        }
        tree
    }
}

impl BodyTree {
    /// Each body's pose in the world.
    pub fn poses(&self, world_from_base: Isometry3<f64>, positions: &[f64]) -> Vec<Isometry3<f64>> {
        let mut poses = vec![world_from_base];
        for (joint, &position) in self.joints.iter().zip(positions) {
            poses.push(poses[joint.parent] * joint.parent_from_child(position));
        }
        poses
    }
}
