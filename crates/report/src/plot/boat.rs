//! A boat's track, and the forces on it.

use results::{BoatScene, Table};

use super::axis::Axis;
use super::panel::{Mark, Panel, WIDTH};
use super::pen::{FAINT_TEXT, Pen, TEXT};
use super::thin::Point;
use crate::text;
use crate::view::{MotionView, pairs};

const HEIGHT: f64 = 340.0;
/// The boat is drawn at this many equal intervals after the start.
const INTERVALS: usize = 6;
/// An outline in pixels, with the bow along x.
const HULL: [Point; 6] =
    [(12.0, 0.0), (3.0, 5.0), (-9.0, 4.0), (-9.0, -4.0), (3.0, -5.0), (12.0, 0.0)];
/// The strongest wind's arrow, and its distance upwind of the boat, in pixels.
const ARROW: f64 = 28.0;
const ARROW_GAP: f64 = 16.0;

/// The view from above, to one scale in x and y.
pub(super) fn track(view: &MotionView, scene: &BoatScene) -> Panel {
    let (east, north) = (view.extent("x"), view.extent("y"));
    let room = 2.0 * (ARROW + ARROW_GAP);
    let metres_per_pixel = (east.span() / (WIDTH - room)).max(north.span() / (HEIGHT - room));
    let x =
        Axis::linear("x, east (m)", east.widened((WIDTH * metres_per_pixel - east.span()) / 2.0));
    let y = Axis::linear(
        "y, north (m)",
        north.widened((HEIGHT * metres_per_pixel - north.span()) / 2.0),
    );

    let strongest = scene.inputs.iter().map(|row| row[1].hypot(row[2])).fold(0.0, f64::max);
    let wind = match strongest {
        0.0 => "no wind".into(),
        speed => format!("arrows: wind, up to {} m/s", text::number(speed)),
    };
    let title = format!("heading every {} s; {wind}", text::number(view.end() / INTERVALS as f64));
    let mut panel = Panel::new(title, x, y, HEIGHT);
    view.trace_paths(&mut panel, "x", "y");

    let last_row = view.truth.rows().len().saturating_sub(1);
    for row in (0..=INTERVALS).map(|interval| last_row * interval / INTERVALS) {
        for (pen, table) in view.tables() {
            let Some((time, position, heading)) = pose(table, row) else { continue };
            let place = panel.place(position);
            if !panel.holds(place) || !heading.is_finite() {
                continue;
            }
            let hull = turned(&HULL, heading, place);
            if pen == Pen::Truth {
                panel.marks.push(Mark::Area(pen.ink(), hull.clone()));
                panel.marks.push(Mark::Line(FAINT_TEXT.line(1.0), hull));
                let inputs = scene.inputs.iter().rfind(|inputs| inputs[0] <= time);
                panel.marks.extend(
                    inputs.and_then(|it| arrow((it[1] / strongest, it[2] / strongest), place)),
                );
            } else {
                panel.marks.push(Mark::Line(pen.ink().line(1.0), hull));
            }
        }
    }
    panel
}

/// The time, position and heading in a row.
fn pose(table: &Table, row: usize) -> Option<(f64, Point, f64)> {
    let (time, heading) = pairs(table, "time", "heading").nth(row)?;
    Some((time, pairs(table, "x", "y").nth(row)?, heading))
}

/// An arrow that blows at a place, for a wind given as a share of the strongest.
fn arrow(wind: Point, place: Point) -> Option<Mark> {
    let length = Some(ARROW * wind.0.hypot(wind.1)).filter(|length| *length > 1.0)?;
    let (tip, barb) = (-ARROW_GAP, -ARROW_GAP - 5.0);
    let shape = [(tip - length, 0.0), (tip, 0.0), (barb, 3.0), (tip, 0.0), (barb, -3.0)];
    Some(Mark::Line(TEXT.line(1.0), turned(&shape, wind.1.atan2(wind.0), place)))
}

fn turned(shape: &[Point], angle: f64, origin: Point) -> Vec<Point> {
    let (sin, cos) = angle.sin_cos();
    shape
        .iter()
        .map(|(x, y)| (origin.0 + x * cos - y * sin, origin.1 + x * sin + y * cos))
        .collect()
}

pub(super) fn forces(view: &MotionView, height: f64) -> Vec<Panel> {
    vec![
        view.against_time("force_x, towards the bow", ("force_x", "force (N)"), height),
        view.against_time("force_y, to port", ("force_y", "force (N)"), height),
        view.against_time("torque, counter-clockwise", ("torque", "torque (N·m)"), height),
    ]
}
