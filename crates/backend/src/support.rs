//! What a backend cannot be asked for, with the way on.

use model::{Feature, Format, RobotFile};

use crate::{Engine, EngineError};

pub(crate) fn check(robot: &RobotFile, engine: &Engine) -> Result<(), EngineError> {
    let stock = engine.spec().options.stock;
    let reason = no_importer(robot, engine)
        .or_else(|| anchored(robot).filter(|_| stock))
        .or_else(|| lacking(robot, &engine.features()))
        .or_else(|| match (engine.fixed().model, stock) {
            (true, _) => None,
            (false, true) => beyond_an_importer(robot),
            (false, false) => unevenly_weightless(robot),
        });
    reason.map_or(Ok(()), |reason| Err(EngineError::Unsupported(reason)))
}

fn no_importer(robot: &RobotFile, engine: &Engine) -> Option<String> {
    let (options, format) = (&engine.spec().options, robot.format.name());
    (options.stock && !engine.backend.formats(options).contains(&robot.format)).then(|| {
        format!("this engine has no importer for {format}; without `stock` it gets the robot as the harness reads it")
    })
}

/// Only a URDF leaves it to its importer whether the base is fixed.
fn anchored(robot: &RobotFile) -> Option<String> {
    let fix = match robot.format {
        Format::Mjcf => "give its first body a <freejoint/>",
        Format::Sdf => "remove its joint to `world`",
        _ => return None,
    };
    (robot.mechanism.coordinates().floating_base() && !robot.free_as_written)
        .then(|| format!("the file holds the robot to the world, and so does an importer; {fix}"))
}

fn lacking(robot: &RobotFile, listed: &[Feature]) -> Option<String> {
    let names: Vec<&str> =
        robot.mechanism.features().filter(|it| !listed.contains(it)).map(Feature::name).collect();
    let needed = match names.split_last()? {
        (last, []) => format!("`{last}`"),
        (last, others) => format!("`{}` and `{last}`", others.join("`, `")),
    };
    let sampled =
        if [Feature::Servos, Feature::GeneralActuators].iter().any(|it| names.contains(&it.name()))
        {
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
        // A file's own servo is an actuator, which can be switched off.
        let mut fixed = Feature::ALL.iter().filter(|&&it| it != Feature::Servos);
        let feature = fixed.find(|it| it.is_on(written) && !it.is_on(joint))?;
        Some(format!(
            "`{feature}` cannot be taken off joint `{}`, since an importer gets the file as it \
             is; edit the file, or add `--without {feature}`",
            joint.name
        ))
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
