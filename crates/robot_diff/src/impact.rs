//! How far two robots are apart in what their joints feel, over sampled poses.

use analytic::multibody::Dynamics;
use nalgebra::{Point3, Vector3};
use results::diff::{Impact, Worst};

use crate::mount::span;
use crate::posing::Held;

const POSES: usize = 32;

/// A brisk joint covers this many radians, or spans of a slide, in a second squared.
const BRISK: f64 = 10.0;

/// What one of A's joints has to move. Each is the most over the poses and both files.
#[derive(Clone, Default)]
pub(crate) struct Scale {
    /// In kg.
    pub mass: f64,
    /// About the joint, with its armature.
    pub inertia: f64,
    /// To hold that against gravity, or to move it briskly.
    pub effort: f64,
}

/// One quantity of one joint: the pose's values that are furthest apart, and its largest size.
#[derive(Clone, Copy, Default)]
struct Extreme {
    values: [f64; 2],
    largest: f64,
}

impl Extreme {
    fn add(&mut self, values: [f64; 2]) {
        self.largest = self.largest.max(values[0].abs()).max(values[1].abs());
        if (values[0] - values[1]).abs() >= self.gap() {
            self.values = values;
        }
    }

    fn gap(&self) -> f64 {
        (self.values[0] - self.values[1]).abs()
    }

    fn relative(&self) -> f64 {
        if self.largest > 0.0 { self.gap() / self.largest } else { 0.0 }
    }
}

pub(crate) fn measure(held: &Held<'_>) -> (Impact, Vec<Scale>) {
    let (pairing, mut impact) = (held.pairing, Impact::default());
    let joints: Vec<_> = pairing.joints().collect();
    let mut dynamics = held.mechanisms.each_ref().map(Dynamics::of);
    let mut extremes = vec![[Extreme::default(); 2]; joints.len()];
    for states in held.poses(1.0).take(POSES) {
        let [a, b] = [0, 1].map(|side| {
            let (state, rest) = (&states[side], &states[side].velocities);
            let efforts = dynamics[side].inverse(&held.gravities[side], state, rest).to_vec();
            (
                efforts,
                dynamics[side].mass_matrix(state).diagonal(),
                held.mechanisms[side].poses(state),
            )
        });
        for (([own, other], mount), [effort, inertia]) in joints.iter().zip(&mut extremes) {
            let (i, j) = (own.index(), other.index());
            effort.add([a.0[i], mount.sign * b.0[j]]);
            inertia.add([a.1[i], b.1[j]]);
            let (mine, theirs) = (a.2[i + 1], pairing.matches[0].a_from_b * b.2[j + 1]);
            let (axis, their_axis): (Vector3<f64>, _) =
                (mine * *own.joint.axis, theirs * (mount.sign * *other.joint.axis));
            impact.axis_angle =
                impact.axis_angle.max(axis.cross(&their_axis).norm().atan2(axis.dot(&their_axis)));
            if !own.slides() && !other.slides() {
                let between = mine * Point3::origin() - theirs * Point3::origin();
                impact.axis_distance = impact.axis_distance.max(between.cross(&their_axis).norm());
            }
        }
    }

    let worst = |quantity: usize, size: fn(&Extreme) -> f64, units: [&str; 2]| {
        let each = joints.iter().zip(&extremes).map(|(([node, _], _), it)| (node, it[quantity]));
        let (node, extreme) = each.max_by(|one, other| size(&one.1).total_cmp(&size(&other.1)))?;
        let mut worst = Worst::default();
        (worst.joint, worst.unit) =
            (node.joint.name.clone(), units[usize::from(node.slides())].into());
        ([worst.a, worst.b], worst.relative) = (extreme.values, extreme.relative());
        Some(worst)
    };
    impact.gravity_torque = worst(0, Extreme::gap, ["N·m", "N"]);
    impact.joint_inertia = worst(1, Extreme::relative, ["kg·m²", "kg"]);
    impact.poses = POSES;
    let first = usize::from(pairing.trees.iter().any(|tree| !tree.weighs_its_base()));
    [impact.mass_a, impact.mass_b] = held.mechanisms.each_ref().map(|mechanism| {
        mechanism.bodies()[first..].iter().fold(0.0, |sum, body| sum + body.mass_properties.mass)
    });

    let mut masses: Vec<f64> = pairing
        .matches
        .iter()
        .map(|it| pairing.nodes(it))
        .map(|[a, b]| a.mass.mass.max(b.mass.mass))
        .collect();
    let mut scales = vec![Scale::default(); held.mechanisms[0].joints().len()];
    for (at, (([node, _], _), [effort, inertia])) in joints.iter().zip(&extremes).enumerate().rev()
    {
        masses[node.joint.parent] += masses[at + 1];
        let inertia = inertia.largest.max(f64::MIN_POSITIVE);
        let brisk = inertia * BRISK * if node.slides() { span(node) } else { 1.0 };
        scales[node.index()] =
            Scale { mass: masses[at + 1], inertia, effort: effort.largest.max(brisk) };
    }
    (impact, scales)
}
