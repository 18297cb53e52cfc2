//! The plots of one motion.

use results::{Coordinate, Unit, Verdict};

use super::axis::{Axis, Extent};
use super::figure::Figure;
use super::overlay::Quantity;
use super::panel::Panel;
use super::pen::Pen;
use super::{Plot, boat, drive};
use crate::outcome::grouped;
use crate::text;
use crate::view::{MotionView, column_index, pairs};

/// The most coordinates that the state plot shows.
const MOST_COORDINATES: usize = 3;
const LOW: f64 = 130.0;
const TALL: f64 = 280.0;

/// The plots that the page shows, in its order.
pub(crate) fn motion_plots(view: &MotionView) -> Vec<Plot> {
    let ranked = ranked_coordinates(view);
    let mut figures = vec![
        ("state", "State against time", state(view, &ranked)),
        ("phase", "Phase portrait", Vec::from_iter(phase(view, &ranked))),
        ("error", "Error against its tolerance", errors(view, LOW)),
        ("energy", "Energy", Vec::from_iter(energy(view))),
    ];
    if let Some(scene) = &view.scenario.boat {
        figures.insert(0, ("track", "Track", vec![boat::track(view, scene)]));
        figures.push(("forces", "Forces and torque", boat::forces(view, LOW)));
    }
    figures.retain(|(_, _, panels)| !panels.is_empty());
    let plot = |(name, caption, panels): (&'static str, &'static str, Vec<Panel>)| {
        let title = match view.motion.coordinates.len() {
            count if name == "state" && count > MOST_COORDINATES => {
                format!("{}: {MOST_COORDINATES} of {count} coordinates", subject(view))
            }
            _ => format!("{}: {}", subject(view), caption.to_lowercase()),
        };
        let mut legend = legend(view, name != "error", name == "error");
        legend.extend(drive::legend(&panels));
        Plot { name, caption, svg: Figure { title, legend, panels, columns: 1 }.to_svg() }
    };
    figures.into_iter().map(plot).collect()
}

/// One wide picture of a scenario, for a README or a slide: the motion beside its error.
pub(crate) fn overview(view: &MotionView) -> Option<String> {
    let coordinate = *ranked_coordinates(view).first()?;
    let mut panels = vec![position_panel(view, coordinate, TALL)];
    panels.extend(errors(view, TALL).into_iter().next());
    let title = match view.scenario.description.lines().next() {
        Some(description) => format!("{}: {description}", subject(view)),
        None => subject(view),
    };
    // It stands alone, so its legend also says who fails, and why.
    let mut legend = legend(view, true, true);
    for ((_, label), engine) in legend[1..].iter_mut().zip(&view.engines) {
        if engine.run.verdict == Verdict::Fail {
            let cause = engine.run.findings.first().map(|finding| format!(": {}", finding.cause));
            *label += &format!(" (fails{})", cause.unwrap_or_default());
        }
    }
    legend.extend(drive::legend(&panels));
    Some(Figure { title, legend, columns: panels.len(), panels }.to_svg())
}

fn subject(view: &MotionView) -> String {
    match view.motion.name.as_str() {
        "" => text::name(&view.scenario.name),
        motion => format!("{}, {}", text::name(&view.scenario.name), text::name(motion)),
    }
}

fn legend(view: &MotionView, has_truth: bool, has_tolerance: bool) -> Vec<(Pen, String)> {
    let truth = has_truth.then(|| (Pen::Truth, "reference".to_owned()));
    let engines = view.engines.iter().map(|it| (Pen::Engine(it.place), it.run.engine.clone()));
    let tolerance = has_tolerance.then(|| (Pen::Tolerance, "tolerance".to_owned()));
    truth.into_iter().chain(engines).chain(tolerance).collect()
}

