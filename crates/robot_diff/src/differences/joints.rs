//! Axes, passive terms and limits, and the joints that only one file has.

use model::mechanism::Joint;
use model::{Format, Motion};
use nalgebra::Vector3;
use results::diff::{Aspect, Quantity, Value};

use super::bodies::vector;
use super::{Findings, LIMIT_WEIGHT, Measured, range_value, unit};
use crate::mount::{Mount, relative, span};
use crate::tree::Node;

/// A difference of structure comes before any other.
const FIRST: f64 = f64::INFINITY;

impl Findings<'_> {
    pub(super) fn lone_joints(&mut self) {
        for (side, tree) in self.pairing.trees.iter().enumerate() {
            for joint in tree.welded.iter().map(|&it| &tree.robot.mechanism.joints()[it]) {
                let here = [side == 0, side == 1];
                let kinds = Measured::kinds(
                    Quantity::Structure,
                    here.map(|it| it.then(|| kind(joint))),
                    FIRST,
                );
                let places =
                    here.map(|it| it.then(|| self.place(side, &joint.name, &joint.source)));
                self.add(kinds, here.map(|it| it.then_some(&*joint.name)), places);
            }
        }
    }

    pub(super) fn joint(&mut self, nodes @ [a, b]: [&Node; 2], mount: &Mount) {
        let kinds = nodes.map(|node| Some(kind(&node.joint)));
        self.add_to_joint(nodes, Measured::kinds(Quantity::Structure, kinds, FIRST));
        self.axis(nodes, mount);
        if a.slides() != b.slides() {
            return;
        }
        let scale = &self.scales[a.index()];
        let (per_effort, per_inertia, span) = (1.0 / scale.effort, 1.0 / scale.inertia, span(a));
        // A joint is taken to move by its span in a second.
        let stroke = if a.slides() { span } else { 1.0 };
        let amounts = |quantity, value: fn(&Joint) -> f64, unit, per_unit| {
            Measured::amounts(quantity, nodes.map(|node| value(&node.joint)), unit, per_unit)
        };
        let stiffness = unit(a, "N·m/rad", "N/m");
        for measured in [
            amounts(
                Quantity::Damping,
                |it| it.damping,
                unit(a, "N·m·s/rad", "N·s/m"),
                stroke * per_effort,
            ),
            amounts(Quantity::Friction, |it| it.friction, unit(a, "N·m", "N"), per_effort),
            amounts(Quantity::Armature, |it| it.armature, unit(a, "kg·m²", "kg"), per_inertia),
            amounts(Quantity::Spring, |it| it.stiffness, stiffness, stroke * per_effort)
                .of(Aspect::Stiffness),
        ] {
            self.add_to_joint(nodes, measured);
        }
        if a.joint.stiffness != 0.0 && b.joint.stiffness != 0.0 {
            let rests = [a.joint.spring_position, mount.in_a(b.joint.spring_position)];
            let rest = Measured::amounts(
                Quantity::Spring,
                rests,
                unit(a, "rad", "m"),
                a.joint.stiffness * per_effort,
            );
            let rest = Measured { relative: (rests[0] - rests[1]).abs() / span, ..rest };
            if let Some(difference) = self.add_to_joint(nodes, rest.of(Aspect::RestPosition)) {
                difference.set_b_as_written(Some(Value::Number(b.joint.spring_position)));
            }
        }
        let ranges = [a.joint.range(), b.joint.range().map(|range| mount.range_in_a(range))];
        let limits = Measured::ranges(Quantity::PositionLimits, ranges, unit(a, "rad", "m"), span);
        if let Some(difference) = self.add_to_joint(nodes, limits) {
            difference.set_b_as_written(b.joint.range().map(range_value));
        }
        let efforts = [0, 1].map(|side| self.effort_limit(side, nodes[side]));
        self.add_to_joint(nodes, caps(Quantity::EffortLimit, efforts, unit(a, "N·m", "N")));
        let speeds = nodes.map(|node| node.joint.velocity_limit.filter(|it| it.is_finite()));
        if self.robots().iter().all(|robot| robot.format != Format::Mjcf) {
            self.add_to_joint(
                nodes,
                caps(Quantity::VelocityLimit, speeds, unit(a, "rad/s", "m/s")),
            );
        } else if let Some(side) = speeds.iter().position(Option::is_some) {
            self.pass_over(Quantity::VelocityLimit, side, &nodes[side].joint.name);
        }
    }

    /// Each value is in the parent's frame or, if the axis differs only there, in the child's.
    fn axis(&mut self, nodes @ [a, _]: [&Node; 2], mount: &Mount) {
        let (pose, axis) = (a.joint.parent_from_joint, *a.joint.axis);
        let measured = |aspect, values: [Vector3<f64>; 2], unit, relative| Measured {
            quantity: Quantity::Axis,
            aspect: Some(aspect),
            values: values.each_ref().map(vector),
            unit,
            relative,
            weight: relative,
        };
        let direction = match mount.tilts[0] > self.tolerance {
            true => (Aspect::Direction, [axis, mount.directions[0]].map(|it| pose * it)),
            false => (Aspect::DirectionInChild, [axis, mount.directions[1]]),
        };
        self.add_to_joint(nodes, measured(direction.0, direction.1, "", mount.tilt()));
        let shift = mount.shifts[0] + axis * mount.axial_shift;
        let position = match shift.norm() > self.tolerance * mount.length {
            true => (
                Aspect::Position,
                [Vector3::zeros(), shift].map(|it| pose.translation.vector + pose * it),
            ),
            false => (Aspect::PositionInChild, [Vector3::zeros(), mount.shifts[1]]),
        };
        self.add_to_joint(
            nodes,
            measured(position.0, position.1, "m", mount.gap().max(mount.axial_gap())),
        );
        // A tilt about any other axis turns the child a little about this one too.
        let relative = mount.twist.abs() - 3.0 * mount.tilt();
        let twist = Measured {
            relative,
            ..Measured::amounts(Quantity::Axis, [0.0, mount.twist], "rad", 1.0)
        };
        self.add_to_joint(nodes, twist.of(Aspect::Twist));
    }

    /// The most that a joint's drive may give. General actuators count where they are not compared.
    fn effort_limit(&self, side: usize, node: &Node) -> Option<f64> {
        let largest = |[lower, upper]: [f64; 2]| lower.abs().max(upper.abs());
        let actuators = self.robots()[side].mechanism.general_actuators();
        let geared =
            actuators.filter(|_| !self.compares_actuators()).filter_map(|(_, actuator)| {
                let &(_, gear) = actuator.gears.iter().find(|it| it.0 == node.index())?;
                let is_motor = actuator.bias == [0.0; 3];
                let control = actuator
                    .control_range
                    .filter(|_| is_motor)
                    .map(|it| largest(it) * actuator.gain.abs());
                let force = control.into_iter().chain(actuator.force_range.map(largest));
                Some(gear.abs() * force.fold(f64::INFINITY, f64::min))
            });
        let limits = [
            node.joint.effort_limit,
            node.joint.actuator_range.map(largest),
            geared.reduce(|a, b| a + b),
        ];
        limits.into_iter().flatten().reduce(f64::min).filter(|limit| limit.is_finite())
    }
}

fn kind(joint: &Joint) -> &'static str {
    if joint.motion() == Motion::Slide { "prismatic" } else { "revolute" }
}

/// Two largest values, of which either may be absent.
fn caps(quantity: Quantity, caps: [Option<f64>; 2], unit: &'static str) -> Measured {
    let relative = match caps {
        [Some(own), Some(other)] => relative(own, other),
        [None, None] => 0.0,
        _ => f64::INFINITY,
    };
    let values = caps.map(|cap| cap.map_or(Value::Absent, Value::Number));
    Measured {
        quantity,
        aspect: None,
        values,
        unit,
        relative,
        weight: LIMIT_WEIGHT * relative.min(1.0),
    }
}
