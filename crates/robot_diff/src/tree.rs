//! A robot as the pairing sees it: bodies on joints, with the joints that find no partner welded.

use std::collections::BTreeSet;

use model::mechanism::{Joint, JointType};
use model::{Conditions, MassProperties, Motion, PrincipalInertia, RobotFile};
use nalgebra::{Isometry3, Point3, Vector3};

/// No body counts as smaller than this share of its robot, since files round lengths at that scale.
const LEAST_SHARE_OF_REACH: f64 = 0.1;

/// A body, with the joint that carries it.
pub(crate) struct Node {
    /// Its `parent` is a node. The base has a weld.
    pub joint: Joint,
    /// The mechanism's bodies that it is made of. The first is the one that its joint moves.
    pub bodies: Vec<usize>,
    pub mass: MassProperties,
    /// The part of that mass whose weight is taken away, in kg.
    pub weightless: f64,
    pub children: Vec<usize>,
    /// The joints between it and the base.
    pub depth: usize,
    /// The joints that it carries, with its own.
    pub joints_carried: usize,
    /// The length that its positions are judged against, in m.
    pub length: f64,
    /// How far it sits from the middle of its siblings, in m. No choice of frames changes that.
    pub eccentricity: f64,
}

impl Node {
    /// The index of its joint in the mechanism. The base has none.
    pub(crate) fn index(&self) -> usize {
        self.bodies[0] - 1
    }

    pub(crate) fn slides(&self) -> bool {
        self.joint.motion() == Motion::Slide
    }

    /// Its joint's direction in its parent.
    pub(crate) fn direction(&self) -> Vector3<f64> {
        self.joint.parent_from_joint * *self.joint.axis
    }

    /// The point of its axis that is nearest to its centre of mass, in its parent.
    fn foot(&self) -> Point3<f64> {
        let axis = *self.joint.axis;
        self.joint.parent_from_joint * Point3::from(axis * axis.dot(&self.mass.center_of_mass))
    }
}

pub(crate) struct Tree<'a> {
    pub robot: &'a RobotFile,
    /// The base, and then a parent before its children.
    pub nodes: Vec<Node>,
    /// The mechanism's joints that are welded where the file draws them.
    pub welded: BTreeSet<usize>,
}

impl<'a> Tree<'a> {
    pub(crate) fn new(robot: &'a RobotFile, welded: BTreeSet<usize>) -> Self {
        let mechanism = &robot.mechanism;
        let mut nodes = vec![node(Joint::new("", JointType::Fixed, 0, Vector3::z_axis()), 0)];
        let mut placements = vec![(0, Isometry3::identity())];
        for (index, joint) in mechanism.joints().iter().enumerate() {
            let (parent, node_from_parent) = placements[joint.parent];
            if welded.contains(&index) {
                let pose = node_from_parent * joint.parent_from_child(joint.initial_position);
                placements.push((parent, pose));
                continue;
            }
            let mut own = joint.clone();
            (own.parent, own.parent_from_joint) =
                (parent, node_from_parent * joint.parent_from_joint);
            let added = nodes.len();
            placements.push((added, Isometry3::identity()));
            nodes[parent].children.push(added);
            nodes.push(node(own, nodes[parent].depth + 1));
        }
        for (index, (body, (node, node_from_body))) in
            mechanism.bodies().iter().zip(placements).enumerate()
        {
            let node = &mut nodes[node];
            node.bodies.push(index);
            node.mass = node.mass.welded_to(&body.mass_properties.transformed(&node_from_body));
            node.weightless += body.weightless.mass;
        }
        let mut tree = Self { robot, nodes, welded };
        tree.measure();
        tree
    }

    /// Against gravity, in the base's axes as the file mounts or draws it.
    pub(crate) fn up(&self) -> Vector3<f64> {
        let gravity = self.robot.gravity.and_then(|it| it.try_normalize(0.0));
        let drawn = self.robot.mechanism.initial_state().base.unwrap_or_default().orientation;
        drawn.inverse() * -gravity.unwrap_or(Conditions::DEFAULT_GRAVITY.normalize())
    }

    /// Whether the file says anything of its base's mass. A fixed one needs none.
    pub(crate) fn weighs_its_base(&self) -> bool {
        let mechanism = &self.robot.mechanism;
        mechanism.coordinates().floating_base() || mechanism.bodies()[0].mass_properties.mass > 0.0
    }

    fn measure(&mut self) {
        let nodes = &mut self.nodes;
        let mut reaches = vec![0.0_f64; nodes.len()];
        for index in (0..nodes.len()).rev() {
            let children = nodes[index].children.clone();
            let MassProperties { mass, center_of_mass, inertia } = nodes[index].mass;
            let gyration = PrincipalInertia::of(&inertia).moments.max().abs() / mass;
            let mut length =
                center_of_mass.norm().max(if mass > 0.0 { gyration.sqrt() } else { 0.0 });
            reaches[index] = length;
            let feet = children.iter().map(|&child| nodes[child].foot().coords);
            let middle = feet.sum::<Vector3<f64>>() / children.len().max(1) as f64;
            for child in children {
                let arm = nodes[child].joint.parent_from_joint.translation.vector.norm();
                length = length.max(arm);
                reaches[index] = reaches[index].max(arm + reaches[child]);
                nodes[child].eccentricity = (nodes[child].foot().coords - middle).norm();
                nodes[index].joints_carried += nodes[child].joints_carried;
            }
            nodes[index].length = length;
        }
        // Along a long chain, rounding does not add up within any one body.
        let longest = nodes.iter().map(|node| node.length).fold(0.0, f64::max);
        let least = (LEAST_SHARE_OF_REACH * reaches[0]).min(longest).max(f64::MIN_POSITIVE);
        nodes.iter_mut().for_each(|node| node.length = node.length.max(least));
    }
}

fn node(joint: Joint, depth: usize) -> Node {
    let (bodies, mass, weightless, children, length, eccentricity) = Default::default();
    Node {
        joint,
        bodies,
        mass,
        weightless,
        children,
        depth,
        joints_carried: 1,
        length,
        eccentricity,
    }
}
