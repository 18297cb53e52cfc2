//! `harness.toml`, `harness init`, shards and schemas.

use results::Verdict;

use crate::check::with_arm;
use crate::run::swing;
use crate::support::{Sandbox, repository};

const NOTHING: [&str; 0] = [];

#[test]
fn init_leads_to_a_green_gate_that_notices_a_removed_robot() {
    let sandbox = with_arm();
    sandbox.copy(&["urdf/box.urdf"]);
    sandbox.write("urdf/torn.urdf", "<robot");
    let init = ["init", "--engine", "rapier:stock", "--from", "file:///harness"];
    sandbox.harness(init).exits(0).prints(&["harness.toml"]).complains(&["left out", "torn.urdf"]);
    assert!(
        sandbox
            .read(".github/workflows/physics.yml")
            .contains("HARNESS_GIT_URL: \"file:///harness\"")
    );
    sandbox.harness(NOTHING).exits(1).complains(&["harness-baseline.json does not exist yet"]);
    assert_eq!(sandbox.results().runs.len(), 2);
    sandbox.harness(["bless"]).exits(0);
    sandbox.harness(NOTHING).exits(0);
    sandbox.harness(["--no-baseline"]).exits(1);
    sandbox.edit("harness.toml", "\"urdf/box.urdf\",", "");
    sandbox.harness(NOTHING).exits(1).prints(&["box", "vanished"]);
}

#[test]
fn init_overwrites_nothing() {
    let sandbox = with_arm();
    sandbox.write("harness.toml", "mine");
    sandbox.harness(["init", "--engine", "mujoco"]).exits(0).complains(&["harness.toml exists"]);
    assert!(
        sandbox.read(".github/workflows/physics.yml").contains("harness engines install mujoco")
    );
    sandbox.write(".github/workflows/physics.yml", "mine too");
    sandbox.harness(["init"]).exits(2);
    assert_eq!(sandbox.read("harness.toml"), "mine");
    assert_eq!(sandbox.read(".github/workflows/physics.yml"), "mine too");
    Sandbox::new().harness(["init"]).exits(2).complains(&["no robots"]);
}

#[test]
fn init_tells_robots_of_one_name_apart() {
    let sandbox = with_arm();
    sandbox.write("old/skewed_arm.urdf", sandbox.read("urdf/skewed_arm.urdf"));
    sandbox.harness(["init"]).exits(0);
    sandbox.harness(NOTHING).exits(0).prints(&["old/skewed_arm", "urdf/skewed_arm"]);
}

#[test]
fn a_project_gives_defaults_that_a_scenario_and_the_command_line_override() {
    let sandbox = swing(1.0, 0.001, "");
    let project = "scenarios = ['../swing.toml']\nengines = ['rapier:substeps=2']\nout = 'out'\n[tolerance]\nposition = 1e-6";
    sandbox.write("ci/project.toml", project);
    sandbox.harness(["--config", "ci/project.toml"]).exits(1);
    let run = sandbox.results_in("ci/out").runs.remove(0);
    assert_eq!((run.engine.as_str(), run.verdict), ("rapier:substeps=2", Verdict::Fail));
    sandbox.harness(shell_words::split(&run.command).unwrap().split_off(1)).exits(1);
    sandbox.write("swing.toml", sandbox.read("swing.toml") + "[tolerance]\nposition = 0.1");
    sandbox
        .harness(["--config", "ci/project.toml", "--engine", "rapier", "--out", "reports"])
        .exits(0);
    assert_eq!(sandbox.run("swing", "rapier").verdict, Verdict::Pass);
}

#[test]
fn a_fault_in_the_project_is_placed() {
    let sandbox = Sandbox::new();
    for (line, complaint) in [
        ("robts = []", "robots"),
        ("format = 2", "upgrade"),
        ("engines = ['rapier:']", "option"),
        ("tolerance = { position = -1 }", "positive"),
        ("check = { timestep = nan }", "positive"),
        ("adapters.mine.command = []", "empty"),
        ("adapters.'a:b' = { command = ['x'] }", "colon"),
        ("scenarios = 'here'", "list"),
    ] {
        sandbox.write("harness.toml", format!("\u{feff}# A project\r\n{line}\r\n"));
        sandbox.harness(NOTHING).exits(2).complains(&["harness.toml:2", complaint]);
    }
}

fn sharded(count: usize, more: &[&str]) -> Sandbox {
    let sandbox = with_arm();
    sandbox.copy(&["urdf/pendulum.urdf", "urdf/cart_pole.urdf"]);
    sandbox.harness(["check", "urdf", "--out", "whole"]).exits(1);
    sandbox.harness(["bless", "whole/results.json", "--baseline", "baseline.json"]).exits(0);
    for index in 1..=count {
        let (shard, out) = (format!("{index}/{count}"), format!("shard{index}"));
        sandbox.harness(["check", "urdf", "--shard", &shard, "--out", &out].iter().chain(more));
    }
    sandbox
}

#[test]
fn merged_shards_are_the_whole() {
    let sandbox = sharded(2, &[]);
    assert_eq!(sandbox.results_in("shard1").runs.len(), 3);
    sandbox
        .harness(["report", "shard2/results.json", "shard1/results.json", "--out", "merged"])
        .exits(1);
    assert_eq!(sandbox.results_in("merged"), sandbox.results_in("whole"));
    sandbox
        .harness(["report", "shard1", "shard2", "--out", "a/b", "--baseline", "baseline.json"])
        .exits(0);
    let saved =
        sandbox.results_in("a/b").scenarios.remove(0).motions.remove(0).scenario_file.unwrap();
    sandbox.harness(["run", &format!("a/b/{saved}")]).exits(0);
}

#[test]
fn a_missing_or_repeated_shard_is_noticed() {
    let sandbox = sharded(3, &["--baseline", "baseline.json"]);
    sandbox.harness(["report", "shard1", "shard2", "shard3"]).exits(0);
    sandbox.harness(["report", "shard1", "shard3"]).exits(3).complains(&["shard 2/3 is missing"]);
    sandbox
        .harness(["report", "shard1", "shard2", "shard3", "shard2"])
        .exits(2)
        .complains(&["shard 2/3 is repeated"]);
    sandbox.harness(["report", "shard1", "whole"]).exits(2).complains(&["repeated"]);
    for shard in ["0/2", "3/2", "2"] {
        sandbox.harness(["--shard", shard]).exits(2).complains(&["K/N"]);
    }
}

#[test]
fn a_shard_may_have_nothing_to_do() {
    let sandbox = swing(0.5, 0.001, "");
    for (shard, out) in [("1/2", "one"), ("2/2", "two")] {
        sandbox.harness(["run", "swing.toml", "--shard", shard, "--out", out]).exits(0);
    }
    sandbox.harness(["report", "one", "two"]).exits(0);
    assert_eq!(sandbox.results().runs.len(), 1);
}

#[test]
fn the_schemas_in_the_repository_are_current() {
    for format in ["scenario", "project", "results", "baseline"] {
        let file = format!("schemas/{format}.json");
        let printed = Sandbox::new().harness(["schema", format]).exits(0).stdout;
        let stored = std::fs::read_to_string(repository(&file)).unwrap();
        assert!(printed == stored, "run `cargo run -p harness -- schema {format} > {file}`");
    }
}
