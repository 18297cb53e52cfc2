//! MJCF and SDF in every command, and in each engine's own importer for them.

use approx::assert_relative_eq;
use harness::results::Verdict;

use crate::support::{Outcome, Sandbox, causes, column, public_file, repository};

const DAMPING: &str = r#"damping="0.2""#;
const TIE: &str = "<equality><joint joint1='elbow' joint2='shoulder' polycoef='0 0.5 0 0 0'/></equality></mujoco>";
const TENDON: &str = "<tendon><fixed name='t'><joint joint='elbow' coef='1'/><joint joint='shoulder' coef='0.5'/></fixed></tendon>";

/// With `arm.xml` or `arm.sdf`, after some edits.
fn with_arm(file: &str, edits: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(file, std::fs::read(repository("tests/data/formats").join(file)).unwrap());
    edits.iter().for_each(|(old, new)| sandbox.edit(file, old, new));
    sandbox
}

/// The distinct causes of a check of the arm, in the order of their names. A pass has none.
#[track_caller]
fn found(sandbox: &Sandbox, file: &str, engine: &str, more: &[&str]) -> Vec<&'static str> {
    let arguments = [&["check", file, "--engine", engine], more].concat();
    let outcome = if engine.starts_with("gazebo") {
        sandbox.offline(&arguments)
    } else {
        sandbox.harness(arguments)
    };
    let mut causes = causes(&sandbox.run("arm", engine));
    outcome.exits(i32::from(!causes.is_empty()));
    causes.sort_unstable();
    causes.dedup();
    causes
}

const NONE: [&str; 0] = [];

#[test]
fn a_scenario_takes_either_format_and_they_move_alike() {
    let sandbox = with_arm("arm.xml", &[]);
    sandbox.write("arm.sdf", with_arm("arm.sdf", &[]).read("arm.sdf"));
    let swing = |file: &str, joint: &str| {
        sandbox.write(
            "s.toml",
            format!(
                "duration = 0.5\ntimestep = 0.001\n[robot]\nfile = '{file}'\nwithout = ['servos']"
            ),
        );
        sandbox.harness(["run", "s.toml"]).exits(0);
        column(
            &sandbox.harness(["simulate", "s.toml"]).exits(0).stdout,
            &format!("{joint}.position"),
        )
    };
    let (in_mjcf, in_sdf) = (swing("arm.xml", "elbow"), swing("arm.sdf", "j2"));
    assert_relative_eq!(in_mjcf[0], 20_f64.to_radians());
    assert!(in_sdf[500].abs() > 0.01);
    assert_relative_eq!(in_mjcf[500] - in_mjcf[0], in_sdf[500], epsilon = 1e-9);
}

