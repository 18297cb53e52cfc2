//! Advice fits the finding, and works as it is printed.

use std::process::Command;

use harness::results::{Run, Verdict};

use crate::import::{check, with_robot};
use crate::pybullet::write_chain;
use crate::support::{Outcome, Sandbox, causes, python_with, repository};

const FLOATING: &[&str] = &["--floating-base"];

fn passes(command: &mut Command) {
    Outcome::from(command.output().unwrap()).exits(0);
}

/// Runs the script that plants each fault in the bare engine, and does what the advice says.
fn follow_all_advice(engine: &str, mut python: Command) {
    python.arg("-B").arg(repository(&format!("tests/data/engines/{engine}_advice_test.py")));
    passes(python.env("PYTHONPATH", repository("crates/process_backend/adapters")));
}

fn general_advice_works(engine: &str) {
    let sandbox = Sandbox::new();
    write_chain(&sandbox, 1, 0.0);
    let simulate = ["simulate", "chain.toml", "--engine", engine];
    let offline = engine == "gazebo";
    // Fails if it is missing, so nothing is installed below.
    if offline { sandbox.offline(&simulate) } else { sandbox.harness(simulate) }.exits(0);
    let python = process_backend::install(engine, &mut |_| ()).unwrap();
    let mut python = if offline { sandbox.isolated(python) } else { sandbox.program(python) };
    python.env("HOME", sandbox.path(""));
    follow_all_advice(engine, python);
}

/// The stock profile of an earlier MuJoCo.
fn earlier_mujoco(version: &str) -> String {
    let python = python_with(&[&format!("mujoco=={version}")]);
    follow_all_advice("mujoco", Sandbox::new().program(&python));
    format!("mujoco:stock,python={}", python.display())
}

/// The fix of a run's finding of this cause.
#[track_caller]
fn fix<'a>(run: &'a Run, cause: &str) -> &'a str {
    let finding = run.findings.iter().find(|finding| finding.cause.name() == cause);
    &finding.unwrap_or_else(|| panic!("no {cause} in {:?}", run.findings)).fix
}

/// What stands in backticks after some words.
#[track_caller]
fn quoted_after<'a>(fix: &'a str, words: &str) -> &'a str {
    let (_, rest) = fix.split_once(&format!("{words} `")).unwrap_or_else(|| panic!("{fix}"));
    rest.split('`').next().unwrap()
}

