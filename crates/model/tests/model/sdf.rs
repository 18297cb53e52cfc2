//! The SDF reader's choices, refusals and limits. tests/readers.rs holds its values to Drake's.

use std::path::Path;

use approx::assert_relative_eq;
use model::{Diagnostic, Feature, ReadOptions, RobotFile};

use crate::support::{Memory, assert_refused};

pub(crate) const ARM: &str = include_str!("../../../../tests/data/formats/arm.sdf");

fn read_from(files: &Memory, model: Option<&str>) -> Result<RobotFile, Diagnostic> {
    let mut options = ReadOptions::default();
    options.model = model.map(Into::into);
    RobotFile::read_with(Path::new("r.sdf"), &options, files)
}

fn read(text: &str) -> Result<RobotFile, Diagnostic> {
    read_from(&Memory::new().with("r.sdf", text), None)
}

fn edited(old: &str, new: &str) -> String {
    assert!(ARM.contains(old), "no {old}");
    ARM.replacen(old, new, 1)
}

/// With more in the model, on line 38.
fn with(more: &str) -> String {
    edited("</model>", &format!("{more}</model>"))
}

#[test]
fn what_moves_the_robot_and_is_beyond_us_is_refused_by_name_and_line() {
    let pose = r#"<pose relative_to="first">0.4 0 0 0 0 0</pose>"#;
    let meshed = "<link name='m'><inertial auto='true'/><collision name='c'><geometry><mesh><uri>a.stl</uri></mesh></geometry></collision></link>\
        <joint name='w' type='fixed'><parent>second</parent><child>m</child></joint>";
    for (text, line, words) in [
        (edited("revolute", "ball"), 20, "ball"),
        (edited("revolute", "revolut"), 20, "did you mean `revolute`"),
        (edited("1.9", "1.3"), 1, "1.4"),
        (edited("1.9", "2.0"), 1, "2.0"),
        (edited("<mass>2", "<mass>2,5"), 8, "mass"),
        (edited("<mass>2", "<mass>-2"), 8, "mass"),
        (edited("<child>first", "<child>frist"), 22, "did you mean `first`"),
        (edited(r#"relative_to="first""#, r#"relative_to="j2""#), 29, "depends on itself"),
        (edited(pose, "<pose rotation_format='quat_xyzw'>0 0 0 0 0 2 2</pose>"), 13, "length 1"),
        (edited(pose, "<pose degree='true'>0 0 0 0 0 90</pose>"), 13, "degree"),
        (edited(pose, "<velocity_decay><linear>1</linear></velocity_decay>"), 13, "velocity_decay"),
        (
            edited("<mass>2", "<fluid_added_mass><xx>1</xx></fluid_added_mass><mass>2"),
            8,
            "fluid_added_mass",
        ),
        (
            with(
                "<joint name='j3' type='revolute'><parent>world</parent><child>second</child></joint>",
            ),
            38,
            "loop",
        ),
        (with("<link name='loose'/>"), 38, "several parts"),
        (with("<link name='first'/>"), 38, "`first`"),
        (with("<static>true</static>"), 38, "static"),
        (
            with(
                "<plugin name='gz::sim::systems::Hydrodynamics' filename='gz-sim-hydrodynamics-system'/>",
            ),
            38,
            "plugin",
        ),
        (
            with("<include><uri>https://example.invalid/models/hand</uri></include>"),
            38,
            "example.invalid",
        ),
        (with("<include><uri>r.sdf</uri></include>"), 38, "r.sdf"),
        (with(meshed).replace("1.9", "1.11"), 38, "mesh"),
    ] {
        assert_refused(read(&text), &format!("r.sdf:{line}: "), words);
    }
}

#[test]
fn what_cannot_change_the_motion_is_passed_over() {
    let idle = "<sensor name='s' type='imu'/><visual name='v'><geometry><mesh><uri>model://absent/a.dae</uri></mesh></geometry></visual>";
    let idle = edited("<inertial>", &format!("{idle}<inertial>"));
    let idle = idle.replace("</model>", "<plugin name='gz::sim::systems::JointStatePublisher' filename='gz-sim-joint-state-publisher-system'/></model>");
    let (idle, plain) = (read(&idle).unwrap(), read(ARM).unwrap());
    assert_eq!(idle.mechanism.joints(), plain.mechanism.joints());
    assert_eq!(idle.mechanism.bodies(), plain.mechanism.bodies());
}

#[test]
fn a_world_gives_its_gravity_its_step_and_the_model_that_is_named() {
    let include = |name: &str| format!("<include><uri>arm.sdf</uri><name>{name}</name></include>");
    let world = |members: String| {
        let physics = "<physics name='p' type='ode'><max_step_size>0.004</max_step_size></physics>";
        let ground = "<model name='ground'><static>true</static><link name='l'/></model>";
        let text =
            format!("<sdf version='1.9'><world name='w'>{physics}{ground}{members}</world></sdf>");
        Memory::new().with("r.sdf", text).with("arm.sdf", ARM)
    };
    let alone = read_from(&world(include("left")), None).unwrap();
    assert_eq!((alone.gravity.unwrap().z, alone.timestep), (-9.8, Some(0.004)));
    assert_eq!(alone.included_file_of(Some("j2"), None), Some(Path::new("arm.sdf")));
    let both = world(include("left") + &include("right"));
    assert_refused(read_from(&both, None), "r.sdf:1: ", "name one of `left`, `right`");
    assert_eq!(read_from(&both, Some("right")).unwrap().mechanism.parts().name, "right");
}

#[test]
fn includes_that_double_at_each_level_are_refused() {
    let doubling = |level: usize| {
        let include =
            |name| format!("<include><uri>{}.sdf</uri><name>{name}</name></include>", level + 1);
        format!("<sdf version='1.9'><model name='m'>{}{}</model></sdf>", include("a"), include("b"))
    };
    let files = (1..30)
        .fold(Memory::new(), |files, level| files.with(&format!("{level}.sdf"), doubling(level)));
    assert_refused(
        read_from(&files.with("r.sdf", doubling(0)).with("30.sdf", ARM), None),
        "",
        "limit",
    );
}

#[test]
fn a_mimic_joint_and_a_spring_act_and_can_be_left_out() {
    let mimic = "<mimic joint='j1'><multiplier>2</multiplier><offset>0.1</offset><reference>0.3</reference></mimic>";
    let text = edited("<xyz>0 0.6", &format!("{mimic}<xyz>0 0.6")).replace("1.9", "1.11");
    let text = text.replace("<damping>", "<spring_stiffness>3</spring_stiffness><damping>");
    let whole = read(&text.replace("<inertial>", "<gravity>false</gravity><inertial>")).unwrap();
    let coupling = whole.mechanism.joints()[1].coupling.unwrap();
    assert_relative_eq!([coupling.multiplier, coupling.offset][..], [2.0, -0.5]);
    for feature in
        [Feature::Springs, Feature::Mimic, Feature::EffortLimits, Feature::GravityCompensation]
    {
        let rest = whole.clone().without(&[feature]);
        assert!(whole.mechanism.has(feature) && rest.verbatim().is_none());
        let features = |robot: &RobotFile| robot.mechanism.features().collect::<Vec<_>>();
        assert_eq!(features(&read(&rest.text).unwrap()), features(&rest));
    }
}
