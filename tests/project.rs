//! `harness.toml`, `harness init`, shards and schemas.

use model::scenario::Scenario;
use results::Verdict;

use crate::check::with_arm;
use crate::run::swing;
use crate::support::{Outcome, Sandbox, repository};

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
fn what_the_project_no_longer_lists_has_vanished_for_every_command_that_takes_its_list() {
    let sandbox = swing(0.2, 0.001, "");
    sandbox.write("other.urdf", sandbox.read("urdf/pendulum.urdf"));
    let project = "baseline = 'baseline.json'\nscenarios = ['swing.toml']\n\
                   robots = ['urdf/pendulum.urdf', 'other.urdf']\n\
                   engines = ['rapier', 'rapier:substeps=2']";
    sandbox.write("harness.toml", project);
    sandbox.harness(NOTHING).exits(0);
    sandbox.harness(["bless"]).exits(0);
    let commands = ["check", "check -e rapier", "run -e rapier", "check urdf/pendulum.urdf"];
    for (dropped, vanished) in [
        (", 'other.urdf'", [2, 1, 1, 0]),
        ("'swing.toml'", [0, 0, 1, 0]),
        (", 'rapier:substeps=2'", [2, 0, 0, 0]),
    ] {
        sandbox.write("harness.toml", project.replace(dropped, ""));
        for (command, count) in commands.into_iter().zip(vanished) {
            sandbox.harness(command.split(' ')).exits(count.min(1));
            let changes = sandbox.results().gate.unwrap().changes;
            assert_eq!(changes.len(), count as usize, "{command} without {dropped}");
        }
    }
    sandbox.write("harness.toml", project.replace(", 'other.urdf'", ""));
    sandbox.harness(["check"]).exits(1).prints(&["other", "vanished"]);
    sandbox.harness(["bless"]).exits(0).prints(&["2 removed"]);
    sandbox.harness(NOTHING).exits(0).prints(&["No change"]);
}

