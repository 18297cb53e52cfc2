//! A robot in Rapier with nothing of the backend in between.

use model::mechanism::Joint;
use model::{Conditions, Mechanism, Motion};
use nalgebra::{Isometry3, Matrix3, Rotation3, UnitQuaternion, Vector3};
use rapier3d_f64::prelude::{
    GenericJoint, GenericJointBuilder, JointAxesMask, MassProperties, PhysicsWorld, Pose,
    RigidBodyBuilder, Rotation, Vector,
};

/// At rest in its zero pose, with one substep, no colliders and no damping, as the backend has it.
pub(crate) fn world(mechanism: &Mechanism, conditions: &Conditions) -> PhysicsWorld {
    let mut world = PhysicsWorld { gravity: vector(&conditions.gravity), ..Default::default() };
    world.integration_parameters.dt = conditions.timestep;
    world.integration_parameters.num_solver_iterations = 1;
    let mut handles = vec![world.bodies.insert(RigidBodyBuilder::fixed())];
    let mut last_joint = None;
    for (joint, body) in mechanism.joints().iter().zip(&mechanism.bodies()[1..]) {
        let builder = RigidBodyBuilder::dynamic().can_sleep(false);
        let child = world.bodies.insert(builder.additional_mass_properties(mass(body)));
        last_joint =
            world.multibody_joints.insert(handles[joint.parent], child, hinge(joint), true);
        handles.push(child);
    }
    if let Some((multibody, _)) = last_joint.and_then(|last| world.multibody_joints.get_mut(last)) {
        multibody.forward_kinematics(&world.bodies, false);
        multibody.update_rigid_bodies(&mut world.bodies, true);
        multibody.damping_mut().fill(0.0);
    }
    for (_, body) in world.bodies.iter_mut() {
        body.recompute_mass_properties_from_colliders(&world.colliders);
    }
    world
}

/// The x, y and z of each body in turn, in m.
pub(crate) fn origins(world: &PhysicsWorld) -> Vec<f64> {
    world.bodies.iter().flat_map(|(_, body)| body.translation().to_array()).collect()
}

fn mass(body: &model::mechanism::Body) -> MassProperties {
    let model::MassProperties { mass, center_of_mass, inertia } = body.mass_properties;
    let principal = inertia.symmetric_eigen();
    let axes: Matrix3<f64> = principal.eigenvectors * principal.eigenvectors.determinant().signum();
    MassProperties::with_principal_inertia_frame(
        vector(&center_of_mass),
        mass,
        vector(&principal.eigenvalues),
        rotation(&Rotation3::from_matrix_unchecked(axes).into()),
    )
}

/// Rapier's joints move about or along x.
fn hinge(joint: &Joint) -> GenericJoint {
    let half_turn = || UnitQuaternion::from_axis_angle(&Vector3::z_axis(), std::f64::consts::PI);
    let x_onto_axis = UnitQuaternion::rotation_between(&Vector3::x(), &joint.axis);
    let frame = Isometry3::from_parts(Default::default(), x_onto_axis.unwrap_or_else(half_turn));
    let locked = match joint.motion() {
        Motion::Turn => JointAxesMask::LOCKED_REVOLUTE_AXES,
        Motion::Slide => JointAxesMask::LOCKED_PRISMATIC_AXES,
    };
    let [in_parent, in_child] = [joint.parent_from_joint * frame, frame].map(|frame| {
        Pose::from_parts(vector(&frame.translation.vector), rotation(&frame.rotation))
    });
    GenericJointBuilder::new(locked).local_frame1(in_parent).local_frame2(in_child).build()
}

fn vector(vector: &Vector3<f64>) -> Vector {
    Vector::from_slice(vector.as_slice())
}

fn rotation(rotation: &UnitQuaternion<f64>) -> Rotation {
    Rotation::from_slice(rotation.coords.as_slice())
}
