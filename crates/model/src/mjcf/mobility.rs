//! The inertia that a force meets in the pose that the file draws, with every joint free to give.
//!
//! This is 1 / (J M⁻¹ Jᵀ), by the articulated-body algorithm, which never forms the mass matrix M.
//! Spatial vectors are angular first, in the root's axes and about its origin.

#![allow(clippy::toplevel_ref_arg, reason = "nalgebra's `stack!` expands to it")]

use std::collections::BTreeMap;

use nalgebra::{Isometry3, Matrix3, Matrix6, Vector3, Vector6, stack};

use crate::mechanism::Builder;
use crate::{MassProperties, Motion};

pub(super) struct Mobility {
    joints: Vec<Articulated>,
    /// The articulated inertia of a free root.
    root: Option<Matrix6<f64>>,
}

#[derive(Clone, Default)]
struct Articulated {
    parent: usize,
    /// Zero for a weld.
    axis: Vector6<f64>,
    /// The momentum of all that it carries, at a unit speed.
    momentum: Vector6<f64>,
    /// `None` for a weld.
    inertia: Option<f64>,
}

impl Mobility {
    pub(super) fn of(parts: &Builder) -> Self {
        let mut poses = vec![Isometry3::identity()];
        for joint in parts.joints() {
            poses.push(poses[joint.parent] * joint.parent_from_child(joint.initial_position));
        }
        let placed = parts.links().iter().zip(&poses);
        let mut inertias: Vec<_> =
            placed.map(|(link, pose)| spatial(&link.mass_properties().transformed(pose))).collect();
        let mut joints = vec![Articulated::default(); parts.joints().len()];
        for (index, joint) in parts.joints().iter().enumerate().rev() {
            let (mut carried, pose) = (inertias[index + 1], poses[index + 1]);
            joints[index].parent = joint.parent;
            if joint.moves() {
                let direction = pose * *joint.axis;
                let axis = match joint.motion() {
                    Motion::Turn => stack![direction; pose.translation.vector.cross(&direction)],
                    Motion::Slide => stack![Vector3::<f64>::zeros(); direction],
                };
                let momentum = carried * axis;
                let inertia = axis.dot(&momentum) + joint.armature;
                carried -= momentum * momentum.transpose() / inertia;
                joints[index] =
                    Articulated { parent: joint.parent, axis, momentum, inertia: Some(inertia) };
            }
            inertias[joint.parent] += carried;
        }
        Self { joints, root: parts.floating_base.then_some(inertias[0]) }
    }

    /// For a force that gives each of these joints its gear times itself. `None` if M is singular.
    pub(super) fn inertia_along(&self, gears: &[(usize, f64)]) -> Option<f64> {
        // By link: the effort on its joint, and the force that its children pass on.
        let mut pending: BTreeMap<usize, (f64, Vector6<f64>)> =
            gears.iter().map(|&(joint, gear)| (joint + 1, (gear, Vector6::zeros()))).collect();
        let mut mobility = 0.0;
        while let Some((link, (effort, mut force))) = pending.pop_last() {
            let Some(joint) = link.checked_sub(1).map(|joint| &self.joints[joint]) else {
                if let Some(root) = self.root {
                    mobility += force.dot(&root.cholesky()?.solve(&force));
                }
                break;
            };
            if let Some(inertia) = joint.inertia {
                let free_effort = effort - joint.axis.dot(&force);
                mobility += free_effort * free_effort / inertia;
                force += joint.momentum * (free_effort / inertia);
            }
            pending.entry(joint.parent).or_default().1 += force;
        }
        Some(1.0 / mobility).filter(|inertia| inertia.is_normal() && *inertia > 0.0)
    }
}

fn spatial(body: &MassProperties) -> Matrix6<f64> {
    let moment = (body.mass * body.center_of_mass).cross_matrix();
    stack![
        body.inertia_about(&Vector3::zeros()), moment;
        moment.transpose(), Matrix3::identity() * body.mass
    ]
}
