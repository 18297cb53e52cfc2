//! What `harness init` writes: robots with settings of their own, and a workflow that works.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, Sandbox, repository};
use crate::xacro::ros_xacro;

const NOTHING: [&str; 0] = [];
const WORKFLOW: &str = ".github/workflows/physics.yml";

/// A package whose one file is a pendulum of each `kind`.
fn with_package(folder: &str) -> Sandbox {
    let (sandbox, text) =
        (Sandbox::new(), fs::read_to_string(repository("urdf/pendulum.urdf")).unwrap());
    let head = "<xacro:arg name='kind' default='none'/>\
                <xacro:include filename='$(find rod)/config/$(arg kind).xacro'/><link ";
    let text =
        text.replacen("<link ", head, 1).replace("<mass value=\"1\"", "<mass value=\"${m}\"");
    sandbox.write(&format!("{folder}/urdf/rod.urdf.xacro"), text);
    sandbox.write(&format!("{folder}/package.xml"), "<package><name>rod</name></package>");
    for (kind, mass) in [("light", 0.9), ("heavy", 1.1)] {
        let text = format!("<robot><xacro:property name='m' value='{mass}'/></robot>");
        sandbox.write(&format!("{folder}/config/{kind}.xacro"), text);
    }
    sandbox
}

fn names(sandbox: &Sandbox) -> Vec<String> {
    sandbox.results().runs.into_iter().map(|run| run.scenario).collect()
}

#[test]
fn each_variant_of_a_file_is_a_robot() {
    for (arguments, want) in [
        ("init", &["rod-heavy", "rod-light"][..]),
        ("init --xacro-arg kind=light --xacro-arg kind=heavy", &["rod-light", "rod-heavy"]),
        ("init --xacro-arg kind=light --xacro-arg other=1", &["rod.urdf"]),
    ] {
        let sandbox = with_package(".");
        let said = sandbox.harness(arguments.split(' ')).exits(0).stderr;
        assert_eq!(
            said.contains("no robot here uses the xacro argument `other`"),
            arguments.contains("other")
        );
        assert!(!sandbox.harness(NOTHING).exits(0).stderr.contains("no effect"));
        assert_eq!(names(&sandbox), want);
    }
}

#[test]
fn a_robot_has_its_own_name_arguments_and_base() {
    let sandbox = with_package(".");
    sandbox.copy(&["urdf/skewed_arm.urdf"]);
    sandbox.write(
        "harness.toml",
        "baseline = 'b.json'\ncheck.xacro_args = { kind = 'light' }\n\
         [[robots]]\nfile = 'urdf/rod.urdf.xacro'\nname = 'a'\n\
         [[robots]]\nfile = 'urdf/rod.urdf.xacro'\nname = 'b'\nxacro_args = { kind = 'heavy' }\n\
         [[robots]]\nfile = 'urdf/skewed_arm.urdf'\nname = 'free'\nfloating_base = true\n",
    );
    sandbox.harness(NOTHING).exits(0);
    let results = sandbox.results();
    assert!(results.scenarios[2].motions[0].coordinates.iter().any(|it| it.position == "base.qw"));
    sandbox.harness(["bless"]).exits(0);
    sandbox.edit("config/heavy.xacro", "1.1", "1.2");
    for (run, code) in results.runs.iter().zip([0, 1, 0]) {
        sandbox.harness(shell_words::split(&run.command).unwrap().split_off(1)).exits(code);
        assert_eq!(names(&sandbox), std::slice::from_ref(&run.scenario));
    }
    for (entries, complaint) in [
        ("{ file = 'a', nmae = 'b' }", "did you mean `name`?"),
        ("{ name = 'b' }", "has no `file`"),
        ("{ file = 'a', name = 'b' }, { file = 'c', name = 'b' }", "a `name` of its own"),
        ("{ file = 'urdf', name = 'b' }", "names a folder"),
        ("{ file = 'a', xacro_args = { b = [1] } }", "a number, true or false"),
        ("3", "a path"),
    ] {
        sandbox.write("harness.toml", format!("\nrobots = [{entries}]"));
        sandbox.harness(NOTHING).exits(2).complains(&["harness.toml:2", complaint]);
    }
}

#[test]
fn an_empty_project_says_that_the_built_in_suite_is_running() {
    let sandbox = Sandbox::new();
    for (text, is_said) in [("", true), ("built_in = true", false)] {
        sandbox.write("harness.toml", text);
        let said = sandbox.harness(["--shard", "1/20"]).exits(0).stderr;
        assert_eq!(said.contains("the built-in suite is running"), is_said);
    }
}

#[test]
fn the_workflow_stands_at_the_root_and_each_project_has_its_own() {
    let sandbox = with_package("robots/a b");
    sandbox.copy(&["urdf/pendulum.urdf"]);
    sandbox.write(".git/HEAD", "");
    let from = ["--from", "https://example.com/harness#abc"];
    sandbox.harness(["init", "robots/a b", "-e", "gazebo"].iter().chain(&from)).exits(0);
    sandbox.harness(["init", "robots/a b"]).exits(2);
    let mut inside = sandbox.command();
    Outcome::from(inside.current_dir(sandbox.path("urdf")).arg("init").output().unwrap()).exits(0);
    let text = sandbox.read(WORKFLOW);
    for part in [
        "working-directory: robots/a b",
        "path: robots/a b/reports",
        "setup-micromamba",
        "install xacro",
        "REV: \"abc\"",
    ] {
        assert!(text.contains(part), "no {part} in\n{text}");
    }
    let other = sandbox.read(".github/workflows/physics-urdf.yml");
    assert!(!other.contains("micromamba") && !other.contains("xacro"), "{other}");
    assert!(!["vars.", "secrets."].iter().any(|it| text.contains(it) || other.contains(it)));
}

