//! xacro, by ROS's own and by the built-in one, and the packages that it finds.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Outcome, Sandbox, public_file};

/// The `xacro` program of the private installation.
pub(crate) fn ros_xacro() -> PathBuf {
    let python = process_backend::installed_xacro().expect("run `harness engines install xacro`");
    python.with_file_name("xacro")
}

#[derive(Clone, Copy, PartialEq)]
enum Expander {
    Ros,
    BuiltIn,
}

impl Sandbox {
    /// The harness on a machine with no ROS, and with nothing on the PATH.
    fn bare(&self, expander: Expander) -> Command {
        let mut command = self.command();
        command.env("PATH", "").env_remove("ROS_PACKAGE_PATH").env_remove("AMENT_PREFIX_PATH");
        match expander {
            Expander::Ros => drop(ros_xacro()),
            Expander::BuiltIn => drop(command.env("HARNESS_CACHE", self.path("no-cache"))),
        }
        command
    }

    /// Expands a file to `out.urdf`.
    fn expand(&self, expander: Expander, arguments: &str) -> Outcome {
        let mut command = self.bare(expander);
        command.args(["lint", "--fix", "out.urdf"]).args(arguments.split(' '));
        command.output().unwrap().into()
    }

    fn write_robot(&self, file: &str, body: &str) {
        self.write(
            file,
            format!("<robot name='r' xmlns:xacro='http://wiki.ros.org/xacro'>\n{body}</robot>"),
        );
    }

    fn write_package(&self, folder: &str, name: &str, mass: u32) {
        self.write(
            &format!("{folder}/package.xml"),
            format!("<package><name> {name} </name></package>"),
        );
        self.write_mass(folder, mass);
    }

    fn write_mass(&self, folder: &str, mass: u32) {
        self.write_robot(
            &format!("{folder}/mass.xacro"),
            &format!("<xacro:property name='m' value='{mass}'/>"),
        );
    }
}

fn body(mass: &str) -> String {
    format!(
        "<link name='a'><inertial><mass value=\"{mass}\"/>\
         <inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/></inertial></link>"
    )
}

fn with_cases() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in [
        "joined_names.urdf.xacro",
        "yaml_no.urdf.xacro",
        "unprefixed_macro.urdf.xacro",
        "flags.yaml",
    ] {
        sandbox.write(
            name,
            fs::read(crate::support::repository("tests/data/cases").join(name)).unwrap(),
        );
    }
    sandbox.write_robot(
        "power.xacro",
        &format!("<xacro:arg name='g' default='-2'/>{}", body("${9+$(arg g)**2}")),
    );
    sandbox.write_robot(
        "name.xacro",
        &format!("<xacro:property name='a' value='1'/>{}", body("1").replace("'a'", "'l${a*2.0}'")),
    );
    sandbox
}

/// Each with what ROS's xacro makes of it.
const CASES: [(&str, &str); 4] = [
    ("joined_names.urdf.xacro", "<link name=\"fr3_base\"/>"),
    ("yaml_no.urdf.xacro", "<mass value=\"1\"/>"),
    ("power.xacro", "<mass value=\"5\"/>"),
    ("name.xacro", "name=\"l2.0\""),
];

#[test]
#[ignore = "needs ROS's xacro (harness engines install xacro)"]
fn what_the_built_in_xacro_gets_wrong_is_right_by_ros() {
    let sandbox = with_cases();
    for (file, want) in CASES {
        assert!(!sandbox.expand(Expander::Ros, file).exits(0).stderr.contains("built-in"));
        assert!(sandbox.read("out.urdf").contains(want), "{file}");
    }
}

