//! `harness run` and `harness simulate`.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use approx::assert_abs_diff_eq;
use results::Verdict;

use crate::support::{Outcome, Sandbox, causes, column, repository};

/// A sandbox with `swing.toml`: the built-in pendulum for this long, and these lines at the end.
pub(crate) fn swing(duration: f64, timestep: f64, rest: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/pendulum.urdf"]);
    let robot = "[robot]\nurdf = 'urdf/pendulum.urdf'\n[robot.joints.pivot]\nposition_deg = 120";
    sandbox.write(
        "swing.toml",
        format!("duration = {duration:?}\ntimestep = {timestep:?}\n{robot}\n{rest}\n"),
    );
    sandbox
}

#[test]
fn the_main_job_passes_from_an_empty_folder() {
    let sandbox = Sandbox::new();
    sandbox.harness([""; 0]).exits(0).prints(&["pendulum_swing", "boat_reach"]);
    let results = sandbox.results();
    assert_eq!(results.runs.len(), fs::read_dir(repository("scenarios")).unwrap().count());
    for run in &results.runs {
        assert_eq!((run.verdict, run.findings.len()), (Verdict::Pass, 0), "{}", run.scenario);
        assert!(sandbox.path("reports").join(&run.traces[0].table).is_file());
    }
    for file in ["index.html", "junit.xml", "summary.md"] {
        assert!(sandbox.read(&format!("reports/{file}")).contains("pendulum_swing"), "{file}");
    }

    let swing = sandbox.run("pendulum_swing", "rapier");
    assert_abs_diff_eq!(swing.metrics["position_error"], 2.744e-3, epsilon = 5e-7);
    assert_abs_diff_eq!(swing.metrics["order"], 1.0, epsilon = 0.1);
    assert_eq!(swing.scheme.as_deref(), Some("semi-implicit Euler"));
    assert!(swing.metrics["recurrence_distance"] < 1e-12);

    let tumbling = sandbox.run("box_tumbling", "rapier").metrics;
    assert_abs_diff_eq!(tumbling["base_position_error"], 0.049, epsilon = 1e-6);
    assert_abs_diff_eq!(tumbling["angular_momentum_error"], 0.0058, epsilon = 1e-4);
    let iftomm = sandbox.run("iftomm_pendulum", "rapier").metrics;
    assert_abs_diff_eq!(iftomm["energy_joules_error"], 0.0135, epsilon = 1e-4);
}

#[test]
fn the_reference_prints_the_independent_tables() {
    let sandbox = Sandbox::new();
    let files =
        fs::read_dir(repository("tests/data/reference")).unwrap().map(|file| file.unwrap().path());
    let tables: Vec<_> = files.filter(|file| file.extension().unwrap() == "csv").collect();
    assert_eq!(tables.len(), 13);
    for table in tables {
        let name = table.file_stem().unwrap().to_str().unwrap();
        let tolerance = match name {
            "pendulum_swing" | "pendulum_near_upright" | "pendulum_over_the_top" => 1e-11,
            _ if name.starts_with("pendulum") => 1e-9,
            _ if name.starts_with("boat") => 1e-7,
            _ => 1e-8,
        };
        let scenario = table.with_extension("toml");
        let got = sandbox
            .harness(["simulate", scenario.to_str().unwrap(), "--engine", "reference"])
            .exits(0)
            .stdout;
        let want = fs::read_to_string(&table).unwrap();
        let stride = (got.lines().count() - 2) / (want.lines().count() - 2);
        let mut lines = got.lines();
        let got: Vec<&str> = lines.next().into_iter().chain(lines.step_by(stride)).collect();
        let got = got.join("\n");
        let signs = |csv: &str| csv.contains("base.qw").then(|| column(csv, "base.qw"));
        let (got_signs, want_signs) = (signs(&got), signs(&want));
        for header in want.lines().next().unwrap().split(',') {
            for (row, (got, want)) in
                column(&got, header).into_iter().zip(column(&want, header)).enumerate()
            {
                let sign = match (&got_signs, &want_signs) {
                    (Some(got), Some(want)) if header.starts_with("base.q") => {
                        (got[row] * want[row]).signum()
                    }
                    _ => 1.0,
                };
                let error = (sign * got - want).abs() / want.abs().max(1.0);
                assert!(error <= tolerance, "{name} {header} row {row}: {error:e}");
            }
        }
    }
}

