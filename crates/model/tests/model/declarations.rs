//! What a URDF declares. Each case of a vendor's was tried on Drake's own parser, or on SDFormat 16.

use std::path::Path;

use model::mechanism::{Coupling, Joint};
use model::{Diagnostic, Feature, RobotFile};

use crate::support::*;

const INERTIAL: &str = "<inertial><mass value='2'/><inertia ixx='1' ixy='0' ixz='0' iyy='1' iyz='0' izz='1'/></inertial>";

/// [`ARM`] with a welded `tool` on line 17, a joint `slide` on 18 and a joint `twist` on 19. The
/// three texts go into those two joints and onto line 20.
pub(crate) fn hand(in_slide: &str, in_twist: &str, after: &str) -> String {
    let part = |joint: &str, kind: &str, link: &str, more: &str| {
        format!(
            "<link name='{link}'>{INERTIAL}</link><joint name='{joint}' type='{kind}'>\
             <parent link='arm'/><child link='{link}'/>{more}</joint>\n"
        )
    };
    let limit = "<limit lower='0' upper='1' effort='20' velocity='2'/>";
    let parts = [
        part("weld", "fixed", "tool", ""),
        part("slide", "prismatic", "finger", &format!("{limit}{in_slide}")),
        part("twist", "continuous", "thumb", in_twist),
    ];
    edit(ARM, "</robot>", &format!("{}{after}</robot>", parts.concat()))
}

pub(crate) fn rotor(inertia: &str, ratio: &str) -> String {
    format!(
        "<transmission><type>transmission_interface/SimpleTransmission</type><joint name='hinge'/>\
         <actuator name='motor'><mechanicalReduction>7</mechanicalReduction>\
         <drake:rotor_inertia value='{inertia}'/>\n<drake:gear_ratio value='{ratio}'/>\
         </actuator></transmission>"
    )
}

/// One `<gazebo>` element, with each setting on a line of its own.
pub(crate) fn gazebo(part: &str, settings: &[(&str, &str)]) -> String {
    let settings: Vec<_> =
        settings.iter().map(|(key, it)| format!("<{key}>{it}</{key}>")).collect();
    format!("<gazebo reference='{part}'>{}</gazebo>", settings.join("\n"))
}

/// One of each kind of declaration.
pub(crate) fn declaring_everything() -> String {
    let vendors = [
        rotor("0.5", "3"),
        gazebo("hinge", &[("springStiffness", "4"), ("springReference", "0.25")]),
        gazebo("finger", &[("turnGravityOff", "true")]),
    ];
    hand("<mimic joint='twist' multiplier='-2' offset='0.5'/>", "", &vendors.concat())
}

fn read(text: &str) -> RobotFile {
    RobotFile::parse(text, Path::new("r.urdf")).unwrap()
}

fn enforced(text: &str) -> Result<RobotFile, Diagnostic> {
    read(text).enforcing(Feature::ALL)
}

fn hinge_with(vendors: &str) -> Joint {
    enforced(&hand("", "", vendors)).unwrap().mechanism.joints()[0].clone()
}

#[test]
fn each_declaration_counts_only_when_its_own_feature_is_enforced() {
    let file = read(&declaring_everything());
    assert_eq!(file.mechanism.features().count(), 0);
    let lines: Vec<_> =
        file.mechanism.parts().declarations.iter().map(|it| it.source.line).collect();
    assert_eq!(lines, [18, 20, 21, 22].map(Some));
    let only_in_mjcf = [Feature::Servos, Feature::GeneralActuators];
    for &feature in Feature::ALL.iter().filter(|it| !only_in_mjcf.contains(it)) {
        let file = file.clone().enforcing(&[feature]).unwrap();
        assert_eq!(Vec::from_iter(file.mechanism.features()), [feature]);
        assert_eq!(file.warnings.is_empty(), feature == Feature::Mimic, "{:?}", file.warnings);
        assert!(!file.joints_beyond_text().iter().any(|joint| feature.is_on(joint)));
        assert_eq!(file.without(&[feature]).mechanism.features().count(), 0);
    }
}

#[test]
fn a_mimic_keeps_its_numbers_and_a_chain_leads_to_its_head() {
    let text = hand(
        "<mimic joint='twist' multiplier='-2' offset='0.5'/>",
        "<mimic joint='hinge' multiplier='3' offset='1'/>",
        "",
    );
    let followers = |text: &str| Vec::from_iter(enforced(text).unwrap().mechanism.followers());
    assert_eq!(
        followers(&text),
        [(1, Coupling::new(0, -6.0, -1.5)), (2, Coupling::new(0, 3.0, 1.0))]
    );
    assert_eq!(
        followers(&hand("<mimic joint='twist'/>", "", "")),
        [(1, Coupling::new(2, 1.0, 0.0))]
    );
}

