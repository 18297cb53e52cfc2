//! What users bring: each form of URDF, bad files, files past the limits, xacro, and `lint`.

use std::fs;

use backend::EngineSpec;

use crate::support::{Outcome, Sandbox, column, public_robots, repository};

const PENDULUM: &str = "urdf/pendulum.urdf";
const SWING: &str = "scenarios/pendulum_swing.toml";
const BOAT: &str = "scenarios/boat_reach.toml";

/// Releases the joint `j` of a robot from 0.3 rad, for 0.25 s.
fn release(robot: &str, more_of_robot: &str) -> String {
    format!(
        "duration = 0.25\ntimestep = 0.05\n[robot]\nurdf = '{robot}'\n{more_of_robot}\n\
         [robot.joints.j]\nposition = 0.3\n"
    )
}

fn truth(sandbox: &Sandbox, scenario: &str) -> Outcome {
    sandbox.harness(["simulate", scenario, "--engine", "reference"])
}

fn last_position(outcome: &Outcome) -> f64 {
    *column(&outcome.stdout, "j.position").last().unwrap()
}

fn form(name: &str) -> Vec<u8> {
    fs::read(repository(&format!("tests/data/urdf-forms/{name}"))).unwrap()
}

#[test]
fn every_form_of_urdf_gives_what_is_expected() {
    let sandbox = Sandbox::new();
    // One name for all, so that no word is found in a file's name.
    sandbox.write("s.toml", release("f.urdf", ""));
    let expected = String::from_utf8(form("expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> =
        expected.lines().skip(1).map(|it| it.split('\t').collect()).collect();
    assert_eq!(rows.len(), 52);
    for row in rows {
        let [file, verdict, position, word] = row[..] else { panic!("{row:?}") };
        sandbox.write("f.urdf", form(file));
        let outcome = truth(&sandbox, "s.toml");
        assert!(outcome.stderr.contains(word), "{file}: {outcome:?}");
        if verdict == "read" {
            assert_eq!(outcome.code, Some(0), "{file}: {outcome:?}");
            let error = last_position(&outcome) - position.parse::<f64>().unwrap();
            assert!(error.abs() < 1e-10, "{file} is {error} off");
            assert_eq!(outcome.stderr.is_empty(), word.is_empty(), "{file}: {outcome:?}");
        } else {
            assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""), "{file}");
            let place = outcome.stderr.rsplit("f.urdf:").next().unwrap();
            let has_line = place.starts_with(|letter: char| letter.is_ascii_digit());
            assert!(has_line != (file == "empty.urdf"), "{file}: {outcome:?}");
            outcome.complains(&["f.urdf:", "fix: "]);
        }
    }
}