#[test]
fn simulate_prints_what_run_saves() {
    let sandbox = swing(0.3, 0.1, "");
    let printed = sandbox.harness(["simulate", "swing.toml", "--engine", "rapier"]).exits(0).stdout;
    assert!(printed.starts_with("time,pivot.position,pivot.velocity,energy\n"));
    assert_eq!(column(&printed, "time"), [0.0, 0.1, 0.2, 0.3]);
    sandbox.harness(["run", "swing.toml"]);
    let saved =
        sandbox.read(&format!("reports/{}", sandbox.run("swing", "rapier").traces[0].table));
    assert_eq!(column(&saved, "pivot.position"), column(&printed, "pivot.position"));
}

#[test]
fn a_users_tolerance_covers_the_whole_duration_and_blames_the_step() {
    for (key, loose, tight) in [
        ("position", 0.01, 1e-3),
        ("velocity", 0.01, 1e-5),
        ("energy", 0.01, 1e-3),
        ("energy_joules", 0.01, 1e-3),
    ] {
        let with =
            |tolerance: f64| swing(2.0, 0.001, &format!("[tolerance]\n{key} = {tolerance:?}"));
        with(loose).harness(["run", "swing.toml"]).exits(0);
        let sandbox = with(tight);
        sandbox.harness(["run", "swing.toml"]).exits(1);
        let run = sandbox.run("swing", "rapier");
        assert_eq!(causes(&run), ["timestep"], "{key}");
        let failed: Vec<_> = run.checks.iter().filter(|check| !check.passed).collect();
        assert_eq!((failed.len(), failed[0].horizon), (1, Some(2.0)), "{key}");
        assert_abs_diff_eq!(failed[0].tolerance, tight, epsilon = 1e-15);
    }
}

#[test]
fn an_empty_horizon_never_passes() {
    let sandbox = swing(2.0, 0.2, "");
    sandbox.harness(["run", "swing.toml"]).exits(1).prints(&["too coarse"]);
    assert_eq!(causes(&sandbox.run("swing", "rapier")), ["timestep"]);
}

#[test]
fn a_pendulum_that_friction_holds_may_creep_by_a_microradian_a_second() {
    let sandbox = swing(1.0, 0.001, "friction = 5");
    sandbox.harness(["run", "swing.toml"]).exits(0);
    let still =
        sandbox.run("swing", "rapier").checks.into_iter().find(|check| check.name == "still");
    assert_abs_diff_eq!(still.unwrap().tolerance, 1e-6, epsilon = 1e-8);
    sandbox.harness(["run", "swing.toml", "--engine", "rapier:stock"]).exits(1);
}

#[test]
fn a_long_run_is_sampled_and_says_so() {
    let sandbox = swing(1.5, 1e-5, "");
    sandbox.harness(["run", "swing.toml"]).exits(0).complains(&["one step in 2"]);
    assert_abs_diff_eq!(sandbox.run("swing", "rapier").metrics["order"], 1.0, epsilon = 0.1);
}

#[test]
fn a_mistyped_engine_or_option_is_refused_with_the_fix() {
    let sandbox = Sandbox::new();
    let run = |spec| sandbox.harness(["--engine", spec]).exits(2);
    run("rapeir").complains(&["no engine `rapeir`", "did you mean `rapier`?"]);
    run("rapier:precison=f32").complains(&["did you mean `precision`?"]);
    run("rapier:joints=impuls").complains(&["did you mean `impulse`?"]);
    run("rapier:joints=impulse,joints=multibody").complains(&["twice"]);
    run("rapier:stok").complains(&["`stok` is not an option", "`stock`"]);
    assert!(!sandbox.path("reports").exists());
}

#[test]
fn a_refused_file_among_several_gets_an_error_row_and_code_2_goes_first() {
    let sandbox = swing(1.0, 0.001, "");
    sandbox.write("more/broken.toml", "duration = 1\ntimestp = 0.001\n");
    let arguments = ["run", ".", "absent.toml", "--engine", "rapier:stock"];
    sandbox.harness(arguments).exits(2).complains(&["broken.toml:2", "timestep", "absent.toml"]);
    assert_eq!(sandbox.run("more/broken", "rapier:stock").verdict, Verdict::Error);
    assert_eq!(sandbox.run("swing", "rapier:stock").verdict, Verdict::Fail);
}

#[test]
fn a_missing_engine_is_incomplete_and_the_others_finish() {
    let sandbox = swing(1.0, 0.001, "");
    let arguments = ["run", "swing.toml", "--engine", "mujoco", "--engine", "rapier:stock"];
    let outcome =
        sandbox.command().args(arguments).env("HARNESS_CACHE", sandbox.path("cache")).output();
    Outcome::from(outcome.unwrap()).exits(3).complains(&["harness engines install mujoco"]);
    assert_eq!(sandbox.run("swing", "mujoco").verdict, Verdict::Error);
    assert_eq!(sandbox.run("swing", "rapier:stock").verdict, Verdict::Fail);
}

