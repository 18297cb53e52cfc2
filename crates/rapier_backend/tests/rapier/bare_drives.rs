//! How Rapier takes rotors, springs, gains, limits and couplings, by its own API alone.

use std::f64::consts::TAU;

use approx::assert_relative_eq;
use rapier3d_f64::prelude::*;

const INERTIA: f64 = 0.5;
const STEP: f64 = 0.01;
const AXIS: JointAxis = JointAxis::AngX;

fn hinge() -> GenericJointBuilder {
    GenericJointBuilder::new(JointAxesMask::LOCKED_REVOLUTE_AXES)
}

fn servo(target: f64, kp: f64, kd: f64) -> GenericJointBuilder {
    hinge().motor_model(AXIS, MotorModel::ForceBased).motor_position(AXIS, target, kp, kd)
}

fn ground(dt: f64) -> (PhysicsWorld, RigidBodyHandle) {
    let integration_parameters =
        IntegrationParameters { dt, num_solver_iterations: 1, ..IntegrationParameters::default() };
    let mut world =
        PhysicsWorld { gravity: Vector::ZERO, integration_parameters, ..PhysicsWorld::default() };
    let ground = world.bodies.insert(RigidBodyBuilder::fixed());
    (world, ground)
}

fn wheel() -> RigidBodyBuilder {
    let mass = MassProperties::new(Vector::ZERO, 1.0, Vector::splat(INERTIA));
    RigidBodyBuilder::dynamic().additional_mass_properties(mass).can_sleep(false)
}

/// Undamped wheels, each on a multibody hinge to the ground. Link 0 is the ground.
struct Wheels {
    world: PhysicsWorld,
    joint: MultibodyJointHandle,
}

impl Wheels {
    fn new(hinges: &[GenericJointBuilder], dt: f64) -> Self {
        let (mut world, ground) = ground(dt);
        let mut joint = None;
        for hinge in hinges {
            let wheel = world.bodies.insert(wheel());
            joint = world.multibody_joints.insert(ground, wheel, hinge.build(), true);
        }
        let joint = joint.unwrap();
        let (multibody, _) = world.multibody_joints.get_mut(joint).unwrap();
        multibody.forward_kinematics(&world.bodies, true);
        multibody.damping_mut().fill(0.0);
        Self { world, joint }
    }

    fn multibody(&mut self) -> &mut Multibody {
        self.world.multibody_joints.get_mut(self.joint).unwrap().0
    }

    fn push(&mut self, torque: f64) {
        let body = self.multibody().link(1).unwrap().rigid_body_handle();
        self.world.bodies[body].add_torque(Vector::X * torque, true);
    }

    /// Makes a wheel follow the first.
    fn couple(&mut self, link2: usize, coeff: f64, offset: f64) {
        let axis = AXIS as usize;
        self.multibody().add_dof_coupling(MultibodyDofCoupling {
            link1: 1,
            dof1: 0,
            axis1: axis,
            link2,
            dof2: 0,
            axis2: axis,
            coeff,
            offset,
        });
    }

    /// Of the first wheel, over one step.
    fn acceleration(&mut self) -> f64 {
        let before = self.multibody().generalized_velocity()[0];
        self.world.step();
        (self.multibody().generalized_velocity()[0] - before) / self.world.integration_parameters.dt
    }

    fn angle(&mut self, link: usize) -> f64 {
        self.multibody().link(link).unwrap().joint.coords()[AXIS as usize]
    }
}

#[test]
fn a_spring_is_implicit_and_a_rotor_adds_to_the_inertia() {
    let mut wheels = Wheels::new(&[hinge()], STEP);
    wheels.multibody().armature_mut()[0] = 0.25;
    wheels.multibody().link_mut(1).unwrap().joint.set_spring(AXIS as usize, 400.0, 0.1);
    wheels.multibody().generalized_velocity_mut()[0] = 2.0;
    let expected = 400.0 * (0.1 - STEP * 2.0) / (INERTIA + 0.25 + STEP * STEP * 400.0);
    assert_relative_eq!(wheels.acceleration(), expected, max_relative = 1e-12);
}

#[test]
fn a_force_based_motor_takes_both_gains_implicitly() {
    let expected = 400.0 * 0.1 / (INERTIA + STEP * 8.0 + STEP * STEP * 400.0);
    let found = Wheels::new(&[servo(0.1, 400.0, 8.0)], STEP).acceleration();
    assert_relative_eq!(found, expected, max_relative = 1e-12);
}

#[test]
fn a_motors_target_moves_at_the_target_velocity_during_a_step() {
    let moving = servo(0.0, 400.0, 0.0).set_motor(AXIS, 0.1, 3.0, 400.0, 0.0);
    assert_relative_eq!(
        Wheels::new(&[moving], STEP).acceleration(),
        Wheels::new(&[servo(0.1 + 3.0 * STEP, 400.0, 0.0)], STEP).acceleration(),
        max_relative = 1e-12
    );
}

#[test]
fn the_default_motor_multiplies_its_gains_by_the_inertia() {
    let default = hinge().motor_position(AXIS, 0.1, 400.0, 8.0);
    assert_relative_eq!(
        Wheels::new(&[default], STEP).acceleration(),
        Wheels::new(&[servo(0.1, 400.0 * INERTIA, 8.0 * INERTIA)], STEP).acceleration(),
        max_relative = 1e-12
    );
}

