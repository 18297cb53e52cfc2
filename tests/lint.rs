//! `harness lint` on exported robots, and `--fix`.

use std::fs;

use crate::support::{Sandbox, repository};
use crate::xacro::with_public_package;

const MENDED: &str = "pybullet:stock,fix=damping,fix=inertia";

fn with_case(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("r.urdf", fs::read(repository(&format!("tests/data/cases/{name}.urdf"))).unwrap());
    sandbox
}

#[test]
fn each_joint_with_a_limit_of_zero_or_less_is_named() {
    for (case, word) in [("zero_limits", "of zero"), ("negative_limits", "negative")] {
        let outcome = with_case(case).harness(["lint", "--strict", "r.urdf"]).exits(1);
        for joint in ["`slew`", "`luff`"] {
            assert!(
                outcome.stderr.lines().any(|it| it.contains(joint) && it.contains(word)),
                "{case}"
            );
        }
    }
}

#[test]
fn a_fixed_copy_is_the_same_machine_and_lists_its_changes() {
    for (case, line) in [("tabs_in_vector", "r.urdf:3: "), ("quaternion_origin", "r.urdf:5: ")] {
        let sandbox = with_case(case);
        let original = sandbox.read("r.urdf");
        sandbox.harness(["lint", "--strict", "r.urdf"]).exits(1).complains(&[line, "misread"]);
        sandbox
            .harness(["lint", "--strict", "r.urdf", "--fix", "new/r.urdf"])
            .exits(0)
            .prints(&[line]);
        sandbox.harness(["diff", "r.urdf", "new/r.urdf", "--tolerance", "1e-12"]).exits(0);
        let json =
            sandbox.harness(["lint", "r.urdf", "--fix", "new/r.urdf", "--json"]).exits(0).stdout;
        let changes = serde_json::from_str::<serde_json::Value>(&json).unwrap()["changes"].take();
        let listed = changes.as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap());
        let copy = sandbox.read("new/r.urdf");
        let differing = (1..).zip(original.lines().zip(copy.lines())).filter(|(_, (a, b))| a != b);
        assert_eq!(Vec::from_iter(listed), Vec::from_iter(differing.map(|it| it.0)));
        assert_eq!(sandbox.read("r.urdf"), original);
    }
}

#[test]
fn fix_never_overwrites_its_input() {
    let sandbox = with_case("tabs_in_vector");
    let original = sandbox.read("r.urdf");
    fs::hard_link(sandbox.path("r.urdf"), sandbox.path("hard.urdf")).unwrap();
    sandbox.harness(["lint", "r.urdf", "--fix", "hard.urdf"]).exits(0);
    #[cfg(unix)]
    std::os::unix::fs::symlink("r.urdf", sandbox.path("soft.urdf")).unwrap();
    for out in ["r.urdf", "./r.urdf", "soft.urdf", "gone/../r.urdf", "."] {
        sandbox.harness(["lint", "r.urdf", "--fix", out]).exits(2).complains(&["never overwrites"]);
    }
    sandbox
        .harness(["lint", "r.urdf", "hard.urdf", "--fix", "a.urdf"])
        .exits(2)
        .complains(&["one file"]);
    sandbox
        .harness("lint r.urdf --fix a.urdf --fix-inertia x".split(' '))
        .exits(2)
        .complains(&["no link `x`"]);
    sandbox.copy(&["tests/data/formats/arm.xml"]);
    sandbox
        .harness(["lint", "tests/data/formats/arm.xml", "--fix", "a.urdf"])
        .exits(2)
        .complains(&["only a URDF"]);
    assert!(sandbox.read("r.urdf") == original && !sandbox.path("a.urdf").exists());
}

#[test]
#[ignore = "needs PyBullet, MuJoCo, Drake and Gazebo (harness engines install NAME), unshare and ip"]
fn a_fixed_copy_passes_in_the_engines_that_misread_the_original() {
    for (case, engines) in [
        ("tabs_in_vector", &[MENDED, "gazebo:stock"][..]),
        ("quaternion_origin", &[MENDED, "gazebo:stock", "mujoco:stock", "drake:stock"]),
    ] {
        let sandbox = with_case(case);
        sandbox.harness(["lint", "r.urdf", "--fix", "fixed.urdf"]).exits(0);
        for engine in engines {
            sandbox.offline(&["check", "r.urdf", "-e", engine]).exits(1).prints(&["import"]);
            sandbox.offline(&["check", "fixed.urdf", "-e", engine]).exits(0);
        }
    }
}

