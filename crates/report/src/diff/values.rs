//! The two values of a difference, with as many digits as tell them apart.

use results::diff::{Difference, Quantity, Value};

use crate::text;

pub(super) const DIGITS: usize = 6;
const MOST_DIGITS: usize = 17;
const MOMENTS: [&str; 6] = ["ixx", "iyy", "izz", "ixy", "ixz", "iyz"];
/// A moment that changes by less than this share of the largest change is not listed.
const LEAST_MOMENT: f64 = 0.05;

/// Such as `0 → 2 N·m·s/rad`.
pub(super) fn change(difference: &Difference) -> String {
    let Difference { a, b, unit, .. } = difference;
    let with_unit =
        |words: String| format!("{words} {}", text::printable(unit)).trim_end().to_owned();
    match (difference.quantity, a, b) {
        (Quantity::Inertia, Value::Numbers(a), Value::Numbers(b)) => with_unit(moments(a, b)),
        (_, a, Value::Absent) => with_unit(value(a, DIGITS)) + " → none",
        _ => with_unit(told_apart(a, b, DIGITS)),
    }
}

fn told_apart(a: &Value, b: &Value, fewest_digits: usize) -> String {
    let digits = (fewest_digits..MOST_DIGITS).find(|&digits| value(a, digits) != value(b, digits));
    let digits = digits.unwrap_or(MOST_DIGITS);
    format!("{} → {}", value(a, digits), value(b, digits))
}

fn moments(a: &[f64], b: &[f64]) -> String {
    let largest = a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
    let [a, b] = [a, b].map(|tensor| without_round_off(tensor, DIGITS + 3));
    let all = MOMENTS.iter().zip(a.into_iter().zip(b));
    let changed = all.filter(|(_, (a, b))| (a - b).abs() >= LEAST_MOMENT * largest);
    let each = changed.map(|(name, (a, b))| {
        format!("{name} {}", told_apart(&Value::Number(a), &Value::Number(b), 4))
    });
    each.collect::<Vec<_>>().join(", ")
}

pub(super) fn value(value: &Value, digits: usize) -> String {
    match value {
        Value::Number(number) => rounded(*number, digits),
        Value::Range([lower, upper]) => {
            let end =
                |end: &Option<f64>, open: &str| end.map_or(open.into(), |it| rounded(it, digits));
            format!("[{}, {}]", end(lower, "-∞"), end(upper, "∞"))
        }
        Value::Numbers(numbers) => vector(numbers, digits),
        Value::Text(words) => text::name(words),
        _ => "none".into(),
    }
}

pub(super) fn vector(numbers: &[f64], digits: usize) -> String {
    let each = without_round_off(numbers, digits).into_iter().map(|number| rounded(number, digits));
    format!("({})", each.collect::<Vec<_>>().join(", "))
}

/// Each to the last decimal place that the largest has at so many digits.
fn without_round_off(numbers: &[f64], digits: usize) -> Vec<f64> {
    let largest =
        numbers.iter().fold(f64::MIN_POSITIVE, |largest, number| number.abs().max(largest));
    let decimals = (digits as f64 - 1.0 - largest.log10().floor()).clamp(0.0, 300.0) as usize;
    numbers.iter().map(|&number| format!("{number:.decimals$}").parse().unwrap_or(number)).collect()
}

/// As files have it: without an exponent, unless it is tiny or huge.
fn rounded(number: f64, digits: usize) -> String {
    let shown = text::rounded(number, digits);
    let plain = shown.parse::<f64>().ok().filter(|it| (1e-6..1e9).contains(&it.abs()));
    plain.map_or(shown, |it| it.to_string())
}