fn run(command: &mut Command) -> Outcome {
    command.output().unwrap().into()
}

fn git(folder: &Path, arguments: &str) {
    let mut git = Command::new("git");
    git.current_dir(folder).args([
        "-c",
        "user.name=test",
        "-c",
        "user.email=",
        "-c",
        "commit.gpgsign=false",
    ]);
    run(git.args(arguments.split(' '))).exits(0);
}

/// Runs each `run:` of a clone's workflow as a runner would, until one fails. `cargo install` is
/// `.ci/ship`'s to try, so a stand-in takes its place here.
fn run_workflow(runner: &Sandbox) -> Outcome {
    let to_json =
        "import json, sys, yaml; json.dump(yaml.safe_load(open(sys.argv[1])), sys.stdout)";
    let mut python = Command::new(ros_xacro().with_file_name("python"));
    let parsed =
        run(python.args(["-c", to_json]).arg(runner.path("clone").join(WORKFLOW))).exits(0);
    let job = serde_json::from_str::<Value>(&parsed.stdout).unwrap()["jobs"]["physics"].take();
    let cargo = format!(
        "#!/bin/sh\n[ \"$*\" = 'install --locked --git https://example.com/harness --rev abc harness' ] \
         && ln -sf '{}' \"${{0%/*}}/harness\"",
        env!("CARGO_BIN_EXE_harness")
    );
    runner.write("bin/cargo", cargo);
    run(runner.program("chmod").args(["+x", "bin/cargo"])).exits(0);
    let path = format!("{}:{}", runner.path("bin").display(), std::env::var("PATH").unwrap());
    let mut gate: Option<Outcome> = None;
    for step in job["steps"].as_array().unwrap() {
        let Some(script) = step["run"].as_str() else { continue };
        let mut shell = Command::new("bash");
        let folder = job["defaults"]["run"]["working-directory"].as_str().unwrap();
        shell.args(["-e", "-c", script]).current_dir(runner.path("clone").join(folder));
        shell.envs(
            job["env"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(key, value)| (key, value.as_str().unwrap())),
        );
        shell.env("PATH", &path).env("HARNESS_CACHE", runner.path("cache"));
        shell
            .env("CI", "true")
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_STEP_SUMMARY", runner.path("summary"));
        match step["name"].as_str() {
            Some("Run the gate") => gate = Some(run(&mut shell)),
            _ => drop(run(&mut shell).exits(0)),
        }
    }
    let upload = job["steps"].as_array().unwrap().last().unwrap()["with"]["path"].as_str().unwrap();
    assert!(runner.path("clone").join(upload).join("index.html").exists());
    gate.unwrap()
}

#[test]
#[ignore = "needs git, actionlint, pip's index, MuJoCo and xacro (harness engines install NAME)"]
fn the_workflows_own_commands_gate_a_fresh_clone() {
    let mujoco = process_backend::install("mujoco", &mut |_| ()).unwrap();
    // The user's own environment is in the repository, and then outside it.
    for python in [".venv/bin/python", mujoco.to_str().unwrap()] {
        let (sandbox, runner) = (with_package("src/rod"), Sandbox::new());
        let environment = mujoco.ancestors().nth(2).unwrap();
        run(sandbox.program("ln").arg("-s").arg(environment).arg(".venv")).exits(0);
        sandbox.write(".gitignore", ".venv\nreports\n");
        git(&sandbox.path(""), "init --quiet");
        let engine = format!("mujoco:python={python}");
        sandbox
            .harness([
                "init",
                "src/rod",
                "-e",
                "rapier",
                "-e",
                &engine,
                "--from",
                "https://example.com/harness#abc",
            ])
            .exits(0);
        for command in ["run", "bless"] {
            run(sandbox.command().current_dir(sandbox.path("src/rod")).arg(command)).exits(0);
        }
        run(sandbox.program("actionlint").arg(WORKFLOW)).exits(0);
        git(&sandbox.path(""), "add --all");
        git(&sandbox.path(""), "commit --quiet --message Gate");
        git(&runner.path(""), &format!("clone --quiet {} clone", sandbox.path("").display()));
        let green = run_workflow(&runner).exits(0).prints(&["rod-heavy", "mujoco", "No change"]);
        assert!(!green.stderr.contains("built-in") && runner.read("summary").contains("rod-heavy"));
        runner.edit("clone/src/rod/config/heavy.xacro", "1.1", "1.2");
        run_workflow(&runner).exits(1).prints(&["::error file=src/rod/urdf/rod.urdf.xacro,line="]);
    }
}

#[test]
#[ignore = "needs actionlint"]
fn the_workflow_for_every_engine_passes_actionlint_and_a_broken_one_does_not() {
    let sandbox = with_package("it's: #1");
    sandbox.write(".git/HEAD", "");
    sandbox.write(".gitmodules", "");
    let engines = [
        "pybullet:python=python3",
        "gazebo:python=/usr/bin/python3",
        "genesis",
        "drake:stock,python=my env/bin/python",
    ];
    let mut init = sandbox.command();
    init.args(["init", "it's: #1"]).args(engines.iter().flat_map(|it| ["-e", it]));
    run(&mut init).exits(0).complains(&["your own gazebo cannot be installed"]);
    run(sandbox.program("actionlint").arg(WORKFLOW)).exits(0);
    sandbox.edit(WORKFLOW, "runner.os", "runner.system");
    run(sandbox.program("actionlint").arg(WORKFLOW)).exits(1);
}