#[test]
fn the_built_in_xacro_refuses_those_and_says_when_it_was_used() {
    let sandbox = with_cases();
    for (file, _) in CASES {
        sandbox
            .expand(Expander::BuiltIn, file)
            .exits(2)
            .complains(&["harness engines install xacro"]);
    }
    sandbox.write_robot("r.urdf.xacro", &body("${1+1}"));
    for command in [
        "lint --strict r.urdf.xacro",
        "check r.urdf.xacro --floating-base -e rapier",
        "diff r.urdf.xacro r.urdf.xacro",
        "init",
    ] {
        let outcome = Outcome::from(
            sandbox.bare(Expander::BuiltIn).args(command.split(' ')).output().unwrap(),
        );
        outcome.exits(0).complains(&["ROS's xacro was not found, so the built-in one expanded"]);
    }
    assert!(sandbox.read("reports/results.json").contains("the built-in one expanded"));
}

fn faults_are_named_and_placed(expander: Expander) {
    let sandbox = with_cases();
    let refusal = |arguments: &str, words: &[&str]| {
        drop(sandbox.expand(expander, arguments).exits(2).complains(words))
    };
    refusal("unprefixed_macro.urdf.xacro", &["xacro:3: this <macro> lacks its `xacro:` prefix"]);
    sandbox
        .write_robot("top.xacro", "<xacro:include filename='parts/part.xacro'/>\n\n<xacro:part/>");
    for (mass, words) in [
        ("${radius}", ["parts/part.xacro:3", "radius"]),
        ("$(arg size)", ["parts/part.xacro:3", "--xacro-arg size=VALUE"]),
        ("$(find gone)", ["parts/part.xacro:3", "ROS_PACKAGE_PATH"]),
        ("-1", ["top.xacro:4", "negative"]),
        ("\"", ["parts/part.xacro:3", "malformed"]),
    ] {
        let part = format!(
            "<xacro:arg name='size'/><xacro:macro name='part'>\n{}</xacro:macro>",
            body(mass)
        );
        sandbox.write_robot("parts/part.xacro", &part);
        refusal("top.xacro", &words);
    }
    ["small", "large"].iter().for_each(|kind| sandbox.write_mass(&format!("config/{kind}"), 3));
    let include = "<xacro:arg name='kind' default='none'/><xacro:include filename='config/$(arg kind)/mass.xacro'/>";
    sandbox.write_robot("kinds.xacro", &(include.to_owned() + &body("${m}")));
    refusal("kinds.xacro", &["`kind` must be given", "--xacro-arg kind=large", "`large`, `small`"]);
    refusal("kinds.xacro --xacro-arg kind=huge", &["`kind` cannot be `huge`"]);
    sandbox.expand(expander, "kinds.xacro --xacro-arg kind:=small").exits(0);
}