/// The text with the first `key="..."` after `after` edited.
fn with_value(text: &str, after: &str, key: &str, edit: impl Fn(&str) -> String) -> String {
    let from = text.find(after).unwrap();
    let start = from + text[from..].find(&format!(" {key}=\"")).unwrap() + key.len() + 3;
    let end = start + text[start..].find('"').unwrap();
    format!("{}{}{}", &text[..start], edit(&text[start..end]), &text[end..])
}

fn times(factor: f64) -> impl Fn(&str) -> String {
    move |text| {
        let words = text.split(' ').map(|it| (it.parse::<f64>().unwrap() * factor).to_string());
        words.collect::<Vec<_>>().join(" ")
    }
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and ROS's xacro (harness engines install xacro)"]
fn export_errors_planted_in_the_ur5e_of_the_public_robots_are_named_at_their_links() {
    let sandbox = with_public_package("Universal_Robots_ROS2_Description");
    sandbox
        .harness("lint urdf/ur.urdf.xacro --xacro-arg ur_type=ur5e --fix ur5e.urdf".split(' '))
        .exits(0);
    let warnings = |text: &str| -> Vec<String> {
        sandbox.write("r.urdf", text);
        let json = sandbox.harness(["lint", "r.urdf", "--json"]).exits(0).stdout;
        let all = serde_json::from_str::<serde_json::Value>(&json).unwrap()["warnings"].take();
        let messages =
            all.as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap().to_owned());
        // Only the collision meshes are there.
        messages.filter(|it| !it.ends_with("meshes/ur5e/visual`")).collect()
    };
    let good = sandbox.read("ur5e.urdf");
    assert_eq!(warnings(&good), [""; 0]);
    let named = |text: String, part: &str, words: &str| {
        let found = warnings(&text);
        let is_it = |it: &String| it.contains(&format!("`{part}`")) && it.contains(words);
        assert!(found.iter().any(is_it), "{part}, {words}: {found:?}");
    };
    for link in ["shoulder", "upper_arm", "forearm", "wrist_1", "wrist_2", "wrist_3"] {
        let (link, mesh) =
            (format!("{link}_link"), format!("collision/{}.stl\"", link.replace('_', "")));
        let (before, rest) = good.split_at(good.find(&format!("<link name=\"{link}\"")).unwrap());
        let edited = |key: &str, edit: &dyn Fn(&str) -> String| {
            before.to_owned() + &with_value(rest, "<inertial", key, edit)
        };
        let moments = |edit: &dyn Fn(&str) -> String| {
            let keys = ["ixx", "iyy", "izz"].into_iter();
            before.to_owned()
                + &keys.fold(rest.to_owned(), |text, key| with_value(&text, "<inertial", key, edit))
        };
        named(edited("value", &times(1e3)), &link, "grams");
        named(
            good.replace(&mesh, &format!("{mesh} scale=\"1000 1000 1000\"")),
            &link,
            "millimetres",
        );
        named(good.replace(&mesh, "collision/gone.stl\""), &link, "missing");
        named(edited("xyz", &|_| "0.2 0.3 0.4".into()), &link, "outside its shape");
        named(moments(&times(1e6)), &link, "kg·mm²");
        named(moments(&times(30.0)), &link, "no mass inside its shape");
        named(moments(&|_| "1".into()), &link, "placeholder");
        if link.contains("arm") {
            named(edited("rpy", &|_| "0 0 0".into()), &link, "swapped");
        }
    }
    for (joint, key, factor, words) in [
        ("elbow_joint", "effort", 0.0, "of zero"),
        ("wrist_2_joint", "velocity", -1.0, "negative"),
        ("shoulder_lift_joint", "effort", 0.1, "too weak"),
        ("elbow_joint", "effort", 0.01, "too weak"),
    ] {
        named(
            with_value(&good, &format!("<joint name=\"{joint}\""), key, times(factor)),
            joint,
            words,
        );
    }
    let tabs = with_value(&good, "<joint name=\"elbow_joint\"", "xyz", |it| it.replace(' ', "\t"));
    named(tabs, "elbow_joint", "misread");
}
