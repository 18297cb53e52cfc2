//! Actuators as MJCF has them, and those among them that are a joint's plain motor or servo.

use super::{Builder, Joint, Mechanism, Source};
use crate::{State, Targets};

/// Gives the force `gain` · control + `bias` · [1, length, velocity].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Actuator {
    /// The name in the file.
    pub name: String,
    /// Each joint's index, with its gear. The length is the sum of gear · q, and each joint gets its
    /// gear times the force. In a `Mechanism` the indices are among the joints that move.
    pub gears: Vec<(usize, f64)>,
    /// The force for each unit of control.
    pub gain: f64,
    /// A constant force, and the force for each unit of length and of velocity.
    pub bias: [f64; 3],
    /// Clamps the control.
    pub control_range: Option<[f64; 2]>,
    /// Clamps the force.
    pub force_range: Option<[f64; 2]>,
    /// Where it is declared.
    pub source: Source,
    drive: Option<Drive>,
}

/// What a plain actuator makes of its joint's fields.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Drive {
    kp: f64,
    kd: f64,
    effort_clamp: Option<f64>,
}

/// The input of a joint that a plain actuator's control stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Command {
    Effort,
    Target,
    TargetVelocity,
}

/// `value`, within a range if there is one.
#[inline]
fn within(range: Option<[f64; 2]>, value: f64) -> f64 {
    range.map_or(value, |[lower, upper]| value.min(upper).max(lower))
}

/// The size of a range about zero: infinite if there is none, and `None` if it is lopsided.
fn half_width(range: Option<[f64; 2]>) -> Option<f64> {
    range.map_or(Some(f64::INFINITY), |[lower, upper]| (lower == -upper).then_some(upper))
}

impl Actuator {
    /// A motor with a gain of 1 and no clamp.
    pub fn new(name: impl Into<String>, gears: Vec<(usize, f64)>) -> Self {
        let (bias, control_range, force_range, source, drive) = Default::default();
        Self {
            name: name.into(),
            gears,
            gain: 1.0,
            bias,
            control_range,
            force_range,
            source,
            drive,
        }
    }

    /// Whether it is the plain motor or servo of this joint, and so acts only through that joint's
    /// `kp`, `kd` and `effort_clamp`.
    pub fn drives(&self, joint: usize) -> bool {
        self.driven_joint() == Some(joint)
    }

    /// The joint that it [drives](Self::drives).
    pub fn driven_joint(&self) -> Option<usize> {
        self.drive.map(|_| self.gears[0].0)
    }

    /// Whether it is a force of its own: it is on a tendon, shares its joint, has a lopsided clamp
    /// or feeds back positively.
    #[inline]
    pub fn is_general(&self) -> bool {
        let is_idle = self.gain == 0.0 && self.bias == [0.0; 3] && self.clamped(0.0) == 0.0;
        self.drive.is_none() && !is_idle
    }

    /// Makes it give no force. It keeps its place, since engines number their actuators.
    pub fn switch_off(&mut self) {
        (self.gain, self.bias, self.force_range, self.drive) = (0.0, [0.0; 3], None, None);
    }

    /// Its force at a length and a velocity of zero, before the clamp.
    #[inline]
    fn command(&self, control: f64) -> f64 {
        self.gain * within(self.control_range, control) + self.bias[0]
    }

    /// The control with which it gives a force at a length and a velocity, if no clamp is in the way.
    pub fn control_for(&self, force: f64, length: f64, velocity: f64) -> f64 {
        let [constant, by_length, by_velocity] = self.bias;
        let command = force - constant - by_length * length - by_velocity * velocity;
        if self.gain == 0.0 { 0.0 } else { command / self.gain }
    }

    /// Each of its joints, with a `[kp, kd]`. Together those resist any motion at least as much as
    /// it does, and just as much if it has one joint.
    pub fn bounding_gains(&self) -> impl Iterator<Item = (usize, [f64; 2])> {
        let reach: f64 = self.gears.iter().map(|(_, gear)| gear.abs()).sum();
        let gains =
            move |gear: f64| [1, 2].map(|term| (-self.bias[term]).max(0.0) * gear.abs() * reach);
        self.gears.iter().map(move |&(joint, gear)| (joint, gains(gear)))
    }

    /// Its force before the clamp.
    #[inline]
    pub fn demand(&self, control: f64, state: &State) -> f64 {
        let [_, by_length, by_velocity] = self.bias;
        self.command(control)
            + by_length * self.geared(|joint| state.positions[joint])
            + by_velocity * self.geared(|joint| state.velocities[joint])
    }

    /// The sum of each gear times a value of its joint.
    #[inline]
    pub fn geared(&self, value: impl Fn(usize) -> f64) -> f64 {
        self.gears.iter().map(|&(joint, gear)| gear * value(joint)).sum()
    }

    /// A force, within the clamp.
    #[inline]
    pub fn clamped(&self, force: f64) -> f64 {
        within(self.force_range, force)
    }

    /// For a plain motor or servo: its joint, and that joint's input that stands for a control.
    pub(crate) fn as_command(&self, control: f64) -> Option<(usize, Command, f64)> {
        let (Drive { kp, kd, .. }, &(joint, gear)) = (self.drive?, self.gears.first()?);
        let effort = gear * self.command(control);
        Some(match (kp != 0.0, kd != 0.0) {
            (true, _) => (joint, Command::Target, effort / kp),
            (_, true) => (joint, Command::TargetVelocity, effort / kd),
            _ => (joint, Command::Effort, effort),
        })
    }

