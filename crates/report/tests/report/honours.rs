//! The table of what engines honour is the same in the terminal, the summary and the page.

use report::ReportFolder;
use results::record::{Constraint, Enforcement, Honour, Results};
use tempfile::tempdir;

use crate::fixture::{HOSTILE, add_all, pair, read};

#[test]
fn engines_stand_against_features_and_robots_that_differ_are_counted() {
    let out = tempdir().unwrap();
    let folder = ReportFolder::open(out.path()).unwrap();
    let mut results = Results::from(add_all(&folder, vec![pair("arm"), pair("hand")]));
    assert!(!report::terminal_summary(&results).contains("honours"));

    let [on, off] = [Enforcement::Enforced, Enforcement::Ignored];
    for (run, effort) in results.runs.iter_mut().zip([on, on, on, off]) {
        run.honours.insert(Constraint::EffortLimits, Honour::new(effort, HOSTILE));
    }
    results.runs[2].honours.insert(Constraint::Mimic, Honour::new(Enforcement::NotAvailable, ""));
    results.runs[3].honours.insert(Constraint::Mimic, Honour::default());
    folder.finish_results(&results).unwrap();

    let terminal = anstream::adapter::strip_str(&report::terminal_summary(&results)).to_string();
    let expected = "\
engine      effort-limits          speed-limits  position-limits  mimic
good        enforced               not declared  not declared     not available
good:stock  1 enforced, 1 ignored  not declared  not declared     unknown
";
    assert!(terminal.contains(expected), "{terminal}");
    let row = "| good:stock | 1 enforced, 1 ignored | not declared | not declared | unknown |\n";
    assert!(read(out.path(), "summary.md").contains(row));
    let page = read(out.path(), "index.html");
    assert!(page.contains(r#"<td data-label="effort-limits">1 enforced, 1 ignored</td>"#));
    assert!(page.contains("effort-limits: ignored") && !page.contains(HOSTILE));
    assert_eq!(Results::read(&out.path().join("results.json")).unwrap(), results);
}
