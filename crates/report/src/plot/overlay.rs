//! Panels that lay every engine over the truth.

use results::Table;
use results::record::Check;

use super::axis::{Axis, Extent};
use super::panel::{Panel, WIDTH};
use super::pen::Pen;
use super::thin::{Point, crests, peaks};
use crate::outcome::grouped;
use crate::text;
use crate::view::{EngineView, MotionView, pairs};

const SLICES: usize = WIDTH as usize;
/// No error is of interest beyond this many times its tolerance, or this many of its unit.
const FAR_OFF: f64 = 1e4;

/// A column's name and the label of its axis.
pub(super) type Quantity<'a> = (&'a str, &'a str);

type EngineCheck<'a> = (&'a EngineView<'a>, &'a Check);

impl<'a> MotionView<'a> {
    /// The truth first, so that the engines are drawn over it.
    pub(super) fn tables(&self) -> impl Iterator<Item = (Pen, &'a Table)> {
        let engines = self.engines.iter().map(|engine| (Pen::Engine(engine.place), engine.table));
        std::iter::once((Pen::Truth, self.truth)).chain(engines)
    }

    /// The range in which to show a column.
    pub(super) fn extent(&self, column: &str) -> Extent {
        self.extent_with(column, None)
    }

    /// Likewise with room for a target, if it is within reach.
    fn extent_with(&self, column: &str, target: Option<Extent>) -> Extent {
        let of = |table| Extent::of(pairs(table, "time", column).map(|pair| pair.1));
        let engines = self.engines.iter().filter_map(|engine| of(engine.table));
        Extent::around(of(self.truth), &engines.chain(target).collect::<Vec<_>>())
    }

    fn time_axis(&self) -> Axis {
        Axis::linear("time (s)", Extent { low: 0.0, high: self.end() })
    }

    pub(super) fn against_time(
        &self,
        title: &str,
        (column, label): Quantity,
        height: f64,
    ) -> Panel {
        let target = self.target(column);
        let extent = self.extent_with(column, Extent::of(target.iter().map(|point| point.1)));
        let mut panel = Panel::new(title, self.time_axis(), Axis::linear(label, extent), height);
        self.shade_saturation(&mut panel, column);
        let horizons = self.engines.iter().filter_map(EngineView::horizon);
        if let Some(horizon) = horizons.reduce(f64::max) {
            panel.shade_from(horizon, "not compared");
        }
        for (pen, table) in self.tables() {
            let samples = peaks(pairs(table, "time", column), self.end(), SLICES);
            panel.curve(pen.line(), samples.iter().copied());
            self.mark_early_end(&mut panel, pen, samples.last(), 0.0);
        }
        panel.curve(Pen::Target.line(), target);
        panel
    }

    fn mark_early_end(&self, panel: &mut Panel, pen: Pen, last: Option<&Point>, slack: f64) {
        if let Some(&last) = last.filter(|last| last.0 + slack < self.end() * (1.0 - 1e-9)) {
            panel.cross(pen, last);
        }
    }

    /// Draws one column against another.
    pub(super) fn trace_paths(&self, panel: &mut Panel, x: &str, y: &str) {
        for (pen, table) in self.tables() {
            panel.curve(pen.line(), pairs(table, x, y));
        }
    }

    /// Each engine's error in one column on a logarithmic scale, with its tolerance and horizon.
    pub(super) fn error_panel(&self, checks: &[EngineCheck], height: f64) -> Panel {
        let curve = |(engine, check): &EngineCheck| {
            let errors = pairs(engine.table, "time", check.column.as_deref().unwrap_or_default());
            crests(errors.map(|(time, error)| (time, error.abs())), self.end(), SLICES / 2)
        };
        let curves: Vec<_> = checks.iter().map(curve).collect();
        let tolerances = Extent::of(checks.iter().map(|it| it.1.tolerance).filter(|&it| it > 0.0));
        let check = checks[0].1;
        let label = match check.unit.as_str() {
            "" => "relative error".into(),
            unit => format!("error ({})", text::shortened(unit, 12)),
        };
        let y = Axis::logarithmic(label, error_extent(&curves, tolerances));
        let mut panel =
            Panel::new(error_title(checks, self.worst_joint(checks)), self.time_axis(), y, height);

        let horizon = |check: &Check| check.horizon.unwrap_or(self.end());
        let last_horizon = checks.iter().map(|it| horizon(it.1)).fold(0.0, f64::max);
        panel.shade_from(last_horizon, &format!("horizon {} s", text::number(last_horizon)));
        for (_, alike) in by_tolerance(checks) {
            let check = alike[0].1;
            let line = [(0.0, check.tolerance), (horizon(check), check.tolerance)];
            panel.curve(Pen::Tolerance.line(), line);
        }
        for ((engine, _), curve) in checks.iter().zip(&curves) {
            let pen = Pen::Engine(engine.place);
            panel.curve(pen.line(), curve.iter().copied());
            self.mark_early_end(&mut panel, pen, curve.last(), 4.0 * self.end() / WIDTH);
        }
        panel
    }

    /// The one whose position is farthest off in any engine, where there are several.
    fn worst_joint(&self, checks: &[EngineCheck]) -> Option<String> {
        let is_of_positions = |it: &&EngineCheck| it.0.position_check(&it.1.unit) == Some(it.1);
        let (engine, check) = checks.iter().filter(is_of_positions).max_by(|a, b| {
            let [a, b] = [a, b].map(|it| it.1.value.unwrap_or(f64::INFINITY));
            a.total_cmp(&b)
        })?;
        let gaps = self.gaps(engine).into_iter().filter(|gap| gap.unit == check.unit);
        let worst = gaps.max_by(|a, b| a.largest.total_cmp(&b.largest))?;
        (self.motion.coordinates.len() > 1).then(|| text::shortened(worst.name, 28))
    }
}

/// The checks under each tolerance, as it is printed.
fn by_tolerance<'a>(checks: &[EngineCheck<'a>]) -> Vec<(String, Vec<EngineCheck<'a>>)> {
    grouped(checks.iter().copied(), |(_, check)| text::number(check.tolerance))
}

/// Engines' tolerances differ by their round-off, so each is named by its precision.
fn error_title(checks: &[EngineCheck], worst: Option<String>) -> String {
    let (check, groups) = (checks[0].1, by_tolerance(checks));
    let named = groups
        .iter()
        .map(|(value, alike)| format!("{value} in {}", text::precision(alike[0].0.run)));
    let tolerances = match groups.len() {
        1 => text::quantity(check.tolerance, &check.unit),
        _ => named.collect::<Vec<_>>().join(", "),
    };
    let worst = worst.map_or(String::new(), |joint| format!(", worst at {joint}"));
    format!("{}{worst}: tolerance {tolerances}", check.kind.name().replace('_', " "))
}

/// Holds every tolerance and the top of every curve, with some decades below to see it grow.
fn error_extent(curves: &[Vec<Point>], tolerances: Option<Extent>) -> Extent {
    let tolerances = tolerances.unwrap_or(Extent { low: 1.0, high: 1.0 });
    let ceiling = FAR_OFF * tolerances.high.max(1.0);
    let top = |curve: &Vec<Point>| curve.iter().map(|at| at.1).fold(0.0, f64::max).min(ceiling);
    let tops = curves.iter().map(top).filter(|&top| top > 0.0);
    let all = Extent::of(tops.chain([tolerances.low, tolerances.high])).unwrap_or(tolerances);
    Extent { low: (all.low / 30.0).max(1e-18), high: all.high * 1.3 }
}
