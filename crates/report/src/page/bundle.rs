//! A scenario's plots and frames, packed for the page, which unpacks them when a run is opened.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use results::record::{ScenarioRecord, Surface};
use results::{BoatScene, Coordinate, Figure, Table, Verdict};
use serde::Serialize;

use crate::gaps::Gap;
use crate::plot::{Plot, engine_colors};
use crate::view::{EngineView, MotionView, column_index};

/// Positions are stored as whole numbers of this many rad or m.
const RESOLUTION: f64 = 1e-4;
/// A position beyond this has diverged, and ends its frames.
const FARTHEST: f64 = 1e9;
const FRAMES_PER_SECOND: f64 = 40.0;
const FEWEST_FRAMES: f64 = 125.0;
const MOST_FRAMES: f64 = 1200.0;
const COMPRESSION_LEVEL: u8 = 1;

#[derive(Serialize)]
struct Bundle<'a> {
    resolution: f64,
    figure: Option<&'a Figure>,
    surfaces: &'a [Surface],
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
    engines: BTreeMap<String, BundledEngine<'a>>,
}

#[derive(Serialize)]
struct BundledEngine<'a> {
    colors: [String; 2],
    frames: Frames,
    passed: bool,
    /// Where the comparison of positions ends, in s.
    horizon: f64,
    tracks: Vec<Track<'a>>,
    /// The track to show first.
    first: usize,
}

/// How far one joint, or a free base, is off.
#[derive(Serialize)]
struct Track<'a> {
    name: &'a str,
    title: String,
    /// Its index among the coordinates.
    column: usize,
    unit: &'static str,
    tolerance: Option<f64>,
    /// Up to the horizon.
    largest: f64,
    causes: Vec<&'static str>,
    /// For each frame, the largest error since the one before, as 20 log₁₀ of it.
    decibels: Vec<i16>,
}

/// For each frame, how far each column has moved since the last. Small numbers pack well.
type Frames = Vec<Vec<i64>>;

/// JSON, deflated and in Base64, which no name inside it can break out of.
pub(crate) fn pack(scenario: &ScenarioRecord, views: &[MotionView], plots: &[Vec<Plot>]) -> String {
    let bundle = Bundle {
        resolution: RESOLUTION,
        figure: scenario.figure.as_ref(),
        surfaces: &scenario.surfaces,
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
        let tracks: Vec<_> = view.gaps(engine).iter().map(|it| track(it, engine, &rows)).collect();
        let worst =
            (0..tracks.len()).max_by(|&a, &b| tracks[a].largest.total_cmp(&tracks[b].largest));
        let blamed = engine.run.findings.iter().find_map(|finding| {
            let is_named = |track: &&Track| finding.message.contains(&format!("`{}`", track.name));
            // A finding on many joints is filed under the first, which may hardly show it.
            if tracks.iter().filter(is_named).count() > 1 {
                return worst;
            }
            tracks.iter().position(|track| view.joint_of(finding) == Some(track.name))
        });
        let bundled = BundledEngine {
            colors: engine_colors(engine.place),
            frames: frames(engine.table, &columns, &rows),
            passed: engine.run.verdict == Verdict::Pass,
            horizon: engine.horizon().unwrap_or(view.end()),
            first: blamed.or(worst).unwrap_or(0),
            tracks,
        };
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

fn track<'a>(gap: &Gap<'a>, engine: &EngineView, rows: &[usize]) -> Track<'a> {
    let starts = std::iter::once(0).chain(rows.iter().map(|row| row + 1));
    let decibels = starts.zip(rows).map_while(|(from, &to)| {
        let largest = gap.errors.get(from.min(to)..=to)?.iter().copied().fold(0.0, f64::max);
        Some((20.0 * largest.max(1e-18).log10()).round() as i16)
    });
    Track {
        name: gap.name,
        title: gap.title.clone(),
        column: gap.coordinate,
        unit: gap.unit,
        tolerance: engine.position_check(gap.unit).map(|check| check.tolerance),
        largest: gap.largest,
        causes: gap.causes.clone(),
        decibels: decibels.collect(),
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
