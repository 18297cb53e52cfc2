//! The rows of the Markdown table.

use std::fmt;

pub(crate) const HEADER: &str = "\
| Measurement | On | Ours | Against | Ratio | Target | Met |
|---|---|--:|--:|--:|---|---|";

/// What the two times of a pair should be to each other.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// Ours over theirs, at most.
    Cost(f64),
    /// Theirs over ours, at least.
    Speedup(f64),
}

#[derive(Default)]
pub(crate) struct Row {
    measurement: String,
    subject: String,
    ours: String,
    against: String,
    ratio: String,
    /// In words, and whether it is met.
    target: Option<(String, bool)>,
}

impl Row {
    /// Our time beside another, both in s.
    pub(crate) fn pair(measurement: &str, subject: &str, times: [f64; 2], target: Target) -> Self {
        let [ours, theirs] = times;
        let (ratio, wanted, met) = match target {
            Target::Cost(most) => {
                (format!("{:.2}×", ours / theirs), format!("≤ {most}×"), ours <= most * theirs)
            }
            Target::Speedup(least) => (
                format!("{:.2}× faster", theirs / ours),
                format!("≥ {least}× faster"),
                theirs >= least * ours,
            ),
        };
        let alone = Self::alone(measurement, subject, ours, None, time);
        Self { against: time(theirs), ratio, target: Some((wanted, met)), ..alone }
    }

    /// A figure of ours, which should stay under its limit if it has one.
    pub(crate) fn alone(
        measurement: &str,
        subject: &str,
        value: f64,
        limit: Option<f64>,
        show: fn(f64) -> String,
    ) -> Self {
        Self {
            measurement: measurement.into(),
            subject: subject.into(),
            ours: show(value),
            target: limit.map(|limit| (format!("< {}", show(limit)), value < limit)),
            ..Self::default()
        }
    }

    /// Adds the error of each side's answer.
    pub(crate) fn with_errors(mut self, [ours, theirs]: [f64; 2]) -> Self {
        self.ours += &format!(" (error {ours:.1e})");
        self.against += &format!(" (error {theirs:.1e})");
        self
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { measurement, subject, ours, against, ratio, target } = self;
        let wanted = target.as_ref().map_or("", |target| &target.0);
        let met = target.as_ref().map_or("", |target| if target.1 { "yes" } else { "**no**" });
        let cells = [measurement, subject, ours, against, ratio, wanted, met];
        write!(out, "| {} |", cells.join(" | "))
    }
}

pub(crate) fn time(seconds: f64) -> String {
    in_units(seconds, &[(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")])
}

pub(crate) fn size(bytes: f64) -> String {
    in_units(bytes, &[(1e6, "MB"), (1e3, "kB")])
}

/// To three digits, in the first unit that it fills or else the last.
fn in_units(value: f64, units: &[(f64, &str)]) -> String {
    let (unit, name) = units.iter().find(|unit| value >= unit.0).unwrap_or(&units[units.len() - 1]);
    let count = value / unit;
    let decimals = [100.0, 10.0].iter().filter(|&&step| count < step).count();
    format!("{count:.decimals$} {name}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missed_target_says_so() {
        let pair = |target| Row::pair("a", "b", [2e-3, 10e-3], target).to_string();
        assert_eq!(pair(Target::Cost(0.7)), "| a | b | 2.00 ms | 10.0 ms | 0.20× | ≤ 0.7× | yes |");
        assert!(pair(Target::Cost(0.1)).ends_with("**no** |"));
        assert!(pair(Target::Speedup(3.0)).ends_with("5.00× faster | ≥ 3× faster | yes |"));
        assert!(pair(Target::Speedup(6.0)).ends_with("**no** |"));
        let alone = Row::alone("a", "b", 250e6, Some(200e6), size).to_string();
        assert_eq!(alone, "| a | b | 250 MB |  |  | < 200 MB | **no** |");
    }
}
