//! The one way in which reports and lint write a number.

/// A number to so many significant digits, less trailing zeros. It has an exponent only under
/// 0.001, and from 100,000.
pub fn spelled(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits.saturating_sub(1));
    match scientific.parse::<f64>().unwrap_or(value) {
        0.0 => "0".into(),
        value if (1e-3..1e5).contains(&value.abs()) => value.to_string(),
        value => format!("{value:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::spelled;

    #[test]
    fn only_very_small_and_large_numbers_have_an_exponent() {
        let values = [0.0, 0.005214, 9.9996e-4, 3.94e-4, -12.5, 99_999.9, 3.55e14];
        let expected = ["0", "0.00521", "0.001", "3.94e-4", "-12.5", "1e5", "3.55e14"];
        assert_eq!(values.map(|value| spelled(value, 3)), expected);
    }
}
