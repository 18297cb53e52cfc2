//! `harness survey`.

use crate::support::{Outcome, Sandbox};

fn with_robots() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/pendulum.urdf", "urdf/skewed_arm.urdf"]);
    sandbox
}

/// The cell of an engine's row under a heading.
#[track_caller]
fn cell<'a>(table: &'a str, engine: &str, heading: &str) -> &'a str {
    let row = |first: &str| {
        let line = table.lines().find(|line| line.starts_with(&format!("| {first} |")));
        line.unwrap_or_else(|| panic!("no {first} in\n{table}")).split('|').map(str::trim)
    };
    row("engine").zip(row(engine)).find(|cell| cell.0 == heading).unwrap().1
}

#[test]
fn it_counts_robots_and_a_finding_is_no_failure() {
    let (sandbox, cured) = (with_robots(), "rapier:stock,fix=damping");
    let survey = ["survey", "urdf", "-e", "rapier", "-e", "rapier:stock", "-e", cured];
    let table = sandbox.harness(survey).exits(0).prints(&["out of 2"]).stdout;
    for (engine, counts) in
        [("rapier", ["2", "", ""]), ("rapier:stock", ["", "2", "2"]), (cured, ["", "2", ""])]
    {
        assert_eq!(["pass", "fail", "damping"].map(|it| cell(&table, engine, it)), counts);
    }
    assert_eq!(sandbox.results().runs.len(), 6);
}

#[test]
fn by_default_it_asks_for_every_engine_and_a_missing_one_is_no_pass() {
    let sandbox = with_robots();
    let mut survey = sandbox.command();
    survey.args(["survey", "urdf/pendulum.urdf"]).env("HARNESS_CACHE", sandbox.path("empty"));
    let outcome = Outcome::from(survey.output().unwrap()).exits(3);
    let table = outcome.complains(&["harness engines install genesis"]).stdout;
    assert_eq!(cell(&table, "rapier", "pass"), "1");
    assert_eq!(["pass", "error"].map(|it| cell(&table, "physx:stock", it)), ["", "1"]);
}

#[test]
fn a_refused_robot_is_named_and_not_counted() {
    let sandbox = with_robots();
    sandbox.write("urdf/[torn].urdf", "<robot");
    let outcome = sandbox.harness(["survey", "urdf", "-e", "rapier"]).exits(2);
    let table = outcome.prints(&["out of 2", r"not counted: \[torn\]"]).stdout;
    assert_eq!(["pass", "error"].map(|it| cell(&table, "rapier", it)), ["2", ""]);
}

/// Each engine of the README's short form has the counts of the whole table.
#[test]
fn the_readme_agrees_with_the_docs() {
    let read = |file| std::fs::read_to_string(crate::support::repository(file)).unwrap();
    let (readme, table) = (read("README.md"), read("docs/survey.md"));
    let short = readme.split("<!-- survey -->").nth(1).unwrap().split("<!--").next().unwrap();
    let rows: Vec<Vec<&str>> =
        short.trim().lines().skip(2).map(|line| line.split('|').map(str::trim).collect()).collect();
    assert_eq!(rows.len(), 9);
    for row in rows {
        let engine = row[1].split("engines/").nth(1).unwrap().split('.').next().unwrap();
        let stock = format!("{engine}:stock");
        let passes = [engine, &stock].map(|it| cell(&table, it, "pass").parse().unwrap_or(0));
        assert_eq!([row[2], row[3]].map(|it| it.parse::<u32>().unwrap()), passes, "{engine}");
        for trap in row[4].split(", ") {
            let (cause, count) = trap.split_once(' ').unwrap();
            assert_eq!(cell(&table, &stock, cause.trim_matches('`')), count, "{engine}");
        }
    }
}
