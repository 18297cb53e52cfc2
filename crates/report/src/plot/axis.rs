//! An axis: its range, its ticks and its label.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::text;

/// Larger values are taken for infinite, so that no arithmetic on a range overflows.
const HUGE: f64 = 1e100;
/// How many times the truth's own size an engine may stray, and still be shown whole.
const REACH: f64 = 3.0;

pub(super) fn is_drawable(value: f64) -> bool {
    value.abs() < HUGE
}

/// The least and the greatest of some values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Extent {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Extent {
    pub(super) fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let drawable = values.into_iter().filter(|&value| is_drawable(value));
        drawable.map(|value| Self { low: value, high: value }).reduce(Self::with)
    }

    fn with(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(super) fn span(self) -> f64 {
        self.high - self.low
    }

    pub(super) fn widened(self, margin: f64) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }

    fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// Holds the truth and every engine near it. One that has run away gets just enough room to
    /// be seen leaving.
    pub(super) fn around(truth: Option<Self>, engines: &[Self]) -> Self {
        let truth = truth.unwrap_or(Self { low: 0.0, high: 0.0 });
        let near = truth.widened(REACH * truth.span().max(truth.magnitude()).max(1.0));
        let is_near = |engine: &Self| near.with(*engine) == near;
        let shown = engines.iter().copied().filter(is_near).fold(truth, Self::with);
        let room = shown.widened(0.5 * shown.span().max(0.1 * shown.magnitude()).max(1e-3));
        let all = engines.iter().copied().fold(shown, Self::with);
        let fitted = Self { low: all.low.max(room.low), high: all.high.min(room.high) };
        // A range much narrower than this would need labels of many digits.
        let narrowest = match fitted.magnitude() {
            0.0 => 2.0,
            magnitude => (1e-3 * magnitude).max(1e-9),
        };
        fitted.widened(0.06 * fitted.span() + 0.5 * (narrowest - fitted.span()).max(0.0))
    }
}

/// Places values between 0 and 1. To plotters it is that unit range, with our ticks.
#[derive(Debug, Clone)]
pub(super) struct Axis {
    pub(super) label: String,
    /// Of the logarithms, on a logarithmic axis.
    extent: Extent,
    is_logarithmic: bool,
}

impl Axis {
    pub(super) fn linear(label: impl Into<String>, extent: Extent) -> Self {
        Self { label: label.into(), extent, is_logarithmic: false }
    }

    /// Whole decades that hold an extent of positive values.
    pub(super) fn logarithmic(label: impl Into<String>, extent: Extent) -> Self {
        let low = extent.low.max(1.0 / HUGE).log10().floor();
        let high = extent.high.log10().ceil().max(low + 1.0);
        Self { label: label.into(), extent: Extent { low, high }, is_logarithmic: true }
    }

    /// Where a value lies. On a logarithmic axis, one too small to show lies at 0.
    pub(super) fn fraction(&self, value: f64) -> f64 {
        if !is_drawable(value) {
            f64::NAN
        } else if self.is_logarithmic {
            ((value.log10() - self.extent.low) / self.extent.span()).max(0.0)
        } else {
            (value - self.extent.low) / self.extent.span()
        }
    }

    /// The length of the axis in its own unit, or in decades.
    pub(super) fn span(&self) -> f64 {
        self.extent.span()
    }

    fn tick_step(&self, most: usize) -> f64 {
        let least = self.span() / most.max(1) as f64;
        if self.is_logarithmic {
            return least.ceil();
        }
        let decade = 10f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0].into_iter().find(|times| times * decade >= least).unwrap_or(10.0) * decade
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, fraction: &f64, (from, to): (i32, i32)) -> i32 {
        from.saturating_add((f64::from(to - from) * fraction).round() as i32)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return Vec::new();
        }
        let step = self.tick_step(hint.max_num_points());
        let first = (self.extent.low / step).ceil();
        (0..=hint.max_num_points())
            .map(|index| ((first + index as f64) * step - self.extent.low) / self.span())
            .take_while(|fraction| *fraction <= 1.0 + 1e-9)
            .collect()
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, fraction: &f64) -> String {
        let value = self.extent.low + fraction * self.span();
        let label = if self.is_logarithmic {
            text::rounded(10f64.powf(value.round()), 1)
        } else if value.abs() < 1e-9 * self.span() {
            "0".into()
        } else if (1e-3..1.0).contains(&self.span()) {
            format!("{value:.6}").trim_end_matches('0').trim_end_matches('.').into()
        } else {
            text::rounded(value, 7)
        };
        label.replace('-', "−")
    }
}

#[cfg(test)]
mod tests {
    use plotters::coord::ranged1d::BoldPoints;

    use super::*;

    const TRUTH: Extent = Extent { low: -1.0, high: 1.0 };

    #[test]
    fn an_engine_near_the_truth_is_shown_whole() {
        assert!(Extent::around(Some(TRUTH), &[Extent { low: 0.0, high: 5.0 }]).high > 5.0);
    }

    #[test]
    fn an_engine_that_runs_away_leaves_the_truth_readable() {
        let shown = Extent::around(Some(TRUTH), &[Extent { low: -1e30, high: 1e30 }]);
        assert!(shown.low < -1.0 && shown.high > 1.0 && shown.span() < 5.0, "{shown:?}");
    }

    #[test]
    fn a_constant_has_ticks_that_differ() {
        for value in [0.0, 1.226_25, -4e7, 1e-300] {
            let axis = Axis::linear("", Extent::around(Extent::of([value]), &[]));
            let mut labels: Vec<_> =
                axis.key_points(BoldPoints(5)).iter().map(|at| axis.format_ext(at)).collect();
            let count = labels.len();
            labels.dedup();
            assert!(count >= 2 && labels.len() == count, "{value}: {labels:?}");
        }
    }
}
