//! The page of `harness diff`, whose body also stands for each pair in a project's report.

use std::io::{self, Write};

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use results::diff::Diff;

use super::filters;
use crate::diff::{Account, DIFFERENCES};

#[derive(Template)]
#[template(path = "diff_body.html")]
pub(super) struct Body<'a> {
    pub(super) account: Account<'a>,
    /// An SVG in Base64.
    plot: Option<String>,
}

impl<'a> Body<'a> {
    pub(super) fn of(diff: &'a Diff) -> Self {
        let plot = crate::plot::diff_plot(diff).map(|svg| BASE64_STANDARD.encode(svg));
        Self { account: Account::of(diff), plot }
    }
}

#[derive(Template)]
#[template(path = "diff.html")]
struct Page<'a> {
    body: Body<'a>,
}

pub(crate) fn write_diff_page(diff: &Diff, mut out: &mut dyn Write) -> io::Result<()> {
    Page { body: Body::of(diff) }.write_into(&mut out)
}
