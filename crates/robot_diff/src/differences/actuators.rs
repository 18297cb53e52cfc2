//! Actuators, compared by what they do to their joints.

use std::collections::BTreeMap;

use model::Format;
use model::mechanism::Actuator;
use results::diff::{ActuatorPair, Aspect, Quantity, Value};

use super::{Findings, Measured, unit};
use crate::mount::{Mount, relative};
use crate::tree::Node;

/// An actuator as its first joint feels it, in A's signs and zeros.
struct Felt<'a> {
    index: usize,
    actuator: &'a Actuator,
    /// Each of its joints' place among the matches, with the gear.
    gears: BTreeMap<usize, f64>,
    gear: f64,
    kp: f64,
    kd: f64,
    /// Its command is `gain` · control + `offset`: a position, a speed or an effort, by its kind.
    gain: f64,
    offset: f64,
}

impl Felt<'_> {
    fn kind(&self) -> &'static str {
        match (self.kp, self.kd) {
            (0.0, 0.0) => "motor",
            (0.0, _) => "velocity servo",
            _ => "position servo",
        }
    }
}

impl<'a> Findings<'a> {
    pub(super) fn compares_actuators(&self) -> bool {
        self.robots().iter().all(|robot| robot.format == Format::Mjcf)
    }

    pub(super) fn compare_actuators(&mut self) {
        if !self.compares_actuators() {
            for (side, robot) in self.robots().into_iter().enumerate() {
                let actuators = robot.mechanism.actuators().iter();
                actuators.for_each(|it| self.pass_over(Quantity::Actuator, side, &it.name));
            }
            return;
        }
        let [own, mut others] = [0, 1].map(|side| self.felt(side));
        let mut partners: Vec<Option<Felt<'_>>> = own.iter().map(|_| None).collect();
        // Namesakes first, then those of one kind, and then any on the same joints.
        for demands in [2, 1, 0] {
            for (one, partner) in own.iter().zip(&mut partners).filter(|it| it.1.is_none()) {
                let fits = |other: &Felt<'_>| {
                    let alike =
                        [one.kind() == other.kind(), one.actuator.name == other.actuator.name];
                    one.gears.keys().eq(other.gears.keys()) && !alike[..demands].contains(&false)
                };
                *partner = others.iter().position(fits).map(|found| others.remove(found));
            }
        }
        own.iter()
            .zip(&partners)
            .for_each(|(one, other)| self.actuator([Some(one), other.as_ref()]));
        others.iter().for_each(|other| self.actuator([None, Some(other)]));
    }

    /// Those that act, and only on joints that pair.
    fn felt(&self, side: usize) -> Vec<Felt<'a>> {
        let places: BTreeMap<usize, (usize, &Mount)> = self
            .pairing
            .joints()
            .zip(1..)
            .map(|((nodes, mount), at)| (nodes[side].index(), (at, mount)))
            .collect();
        let felt = |(index, actuator): (usize, &'a Actuator)| {
            let (mut gears, mut length_at_zero) = (BTreeMap::new(), 0.0);
            for &(joint, gear) in actuator.gears.iter().filter(|it| it.1 != 0.0) {
                let &(at, mount) = places.get(&joint)?;
                let (sign, zero) = if side == 0 { (1.0, 0.0) } else { (mount.sign, mount.zero) };
                gears.insert(at, sign * gear);
                length_at_zero -= sign * gear * zero;
            }
            let (&gear, [constant, by_length, by_velocity]) =
                (gears.values().next()?, actuator.bias);
            let [kp, kd] = [by_length, by_velocity].map(|bias| 0.0 - gear * gear * bias);
            let per_command = gear / [kp, kd].into_iter().find(|&it| it != 0.0).unwrap_or(1.0);
            let (gain, offset) = (
                per_command * actuator.gain,
                per_command * (constant + by_length * length_at_zero),
            );
            let acts = actuator.is_general() || actuator.driven_joint().is_some();
            acts.then_some(Felt { index, actuator, gears, gear, kp, kd, gain, offset })
        };
        self.robots()[side].mechanism.actuators().iter().enumerate().filter_map(felt).collect()
    }

    fn actuator(&mut self, both: [Option<&Felt<'_>>; 2]) {
        let first = both[0].or(both[1]).expect("one file has it");
        let at = *first.gears.keys().next().expect("it acts on a joint");
        let nodes = self.pairing.nodes(&self.pairing.matches[at]);
        let mut measured =
            vec![Measured::kinds(Quantity::Actuator, both.map(|it| it.map(Felt::kind)), 1.0)];
        if let [Some(a), Some(b)] = both
            && a.kind() == b.kind()
        {
            let pair = mapping(a, b);
            measured.extend(laws([a, b], &pair, nodes[0]));
            self.actuators.push(pair);
        }
        let places = [0, 1].map(|side| {
            both[side].map(|it| self.place(side, &it.actuator.name, &it.actuator.source))
        });
        for measured in measured {
            if let Some(difference) =
                self.add(measured, nodes.map(|it| Some(&*it.joint.name)), places.clone())
            {
                difference.actuator = Some(first.actuator.name.clone());
            }
        }
    }
}

