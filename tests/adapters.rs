//! Engines in child processes: broken adapters, `harness engines`, and the guide's examples.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use harness::results::Verdict;

use crate::support::{Outcome, Sandbox, repository};

const SWING: [&str; 2] = ["scenarios/pendulum_swing.toml", "urdf/pendulum.urdf"];

/// Registers an adapter in `sh` for each fault, under the fault's name.
fn project_with(faults: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&SWING);
    let script = repository("crates/process_backend/tests/frozen_adapter.sh");
    sandbox.write("frozen.sh", fs::read(script).unwrap());
    let entry =
        |fault| format!("[adapters.{fault}]\ncommand = ['sh', 'frozen.sh', '{fault}', 'pids']\n");
    sandbox.write("harness.toml", faults.iter().map(entry).collect::<String>());
    sandbox
}

/// The harness with an empty cache, so that no installed engine is started.
fn uncached(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = sandbox.command();
    command.args(arguments).env("HARNESS_CACHE", sandbox.path("cache"));
    command
}

fn outcome(mut command: Command) -> Outcome {
    command.output().unwrap().into()
}

#[track_caller]
fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let came = (0..3000).any(|_| {
        sleep(Duration::from_millis(10));
        condition()
    });
    assert!(came, "{what} never came");
}

/// How many of the processes that the scripts have recorded are alive.
fn alive(sandbox: &Sandbox) -> usize {
    let pids = fs::read_to_string(sandbox.path("pids")).unwrap_or_default();
    let pids = pids.split_whitespace().collect::<Vec<_>>().join(",");
    let listed = Command::new("ps").args(["-o", "stat=", "-p", &pids]).output().unwrap();
    String::from_utf8_lossy(&listed.stdout).lines().filter(|state| !state.contains('Z')).count()
}

fn signal(mut harness: Child, name: &str) -> Option<i32> {
    let command = format!("kill -s {name} {}", harness.id());
    assert!(Command::new("sh").args(["-c", &command]).status().unwrap().success());
    harness.wait().unwrap().code()
}

#[test]
fn each_broken_adapter_gets_its_own_error_while_the_others_finish() {
    let cases = [
        ("dies", "solver: assertion failed"),
        ("hangs:timeout=2", "hung: no answer to `step`"),
        ("floods", "flooded its standard output"),
        ("prints", "not a JSON object"),
        ("wide", "a state of 3 numbers"),
        ("version", "protocol version 2"),
    ];
    let sandbox = project_with(&cases.map(|case| case.0.split(':').next().unwrap()));
    let engines = cases.iter().flat_map(|case| ["--engine", case.0]);
    sandbox.harness(["run", SWING[0], "--engine", "rapier"].into_iter().chain(engines)).exits(3);
    assert_eq!(sandbox.run("pendulum_swing", "rapier").verdict, Verdict::Pass);
    for (spec, words) in cases {
        let run = sandbox.run("pendulum_swing", spec.trim_end_matches(":timeout=2"));
        assert!(run.command.ends_with(spec) || run.command.ends_with(&format!("'{spec}'")));
        assert_eq!(run.verdict, Verdict::Error);
        let message = run.error.unwrap().problem.message;
        assert!(message.contains(words), "{message}");
    }
    wait_until("the end of every child", || alive(&sandbox) == 0);
}

#[test]
fn an_adapter_that_returns_nan_fails_as_an_engine_that_diverges() {
    let sandbox = project_with(&["nan"]);
    sandbox.harness(["run", SWING[0], "--engine", "nan"]).exits(1).prints(&["finite"]);
    sandbox.harness(["engines", "verify", "nan"]).exits(1).prints(&["gave the state [NaN, 0"]);
}

