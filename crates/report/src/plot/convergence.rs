//! Error against the step, and against what it costs.

use super::Plot;
use super::axis::{Axis, Extent};
use super::figure::{Figure, font, text_width};
use super::panel::{Mark, Panel, WIDTH};
use super::pen::{FAINT_TEXT, Pen};
use super::thin::Point;
use crate::text;

const HEIGHT: f64 = 340.0;
const GUIDE_ORDERS: [i32; 3] = [1, 2, 4];

/// One engine on one scenario at several steps.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Sweep {
    /// The engine with its options.
    pub engine: String,
    /// What the sweep shows, such as the order and the largest step that will do.
    pub summary: String,
    /// In order of their steps.
    pub points: Vec<SweepPoint>,
}

/// One run of a [`Sweep`].
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct SweepPoint {
    /// In s.
    pub timestep: f64,
    /// The largest position error, in rad or m. Only a positive, finite one is plotted.
    pub error: f64,
    /// The time that the run took.
    pub seconds: f64,
}

/// The step that a [`Sweep`] recommends.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct StepAdvice {
    /// Empty if none was sought.
    pub sentence: String,
    /// In s, if a run has confirmed it.
    pub timestep: Option<f64>,
    /// The key of the tolerance that sets it.
    pub binding_tolerance: &'static str,
}

/// The tolerance is of position.
pub(crate) fn convergence_plots(
    title: &str,
    sweeps: &[Sweep],
    advice: &[StepAdvice],
    tolerance: Option<f64>,
) -> [Plot; 2] {
    let plot = |name, caption: &'static str, panel| {
        let engines = sweeps.iter().enumerate();
        let mut legend: Vec<_> =
            engines.map(|(place, it)| (Pen::Engine(place), it.engine.clone())).collect();
        legend.extend(tolerance.map(|_| (Pen::Tolerance, "position tolerance".to_owned())));
        let title = format!("{title}: {}", caption.to_lowercase());
        Plot {
            name,
            caption,
            svg: Figure { title, legend, panels: vec![panel], columns: 1 }.to_svg(),
        }
    };
    let steps: Vec<f64> = advice.iter().filter_map(|it| it.timestep).collect();
    let mut by_step = panel(sweeps, tolerance, &steps, "time step (s)", |point| point.timestep);
    add_slope_guides(&mut by_step);
    mark_steps(&mut by_step, advice);
    let by_cost = panel(sweeps, tolerance, &[], "computing time (s)", |point| point.seconds);
    [plot("step", "Error against step", by_step), plot("cost", "Error against cost", by_cost)]
}

fn panel(
    sweeps: &[Sweep],
    tolerance: Option<f64>,
    marked: &[f64],
    label: &str,
    x: fn(&SweepPoint) -> f64,
) -> Panel {
    let is_shown = |value: f64| value > 0.0 && value.is_finite();
    let curve = |sweep: &Sweep| -> Vec<Point> {
        let points = sweep.points.iter().map(|point| (x(point), point.error));
        points.filter(|&(x, error)| is_shown(x) && is_shown(error)).collect()
    };
    let curves: Vec<_> = sweeps.iter().map(curve).collect();
    let tolerance = tolerance.filter(|&tolerance| is_shown(tolerance));
    let points = || curves.iter().flatten();
    let or_decade = |extent: Option<Extent>| extent.unwrap_or(Extent { low: 0.1, high: 1.0 });
    let across = or_decade(Extent::of(points().map(|point| point.0).chain(marked.iter().copied())));
    let mut errors = or_decade(Extent::of(points().map(|point| point.1).chain(tolerance)));
    // A run that diverged would flatten all the others.
    errors.high = errors.high.min(1e3 * errors.low.max(1.0));

    let y = Axis::logarithmic("position error (rad or m)", errors);
    let mut panel = Panel::new("", Axis::logarithmic(label, across), y, HEIGHT);
    if let Some(height) = tolerance.map(|tolerance| panel.place((1.0, tolerance)).1.min(HEIGHT)) {
        panel.marks.push(Mark::Line(Pen::Tolerance.line(), vec![(0.0, height), (WIDTH, height)]));
    }
    for (place, curve) in curves.iter().enumerate() {
        let pen = Pen::Engine(place);
        panel.curve(pen.line(), curve.iter().copied());
        let dots = curve.iter().map(|&point| panel.place(point)).filter(|&dot| panel.holds(dot));
        let dots: Vec<_> = dots.map(|dot| Mark::Dot(pen.ink(), dot)).collect();
        panel.marks.extend(dots);
    }
    panel
}

/// An upright line at each recommended step, with words beside it.
fn mark_steps(panel: &mut Panel, advice: &[StepAdvice]) {
    let steps = advice.iter().enumerate().filter_map(|(place, it)| Some((place, it.timestep?, it)));
    for (row, (place, step, advice)) in (1..).zip(steps) {
        let (x, top) = (panel.x.fraction(step) * WIDTH, HEIGHT - 16.0 * f64::from(row));
        let words = format!("{} s, set by {}", text::rounded(step, 6), advice.binding_tolerance);
        let width = text_width(&words, &font(12.5, FAINT_TEXT));
        let end = if x > width + 6.0 { x - 5.0 } else { x + width };
        panel
            .marks
            .push(Mark::Line(Pen::Engine(place).ink().line(1.0), vec![(x, 0.0), (x, top + 6.0)]));
        panel.marks.push(Mark::Words(words, (end, top)));
    }
}

/// A fan of slopes in the lower right corner, which errors that grow with the step leave free.
fn add_slope_guides(panel: &mut Panel) {
    let slope_of_first_order = (HEIGHT / panel.y.span()) / (WIDTH / panel.x.span());
    let run = (100.0 / (4.0 * slope_of_first_order)).min(110.0);
    let (right, bottom) = (WIDTH - 56.0, 8.0);
    let mut label_height = f64::MIN;
    for order in GUIDE_ORDERS {
        let top = bottom + run * slope_of_first_order * f64::from(order);
        panel
            .marks
            .insert(0, Mark::Line(Pen::Guide.line(), vec![(right - run, bottom), (right, top)]));
        label_height = top.max(label_height + 12.0);
        panel.marks.push(Mark::Words(format!("order {order}"), (WIDTH - 6.0, label_height)));
    }
}
