//! The load that each joint bears, for friction that grows with it.

use model::Wrench;
use nalgebra::DVector;

use crate::candidate::{CandidateDynamics, link_load};
use crate::kinematics::body_motions;
use crate::sample::Sample;

/// What an engine takes for a joint's load.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Load {
    /// The size of the force through the joint, as in a real bearing.
    Force,
    /// That, plus the size of the torque about the child's centre of mass. Both are of the motion
    /// that the efforts alone would give, which a solver knows before it meets any friction.
    Unresisted,
}

impl CandidateDynamics {
    /// The friction that its load gives each joint that moves. `None` if the model has no such.
    pub(crate) fn load_frictions(&mut self, sample: &Sample) -> Option<Vec<f64>> {
        let mut frictions = None;
        for load in [Load::Force, Load::Unresisted] {
            let share =
                |this: &Self, joint: usize| this.model.drives[joint].load_friction[load as usize];
            if self.moving.iter().any(|&joint| share(self, joint) != 0.0) {
                let loads = self.joint_loads(sample, load);
                let frictions = frictions.get_or_insert_with(|| vec![0.0; self.moving.len()]);
                for (friction, &joint) in frictions.iter_mut().zip(&self.moving) {
                    *friction += share(self, joint) * loads[joint];
                }
            }
        }
        frictions
    }

    /// One for each joint, fixed ones included.
    fn joint_loads(&mut self, sample: &Sample, load: Load) -> Vec<f64> {
        let accelerations = match load {
            Load::Force => sample.accelerations.clone(),
            Load::Unresisted => self.unresisted(sample),
        };
        let bodies = body_motions(&self.mechanism, &sample.state, &accelerations);
        let (links, joints) = (self.model.parts.links(), self.model.parts.joints());
        // Each link's, with all that it carries, about the world's origin.
        let mut borne = vec![Wrench::default(); links.len()];
        let mut loads = vec![0.0; joints.len()];
        for link in (1..links.len()).rev() {
            let &(body, body_from_link) = self.mechanism.placement(link);
            let (mass, motion) =
                (self.model.link_mass(link).transformed(&body_from_link), &bodies[body]);
            let gravity = (self.model.gravity + sample.added_gravity)
                * (1.0 - links[link].gravity_compensation);
            let own = link_load(&mass, &self.model.drags[link], motion, &gravity);
            let force = borne[link].force + own.force;
            let torque = borne[link].torque + own.torque + motion.origin().cross(&own.force);
            let parent = &mut borne[joints[link - 1].parent];
            (parent.force, parent.torque) = (parent.force + force, parent.torque + torque);
            let about_center = torque - (motion.origin() + motion.arm_to(&mass)).cross(&force);
            loads[link - 1] =
                force.norm() + f64::from(load == Load::Unresisted) * about_center.norm();
        }
        loads
    }

    /// The accelerations without the joints' own friction, dampers, springs and servos.
    fn unresisted(&mut self, sample: &Sample) -> Vec<f64> {
        let mut excess = self.loads(sample);
        let of_joints = excess[sample.state.coordinates().joint_dofs()].iter_mut();
        of_joints.zip(&sample.input.efforts).for_each(|(excess, effort)| *excess -= effort);
        let mass_matrix = self.dynamics.mass_matrix(&sample.state).cholesky();
        let Some(mass_matrix) = mass_matrix else { return sample.accelerations.clone() };
        let change = mass_matrix.solve(&DVector::from(excess));
        sample.accelerations.iter().zip(&change).map(|(shown, change)| shown - change).collect()
    }
}
