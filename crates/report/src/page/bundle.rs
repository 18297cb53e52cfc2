//! A scenario's plots and frames, packed for the page, which unpacks them when a run is opened.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use results::record::ScenarioRecord;
use results::{BoatScene, Coordinate, Figure, Table};
use serde::Serialize;

use crate::plot::{Plot, engine_colors};
use crate::view::{MotionView, column_index};

/// Positions are stored as whole numbers of this many rad or m.
const RESOLUTION: f64 = 1e-4;
/// A position beyond this has diverged, and ends its frames.
const FARTHEST: f64 = 1e9;
const FRAMES_PER_SECOND: f64 = 40.0;
const FEWEST_FRAMES: f64 = 50.0;
const MOST_FRAMES: f64 = 1200.0;
const COMPRESSION_LEVEL: u8 = 2;

#[derive(Serialize)]
struct Bundle<'a> {
    resolution: f64,
    figure: Option<&'a Figure>,
    boat: Option<&'a BoatScene>,
    motions: Vec<BundledMotion<'a>>,
}

#[derive(Serialize)]
struct BundledMotion<'a> {
    name: &'a str,
    plots: &'a [Plot],
    times: Vec<f64>,
    coordinates: &'a [Coordinate],
    truth: Frames,
    /// By the [`stem`](crate::folder::stem) of the engine's name.
    engines: BTreeMap<String, BundledEngine>,
}

#[derive(Serialize)]
struct BundledEngine {
    colors: [String; 2],
    frames: Frames,
}

/// For each frame, how far each column has moved since the last. Small numbers pack well.
type Frames = Vec<Vec<i64>>;

/// JSON, deflated and in Base64, which no name inside it can break out of.
pub(crate) fn pack(scenario: &ScenarioRecord, views: &[MotionView], plots: &[Vec<Plot>]) -> String {
    let bundle = Bundle {
        resolution: RESOLUTION,
        figure: scenario.figure.as_ref(),
        boat: scenario.boat.as_ref(),
        motions: views.iter().zip(plots).map(|(view, plots)| motion(view, plots)).collect(),
    };
    let json = serde_json::to_vec(&bundle).expect("every key is a string");
    BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, COMPRESSION_LEVEL))
}

fn motion<'a>(view: &'a MotionView, plots: &'a [Plot]) -> BundledMotion<'a> {
    let last_row = view.truth.rows().len().saturating_sub(1);
    let wanted = (view.end() * FRAMES_PER_SECOND).clamp(FEWEST_FRAMES, MOST_FRAMES) as usize;
    let count = wanted.min(last_row).max(1);
    let rows: Vec<usize> = (0..=count).map(|frame| last_row * frame / count).collect();
    let columns: Vec<&str> =
        view.motion.coordinates.iter().map(|it| it.position.as_str()).collect();
    let engines = view.engines.iter().map(|engine| {
        let frames = frames(engine.table, &columns, &rows);
        let bundled = BundledEngine { colors: engine_colors(engine.place), frames };
        (crate::folder::stem(&engine.run.engine), bundled)
    });
    BundledMotion {
        name: &view.motion.name,
        plots,
        times: rows.iter().filter_map(|&row| Some(view.truth.rows().nth(row)?[0])).collect(),
        truth: frames(view.truth, &columns, &rows),
        engines: engines.collect(),
        coordinates: &view.motion.coordinates,
    }
}

fn frames(table: &Table, columns: &[&str], rows: &[usize]) -> Frames {
    let indices: Option<Vec<_>> = columns.iter().map(|name| column_index(table, name)).collect();
    let Some(indices) = indices else { return Vec::new() };
    let mut before = vec![0; columns.len()];
    let frame = |&row: &usize| {
        let row = table.rows().nth(row)?;
        let step = |(&index, before): (&usize, &mut i64)| {
            let now =
                (row[index].abs() < FARTHEST).then(|| (row[index] / RESOLUTION).round() as i64)?;
            Some(now - std::mem::replace(before, now))
        };
        indices.iter().zip(&mut before).map(step).collect()
    };
    rows.iter().map_while(frame).collect()
}