    /// The drive that does exactly what it does, if it were alone on its joint.
    fn as_drive(&self, joints: &[Joint]) -> Option<Drive> {
        let (&[(joint, gear)], [constant, by_length, by_velocity]) = (&self.gears[..], self.bias)
        else {
            return None;
        };
        let is_motor = by_length == 0.0 && by_velocity == 0.0;
        if gear * self.gain == 0.0 || by_length > 0.0 || by_velocity > 0.0 {
            return None;
        }
        let mut force = half_width(self.force_range)?;
        if is_motor && self.control_range.is_some() {
            let control = half_width(self.control_range).filter(|_| constant == 0.0)?;
            force = force.min(self.gain.abs() * control);
        }
        let effort = (gear.abs() * force).min(half_width(joints[joint].actuator_range)?);
        let [kp, kd] = [by_length, by_velocity].map(|bias| gear * gear * bias.abs());
        Some(Drive { kp, kd, effort_clamp: effort.is_finite().then_some(effort) })
    }
}

impl Builder {
    /// Gives it its actuators, once its joints have their `actuator_range`. Each that is a plain
    /// motor or servo becomes its joint's drive, which every engine has.
    pub fn set_actuators(&mut self, mut actuators: Vec<Actuator>) {
        let mut sharing = vec![0; self.joints().len()];
        let acting = actuators.iter().filter(|it| it.is_general()).flat_map(|it| &it.gears);
        acting.for_each(|&(joint, _)| sharing[joint] += 1);
        for (joint, _) in self.joints_mut().iter_mut().zip(&sharing).filter(|it| *it.1 == 0) {
            // It clamps whatever is added to drive the joint.
            let limit = half_width(joint.actuator_range).filter(|limit| limit.is_finite());
            joint.effort_clamp = limit.or(joint.effort_clamp);
            joint.effort_limit = limit.or(joint.effort_limit);
        }
        for actuator in &mut actuators {
            let alone = actuator.gears.iter().all(|&(joint, _)| sharing[joint] == 1);
            actuator.drive = actuator.as_drive(self.joints()).filter(|_| alone);
            if let Some(Drive { kp, kd, effort_clamp }) = actuator.drive {
                let joint = &mut self.joints_mut()[actuator.gears[0].0];
                (joint.kp, joint.kd) = (kp, kd);
                (joint.effort_clamp, joint.effort_limit) = (effort_clamp, effort_clamp);
            }
        }
        self.actuators = actuators;
    }
}

impl Mechanism {
    /// The actuator that is a joint's drive, unless that drive has been changed since.
    pub fn actuator_of(&self, joint: usize) -> Option<usize> {
        let Joint { kp, kd, effort_clamp, .. } = self.joints()[joint];
        let is_it =
            |it: &Actuator| it.drives(joint) && it.drive == Some(Drive { kp, kd, effort_clamp });
        self.actuators().iter().position(is_it)
    }

    /// Each general actuator, with the index of its control.
    #[inline]
    pub fn general_actuators(&self) -> impl Iterator<Item = (usize, &Actuator)> {
        self.actuators().iter().enumerate().filter(|(_, actuator)| actuator.is_general())
    }

    /// The same, with the [bounds](Actuator::bounding_gains) on its general actuators added to its
    /// joints' gains. It tells how stiff the robot is, and not how it moves.
    #[must_use]
    pub fn with_bounding_gains(&self) -> Self {
        if self.general_actuators().next().is_none() {
            return self.clone();
        }
        self.edited(|parts| {
            let general = parts.actuators.iter().filter(|it| it.is_general());
            for (joint, [kp, kd]) in general.flat_map(Actuator::bounding_gains).collect::<Vec<_>>()
            {
                parts.joints_mut()[joint].kp += kp;
                parts.joints_mut()[joint].kd += kd;
            }
        })
    }

    /// The efforts and the targets that stand for a control of each actuator.
    pub fn drives_for(&self, controls: &[f64]) -> (Vec<f64>, Targets) {
        let mut efforts = vec![0.0; self.joints().len()];
        let mut targets = Targets::zero(efforts.len());
        for (actuator, &control) in self.actuators().iter().zip(controls) {
            match actuator.as_command(control) {
                Some((joint, Command::Effort, effort)) => efforts[joint] = effort,
                Some((joint, Command::Target, position)) => targets.positions[joint] = position,
                Some((joint, Command::TargetVelocity, velocity)) => {
                    targets.velocities[joint] = velocity
                }
                None => {}
            }
        }
        if self.general_actuators().next().is_some() {
            targets.controls = controls.into();
        }
        (efforts, targets)
    }

    /// The targets and controls with which no servo and no general actuator pushes at rest in a pose,
    /// as far as the controls' ranges allow.
    pub fn holding(&self, positions: &[f64]) -> Targets {
        self.aiming(Targets::holding(positions))
    }

    /// Adds to the joints' targets the controls that send the general actuators the same way.
    pub fn aiming(&self, mut targets: Targets) -> Targets {
        for (index, actuator) in self.general_actuators() {
            let length = actuator.geared(|joint| targets.positions[joint]);
            let velocity = actuator.geared(|joint| targets.velocities[joint]);
            targets.controls.resize(self.actuators().len(), 0.0);
            targets.controls[index] = actuator.control_for(0.0, length, velocity);
        }
        targets
    }

    /// The effort that the general actuators together give each joint.
    pub fn general_efforts(&self, state: &State, targets: &Targets) -> Vec<f64> {
        let mut sums = vec![None; self.joints().len()];
        for (index, actuator) in self.general_actuators() {
            let force = actuator.clamped(actuator.demand(targets.control(index), state));
            for &(joint, gear) in &actuator.gears {
                *sums[joint].get_or_insert(0.0) += gear * force;
            }
        }
        let clamped = |(sum, joint): (Option<f64>, &Joint)| {
            sum.map_or(0.0, |sum| within(joint.actuator_range, sum))
        };
        sums.into_iter().zip(self.joints()).map(clamped).collect()
    }
}
