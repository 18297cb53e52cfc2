//! Stock importers get the user's file as written.

use std::fs;

use harness::results::{Finding, Run, Verdict};

use crate::pybullet::{final_speed, write_chain};
use crate::support::{Sandbox, causes, repository};

const PYBULLET: &str = "pybullet:stock,fix=damping,fix=inertia";
const RAPIER: &str = "rapier:stock,fix=damping,fix=sleep,fix=inertia,fix=kinematics";

/// A sandbox whose `r.urdf` is a file of `tests/data`.
pub(crate) fn with_robot(file: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("r.urdf", fs::read(repository(&format!("tests/data/{file}.urdf"))).unwrap());
    sandbox
}

/// Checks `r.urdf`.
pub(crate) fn check(sandbox: &Sandbox, engine: &str, flags: &[&str]) -> Run {
    let arguments = [&["check", "r.urdf", "--engine", engine], flags].concat();
    if engine.starts_with("gazebo") {
        sandbox.offline(&arguments)
    } else {
        sandbox.harness(arguments)
    };
    sandbox.run("r", engine)
}

fn failed_checks(run: &Run) -> Vec<&str> {
    run.checks.iter().filter(|check| !check.passed).map(|check| &*check.name).collect()
}

#[track_caller]
fn import_finding(run: &Run, line: u32, words: &str) -> Finding {
    assert_eq!(causes(run).first(), Some(&"import"), "{run:?}");
    let finding = run.findings[0].clone();
    assert!(finding.message.contains(words) && finding.line == Some(line), "{finding:?}");
    assert!(failed_checks(run).contains(&"import"));
    finding
}

/// Makes each edit of the form "At line N: write `<tag ...>`", and gives how many there were.
fn write_tags_as_told(sandbox: &Sandbox, fix: &str) -> usize {
    let mut lines: Vec<String> = sandbox.read("r.urdf").lines().map(String::from).collect();
    let edits = fix.split("At line ").skip(1).map(|edit| {
        let number: usize = edit.split([',', ':']).next().unwrap().parse().unwrap();
        let tag = edit.split_once("write `").unwrap().1.split('`').next().unwrap();
        let line = &mut lines[number - 1];
        let start = line.find(tag.split_inclusive(' ').next().unwrap()).unwrap();
        let end = start + line[start..].find('>').unwrap();
        line.replace_range(start..=end, tag);
    });
    let count = edits.count();
    sandbox.write("r.urdf", lines.join("\n"));
    count
}

/// The importer refuses the file, its cleaned copy is right, and the fix works as printed.
#[track_caller]
fn refuses(engine: &str, file: &str, line: u32, words: &str) -> Finding {
    let sandbox = with_robot(file);
    let run = check(&sandbox, engine, &[]);
    let finding = import_finding(&run, line, words);
    assert_eq!((run.verdict, failed_checks(&run)), (Verdict::Fail, vec!["import"]));
    assert!(run.notes[0].contains("cleaned copy") && !run.traces.is_empty(), "{:?}", run.notes);
    assert!(write_tags_as_told(&sandbox, &finding.fix) > 0);
    assert_eq!(check(&sandbox, engine, &[]).verdict, Verdict::Pass);
    finding
}

/// The importer makes another robot of the file, and the fix works as printed.
#[track_caller]
fn misreads(engine: &str, file: &str, line: u32) {
    let sandbox = with_robot(file);
    let run = check(&sandbox, engine, &[]);
    let finding = import_finding(&run, line, "misreads");
    assert!(run.verdict == Verdict::Fail && failed_checks(&run).contains(&"model"));
    assert!(write_tags_as_told(&sandbox, &finding.fix) > 0);
    assert_eq!(check(&sandbox, engine, &[]).verdict, Verdict::Pass);
}

#[test]
fn rapier_refuses_a_tensor_without_its_products() {
    refuses(RAPIER, "urdf-forms/no_offdiag", 5, "missing field `ixy`");
}

