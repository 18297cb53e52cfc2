//! The MJCF reader's choices, refusals and limits. tests/readers.rs holds its values to MuJoCo's.

use std::path::Path;

use approx::assert_relative_eq;
use model::limits::{MAX_INCLUDES, MAX_MJCF_NESTING};
use model::{Diagnostic, Feature, Format, ReadOptions, RobotFile};

use crate::support::{Memory, assert_refused};

pub(crate) const ARM: &str = include_str!("../../../../tests/data/formats/arm.xml");

fn read_from(files: &Memory, model: Option<&str>) -> Result<RobotFile, Diagnostic> {
    let mut options = ReadOptions::default();
    options.model = model.map(Into::into);
    RobotFile::read_with(Path::new("r.xml"), &options, files)
}

fn read(text: &str) -> Result<RobotFile, Diagnostic> {
    read_from(&Memory::new().with("r.xml", text), None)
}

fn edited(old: &str, new: &str) -> String {
    assert!(ARM.contains(old), "no {old}");
    ARM.replacen(old, new, 1)
}

/// With more after the actuators, on line 25.
fn with(more: &str) -> String {
    edited("</mujoco>", &format!("{more}</mujoco>"))
}

#[test]
fn a_position_is_the_files_own_coordinate() {
    let arm = read(ARM).unwrap();
    assert_eq!(arm.format, Format::Mjcf);
    let elbow = &arm.mechanism.joints()[1];
    assert_relative_eq!(elbow.initial_position, 20_f64.to_radians());
    assert_relative_eq!(
        elbow.parent_from_child(elbow.initial_position).rotation.angle(),
        0.0,
        epsilon = 1e-15
    );
    assert_eq!(
        (elbow.kp, elbow.kd, elbow.effort_clamp, elbow.source.line),
        (20.0, 1.0, Some(15.0), Some(16))
    );
}