#[test]
fn a_bad_file_gets_exit_code_2_with_its_place_and_a_fix() {
    for (scenario, file, old, new, words) in [
        (SWING, SWING, "[robot]", "[robot", ["pendulum_swing.toml:5", "not valid TOML"]),
        (SWING, SWING, "timestep", "timestpe", ["pendulum_swing.toml:3", "mean `timestep`"]),
        (SWING, SWING, "pivot", "pivto", ["pendulum_swing.toml:8", "mean `pivot`"]),
        (SWING, SWING, "0.001", "0.0", ["pendulum_swing.toml:3", "must be positive"]),
        (SWING, SWING, "pendulum.urdf", "pendlum.urdf", ["swing.toml:6", "mean `pendulum.urdf`"]),
        (SWING, PENDULUM, "value=\"1\"", "value=\"-1\"", ["pendulum.urdf:8", "negative"]),
        (SWING, PENDULUM, "</inertial>", "", ["pendulum.urdf:15", "<inertial> of line 6"]),
        (BOAT, BOAT, "1500.0", "0", ["boat_reach.toml:6", "`boat.mass` must be positive"]),
        (BOAT, BOAT, "[15, 1.2]", "[5, 1.2]", ["boat_reach.toml:10", "not sorted"]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.copy(&[SWING, PENDULUM, BOAT]);
        sandbox.edit(file, old, new);
        for command in ["simulate", "run"] {
            sandbox.harness([command, scenario]).exits(2).complains(&words).complains(&["fix: "]);
        }
    }
}

#[test]
fn a_mistyped_file_or_engine_suggests_the_nearest() {
    let sandbox = Sandbox::new();
    sandbox.copy(&[SWING, PENDULUM]);
    let mistyped = sandbox.harness(["simulate", "scenarios/pendulum_swig.toml"]);
    mistyped.exits(2).complains(&["pendulum_swig.toml", "fix: ", "pendulum_swing"]);
    let mistyped = sandbox.harness(["simulate", SWING, "--engine", "rapeir"]);
    mistyped.exits(2).complains(&["rapeir", "fix: ", "rapier"]);
}

#[test]
fn a_table_saved_by_a_spreadsheet_gives_the_same_motion() {
    let sandbox = Sandbox::new();
    sandbox.copy(&[BOAT]);
    sandbox.edit(BOAT, "duration = 30.0", "duration = 1");
    let clean = truth(&sandbox, BOAT).exits(0).stdout;
    sandbox.edit(BOAT, "[[0, 20.0], [20, 18.8], [180, 18.8]]", "'../données/grand voile.csv'");
    let csv = b"Grand-voile;\r\n;\r\nAngle (\xb0);Surface\r\n0;20\r\n20;18,8\r\n180;18,8\r\n;\r\n";
    sandbox.write("données/grand voile.csv", csv);
    assert_eq!(truth(&sandbox, BOAT).exits(0).stdout, clean);
}

/// Every short string over the characters that mean something in a spec.
#[test]
fn an_engine_spec_is_refused_or_reads_back_as_it_prints() {
    let pieces = ["a", "é", ":", ",", "=", " ", "stock"];
    let mut texts = vec![String::new()];
    let mut accepted = 0;
    for _ in 0..6 {
        texts =
            texts.iter().flat_map(|text| pieces.map(|piece| format!("{text}{piece}"))).collect();
        for spec in texts.iter().filter_map(|text| text.parse::<EngineSpec>().ok()) {
            assert_eq!(spec.to_string().parse::<EngineSpec>().unwrap(), spec);
            accepted += 1;
        }
    }
    assert!(accepted > 1000);
}

/// The clean form, with its arm's mass given by an expression.
fn xacro(mass: &str) -> String {
    let base = String::from_utf8(form("base.urdf")).unwrap();
    base.replace("<robot name=\"r\">", "<robot name='r'><xacro:arg name='half' default='9'/>")
        .replace("<mass value=\"2\"/>", &format!("<mass value='{mass}'/>"))
}

#[test]
fn xacro_expands_with_a_scenarios_arguments() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.urdf", form("base.urdf"));
    sandbox.write("plain.toml", release("plain.urdf", ""));
    sandbox.write("r.urdf.xacro", xacro("${2 * $(arg half)}"));
    sandbox.write("given.toml", release("r.urdf.xacro", "xacro_args = { half = 1 }"));
    sandbox.write("default.toml", release("r.urdf.xacro", ""));
    let [plain, given, default] =
        ["plain.toml", "given.toml", "default.toml"].map(|it| truth(&sandbox, it).exits(0).stdout);
    assert_eq!(given, plain);
    assert_ne!(default, plain);
}

#[cfg(unix)]
#[test]
fn xacro_falls_back_on_the_one_on_the_path() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    sandbox.write("r.xacro", xacro("${-7 % 3}"));
    sandbox.write("s.toml", release("r.xacro", "xacro_args = { half = 1 }"));
    sandbox.write("plain.urdf", form("base.urdf"));
    let simulate = || -> Outcome {
        let mut command = sandbox.command();
        command.args(["simulate", "s.toml", "-e", "reference"]).env("PATH", sandbox.path("bin"));
        command.env("HARNESS_CACHE", sandbox.path("no-cache"));
        command.output().unwrap().into()
    };
    let install = |script: &str| {
        sandbox.write("bin/xacro", format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(sandbox.path("bin/xacro"), fs::Permissions::from_mode(0o755)).unwrap();
    };
    simulate().exits(2).complains(&["r.xacro:5", "`%`", "pip install xacro"]);
    install("echo \"no good: $*\" >&2; exit 2");
    simulate().exits(2).complains(&["r.xacro:5", "no good: ./r.xacro half:=1"]);
    install("while read -r line; do echo \"$line\"; done < plain.urdf");
    assert!((last_position(&simulate().exits(0)) - 0.166_877_197_097_336_8).abs() < 1e-10);
}

