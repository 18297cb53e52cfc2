use std::f64::consts::{FRAC_PI_2, PI};
use std::path::Path;

use approx::assert_relative_eq;
use model::{Scenario, Subject, TorqueLaw};
use nalgebra::{Vector2, Vector3};

use crate::support::*;

const THROWN: &str = "velocity_deg = 180
effort = [[0, 1], [0.5, 2]]
damping = 0
[robot.floating_base]
position = [1, 2, 3]
rpy_deg = [0, 0, 90]
velocity = [4, 5, 6]
angular_velocity = [7, 8, 9]
force = [[0, 1, 0, 0], [0.25, 0, 2, 0], [0.5, 0, 0, 3]]
torque = [0, 0, 4]
[tolerance]
position = 0.1
velocity = 0.2
energy = 0.3
energy_joules = 0.4
";

const SAILING: &str = "torque_law = 'cross_product'
[boat.initial]
position = [1, 2]
heading_deg = 90
velocity = [3, 4]
yaw_rate = 0.5
[boat.inputs]
wind = [[0, 1, 2], [0.5, 3, 4]]
current = [5, 6]
sail_deg = [[0, 200], [0.25, 210]]
";

#[test]
fn a_robot_scenario_gives_what_it_says() {
    let read = scenario(format!("format = 1\n{SWING}{THROWN}")).unwrap();
    assert_eq!((read.name.as_str(), read.clock.steps(), read.warnings.len()), ("s", 1000, 0));
    let model::Tolerance { position, velocity, energy, energy_joules } = read.tolerance;
    assert_eq!([position, velocity, energy, energy_joules], [0.1, 0.2, 0.3, 0.4].map(Some));
    let robot = robot_of(&read);
    assert_eq!(robot.gravity, Vector3::new(0.0, 0.0, -9.81));
    assert_eq!(robot.urdf.robot.joints[0].damping, 0.0);
    let half = 0.5_f64.sqrt();
    let want = [1.0, 2.0, 3.0, half, 0.0, 0.0, half, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 0.5, PI];
    assert_relative_eq!(robot.initial.values().collect::<Vec<_>>()[..], want[..]);
    let rows: Vec<_> = (robot.inputs.rows().iter())
        .map(|(time, it)| {
            (*time, it.efforts[0], it.base_wrench.force.sum(), it.base_wrench.torque.z)
        })
        .collect();
    assert_eq!(rows, [(0.0, 1.0, 1.0, 4.0), (0.25, 1.0, 2.0, 4.0), (0.5, 2.0, 3.0, 4.0)]);
}

#[test]
fn a_boat_scenario_gives_what_it_says() {
    let tensor = edit(BOAT, "= 500.0", "= [[1, 0, 0], [0, 2, 0], [0, 0, 300]]");
    let read = scenario(format!("{tensor}{SAILING}")).unwrap();
    let boat = boat_of(&read);
    assert_eq!(read.warnings, []);
    assert_eq!((boat.parameters.inertia, boat.parameters.timestep), (300.0, 0.01));
    assert_eq!(boat.torque_law, TorqueLaw::CrossProduct);
    assert_eq!((boat.initial.heading, boat.initial.yaw_rate), (FRAC_PI_2, 0.5));
    assert_eq!(
        [boat.initial.position, boat.initial.velocity],
        [[1.0, 2.0], [3.0, 4.0]].map(Vector2::from)
    );
    let at = boat.inputs.at(0.3);
    assert_eq!([at.wind, at.current], [[1.0, 2.0], [5.0, 6.0]].map(Vector2::from));
    assert_eq!((at.sail_deg, at.rudder_deg, boat.inputs.at(0.5).wind.x), (210.0, 180.0, 3.0));
}

#[test]
fn any_encoding_and_line_ending_gives_the_same_scenario() {
    let text = format!("description = 'Lâché à 60°'\n{SWING}{THROWN}");
    let written = |bytes: &[u8]| scenario(bytes).unwrap().to_toml(Path::new("arm.urdf"));
    saved_forms(&text).iter().for_each(|form| assert_eq!(written(form), written(text.as_bytes())));
    let files = Memory::new().with("mes robots/é.urdf", ARM);
    files.scenario(edit(SWING, "\"arm.urdf\"", r"'mes robots\é.urdf'")).unwrap();
}

