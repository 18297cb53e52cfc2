//! Each generated motion, at any strength.
//!
//! Strength scales gravity and efforts, and the square of a throw. Without losses that is the same
//! motion in slow motion, of which less fits into the duration. Where gravity cannot be scaled,
//! efforts bear the rest of the weight.

use std::sync::Arc;

use analytic::multibody::Dynamics;
use model::scenario::{RobotScenario, Scenario, Subject};
use model::{Clock, Conditions, Feature, Input, RobotFile, Schedule, State, Targets, Wrench};
use nalgebra::Vector3;

use super::Settings;
use crate::dice::{Dice, rounded};
use crate::error_bound::is_sprung;
use crate::experiment::affordable_steps;

/// Long enough for every joint to move well, and short enough for most robots to stay regular.
const DURATION: f64 = 0.5;

/// In 30 steps, Euler's very first would already be too large a share of the motion.
const STEPS: [f64; 2] = [60.0, 20_000.0];

/// In fewer steps, Euler's error is too large a share of any motion to compare all of it.
const STEPS_OF_A_LARGE_ROBOT: usize = 150;

/// Engines put a body to sleep once it has been slow for up to 2 s.
const DRIFT_DURATION: f64 = 3.0;
pub(super) const DRIFT_SPEED: f64 = 0.01;
const DRIFT_STEP_FACTOR: f64 = 10.0;

/// The acceleration that efforts aim at, in rad/s².
const ACCELERATION: f64 = 8.0;

/// How far servos are sent, in rad.
const SERVO_STEP: f64 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Driven,
    Released,
    Drifting,
    Thrown,
    Servo,
}

pub(super) struct Author<'a> {
    pub(super) robot: &'a Arc<RobotFile>,
    pub(super) dice: Dice<'a>,
    pub(super) settings: &'a Settings,
}

