//! What differs between two robots whose joints are paired.

mod actuators;
mod bodies;
mod couplings;
mod joints;
mod order;

use model::RobotFile;
use model::mechanism::Source;
use results::diff::{ActuatorPair, Aspect, Difference, NotCompared, Place, Quantity, Value, Which};

use crate::impact::Scale;
use crate::pairing::Pairing;
use crate::tree::Node;

const SIDES: [Which; 2] = [Which::A, Which::B];

/// The differences as they are found.
pub(crate) struct Findings<'a> {
    pairing: &'a Pairing<'a>,
    /// For each of A's joints.
    scales: &'a [Scale],
    tolerance: f64,
    pub differences: Vec<Difference>,
    pub not_compared: Vec<NotCompared>,
    pub actuators: Vec<ActuatorPair>,
}

/// One quantity in both files.
struct Measured {
    quantity: Quantity,
    aspect: Option<Aspect>,
    values: [Value; 2],
    unit: &'static str,
    relative: f64,
    /// The share of a joint's torque that it changes, which may pass 1.
    weight: f64,
}

impl<'a> Findings<'a> {
    pub(crate) fn of(pairing: &'a Pairing<'a>, scales: &'a [Scale], tolerance: f64) -> Self {
        let (differences, not_compared, actuators) = Default::default();
        let mut found = Self { pairing, scales, tolerance, differences, not_compared, actuators };
        found.lone_joints();
        pairing.matches.iter().for_each(|pair| found.body(pair));
        pairing.joints().for_each(|(nodes, mount)| found.joint(nodes, mount));
        found.couplings();
        found.compare_actuators();
        order::rank(&mut found.differences);
        found
    }

    fn robots(&self) -> [&'a RobotFile; 2] {
        self.pairing.trees.each_ref().map(|tree| tree.robot)
    }

    /// Lists it if it is over the tolerance.
    fn add(
        &mut self,
        Measured { quantity, aspect, values: [a, b], unit, relative, weight }: Measured,
        joints: [Option<&str>; 2],
        [place_a, place_b]: [Option<Place>; 2],
    ) -> Option<&mut Difference> {
        if relative <= self.tolerance {
            return None;
        }
        let mut it = Difference::default();
        (it.quantity, it.aspect, it.a, it.b, it.unit) = (quantity, aspect, a, b, unit.into());
        [it.joint, it.joint_b] = joints.map(|name| name.map(Into::into));
        (it.place_a, it.place_b, it.relative) = (place_a, place_b, relative.min(1.0));
        it.effect = 1.0 - 1.0 / (1.0 + weight.max(0.0));
        Some(self.differences.push_mut(it))
    }

    /// Likewise, for a quantity of two joints.
    fn add_to_joint(&mut self, nodes: [&Node; 2], measured: Measured) -> Option<&mut Difference> {
        let joints = nodes.map(|node| &node.joint);
        let places =
            [0, 1].map(|side| Some(self.place(side, &joints[side].name, &joints[side].source)));
        self.add(measured, joints.map(|joint| Some(&*joint.name)), places)
    }

    fn place(&self, side: usize, name: &str, source: &Source) -> Place {
        let mut place = Place::default();
        let file = source.file.as_deref().unwrap_or(&self.robots()[side].path);
        (place.name, place.file, place.line) = (name.into(), crate::slashed(file), source.line);
        place
    }

    /// Notes that only this side's format can say what a part has.
    fn pass_over(&mut self, quantity: Quantity, side: usize, part: &str) {
        let is_it = |it: &&mut NotCompared| it.quantity == quantity && it.stated_by == SIDES[side];
        match self.not_compared.iter_mut().find(is_it) {
            Some(earlier) => earlier.parts.push(part.into()),
            None => {
                self.not_compared.push(NotCompared::new(quantity, SIDES[side], vec![part.into()]))
            }
        }
    }
}

impl Measured {
    /// Two amounts, where `per_unit` is the weight of a difference of 1.
    fn amounts(quantity: Quantity, [a, b]: [f64; 2], unit: &'static str, per_unit: f64) -> Self {
        let (values, relative) = ([a, b].map(Value::Number), crate::mount::relative(a, b));
        Self { quantity, aspect: None, values, unit, relative, weight: (a - b).abs() * per_unit }
    }

    /// Two things that are not of one kind, of which one may be absent.
    fn kinds(quantity: Quantity, kinds: [Option<&str>; 2], weight: f64) -> Self {
        let values = kinds.map(|kind| kind.map_or(Value::Absent, |kind| Value::Text(kind.into())));
        let relative = if kinds[0] == kinds[1] { 0.0 } else { f64::INFINITY };
        Self { quantity, aspect: None, values, unit: "", relative, weight }
    }

    /// Two ranges, judged against a span. A limit matters only once it is reached.
    fn ranges(
        quantity: Quantity,
        ranges: [Option<[f64; 2]>; 2],
        unit: &'static str,
        span: f64,
    ) -> Self {
        const OPEN: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
        let relative =
            crate::mount::distance(ranges[0].unwrap_or(OPEN), ranges[1].unwrap_or(OPEN)) / span;
        let values = ranges.map(|range| range.map_or(Value::Absent, range_value));
        Self {
            quantity,
            aspect: None,
            values,
            unit,
            relative,
            weight: LIMIT_WEIGHT * relative.min(1.0),
        }
    }

    fn of(self, aspect: Aspect) -> Self {
        Self { aspect: Some(aspect), ..self }
    }
}

/// What a limit's relative difference weighs, beside the same share of a torque.
const LIMIT_WEIGHT: f64 = 0.1;

fn range_value(range: [f64; 2]) -> Value {
    Value::Range(range.map(|end| Some(end + 0.0).filter(|end| end.is_finite())))
}

/// The unit of a hinge's quantity or a slide's.
fn unit(node: &Node, turning: &'static str, sliding: &'static str) -> &'static str {
    if node.slides() { sliding } else { turning }
}
