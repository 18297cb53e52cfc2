use std::fs;

use model::{Diagnostic, Urdf};

use crate::support::*;

/// Reads the first of some files, from a package named `pkg`. Each is given without its root.
pub(crate) fn expand(
    files: &[(&str, &str)],
    arguments: &[(&str, &str)],
) -> Result<Urdf, Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    let package = folder.path().join("mes modèles/pkg");
    fs::create_dir_all(package.join("parts")).unwrap();
    for (name, body) in files {
        let text = if name.ends_with("yaml") {
            body.to_string()
        } else {
            format!("<robot name='r'>{body}</robot>")
        };
        fs::write(package.join(name), text).unwrap();
    }
    let arguments: Vec<_> = arguments.iter().map(|it| (it.0.into(), it.1.into())).collect();
    Urdf::read_with(&package.join(files[0].0), &arguments, &model::Disk)
}

const MAIN: &str = r#"<xacro:arg name="mass" default="2"/>
<xacro:include filename="$(find pkg)/parts/rod.xacro"/>
<xacro:property name="sizes" value="${xacro.load_yaml('sizes.yaml')}"/>
<link name="base"/>
<xacro:rod name="arm" mass="$(arg mass)"><origin xyz="0 0 ${-sizes['length']/2}"/></xacro:rod>"#;

const ROD: &str = r#"<xacro:include filename="ball.xacro"/><!-- -- -->
<xacro:macro name="rod" params="name mass *origin">
<link name="${name}"><inertial><xacro:insert_block name="origin"/><xacro:ball m="${mass}"/></inertial></link>
<joint name="${name}_joint" type="continuous"><parent link="base"/><child link="${name}"/></joint>
</xacro:macro>"#;

const BALL: &str = r#"<xacro:macro name="ball" params="m r:=0.5">
<xacro:property name="i" value="${2/5*m*r**2}"/>
<mass value="${m}"/><inertia ixx="${i}" iyy="${i}" izz="${i}" ixy="0" ixz="0" iyz="0"/>
</xacro:macro>"#;

fn arm(ball: &str, arguments: &[(&str, &str)]) -> Result<Urdf, Diagnostic> {
    let files = [
        ("arm.urdf.xacro", MAIN),
        ("parts/rod.xacro", ROD),
        ("parts/ball.xacro", ball),
        ("sizes.yaml", "length: 3"),
    ];
    expand(&files, arguments)
}

#[test]
fn macros_includes_packages_and_arguments_expand() {
    for (arguments, mass) in [(&[][..], 2.0), (&[("mass", "5")], 5.0)] {
        let read = arm(BALL, arguments).unwrap();
        let inertial = read.robot.links[1].inertial.unwrap();
        assert_eq!((inertial.mass, inertial.link_from_inertial.translation.z), (mass, -1.5));
        approx::assert_relative_eq!(inertial.tensor.m33, 0.1 * mass);
        assert_eq!(read.warnings, []);
        assert!(!read.text.contains("xacro") && !read.text.contains("harness"), "{}", read.text);
        assert_eq!(read.text, arm(BALL, arguments).unwrap().text);
    }
}

#[test]
fn an_argument_that_nothing_uses_warns() {
    assert_says(&arm(BALL, &[("mas", "5")]).unwrap().warnings[0], None, "`mas` has no effect");
    let plain = expand(&[("r.urdf", "<link name='a'/>")], &[("mass", "5")]).unwrap();
    assert_says(&plain.warnings[0], None, "`mass` has no effect");
}

