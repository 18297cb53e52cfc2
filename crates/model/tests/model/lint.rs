use model::{Urdf, lint};

use crate::support::*;

fn with_shape(role: &str, geometry: &str) -> String {
    edit(ARM, "</link>", &format!("<{role}><geometry>{geometry}</geometry></{role}></link>"))
}

fn with_child(kind: &str, content: &str) -> String {
    let joint =
        format!("<joint name='j' type='{kind}'><parent link='arm'/><child link='tip'/></joint>");
    edit(ARM, "</robot>", &format!("<link name='tip'>{content}</link>{joint}</robot>"))
}

fn inertial(mass: f64, moment: f64) -> String {
    format!(
        "<inertial><mass value='{mass}'/>\
         <inertia ixx='{moment}' iyy='{moment}' izz='{moment}' ixy='0' ixz='0' iyz='0'/></inertial>"
    )
}

#[test]
fn good_files_are_quiet() {
    for name in ["pendulum", "skewed_arm", "box"] {
        assert_eq!(lint(&Urdf::read(&project().join(format!("urdf/{name}.urdf"))).unwrap()), []);
    }
    for text in [
        with_child("fixed", ""),
        with_child("fixed", &inertial(0.0, 0.0)),
        with_child("fixed", &inertial(1e-6, 1e-12)),
        with_shape("collision", "<sphere radius='0.4'/>"),
        with_shape("collision", "<capsule radius='0.1' length='0.7'/>"),
        with_shape("collision", "<mesh filename='gone.stl'/>"),
        edit(ARM, "0 1 0", "0 0.70710678 0.70710678"),
        edit(ARM, "</robot>", "<gazebo/><transmission/><ros2_control/></robot>"),
    ] {
        assert_eq!(lint(&urdf(text).unwrap()), []);
    }
}

#[test]
fn each_fault_is_found_once_on_its_line() {
    let solid = "<collision><geometry><sphere radius='1'/></geometry></collision>";
    for (text, line, words) in [
        (with_child("continuous", ""), 17, "no <inertial>"),
        (with_child("continuous", solid), 17, "no <inertial>"),
        (with_child("continuous", &inertial(0.0, 0.0)), 17, "zero mass"),
        (with_child("continuous", &inertial(1.0, 0.0)), 17, "zero inertia"),
        (with_child("fixed", &inertial(0.0, 1.0)), 17, "inertia but zero mass"),
        (with_child("fixed", solid), 17, "collision shape but no <inertial>"),
        (with_child("continuous", &inertial(5000.0, 1.0)), 3, "2500 times as much"),
        // Solid, the sphere has 0.4 · 2 kg · (0.05 m)², the box 2 kg · (3² + 4²) m² / 12, and the
        // cylinder 2 kg · (2 m)² / 2, against 0.14 kg·m².
        (with_shape("collision", "<sphere radius='0.05'/>"), 3, "70 times larger"),
        (with_shape("visual", "<box size='1 3 4'/>"), 3, "30 times smaller"),
        (with_shape("visual", "<cylinder radius='2' length='1'/>"), 3, "29 times smaller"),
        (edit(ARM, "0.14", "0.5"), 3, "triangle"),
        (edit(ARM, "0 1 0", "0 0.7071 0.7071"), 13, "length 0.99999"),
        (edit(ARM, "damping", "dampng"), 15, "dampng"),
        (edit(ARM, "</joint>", "<spring/><spring/></joint>"), 16, "<spring>"),
        (edit(ARM, "upper=\"1\"", "upper=\"-2\""), 14, "no room"),
    ] {
        let found = lint(&urdf(text).unwrap());
        assert_eq!(found.len(), 1, "{words}: {found:?}");
        assert_says(&found[0], line, words);
    }
}