#[test]
fn max_force_limits_the_motor_but_not_a_torque_on_the_body() {
    let mut wheels = Wheels::new(&[servo(1.0, 400.0, 8.0).motor_max_force(AXIS, 3.0)], STEP);
    wheels.push(2.0);
    assert_relative_eq!(wheels.acceleration(), (3.0 + 2.0) / INERTIA, max_relative = 1e-12);
}

#[test]
fn friction_and_a_motor_share_a_joint_given_enough_passes() {
    let angle = |passes| {
        let mut wheels = Wheels::new(&[servo(0.1, 400.0, 8.0)], STEP);
        wheels.multibody().frictions_mut()[0] = 15.0;
        wheels.world.integration_parameters.num_internal_pgs_iterations = passes;
        wheels.world.step();
        wheels.angle(1)
    };
    let acceleration = (400.0 * 0.1 - 15.0) / (INERTIA + STEP * 8.0 + STEP * STEP * 400.0);
    assert_relative_eq!(angle(200), acceleration * STEP * STEP, max_relative = 1e-12);
    assert!(angle(1) < 0.9 * angle(200));
}

#[test]
fn a_motor_that_is_weak_enough_is_rigid() {
    let angle = |kp| {
        let mut wheels = Wheels::new(&[servo(1.0, kp, 0.0)], 1e-9);
        wheels.world.step();
        wheels.angle(1)
    };
    assert!(angle(0.02) < 1e-18);
    assert_relative_eq!(angle(0.005), 1.0, max_relative = 1e-9);
}

#[test]
fn a_coupling_is_exact_and_acts_both_ways() {
    let mut wheels = Wheels::new(&[hinge(), hinge()], STEP);
    wheels.couple(2, -2.0, 0.0);
    wheels.push(1.0);
    assert_relative_eq!(wheels.acceleration(), 1.0 / (5.0 * INERTIA), max_relative = 1e-12);
    assert_relative_eq!(wheels.angle(2), -2.0 * wheels.angle(1), max_relative = 1e-12);
}

#[test]
fn one_stabilisation_pass_leaves_the_correction_of_drift_in_the_velocities() {
    let speed = |passes| {
        let mut wheels = Wheels::new(&[hinge(), hinge(), hinge()], STEP);
        wheels.couple(2, 1.0, 0.01);
        wheels.couple(3, 1.0, 0.01);
        wheels.world.integration_parameters.num_internal_pgs_iterations = 200;
        wheels.world.integration_parameters.num_internal_stabilization_iterations = passes;
        wheels.world.step();
        wheels.multibody().generalized_velocity().amax()
    };
    assert!(speed(1) > 0.1);
    assert!(speed(200) < 1e-12);
}

#[test]
fn a_stop_acts_only_once_it_has_been_passed() {
    let mut wheels = Wheels::new(&[hinge().limits(AXIS, [-1.0, 0.01])], STEP);
    wheels.multibody().generalized_velocity_mut()[0] = 5.0;
    wheels.world.step();
    assert_relative_eq!(wheels.angle(1), 5.0 * STEP);
    wheels.world.step();
    assert_relative_eq!(wheels.angle(1), 0.01, epsilon = 1e-5);
}

#[test]
fn an_impulse_joints_motor_and_limits_wrap_the_angle() {
    let spin_after = |hinge: GenericJointBuilder, spin: f64, steps| {
        let (mut world, ground) = ground(STEP);
        let wheel = world.bodies.insert(wheel().angvel(Vector::X * spin));
        world.impulse_joints.insert(ground, wheel, hinge, true);
        (0..steps).for_each(|_| world.step());
        world.bodies[wheel].angvel().x
    };
    assert!(spin_after(servo(TAU - 1.0, 1.0, 0.0), 0.0, 1) < 0.0, "it turns away from the target");
    assert!(spin_after(hinge().limits(AXIS, [-1.0, 1.0]), 5.0, 200) < 0.1);
    assert!(spin_after(hinge().limits(AXIS, [-4.0, 4.0]), 5.0, 200) > 4.9, "it passes the stop");
}

#[test]
fn the_importer_keeps_position_limits_and_makes_no_motor_or_coupling() {
    use rapier3d::prelude::{JointAxis, PhysicsWorld};
    use rapier3d_urdf::{UrdfLoaderOptions, UrdfMultibodyOptions, UrdfRobot};

    let text = include_str!("../../../../tests/data/drives/gripper.urdf");
    let (robot, _) = UrdfRobot::from_str(text, UrdfLoaderOptions::default(), "".as_ref()).unwrap();
    let mut world = PhysicsWorld::default();
    let handles = robot.insert_using_multibody_joints(
        &mut world.bodies,
        &mut world.colliders,
        &mut world.multibody_joints,
        UrdfMultibodyOptions::default(),
    );
    let oppose = handles.joints.last().unwrap().joint.unwrap();
    let (multibody, link) = world.multibody_joints.get(oppose).unwrap();
    let joint = &multibody.link(link).unwrap().joint.data;
    assert_eq!(joint.limits(JointAxis::AngX).map(|it| [it.min, it.max]), Some([-10.0, 10.0]));
    assert!(joint.motor_axes.is_empty() && multibody.couplings().is_empty());
}
