//! The steps that a search may try: short decimals, which divide the control period if there is one.

use model::scenario::{Scenario, Subject};

/// No run could take a finer step than a control period in this many.
const MOST_DIVISIONS: f64 = 1e8;

/// The steps that a user could write in a scenario in place of its own.
#[derive(Debug, Clone, Copy)]
pub(crate) struct StepGrid {
    /// The significant digits of a step that divides no period.
    digits: i32,
    /// The control period, in s and in the scenario's own steps.
    period: Option<(f64, usize)>,
}

impl StepGrid {
    pub(crate) fn of(scenario: &Scenario, digits: i32) -> Self {
        let period = match &scenario.subject {
            Subject::Robot(robot) => robot.control_period,
            _ => None,
        };
        Self { digits, period: period.and_then(|it| Some((it, scenario.clock.steps_in(it)?))) }
    }

    /// The largest that is no larger than `step`.
    pub(crate) fn below(self, step: f64) -> f64 {
        self.dividing(step).unwrap_or_else(|| digits_down(step, self.digits))
    }

    /// Likewise, if there is a control period.
    pub(crate) fn dividing(self, step: f64) -> Option<f64> {
        let (period, own) = self.period.filter(|(period, _)| period / step <= MOST_DIVISIONS)?;
        let fewest = (period / step * (1.0 - 1e-9)).ceil().max(1.0) as usize;
        // Only then is it a decimal that ends, so that steps begin at the times of the schedules.
        let ends = |steps: &usize| own.is_multiple_of(without_twos_and_fives(*steps));
        let exact = period / (fewest..).find(ends)? as f64;
        format!("{exact:.14e}").parse().ok()
    }
}

pub(crate) fn digits_down(value: f64, digits: i32) -> f64 {
    let exponent = value.log10().floor() - f64::from(digits - 1);
    let digits = (value / 10_f64.powf(exponent) + 1e-9).floor();
    format!("{digits}e{exponent}").parse().unwrap_or(value)
}

fn without_twos_and_fives(number: usize) -> usize {
    let mut rest = number >> number.trailing_zeros();
    while rest.is_multiple_of(5) {
        rest /= 5;
    }
    rest
}
