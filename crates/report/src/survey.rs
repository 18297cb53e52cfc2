//! Engines against causes: on how many robots each engine has each finding.

use std::collections::BTreeSet;

use results::Verdict;
use results::record::{Results, Run};

use crate::ci::markup::{plain, table};

/// As Markdown. A robot that was refused for every engine counts for none.
pub fn survey_table(results: &Results) -> String {
    let robots: BTreeSet<&str> = results.scenarios.iter().map(|it| it.name.as_str()).collect();
    let (runs, refused): (Vec<&Run>, Vec<&Run>) =
        results.runs.iter().partition(|run| robots.contains(run.scenario.as_str()));
    let causes: BTreeSet<_> =
        runs.iter().flat_map(|run| &run.findings).map(|it| it.cause).collect();
    let row = |engine: &String| -> Vec<String> {
        let own = || runs.iter().filter(|run| run.engine == *engine);
        let cell = |count: usize| if count == 0 { String::new() } else { count.to_string() };
        let verdicts = [Verdict::Pass, Verdict::Fail, Verdict::Unsupported, Verdict::Error];
        let verdicts = verdicts.map(|verdict| own().filter(|run| run.verdict == verdict).count());
        let traps = causes.iter().map(|&cause| {
            own().filter(|run| run.findings.iter().any(|finding| finding.cause == cause)).count()
        });
        let version = own().map(|run| run.engine_version.clone()).max().unwrap_or_default();
        [engine.clone(), version]
            .into_iter()
            .chain(verdicts.into_iter().chain(traps).map(cell))
            .collect()
    };
    let headings = ["engine", "version", "pass", "fail", "unsupported", "error"].into_iter();
    let headings: Vec<String> =
        headings.chain(causes.iter().map(|it| it.name())).map(Into::into).collect();
    let rows: Vec<_> = results.selection.engines.iter().map(row).collect();
    let title = format!("Verdicts and findings, in robots out of {}", robots.len());
    let mut text = table(&title, &headings, &rows).trim_start().to_owned();
    let refused: BTreeSet<String> = refused.iter().map(|run| plain(&run.scenario)).collect();
    if !refused.is_empty() {
        text += &format!("\nRefused, and not counted: {}.\n", Vec::from_iter(refused).join(", "));
    }
    text
}