#[test]
fn selecting_nothing_or_one_name_twice_is_refused() {
    let sandbox = swing(1.0, 0.001, "");
    sandbox.harness(["run", "urdf"]).exits(2).complains(&["no scenarios"]);
    sandbox.harness(["run", "urdf/pendulum.urdf"]).exits(2).complains(&["harness check"]);
    sandbox.harness(["run", "pendulum_swign"]).exits(2).complains(&["`pendulum_swing`"]);
    sandbox.write("other/swing.toml", sandbox.read("swing.toml"));
    sandbox
        .harness(["run", "swing.toml", "other"])
        .exits(2)
        .complains(&["two inputs are named `swing`"]);
}

/// The double pendulum for 40 s from near upright, which is chaotic, and these lines at the end.
pub(crate) fn chaos(shoulder: f64, rest: &str) -> String {
    let urdf = repository("urdf/double_pendulum.urdf");
    let joints = format!("joints.shoulder.position = {shoulder:?}\njoints.elbow.position = 0.5");
    format!("duration = 40\ntimestep = 0.001\n[robot]\nurdf = {urdf:?}\n{joints}\n{rest}\n")
}

#[test]
fn no_verdict_rests_on_less_than_the_references_own_error() {
    let sandbox = Sandbox::new();
    let with = |tolerance: &str| {
        sandbox.write("chaos.toml", chaos(0.1, &format!("[tolerance]\n{tolerance}")));
        sandbox.harness(["run", "chaos.toml"])
    };
    // The engine is this far off long before chaos has grown the reference's error.
    with("position = 0.1").exits(1);
    // The true energy is known however chaotic the motion is.
    with("energy_joules = 2000").exits(0);
    let printed = sandbox.harness(["simulate", "chaos.toml", "--engine", "reference"]);
    printed.exits(0).complains(&["the reference's own error may reach"]);

    // Coasting without a spin, the engine's velocity is exact, and the reference cannot vouch for that.
    let robot =
        format!("urdf = {:?}\nfloating_base.velocity = [1, 0, 0]", repository("urdf/box.urdf"));
    let setting = "duration = 1\ntimestep = 0.01\ngravity = [0, 0, 0]\ntolerance.velocity = 1e-20";
    sandbox.write("coast.toml", format!("{setting}\n[robot]\n{robot}"));
    sandbox.harness(["run", "coast.toml"]).exits(3).complains(&["reference cannot decide"]);
}

#[test]
fn a_reference_that_cannot_keep_its_accuracy_is_incomplete() {
    let sandbox = Sandbox::new();
    sandbox.write("wild.toml", chaos(0.1, "joints.elbow.effort = 1e25"));
    sandbox.harness(["run", "wild.toml"]).exits(3).complains(&["cannot keep its accuracy"]);
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let sandbox = Sandbox::new();
    let closed = |arguments: &[&str]| {
        let mut command = sandbox.command();
        let mut child =
            command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let mut stderr = String::new();
        child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        assert!(stderr.contains("standard output was closed"), "{stderr}");
        child.wait().unwrap().code()
    };
    assert_eq!(closed(&["simulate", "pendulum_swing"]), Some(0));
    assert_eq!(closed(&["run", "pendulum_swing", "--engine", "rapier:stock"]), Some(1));
    assert_eq!(sandbox.results().runs.len(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_output_is_incomplete() {
    let full = fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    let outcome = Sandbox::new().command().args(["simulate", "cart_pole"]).stdout(full).output();
    Outcome::from(outcome.unwrap()).exits(3).complains(&["cannot write to standard output"]);
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let sandbox = swing(0.5, 0.001, "");
    let coloured = |variables: &[&str]| {
        let mut command = sandbox.command();
        command
            .args(["run", "swing.toml"])
            .env_remove("NO_COLOR")
            .envs(variables.iter().map(|name| (name, "1")));
        let output = command.output().unwrap();
        output.stdout.iter().chain(&output.stderr).any(|byte| *byte == 0x1b)
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn completions_know_the_commands() {
    Sandbox::new()
        .harness(["completions", "bash"])
        .exits(0)
        .prints(&["converge", "--floating-base"]);
}

#[test]
fn a_better_integrator_passes_though_the_boats_force_is_held() {
    Sandbox::new().harness(["run", "boat_reach", "--engine", "rapier:substeps=4"]).exits(0);
}

#[test]
fn sleep_is_not_blamed_for_a_failure_in_which_nothing_slept() {
    let sandbox = Sandbox::new();
    sandbox
        .harness(["run", "box_simple", "--engine", "rapier:stock"])
        .exits(1)
        .prints(&["as round-off does"]);
    assert_eq!(causes(&sandbox.run("box_simple", "rapier:stock")), ["unexplained", "sleep"]);
}