#[test]
fn a_bad_robot_scenario_is_refused_with_its_line_and_a_fix() {
    for (from, to, line, words) in [
        ("duration", "format = 2\nnew_key = 1\nduration", Some(1), "newer"),
        ("duration", "duraton", Some(1), "did you mean `duration`?"),
        ("duration = 1.0\n", "", None, "add `duration`"),
        ("1.0", "0", Some(1), "`duration` must be positive"),
        ("1.0", "nan", Some(1), "finite"),
        ("1.0", "1e-4", Some(1), "less than one timestep"),
        ("1.0", "'1.0'", Some(1), "without quotes"),
        ("1.0", "1,5", Some(1), "decimal point"),
        ("1.0", "1 s", Some(1), "without units"),
        ("0.001", "-0.001", Some(2), "`timestep` must be positive"),
        ("0.001", ".001", Some(2), "both sides"),
        ("timestep", "duration", Some(2), "once"),
        ("[robot]", "gravity = -9.81\n[robot]", Some(3), "list of 3"),
        ("[robot]", "[tolerence]\n[robot]", Some(3), "did you mean `tolerance`?"),
        ("[robot]\nurdf = \"arm.urdf\"", "", Some(4), "`robot` has no `urdf`"),
        ("urdf = \"arm.urdf\"", "", Some(3), "add `file"),
        ("arm.urdf", "gone.urdf", Some(4), "no such file"),
        ("arm.urdf", r"C:\my\arm.urdf", Some(4), "single quotes"),
        ("\"arm.urdf\"", "“arm.urdf”", Some(4), "ASCII"),
        ("hinge", "hinje", Some(5), "did you mean `hinge`?"),
        ("hinge", "shoulder", Some(5), "the joints that move are `hinge`"),
        ("position", "postion", Some(6), "`robot.joints.hinge.postion` is not a known key"),
        ("position = 0.5", "position = 0.5\nposition_deg = 30", Some(7), "keep one"),
        ("position = 0.5", "damping = -1", Some(6), "negative"),
        ("position = 0.5", "position = {a = 1}", Some(6), "a number"),
        ("position = 0.5", "effort = [0, 1]", Some(6), "[[time, value], ...]"),
        ("position = 0.5", "effort = []", Some(6), "[[time, value], ...]"),
        ("position = 0.5", "effort = [[0.5, 1]]", Some(6), "time 0"),
        ("position = 0.5", "effort = [\n[0, 1],\n[2, 1],\n[1, 1]]", Some(9), "not sorted"),
        ("position = 0.5", "effort = [\n[0, 1],\n[1, inf]]", Some(8), "finite"),
        ("position = 0.5", "effort = [\n[0, 1],\n[1, 2, 3]]", Some(8), "list of 3"),
        ("position = 0.5", "[tolerance]\nenergy = 0", Some(7), "must be positive"),
        ("position = 0.5", "[tolerance]\nmodel = -1e-4", Some(7), "must be positive"),
        ("position = 0.5", "[tolerance]\nmodel = 1", Some(7), "under 1"),
    ] {
        assert_says(&scenario(edit(SWING, from, to)).unwrap_err(), line, words);
    }
    assert_says(&scenario(ARM).unwrap_err(), None, "XML");
    assert_says(&scenario("duration = 1\ntimestep = 1").unwrap_err(), None, "[robot]");
    let both = format!("{BOAT}[robot]\nurdf = 'arm.urdf'");
    assert_says(&scenario(both).unwrap_err(), None, "both");
}

#[test]
fn a_scenario_must_fit_its_robot() {
    let refusal = |kind, text: &str| {
        Memory::new().with("arm.urdf", edit(ARM, "revolute", kind)).scenario(text).unwrap_err()
    };
    assert_says(&refusal("prismatic", &edit(SWING, "position", "position_deg")), 6, "prismatic");
    assert_says(&refusal("fixed", SWING), 5, "fixed joint");
    assert_says(&refusal("fixed", SWING.split("[robot.j").next().unwrap()), 4, "floating_base");
    let in_urdf = refusal("planar", SWING);
    assert_says(&in_urdf, 10, "planar");
    assert_eq!(in_urdf.file.unwrap(), Path::new("arm.urdf"));
}

#[test]
fn a_bad_boat_is_refused_with_its_line_and_a_fix() {
    for (from, to, line, words) in [
        ("1500.0", "0", 4, "`boat.mass` must be positive"),
        ("= 500.0", "= -1", 5, "positive"),
        ("= 500.0", "= [1, 2, 3]", 5, "3 rows of 3"),
        ("= 500.0", "= [[1, 2, 0], [0, 1, 0], [0, 0, 1]]", 5, "symmetric"),
        ("= 500.0", "= [[1, 0, 0], [0, 1, 0], [0, 0, 0]]", 5, "yaw axis"),
        ("1.225", "-1", 6, "negative"),
        ("lift.csv", "gone.csv", 8, "no such file"),
        ("[180, 0.12]", "\n[0, 0.12]", 10, "`boat.sail_drag_coeffs` is not sorted"),
        ("[[0, 20.0]]", "[[0, -20.0]]", 10, "negative"),
        ("[[0, 20.0]]", "20.0", 10, "[[angle_deg, value], ...]"),
        ("rudder_dist = 1.0", "", 3, "`rudder_dist`"),
        ("sail_dist", "torque_law = 'cross'\nsail_dist", 13, "did you mean `cross_product`?"),
        ("rudder_dist = 1.0", "rudder_dist = 1\n[boat.inputs]\nsail = 3", 16, "`sail_deg`"),
    ] {
        assert_says(&scenario(edit(BOAT, from, to)).unwrap_err(), line, words);
    }
}

