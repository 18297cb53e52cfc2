//! Numbers as a person would write them.

use nalgebra::Vector3;

const DIGITS: usize = 3;

/// To three significant digits, without trailing zeros.
pub(crate) fn number(value: f64) -> String {
    rounded(value, DIGITS)
}

fn rounded(value: f64, digits: usize) -> String {
    let value = format!("{value:.*e}", digits - 1).parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-4..1e6).contains(&f64::abs(value)) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// The digits that show two of a difference.
fn digits_for(size: f64, difference: f64) -> usize {
    if difference > 0.0 {
        ((size / difference).log10() as usize + 2).clamp(DIGITS, 12)
    } else {
        DIGITS
    }
}

/// A declared and an observed value, with enough digits to tell them apart.
pub(crate) fn pair(declared: f64, observed: f64) -> (String, String) {
    let digits = digits_for(declared.abs(), (declared - observed).abs());
    (rounded(declared, digits), rounded(observed, digits))
}

/// Such as `(0, 0.1, -2)`.
pub(crate) fn vector(value: &Vector3<f64>) -> String {
    vector_with(value, DIGITS)
}

fn vector_with(value: &Vector3<f64>, digits: usize) -> String {
    let negligible = value.amax() * 0.1_f64.powi(digits as i32);
    let part = |part: f64| rounded(if part.abs() < negligible { 0.0 } else { part }, digits);
    format!("({}, {}, {})", part(value.x), part(value.y), part(value.z))
}

/// As [`pair`], for vectors.
pub(super) fn vector_pair(declared: &Vector3<f64>, observed: &Vector3<f64>) -> (String, String) {
    let digits = digits_for(declared.amax(), (declared - observed).amax());
    (vector_with(declared, digits), vector_with(observed, digits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_still_differ() {
        assert_eq!(number(0.099_999_87), "0.1");
        assert_eq!(number(-0.0), "0");
        assert_eq!(number(2.3456e-7), "2.35e-7");
        assert_eq!(pair(9.81, 9.800_000_1), ("9.81".into(), "9.8".into()));
        assert_eq!(pair(2.0, 2.000_21), ("2".into(), "2.0002".into()));
        assert_eq!(vector(&Vector3::new(1e-12, 0.25, -1.0)), "(0, 0.25, -1)");
    }
}