impl Author<'_> {
    /// `strength` is 1 at most.
    pub(super) fn draft(&self, kind: Kind, strength: f64) -> Scenario {
        let mut scenario = match kind {
            Kind::Driven => self.driven(strength),
            Kind::Released => self.released(strength),
            Kind::Drifting => self.drifting(strength),
            Kind::Thrown => self.thrown(strength),
            Kind::Servo => self.servo(strength),
        };
        if strength < 1.0 {
            scenario.description += &format!(
                ", at {strength} of full strength to suit the robot's limits and the step"
            );
        }
        scenario
    }

    /// One step in which nothing happens, which any reference can solve.
    pub(super) fn resting(&self) -> Scenario {
        let mut initial = self.dice.pose("resting");
        let joints = self.robot.mechanism.joints().iter().zip(&mut initial.positions);
        joints
            .filter(|it| it.0.stiffness != 0.0)
            .for_each(|(joint, at)| *at = joint.spring_position);
        self.robot.mechanism.couple(&mut initial);
        let inputs = Schedule::constant(Input::zero(initial.positions.len()));
        let gravity = self.gravity(0.0);
        let setting = self.setting(gravity, initial, inputs);
        self.scenario(
            "resting",
            if gravity == Vector3::zeros() {
                "At rest without gravity"
            } else {
                "One step from rest"
            },
            Clock::new(self.settings.timestep, 1),
            setting,
        )
    }

    fn driven(&self, strength: f64) -> Scenario {
        let (initial, clock) = (self.dice.pose("driven"), self.clock());
        // A held wrench that bears a free robot's weight would spin it up once it tips.
        let gravity = self.gravity(if self.dice.floats() { 0.0 } else { strength });
        let borne = if self.dice.floats() { Vector3::zeros() } else { gravity };
        let push = self.dice.draws("driven acceleration", strength * ACCELERATION);
        let rows = [(0, 1.0), (1, -1.0), (2, 0.5)].map(|(third, share)| {
            let accelerations: Vec<f64> = push.iter().map(|push| share * push).collect();
            let speeds: Vec<f64> = accelerations.iter().map(|a| a * DURATION / 6.0).collect();
            let input = self.input(&borne, &initial, &accelerations, &speeds);
            (clock.time(third * clock.steps() / 3), input)
        });
        let inputs = Schedule::from_rows(rows.into()).expect("thirds of a duration rise from zero");
        let description = "Every joint is driven one way, back, and forth again";
        self.scenario("driven", description, clock, self.setting(gravity, initial, inputs))
    }

    fn released(&self, strength: f64) -> Scenario {
        let mut initial = self.dice.pose("released");
        if self.dice.floats() {
            // In free fall nothing else would move the joints.
            initial.velocities = self.dice.joint_draws("released velocity", strength.sqrt());
        }
        self.scenario(
            "released",
            "Let go under gravity",
            self.clock(),
            self.undriven(initial, strength),
        )
    }

    fn thrown(&self, strength: f64) -> Scenario {
        let (mut initial, pace) = (self.dice.pose("thrown"), strength.sqrt());
        initial.velocities = self.dice.joint_draws("thrown velocity", 2.0 * pace);
        if let Some(base) = &mut initial.base {
            base.velocity = self.dice.vector("thrown velocity", 2.0 * pace);
            base.angular_velocity = self.dice.vector("thrown spin", 3.0 * pace);
        }
        self.scenario(
            "thrown",
            "Thrown with a spin",
            self.clock(),
            self.undriven(initial, strength),
        )
    }

    fn servo(&self, strength: f64) -> Scenario {
        let (initial, clock) = (self.dice.pose("servo"), self.clock());
        let step = self.dice.joint_draws("servo step", strength * SERVO_STEP);
        let (mechanism, accelerations) =
            (&self.robot.mechanism, self.dice.draws("servo push", strength * ACCELERATION));
        let mut dynamics = Dynamics::of(mechanism);
        let push = &dynamics.inverse(&Vector3::zeros(), &initial, &accelerations)
            [initial.coordinates().joint_dofs()];
        let rows = [(0, 1.0, 0.0), (1, -0.5, -1.0)].map(|(half, share, rate)| {
            let positions = initial
                .positions
                .iter()
                .zip(&step)
                .map(|(start, step)| rounded(start + share * step));
            let velocities = step.iter().map(|step| rounded(rate * step / DURATION));
            let mut targets =
                mechanism.aiming(Targets::new(positions.collect(), velocities.collect()));
            // A motor has no target to go to, so it pushes its first joint instead.
            for (index, motor) in
                mechanism.general_actuators().filter(|it| it.1.bias[1..] == [0.0; 2])
            {
                let Some(&(joint, gear)) = motor.gears.iter().find(|it| it.1 != 0.0) else {
                    continue;
                };
                targets.controls[index] =
                    rounded(motor.control_for(share * push[joint] / gear, 0.0, 0.0));
            }
            (clock.time(half * clock.steps() / 2), targets)
        });
        let mut setting = self.undriven(initial, strength);
        setting.targets =
            Schedule::from_rows(rows.into()).expect("halves of a duration rise from zero");
        let description = "Every servo is sent one way, and then back past its start";
        self.scenario("servo", description, clock, setting)
    }

    /// So slow a motion needs no fine step, unless damping or friction could stop it in one.
    fn drifting(&self, strength: f64) -> Scenario {
        let (mechanism, mut initial) = (&self.robot.mechanism, self.dice.pose("drifting"));
        let speeds = self.dice.draws("drifting velocity", strength * DRIFT_SPEED);
        initial.generalized_velocities_mut().zip(&speeds).for_each(|(own, speed)| *own = *speed);
        let coarse = rounded(DRIFT_STEP_FACTOR * self.settings.timestep);
        let rate = Dynamics::of(mechanism).fastest_damping_rate(&initial);
        let stiff = rate.is_ok_and(|rate| rate * coarse > 1.0);
        let resists = mechanism.joints().iter().any(|it| it.friction > 0.0) || is_sprung(mechanism);
        let is_fixed = self.settings.fixed.timestep.is_some();
        let timestep = if stiff || resists || is_fixed || coarse > 0.02 {
            self.settings.timestep
        } else {
            coarse
        };
        // Only losses are made up for, since an effort keeps a body awake in some engines.
        let efforts = self.losses(&initial, &initial.velocities).map(rounded).collect();
        let inputs = Schedule::constant(Input { efforts, base_wrench: Wrench::default() });
        let clock = Clock::new(timestep, steps(timestep, DRIFT_DURATION));
        let setting = self.setting(Vector3::zeros(), initial, inputs);
        self.scenario("drifting", "Every joint creeps along without gravity", clock, setting)
    }

    /// Servos hold the start, unless the motion sends them elsewhere.
    fn setting(
        &self,
        gravity: Vector3<f64>,
        initial: State,
        inputs: Schedule<Input>,
    ) -> RobotScenario {
        let held = self.robot.mechanism.joints().iter().zip(&initial.positions);
        let held: Vec<f64> =
            held.map(|(joint, &at)| if joint.kp == 0.0 { 0.0 } else { at }).collect();
        let mut targets = self.robot.mechanism.holding(&initial.positions);
        targets.positions = held;
        let mut setting = RobotScenario::new(self.robot.clone(), gravity, initial, inputs);
        setting.targets = Schedule::constant(targets);
        setting
    }

    /// Below full strength, efforts bear a part of what the springs pull with at the start.
    fn undriven(&self, initial: State, strength: f64) -> RobotScenario {
        let mechanism = &self.robot.mechanism;
        let springs = mechanism.joints().iter().zip(&initial.positions);
        let mut pulls: Vec<f64> = springs
            .map(|(joint, at)| (1.0 - strength) * joint.stiffness * (at - joint.spring_position))
            .collect();
        // Free fall moves no joint.
        let falls = self.dice.floats() && !mechanism.has(Feature::GravityCompensation);
        let gravity = self.gravity(if falls { 1.0 } else { strength });
        if self.settings.fixed.gravity.is_some() && !self.dice.floats() {
            let (mut dynamics, still) = (Dynamics::of(mechanism), vec![0.0; pulls.len()]);
            let weights = dynamics.inverse(&(gravity * (1.0 - strength)), &initial, &still);
            pulls.iter_mut().zip(weights).for_each(|(pull, weight)| *pull += weight);
        }
        // Adding zero keeps -0 out of the saved scenario.
        let efforts = pulls.into_iter().map(|effort| rounded(effort) + 0.0).collect();
        let inputs = Schedule::constant(Input { efforts, base_wrench: Wrench::default() });
        self.setting(gravity, initial, inputs)
    }

    fn gravity(&self, strength: f64) -> Vector3<f64> {
        let scaled = (Conditions::DEFAULT_GRAVITY * strength).map(|it| rounded(it) + 0.0);
        self.settings.fixed.gravity.map_or(scaled, Vector3::from)
    }

    /// What gives these accelerations at these speeds. Both are generalised.
    fn input(
        &self,
        gravity: &Vector3<f64>,
        state: &State,
        accelerations: &[f64],
        speeds: &[f64],
    ) -> Input {
        let coordinates = state.coordinates();
        let mut forces =
            Dynamics::of(&self.robot.mechanism).inverse(gravity, state, accelerations).to_vec();
        let losses = self.losses(state, &speeds[coordinates.joint_dofs()]);
        let of_joints = forces[coordinates.joint_dofs()].iter_mut();
        of_joints.zip(losses).for_each(|(force, loss)| *force += loss);
        coordinates.input(&forces.into_iter().map(rounded).collect::<Vec<_>>())
    }

    /// What its spring, damping, kd, friction and general actuators take from each joint at a pose
    /// and a speed.
    fn losses(&self, pose: &State, speeds: &[f64]) -> impl Iterator<Item = f64> {
        let mechanism = &self.robot.mechanism;
        let moving = State { velocities: speeds.into(), ..pose.clone() };
        let general = mechanism.general_efforts(&moving, &mechanism.holding(&pose.positions));
        let joints = mechanism.joints().iter().zip(speeds).zip(&pose.positions).zip(general);
        joints.map(|(((joint, speed), position), general)| {
            (joint.damping + joint.kd) * speed
                + joint.friction.copysign(*speed)
                + joint.stiffness * (position - joint.spring_position)
                - general
        })
    }

    fn clock(&self) -> Clock {
        let most = affordable_steps(&self.robot.mechanism).max(STEPS_OF_A_LARGE_ROBOT);
        Clock::new(self.settings.timestep, steps(self.settings.timestep, DURATION).min(most))
    }

    fn scenario(
        &self,
        name: &str,
        description: &str,
        clock: Clock,
        setting: RobotScenario,
    ) -> Scenario {
        let mut scenario = Scenario::new(name, clock, Subject::Robot(Box::new(setting)));
        (scenario.path, scenario.description) = (self.robot.path.clone(), description.into());
        scenario.tolerance = self.settings.tolerance;
        scenario
    }
}

fn steps(timestep: f64, duration: f64) -> usize {
    (duration / timestep).round().clamp(STEPS[0], STEPS[1]) as usize
}
