//! Rapier's faults and traps, each reduced to a few calls of its own API.

use approx::assert_relative_eq;
use rapier3d_f64::prelude::*;

use crate::support::{assert_above, assert_below};

fn weightless_world(dt: f64) -> PhysicsWorld {
    let integration_parameters =
        IntegrationParameters { dt, num_solver_iterations: 1, ..IntegrationParameters::default() };
    PhysicsWorld { gravity: Vector::ZERO, integration_parameters, ..PhysicsWorld::default() }
}

fn body(moments: Vector) -> RigidBodyBuilder {
    RigidBodyBuilder::dynamic().additional_mass_properties(MassProperties::new(
        Vector::ZERO,
        1.0,
        moments,
    ))
}

/// A body on a multibody hinge about x, after one step under a unit torque.
struct Wheel {
    world: PhysicsWorld,
    body: RigidBodyHandle,
    joint: MultibodyJointHandle,
}

impl Wheel {
    fn turned(moments: Vector, friction: f64, dt: f64) -> Self {
        let mut world = weightless_world(dt);
        let ground = world.bodies.insert(RigidBodyBuilder::fixed());
        let body = world.bodies.insert(body(moments));
        let joint = world
            .multibody_joints
            .insert(ground, body, RevoluteJoint::new(Vector::X), true)
            .unwrap();
        let (multibody, _) = world.multibody_joints.get_mut(joint).unwrap();
        assert_eq!(multibody.ndofs(), 7, "a fixed root counts six freedoms at first");
        multibody.forward_kinematics(&world.bodies, true);
        assert_eq!(multibody.damping().as_slice(), [0.1]);
        multibody.damping_mut()[0] = 0.0;
        multibody.frictions_mut()[0] = friction;
        world.bodies[body].add_torque(Vector::X, true);
        world.step();
        Self { world, body, joint }
    }

    fn acceleration(&self) -> f64 {
        let (multibody, _) = self.world.multibody_joints.get(self.joint).unwrap();
        multibody.generalized_velocity()[0] / self.world.integration_parameters.dt
    }
}

#[test]
fn a_links_angular_velocity_lags_a_step() {
    let wheel = Wheel::turned(Vector::ONE, 0.0, 1e-3);
    assert_relative_eq!(wheel.acceleration(), 1.0);
    assert_eq!(wheel.world.bodies[wheel.body].angvel(), Vector::ZERO);
}

#[test]
fn one_zero_moment_erases_a_links_whole_tensor() {
    let acceleration = |moments| Wheel::turned(moments, 0.0, 1e-3).acceleration();
    assert_relative_eq!(acceleration(Vector::new(4.0, 4.0, 1.0)), 0.25);
    assert_above(acceleration(Vector::new(4.0, 4.0, 0.0)) - 0.25, 0.5);
}

#[test]
fn a_thin_links_tensor_loses_its_digits() {
    let tilt = Rotation::from_scaled_axis(Vector::new(0.3, 0.5, 0.7));
    let trace = |thin: f64| {
        let mut body = body(Vector::new(1.0, 1.0, thin)).pose(Pose::from_rotation(tilt)).build();
        body.recompute_mass_properties_from_colliders(&ColliderSet::new());
        let tensor = body.mass_properties().effective_angular_inertia();
        tensor.m11 + tensor.m22 + tensor.m33 - thin
    };
    assert_below(trace(0.5) - 2.0, 1e-14);
    assert_above(trace(1e-8) - 2.0, 1e-6);
}

#[test]
fn default_softness_lets_friction_slip_at_small_steps() {
    assert_below(Wheel::turned(Vector::ONE, 2.0, 1e-3).acceleration(), 1e-7);
    assert_above(Wheel::turned(Vector::ONE, 2.0, 1e-9).acceleration(), 0.9);
}

#[test]
fn with_inertia_matrix_turns_a_disc() {
    let disc = Matrix::from_diagonal(Vector::new(2.0, 1.0, 1.0));
    let held =
        MassProperties::with_inertia_matrix(Vector::ZERO, 1.0, disc).reconstruct_inertia_matrix();
    assert!(held.abs_diff_eq(Matrix::from_diagonal(Vector::new(1.0, 2.0, 1.0)), 1e-12), "{held}");
}

#[test]
fn with_inertia_matrix_mistakes_a_small_tensor() {
    let error = |scale: f64| {
        let tensor = Matrix::from_cols_array(&[4.0, 0.3, -0.2, 0.3, 3.5, 0.4, -0.2, 0.4, 1.2]);
        let held = MassProperties::with_inertia_matrix(Vector::ZERO, 1.0, tensor * scale);
        let difference = held.reconstruct_inertia_matrix() / scale - tensor;
        difference.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max)
    };
    assert_below(error(1.0), 1e-12);
    assert_above(error(1e-7), 0.1);
}

#[test]
fn a_collider_adds_its_mass() {
    let mut world = weightless_world(1e-3);
    let (body, _) = world.insert(body(Vector::ONE), ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    world.step();
    assert_relative_eq!(world.bodies[body].mass(), 2.0);
}

#[test]
fn even_a_massless_collider_has_the_tensor_diagonalised_again() {
    let mut world = weightless_world(1e-3);
    let collider = ColliderBuilder::ball(0.1).density(0.0).translation(Vector::Z);
    let (disc, _) = world.insert(body(Vector::new(2.0, 1.0, 1.0)), collider);
    world.step();
    assert_relative_eq!(
        world.bodies[disc].mass_properties().effective_angular_inertia().m11,
        1.0,
        epsilon = 1e-12
    );
}

#[test]
fn resetting_forces_keeps_torques() {
    let mut body = body(Vector::ONE).build();
    body.add_torque(Vector::X, true);
    body.reset_forces(true);
    assert_eq!(body.user_torque(), Vector::X);
}

#[test]
fn a_free_multibody_turns_about_its_roots_origin() {
    let mut world = weightless_world(1e-3);
    let mass = MassProperties::new(Vector::X, 1.0, Vector::ONE);
    let root = world.bodies.insert(RigidBodyBuilder::dynamic().additional_mass_properties(mass));
    let massless = world.bodies.insert(RigidBodyBuilder::dynamic());
    let joint = world.multibody_joints.insert(root, massless, FixedJoint::new(), true).unwrap();
    let (multibody, _) = world.multibody_joints.get_mut(joint).unwrap();
    multibody.damping_mut().fill(0.0);
    multibody.generalized_velocity_mut()[5] = std::f64::consts::PI;
    (0..1000).for_each(|_| world.step());
    // With no force and no linear velocity, the centre of mass has gone half way round the origin.
    assert_eq!(world.bodies[root].linvel(), Vector::ZERO);
    assert!(world.bodies[root].center_of_mass().abs_diff_eq(-Vector::X, 1e-9));
}
