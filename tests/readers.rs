//! The readers of MJCF and SDF, held to MuJoCo's compiler and to SDFormat in Drake.
//!
//! For a longer search, set `GENERATED_FILES`.

use std::path::{Path, PathBuf};

use analytic::multibody::Dynamics;
use model::{Disk, Input, ReadOptions, RobotFile};
use serde::Deserialize;

use crate::support::{Sandbox, public_file};

/// What an engine makes of a file, as a bare script prints it.
#[derive(Deserialize)]
struct Compiled {
    path: PathBuf,
    refusal: Option<String>,
    #[serde(default)]
    gravity: [f64; 3],
    #[serde(default)]
    joints: Vec<CompiledJoint>,
    #[serde(default)]
    samples: Vec<Sample>,
}

#[derive(Deserialize)]
struct CompiledJoint {
    name: String,
    friction: Option<f64>,
    range: Option<[f64; 2]>,
    start: f64,
}

#[derive(Deserialize)]
struct Sample {
    state: Vec<f64>,
    controls: Vec<f64>,
    accelerations: Vec<f64>,
}

fn compile(sandbox: &Sandbox, engine: &str, files: &[PathBuf]) -> Vec<Compiled> {
    let printed = sandbox.bare_script(engine, &format!("{engine}_accelerations"), files);
    printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The largest error of an acceleration, as a share of the largest one, or what else differs.
fn compare(compiled: &Compiled, path: &Path) -> Result<f64, String> {
    let robot = RobotFile::read(path).map_err(|refusal| refusal.to_string())?;
    let joints = robot.mechanism.joints();
    if joints.len() != compiled.joints.len() {
        return Err(format!("{} joints, not {}", joints.len(), compiled.joints.len()));
    }
    let near = |own: f64, theirs: f64| (own - theirs).abs() <= 1e-12 * theirs.abs().max(1.0);
    let mut places = Vec::new();
    for own in joints {
        let place =
            compiled.joints.iter().position(|it| own.name.rsplit("::").next() == Some(&it.name));
        let theirs =
            &compiled.joints[*places.push_mut(place.ok_or(format!("no joint {}", own.name))?)];
        let ranges = [own.range(), theirs.range].map(|it| it.unwrap_or([-1e9, 1e9]));
        if !(near(own.friction, theirs.friction.unwrap_or(own.friction))
            && near(own.initial_position, theirs.start)
            && (0..2).all(|end| near(ranges[0][end], ranges[1][end])))
        {
            return Err(format!("the friction, start or range of {}", own.name));
        }
    }
    let mechanism = robot.without_friction().map_err(|it| it.to_string())?.mechanism;
    let (mut dynamics, mut largest) = (Dynamics::of(&mechanism), 0_f64);
    // The base comes first in each, and then one or two values for each joint.
    let reordered = |values: &[f64], lists: usize| -> Vec<f64> {
        let (base, joints) = values.split_at(values.len() - lists * places.len());
        let joints =
            joints.chunks(places.len().max(1)).flat_map(|list| places.iter().map(|&at| list[at]));
        base.iter().copied().chain(joints).collect()
    };
    for sample in &compiled.samples {
        let mut state = mechanism.coordinates().zero_state();
        state.set_from_row(&reordered(&sample.state, 2));
        mechanism.couple(&mut state);
        let (efforts, targets) = mechanism.drives_for(&sample.controls);
        dynamics.aim(&targets);
        let input = Input { efforts, ..Input::zero(0) };
        let own = dynamics
            .forward(&compiled.gravity.into(), &state, &input)
            .map_err(|it| it.to_string())?;
        let theirs = reordered(&sample.accelerations, 1);
        let size = theirs.iter().fold(1_f64, |size, it| size.max(it.abs()));
        let errors = own.iter().zip(&theirs).map(|(own, theirs)| (own - theirs).abs() / size);
        largest = errors.chain([largest]).max_by(f64::total_cmp).unwrap();
    }
    if largest <= 1e-9 { Ok(largest) } else { Err(format!("accelerations differ by {largest:e}")) }
}

/// Gives how many both took.
fn agree(all: &[Compiled]) -> usize {
    let taken: Vec<_> = all.iter().filter(|it| it.refusal.is_none()).collect();
    let (mut faults, mut agreed, mut largest) = (Vec::new(), 0, 0_f64);
    for compiled in &taken {
        match compare(compiled, &compiled.path) {
            Ok(error) => (agreed, largest) = (agreed + 1, largest.max(error)),
            // MuJoCo's is a numerical approximation, so it is refused.
            Err(fault) if fault.contains("`shellinertia` of an ellipsoid") => {}
            Err(fault) => faults.push(format!("{}: {fault}", compiled.path.display())),
        }
    }
    println!("{agreed} of the {} files that it takes, within {largest:.1e}", taken.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    agreed
}

fn generated_files_agree(engine: &str, format: &str, ending: &str) {
    let count = std::env::var("GENERATED_FILES").map_or(400, |count| count.parse().unwrap());
    let sandbox = Sandbox::new();
    sandbox.bare_script(
        engine,
        &format!("{format}_generator"),
        &[".".into(), "0".into(), count.to_string().into()],
    );
    let files: Vec<_> = (0..count).map(|seed| sandbox.path(&format!("{seed}.{ending}"))).collect();
    let taken = agree(&compile(&sandbox, engine, &files));
    assert!(2 * taken > count, "only {taken} were compared");
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn generated_mjcf_agrees_with_mujoco() {
    generated_files_agree("mujoco", "mjcf", "xml");
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn generated_sdf_agrees_with_drake() {
    generated_files_agree("drake", "sdf", "sdf");
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and MuJoCo (`harness engines install mujoco`)"]
fn mjcf_of_public_robots_agrees_with_mujoco() {
    let names = ["go2", "gym_hopper", "gym_humanoid", "h1", "iiwa14", "panda", "so101_old_calib"];
    let files = names.map(|name| public_file(&format!("{name}.xml")));
    assert_eq!(agree(&compile(&Sandbox::new(), "mujoco", &files)), names.len());
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and Drake (`harness engines install drake`)"]
fn sdf_of_public_robots_agrees_with_drake() {
    let (sandbox, mut files) =
        (Sandbox::new(), ["double_pendulum.sdf", "iiwa14.sdf"].map(public_file).to_vec());
    // This world has two models, and the script takes one.
    for model in ["pendulum", "pendulum2"] {
        let mut options = ReadOptions::default();
        options.model = Some(model.into());
        let alone =
            RobotFile::read_with(&public_file("auto_inertia_pendulum.sdf"), &options, &Disk)
                .unwrap();
        sandbox.write(&format!("{model}.sdf"), alone.text);
        files.push(sandbox.path(&format!("{model}.sdf")));
    }
    assert_eq!(agree(&compile(&sandbox, "drake", &files)), files.len());
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn the_comparison_notices_a_millionth_of_a_mass() {
    let sandbox = Sandbox::new();
    sandbox.copy(&["tests/data/formats/arm.xml"]);
    let file = sandbox.path("tests/data/formats/arm.xml");
    let compiled = compile(&sandbox, "mujoco", std::slice::from_ref(&file)).remove(0);
    compare(&compiled, &file).unwrap();
    sandbox.edit("tests/data/formats/arm.xml", r#"mass="1.2""#, r#"mass="1.200001""#);
    assert!(compare(&compiled, &file).unwrap_err().contains("accelerations differ"));
}
