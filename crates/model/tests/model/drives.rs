//! The keys of a scenario for rotors, springs, servos, couplings and gravity compensation.

use std::f64::consts::{FRAC_PI_2, PI};
use std::path::Path;

use model::mechanism::Joint;
use model::scenario::{RobotScenario, Scenario, Subject};
use model::{Diagnostic, Feature, RobotFile};

use crate::declarations::declaring_everything;
use crate::support::{Memory, SWING, assert_says, edit, files_in, project};

pub(crate) const DRIVEN: &str = r#"duration = 1.0
timestep = 0.001
[robot]
urdf = "arm.urdf"
enforce = ["mimic", "effort-limits", "armature", "springs", "gravity-compensation"]
control_period = 0.005
[robot.joints.hinge]
armature = 0.1
stiffness = 3
spring_position_deg = 90
kp = 60
kd = 4
target_deg = [[0, 0], [0.5, 180]]
target_velocity = [[0, 1], [0.25, 2]]
effort_limit = 15
[robot.joints.twist]
position = 0.125
velocity = 1
damping = 0.5
[robot.links.thumb]
gravity_compensation = 0.5
"#;

fn read_with(urdf: &str, text: &str) -> Result<Scenario, Diagnostic> {
    let files = Memory::new().with("arm.urdf", urdf).with("s.toml", text);
    Scenario::read_with(Path::new("s.toml"), &files)
}

pub(crate) fn read(text: &str) -> Result<Scenario, Diagnostic> {
    read_with(&declaring_everything(), text)
}

fn robot(scenario: &Scenario) -> &RobotScenario {
    let Subject::Robot(robot) = &scenario.subject else { panic!("not a robot") };
    robot
}

fn gains(joint: &Joint) -> [f64; 5] {
    [joint.armature, joint.stiffness, joint.spring_position, joint.kp, joint.kd]
}

#[test]
fn the_keys_give_what_they_say_and_replace_what_the_file_declares() {
    let scenario = read(DRIVEN).unwrap();
    assert_eq!(scenario.all_warnings().count(), 0);
    let RobotScenario { robot, initial, targets, control_period, .. } = robot(&scenario);
    let joints = robot.mechanism.joints();
    assert_eq!(gains(&joints[0]), [0.1, 3.0, FRAC_PI_2, 60.0, 4.0]);
    assert_eq!(gains(&robot.joints_beyond_text()[0]), gains(&joints[0]));
    assert_eq!(gains(&robot.in_text.joints()[0]), [4.5, 4.0, 0.25, 0.0, 0.0]);
    assert_eq!(robot.in_text.joints()[2].damping, 0.5);
    assert_eq!(
        Vec::from_iter(joints.iter().map(|it| it.effort_clamp)),
        [Some(15.0), Some(20.0), None]
    );
    assert_eq!(Vec::from_iter(initial.values()), [0.0, 0.25, 0.125, 0.0, -2.0, 1.0]);
    let rows = targets.rows().iter().map(|(time, it)| [*time, it.positions[0], it.velocities[0]]);
    assert_eq!(Vec::from_iter(rows), [[0.0, 0.0, 1.0], [0.25, 0.0, 2.0], [0.5, PI, 2.0]]);
    let shares = robot.mechanism.bodies().iter().map(|body| body.gravity_compensation().unwrap());
    assert_eq!(Vec::from_iter(shares), [0.0, 0.0, 1.0, 0.5]);
    assert_eq!(*control_period, Some(0.005));
}

#[test]
fn a_released_scenario_keeps_its_meaning_whatever_its_file_declares() {
    let text = format!("{SWING}effort = 99\n[robot.joints.slide]\nposition = 0.75\n");
    let scenario = read(&text).unwrap();
    let RobotScenario { robot, initial, inputs, control_period, .. } = robot(&scenario);
    assert_eq!((robot.mechanism.features().count(), *control_period), (0, None));
    assert_eq!((&initial.positions[..], inputs.at(0.0).efforts[0]), (&[0.5, 0.75, 0.0][..], 99.0));
    Memory::new().with("arm.urdf", declaring_everything()).scenario(text).unwrap();
}

#[test]
fn the_released_type_refuses_what_it_would_lose() {
    for (text, words) in [
        (format!("{SWING}kp = 1"), "`servos`"),
        (edit(SWING, "[robot]", "[robot]\ncontrol_period = 0.01"), "`control_period`"),
    ] {
        assert_says(&Memory::new().scenario(text).unwrap_err(), None, words);
    }
}

