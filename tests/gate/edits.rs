//! Edits of a robot's file that turn the gate red, and those that it only mentions.

use results::Effect;

use super::{ARM, BLESS, PENDULUM};
use crate::check::with_arm;
use crate::run::swing;
use crate::support::{Outcome, Sandbox};

const GRIPPER: &str = "tests/data/drives/gripper.urdf";
const END: &str = "</robot>";

/// A robot whose run is blessed, to try edits on.
struct Blessed {
    sandbox: Sandbox,
    file: &'static str,
    command: Vec<&'static str>,
}

impl Blessed {
    fn new(sandbox: Sandbox, file: &'static str, command: &[&'static str]) -> Self {
        sandbox.bless_after(command);
        Self { sandbox, file, command: command.into() }
    }

    fn checked(file: &'static str, flags: &[&'static str]) -> Self {
        let sandbox = Sandbox::new();
        sandbox.copy(&[file]);
        Self::new(sandbox, file, &[&["check", file, "--engine", "rapier"], flags].concat())
    }

    /// Gates the file with these edits, and takes them back.
    fn with(&self, edits: &[(&str, &str)]) -> Outcome {
        let before = self.sandbox.read(self.file);
        edits.iter().for_each(|(old, new)| self.sandbox.edit(self.file, old, new));
        let outcome = self.sandbox.gated(&self.command);
        self.sandbox.write(self.file, before);
        outcome
    }

    /// The edit is red, and so is taking it back once it is blessed.
    #[track_caller]
    fn is_red_both_ways(&self, old: &str, new: &str, told: &str) {
        let blessed = self.sandbox.read("baseline.json");
        self.with(&[(old, new)]).exits(1).prints(&[told]);
        self.sandbox.harness(BLESS).exits(0);
        self.with(&[]).exits(1);
        self.sandbox.write("baseline.json", blessed);
    }
}

/// The end of a robot, with one more link and a weld.
pub(super) fn welded(link: &str, parent: &str, child: &str, origin: &str) -> String {
    format!(
        "<link name='{link}'/><joint name='{link}_weld' type='fixed'><parent link='{parent}'/>\
         <child link='{child}'/><origin {origin}/></joint>{END}"
    )
}

#[test]
fn an_edit_is_told_once_with_its_line_and_unit() {
    let pendulum = Blessed::checked(PENDULUM, &["--engine", "rapier:precision=f32"]);
    let text = pendulum.sandbox.read(PENDULUM);
    let line = 1 + text.lines().position(|it| it.contains("<link name=\"rod\"")).unwrap();
    let mass = text.lines().find(|it| it.contains("<mass")).unwrap();
    let printed = pendulum.with(&[(mass, "<mass value='3.5'/>")]).exits(1).stdout;
    let told: Vec<_> = printed.lines().filter(|it| it.contains("→ 3.5")).collect();
    let [told] = told[..] else { panic!("{printed}") };
    assert!(told.starts_with(&format!("  edited pendulum at {PENDULUM}:{line}: ")), "{told}");
    assert!(told.ends_with("→ 3.5 kg") && !printed.contains("worse"), "{printed}");
    assert_eq!(printed.matches("next: harness bless").count(), 1);
}

#[test]
fn a_new_failure_is_led_by_its_cause() {
    let pendulum = Blessed::checked(PENDULUM, &[]);
    let outcome = pendulum.sandbox.gated(&["check", PENDULUM]).exits(1);
    outcome.prints(&["pendulum in rapier:stock: `damping`, `sleep`: a new run fails"]);
}

#[test]
fn a_mimic_joint_counts_whether_or_not_it_is_enforced() {
    for flags in [&[][..], &["--enforce", "mimic"]] {
        let gripper = Blessed::checked(GRIPPER, flags);
        let told = "joint `oppose` declared to mimic `grip`: [-1.5, 0.2] →";
        gripper.is_red_both_ways("-1.5", "-1.4", told);
        gripper.is_red_both_ways("offset=\"0.2\"", "", told);
        gripper.is_red_both_ways("joint=\"grip\"", "joint=\"wrist\"", told);
    }
}