#[test]
fn verify_names_swapped_joints_and_stops_at_a_crash() {
    let sandbox = project_with(&["swaps", "dies", "unsupported"]);
    let verify = |name| sandbox.harness(["engines", "verify", name]);
    verify("swaps")
        .exits(1)
        .prints(&["[0.2, 0.4, 0.6], not [0.4, 0.2, 0.6]: they are in another order"]);
    verify("dies").exits(3).prints(&["error  states", "assertion failed", "keeps 0 of 19"]);
    verify("unsupported").exits(3).prints(&["unsupported  wrench point", "it has no hinges"]);
    verify("rapier").exits(0).prints(&["keeps 19 of 19"]);
    verify("rapeir").exits(2).complains(&["did you mean `rapier`"]);
}

#[test]
fn nothing_outlives_the_harness_however_it_is_stopped() {
    for (name, code) in [("INT", Some(130)), ("KILL", None)] {
        let sandbox = project_with(&["hangs"]);
        let temporary = sandbox.path("tmp");
        fs::create_dir(&temporary).unwrap();
        let mut command = uncached(&sandbox, &["run", SWING[0], "--engine", "hangs"]);
        let harness = command.env("TMPDIR", &temporary).stderr(Stdio::null()).spawn().unwrap();
        wait_until("a child and a grandchild", || alive(&sandbox) == 2);
        assert_eq!(signal(harness, name), code);
        wait_until("their end", || alive(&sandbox) == 0);
        assert_eq!(fs::read_dir(temporary).unwrap().count(), 0);
    }
}

#[test]
fn the_list_has_built_in_missing_registered_and_broken_engines() {
    let sandbox = project_with(&["none", "stillborn"]);
    outcome(uncached(&sandbox, &["engines"])).exits(0).prints(&[
        "precision=f64|f32",
        "mujoco missing",
        "harness engines install mujoco",
        "none 1.0\n  timeout=...",
        "stillborn broken",
        "no licence server",
    ]);
}

#[test]
fn a_missing_engine_gives_the_command_that_gets_it() {
    let sandbox = project_with(&[]);
    script(&sandbox, "bare", "echo \"ModuleNotFoundError: No module named 'mujoco'\" >&2; exit 1");
    for (spec, words) in [
        ("mujoco", "is not installed"),
        ("mujoco:python=bin/absent", "cannot run"),
        ("mujoco:python=bin/bare", "No module named 'mujoco'"),
    ] {
        let simulate = uncached(&sandbox, &["simulate", SWING[0], "--engine", spec]);
        outcome(simulate).exits(3).complains(&[words, "`harness engines install mujoco`"]);
    }
}

#[test]
fn what_an_adapter_is_busy_with_is_shown() {
    let simulate = ["simulate", SWING[0], "--engine", "compiles"];
    let shown = ["compiles: compiling its kernels (3 s so far)"];
    project_with(&["compiles"]).harness(simulate).exits(0).complains(&shown);
}

