//! The stock profile: the robot as Rapier's own importer for its format makes it.

mod mjcf;
mod mjcf_advice;
mod urdf;

use std::fmt::Display;

use backend::{EngineError, ImportFault};
use model::mechanism::Link;
use model::{Format, RobotFile, Verbatim};
use rapier3d::prelude::RigidBodyHandle;

use crate::Loaded;
use crate::settings::Settings;
use crate::single::world::Scene;

pub(crate) const FORMATS: [Format; 2] = [Format::Urdf, Format::Mjcf];

pub(crate) fn load_as_written(robot: &RobotFile, file: &Verbatim, settings: &Settings) -> Loaded {
    if file.encoding != "UTF-8" {
        let message =
            format!("Rapier's importer reads only UTF-8, and the file is in {}", file.encoding);
        return Err(EngineError::Import(ImportFault::new(message).into()));
    }
    load(robot, &file.text, settings)
}

pub(crate) fn load_cleaned(robot: &RobotFile, settings: &Settings) -> Loaded {
    load(robot, &robot.text, settings).map_err(|error| match error {
        // A cleaned URDF is one that any importer should read.
        EngineError::Import(fault) if robot.format == Format::Urdf && fault.link.is_none() => {
            EngineError::Failed(fault.message)
        }
        EngineError::Import(fault) => EngineError::Unsupported(fault.message),
        other => other,
    })
}

fn load(robot: &RobotFile, text: &str, settings: &Settings) -> Loaded {
    match robot.format {
        Format::Mjcf => mjcf::load(robot, text, settings),
        _ => urdf::load(robot, text, settings),
    }
}

fn refusal(words: impl Display) -> EngineError {
    EngineError::Import(
        ImportFault::new(format!("Rapier's importer refuses the file: {words}")).into(),
    )
}

/// Gives each link that declares a mass just that, in place of the importer's.
fn set_declared_masses(
    scene: &mut Scene,
    links: &[Link],
    body_of: impl Fn(&str) -> Option<RigidBodyHandle>,
) {
    for link in links {
        if let Some(body) = link.inertial.and(body_of(&link.name)) {
            scene.set_mass(body, &link.name, &link.mass_properties());
        }
    }
}