#[test]
fn doubtful_scenarios_warn() {
    let rounded = edit(SWING, "1.0", "1.0006");
    assert_eq!(scenario(&rounded).unwrap().clock.steps(), 1001);
    for (text, line, words) in [
        (rounded, 1, "rounded to 1.001 s"),
        (format!("gravity = [0, 0, 1]\n{BOAT}"), 1, "no effect"),
        (edit(BOAT, "[180, 0.12]", "[360, 0.12]"), 9, "never looked up"),
        (edit(BOAT, "0.12]", "-0.12]"), 9, "negative"),
        (edit(BOAT, "= 500.0", "= [[9, 0, 1], [0, 9, 0], [1, 0, 9]]"), 5, "couples"),
    ] {
        let warnings = scenario(text).unwrap().warnings;
        assert_eq!(warnings.len(), 1, "{words}");
        assert_says(&warnings[0], line, words);
    }
}

fn assert_same_motion(got: &Scenario, want: &Scenario) {
    assert_eq!(
        (&got.description, got.clock, got.tolerance),
        (&want.description, want.clock, want.tolerance)
    );
    match &want.subject {
        Subject::Boat(want) => assert_eq!(format!("{:?}", boat_of(got)), format!("{want:?}")),
        Subject::Robot(want) => {
            let got = robot_of(got);
            assert_eq!(
                (&got.urdf.text, got.gravity, &got.inputs),
                (&want.urdf.text, want.gravity, &want.inputs)
            );
            assert_eq!(got.urdf.xacro_args, want.urdf.xacro_args);
            let [got, want] = [got, want].map(|it| it.initial.values().collect::<Vec<_>>());
            assert_relative_eq!(got[..], want[..], epsilon = 1e-15);
        }
    }
}

#[test]
fn a_written_scenario_reads_back_to_the_same_motion() {
    let awkward = edit(ARM, "hinge", "a.b &quot;c&quot; ]");
    let files = || Memory::new().with("arm.urdf", &awkward);
    let robot = edit(SWING, "hinge", r#"'a.b "c" ]'"#);
    let robot = edit(&robot, "[robot]", "[robot]\nxacro_args = { n = 2, on = true, 'a b' = 'c' }");
    for text in
        [format!("description = \"\\\"a\\\"\\nb\"\n{robot}{THROWN}"), format!("{BOAT}{SAILING}")]
    {
        let want = files().scenario(text).unwrap();
        assert_same_motion(&files().scenario(want.to_toml(Path::new("arm.urdf"))).unwrap(), &want);
    }
    for path in files_in(&project().join("scenarios"), "toml") {
        // The released type cannot hold springs, servos or mimic joints.
        let whole = model::scenario::Scenario::read(&path).unwrap();
        if whole.robot().is_some_and(|robot| robot.mechanism.features().next().is_some()) {
            continue;
        }
        let want = Scenario::read(&path).unwrap();
        let file = if let Subject::Robot(robot) = &want.subject { &robot.urdf.path } else { &path };
        let files = Memory::new().with("arm.urdf", std::fs::read(file).unwrap());
        assert_same_motion(&files.scenario(want.to_toml(Path::new("arm.urdf"))).unwrap(), &want);
        assert_eq!(want.warnings, []);
    }
}

#[test]
fn a_written_scenario_leaves_the_urdfs_damping_to_the_urdf() {
    assert!(!scenario(SWING).unwrap().to_toml(Path::new("arm.urdf")).contains("damping"));
}

#[test]
fn the_manual_has_every_key_of_the_schema() {
    let manual = std::fs::read_to_string(project().join("docs/scenarios.md")).unwrap();
    let schema = model::scenario_schema().to_value();
    assert_eq!(schema["required"], serde_json::json!(["duration", "timestep"]));
    let tables = schema["$defs"].as_object().unwrap().values().chain([&schema]);
    for table in tables.filter(|table| table["type"] == "object") {
        assert_eq!(table["additionalProperties"], false);
        for (key, about) in table["properties"].as_object().unwrap() {
            assert!(about["description"].is_string(), "{key}");
            assert!(
                manual.contains(&format!("`{key}`")) || manual.contains(&format!("{key}]")),
                "{key}"
            );
        }
    }
}

#[test]
fn the_manuals_examples_are_read() {
    let manual = std::fs::read_to_string(project().join("docs/scenarios.md")).unwrap();
    let examples: Vec<_> =
        manual.split("```toml").skip(1).filter_map(|it| it.split("```").next()).collect();
    assert_eq!(examples.len(), 3);
    for example in examples {
        let pendulum = std::fs::read(project().join("urdf/pendulum.urdf")).unwrap();
        let files = Memory::new().with("../urdf/pendulum.urdf", pendulum).with("s.toml", example);
        let read = model::scenario::Scenario::read_with(Path::new("s.toml"), &files).unwrap();
        assert_eq!(read.warnings, []);
    }
}
