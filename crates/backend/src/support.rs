//! What a backend cannot be asked for, with the way on.

use model::{Feature, RobotFile};

use crate::EngineError;

pub(crate) fn check(robot: &RobotFile, listed: &[Feature], stock: bool) -> Result<(), EngineError> {
    let reason = lacking(robot, listed)
        .or_else(|| if stock { beyond_an_importer(robot) } else { unevenly_weightless(robot) });
    reason.map_or(Ok(()), |reason| Err(EngineError::Unsupported(reason)))
}

fn lacking(robot: &RobotFile, listed: &[Feature]) -> Option<String> {
    let names: Vec<&str> =
        robot.mechanism.features().filter(|it| !listed.contains(it)).map(Feature::name).collect();
    let needed = match names.split_last()? {
        (last, []) => format!("`{last}`"),
        (last, others) => format!("`{}` and `{last}`", others.join("`, `")),
    };
    let sampled = if names.contains(&Feature::Servos.name()) {
        ". With a `control_period`, servos run in every engine"
    } else {
        ""
    };
    Some(format!(
        "the robot needs {needed}, which this engine does not have; to leave that out of both sides, add `--without {}`{sampled}",
        names.join(",")
    ))
}

/// A scenario can add rotors and springs to what an importer has read, and change nothing else.
fn beyond_an_importer(RobotFile { mechanism, in_text, .. }: &RobotFile) -> Option<String> {
    let fixed = usize::from(!mechanism.coordinates().floating_base());
    let mut bodies = mechanism.bodies().iter().zip(in_text.bodies()).skip(fixed);
    if let Some((body, _)) = bodies.find(|(body, written)| body.weightless != written.weightless) {
        return Some(no_compensation(
            &body.name,
            "an importer gets only the gravity that the file declares",
        ));
    }
    mechanism.joints().iter().zip(in_text.joints()).find_map(|(joint, written)| {
        let feature = Feature::ALL.iter().find(|it| it.is_on(written) && !it.is_on(joint))?;
        Some(format!("`{feature}` cannot be taken off joint `{}`, since an importer gets the file as it is; edit the file, or add `--without {feature}`", joint.name))
    })
}

fn unevenly_weightless(RobotFile { mechanism, .. }: &RobotFile) -> Option<String> {
    let fixed = usize::from(!mechanism.coordinates().floating_base());
    let body = mechanism.bodies()[fixed..].iter().find(|it| it.gravity_compensation().is_none())?;
    Some(no_compensation(
        &body.name,
        "the links that are welded to it differ in that, and an engine has them as one body",
    ))
}

fn no_compensation(link: &str, why: &str) -> String {
    format!(
        "gravity cannot be compensated for link `{link}`: {why}; add `--without gravity-compensation`"
    )
}