#[test]
fn a_folder_holds_robots_of_every_format_and_other_xml() {
    let sandbox = with_arm("arm.xml", &[]);
    sandbox.write("arm.sdf", with_arm("arm.sdf", &[]).read("arm.sdf"));
    sandbox.copy(&["urdf/pendulum.urdf"]);
    sandbox.write("package.xml", "<package><name>arm</name></package>");
    sandbox.write("broken.xml", "<launch>");
    sandbox.write("assets.xml", "<mujoco><asset/></mujoco>");
    sandbox.harness(["check", ".", "--engine", "rapier"]).exits(0).prints(&["3 runs: 3 passed"]);
    sandbox.harness(["lint", "."]).exits(0);
    sandbox.harness(["init", "--engine", "rapier"]).exits(0);
    sandbox.harness(["run"]).exits(0).prints(&["arm.xml", "arm.sdf"]);
    sandbox.harness(["bless"]).exits(0);
    sandbox.edit("arm.xml", r#"kp="20""#, r#"kp="21""#);
    sandbox.harness(["run", "--strict"]).exits(1).prints(&["kp"]);
}

#[test]
fn a_finding_names_the_included_file() {
    let sandbox = with_arm("arm.xml", &[]);
    sandbox.write("scene.xml", "<mujoco><include file='arm.xml'/></mujoco>");
    let mut check = sandbox.command();
    check.env("GITHUB_ACTIONS", "true").args(["check", "scene.xml", "--engine", "rapier:stock"]);
    Outcome::from(check.output().unwrap()).exits(1).prints(&["::error file=arm.xml,line=16,"]);
}

#[test]
fn stock_is_unsupported_without_an_importer_or_a_free_root() {
    let stock = |file: &str, edits: &[_], more: &[&str]| {
        with_arm(file, edits).harness([&["check", file, "--engine", "rapier:stock"], more].concat())
    };
    stock("arm.sdf", &[], &[]).exits(3).prints(&["no importer for SDF"]);
    stock("arm.xml", &[], &["--floating-base"]).exits(2).prints(&["holds the robot to the world"]);
    let stand = ("<worldbody>", "<worldbody><body><geom size='0.1'/></body>");
    stock("arm.xml", &[stand], &["--floating-base"]).exits(3).prints(&["<freejoint/>"]);
}

#[test]
fn rapiers_importer_is_found_out_and_each_remedy_works() {
    let no_ref = (r#" ref="20""#, "");
    let full = format!("{DAMPING} armature='0.1' stiffness='3' frictionloss='0.5'");
    let sandbox =
        with_arm("arm.xml", &[no_ref, (DAMPING, &full), ("euler=", "gravcomp='1' euler=")]);
    assert_eq!(found(&sandbox, "arm.xml", "rapier:stock", &[]), NONE);
    assert_eq!(
        found(&sandbox, "arm.xml", "rapier:stock", &["--without", "armature,springs,servos"]),
        NONE
    );
    for (edits, cause) in [
        (&[][..], "servo"),
        (&[no_ref, (DAMPING, "")], "damping"),
        (&[no_ref, ("</mujoco>", TIE)], "coupling"),
        (&[no_ref, ("<position name", "<motor ctrlrange='-5 5' name")], "effort"),
    ] {
        let sandbox = with_arm("arm.xml", edits);
        assert_eq!(found(&sandbox, "arm.xml", "rapier:stock", &[]), [cause]);
        assert_eq!(found(&sandbox, "arm.xml", &format!("rapier:stock,fix={cause}"), &[]), NONE);
    }
}

/// No candidate of the fit has a coupling that the file lacks.
#[test]
fn a_tie_that_the_importer_makes_up_gets_no_invented_cause() {
    let sandbox =
        with_arm("arm.xml", &[(r#" ref="20""#, ""), ("</mujoco>", &format!("{TENDON}</mujoco>"))]);
    assert_eq!(found(&sandbox, "arm.xml", "rapier:stock", &[]), ["unexplained"]);
    assert!(sandbox.run("arm", "rapier:stock").findings[0].fix.contains("fix=coupling"));
    assert_eq!(found(&sandbox, "arm.xml", "rapier:stock,fix=coupling", &[]), NONE);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn mujoco_runs_general_actuators_and_the_files_own_integrator() {
    let general = format!(
        "{TENDON}<option integrator='RK4'/><keyframe><key ctrl='0 0 0'/></keyframe>\
         <actuator><general tendon='t' gainprm='4' biastype='affine' biasprm='0.5 -4 -0.3' forcerange='-3 5'/></actuator></mujoco>"
    );
    // What the default class gives must not reach the actuators that the adapter adds.
    let default = format!("{DAMPING}/><motor gear='2' forcerange='-30 30'");
    for edits in [&[("</mujoco>", &*general)][..], &[("</mujoco>", &*general), (DAMPING, &default)]]
    {
        let sandbox = with_arm("arm.xml", edits);
        for engine in ["mujoco", "mujoco:stock"] {
            assert_eq!(found(&sandbox, "arm.xml", engine, &[]), NONE);
        }
        assert!(sandbox.run("arm", "mujoco:stock").metrics["order"] > 1.5);
        assert_eq!(
            found(&sandbox, "arm.xml", "mujoco:stock", &["--without", "general-actuators"]),
            NONE
        );
        assert_eq!(
            found(
                &sandbox,
                "arm.xml",
                "mujoco:stock",
                &["--without", "general-actuators", "--servo", "30,1"]
            ),
            NONE
        );
    }
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn mujoco_takes_one_free_body_of_a_scene_whose_assets_are_absent() {
    let scene = "<asset><mesh file='a.stl'/><texture type='2d' file='b.png'/><material name='m' texture='b'/></asset>\
        <worldbody><body name='ball'><freejoint/><geom size='0.1'/></body></worldbody><worldbody>";
    let shape = "<freejoint/><geom name='g' type='mesh' mesh='a' material='m'/><body>\
        <inertial pos='0 0 0' mass='1' diaginertia='1 1 1'/></body>";
    let sandbox = with_arm(
        "arm.xml",
        &[
            ("<worldbody>", scene),
            (r#"<joint name="shoulder" type="hinge" axis="0 1 0" range="-90 90"/>"#, shape),
            (r#"<position name="shoulder" class="servo" joint="shoulder"/>"#, ""),
        ],
    );
    for more in [&["--model", "upper"][..], &["--model", "upper", "--fixed-base"]] {
        assert_eq!(found(&sandbox, "arm.xml", "mujoco:stock", more), NONE);
        assert!(
            sandbox.run("arm", "mujoco:stock").notes.iter().any(|it| it.contains("tetrahedron"))
        );
    }
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and MuJoCo (`harness engines install mujoco`)"]
fn a_bare_script_confirms_the_verdicts_on_public_robots() {
    let (sandbox, go2) = (Sandbox::new(), public_file("go2.xml"));
    let engines = ["mujoco", "mujoco:stock", "rapier"];
    let mut check = sandbox.command();
    check.arg("check").arg(&go2).args(engines.map(|engine| format!("--engine={engine}")));
    Outcome::from(check.output().unwrap()).exits(1);
    let tables = engines.map(|it| {
        sandbox.path(&format!("reports/trajectories/go2/released/{}.csv", it.replace(':', "+")))
    });
    let printed = sandbox.bare_script("mujoco", "mujoco_replay", &[&[go2][..], &tables].concat());
    println!("{printed}");
    for (engine, line) in engines.into_iter().zip(printed.lines()) {
        let errors: Vec<f64> = line.split(' ').map(|it| it.parse().unwrap()).collect();
        let (run, is_stock) = (sandbox.run("go2", engine), engine == "mujoco:stock");
        let angle = run
            .checks
            .iter()
            .find(|it| it.name == "angle" && it.motion.as_deref() == Some("released"))
            .unwrap();
        assert_relative_eq!(errors[1], angle.value.unwrap(), max_relative = 0.05);
        assert_eq!((errors[0] < 1e-12, errors[1] > angle.tolerance), (is_stock, is_stock));
        assert_eq!(causes(&run), if is_stock { vec!["friction"] } else { vec![] });
    }
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn drakes_importers_are_found_out() {
    Sandbox::new().bare_script("drake", "drake_importers", &[]);
    let stock = |file, edits: &[_]| found(&with_arm(file, edits), file, "drake:stock", &[]);
    let (no_kv, sprung) = ((r#" kv="1""#, ""), format!("{DAMPING} stiffness='3'"));
    assert_eq!(stock("arm.xml", &[no_kv]), NONE);
    assert_eq!(stock("arm.xml", &[]), ["servo"]);
    assert_eq!(stock("arm.xml", &[no_kv, (DAMPING, &sprung)]), ["spring"]);
    assert_eq!(stock("arm.xml", &[no_kv, ("</mujoco>", TIE)]), ["coupling"]);
    assert_eq!(
        stock("arm.sdf", &[("<damping>", "<spring_stiffness>3</spring_stiffness><damping>")]),
        NONE
    );
    assert_eq!(
        stock("arm.sdf", &[("<damping>", "<friction>0.5</friction><damping>")]),
        ["friction"]
    );
}

/// Drake turns eight of its axes by 90°, which the fit cannot reach.
#[test]
#[ignore = "needs HARNESS_ROBOTS and Drake (`harness engines install drake`)"]
fn drake_gets_no_invented_cause_on_public_robots() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.xml", std::fs::read(public_file("go2.xml")).unwrap());
    let engine = "drake:stock,fix=friction";
    let causes = found(&sandbox, "arm.xml", engine, &[]);
    assert!(causes.contains(&"unexplained") && !causes.contains(&"inertia"), "{causes:?}");
    sandbox.edit("arm.xml", r#""hip">"#, r#""hip"><joint/>"#);
    for class in ["abduction", "hip", "front_hip", "back_hip"] {
        sandbox.edit(
            "arm.xml",
            &format!(r#"<default class="{class}">"#),
            &format!(r#"<default class="{class}"><motor/>"#),
        );
    }
    assert_eq!(found(&sandbox, "arm.xml", engine, &[]), NONE);
}

/// Two boxes on a hinge, whose inertias are those of their shapes.
fn with_free_boxes() -> Sandbox {
    let link = |name: &str, pose: &str| {
        let inertia =
            "<mass>12</mass><inertia><ixx>0.13</ixx><iyy>0.1</iyy><izz>0.05</izz></inertia>";
        let (place, shape) = (
            "<pose>0.1 0 0 0 0 0.2</pose>",
            "<geometry><box><size>.1 .2 .3</size></box></geometry>",
        );
        format!(
            "<link name='{name}'><pose>{pose}</pose><inertial>{place}{inertia}</inertial><collision name='c'>{place}{shape}</collision></link>"
        )
    };
    let limit = "<limit><lower>-1</lower><upper>1</upper></limit>";
    let joint = format!(
        "<joint name='j' type='revolute'><parent>a</parent><child>b</child><axis><xyz>0 1 0</xyz>{limit}</axis></joint>"
    );
    let (sandbox, links) =
        (Sandbox::new(), link("a", "0.1 0 0 0 0.4 0") + &link("b", "0.5 0 0 0 0 0"));
    sandbox.write("arm.sdf", format!("<sdf version='1.6'><model name='m'><pose>1 2 3 0.3 0 0</pose>{links}{joint}</model></sdf>"));
    sandbox
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn pybullets_importers_are_found_out() {
    Sandbox::new().bare_script("pybullet", "pybullet_importers", &[]);
    let sandbox = with_free_boxes();
    let ball = "<geom type='sphere' size='0.1'/>";
    let arm = format!(
        "<body name='b' pos='0.3 0 0'><joint name='j' type='hinge' axis='0 1 0' range='-9 9'/>{ball}</body>"
    );
    sandbox.write("arm.xml", format!("<mujoco><worldbody><body name='a' pos='0 0 1'><joint type='free'/>{ball}{arm}</body></worldbody></mujoco>"));
    for (file, more) in ["arm.sdf", "arm.xml"]
        .into_iter()
        .flat_map(|file| [(file, &[][..]), (file, &["--fixed-base"])])
    {
        assert_eq!(found(&sandbox, file, "pybullet:stock", more), ["damping"]);
        assert_eq!(found(&sandbox, file, "pybullet:stock,fix=damping", more), NONE);
    }
    sandbox.edit("arm.xml", "type='hinge' ", "");
    sandbox
        .harness(["check", "arm.xml", "--engine", "pybullet:stock"])
        .prints(&["makes no joint `j`"]);
    assert_eq!(sandbox.run("arm", "pybullet:stock").verdict, Verdict::Unsupported);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn gazebo_takes_sdf_that_is_held_free_or_nested() {
    let sprung =
        ("<damping>", "<spring_stiffness>3</spring_stiffness><friction>0</friction><damping>");
    assert_eq!(found(&with_arm("arm.sdf", &[sprung]), "arm.sdf", "gazebo:stock", &[]), NONE);
    let sandbox = with_free_boxes();
    assert_eq!(found(&sandbox, "arm.sdf", "gazebo:stock", &["--fixed-base"]), NONE);
    sandbox.write("boxes.sdf", sandbox.read("arm.sdf"));
    let weld = "<joint name='w' type='fixed'><parent>base</parent><child>m::a</child></joint>";
    sandbox.write("arm.sdf", format!("<sdf version='1.9'><model name='r'><link name='base'/><include><uri>boxes.sdf</uri></include>{weld}</model></sdf>"));
    assert_eq!(found(&sandbox, "arm.sdf", "gazebo:stock", &[]), NONE);

    let mut script = sandbox.isolated(process_backend::install("gazebo", &mut |_| ()).unwrap());
    script.arg("-B").arg(repository("tests/data/engines/gazebo_nested.py"));
    Outcome::from(script.env("HOME", sandbox.path("")).output().unwrap()).exits(0);
}
