//! The names, order, signs and zeros in which two files of one machine may differ.

use results::diff::{ActuatorPair, Diff, JointPair};

use super::{Mapping, values};
use crate::text::{self, rounded};

/// Files are written to about six digits, so an offset under this, in rad or m, is none.
const LEAST_OFFSET: f64 = 2e-5;

pub(super) fn sentences(diff: &Diff) -> Vec<String> {
    let joints = |has: fn(&JointPair) -> bool| diff.joints.iter().filter(|it| has(it)).count();
    let actuators =
        |has: fn(&ActuatorPair) -> bool| diff.actuators.iter().filter(|it| has(it)).count();
    let counts = |parts: &str, all: usize, counts: [(usize, &str); 4]| {
        let counts = counts.iter().filter(|it| it.0 > 0);
        let counts: Vec<_> =
            counts.map(|(count, what)| format!("{count} with another {what}")).collect();
        (!counts.is_empty()).then(|| format!("{parts}: of {all}, {}.", counts.join(", ")))
    };
    let of_joints = [
        (joints(|it| it.a != it.b), "name"),
        (joints(|it| it.index_a != it.index_b), "place in the order"),
        (joints(|it| it.sign < 0), "sign"),
        (joints(|it| it.offset.abs() > LEAST_OFFSET), "zero"),
    ];
    let of_actuators = [
        (actuators(|it| it.a != it.b), "name"),
        (actuators(|it| it.index_a != it.index_b), "place in the order"),
        (actuators(|it| (it.scale - 1.0).abs() > LEAST_OFFSET), "scale"),
        (actuators(|it| it.offset.abs() > LEAST_OFFSET), "zero"),
    ];
    let free = (diff.a.floating_base != diff.b.floating_base).then(|| {
        format!("Only {} leaves its base free.", if diff.a.floating_base { "A" } else { "B" })
    });
    let tilt = (diff.base_tilt > LEAST_OFFSET).then(|| {
        format!(
            "The two stand {} apart under gravity. They are compared standing as A does.",
            degrees(diff.base_tilt)
        )
    });
    let joints = counts("Joints", diff.joints.len(), of_joints);
    let actuators = counts("Actuators", diff.actuators.len(), of_actuators);
    [joints, actuators, base(diff), tilt, free].into_iter().flatten().collect()
}

fn base(diff: &Diff) -> Option<String> {
    let [x, y, z, w, i, j, k] = diff.a_from_b;
    let sine = i.hypot(j).hypot(k);
    let angle = 2.0 * sine.atan2(w.abs());
    let axis = [i, j, k].map(|it| it * w.signum() / sine);
    let turned = (angle > LEAST_OFFSET)
        .then(|| format!("turned {} about {}", degrees(angle), values::vector(&axis, 4)));
    let moved = (x.hypot(y).hypot(z) > LEAST_OFFSET)
        .then(|| format!("moved by {} m", values::vector(&[x, y, z], 4)));
    let both: Vec<String> = turned.into_iter().chain(moved).collect();
    (!both.is_empty())
        .then(|| format!("In the frame of A's base, that of B's is {}.", both.join(" and ")))
}

fn degrees(angle: f64) -> String {
    format!("{}°", rounded(angle.to_degrees(), 4))
}

pub(super) fn mappings(diff: &Diff) -> Vec<Mapping> {
    let row = |[a, b]: [&str; 2], [index_a, index_b]: [usize; 2], scale: f64, offset: String| {
        [text::name(a), text::name(b), format!("{index_a} → {index_b}"), rounded(scale, 5), offset]
    };
    let offset =
        |offset: f64, shown: String| if offset.abs() > LEAST_OFFSET { shown } else { "0".into() };
    let joints = diff.joints.iter().map(|it| {
        let unit = if it.slides { "m".into() } else { format!("rad ({})", degrees(it.offset)) };
        let offset = offset(it.offset, format!("{} {unit}", rounded(it.offset, 6)));
        row([&it.a, &it.b], [it.index_a, it.index_b], it.sign.into(), offset)
    });
    let actuators = diff.actuators.iter().map(|it| {
        row(
            [&it.a, &it.b],
            [it.index_a, it.index_b],
            it.scale,
            offset(it.offset, rounded(it.offset, 6)),
        )
    });
    let mappings = [
        Mapping {
            title: "Joints: q in B = sign · q in A + offset",
            headings: ["A", "B", "index", "sign", "offset"],
            rows: joints.collect(),
        },
        Mapping {
            title: "Actuators: control in B = scale · control in A + offset",
            headings: ["A", "B", "index", "scale", "offset"],
            rows: actuators.collect(),
        },
    ];
    let is_plain = |(index, own): (usize, &[String; 5])| {
        *own == row([&own[0]; 2].map(String::as_str), [index; 2], 1.0, "0".into())
    };
    mappings.into_iter().filter(|it| !it.rows.iter().enumerate().all(is_plain)).collect()
}
