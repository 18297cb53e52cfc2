//! The page of `harness converge`.

use std::io::{self, Write};

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::filters;
use crate::plot::Plot;
use crate::{Sweep, text};

#[derive(Template)]
#[template(path = "convergence.html")]
struct Page<'a> {
    title: &'a str,
    sweeps: &'a [Sweep],
    tolerance: Option<f64>,
    /// Each caption, with its SVG in Base64.
    plots: Vec<(&'a str, String)>,
}

pub(crate) fn write_convergence_page(
    title: &str,
    sweeps: &[Sweep],
    tolerance: Option<f64>,
    plots: &[Plot],
    mut out: &mut dyn Write,
) -> io::Result<()> {
    let plots =
        plots.iter().map(|plot| (plot.caption, BASE64_STANDARD.encode(&plot.svg))).collect();
    Page { title, sweeps, tolerance, plots }.write_into(&mut out)
}