#[test]
fn the_matched_profile_has_no_importer_to_check() {
    let run = check(&with_robot("urdf-forms/no_offdiag"), "rapier", &[]);
    assert!(run.verdict == Verdict::Pass && run.checks.iter().all(|check| check.name != "import"));
}

#[test]
fn a_wrong_model_is_not_blamed_on_a_form_that_the_importer_reads_rightly() {
    let run = check(&with_robot("cases/tabs_in_vector"), "rapier:stock", &[]);
    assert!(failed_checks(&run).contains(&"model") && !causes(&run).contains(&"import"));
}

#[test]
fn an_importer_gets_the_files_own_encoding() {
    let run = check(&with_robot("urdf-forms/utf16"), RAPIER, &[]);
    assert_eq!((run.verdict, causes(&run)), (Verdict::Fail, vec!["import"]));
    assert!(run.findings[0].fix.contains("save the file as UTF-8"));
}

#[test]
fn a_scenarios_damping_hides_no_refusal() {
    let sandbox = with_robot("urdf-forms/no_offdiag");
    let robot = "[robot]\nurdf = 'r.urdf'\njoints.j.damping = 0.7\njoints.j.position = 0.5";
    sandbox.write("s.toml", format!("duration = 0.1\ntimestep = 0.001\n{robot}"));
    sandbox.harness(["run", "s.toml", "--engine", RAPIER]).exits(1);
    let run = sandbox.run("s", RAPIER);
    import_finding(&run, 5, "ixy");
    assert_eq!(failed_checks(&run), ["import"]);
    assert!(run.notes.iter().any(|note| note.contains("scenario's damping")), "{:?}", run.notes);
    sandbox
        .harness(["simulate", "s.toml", "--engine", RAPIER])
        .exits(0)
        .complains(&["cleaned copy"]);
}

#[test]
fn a_floating_joint_is_a_free_base() {
    let sandbox = with_robot("cases/floating_joint");
    for engine in ["rapier", RAPIER] {
        let run = check(&sandbox, engine, &[]);
        assert_eq!(run.verdict, Verdict::Pass);
        let table = sandbox.read(&format!("reports/{}", run.traces[0].table));
        assert!(table.lines().next().unwrap().contains("base"), "{engine}");
    }
}

/// An adapter that writes down each `load`, and answers the first with `reply`.
fn loads_sent_to(greeting: &str, reply: &str) -> (Run, Vec<String>) {
    let sandbox = with_robot("cases/tabs_in_vector");
    let script = format!(
        r#"read -r line; echo '{{"protocol":1,"version":"1"{greeting}}}'
        while read -r line; do case $line in
            *'"op":"load"'*) printf '%s\n' "$line" >>loads
                if [ "$(wc -l <loads)" = 1 ]; then {reply}; else echo '{{}}'; fi ;;
            *) echo '{{"error":"it only loads","kind":"unsupported"}}' ;;
        esac; done"#
    );
    sandbox.write("adapter.sh", script);
    sandbox.write("harness.toml", "[adapters.own]\ncommand = ['sh', 'adapter.sh']");
    let run = check(&sandbox, "own:stock", &[]);
    let text = |line: &str| {
        let load: serde_json::Value = serde_json::from_str(line).unwrap();
        load["urdf"]["text"].as_str().unwrap().to_owned()
    };
    (run, sandbox.read("loads").lines().map(text).collect())
}

