//! Whether two robot files are the same machine: pairs their joints, and lists what differs.
//!
//! It needs no names, frames or zeros in common.
//!
//! ```
//! # use std::path::Path;
//! # use model::RobotFile;
//! let rod = |axis| {
//!     let text = format!(
//!         r#"<mujoco><worldbody><body><joint axis="{axis}"/>
//!            <geom type="capsule" fromto="0 0 0 0.1 0.2 -1" size="0.02"/></body></worldbody></mujoco>"#
//!     );
//!     RobotFile::parse(&text, Path::new("rod.xml"))
//! };
//! let diff = robot_diff::compare(&rod("0 1 0")?, &rod("0 -1 0")?, &Default::default())?;
//! assert!(diff.same);
//! assert_eq!(diff.joints[0].sign, -1);
//! # Ok::<(), model::Diagnostic>(())
//! ```

mod differences;
mod impact;
mod motions;
mod mount;
mod pairing;
mod posing;
mod tree;

use std::path::{MAIN_SEPARATOR, Path};

use model::{Diagnostic, Feature, RobotFile, did_you_mean};
use results::diff::{Ambiguity, Diff, JointPair, Side};

use differences::Findings;
use pairing::Pairing;
use posing::Held;

/// The most joints that either robot may have.
pub const MAX_JOINTS: usize = 1000;

/// What a URDF only declares counts as part of the machine.
const DECLARED: [Feature; 4] =
    [Feature::Mimic, Feature::Armature, Feature::Springs, Feature::GravityCompensation];

/// How to compare.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Relative differences up to this size are passed over.
    pub tolerance: f64,
    /// Joints that must pair: the name in A, and the name in B.
    pub pairs: Vec<(String, String)>,
    /// Whether to simulate both robots too, which takes far longer than the rest.
    pub motions: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { tolerance: 1e-4, pairs: Vec::new(), motions: false }
    }
}

/// Compares two robot files.
///
/// # Errors
/// If a forced pair is impossible, a file declares an impossible value, or a robot has more than
/// [`MAX_JOINTS`].
pub fn compare(a: &RobotFile, b: &RobotFile, options: &Options) -> Result<Diff, Diagnostic> {
    let robots = [&as_declared(a)?, &as_declared(b)?];
    let forced = forced(robots, &options.pairs)?;
    let pairing = Pairing::find(robots, &forced);
    if let Some(((a, b), _)) = options.pairs.iter().zip(&forced).find(|(_, it)| !pairing.has(**it))
    {
        let message =
            format!("joints `{a}` and `{b}` cannot pair, since the joints that carry them do not");
        return Err(Diagnostic::new(message, "force those first, or leave this pair out"));
    }
    let held = Held::new(&pairing);
    let (impact, scales) = impact::measure(&held);
    let found = Findings::of(&pairing, &scales, options.tolerance);

    let mut diff = Diff::default();
    (diff.format, diff.tolerance, diff.same) =
        (Diff::FORMAT, options.tolerance, found.differences.is_empty());
    [diff.a, diff.b] = robots.map(side);
    let [up_a, up_b] = pairing.trees.each_ref().map(|it| it.up());
    let a_from_b = pairing.matches[0].a_from_b;
    let (shift, turn) = (a_from_b.translation.vector, a_from_b.rotation);
    diff.a_from_b = [shift.x, shift.y, shift.z, turn.w, turn.i, turn.j, turn.k];
    diff.base_tilt = (turn * up_b).cross(&up_a).norm().atan2((turn * up_b).dot(&up_a));
    diff.joints = joint_pairs(&pairing, &forced);
    diff.ambiguities = ambiguities(&pairing);
    (diff.differences, diff.not_compared) = (found.differences, found.not_compared);
    (diff.actuators, diff.impact) = (found.actuators, impact);
    diff.motions = (options.motions && !diff.joints.is_empty()).then(|| motions::simulate(&held));
    Ok(diff)
}

fn as_declared(robot: &RobotFile) -> Result<RobotFile, Diagnostic> {
    if let Some(extra) = robot.mechanism.joints().get(MAX_JOINTS) {
        let message = format!("the robot passes the limit of {MAX_JOINTS} joints for a comparison");
        return Err(extra
            .source
            .fault(message, "compare it a part at a time")
            .in_file(&robot.path));
    }
    robot.clone().enforcing(&DECLARED)
}

fn forced(
    robots: [&RobotFile; 2],
    pairs: &[(String, String)],
) -> Result<Vec<[usize; 2]>, Diagnostic> {
    let index = |robot: &RobotFile, name: &str| {
        let names = || robot.mechanism.joints().iter().map(|joint| joint.name.as_str());
        names().position(|it| it == name).ok_or_else(|| {
            let fix = did_you_mean(name, names()) + "a pair names a joint of A, and then one of B";
            Diagnostic::new(format!("there is no joint `{name}` that moves"), fix)
                .in_file(&robot.path)
        })
    };
    let mut forced: Vec<[usize; 2]> = Vec::new();
    for (a, b) in pairs {
        let pair = [index(robots[0], a)?, index(robots[1], b)?];
        if forced.iter().any(|it| (it[0] == pair[0]) != (it[1] == pair[1])) {
            let message = format!("`{a}` or `{b}` is forced into two pairs");
            return Err(Diagnostic::new(message, "give each joint one partner"));
        }
        forced.push(pair);
    }
    Ok(forced)
}

fn side(robot: &RobotFile) -> Side {
    let (mechanism, mut side) = (&robot.mechanism, Side::default());
    (side.file, side.format) = (slashed(&robot.path), robot.format.name().into());
    (side.robot, side.base) = (mechanism.parts().name.clone(), mechanism.bodies()[0].name.clone());
    side.floating_base = mechanism.coordinates().floating_base();
    side.joints = mechanism.joints().iter().map(|joint| joint.name.clone()).collect();
    side.actuators = mechanism.actuators().iter().map(|it| it.name.clone()).collect();
    side
}

fn joint_pairs(pairing: &Pairing<'_>, forced: &[[usize; 2]]) -> Vec<JointPair> {
    let pairs = pairing.joints().map(|([a, b], mount)| {
        let mut pair = JointPair::default();
        (pair.a, pair.b, pair.slides) = (a.joint.name.clone(), b.joint.name.clone(), a.slides());
        (pair.index_a, pair.index_b) = (a.index(), b.index());
        (pair.sign, pair.offset) = (mount.sign as i8, 0.0 - mount.sign * mount.zero);
        pair.forced = forced.contains(&[a.index(), b.index()]);
        pair
    });
    pairs.collect()
}

fn ambiguities(pairing: &Pairing<'_>) -> Vec<Ambiguity> {
    let name = |side: usize, node: usize| pairing.trees[side].nodes[node].joint.name.clone();
    let each = pairing.doubts.iter().map(|doubt| {
        let mut ambiguity = Ambiguity::default();
        (ambiguity.kind, ambiguity.joint) = (doubt.kind, name(0, doubt.node));
        ambiguity.alternatives = doubt.rivals.iter().map(|&rival| name(1, rival)).collect();
        ambiguity
    });
    each.collect()
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