/// A `.urdf` that holds xacro, saved by Notepad, with a YAML file in Latin-1 beside its include.
fn files_are_read_as_they_are_written(expander: Expander) {
    let sandbox = Sandbox::new();
    let top = format!(
        "\u{feff}<!-- a -- b --><robot name='$(arg name)'>\r\n<xacro:arg name='name' default='tête'/>\
         <xacro:include filename='mes pièces/a.xacro'/>{}</robot>",
        body("${2*sizes['m']}")
    );
    sandbox.write("r.urdf", top.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    sandbox.write_robot(
        "mes pièces/a.xacro",
        "<xacro:property name='sizes' value=\"${xacro.load_yaml('a.yaml')}\" lazy_eval='false'/>",
    );
    sandbox.write(
        "mes pièces/a.yaml",
        if expander == Expander::Ros { &b"# pi\xe8ce\nm: 3"[..] } else { b"m: 3" },
    );
    // Python must not import this.
    sandbox.write("json.py", "raise SystemExit");
    sandbox.expand(expander, "r.urdf").exits(0);
    let text = sandbox.read("out.urdf");
    assert!(text.contains("name=\"tête\"") && text.contains("<mass value=\"6"), "{text}");
}

#[test]
fn the_built_in_xacro_reads_files_and_names_faults() {
    faults_are_named_and_placed(Expander::BuiltIn);
    files_are_read_as_they_are_written(Expander::BuiltIn);
}

#[test]
#[ignore = "needs ROS's xacro (harness engines install xacro)"]
fn the_xacro_of_ros_reads_files_and_names_faults() {
    faults_are_named_and_placed(Expander::Ros);
    files_are_read_as_they_are_written(Expander::Ros);
    let sandbox = Sandbox::new();
    sandbox.write_mass("parts", 7);
    let includes = "<xacro:include filename='gone.xacro' optional='true'/><xacro:include filename='parts/*.xacro' ns='p'/>";
    sandbox.write_robot("r.xacro", &(includes.to_owned() + &body("${p.m % 4}")));
    let mut on_path = sandbox.bare(Expander::BuiltIn);
    on_path
        .env("PATH", ros_xacro().parent().unwrap())
        .args(["lint", "r.xacro", "--fix", "out.urdf"]);
    Outcome::from(on_path.output().unwrap()).exits(0);
    assert!(sandbox.read("out.urdf").contains("<mass value=\"3\"/>"));
    sandbox.write_robot("released.xacro", &body("${abs(-2)}"));
    sandbox
        .expand(Expander::Ros, "released.xacro")
        .exits(0)
        .complains(&["xacro:2", "ROS cannot load this file"]);
}

#[test]
#[ignore = "needs ROS's xacro (harness engines install xacro)"]
fn the_xacro_of_ros_is_held_to_the_limits() {
    let sandbox = Sandbox::new();
    let level = |n: usize| {
        format!(
            "<xacro:macro name='m{n}'>{}</xacro:macro>",
            format!("<xacro:m{}/>", n + 1).repeat(10)
        )
    };
    for (text, words) in [
        (
            (0..20).map(level).collect::<String>() + "<xacro:macro name='m20'/><xacro:m0/>",
            "limit of 100000 elements",
        ),
        (
            "<xacro:macro name='m'><xacro:m/></xacro:macro><xacro:m/>".into(),
            "nest deeper than the limit",
        ),
        ("<xacro:include filename='r.xacro'/>".into(), "recursive"),
        (body("${'x' * 10**10}"), "limit of 128 MiB"),
        (body("${xacro.load_yaml('/dev/zero')}"), "regular file"),
    ] {
        sandbox.write_robot("r.xacro", &text);
        sandbox.expand(Expander::Ros, "r.xacro").exits(2).complains(&["r.xacro", words]);
    }
}

#[test]
fn packages_are_found_as_ros_finds_them() {
    let sandbox = Sandbox::new();
    let file = "home/clones/robot/urdf/r.xacro";
    sandbox.write_package("home/clones/robot", "robot", 0);
    sandbox.write_robot(
        file,
        &format!("<xacro:include filename='$(find parts)/mass.xacro'/>{}", body("${m}")),
    );
    let takes = |mass: u32, folder: Option<&str>| {
        let mut command = sandbox.bare(Expander::BuiltIn);
        command
            .env("ROS_PACKAGE_PATH", sandbox.path("ws/src"))
            .env("AMENT_PREFIX_PATH", sandbox.path("opt"));
        let outcome =
            Outcome::from(command.args(["lint", file, "--fix", "out.urdf"]).output().unwrap())
                .exits(0);
        assert!(sandbox.read("out.urdf").contains(&format!("<mass value=\"{mass}\"/>")), "{mass}");
        assert_eq!(
            outcome.stderr.contains("is taken from"),
            folder.is_some(),
            "{}",
            outcome.stderr
        );
        folder
            .iter()
            .for_each(|it| assert!(outcome.stderr.contains(&format!("{it}, and not from"))));
    };
    sandbox.write_mass("home/parts", 1);
    takes(1, None);
    sandbox.write_package("home/clones/Some_Vendor/description", "parts", 2);
    takes(2, Some("Some_Vendor/description"));
    sandbox.write_mass("opt/share/parts", 3);
    takes(3, Some("opt/share/parts"));
    sandbox.write_package("ws/src/a/old", "parts", 9);
    sandbox.write("ws/src/a/old/COLCON_IGNORE", "");
    sandbox.write_package("ws/src/a/b/c/d/Parts-main", "parts", 4);
    takes(4, Some("Parts-main"));
}

#[test]
fn macros_and_parts_in_a_folder_are_passed_over() {
    let sandbox = Sandbox::new();
    let include = |file: &str| format!("<xacro:include filename='{file}.urdf.xacro'/>");
    sandbox.write_robot(
        "urdf/macros.urdf.xacro",
        "<xacro:macro name='m'><link name='b'/></xacro:macro>",
    );
    sandbox.write_robot(
        "urdf/unused.urdf.xacro",
        "<xacro:property name='m' value='1'/><material name='red'/>",
    );
    sandbox.write_robot("urdf/part.urdf.xacro", &body("${mass}"));
    let whole =
        format!("<xacro:property name='mass' value='1'/>{}{}", include("macros"), include("part"));
    sandbox.write_robot("urdf/r.urdf.xacro", &whole);
    let check = ["check", "urdf", "--floating-base", "-e", "rapier"];
    sandbox.harness(check).exits(0).prints(&["1 run"]);
    sandbox.write_robot("urdf/broken.urdf.xacro", &include("gone"));
    sandbox.harness(check).exits(2).complains(&["broken.urdf.xacro:2"]);
}

/// A copy of a public package, as a repository of its own.
pub(crate) fn with_public_package(name: &str) -> Sandbox {
    let (sandbox, package) = (Sandbox::new(), public_file("ros").join(name));
    for file in walkdir::WalkDir::new(&package).into_iter().map(Result::unwrap) {
        let inside = file.path().strip_prefix(&package).unwrap().to_str().unwrap();
        file.file_type().is_file().then(|| sandbox.write(inside, fs::read(file.path()).unwrap()));
    }
    sandbox.write(".git/HEAD", "");
    sandbox
}

/// By the `xacro` program alone, with a stand-in for ROS's index of packages.
fn by_ros_alone(sandbox: &Sandbox, file: &Path, arguments: &[String]) -> String {
    let index = "def get_package_share_directory(_):\n    import os\n    return os.getcwd()\n";
    sandbox.write(".ros/ament_index_python/packages.py", index);
    let mut xacro = sandbox.program(ros_xacro());
    xacro.env("PYTHONPATH", sandbox.path(".ros")).arg(file).args(arguments).arg("name:=ur");
    Outcome::from(xacro.output().unwrap()).exits(0).stdout
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and ROS's xacro (harness engines install xacro)"]
fn each_of_the_public_robots_in_a_ros_package_goes_from_init_to_a_gate() {
    for (package, count, yaml, mass, link) in [
        (
            "Universal_Robots_ROS2_Description",
            18,
            "config/ur5e/physical_parameters.yaml",
            "forearm_mass: 2.846",
            "forearm_link",
        ),
        ("franka_description", 6, "robots/fr3/inertials.yaml", "mass: 2.9274653454", "fr3_link1"),
    ] {
        let sandbox = with_public_package(package);
        let harness = |arguments: &[&str]| {
            Outcome::from(sandbox.bare(Expander::Ros).args(arguments).output().unwrap())
        };
        assert!(!harness(&["init"]).exits(0).stderr.contains("left out"));
        harness(&[]).exits(0);
        harness(&["bless"]).exits(0);
        harness(&["--strict"]).exits(0).prints(&["No change"]);
        let runs = sandbox.results().runs;
        assert_eq!(runs.len(), count);
        for scenario in sandbox.results().scenarios {
            let kind = scenario.name.rsplit('-').next().unwrap();
            let (file, argument) = (scenario.file.unwrap(), format!("ur_type:={kind}"));
            sandbox.write(
                ".theirs.urdf",
                by_ros_alone(&sandbox, file.as_ref(), std::slice::from_ref(&argument)),
            );
            harness(&[
                "diff",
                &file,
                ".theirs.urdf",
                "--tolerance",
                "1e-12",
                "--xacro-arg",
                &argument,
            ])
            .exits(0);
        }
        sandbox.edit(yaml, mass, &mass.replace("2.", "3."));
        harness(&[]).exits(1).prints(&[link, "mass"]);
    }
}
