//! What was released keeps working. The examples and lists in `released/` are as they were then,
//! so a failure here is mended in the product. `.ci/api` checks the Rust names.

use std::fs;
use std::path::Path;

use harness::results::Verdict;

use crate::support::{Outcome, Sandbox, repository};

#[expect(dead_code, reason = "its `main` is for `cargo run --example`")]
#[path = "released/own_engine.rs"]
mod own_engine;

const HELPER: &str = "crates/process_backend/adapters";
const RUN: [&str; 6] =
    ["run", "pendulum_swing", "pendulum_driven", "pendulum_dry_friction", "--engine", "hinge"];

fn released(file: &str) -> String {
    fs::read_to_string(repository("tests/released").join(file)).unwrap()
}

/// A project whose engine `hinge` is this Python file.
fn project_with(adapter: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("harness.toml", released("python_adapter/harness.toml"));
    sandbox.write("my_adapter.py", released(adapter));
    sandbox
}

fn verdicts(sandbox: &Sandbox) -> Vec<Verdict> {
    sandbox.results().runs.iter().map(|run| run.verdict).collect()
}

#[test]
fn the_engine_in_rust_passes() {
    let sandbox = Sandbox::new();
    let out = sandbox.path("reports");
    let harness = harness::Harness::new().with_backend(own_engine::HingeEngine);
    assert_eq!(u8::from(harness.run(RUN.into_iter().chain(["--out", out.to_str().unwrap()]))), 0);
    assert_eq!(verdicts(&sandbox), [Verdict::Pass; 3]);
}

#[test]
#[ignore = "needs python3 on the PATH"]
fn the_adapters_with_and_without_the_helper_pass_until_a_fault_is_planted() {
    for adapter in ["python_adapter/my_adapter.py", "raw_adapter.py"] {
        let sandbox = project_with(adapter);
        sandbox.harness(RUN).exits(0);
        assert_eq!(verdicts(&sandbox), [Verdict::Pass; 3]);
        sandbox.edit("my_adapter.py", "gain * torque", "gain * torque * 1.01");
        sandbox.harness(RUN).exits(1);
        assert_eq!(verdicts(&sandbox), [Verdict::Fail; 3]);
    }
}

#[test]
#[ignore = "needs python3 on the PATH"]
fn an_adapter_can_unpack_what_it_is_handed_and_prepare_the_urdf() {
    let sandbox = project_with("python_adapter/my_adapter.py");
    let load = "super().__init__()
        import stock_root, stock_urdf
        (_, _), (_, _, [_, body], [joint], urdf) = options, model
        (_, _, _, _, _, _), (_, _, _, _, _, _, _, _), (_, _, _) = body, joint, urdf
        robot = stock_urdf.prepare(urdf, self, ['.stl'])
        assert stock_root.root_link(robot, model, self) in stock_urdf.to_text(robot)
        self.override('sleep', True, False, 'it stops a slow swing')
        self.notes.append('unpacked')";
    sandbox.edit("my_adapter.py", "super().__init__()", load);
    sandbox.edit("my_adapter.py", "weight = [", "_, _, _ = state; weight = [");
    sandbox.edit("my_adapter.py", "gain = ", "_, _, _ = applied; gain = ");
    sandbox.harness(RUN).exits(0);
    let results = sandbox.read("reports/results.json");
    assert!(results.contains("it stops a slow swing") && results.contains("unpacked"));
}

/// The lines of `helper.txt` that are not true of the helper in this folder.
fn broken_by_helper(folder: &Path) -> Vec<String> {
    let sandbox = Sandbox::new();
    let mut python = sandbox.program("python3");
    python.arg("-B").arg(repository("tests/released/list_helper.py")).env("PYTHONPATH", folder);
    let facts = Outcome::from(python.output().unwrap()).exits(0).stdout;
    let holds = |line: &str| facts.lines().any(|fact| fact == line);
    released("helper.txt").lines().filter(|line| !holds(line)).map(String::from).collect()
}

#[test]
#[ignore = "needs python3 on the PATH"]
fn the_python_helper_keeps_its_names_fields_and_signatures() {
    assert_eq!(broken_by_helper(&repository(HELPER)), [""; 0]);
}

#[test]
#[ignore = "needs python3 on the PATH"]
fn a_change_to_the_python_helper_is_refused_only_if_it_breaks_an_adapter() {
    let longer = "State = __import__('collections').namedtuple(\
                  'State', [*State._fields, 'time'], defaults=[0])";
    for (change, breaks) in [
        (longer, true),
        ("del OptionsError", true),
        ("def serve(load, describe): pass", true),
        ("def serve(describe, load, more): pass", true),
        ("def serve(describe, load, more=None): pass", false),
        ("Simulation.__abstractmethods__ |= {'features'}", true),
    ] {
        let sandbox = Sandbox::new();
        sandbox.program("cp").arg("-R").arg(repository(HELPER)).arg("helper").status().unwrap();
        let file = "helper/harness_adapter.py";
        sandbox.write(file, sandbox.read(file) + change);
        let broken = broken_by_helper(&sandbox.path("helper"));
        assert_eq!(broken.len(), usize::from(breaks), "{change}: {broken:?}");
    }
}

/// The words before `--help` are parsed, and nothing is run.
fn parse(words: &str) -> Outcome {
    Sandbox::new().harness(words.split(' ').chain(["--help"]))
}

#[test]
fn every_command_and_flag_is_accepted() {
    let commands = released("commands.txt");
    let refused: Vec<_> = commands.lines().filter(|line| parse(line).code != Some(0)).collect();
    assert_eq!(refused, [""; 0]);
}

#[test]
fn a_command_or_flag_that_is_gone_or_takes_other_values_would_be_refused() {
    for words in [
        "gone",
        "engines gone",
        "schema gone",
        "--gone",
        "check --gone=1",
        "check -Z",
        "check --strict=1",
        "check --timestep",
        "check --timestep=short",
        "simulate one two",
    ] {
        assert_eq!(parse(words).code, Some(2), "{words}");
    }
}