#[test]
fn what_moves_the_robot_and_is_beyond_us_is_refused_by_name_and_line() {
    let on_elbow = |attributes: &str| edited(r#"type="hinge" pos"#, &format!("{attributes} pos"));
    let actuator = |text: &str| with(&format!("<actuator>{text}</actuator>"));
    let with_site = |more: &str| {
        with(more).replace(r#"<inertial pos="0.1"#, r#"<site name="s"/><inertial pos="0.1"#)
    };
    let inertial = r#"<inertial pos="0.1 0.02 0" mass="1.2" diaginertia="0.004 0.012 0.01"/>"#;
    let meshed = with("<asset><mesh file='absent.stl'/></asset>")
        .replace(inertial, "<geom type='mesh' mesh='absent'/>");
    for (text, line, words) in [
        (on_elbow("type='ball'"), 16, "ball"),
        (on_elbow("stiffness='1 2'"), 16, "stiffness"),
        (on_elbow("dampng='1'"), 16, "did you mean `damping`"),
        (on_elbow("class='sevro'"), 16, "did you mean `servo`"),
        (on_elbow("damping='0,5'"), 16, "damping"),
        (on_elbow("damping='nan'"), 16, "damping"),
        (edited("<inertial", "<spring/><inertial"), 14, "spring"),
        (meshed, 17, "mesh"),
        (with("<option density='1.2'/>"), 25, "density"),
        (with("<option viscosity='0.1'/>"), 25, "viscosity"),
        (with("<equality><connect body1='lower' anchor='0 0 0'/></equality>"), 25, "connect"),
        (with("<equality><weld body1='lower'/></equality>"), 25, "weld"),
        (
            with(
                "<equality><joint joint1='elbow' joint2='shoulder' polycoef='0 1 1 0 0'/></equality>",
            ),
            25,
            "polycoef",
        ),
        (
            with(
                "<tendon><fixed stiffness='1'><joint joint='elbow' coef='1'/><joint joint='shoulder' coef='1'/></fixed></tendon>",
            ),
            25,
            "stiffness",
        ),
        (
            with_site(
                "<worldbody><site name='w'/></worldbody><tendon><spatial damping='1'><site site='w'/><site site='s'/></spatial></tendon>",
            ),
            25,
            "tendon",
        ),
        (with_site("<actuator><motor site='s'/></actuator>"), 25, "site"),
        (actuator("<position joint='elbow' timeconst='0.1'/>"), 25, "dynamics"),
        (actuator("<muscle joint='elbow'/>"), 25, "muscle"),
        (actuator("<motor joint='elbow' delay='0.1'/>"), 25, "delay"),
        (actuator("<motor joint='elbwo'/>"), 25, "did you mean `elbow`"),
        (actuator("<position joint='elbow' ctrlrange='0 1' inheritrange='1'/>"), 25, "keep one"),
        (actuator("<plugin joint='elbow' plugin='mujoco.pid'/>"), 25, "plugin"),
    ] {
        assert_refused(read(&text), &format!("r.xml:{line}: "), words);
    }
}

#[test]
fn what_cannot_change_the_motion_is_passed_over() {
    let idle = with(
        "<asset><mesh file='absent.stl'/><texture file='absent.png'/></asset><visual><map znear='1'/></visual>\
         <sensor><jointpos joint='elbow'/></sensor><keyframe><key qpos='0 0'/></keyframe>\
         <tendon><fixed><joint joint='elbow' coef='1'/></fixed></tendon><option cone='elliptic'/>\
         <equality><weld body1='lower' active='false'/></equality><contact><exclude body1='upper' body2='lower'/></contact>",
    );
    let idle = read(&idle.replace(
        "<inertial pos=\"0.1",
        "<geom type='mesh' mesh='absent'/><camera/><inertial pos=\"0.1",
    ))
    .unwrap();
    let plain = read(ARM).unwrap();
    assert_eq!(idle.mechanism.joints(), plain.mechanism.joints());
    assert_eq!(idle.mechanism.bodies(), plain.mechanism.bodies());
    assert_eq!(idle.meshes[0].path, None);
}

/// Values that MuJoCo 4.2 gave.
#[test]
fn the_nearest_class_decides_a_rotation_and_a_control_range() {
    let text = "<mujoco><default><geom euler='0 0 90'/><position ctrlrange='-1 1'/></default>\
        <worldbody><body><joint name='j' type='slide' range='-2 2'/>\
        <geom type='box' size='1 2 3' mass='3' quat='1 0 0 0'/></body></worldbody>\
        <actuator><position joint='j' inheritrange='1'/></actuator></mujoco>";
    let mechanism = read(text).unwrap().mechanism;
    assert_relative_eq!(mechanism.bodies()[1].mass_properties.inertia[0], 13.0, epsilon = 1e-12);
    assert_eq!(mechanism.actuators()[0].control_range, Some([-2.0, 2.0]));
}

#[test]
fn a_scene_includes_its_robot_and_a_tree_can_be_named() {
    let scene = "<mujoco><include file='arm.xml'/><worldbody>\n<body name='ball' pos='1 2 3'><freejoint/><geom size='1'/></body></worldbody></mujoco>";
    let files = Memory::new().with("r.xml", scene).with("arm.xml", ARM);
    assert_refused(read_from(&files, None), "r.xml:2: ", "name one of `upper`, `ball`");
    assert_refused(read_from(&files, Some("uper")), "r.xml:1: ", "did you mean `upper`");
    let arm = read_from(&files, Some("upper")).unwrap();
    assert_eq!(arm.included_file_of(Some("elbow"), None), Some(Path::new("arm.xml")));
    assert!(arm.verbatim().is_none() && !arm.text.contains("<include"));
    let ball = read_from(&files, Some("ball")).unwrap();
    assert!(ball.mechanism.coordinates().floating_base() && ball.mechanism.joints().is_empty());
    assert_eq!(ball.mechanism.parts().world_from_root.translation.z, 3.0);

    let files = files.with("arm.xml", edited("ref=", "rf="));
    assert_refused(read_from(&files, Some("upper")), "arm.xml:16: ", "`rf`");
}

#[test]
fn includes_and_nesting_have_limits() {
    let including = |name: &str| format!("<mujoco><include file='{name}'/></mujoco>");
    assert_refused(read(&including("r.xml")), "r.xml:1: ", "r.xml");
    assert_refused(read(&including("absent.xml")), "r.xml:1: ", "absent.xml");
    assert_refused(
        read(&including("https://example.invalid/r.xml")),
        "r.xml:1: ",
        "example.invalid",
    );
    let circle = Memory::new().with("r.xml", including("a.xml")).with("a.xml", including("r.xml"));
    assert_refused(read_from(&circle, None), "a.xml:1: ", "r.xml");

    let many: String = (0..=MAX_INCLUDES).map(|it| format!("<include file='{it}.xml'/>")).collect();
    let files = (0..=MAX_INCLUDES).fold(Memory::new(), |files, it| {
        files.with(&format!("{it}.xml"), "<mujoco><size/></mujoco>")
    });
    assert_refused(
        read_from(&files.with("r.xml", with(&many)), None),
        "r.xml:25: ",
        "limit of 1000 files",
    );
    let long = (0..=MAX_INCLUDES).fold(Memory::new(), |files, it| {
        files.with(&format!("{it}.xml"), including(&format!("{}.xml", it + 1)))
    });
    assert_refused(read_from(&long.with("r.xml", including("0.xml")), None), "", "limit");

    let chain = |count: usize| {
        let (open, close) =
            ("<body><joint/><geom size='1'/>".repeat(count), "</body>".repeat(count));
        format!("<mujoco><worldbody>{open}{close}</worldbody></mujoco>")
    };
    assert_eq!(
        read(&chain(MAX_MJCF_NESTING - 3)).unwrap().mechanism.joints().len(),
        MAX_MJCF_NESTING - 3
    );
    assert_refused(read(&chain(100_000)), "r.xml", "limit");
}

#[test]
fn a_feature_that_is_left_out_leaves_the_importers_text_too() {
    let tie = "<equality><joint joint1='elbow' joint2='shoulder'/></equality>";
    let text = with(tie)
        .replace("damping=", "armature='1' stiffness='2' damping=")
        .replace("euler=", "gravcomp='1' euler=");
    let whole = read(&text).unwrap();
    for feature in
        [Feature::Armature, Feature::Springs, Feature::Mimic, Feature::GravityCompensation]
    {
        let rest = whole.clone().without(&[feature]);
        assert!(whole.mechanism.has(feature) && rest.verbatim().is_none());
        let features = |robot: &RobotFile| robot.mechanism.features().collect::<Vec<_>>();
        assert_eq!(features(&read(&rest.text).unwrap()), features(&rest));
    }
}
