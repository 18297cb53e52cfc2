//! The names of the first release, as conversions to today's types. Our own code uses none of them.

#![allow(clippy::disallowed_types, clippy::disallowed_methods)]

use backend::{Description, EngineError, Model, Simulation};
use model::{Conditions, Mechanism};
use results::{Check, Finding};

use crate::{Examination, FailedMotion};

/// A robot in an engine, as a run set it up.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    /// What the engine was asked to simulate.
    pub model: Model<'a>,
    /// The run's gravity and step.
    pub conditions: Conditions,
    /// What the engine says about itself.
    pub description: &'a Description,
    /// Chooses the states at which the engine is probed.
    pub seed: u64,
}

impl Subject<'_> {
    fn mechanism(&self) -> Mechanism {
        self.model.urdf.to_robot_file(self.model.floating_base).mechanism
    }
}

/// See [`Examination::check_model`].
///
/// # Errors
/// As there.
pub fn check_model(
    subject: &Subject,
    simulation: &mut dyn Simulation,
) -> Result<Check, EngineError> {
    let Subject { conditions, description, seed, .. } = *subject;
    let check = Examination::new(&subject.mechanism(), conditions, description, seed)
        .check_model(simulation)?;
    Ok(check.check.into())
}

/// See [`Examination::diagnose`].
///
/// # Errors
/// As there.
pub fn diagnose(
    subject: &Subject,
    simulation: &mut dyn Simulation,
    failed: &[FailedMotion],
) -> Result<Vec<Finding>, EngineError> {
    let Subject { conditions, description, seed, .. } = *subject;
    let findings = Examination::new(&subject.mechanism(), conditions, description, seed)
        .diagnose(simulation, failed)?;
    Ok(findings.into_iter().map(Finding::from).collect())
}