#[test]
fn only_an_adapter_that_asks_for_it_gets_the_file_as_written() {
    let (run, texts) = loads_sent_to("", "echo '{}'");
    assert!(texts.len() == 1 && !texts[0].contains('\t'));
    assert!(run.checks.is_empty() && run.notes[0].contains("cleaned copy"), "{run:?}");

    let (run, texts) = loads_sent_to(r#","as_written":true"#, "echo '{}'");
    assert_eq!(
        texts,
        [fs::read_to_string(repository("tests/data/cases/tabs_in_vector.urdf")).unwrap()]
    );
    assert!(run.notes.is_empty() && run.findings.is_empty());
}

#[test]
fn an_importer_that_refuses_or_crashes_gets_the_cleaned_copy_next() {
    let refusal = r#"echo '{"error":"no tabs","kind":"import","link":"w"}'"#;
    for (reply, words) in [(refusal, "no tabs"), ("echo 'a tab!' >&2; exit 1", "a tab!")] {
        let (run, texts) = loads_sent_to(r#","as_written":true"#, reply);
        assert_eq!(texts.iter().map(|text| text.contains('\t')).collect::<Vec<_>>(), [true, false]);
        assert!(import_finding(&run, 3, words).fix.contains(r#"`<origin xyz="0.3 0 0"/>`"#));
    }
}

#[test]
#[ignore = "needs python3 on the PATH"]
fn edits_to_a_file_leave_the_rest_of_it_as_written() {
    let sandbox = Sandbox::new();
    let mut python = sandbox.program("python3");
    python.arg("-B").arg(repository("tests/data/engines/written_xml_test.py"));
    python.env("PYTHONPATH", repository("crates/process_backend/adapters"));
    crate::support::Outcome::from(python.output().unwrap()).exits(0);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn mujoco_ignores_a_quaternion_and_frees_a_floating_joint() {
    misreads("mujoco:stock", "cases/quaternion_origin", 5);
    refuses("mujoco:stock", "urdf-forms/vec_commas", 5, "bad format in attribute 'xyz'");
    assert_eq!(
        check(&with_robot("cases/floating_joint"), "mujoco:stock", &[]).verdict,
        Verdict::Pass
    );
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn a_file_whose_cleaned_copy_is_refused_too_still_gets_its_finding() {
    let run = check(&with_robot("urdf-forms/triangle"), "mujoco:stock", &[]);
    assert!(import_finding(&run, 4, "A + B >= C").fix.contains("no body has"));
    assert_eq!(run.verdict, Verdict::Unsupported);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn a_mesh_that_the_importer_cannot_read_is_left_out_with_a_note() {
    let sandbox = Sandbox::new();
    write_chain(&sandbox, 1, 1.0);
    let shape =
        r#"<collision><geometry><mesh filename="package://p/m.stl"/></geometry></collision>"#;
    sandbox.edit("chain.urdf", "</inertial>", &format!("</inertial>{shape}"));
    sandbox.write("p/m.stl", "solid m\nendsolid m\n");
    sandbox.harness(["run", "chain.toml", "--engine", "mujoco:stock"]).exits(0);
    let notes = sandbox.run("chain", "mujoco:stock").notes.concat();
    assert!(
        notes.contains("absolute path") && notes.contains("with a mesh was left out"),
        "{notes}"
    );
    assert_eq!(final_speed(&sandbox, "mujoco:stock"), 1.0);
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn drake_ignores_a_quaternion_and_refuses_a_negative_limit() {
    misreads("drake:stock", "cases/quaternion_origin", 5);
    let finding = refuses("drake:stock", "cases/negative_limits", 14, "`slew` has a negative");
    assert_eq!(finding.joint.as_deref(), Some("slew"));
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn pybullet_misreads_quaternions_and_tabs_and_welds_a_floating_joint() {
    misreads(PYBULLET, "cases/quaternion_origin", 5);
    misreads(PYBULLET, "cases/tabs_in_vector", 3);
    let run = check(&with_robot("cases/floating_joint"), PYBULLET, &[]);
    import_finding(&run, 4, "welds the floating joint `free`");
    assert_eq!(failed_checks(&run), ["import"]);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn gazebo_refuses_quaternions_tabs_and_a_limit_without_effort() {
    refuses("gazebo:stock", "cases/quaternion_origin", 1, "only version 1.0");
    refuses("gazebo:stock", "cases/tabs_in_vector", 3, "drops joint `j`");
    refuses("gazebo:stock", "cases/limit_without_effort", 6, "no effort");
}
