//! Whether two trees of links are the same bodies on the same joints, but for massless frames.

use std::collections::BTreeMap;

use nalgebra::{IsometryMatrix3, Matrix3, Rotation3, Vector3};

use super::inputs::Inputs;
use crate::record::{Part, Quantity};

/// In m and rad. Inputs are stored to twelve digits, and a pose is a product of several.
const NEARNESS: f64 = 1e-9;

type Pose = IsometryMatrix3<f64>;

/// What an edit of joints' poses and parents amounts to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Reframing {
    /// Every motion is as it was.
    SameMotions,
    /// The robot is the same, but generated motions start and push its free base at another point.
    NewBaseFrame,
    OtherRobot,
}

pub(super) fn compare(old: &Inputs, new: &Inputs) -> Reframing {
    let (before, after) = (Tree::new(old, new), Tree::new(new, old));
    let (was, is) = (before.placements(), after.placements());
    let fits = |new_from_old_base: &Pose| {
        let same = |(was, is): (&Placement, &Placement)| {
            let pose = if was.body.is_none() { new_from_old_base * was.pose } else { was.pose };
            was.body == is.body && is_near(&pose, &is.pose)
        };
        was.keys().eq(is.keys()) && was.values().zip(is.values()).all(same)
    };
    if fits(&Pose::identity()) {
        return Reframing::SameMotions;
    }
    let added = before.roots().map(|root| after.place(root).pose);
    let removed = after.roots().map(|root| before.place(root).pose.inverse());
    added
        .chain(removed)
        .find(fits)
        .map_or(Reframing::OtherRobot, |shift| under_new_root(new, &shift))
}

/// What it does to the motions that the whole robot stands elsewhere in its root link.
fn under_new_root(inputs: &Inputs, new_from_old_base: &Pose) -> Reframing {
    let setting = |quantity| inputs.get(Part::Scenario, quantity);
    let gravity = match setting(Quantity::Gravity) {
        _ if inputs.are_of_a_check() => Vector3::z(),
        gravity => vector(gravity.unwrap_or_default()),
    };
    let turned = (new_from_old_base.rotation * gravity - gravity).norm();
    if setting(Quantity::FloatingBase).is_some() {
        Reframing::NewBaseFrame
    } else if setting(Quantity::InitialBaseState).is_some() || turned > NEARNESS * gravity.norm() {
        Reframing::OtherRobot
    } else {
        Reframing::SameMotions
    }
}

fn is_near(a: &Pose, b: &Pose) -> bool {
    (a.to_homogeneous() - b.to_homogeneous()).amax() <= NEARNESS
}

/// Zero for numbers that are not there.
fn vector(values: &[f64]) -> Vector3<f64> {
    Vector3::from_fn(|row, _| values.get(row).copied().unwrap_or_default())
}

#[derive(Default)]
struct Joint<'a> {
    parent: Option<&'a str>,
    child: Option<&'a str>,
    parent_from_child: Pose,
    moves: bool,
}

/// A pose in a body.
struct Placement<'a> {
    /// The joint that moves the body. `None` for the base.
    body: Option<&'a Part>,
    pose: Pose,
}

struct Tree<'a> {
    inputs: &'a Inputs,
    joints: BTreeMap<&'a Part, Joint<'a>>,
    /// The joint that carries each link.
    carriers: BTreeMap<&'a str, &'a Part>,
}

impl<'a> Tree<'a> {
    /// Early revisions did not record which links a joint at the origin connects. `other` tells.
    fn new(inputs: &'a Inputs, other: &'a Inputs) -> Self {
        let (mut joints, mut carriers) = (BTreeMap::<_, Joint>::new(), BTreeMap::new());
        for (key, values) in inputs.iter() {
            match key.quantity() {
                Quantity::Origin { parent, child } => {
                    let joint = joints.entry(key.part()).or_default();
                    (joint.parent, joint.child) = (Some(parent.as_str()), Some(child.as_str()));
                    joint.parent_from_child.translation.vector = vector(values);
                    carriers.insert(child.as_str(), key.part());
                }
                Quantity::Axes => {
                    let (x, y) = (vector(values), vector(values.get(3..).unwrap_or_default()));
                    let axes = Matrix3::from_columns(&[x, y, x.cross(&y)]);
                    joints.entry(key.part()).or_default().parent_from_child.rotation =
                        Rotation3::from_matrix_unchecked(axes);
                }
                Quantity::HangsFrom(parent) => {
                    let joint = joints.entry(key.part()).or_default();
                    (joint.parent, joint.moves) = (Some(parent.as_str()), true);
                }
                _ => {}
            }
        }
        for (key, values) in other.iter() {
            let Quantity::Origin { parent, child } = key.quantity() else { continue };
            let at_origin = values.iter().all(|value| *value == 0.0);
            if joints.get(key.part()).map_or(at_origin, |joint| joint.child.is_none()) {
                let joint = joints.entry(key.part()).or_default();
                (joint.parent, joint.child) = (joint.parent.or(Some(parent)), Some(child.as_str()));
                carriers.entry(child.as_str()).or_insert(key.part());
            }
        }
        Self { inputs, joints, carriers }
    }

    /// There are several only if a joint that was not recorded has gone.
    fn roots(&self) -> impl Iterator<Item = &'a str> {
        let parents = self.joints.values().filter_map(|joint| joint.parent);
        let heavy = self.heavy_links().map(|(_, link)| link);
        parents.chain(heavy).filter(|link| !self.carriers.contains_key(link))
    }

    fn heavy_links(&self) -> impl Iterator<Item = (&'a Part, &'a str)> {
        self.inputs.iter().filter_map(|(key, _)| match (key.part(), key.quantity()) {
            (Part::Link(link), Quantity::Mass | Quantity::Inertia) => Some((key.part(), &**link)),
            _ => None,
        })
    }

    fn place(&self, mut link: &'a str) -> Placement<'a> {
        let mut pose = Pose::identity();
        // A baseline that was edited by hand may hold a cycle.
        for _ in 0..self.joints.len() {
            let Some(&carrier) = self.carriers.get(link) else { break };
            let joint = &self.joints[carrier];
            if joint.moves {
                return Placement { body: Some(carrier), pose };
            }
            (link, pose) = (joint.parent.unwrap_or_default(), joint.parent_from_child * pose);
        }
        Placement { body: None, pose }
    }

    /// Of all that the dynamics depend on: the joints that move, and the links that have mass.
    fn placements(&self) -> BTreeMap<&'a Part, Placement<'a>> {
        let moving = self.joints.iter().filter(|(_, joint)| joint.moves).map(|(&part, joint)| {
            let Placement { body, pose } = self.place(joint.parent.unwrap_or_default());
            (part, Placement { body, pose: pose * joint.parent_from_child })
        });
        moving.chain(self.heavy_links().map(|(part, link)| (part, self.place(link)))).collect()
    }
}