#[test]
fn a_baseline_that_is_named_and_missing_is_an_error_in_ci() {
    let sandbox = swing(0.2, 0.001, "");
    sandbox.write("harness.toml", "baseline = 'baseline.json'\nscenarios = ['swing.toml']");
    let with = |name: &str, value: &str, flags: &[&str]| {
        let mut command = sandbox.command();
        Outcome::from(command.env_remove("CI").env(name, value).args(flags).output().unwrap())
    };
    for name in ["CI", "GITHUB_ACTIONS", "TF_BUILD"] {
        with(name, "true", &[]).exits(2).complains(&["baseline.json", "harness bless"]);
    }
    with("CI", "false", &[]).exits(0).complains(&["does not exist yet"]);
    with("CI", "true", &["--no-baseline"]).exits(0);
    sandbox.harness(["bless"]).exits(0);
    with("CI", "true", &[]).exits(0).prints(&["No change"]);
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
fn a_model_tolerance_reaches_the_generated_scenarios_and_the_command_that_repeats_a_run() {
    let sandbox = swing(0.2, 0.001, "[tolerance]\nmodel = 0.03");
    sandbox.write("harness.toml", "[tolerance]\nmodel = 0.02");
    let check = ["check", "urdf/pendulum.urdf", "--engine", "rapier"];
    for (flags, share) in [(&[][..], 0.02), (&["--model-tolerance", "1e-3"], 0.001)] {
        sandbox.harness(check.iter().chain(flags)).exits(0);
        let results = sandbox.results();
        assert!(results.runs[0].command.ends_with(&[&["rapier"], flags].concat().join(" ")));
        for motion in &results.scenarios[0].motions {
            let file = sandbox.path("reports").join(motion.scenario_file.as_ref().unwrap());
            assert_eq!(Scenario::read(&file).unwrap().tolerance.model, Some(share));
        }
    }
    for share in ["0", "-1e-4", "1", "nan", "1%"] {
        let flags = ["--model-tolerance", share];
        sandbox.harness(check.iter().chain(&flags)).exits(2).complains(&["under 1"]);
    }
    let swept = sandbox.harness(["converge", "swing.toml"]).exits(0);
    assert!(!swept.complains(&["give a tolerance"]).stdout.contains("meets the tolerance"));
}

#[test]
fn a_fault_in_the_project_is_placed() {
    let sandbox = Sandbox::new();
    for (line, complaint) in [
        ("robts = []", "robots"),
        ("format = 2", "upgrade"),
        ("engines = ['rapier:']", "option"),
        ("tolerance = { position = -1 }", "positive"),
        ("tolerance = { model = 0 }", "`tolerance.model` is 0"),
        ("tolerance = { model = 5 }", "under 1"),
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
fn shards_of_other_inputs_are_refused_though_they_share_no_run() {
    let sandbox = swing(0.2, 0.001, "");
    let robot = sandbox.read("urdf/pendulum.urdf");
    let project = "scenarios = ['swing.toml']\nrobots = ['other.urdf']\n";
    let files = [("harness.toml", project), ("other.urdf", &robot), ("urdf/pendulum.urdf", &robot)];
    files.iter().for_each(|(file, text)| sandbox.write(file, text));
    sandbox.harness(["--shard", "1/2", "--out", "one"]).exits(0);
    for (file, old, new, refusal) in [
        ("other.urdf", "\n", "<!-- a comment -->\r\n", None),
        ("other.urdf", "value=\"1\"", "value=\"1.001\"", Some("`other` has other inputs")),
        ("urdf/pendulum.urdf", "0 0 1", "0 0 2", Some("`swing` has other inputs")),
        ("swing.toml", "120", "121", Some("`swing` has other inputs")),
        ("harness.toml", "robots", "check.seed = 1\nrobots", Some("`other` has other inputs")),
        ("harness.toml", "robots", "tolerance.model = 0.1\nrobots", Some("has other inputs")),
    ] {
        let before = sandbox.read(file);
        let (head, rest) = before.split_at(before.find("<link").unwrap_or(0));
        assert!(rest.contains(old));
        sandbox.write(file, head.to_owned() + &rest.replace(old, new));
        sandbox.harness(["--shard", "2/2", "--out", "two"]).exits(0);
        let merged = sandbox.harness(["report", "one", "two"]);
        merged.exits(if refusal.is_some() { 2 } else { 0 }).complains(refusal.as_slice());
        sandbox.write(file, before);
    }
}

#[test]
fn shards_of_another_engine_or_harness_or_without_the_baseline_are_refused() {
    let sandbox = swing(0.2, 0.001, "");
    sandbox.write("twin.toml", sandbox.read("swing.toml"));
    sandbox.harness(["run", "."]).exits(0);
    sandbox.harness(["bless", "--baseline", "baseline.json"]).exits(0);
    sandbox.harness("run . --shard 1/2 --out one --baseline baseline.json".split(' ')).exits(0);
    sandbox.harness("run . --shard 2/2 --out two".split(' ')).exits(0);
    sandbox.harness(["report", "one", "two"]).exits(2).complains(&["two", "not compared"]);
    let merge = ["report", "one", "two", "--baseline", "baseline.json"];
    sandbox.harness(merge).exits(0);
    let saved = sandbox.read("two/results.json");
    for (key, refusal) in [
        ("\"engine_version\": \"", "`rapier` has another version"),
        ("\"method\": ", "the harness has another revision"),
    ] {
        sandbox.write("two/results.json", saved.replacen(key, &format!("{key}9"), 1));
        sandbox.harness(merge).exits(2).complains(&[refusal]);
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
    for format in ["scenario", "project", "results", "baseline", "diff", "lint", "protocol"] {
        let file = format!("schemas/{format}.json");
        let printed = Sandbox::new().harness(["schema", format]).exits(0).stdout;
        let stored = std::fs::read_to_string(repository(&file)).unwrap();
        assert!(printed == stored, "run `cargo run -p harness -- schema {format} > {file}`");
    }
}