#[test]
fn an_engine_older_than_any_that_was_tried_is_told_so() {
    let sandbox = project_with(&[]);
    let said = |body: &str| {
        script(&sandbox, "python", body);
        let verify = ["engines", "verify", "drake:python=bin/python"];
        outcome(uncached(&sandbox, &verify)).stderr
    };
    let of_version =
        |version| said(&format!(r#"read -r _; echo '{{"protocol":1,"version":"{version}"}}'"#));
    assert!(of_version("1.9.0").contains("drake 1.9.0 is older than 1.30.0"));
    assert!(!of_version("1.30.0").contains("older"));
    assert!(said("exit 1").contains("the oldest drake that the harness was tried with is 1.30.0"));
}

fn script(sandbox: &Sandbox, name: &str, body: &str) {
    let path = format!("bin/{name}");
    sandbox.write(&path, format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{body}\n"));
    fs::set_permissions(sandbox.path(&path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Stands in for Python, its `venv` and its `pip`, which waits while the file `hold` exists.
const PYTHON: &str = r#"
case $* in
*version_info*) echo 3.11 ;;
*'-m venv'*) mkdir -p "$4/bin" && ln -s "$0" "$4/bin/python" ;;
*'-m pip'*)
    echo $$ >>pids
    echo "Collecting $*"
    while [ -e hold ]; do sleep 0.05; done
    [ ! -e offline ] || { echo 'ERROR: no route to the index' >&2; exit 1; } ;;
*) while read -r _; do echo '{"protocol":1,"version":"0.9"}'; done ;;
esac"#;

/// `harness engines install`, which finds only the sandbox's own scripts on the `PATH`.
fn install(sandbox: &Sandbox, name: &str) -> Command {
    let mut command = uncached(sandbox, &["engines", "install", name]);
    command.env("PATH", sandbox.path("bin")).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[test]
fn installing_says_which_tool_is_missing() {
    let sandbox = Sandbox::new();
    outcome(install(&sandbox, "mujoko")).exits(2).complains(&["did you mean `mujoco`"]);
    outcome(install(&sandbox, "gazebo")).exits(3).complains(&["install micromamba"]);
    outcome(install(&sandbox, "mujoco")).exits(3).complains(&["there is no `python3`"]);
    script(&sandbox, "python3", "echo 3.8");
    outcome(install(&sandbox, "mujoco")).exits(3).complains(&["needs Python 3.11", "is 3.8"]);
}

#[test]
fn an_older_python_gets_the_numpy_that_it_can_have() {
    let sandbox = Sandbox::new();
    script(&sandbox, "python3", &PYTHON.replace("3.11", "3.10"));
    outcome(install(&sandbox, "drake")).exits(0).complains(&["drake==1.51.1 numpy==2.2.6"]);
    outcome(install(&sandbox, "mjx")).exits(3).complains(&["needs Python 3.11", "is 3.10"]);
}

#[test]
fn an_installation_that_fails_or_is_killed_does_not_count_and_can_be_repeated() {
    let sandbox = Sandbox::new();
    script(&sandbox, "python3", PYTHON);
    let is_missing = || outcome(uncached(&sandbox, &["engines"])).stdout.contains("mujoco missing");
    sandbox.write("offline", "");
    outcome(install(&sandbox, "mujoco")).exits(3).complains(&["no route", "was not installed"]);
    assert!(is_missing());

    fs::rename(sandbox.path("offline"), sandbox.path("hold")).unwrap();
    let installing = install(&sandbox, "mujoco").spawn().unwrap();
    wait_until("pip", || alive(&sandbox) == 1);
    signal(installing, "KILL");
    wait_until("the end of pip", || alive(&sandbox) == 0);
    assert!(is_missing());

    fs::remove_file(sandbox.path("hold")).unwrap();
    let installed = outcome(install(&sandbox, "mujoco")).exits(0);
    installed.complains(&["Collecting", "numpy=="]).prints(&["mujoco 0.9 is ready"]);
    assert!(!is_missing());
}

#[test]
fn two_installations_at_once_do_the_work_once() {
    let sandbox = Sandbox::new();
    script(&sandbox, "python3", PYTHON);
    sandbox.write("hold", "");
    let first = install(&sandbox, "mujoco").spawn().unwrap();
    wait_until("pip", || alive(&sandbox) == 1);
    let log = fs::File::create(sandbox.path("log")).unwrap();
    let second = install(&sandbox, "mujoco").stderr(log).spawn().unwrap();
    wait_until("the wait", || sandbox.read("log").contains("waiting for another installation"));
    fs::remove_file(sandbox.path("hold")).unwrap();
    for installing in [first, second] {
        Outcome::from(installing.wait_with_output().unwrap()).exits(0).prints(&["is ready"]);
    }
    assert_eq!(sandbox.read("pids").lines().count(), 1);
}

#[test]
fn the_guide_shows_the_examples_as_they_are() {
    let guide = fs::read_to_string(repository("docs/adding-an-engine.md")).unwrap();
    for file in ["python_adapter/my_adapter.py", "python_adapter/harness.toml", "own_engine.rs"] {
        let example = fs::read_to_string(repository("crates/harness/examples").join(file)).unwrap();
        assert!(guide.contains(&example), "the guide's copy of {file} is out of date");
    }
}

#[expect(dead_code, reason = "its `main` is for `cargo run --example`")]
#[path = "../crates/harness/examples/own_engine.rs"]
mod own_engine;

const PENDULUMS: [&str; 3] = ["pendulum_swing", "pendulum_driven", "pendulum_dry_friction"];

#[test]
fn the_guides_engine_in_rust_passes() {
    let sandbox = Sandbox::new();
    let out = sandbox.path("reports");
    let options = ["run", "--engine", "hinge", "--out", out.to_str().unwrap()];
    let harness = harness::Harness::new().with_backend(own_engine::HingeEngine);
    assert_eq!(u8::from(harness.run(options.into_iter().chain(PENDULUMS))), 0);
    assert_eq!(sandbox.results().runs.len(), PENDULUMS.len());
}

#[test]
#[ignore = "needs python3 on the PATH"]
fn the_guides_adapter_in_python_passes_from_any_folder() {
    let sandbox = Sandbox::new();
    let config = repository("crates/harness/examples/python_adapter/harness.toml");
    let config = ["--config", config.to_str().unwrap()];
    let run = ["run", "--engine", "hinge", "--out", "reports"];
    sandbox.harness(config.iter().chain(&run).chain(&PENDULUMS)).exits(0);
    let verified = sandbox.harness(config.iter().chain(&["engines", "verify", "hinge"])).exits(3);
    assert!(!verified.prints(&["keeps 6 of 19"]).stdout.contains("broken"));
}

#[test]
#[ignore = "needs python3 on the PATH"]
fn the_python_helper_keeps_printing_out_of_the_stream_and_reports_exceptions() {
    let sandbox = Sandbox::new();
    for file in ["my_adapter.py", "harness.toml"] {
        sandbox.write(
            file,
            fs::read(repository("crates/harness/examples/python_adapter").join(file)).unwrap(),
        );
    }
    sandbox.edit("my_adapter.py", "import math\n", "import ctypes, math\nprint('Hinge', end='')\n");
    let step = "        gain =";
    let noise = "        print('{ from Python'); ctypes.CDLL(None).puts(b'{ from C')\n";
    sandbox.edit("my_adapter.py", step, &format!("{noise}{step}"));
    let simulate = || sandbox.harness(["simulate", "pendulum_swing", "--engine", "hinge"]);
    simulate().exits(0);
    sandbox.edit("my_adapter.py", "/ self.inertia", "/ 0");
    simulate().exits(3).complains(&[
        "could not do `step`: ZeroDivisionError",
        "{ from C",
        "my_adapter.py",
    ]);
}

/// The last engine is a plant, which opens one.
#[test]
#[ignore = "needs PhysX, Newton, Genesis and MJX (`harness engines install NAME`), strace, unshare and ip"]
fn the_engines_that_can_download_open_no_network_socket() {
    let sandbox = Sandbox::new();
    let plant = "['python3', '-c', 'import socket; socket.socket()']";
    sandbox.write("harness.toml", format!("[adapters.plant]\ncommand = {plant}"));
    for engine in ["physx", "newton", "genesis", "mjx", "plant"] {
        let mut traced = sandbox.isolated("strace");
        traced.args(["-f", "--seccomp-bpf", "-e", "trace=socket", "-o", "calls"]);
        traced.arg(env!("CARGO_BIN_EXE_harness")).args(["simulate", "arm_floating", "--engine"]);
        traced.arg(format!("{engine}:stock"));
        outcome(traced).exits(if engine == "plant" { 3 } else { 0 });
        assert_eq!(sandbox.read("calls").contains("AF_INET"), engine == "plant", "{engine}");
    }
}