#[test]
fn a_bad_value_is_refused_with_its_line_and_a_fix() {
    let slide = |keys: &str| format!("[robot.joints.slide]\n{keys}\n[robot.links");
    for (from, to, line, words) in [
        ("\"springs\"", "\"sprigs\"", 5, "did you mean `springs`?"),
        ("\"springs\"", "\n3", 6, "quotes"),
        ("\"springs\"", "\"speed-limits\"", 5, "harness check --enforce speed-limits"),
        ("enforce = [", "enforce = \"mimic\" # ", 5, "write a list"),
        (
            "0.005",
            "0.0025",
            6,
            "steps of 0.001 s write a multiple of the timestep, such as 0.002 or 0.003",
        ),
        ("0.005", "0.0005", 6, "such as 0.001 or 0.002"),
        ("0.005", "0", 6, "must be positive"),
        ("armature = 0.1", "armature = -0.1", 8, "armature` is negative: -0.1 write zero or more"),
        ("stiffness = 3", "stiffness = -3", 9, "stiffness` is negative"),
        ("kp = 60", "kp = -60", 11, "kp` is negative"),
        ("kp = 60", "kp = nan", 11, "finite"),
        ("kp = 60", "Kp = 60", 11, "did you mean `kp`?"),
        ("kd = 4", "kd = -4", 12, "kd` is negative"),
        ("kd = 4", "target = 1", 13, "keep one"),
        ("[0.5, 180]", "[0, 180]", 13, "not sorted"),
        ("limit = 15", "limit = -15", 15, "effort_limit` is negative"),
        ("limit = 15", "limit = [-15, 15]", 15, "write a number"),
        ("links.thumb", "links.thump", 20, "did you mean `thumb`?"),
        ("compensation = 0.5", "compensation = -1", 21, "negative"),
        ("[robot.links", &slide("target_deg = 1"), 21, "prismatic"),
        (
            "[robot.links",
            &slide("position = 0.26"),
            21,
            "`twist`, which this one mimics: that gives 0.25",
        ),
        ("[robot.links", &slide("position = 0.25\nvelocity = 2"), 22, "gives -2 remove it"),
    ] {
        assert_says(&read(&edit(DRIVEN, from, to)).unwrap_err(), line, words);
    }
    let rounded = read(&edit(DRIVEN, "[robot.links", &slide("position = 0.2500001"))).unwrap();
    assert_eq!(robot(&rounded).initial.positions[1], 0.25);

    let lost = edit(&declaring_everything(), "mimic joint='twist'", "mimic joint='gone'");
    let fault = read_with(&lost, DRIVEN).unwrap_err();
    assert_says(&fault, 18, "no such joint");
    assert_eq!(fault.file.unwrap(), Path::new("arm.urdf"));
}

#[test]
fn a_key_that_does_nothing_warns() {
    for (from, to, line, words) in [
        ("kp = 60", "", 13, "no effect without `kp`"),
        ("kd = 4", "", 14, "no effect without `kd`"),
        ("stiffness = 3", "stiffness = 0", 10, "no effect without `stiffness`"),
        ("links.thumb", "links.base", 21, "fixed to the world"),
        ("links.thumb", "floating_base]\n[robot.links.base", 22, "has no mass"),
    ] {
        let warnings = read(&edit(DRIVEN, from, to)).unwrap().warnings;
        assert_eq!(warnings.len(), 1, "{words}");
        assert_says(&warnings[0], line, words);
    }
}

#[track_caller]
fn assert_reads_back(want: &Scenario, urdf: &str) {
    let got = read_with(urdf, &want.to_toml(Path::new("arm.urdf"))).unwrap();
    let motion = |scenario: &Scenario| {
        let RobotScenario { robot, initial, inputs, targets, control_period, .. } = robot(scenario);
        let joints = robot.mechanism.joints().iter();
        let joints = joints.map(|it| (gains(it), it.damping, it.effort_clamp, it.coupling));
        let links = robot.mechanism.parts().links().iter().map(|it| it.gravity_compensation);
        let robot = (Vec::from_iter(joints), Vec::from_iter(links));
        (robot, initial.clone(), inputs.clone(), targets.clone(), *control_period)
    };
    assert_eq!(motion(&got), motion(want));
}

#[test]
fn a_written_scenario_reads_back_the_same() {
    let urdf = declaring_everything();
    let switched_off = edit(DRIVEN, "armature = 0.1", "armature = 0")
        + "[robot.links.finger]\ngravity_compensation = 0";
    let fast =
        edit(&edit(DRIVEN, "0.001", "0.004166666666666667"), "0.005", "0.029166666666666667");
    for text in [DRIVEN, &switched_off, &fast, &edit(DRIVEN, "enforce", "#")] {
        assert_reads_back(&read(text).unwrap(), &urdf);
    }
    for &feature in Feature::ALL.iter().filter(|&&it| it != Feature::Servos) {
        assert_reads_back(&read(DRIVEN).unwrap().without(&[feature]), &urdf);
    }
    for path in files_in(&project().join("tests/data/drives"), "toml") {
        let want = Scenario::read(&path).unwrap();
        assert_eq!(want.all_warnings().count(), 0);
        assert_reads_back(&want, &robot(&want).robot.written);
    }
}

#[test]
fn so_does_one_whose_robot_was_built_or_has_limits_that_no_scenario_can_enforce() {
    let edits: [fn(RobotFile) -> RobotFile; 2] =
        [|file| file.mechanism.into(), |file| file.enforcing(Feature::ALL).unwrap()];
    for edit in edits {
        let mut scenario = read(DRIVEN).unwrap();
        let Subject::Robot(subject) = &mut scenario.subject else { panic!("not a robot") };
        subject.robot = edit((*subject.robot).clone()).into();
        assert_reads_back(&scenario, &robot(&scenario).robot.written);
    }
}