/// The coordinates that matter most come first: the joint of an engine's weightiest finding, then
/// those with the largest error inside the horizon, then those that move most.
fn ranked_coordinates<'a>(view: &MotionView<'a>) -> Vec<&'a Coordinate> {
    let weight = |coordinate: &Coordinate| {
        let column = coordinate.position.as_str();
        let truth = || pairs(view.truth, "time", column);
        let is_blamed = view.engines.iter().any(|engine| {
            let joint = engine.run.findings.first().and_then(|finding| finding.joint.as_deref());
            joint.is_some() && joint == column.strip_suffix(".position")
        });
        let errors = view.engines.iter().map(|engine| {
            let horizon = engine
                .checks
                .iter()
                .filter(|check| check.column.is_some())
                .filter_map(|check| check.horizon)
                .reduce(f64::max);
            let both = truth().zip(pairs(engine.table, "time", column));
            let compared = both.take_while(|(truth, _)| horizon.is_none_or(|end| truth.0 <= end));
            compared.map(|(truth, engine)| (truth.1 - engine.1).abs()).fold(0.0, f64::max)
        });
        let range = Extent::of(truth().map(|pair| pair.1)).map_or(0.0, Extent::span);
        (is_blamed, errors.fold(0.0, f64::max), range)
    };
    let mut weighed: Vec<_> = view.motion.coordinates.iter().map(|it| (weight(it), it)).collect();
    weighed.sort_by(|(a, _), (b, _)| {
        b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)).then(b.2.total_cmp(&a.2))
    });
    weighed.into_iter().map(|(_, coordinate)| coordinate).collect()
}

/// The labels of a coordinate's position and velocity.
fn labels(unit: Unit) -> (&'static str, &'static str) {
    match unit {
        Unit::Rad => ("angle (rad)", "rate (rad/s)"),
        Unit::M => ("position (m)", "velocity (m/s)"),
        Unit::Quaternion => ("quaternion part", "rate (1/s)"),
    }
}

fn position_panel(view: &MotionView, coordinate: &Coordinate, height: f64) -> Panel {
    let column = &coordinate.position;
    view.against_time(column, (column, labels(coordinate.unit).0), height)
}

/// The axes of the phase portrait: the first coordinate that has a velocity, and that velocity.
/// Where a free base's orientation matters most, the two parts of its spin that vary most.
fn phase_axes<'a>(view: &MotionView, ranked: &[&'a Coordinate]) -> Option<[Quantity<'a>; 2]> {
    if ranked.first()?.unit == Unit::Quaternion {
        let mut spin = ["base.wx", "base.wy", "base.wz"].map(|it| (view.extent(it).span(), it));
        spin.sort_by(|a, b| a.0.total_cmp(&b.0));
        return Some([spin[1].1, spin[2].1].map(|column| (column, labels(Unit::Rad).1)));
    }
    ranked.iter().find_map(|coordinate| {
        let (position, velocity) = labels(coordinate.unit);
        Some([
            (coordinate.position.as_str(), position),
            (coordinate.velocity.as_deref()?, velocity),
        ])
    })
}

fn state(view: &MotionView, ranked: &[&Coordinate]) -> Vec<Panel> {
    let chosen = &ranked[..ranked.len().min(MOST_COORDINATES)];
    let in_order = view.motion.coordinates.iter().filter(|it| chosen.contains(it));
    let mut panels: Vec<_> = in_order.map(|it| position_panel(view, it, LOW)).collect();
    let velocity = phase_axes(view, ranked).map(|[_, velocity]| velocity);
    panels.extend(velocity.map(|velocity| view.against_time(velocity.0, velocity, LOW)));
    panels
}

fn errors(view: &MotionView, height: f64) -> Vec<Panel> {
    let checks = view.engines.iter().flat_map(|engine| {
        engine
            .checks
            .iter()
            .filter(|check| check.column.is_some())
            .map(move |&check| (engine, check))
    });
    let kinds = grouped(checks, |(_, check)| (check.kind.name(), &check.column));
    kinds.iter().map(|(_, checks)| view.error_panel(checks, height)).collect()
}

fn phase(view: &MotionView, ranked: &[&Coordinate]) -> Option<Panel> {
    let [x, y] = phase_axes(view, ranked)?;
    let axis = |(column, label): Quantity| Axis::linear(label, view.extent(column));
    let mut panel = Panel::new(format!("{} against {}", y.0, x.0), axis(x), axis(y), TALL);
    view.trace_paths(&mut panel, x.0, y.0);
    Some(panel)
}

fn energy(view: &MotionView) -> Option<Panel> {
    column_index(view.truth, "energy")?;
    Some(view.against_time("kinetic plus potential", ("energy", "energy (J)"), TALL))
}