#[cfg(target_os = "linux")]
#[test]
fn input_past_a_limit_is_refused_under_a_memory_cap() {
    let levels = |each: &dyn Fn(usize) -> String| (1..30).map(each).collect::<String>();
    let robot = |body: String| format!("<robot name='r'><link name='a'/>{body}</robot>");
    let entities = levels(&|n| format!("<!ENTITY e{} '{}'>", n - 1, format!("&e{n};").repeat(10)));
    let macros = levels(&|n| {
        let calls = format!("<xacro:m{n}/>").repeat(10);
        format!("<xacro:macro name='m{}'>{calls}</xacro:macro>", n - 1)
    });
    let properties = levels(&|n| {
        format!("<xacro:property name='p{}' value='{}'/>", n - 1, format!("${{p{n}}}").repeat(10))
    });
    let brackets = format!("{}1{}", "(".repeat(200_000), ")".repeat(200_000));
    let lasting = |duration| release("r.urdf", "").replace("0.25", duration);
    let files = [
        ("long.toml", lasting("1e12"), "limit"),
        ("nan.toml", lasting("nan"), "finite"),
        ("deep.toml", format!("a = {}", "[".repeat(200_000)), "limit"),
        ("deep.urdf", robot("<a>".repeat(200_000)), "limit"),
        (
            "entities.urdf",
            format!("<!DOCTYPE r [{entities}<!ENTITY e29 'x'>]><r>&e0;</r>"),
            "limit",
        ),
        ("macros.xacro", robot(format!("{macros}<xacro:macro name='m29'/><xacro:m0/>")), "limit"),
        (
            "text.xacro",
            robot(format!("{properties}<xacro:property name='p29' value='x'/>${{p0}}")),
            "limit",
        ),
        ("deep.xacro", robot(format!("<a b='${{{brackets}}}'/>")), "limit"),
        ("own.xacro", robot("<xacro:include filename='own.xacro'/>".into()), "recursive"),
        ("zero.xacro", robot("<xacro:include filename='/dev/zero'/>".into()), "regular file"),
    ];
    let sandbox = Sandbox::new();
    let capped = |file: &str| -> Outcome {
        let command = if file.ends_with(".toml") { "simulate" } else { "lint" };
        let mut shell = sandbox.program("sh");
        shell.args(["-c", "ulimit -d 200000 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_harness")]);
        // ROS's xacro has a test of its own.
        shell.env("HARNESS_CACHE", sandbox.path("no-cache"));
        // Each thread's stack counts towards the cap.
        shell.env("RAYON_NUM_THREADS", "2").args([command, file]).output().unwrap().into()
    };
    for (file, text, word) in files {
        sandbox.write(file, text);
        capped(file).exits(2).complains(&[file, word, "fix: "]);
    }
    assert!(sandbox.program("mkfifo").arg("pipe.toml").status().unwrap().success());
    for file in ["pipe.toml", "/dev/zero"] {
        capped(file).exits(2).complains(&[file, "regular file"]);
    }
}

#[test]
fn lint_is_quiet_on_good_files() {
    let sandbox = Sandbox::new();
    let good =
        [PENDULUM, "urdf/skewed_arm.urdf", "urdf/cart_pole.urdf", "urdf/double_pendulum.urdf"];
    sandbox.copy(&good);
    let outcome = sandbox.harness(["lint", "--strict", "urdf"]).exits(0);
    assert_eq!(outcome.stdout + &outcome.stderr, "");
}

#[test]
fn lint_names_each_fault_and_its_line() {
    for (old, new, code, words) in [
        ("1 0 0", "2 0 0", 0, ["pendulum.urdf:20", "length 2"]),
        ("<axis", "<axes", 0, ["pendulum.urdf:20", "mean <axis>"]),
        ("izz=\"5e-05\"", "izz=\"1\"", 0, ["pendulum.urdf:5", "triangle"]),
        ("length=\"0.5\"", "length=\"500\"", 0, ["pendulum.urdf:5", "times smaller"]),
        ("</joint>", "<dynamics damping='500'/></joint>", 0, ["pendulum.urdf:16", "too coarse"]),
        ("inertial>", "intertial>", 2, ["mean <inertial>", "singular"]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.copy(&[PENDULUM]);
        sandbox.edit(PENDULUM, old, new);
        sandbox.harness(["lint", PENDULUM]).exits(code).complains(&words);
        sandbox.harness(["lint", "--strict", PENDULUM]).exits(code.max(1));
    }
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robot files"]
fn of_the_public_robots_lint_refuses_only_the_one_without_inertia() {
    let outcome = Sandbox::new().harness(["lint".as_ref(), public_robots().as_os_str()]).exits(2);
    let errors: Vec<&str> = outcome.stderr.lines().filter(|it| it.starts_with("error")).collect();
    assert!(matches!(errors[..], [only] if only.contains("tutorial_06_flexible")), "{errors:?}");
}