#[test]
fn faults_are_placed_in_the_users_files() {
    let in_output = arm(BALL, &[("mass", "-1")]).unwrap_err();
    assert_says(&in_output, 5, "negative");
    assert!(in_output.file.unwrap().ends_with("arm.urdf.xacro"));
    for (from, to, line, words) in [
        ("r**2", "radius**2", 3, "radius"),
        ("<mass", "<xacro:include filename='gone.xacro'/><mass", 3, "no such file"),
        ("<mass", "<a b='$(find gone)'/><mass", 3, "ROS_PACKAGE_PATH"),
        ("<mass", "<a b='$(arg size)'/><mass", 3, "xacro_args"),
        ("</xacro:macro>", "", 4, "still open"),
    ] {
        let fault = arm(&edit(BALL, from, to), &[]).unwrap_err();
        assert_says(&fault, line, words);
        assert!(fault.file.unwrap().ends_with("ball.xacro"));
    }
    let misspelt =
        arm(&edit(BALL, "\"m r", "\"m:=1 r").replace("m:=1", "mass:=1"), &[]).unwrap_err();
    assert_says(&misspelt, 3, "parameter");
}

#[test]
fn an_include_inside_a_macro_sees_its_parameters() {
    let main = "<xacro:macro name='m' params='side'><xacro:include filename='part.xacro'/>\
                <link name='${name}'/></xacro:macro><xacro:m side='left'/>";
    let part = "<xacro:property name='name' value='${side}_arm'/>";
    let read = expand(&[("r.xacro", main), ("part.xacro", part)], &[]).unwrap();
    assert_eq!(read.robot.links[0].name, "left_arm");
}

#[test]
fn names_that_xacro_rs_would_mix_up_are_right_or_refused() {
    let set = |name: &str, value: &str| format!("<xacro:property name='{name}' value='{value}'/>");
    let define = |name: &str, params: &str, body: &str| {
        format!("<xacro:macro name='{name}' params='{params}'>{body}</xacro:macro>")
    };
    let (link, other) = ("<link name='${b}'/>", "<link name='2'/>");
    for text in [
        define("m", "a:=1", &[&set("b", "${a}"), "<c d='${b}'/>", &set("a", "2"), link].concat())
            + "<xacro:m/>",
        define("m", "a:=2 b:=${a}", link) + "<xacro:m/>",
        define("k", "b:=1", link)
            + &define("m", "", &define("k", "", other))
            + "<xacro:m/><xacro:k/>",
        set("pi", "3") + &set("b", "${floor(radians(59))}") + link,
    ] {
        match expand(&[("r.xacro", &(set("a", "1") + &text))], &[]) {
            Ok(read) => assert_eq!(read.robot.links[0].name, "1"),
            Err(fault) => assert_says(&fault, 1, "does not support"),
        }
    }
}

/// Each of these has another value in xacro-rs than in ROS's xacro. With the latter on the PATH
/// the file is read, and otherwise it is refused.
#[test]
fn what_xacro_rs_would_misread_is_right_or_refused() {
    for (expression, want) in [
        ("10 + -x**2", 6.0),
        ("10 + 2*-(x)**2", 2.0),
        ("-7 % 3", 2.0),
        ("10 + int(-2.5)", 8.0),
        ("round(2.5)", 2.0),
        ("5 if 1 &lt; 3 &lt; 2 else 7", 7.0),
        ("double", 2.0),
    ] {
        let text = format!(
            "<xacro:property name='x' value='1'/><xacro:property name='double' value='${{2*x}}'/>
            <xacro:macro name='m' params='x'><link name='a'><inertial><mass value='${{{expression}}}'/>
            <inertia ixx='1' iyy='1' izz='1'/></inertial></link></xacro:macro><xacro:m x='2'/>"
        );
        match expand(&[("r.xacro", &text)], &[]) {
            Ok(read) => assert_eq!(read.robot.links[0].inertial.unwrap().mass, want),
            Err(fault) => assert_says(&fault, 2, "does not support"),
        }
    }
    arm(&edit(BALL, "r**2", "(1 - r**2) * -(-1)"), &[]).unwrap();
}

#[test]
fn text_from_a_macro_does_not_run_into_the_text_after_it() {
    let body = "<link name='a'/><gazebo><xacro:if value='1'>1.5</xacro:if> 2.5</gazebo>";
    let text = expand(&[("r.xacro", body)], &[]).unwrap().text;
    assert!(text.contains("1.5") && text.contains("2.5") && !text.contains("1.52.5"), "{text}");
}