#[test]
fn a_spring_a_rotor_or_a_gravity_switch_counts_though_it_is_not_enforced() {
    let pendulum = Blessed::checked(PENDULUM, &[]);
    let rotor = "<transmission name='t' type='SimpleTransmission'><joint name='pivot'/>\
                 <actuator name='a'><drake:rotor_inertia value='0.1'/></actuator></transmission>";
    for (element, told) in [
        ("<gazebo reference='pivot'><springStiffness>6</springStiffness></gazebo>", "stiffness"),
        ("<gazebo reference='pivot'><springStiffness>x</springStiffness></gazebo>", "stiffness"),
        ("<gazebo reference='rod'><turnGravityOff>1</turnGravityOff></gazebo>", "without gravity"),
        (rotor, "armature"),
    ] {
        pendulum.is_red_both_ways(END, &format!("{element}{END}"), &format!("declared {told}"));
    }
}

#[test]
fn a_limit_that_comes_or_goes_is_red_at_zero_too() {
    let pendulum = Blessed::new(swing(0.2, 0.001, ""), PENDULUM, &["run", "swing.toml"]);
    for (joint, told) in [
        ("'continuous'><limit effort='0'/>", "effort limit: none → 0.0"),
        ("'continuous'><limit velocity='0'/>", "velocity limit: none → 0.0"),
        ("'continuous'><limit effort='3'/>", "effort limit: none → 3.0"),
        ("'revolute'><limit lower='0' upper='0'/>", "position limits: none → [0.0, 0.0]"),
        ("'revolute'><limit lower='-9' upper='9'/>", "position limits: none → [-9.0, 9.0]"),
    ] {
        pendulum.is_red_both_ways("\"continuous\">", joint, told);
    }
}

#[test]
fn a_limit_counts_though_its_other_end_is_open() {
    let sandbox = swing(0.2, 0.001, "");
    sandbox.edit(PENDULUM, "\"continuous\">", "'revolute'><limit lower='-inf' upper='8'/>");
    let pendulum = Blessed::new(sandbox, PENDULUM, &["run", "swing.toml"]);
    pendulum.is_red_both_ways("upper='8'", "upper='9'", "[-inf, 8.0] → [-inf, 9.0]");
}

#[test]
fn no_longer_asking_for_limits_is_red() {
    let Blessed { sandbox, command, .. } = Blessed::checked(ARM, &["--enforce", "speed-limits"]);
    sandbox.gated(&command[..4]).exits(1).prints(&["--enforce speed-limits: 1.0 → none"]);
}

#[test]
fn massless_frames_may_come_go_and_move() {
    let arm = Blessed::checked(ARM, &[]);
    let elbow = "<parent link=\"upper\"/>\n    <child link=\"fore\"/>";
    let at_a_tip = welded("camera", "fore", "camera", "xyz='0.1 0.2 0.3' rpy='1 2 3'");
    let between = welded("mid", "upper", "mid", "xyz='0.01 0 -0.1' rpy='0 0 0.5'");
    let (sin, cos) = 0.5_f64.sin_cos();
    let rest = format!("xyz='{} {} -0.3' rpy='-0.4 0.3 0.4'", 0.02 * cos, -0.02 * sin);
    let before_the_elbow = [
        (END, &*between),
        (elbow, "<parent link='mid'/><child link='fore'/>"),
        ("xyz=\"0.03 0 -0.4\" rpy=\"-0.4 0.3 0.9\"", &rest),
    ];
    let hub = welded("hub", "hub", "fore", "");
    let weightless = "<link name='tool'><inertial><origin xyz='1 0 0'/><mass value='0'/>\
                      <inertia ixx='0' iyy='0' izz='0'/></inertial></link>";
    for edits in [
        &[(END, &*at_a_tip)][..],
        &before_the_elbow,
        &[(END, &hub), (elbow, "<parent link='upper'/><child link='hub'/>")],
        &[(END, &welded("floor", "floor", "base", ""))],
        &[(END, &welded("floor", "floor", "base", "xyz='1 2 3' rpy='0 0 1'"))],
        &[("xyz=\"0 0 0.1\"", "xyz='0 0 0.2'")],
        &[("\"tool\"", "'tcp'")],
        &[("<link name=\"tool\"/>", weightless)],
    ] {
        arm.with(edits).exits(0);
        assert_eq!(arm.sandbox.changed(Effect::Note), ["massless frames"], "{edits:?}");
    }
    arm.with(&before_the_elbow);
    arm.sandbox.harness(BLESS).exits(0).prints(&["1 updated"]);
    arm.with(&[]).exits(0).prints(&["massless frames"]);
}