fn mapping(a: &Felt<'_>, b: &Felt<'_>) -> ActuatorPair {
    let mut pair = ActuatorPair::default();
    (pair.a, pair.b) = (a.actuator.name.clone(), b.actuator.name.clone());
    (pair.index_a, pair.index_b) = (a.index, b.index);
    (pair.scale, pair.offset) = match b.gain {
        0.0 => (1.0, 0.0),
        gain => (a.gain / gain, (a.offset - b.offset) / gain + 0.0),
    };
    pair
}

/// Of two actuators of one kind.
fn laws(both @ [a, b]: [&Felt<'_>; 2], pair: &ActuatorPair, node: &Node) -> Vec<Measured> {
    let amounts = |aspect, values: [f64; 2], unit| {
        let amounts = Measured::amounts(Quantity::Actuator, values, unit, 0.0).of(aspect);
        Measured { weight: amounts.relative, ..amounts }
    };
    let ranges = |aspect, ranges: [Option<[f64; 2]>; 2], unit| {
        let ranges = ranges.map(|it| it.map(|[one, other]| [one.min(other), one.max(other)]));
        let ends =
            ranges.iter().flatten().flatten().map(|end| end.abs()).filter(|it| it.is_finite());
        Measured::ranges(Quantity::Actuator, ranges, unit, ends.fold(f64::MIN_POSITIVE, f64::max))
            .of(aspect)
    };
    let shares = both.map(|it| it.gears.values().map(|gear| gear / it.gear).collect::<Vec<_>>());
    let apart = shares[0]
        .iter()
        .zip(&shares[1])
        .map(|(&own, &other)| relative(own, other))
        .fold(0.0, f64::max);
    let gears = Measured {
        values: shares.map(Value::Numbers),
        relative: apart,
        weight: apart,
        ..amounts(Aspect::Gears, [0.0; 2], "")
    };
    let mut measured = vec![
        amounts(Aspect::Kp, both.map(|it| it.kp), unit(node, "N·m/rad", "N/m")),
        amounts(Aspect::Kd, both.map(|it| it.kd), unit(node, "N·m·s/rad", "N·s/m")),
        amounts(Aspect::Gain, both.map(|it| it.gain.abs()), ""),
        gears,
    ];
    // The clamps of a plain motor or servo are its joint's effort limit.
    let are_plain = both.iter().all(|it| it.actuator.driven_joint().is_some());
    if !are_plain || a.kind() != "motor" {
        let in_a = |control: f64| (control - pair.offset) * pair.scale.signum();
        let controls = [a.actuator.control_range, b.actuator.control_range.map(|it| it.map(in_a))];
        measured.push(ranges(Aspect::ControlRange, controls, ""));
    }
    if !are_plain {
        let forces =
            both.map(|it| it.actuator.force_range.map(|range| range.map(|end| end * it.gear)));
        measured.push(ranges(Aspect::ForceRange, forces, unit(node, "N·m", "N")));
    }
    measured
}
