//! Numbers and rotations as robot files spell them.

use nalgebra::{Rotation3, UnitQuaternion, Vector3};

use crate::diagnostic::quoted;

/// The bound that stands for none, as in SDFormat: several importers cannot read `inf`.
pub(crate) const UNLIMITED: f64 = 1e16;

/// Exactly `count` numbers, separated either by spaces or by commas. The error is a fix.
pub(crate) fn parse(text: &str, count: usize) -> Result<Vec<f64>, String> {
    if text.contains("${") || text.contains("$(") {
        return Err("this is unexpanded xacro: give the file a name that ends in `.xacro`".into());
    }
    let words: Vec<&str> = if text.contains(',') {
        text.splitn(count + 1, ',').map(str::trim).collect()
    } else {
        text.split_whitespace().take(count + 1).collect()
    };
    if text.contains(',') && (words.len() != count || words.iter().any(|word| word.contains(' '))) {
        return Err("write a decimal point, not a comma, and only spaces between numbers".into());
    }
    let number = |word: &&str| {
        word.parse().ok().filter(|value: &f64| !value.is_nan()).ok_or_else(|| {
            let hint = if word.is_ascii() { "with no unit" } else { "in ASCII characters" };
            format!("{} is not a number: write one like `-0.25` or `1e-3`, {hint}", quoted(word))
        })
    };
    let values = words.iter().map(number).collect::<Result<Vec<f64>, String>>()?;
    match count {
        _ if values.len() == count => Ok(values),
        1 => Err("write one number".into()),
        _ => Err(format!("write {count} numbers with spaces between them")),
    }
}

/// The numbers of an attribute that has been cleaned.
pub(crate) fn cleaned(text: &str) -> impl Iterator<Item = f64> {
    text.split(' ').filter_map(|word| word.parse().ok())
}

/// The shortest text that reads back to the same numbers.
pub(crate) fn spell(values: &[f64]) -> String {
    let word = |value: &f64| format!("{:?}", value + 0.0).trim_end_matches(".0").to_owned();
    values.iter().map(word).collect::<Vec<_>>().join(" ")
}

/// Roll, pitch and yaw that give a rotation back to round-off, even at a pitch of 90°.
pub(crate) fn rpy_of(rotation: &UnitQuaternion<f64>) -> [f64; 3] {
    let matrix = rotation.to_rotation_matrix();
    let yaw = matrix[(1, 0)].atan2(matrix[(0, 0)]);
    // Near 90° the yaw is mostly noise. Taking it out first lets the roll make up for that.
    let rest = Rotation3::from_axis_angle(&Vector3::z_axis(), -yaw) * matrix;
    [(-rest[(1, 2)]).atan2(rest[(1, 1)]), (-rest[(2, 0)]).atan2(rest[(0, 0)]), yaw]
}