#[test]
fn a_frame_that_moves_a_body_or_tips_the_robot_is_red() {
    let arm = Blessed::checked(ARM, &[]);
    let payload = ("<parent link=\"fore\"/>", "<parent link='mid'/>");
    arm.with(&[(END, &welded("mid", "fore", "mid", "")), payload]).exits(0);
    arm.with(&[(END, &welded("mid", "fore", "mid", "xyz='0 0 1e-6'")), payload]).exits(1);
    arm.with(&[(END, &welded("mid", "upper", "mid", "")), payload]).exits(1);
    arm.with(&[(END, &welded("wall", "wall", "base", "rpy='0.1 0 0'"))]).exits(1);
    arm.with(&[("xyz=\"0 0 0.6\"", "xyz='0 0 0.7'")]).exits(1);
    arm.with(&[(END, &welded("tcp", "fore", "tcp", "")), ("\"1.2\"", "'1.3'")]).exits(1);
    assert_eq!(arm.sandbox.changed(Effect::Worse), ["link `fore` mass"]);
}

#[test]
fn a_weld_at_the_origin_that_takes_another_parent_is_red() {
    let sandbox = with_arm();
    sandbox.edit(ARM, "<origin xyz=\"0.3 0 -0.05\" rpy=\"0.5 -0.8 0.2\"/>", "");
    let arm = Blessed::new(sandbox, ARM, &["check", ARM, "--engine", "rapier"]);
    arm.is_red_both_ways("<parent link=\"fore\"/>", "<parent link='upper'/>", "joint `flange`");
}

#[test]
fn a_new_root_of_a_free_robot_is_red_only_where_a_scenario_starts_from_it() {
    let offset = welded("footprint", "footprint", "base", "xyz='0 0.1 0.2' rpy='0.3 0 0'");
    let arm = Blessed::checked(ARM, &["--floating-base"]);
    arm.with(&[(END, &offset)]).exits(0).prints(&["only the verdict is compared"]);

    let sandbox = with_arm();
    let robot = format!("[robot]\nurdf = '{ARM}'\n[robot.floating_base]\nforce = [1, 0, 0]");
    sandbox.write("pushed.toml", format!("duration = 0.2\ntimestep = 0.001\n{robot}"));
    let arm = Blessed::new(sandbox, ARM, &["run", "pushed.toml"]);
    arm.with(&[(END, &welded("footprint", "footprint", "base", ""))]).exits(0);
    arm.with(&[(END, &offset)]).exits(1).prints(&["joint `footprint_weld` origin"]);
}

#[test]
fn an_edit_of_a_collision_shape_is_mentioned_as_outside_the_comparison() {
    let pendulum = Blessed::new(swing(0.2, 0.001, ""), PENDULUM, &["run", "swing.toml"]);
    pendulum.with(&[("radius=\"0.01\"", "radius='1e-2'")]).exits(0).prints(&["No change"]);
    for edit in [
        ("radius=\"0.01\"", "radius='0.02'"),
        ("<collision>\n      <origin", "<collision><origin rpy='0 0.1 0'"),
        ("collision>", "visual>"),
    ] {
        let told =
            ["collision shapes: as blessed → edited at link `rod`", "outside the comparison"];
        pendulum.with(&[edit]).exits(0).prints(&told);
    }
    pendulum.sandbox.harness(BLESS).exits(0).prints(&["1 updated"]);
    pendulum.with(&[("collision>", "visual>")]).exits(0).prints(&["No change"]);
}

#[test]
fn an_edit_of_contact_settings_is_mentioned_and_another_spelling_of_them_is_not() {
    let sandbox = swing(0.2, 0.001, "");
    let gazebo = "<gazebo reference='rod'><mu1>0.5</mu1><kp>1e6</kp><material>Red</material></gazebo>\
                  <gazebo><plugin name='pid'><kp>7</kp></plugin></gazebo></robot>";
    sandbox.edit(PENDULUM, END, gazebo);
    let pendulum = Blessed::new(sandbox, PENDULUM, &["run", "swing.toml"]);
    let reordered = ("<mu1>0.5</mu1><kp>1e6</kp>", "<kp> 1000000 </kp><mu1>.5</mu1>");
    pendulum.with(&[reordered, ("Red", "Blue"), (">7<", ">8<")]).exits(0).prints(&["No change"]);
    for edit in [
        ("<mu1>0.5", "<mu1>0.9"),
        ("<collision>", "<contact><lateral_friction value='1'/></contact><collision>"),
        ("</collision>", "<drake:proximity_properties/></collision>"),
    ] {
        let told =
            ["contact settings: as blessed → edited at link `rod`", "outside the comparison"];
        pendulum.with(&[edit]).exits(0).prints(&told);
    }
}