fn add_to_robot(sandbox: &Sandbox, elements: &str) {
    sandbox.edit("r.urdf", "</robot>", &format!("{elements}</robot>"));
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn mujocos_general_advice_works() {
    general_advice_works("mujoco");
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn pybullets_general_advice_works() {
    general_advice_works("pybullet");
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn drakes_general_advice_works() {
    general_advice_works("drake");
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn gazebos_general_advice_works() {
    general_advice_works("gazebo");
}

#[test]
#[ignore = "needs python3 with venv and pip, to install MuJoCo 3.12.0, and the bundled MuJoCo"]
fn a_mujoco_that_ignores_a_turned_inertial_is_told_to_upgrade_or_to_get_it_unturned() {
    let (sandbox, engine) = (with_robot("cases/turned_inertial"), earlier_mujoco("3.12.0"));
    let run = check(&sandbox, &engine, FLOATING);
    let fix = fix(&run, "inertia");
    assert!(fix.contains("in the link's axes") && !fix.contains("fusestatic"), "{fix}");
    assert_eq!(check(&sandbox, "mujoco:stock", FLOATING).verdict, Verdict::Pass);

    let robot = harness::model::RobotFile::read(&sandbox.path("r.urdf")).unwrap();
    let tensor = robot.mechanism.bodies()[0].mass_properties.inertia;
    let entries = [("ixx", 0), ("ixy", 3), ("ixz", 6), ("iyy", 4), ("iyz", 7), ("izz", 8)];
    let entries = entries.map(|(name, index)| format!(r#"{name}="{}""#, tensor[index])).join(" ");
    sandbox.edit("r.urdf", r#"ixx="0.03" ixy="0" ixz="0" iyy="0.05" iyz="0" izz="0.07""#, &entries);
    sandbox.edit("r.urdf", "0 0.4 1.1", "0 0 0");
    assert_eq!(check(&sandbox, &engine, FLOATING).verdict, Verdict::Pass);
}

#[test]
#[ignore = "needs python3 with venv and pip, to install MuJoCo 3.3.7"]
fn a_mujoco_that_fuses_a_turned_weld_wrongly_is_told_not_to_fuse() {
    let (sandbox, engine) = (with_robot("cases/turned_weld"), earlier_mujoco("3.3.7"));
    add_to_robot(&sandbox, quoted_after(fix(&check(&sandbox, &engine, &[]), "inertia"), "Add"));
    assert_eq!(check(&sandbox, &engine, &[]).verdict, Verdict::Pass);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn a_setting_of_mujocos_compiler_that_changes_an_inertia_is_named() {
    for setting in [r#"boundmass="3""#, r#"boundinertia="0.04""#, r#"settotalmass="5""#] {
        let sandbox = with_robot("cases/turned_inertial");
        add_to_robot(&sandbox, &format!("<mujoco><compiler {setting}/></mujoco>"));
        let run = check(&sandbox, "mujoco:stock", FLOATING);
        assert!(!fix(&run, "inertia").contains("fusestatic"));
        sandbox.edit("r.urdf", quoted_after(fix(&run, "inertia"), "Remove"), "");
        assert_eq!(check(&sandbox, "mujoco:stock", FLOATING).verdict, Verdict::Pass);
    }
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn a_balanced_inertia_is_laid_to_the_file() {
    let sandbox = with_robot("urdf-forms/triangle");
    add_to_robot(&sandbox, r#"<mujoco><compiler balanceinertia="true"/></mujoco>"#);
    let run = check(&sandbox, "mujoco:stock", &[]);
    let fix = fix(&run, "inertia");
    assert!(fix.starts_with("Your file is the likelier culprit: at line 4"), "{fix}");
    assert!(fix.contains("balanceinertia") && !fix.contains("fusestatic"), "{fix}");
    sandbox.edit("r.urdf", r#"izz="0.5""#, r#"izz="0.14""#);
    assert!(!causes(&check(&sandbox, "mujoco:stock", &[])).contains(&"inertia"));
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn mujoco_is_told_not_to_weigh_a_bare_link_by_its_shape() {
    let sandbox = with_robot("cases/turned_inertial");
    add_to_robot(
        &sandbox,
        r#"<link name="cover"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
        <joint name="weld" type="fixed"><parent link="brick"/><child link="cover"/></joint>"#,
    );
    let run = check(&sandbox, "mujoco:stock", FLOATING);
    add_to_robot(&sandbox, quoted_after(fix(&run, "inertia"), "Add"));
    assert_eq!(check(&sandbox, "mujoco:stock", FLOATING).verdict, Verdict::Pass);
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn pybullets_empty_root_gets_a_mass_that_leaves_it_free() {
    let sandbox = with_robot("cases/empty_root");
    let run = check(&sandbox, "pybullet:stock", FLOATING);
    assert!(fix(&run, "inertia").contains("URDF_USE_INERTIA_FROM_FILE"));
    let inertial = quoted_after(fix(&run, "inertia"), "so add");
    sandbox.edit("r.urdf", r#""base"></link>"#, &format!(r#""base">{inertial}</link>"#));
    // No link is bare now, so this `fix` only sets the flag.
    let mended = "pybullet:stock,fix=damping,fix=inertia";
    assert_eq!(check(&sandbox, mended, FLOATING).verdict, Verdict::Pass);

    sandbox.edit("r.urdf", "1e-30", "0");
    let run = check(&sandbox, mended, FLOATING);
    sandbox.edit("r.urdf", r#"<mass value="0"/>"#, quoted_after(fix(&run, "import"), "`base`"));
    assert_eq!(check(&sandbox, mended, FLOATING).verdict, Verdict::Pass);
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn a_placeholder_is_named_before_the_engine_is_told_to_obey_it() {
    let sandbox = with_robot("cases/empty_root");
    assert!(!fix(&check(&sandbox, "pybullet:stock", &[]), "inertia").contains("culprit"));
    sandbox.edit("r.urdf", "0.01", "0.1");
    let run = check(&sandbox, "pybullet:stock", &[]);
    let (file, engine) = fix(&run, "inertia").split_once("If you do mean it").unwrap();
    assert!(file.contains("placeholder") && engine.contains("URDF_USE_INERTIA_FROM_FILE"));
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn pybullet_is_told_which_axes_to_normalise() {
    let (sandbox, engine) =
        (with_robot("cases/short_axis"), "pybullet:stock,fix=damping,fix=inertia");
    assert!(fix(&check(&sandbox, engine, &[]), "kinematics").contains("with a length of 1"));
    sandbox.edit("r.urdf", r#"<axis xyz="0 0 0.01""#, r#"<axis xyz="0 0 1""#);
    sandbox.edit("r.urdf", r#"<axis xyz="0 0.01 0""#, r#"<axis xyz="0 1 0""#);
    assert_eq!(check(&sandbox, engine, &[]).verdict, Verdict::Pass);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn gazebos_limits_of_zero_are_laid_to_the_file() {
    let sandbox = with_robot("cases/zero_limits");
    let run = check(&sandbox, "gazebo:stock", &[]);
    let fix = fix(&run, "speed-cap");
    sandbox.edit("r.urdf", quoted_after(fix, "it has"), quoted_after(fix, "value, or"));
    let run = check(&sandbox, "gazebo:stock", &[]);
    let fix = self::fix(&run, "effort");
    sandbox.edit("r.urdf", quoted_after(fix, "it has"), quoted_after(fix, "value, or"));
    assert_eq!(check(&sandbox, "gazebo:stock", &[]).verdict, Verdict::Pass);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn gazebo_is_told_what_to_do_about_links_without_mass() {
    let inertial = |mass| {
        let tensor = format!(r#"ixx="{mass}" iyy="{mass}" izz="{mass}" ixy="0" ixz="0" iyz="0""#);
        format!(r#"<inertial><mass value="{mass}"/><inertia {tensor}/></inertial>"#)
    };
    let frame = |name: &str, parent: &str| {
        let ends = format!(r#"<parent link="{parent}"/><child link="{name}"/>"#);
        let link = format!(r#"<link name="{name}">{}</link>"#, inertial(0.0));
        format!(r#"{link}<joint name="to_{name}" type="fixed">{ends}</joint>"#)
    };
    let sandbox = with_robot("cases/empty_root");
    add_to_robot(&sandbox, &(frame("camera", "leg") + &frame("lens", "camera")));
    let run = check(&sandbox, "gazebo:stock", &[]);
    assert!(fix(&run, "import").starts_with("Remove the <inertial> of each link whose mass is 0"));
    sandbox.edit("r.urdf", &inertial(0.0), "");
    assert_eq!(check(&sandbox, "gazebo:stock", &[]).verdict, Verdict::Pass);

    sandbox.write("r.urdf", crate::drake::ODD_ROBOT.replace(r#"izz="0.05""#, r#"izz="0.03""#));
    assert!(fix(&check(&sandbox, "gazebo:stock", &[]), "import").contains("give link `gimbal` an"));
    sandbox.edit(
        "r.urdf",
        r#""gimbal"/>
  <link"#,
        &format!(r#""gimbal">{}</link><link"#, inertial(1e-3)),
    );
    assert_eq!(check(&sandbox, "gazebo:stock", &[]).verdict, Verdict::Pass);
}
