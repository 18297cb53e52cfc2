//! `index.html`: one file that needs no other, and no network.

mod bundle;
mod convergence;
mod diff;
mod run;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use askama::Template;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

pub(crate) use bundle::pack;
pub(crate) use convergence::write_convergence_page;
pub(crate) use diff::write_diff_page;

use crate::folder::stem;
use crate::outcome::{Outcome, Outcomes, distinct, grouped};
use crate::{reason, text};
use run::Headline;

/// Past this many bytes of bundles, the remaining scenarios show the plots beside the page.
const MOST_BUNDLE_BYTES: u64 = 64 << 20;

const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("../../templates/pose.js"),
    include_str!("../../templates/solids.js"),
    include_str!("../../templates/robot.js"),
    include_str!("../../templates/joint.js"),
    include_str!("../../templates/boat.js"),
    include_str!("../../templates/player.js"),
    include_str!("../../templates/page.js"),
);

/// What has been drawn of a scenario. Its bundle waits on the disk, so that memory stays flat.
#[derive(Debug)]
pub(crate) struct Drawing {
    pub(crate) bundle: PathBuf,
    /// Each plot's motion, caption and path.
    pub(crate) plots: Vec<(String, &'static str, String)>,
}

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    outcomes: &'a Outcomes<'a>,
    engines: Vec<&'a str>,
    rows: &'a [(&'a str, Vec<&'a Outcome<'a>>)],
    drawings: &'a BTreeMap<String, Drawing>,
    script_hash: String,
}

impl<'a> Page<'a> {
    fn find(&self, runs: &[&'a Outcome<'a>], engine: &str) -> Option<&'a Outcome<'a>> {
        runs.iter().copied().find(|outcome| outcome.run.engine == engine)
    }

    /// What the filter searches besides the text that shows.
    fn keywords(&self, runs: &[&Outcome]) -> String {
        let reasons = runs.iter().flat_map(|outcome| outcome.reasons());
        distinct(reasons.map(|reason| reason.label)).join(" ")
    }

    /// Each different headline once, with the runs that have it.
    fn headlines(&self, runs: &[&'a Outcome<'a>]) -> Vec<(Headline<'a>, &'static str, String)> {
        let told = runs.iter().filter_map(|outcome| Some((outcome.headline()?, outcome)));
        let groups =
            grouped(told, |(headline, outcome)| (headline.clone(), outcome.standing.word()));
        let engines = |runs: &[(_, &&'a Outcome<'a>)]| {
            text::some_names(&runs.iter().map(|it| it.1.run.engine.as_str()).collect::<Vec<_>>(), 4)
        };
        groups
            .into_iter()
            .map(|((headline, word), runs)| (headline, word, engines(&runs)))
            .collect()
    }

    fn plots(&self, scenario: &str) -> &[(String, &'static str, String)] {
        self.drawings.get(scenario).map_or(&[], |drawing| &drawing.plots)
    }
}

pub(crate) fn write_page(
    outcomes: &Outcomes,
    drawings: &BTreeMap<String, Drawing>,
    mut out: &mut dyn Write,
) -> io::Result<()> {
    // A browser hashes a script after it has turned CRLF, which a checkout may have, into LF.
    let script = SCRIPT.replace('\r', "");
    let script_hash = BASE64_STANDARD.encode(Sha256::digest(&script));
    let rows = outcomes.by_scenario();
    Page { outcomes, engines: outcomes.engines(), rows: &rows, drawings, script_hash }
        .write_into(&mut out)?;
    let mut bundled = 0;
    for (scenario, _) in &rows {
        if let Some(drawing) = drawings.get(*scenario).filter(|_| bundled < MOST_BUNDLE_BYTES) {
            write!(out, "\n<script type=\"text/plain\" id=\"bundle:{}\">", stem(scenario))?;
            bundled += io::copy(&mut File::open(&drawing.bundle)?, out)?;
            write!(out, "</script>")?;
        }
    }
    writeln!(out, "\n<script>{script}</script>")
}

/// What templates do to words before askama escapes them.
#[expect(unreachable_pub, reason = "askama's macro makes them public")]
mod filters {
    use std::fmt::Display;

    use askama::filters::{Escaper, Html, Safe};
    use askama::{Result, Values};

    use crate::text;

    /// A name, whole.
    #[askama::filter_fn]
    pub(super) fn printable(words: impl Display, _: &dyn Values) -> Result<String> {
        Ok(text::printable(&words.to_string()))
    }

    /// A name, short enough for a table.
    #[askama::filter_fn]
    pub(super) fn name(words: impl Display, _: &dyn Values) -> Result<String> {
        Ok(text::name(&words.to_string()))
    }

    /// A sentence whose `quoted` parts become code.
    #[askama::filter_fn]
    pub(super) fn prose(words: impl Display, _: &dyn Values) -> Result<Safe<String>> {
        let line = text::one_line(&words.to_string());
        let mut html = String::new();
        for (is_code, part) in text::quoted_parts(&line) {
            html += if is_code { "<code>" } else { "" };
            Html.write_escaped_str(&mut html, part)?;
            html += if is_code { "</code>" } else { "" };
        }
        Ok(Safe(html))
    }
}
