//! Does what each piece of advice says to a robot from Rapier's importer, by Rapier's own API.

use std::path::Path;

use approx::assert_relative_eq;
use backend::Cause;
use model::{Feature, RobotFile};
use rapier3d::prelude::*;
use rapier3d_urdf::{UrdfLoaderOptions, UrdfMultibodyOptions, UrdfRobot};

use crate::support::engine;

const STEP: Real = 1e-3;
const HINGE: JointAxis = JointAxis::AngX;
const INERTIAL: &str = r#"<inertial><origin xyz="0 0 0" rpy="0 0 0"/><mass value="1"/>
    <inertia ixx="0.5" iyy="0.7" izz="0.9" ixy="0" ixz="0" iyz="0"/></inertial>"#;

/// Runs code, which must be what the advice has in backticks.
macro_rules! as_printed {
    ($advice:expr, $code:expr) => {{
        let tight = |text: &str| text.replace(char::is_whitespace, "").replace(",)", ")");
        let printed = format!("`{}`", tight(stringify!($code)));
        assert!(tight(&$advice).contains(&printed), "{printed} is not in: {}", $advice);
        $code
    }};
}

fn advice(cause: Cause) -> String {
    engine("rapier:stock").unwrap().description().advice[&cause].clone()
}

/// A chain of wheels on one axis, of 0.5 kg·m² each.
fn urdf(wheels: usize) -> String {
    let wheel = |index: usize| {
        format!(
            r#"<link name="w{index}">{INERTIAL}</link><joint name="j{index}" type="continuous">
            <parent link="w{}"/><child link="w{index}"/><axis xyz="1 0 0"/></joint>"#,
            index - 1
        )
    };
    let wheels: String = (1..=wheels).map(wheel).collect();
    format!(r#"<robot name="r"><link name="w0">{INERTIAL}</link>{wheels}</robot>"#)
}

fn import(text: &str, options: UrdfLoaderOptions) -> UrdfRobot {
    let options = UrdfLoaderOptions { make_roots_fixed: true, ..options };
    UrdfRobot::from_str(text, options, Path::new("")).unwrap().0
}

fn weightless_world() -> PhysicsWorld {
    let integration_parameters = IntegrationParameters { dt: STEP, ..Default::default() };
    PhysicsWorld { gravity: Vector::ZERO, integration_parameters, ..PhysicsWorld::default() }
}

/// An imported multibody. Advice is for its last link.
struct Robot {
    world: PhysicsWorld,
    body: RigidBodyHandle,
    joint: MultibodyJointHandle,
}

impl Robot {
    fn of(imported: UrdfRobot) -> Self {
        let mut world = weightless_world();
        let PhysicsWorld { bodies, colliders, multibody_joints, .. } = &mut world;
        let options = UrdfMultibodyOptions::default();
        let handles =
            imported.insert_using_multibody_joints(bodies, colliders, multibody_joints, options);
        let (body, joint) =
            (handles.links.last().unwrap().body, handles.joints.last().unwrap().joint);
        Self { world, body, joint: joint.unwrap() }
    }

    fn undamped(wheels: usize) -> Self {
        let mut robot = Self::of(import(&urdf(wheels), UrdfLoaderOptions::default()));
        robot.multibody().0.damping_mut().fill(0.0);
        robot
    }

    /// With the last link's assembly_id.
    fn multibody(&mut self) -> (&mut Multibody, usize) {
        let (multibody, link) = self.world.multibody_joints.get_mut(self.joint).unwrap();
        let dof = multibody.link(link).unwrap().assembly_id();
        (multibody, dof)
    }

    fn link(&mut self) -> &mut MultibodyLink {
        let (multibody, link) = self.world.multibody_joints.get_mut(self.joint).unwrap();
        multibody.link_mut(link).unwrap()
    }

    /// The speed of the last joint.
    fn run(&mut self, torque: Real, steps: usize) -> Real {
        self.world.bodies[self.body].add_torque(Vector::X * torque, true);
        (0..steps).for_each(|_| self.world.step());
        let (multibody, dof) = self.multibody();
        multibody.generalized_velocity()[dof]
    }

    fn acceleration(&mut self, torque: Real) -> Real {
        self.run(torque, 1) / STEP
    }
}

#[test]
fn damping() {
    let (advice, damping) = (advice(Cause::Damping), 20.0);
    let mut robot = Robot::of(import(&urdf(1), UrdfLoaderOptions::default()));
    let (multibody, dof) = robot.multibody();
    as_printed!(advice, multibody.damping_mut().fill(0.0));
    as_printed!(advice, multibody.damping_mut()[dof] = damping);
    assert_relative_eq!(robot.run(40.0, 400), 2.0, max_relative = 1e-4);
}

#[test]
fn friction() {
    let (advice, friction) = (advice(Cause::Friction), 3.0);
    for (torque, acceleration) in [(2.0, 0.0), (5.0, 4.0)] {
        let mut robot = Robot::undamped(1);
        let (multibody, dof) = robot.multibody();
        as_printed!(advice, multibody.frictions_mut()[dof] = friction);
        let link = robot.link();
        as_printed!(advice, link.joint.data.softness.natural_frequency = 1e30);
        let parameters = &mut robot.world.integration_parameters;
        as_printed!(advice, parameters.num_internal_pgs_iterations = 200);
        assert_relative_eq!(robot.acceleration(torque), acceleration, epsilon = 1e-4);
    }
}

#[test]
fn solver() {
    let stuck = || {
        let mut robot = Robot::undamped(3);
        robot.multibody().0.frictions_mut().fill(3.0);
        robot
    };
    let slip = |mut robot: Robot| {
        robot.run(2.0, 1);
        robot.multibody().0.generalized_velocity().amax() / STEP
    };
    assert!(slip(stuck()) > 0.01);
    let mut robot = stuck();
    let parameters = &mut robot.world.integration_parameters;
    as_printed!(advice(Cause::Solver), parameters.num_internal_pgs_iterations = 200);
    assert!(slip(robot) < 1e-4);
}

#[test]
fn sleep() {
    assert!(Robot::undamped(1).run(1e-3, 3000) < 2e-3);
    let mut robot = Robot::undamped(1);
    for (_, body) in robot.world.bodies.iter_mut() {
        as_printed!(
            advice(Cause::Sleep),
            *body.activation_mut() = RigidBodyActivation::cannot_sleep()
        );
    }
    assert_relative_eq!(robot.run(1e-3, 3000), 6e-3, max_relative = 1e-3);
}

#[test]
fn inertia() {
    let text = urdf(1).replace(r#"rpy="0 0 0""#, r#"rpy="0 0 1.5707963""#);
    assert_relative_eq!(
        Robot::of(import(&text, Default::default())).acceleration(1.0),
        1.0 / 0.5,
        epsilon = 1e-3
    );
    let (advice, mut options) = (advice(Cause::Inertia), UrdfLoaderOptions::default());
    as_printed!(advice, options.create_colliders_from_collision_shapes = false);
    let mut robot = Robot::of(import(&text, options));
    let (center, mass, moments) = (Vector::ZERO, 1.0, Vector::new(0.5, 0.7, 0.9));
    let (body, axes) = (
        &mut robot.world.bodies[robot.body],
        Rotation::from_rotation_z(std::f32::consts::FRAC_PI_2),
    );
    as_printed!(
        advice,
        body.set_additional_mass_properties(
            MassProperties::with_principal_inertia_frame(center, mass, moments, axes),
            true
        )
    );
    assert_relative_eq!(robot.acceleration(1.0), 1.0 / 0.7, epsilon = 1e-3);
}

#[test]
fn kinematics() {
    let mount = r#"<link name="world"/><joint name="mount" type="fixed"><origin xyz="0 0 2"/>
        <parent link="world"/><child link="w0"/></joint></robot>"#;
    let height = |options| {
        let mut robot = Robot::of(import(&urdf(1).replace("</robot>", mount), options));
        robot.world.step();
        robot.world.bodies.iter().map(|(_, body)| body.translation().z).fold(0.0, Real::max)
    };
    let mut options = UrdfLoaderOptions::default();
    assert_eq!(height(options.clone()), 0.0);
    as_printed!(advice(Cause::Kinematics), options.squeeze_empty_fixed_links = false);
    assert_relative_eq!(height(options), 2.0);
}

#[test]
fn speed_cap() {
    let speeds = |lifted: bool| {
        let mut world = weightless_world();
        let fast = RigidBodyBuilder::dynamic().linvel(Vector::X * 500.0).angvel(Vector::X * 5000.0);
        let handle = world.bodies.insert(fast.additional_mass_properties(MassProperties::new(
            Vector::ZERO,
            1.0,
            Vector::ONE,
        )));
        if lifted {
            let (parameters, body) = (&mut world.integration_parameters, &mut world.bodies[handle]);
            as_printed!(
                advice(Cause::SpeedCap),
                parameters.normalized_max_linear_velocity = Real::MAX
            );
            as_printed!(advice(Cause::SpeedCap), body.set_allow_fast_rotation(true));
        }
        world.step();
        [world.bodies[handle].linvel().x / 500.0, world.bodies[handle].angvel().x / 5000.0]
    };
    assert!(speeds(false).iter().all(|&share| share < 0.9));
    assert_relative_eq!(speeds(true)[..], [1.0; 2][..], epsilon = 1e-5);
}

#[test]
fn timestep() {
    let angle = |mut robot: Robot| {
        robot.run(1.0, 1);
        robot.link().joint.coords()[HINGE as usize] / (2.0 * STEP * STEP)
    };
    assert_relative_eq!(angle(Robot::undamped(1)), 0.625, epsilon = 1e-4);
    let mut robot = Robot::undamped(1);
    let parameters = &mut robot.world.integration_parameters;
    as_printed!(advice(Cause::Timestep), parameters.num_solver_iterations = 1);
    assert_relative_eq!(angle(robot), 1.0, epsilon = 1e-4);
}

#[test]
fn armature() {
    let (mut robot, rotor_inertia, gear_ratio) = (Robot::undamped(1), 0.125, 2.0);
    let (multibody, dof) = robot.multibody();
    as_printed!(
        advice(Cause::Armature),
        multibody.armature_mut()[dof] = rotor_inertia * gear_ratio * gear_ratio
    );
    assert_relative_eq!(robot.acceleration(1.0), 1.0, epsilon = 1e-4);
}

#[test]
fn spring() {
    let (mut robot, axis, stiffness, rest) = (Robot::undamped(1), 3, 5.0, 0.3);
    let link = robot.link();
    as_printed!(advice(Cause::Spring), link.joint.set_spring(axis, stiffness, rest));
    assert_relative_eq!(robot.acceleration(0.0), 3.0, epsilon = 1e-3);
}

#[test]
fn servo_and_effort() {
    let (axis, effort_limit) = (HINGE, 1.0);
    for (followed, acceleration) in [(0, 1.5), (1, 3.0), (2, 2.0)] {
        let mut robot = Robot::undamped(1);
        let link = robot.link();
        link.joint.data.set_motor_position(axis, 0.3, 5.0, 0.0);
        if followed > 0 {
            as_printed!(
                advice(Cause::Servo),
                link.joint.data.set_motor_model(axis, MotorModel::ForceBased)
            );
        }
        if followed > 1 {
            as_printed!(
                advice(Cause::Effort),
                link.joint.data.set_motor_max_force(axis, effort_limit)
            );
        }
        assert_relative_eq!(robot.acceleration(0.0), acceleration, epsilon = 1e-3);
    }
}

#[test]
fn state() {
    let mut robot = Robot::undamped(1);
    robot.world.integration_parameters.num_solver_iterations = 1;
    robot.run(1.0, 1);
    assert_eq!(robot.world.bodies[robot.body].angvel().x, 0.0);
    let multibody = robot.multibody().0;
    assert_relative_eq!(
        as_printed!(advice(Cause::State), multibody.generalized_velocity())[0],
        2.0 * STEP
    );
}

#[test]
fn a_link_without_weight() {
    let off = r#"<gazebo reference="w1"><turnGravityOff>true</turnGravityOff></gazebo></robot>"#;
    let text = urdf(1).replace("</robot>", off).replace(r#"xyz="0 0 0""#, r#"xyz="0 0.1 0""#);
    let file = RobotFile::parse(&text, Path::new("r.urdf")).unwrap();
    let file = file.enforcing(&[Feature::GravityCompensation]).unwrap();
    let advice = engine("rapier:stock").unwrap().build(&file).unwrap().advice().remove(0).text;
    let falling = || {
        let mut robot = Robot::of(import(&text, UrdfLoaderOptions::default()));
        robot.world.gravity = Vector::Z * -10.0;
        robot
    };
    assert!(falling().acceleration(0.0) < -1.0);
    let mut robot = falling();
    let body = &mut robot.world.bodies[robot.body];
    as_printed!(advice, body.set_gravity_scale(0.0, true));
    assert_eq!(robot.acceleration(0.0), 0.0);
}

#[test]
fn damping_and_friction_of_impulse_joints() {
    let (axis, damping, friction) = (HINGE, 20.0, 3.0);
    for (cause, torque, speed) in
        [(Cause::Damping, 40.0, 2.0), (Cause::Friction, 2.0, 0.0), (Cause::Friction, 5.0, 1.6)]
    {
        let advice =
            engine("rapier:stock,joints=impulse").unwrap().description().advice[&cause].clone();
        let (mut world, mut imported) = (weightless_world(), import(&urdf(1), Default::default()));
        let (joint, parameters) =
            (&mut imported.joints[0].joint, &mut world.integration_parameters);
        if cause == Cause::Damping {
            as_printed!(advice, joint.set_motor_model(axis, MotorModel::ForceBased));
            as_printed!(advice, joint.set_motor_velocity(axis, 0.0, damping));
            as_printed!(advice, parameters.num_internal_stabilization_iterations = 0);
        } else {
            as_printed!(advice, joint.set_motor_velocity(axis, 0.0, 1e30));
            as_printed!(advice, joint.set_motor_max_force(axis, friction));
        }
        as_printed!(advice, parameters.num_internal_pgs_iterations = 200);
        let PhysicsWorld { bodies, colliders, impulse_joints, .. } = &mut world;
        let wheel =
            imported.insert_using_impulse_joints(bodies, colliders, impulse_joints).links[1].body;
        world.bodies[wheel].add_torque(Vector::X * torque, true);
        (0..400).for_each(|_| world.step());
        assert_relative_eq!(world.bodies[wheel].angvel().x, speed, epsilon = 1e-3);
    }
}
