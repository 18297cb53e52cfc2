//! The inverse of the mass matrix, in time that grows only as the number of joints.
//!
//! This is the articulated-body algorithm at rest. Each body's terms are linear and then angular,
//! in the world's axes about its own origin. Couplings are left out.

use model::{MassProperties, Mechanism, Motion, State};
use nalgebra::{DVector, Isometry3, Matrix6, Vector3, Vector6};

/// Above this product of a dof's inertia and its mobility, the mass matrix is singular to round-off.
const SINGULAR: f64 = 1e12;

/// How the dofs accelerate under generalised forces, at one pose.
pub(crate) struct Mobility {
    /// Each dof's acceleration under a unit force of its own, with all others free.
    pub diagonal: DVector<f64>,
    /// Zero for a fixed base.
    base: Matrix6<f64>,
    joints: Vec<Articulation>,
}

#[derive(Clone, Default)]
struct Articulation {
    parent: usize,
    /// Takes the parent's motion to the child's origin.
    shift: Matrix6<f64>,
    axis: Vector6<f64>,
    /// The inertia that the joint moves while its parent is held.
    inertia: f64,
    /// How far the joint lags behind for each unit of its parent's acceleration.
    lag: Vector6<f64>,
}

impl Mobility {
    /// `masses` is the mass matrix's diagonal. `None` if that matrix is singular.
    pub(crate) fn at(mechanism: &Mechanism, state: &State, masses: &DVector<f64>) -> Option<Self> {
        let poses = mechanism.poses(state);
        let mut inertias: Vec<Matrix6<f64>> =
            (mechanism.bodies().iter().zip(&poses))
                .map(|(body, pose)| {
                    spatial(&body.mass_properties.transformed(&Isometry3::from_parts(
                        Vector3::zeros().into(),
                        pose.rotation,
                    )))
                })
                .collect();
        let mut joints = vec![Articulation::default(); mechanism.joints().len()];
        for (slot, joint) in mechanism.joints().iter().enumerate().rev() {
            let (pose, parent) = (&poses[slot + 1], joint.parent);
            let offset = pose.translation.vector - poses[parent].translation.vector;
            let (mut shift, mut axis) = (Matrix6::identity(), Vector6::zeros());
            shift.fixed_view_mut::<3, 3>(0, 3).copy_from(&-offset.cross_matrix());
            let half = if joint.motion() == Motion::Slide { 0 } else { 3 };
            axis.fixed_rows_mut::<3>(half).copy_from(&(pose.rotation * *joint.axis));
            let reaction = inertias[slot + 1] * axis;
            let inertia = Some(axis.dot(&reaction) + joint.armature).filter(|&it| it > 0.0)?;
            let lag = reaction / inertia;
            let passed_on = inertias[slot + 1] - reaction * lag.transpose();
            inertias[parent] += shift.transpose() * passed_on * shift;
            joints[slot] = Articulation { parent, shift, axis, inertia, lag };
        }
        let floats = state.base.is_some();
        let base = if floats { inertias[0].cholesky()?.inverse() } else { Matrix6::zeros() };
        let mut diagonal: Vec<f64> = base.diagonal().iter().copied().filter(|_| floats).collect();
        let mut of_bodies = vec![base];
        for Articulation { parent, shift, axis, inertia, lag } in &joints {
            let carried = shift * of_bodies[*parent] * shift.transpose();
            diagonal.push(inertia.recip() + lag.dot(&(carried * lag)));
            let released = Matrix6::identity() - axis * lag.transpose();
            of_bodies.push(
                released * carried * released.transpose() + axis * axis.transpose() / *inertia,
            );
        }
        let regular =
            diagonal.iter().zip(masses).all(|(mobility, mass)| mobility * mass < SINGULAR);
        regular.then(|| Self { diagonal: diagonal.into(), base, joints })
    }

    /// The accelerations that generalised forces add.
    pub(crate) fn times(&self, forces: &[f64]) -> DVector<f64> {
        let first_joint = forces.len() - self.joints.len();
        let mut result = DVector::from_column_slice(forces);
        // Towards the base these are the bodies' loads, and on the way back their accelerations.
        let mut bodies = vec![Vector6::zeros(); self.joints.len() + 1];
        bodies[0].as_mut_slice()[..first_joint].copy_from_slice(&forces[..first_joint]);
        for (slot, joint) in self.joints.iter().enumerate().rev() {
            let load = bodies[slot + 1];
            result[first_joint + slot] += joint.axis.dot(&load);
            bodies[joint.parent] +=
                joint.shift.tr_mul(&(load - joint.lag * result[first_joint + slot]));
        }
        bodies[0] = self.base * bodies[0];
        result.as_mut_slice()[..first_joint].copy_from_slice(&bodies[0].as_slice()[..first_joint]);
        for (slot, joint) in self.joints.iter().enumerate() {
            let (carried, own) =
                (joint.shift * bodies[joint.parent], &mut result[first_joint + slot]);
            *own = *own / joint.inertia - joint.lag.dot(&carried);
            bodies[slot + 1] = carried + joint.axis * *own;
        }
        result
    }
}

/// The inertia of a mass about the origin of its frame.
fn spatial(mass: &MassProperties) -> Matrix6<f64> {
    let moment = (mass.mass * mass.center_of_mass).cross_matrix();
    let mut inertia = Matrix6::from_diagonal_element(mass.mass);
    inertia.fixed_view_mut::<3, 3>(0, 3).copy_from(&-moment);
    inertia.fixed_view_mut::<3, 3>(3, 0).copy_from(&moment);
    inertia.fixed_view_mut::<3, 3>(3, 3).copy_from(&mass.inertia_about(&Vector3::zeros()));
    inertia
}

#[cfg(test)]
mod tests {
    use analytic::multibody::Dynamics;
    use approx::assert_relative_eq;
    use model::RobotFile;
    use nalgebra::UnitQuaternion;

    use super::*;

    #[test]
    fn it_is_the_inverse_of_the_mass_matrix() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../urdf/skewed_arm.urdf");
        for floats in [false, true] {
            let arm = RobotFile::read(path.as_ref()).unwrap().mechanism.edited(|parts| {
                parts.floating_base = floats;
                parts.joints_mut().iter_mut().for_each(|joint| joint.armature = 0.02);
            });
            let mut state = arm.coordinates().zero_state();
            state.positions = vec![0.7, -1.9, 0.2];
            if let Some(base) = &mut state.base {
                base.orientation = UnitQuaternion::from_euler_angles(0.3, -1.0, 2.0);
            }
            let matrix = Dynamics::of(&arm).mass_matrix(&state);
            let mobility = Mobility::at(&arm, &state, &matrix.diagonal()).unwrap();
            let forces = DVector::from_fn(matrix.nrows(), |dof, _| (dof as f64).cos());
            assert_relative_eq!(
                &matrix * mobility.times(forces.as_slice()),
                forces,
                epsilon = 1e-12
            );
            let inverse = matrix.try_inverse().unwrap();
            assert_relative_eq!(mobility.diagonal, inverse.diagonal(), max_relative = 1e-12);
        }
    }
}
