//! The output folder of the real binary: nothing lost, nothing injected.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Outcome, Sandbox};

const HOSTILE: &str = "=1+1</script><b>/../x";
const VERDICT_FILES: [&str; 4] = ["index.html", "results.json", "junit.xml", "summary.md"];
const SHORT_RUN: [&str; 2] = ["run", "short.toml"];

/// A folder with a pendulum, a short scenario and one that takes many seconds to run.
fn pendulum() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/pendulum.urdf"]);
    for (name, duration) in [("short", 0.5), ("long", 900.0)] {
        let scenario = format!(
            "duration = {duration:?}\ntimestep = 0.001\n[robot]\nurdf = \"urdf/pendulum.urdf\"\n\
             [robot.joints.pivot]\nposition = 2.0\n"
        );
        sandbox.write(&format!("{name}.toml"), scenario);
    }
    sandbox
}

/// The same, with the report of the short scenario in `reports`.
fn reported() -> Sandbox {
    let sandbox = pendulum();
    sandbox.harness(SHORT_RUN).exits(0);
    sandbox
}

/// Every file under a folder, with its text.
fn files(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, String> {
    let root = sandbox.path(folder);
    let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
    let file = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        (path, fs::read_to_string(entry.path()).unwrap())
    };
    entries.filter(|entry| entry.file_type().is_file()).map(file).collect()
}

