//! The page of `harness converge`.

use std::io::{self, Write};

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use model::scenario::Tolerance;

use super::filters;
use crate::plot::Plot;
use crate::{StepAdvice, Sweep, text};

#[derive(Template)]
#[template(path = "convergence.html")]
struct Page<'a> {
    title: &'a str,
    sweeps: &'a [Sweep],
    advice: &'a [StepAdvice],
    /// Such as `position 0.01 rad or m`.
    tolerances: Vec<String>,
    /// Each caption, with its SVG in Base64.
    plots: Vec<(&'a str, String)>,
}

pub(crate) fn write_convergence_page(
    title: &str,
    sweeps: &[Sweep],
    advice: &[StepAdvice],
    tolerance: &Tolerance,
    plots: &[Plot],
    mut out: &mut dyn Write,
) -> io::Result<()> {
    let plots =
        plots.iter().map(|plot| (plot.caption, BASE64_STANDARD.encode(&plot.svg))).collect();
    let spelled = |(key, value)| {
        let unit = match key {
            "position" => "rad or m",
            "velocity" => "rad/s or m/s",
            "energy" => "of the largest kinetic energy",
            _ => "J",
        };
        format!("`{key}` {}", text::quantity(value, unit))
    };
    Page { title, sweeps, advice, tolerances: tolerance.given().map(spelled).collect(), plots }
        .write_into(&mut out)
}
