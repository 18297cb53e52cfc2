//! Robots to test on, most of them seeded and random.

use std::sync::Arc;

use model::{
    BaseState, Inertial, Input, Joint, JointKind, Link, Robot, RobotScenario, Schedule, State,
    Urdf, Wrench,
};
use nalgebra::{Isometry3, Matrix3, UnitQuaternion, UnitVector3, Vector3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub(crate) const GRAVITY: Vector3<f64> = Vector3::new(0.3, -0.5, -9.81);

pub(crate) struct Random(ChaCha8Rng);

impl Random {
    pub(crate) fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    pub(crate) fn numbers(&mut self, count: usize, size: f64) -> Vec<f64> {
        (0..count).map(|_| self.between(-size, size)).collect()
    }

    pub(crate) fn vector(&mut self, size: f64) -> Vector3<f64> {
        Vector3::from_vec(self.numbers(3, size))
    }

    pub(crate) fn pose(&mut self) -> Isometry3<f64> {
        Isometry3::new(self.vector(0.4), self.vector(2.0))
    }

    pub(crate) fn link(&mut self, name: &str) -> Link {
        let mass = self.between(0.2, 3.0);
        let spread = Vector3::from_fn(|_, _| mass * self.between(0.002, 0.03));
        let tensor = Matrix3::from_diagonal(&spread.map(|own| spread.sum() - own));
        let inertial = Inertial { mass, link_from_inertial: self.pose(), tensor };
        Link { name: name.into(), inertial: Some(inertial), ..Link::default() }
    }

    /// A branching tree with every kind of joint and some massless links, and no losses.
    pub(crate) fn robot(&mut self, joints: usize) -> Robot {
        use JointKind::{Continuous, Fixed, Prismatic, Revolute};
        let mut robot =
            Robot { name: "random".into(), links: vec![self.link("link0")], joints: Vec::new() };
        let mut path = vec![0];
        for index in 1..=joints {
            let after_massless = robot.links[index - 1].inertial.is_none();
            if !after_massless && self.0.random_bool(0.3) {
                path.truncate(self.0.random_range(1..=path.len()));
            }
            let kind =
                [Revolute, Continuous, Revolute, Prismatic, Fixed][self.0.random_range(0..5)];
            let axis = UnitVector3::new_normalize(self.vector(1.0));
            let parent = path[path.len() - 1];
            robot.joints.push(Joint::new(format!("joint{index}"), kind, parent, self.pose(), axis));
            let mut link = self.link(&format!("link{index}"));
            if !after_massless && index < joints && self.0.random_bool(0.15) {
                link.inertial = None;
            }
            robot.links.push(link);
            path.push(index);
        }
        robot
    }

    /// The same, with damping and friction on most joints.
    pub(crate) fn lossy_robot(&mut self, joints: usize) -> Robot {
        let mut robot = self.robot(joints);
        for joint in &mut robot.joints {
            joint.damping = self.between(-0.2, 0.5).max(0.0);
            joint.friction = self.between(-1.0, 6.0).max(0.0);
        }
        robot
    }

    pub(crate) fn state(&mut self, robot: &Robot, floating: bool) -> State {
        let joints = robot.moving_joints().count();
        let base = floating.then(|| BaseState {
            position: self.vector(1.0),
            orientation: UnitQuaternion::new(self.vector(2.0)),
            velocity: self.vector(1.0),
            angular_velocity: self.vector(2.0),
        });
        State { base, positions: self.numbers(joints, 1.0), velocities: self.numbers(joints, 2.0) }
    }

    pub(crate) fn input(&mut self, robot: &Robot) -> Input {
        Input {
            efforts: self.numbers(robot.moving_joints().count(), 3.0),
            base_wrench: Wrench { force: self.vector(3.0), torque: self.vector(3.0) },
        }
    }
}

/// The largest difference, relative to the largest wanted value or to 1.
pub(crate) fn distance(got: &[f64], want: &[f64]) -> f64 {
    assert_eq!(got.len(), want.len());
    assert!(got.iter().chain(want).all(|value| value.is_finite()), "{got:?} or {want:?}");
    let size = want.iter().fold(1.0, |size, value| value.abs().max(size));
    got.iter().zip(want).map(|(got, want)| (got - want).abs() / size).fold(0.0, f64::max)
}

/// Under [`GRAVITY`] and no input.
pub(crate) fn scenario(robot: Robot, initial: State) -> RobotScenario {
    let inputs = Schedule::constant(Input::zero(initial.positions.len()));
    RobotScenario { urdf: Arc::new(Urdf::from_robot(robot)), gravity: GRAVITY, initial, inputs }
}

/// Time zero and the ends of equal parts.
pub(crate) fn times(duration: f64, parts: usize) -> Vec<f64> {
    (0..=parts).map(|part| duration * part as f64 / parts as f64).collect()
}

/// A mass with these moments about its centre.
pub(crate) fn mass_at(mass: f64, center: Vector3<f64>, moments: [f64; 3]) -> Option<Inertial> {
    let tensor = Matrix3::from_diagonal(&moments.into());
    Some(Inertial { mass, link_from_inertial: center.into(), tensor })
}

/// A chain from a massless root, with every joint at the origin.
pub(crate) fn chain(parts: &[(JointKind, Vector3<f64>, Option<Inertial>)]) -> Robot {
    let link = |index, inertial| Link { name: format!("link{index}"), inertial, ..Link::default() };
    let mut robot = Robot { name: "chain".into(), links: vec![link(0, None)], joints: Vec::new() };
    for (parent, &(kind, axis, inertial)) in parts.iter().enumerate() {
        let (name, axis) = (format!("joint{}", parent + 1), UnitVector3::new_normalize(axis));
        robot.joints.push(Joint::new(name, kind, parent, Isometry3::identity(), axis));
        robot.links.push(link(parent + 1, inertial));
    }
    robot
}