/// Starts the long scenario, and returns once it has taken over the folder.
fn start_long_run(sandbox: &Sandbox) -> Child {
    let mut command = sandbox.command();
    let child =
        command.args(["run", "long.toml"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let deadline = Instant::now() + Duration::from_secs(60);
    while sandbox.path("reports/results.json").exists() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.unwrap()
}

/// The folder states no verdict, and the last report can be drawn again from what is left.
#[track_caller]
fn assert_withdrawn_and_whole(sandbox: &Sandbox, before: &BTreeMap<String, String>) {
    for name in VERDICT_FILES {
        assert!(!sandbox.path("reports").join(name).exists(), "{name} is still there");
    }
    sandbox.harness(["report", "reports/results.superseded.json", "--out", "reports"]).exits(0);
    assert!(files(sandbox, "reports") == *before);
}

#[test]
fn a_hostile_link_and_joint_stay_text_in_every_file() {
    let sandbox = pendulum();
    let in_xml = HOSTILE.replace('<', "&lt;");
    for name in ["pivot", "rod"] {
        sandbox.edit("urdf/pendulum.urdf", &format!("\"{name}\""), &format!("\"{in_xml}\""));
    }
    let before = files(&sandbox, "");
    let mut command = sandbox.command();
    command.args(["check", "urdf/pendulum.urdf", "--out", "a/b/out"]).env("GITHUB_ACTIONS", "true");
    let outcome = Outcome::from(command.output().unwrap());
    outcome.exits(1).prints(&[HOSTILE, "::error file=urdf/pendulum.urdf,line="]);

    for (path, text) in files(&sandbox, "").iter().filter(|file| !before.contains_key(file.0)) {
        assert!(path.starts_with("a/b/out/") && !path.contains(['<', '=']), "{path}");
        match path.rsplit('.').next().unwrap() {
            "csv" => assert!(text.starts_with(&format!("time,'{HOSTILE}.position,")), "{path}"),
            "json" | "toml" => assert!(text.contains(HOSTILE), "{path}"),
            _ => assert!(!text.contains("</script><b>"), "{path}"),
        }
    }
    for file in ["index.html", "junit.xml", "summary.md", "plots/pendulum/driven/state.svg"] {
        assert!(sandbox.read(&format!("a/b/out/{file}")).contains("=1+1&"), "{file}");
    }
}

#[test]
fn a_registered_engine_with_a_hostile_name_stays_text() {
    let sandbox = pendulum();
    sandbox.write("harness.toml", format!("[adapters.\"{HOSTILE}\"]\ncommand = [\"./absent\"]\n"));
    sandbox.harness(["run", "short.toml", "--engine", HOSTILE]).exits(3).prints(&[HOSTILE]);
    assert_eq!(sandbox.results().runs[0].engine, HOSTILE);
    for file in ["index.html", "junit.xml", "summary.md"] {
        let text = sandbox.read(&format!("reports/{file}"));
        assert!(text.contains("=1+1&") && !text.contains("</script><b>"), "{file}");
    }
}

#[test]
fn a_second_run_is_refused_and_a_killed_one_leaves_no_verdict() {
    let sandbox = reported();
    let before = files(&sandbox, "reports");
    let mut first = start_long_run(&sandbox);
    let second = sandbox.harness(SHORT_RUN);
    first.kill().unwrap();
    first.wait().unwrap();
    second.exits(2).complains(&["reports", "another run", "--out"]);
    assert_withdrawn_and_whole(&sandbox, &before);
}

#[test]
fn a_refused_input_leaves_no_verdict() {
    let sandbox = reported();
    let before = files(&sandbox, "reports");
    for command in
        ["-e rapeir", "check urdf --engine rapier:precision=f16", "--baseline absent.json"]
    {
        sandbox.harness(command.split(' ')).exits(2);
        assert_withdrawn_and_whole(&sandbox, &before);
    }
    sandbox.harness(["run", "absent.toml"]).exits(2);
    assert!(sandbox.results().runs.iter().all(|run| run.error.is_some()));
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_no_verdict() {
    let sandbox = reported();
    let before = files(&sandbox, "reports");
    let mut run = start_long_run(&sandbox);
    sandbox.program("sh").args(["-c", &format!("kill -INT {}", run.id())]).status().unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_withdrawn_and_whole(&sandbox, &before);
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let sandbox = reported();
    let before = files(&sandbox, "reports");
    // A limit on the size of files makes writes fail part way, as a full disk does.
    let mut limited = sandbox.program("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$@\"", "sh"]);
    let output = limited.arg(env!("CARGO_BIN_EXE_harness")).args(SHORT_RUN).output().unwrap();
    Outcome::from(output).exits(3).complains(&["reports/trajectories/short/", "free some space"]);
    assert_withdrawn_and_whole(&sandbox, &before);
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_is_named_and_left_as_it_was() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;

    let sandbox = reported();
    let before = files(&sandbox, "reports");
    let set_mode =
        |path, mode| fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(mode));
    let mut command = sandbox.command();
    // Root may write anywhere, so the run is then another user's, with a binary that they can reach.
    if sandbox.path("reports").metadata().unwrap().uid() == 0 {
        sandbox.program("cp").args([env!("CARGO_BIN_EXE_harness"), "harness"]).status().unwrap();
        set_mode("", 0o755).unwrap();
        command = sandbox.program(sandbox.path("harness"));
        command.uid(NOBODY);
    }
    set_mode("reports", 0o555).unwrap();
    let output = command.args(SHORT_RUN).output().unwrap();
    set_mode("reports", 0o755).unwrap();
    Outcome::from(output).exits(2).complains(&["reports: cannot write", "make it writable"]);
    assert!(files(&sandbox, "reports") == before);
}

#[test]
fn a_users_page_stops_the_run_and_stays() {
    let sandbox = pendulum();
    sandbox.write("reports/index.html", "my own site");
    sandbox.harness(SHORT_RUN).exits(2).complains(&["index.html", "would overwrite", "--out"]);
    assert_eq!(sandbox.read("reports/index.html"), "my own site");
}

#[test]
fn redrawing_in_place_and_rerunning_a_generated_scenario_lose_nothing() {
    let sandbox = pendulum();
    sandbox.harness(["check", "urdf/pendulum.urdf", "--engine", "rapier"]).exits(0);
    let before = files(&sandbox, "reports");
    sandbox.harness(["report", "reports/results.json", "--out", "reports"]).exits(0);
    assert!(files(&sandbox, "reports") == before);

    let generated = files(&sandbox, "reports/generated");
    for _ in 0..2 {
        sandbox.harness(["run", "reports/generated/pendulum.driven.toml"]).exits(0);
    }
    assert!(generated.len() > 1 && files(&sandbox, "reports/generated") == generated);
}