#[test]
fn a_rotor_is_read_as_drake_reads_it() {
    let plain = rotor("0.5", "3");
    let kind = "><type>transmission_interface/SimpleTransmission</type>";
    for (text, armature) in [
        (plain.clone(), 4.5),
        (rotor(" 5E-1 ", "-3"), 4.5),
        (edit(&plain, "drake:gear_ratio", "other"), 0.5),
        (edit(&plain, "drake:rotor_inertia", "other"), 0.0),
        (edit(&plain, kind, " type='SimpleTransmission'>"), 4.5),
        (edit(&plain, "Simple", "Differential"), 0.0),
        (edit(&plain, "hinge", "weld"), 0.0),
        (plain.clone() + &rotor("1", "2"), 4.0),
    ] {
        assert_eq!(hinge_with(&text).armature, armature, "{text}");
    }
    let unpowered = edit(&hand("", "", &plain), "effort=\"10\"", "effort=\"0\"");
    assert!(!enforced(&unpowered).unwrap().mechanism.has(Feature::Armature));
}

#[test]
fn a_spring_is_read_as_gazebo_reads_it() {
    let stiffness = |value| gazebo("hinge", &[("springStiffness", value)]);
    let reference = gazebo("hinge", &[("springReference", "0.25")]);
    for (text, want) in [
        (stiffness(" 2 "), (2.0, 0.0)),
        (stiffness("2") + &reference, (2.0, 0.25)),
        (stiffness("2") + &reference + &stiffness("3"), (3.0, 0.25)),
        (gazebo("hinge", &[("springStiffness", "2"), ("springStiffness", "3")]), (3.0, 0.0)),
        (edit(&stiffness("5"), "<springStiffness>", "<springStiffness value='4'>"), (4.0, 0.0)),
        (edit(&stiffness("2"), "hinge", "arm"), (0.0, 0.0)),
    ] {
        let joint = hinge_with(&text);
        assert_eq!((joint.stiffness, joint.spring_position), want, "{text}");
    }
}

#[test]
fn gravity_is_switched_off_as_gazebo_switches_it() {
    let off = |link, value| gazebo(link, &[("turnGravityOff", value)]);
    let kept = gazebo("weld", &[("preserveFixedJoint", "true")]);
    for (text, want) in [
        (off("finger", "TRUE"), "finger"),
        (off("finger", "on"), "finger"),
        (off("finger", ""), "finger"),
        (off("finger", "No") + &off("thumb", "0"), ""),
        (off("finger", "true") + &off("finger", "false"), ""),
        (off("finger", "true") + &gazebo("finger", &[("mu1", "1")]), "finger"),
        (off("arm", "true"), "arm tool"),
        (off("tool", "true"), "arm tool"),
        (off("arm", "true") + &off("tool", "false"), ""),
        (off("arm", "true") + &kept, "arm"),
        (gazebo("finger", &[("gravity", "false")]), "finger"),
        (gazebo("finger", &[("gravity", "true")]), ""),
        (gazebo("finger", &[("turnGravityOff", "true"), ("gravity", "true")]), "finger"),
        (edit(&off("finger", "true"), " reference='finger'", ""), ""),
    ] {
        let file = enforced(&hand("", "", &text)).unwrap();
        let links =
            file.mechanism.parts().links().iter().filter(|it| it.gravity_compensation == 1.0);
        assert_eq!(Vec::from_iter(links.map(|link| &*link.name)).join(" "), want, "{text}");
    }
}

#[test]
fn a_bad_declaration_is_read_as_released_and_refused_once_it_is_enforced() {
    let spring = |stiffness, position| {
        hand(
            "",
            "",
            &gazebo("hinge", &[("springStiffness", stiffness), ("springReference", position)]),
        )
    };
    for (text, line, words) in [
        (hand("<mimic joint='twiss'/>", "", ""), 18, "no such joint did you mean `twist`?"),
        (hand("<mimic joint='elbow'/>", "", ""), 18, "name one of `hinge`"),
        (hand("<mimic joint='weld'/>", "", ""), 18, "which is fixed"),
        (hand("<mimic joint='slide'/>", "", ""), 18, "cycle"),
        (hand("<mimic joint='twist'/>", "<mimic joint='slide'/>", ""), 19, "cycle"),
        (hand("", "", &rotor("-0.5", "1")), 20, "is -0.5 write zero or more"),
        (hand("", "", &rotor("0,5", "1")), 20, "not a number"),
        (hand("", "", &rotor("0.5", "100:1")), 21, "not a number"),
        (hand("", "", &rotor("inf", "1")), 20, "finite"),
        (spring("-4", "0"), 20, "stiffness of joint `hinge` is -4.0"),
        (spring("2,5", "0"), 20, "with a point"),
        (spring("4", "30deg"), 21, "spring position"),
    ] {
        assert_says(&enforced(&text).unwrap_err(), line, words);
    }
}

#[test]
fn an_effort_limit_of_zero_warns_once_it_is_enforced() {
    let text = edit(ARM, "effort=\"10\"", "effort=\"0\"");
    assert_eq!(read(&text).warnings, []);
    assert_says(&enforced(&text).unwrap().warnings[0], 10, "effort limit of 0 (`hinge`)");
}
