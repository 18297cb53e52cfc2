//! A backend under checked options.

use std::sync::Arc;

use model::{Feature, RobotFile, nearest};

use crate::{Backend, Description, EngineError, EngineSpec, Fixed, Simulation};

/// A backend that is present, with options that it takes.
#[derive(Clone)]
pub struct Engine {
    pub(crate) backend: Arc<dyn Backend>,
    spec: EngineSpec,
    description: Description,
}

impl Engine {
    /// Asks a backend to describe itself, and holds the options to what it says.
    ///
    /// # Errors
    /// If the engine is missing, or does not take one of the options.
    pub fn new(backend: Arc<dyn Backend>, spec: EngineSpec) -> Result<Self, EngineError> {
        let description = backend.describe(&spec.options)?;
        check_options(&spec, &description)?;
        Ok(Self { backend, spec, description })
    }

    /// Its name and options.
    pub fn spec(&self) -> &EngineSpec {
        &self.spec
    }

    /// What it says about itself.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// See [`Backend::features`].
    pub fn features(&self) -> Vec<Feature> {
        self.backend.features(&self.spec.options)
    }

    /// See [`Backend::fixed`].
    pub fn fixed(&self) -> Fixed {
        self.backend.fixed(&self.spec.options)
    }

    /// See [`Backend::loads_in_turn`].
    pub fn loads_in_turn(&self) -> bool {
        self.backend.loads_in_turn()
    }

    /// See [`Backend::loads_cheaply`].
    pub fn loads_cheaply(&self) -> bool {
        self.backend.loads_cheaply()
    }

    /// Loads a robot. A stock importer gets the file as written or, failing that, its cleaned copy.
    ///
    /// # Errors
    /// [`EngineError::Unsupported`] if the robot needs a feature that the backend does not list,
    /// and otherwise as for [`Backend::build`].
    pub fn build(&self, robot: &RobotFile) -> Result<Box<dyn Simulation>, EngineError> {
        self.import(robot).simulation
    }
}

fn check_options(spec: &EngineSpec, description: &Description) -> Result<(), EngineError> {
    let refuse = |problem: String, fix: String| EngineError::BadSpec {
        message: format!("engine `{spec}`: {problem}"),
        fix,
    };
    let pairs = &spec.options.pairs;
    for (index, (key, value)) in pairs.iter().enumerate() {
        let Some(option) = description.options.iter().find(|option| option.name == *key) else {
            let known = description.options.iter().map(|option| option.name.as_str());
            let fix = choose_from(key, &known.chain(["stock"]).collect::<Vec<_>>());
            return Err(refuse(format!("there is no option `{key}`"), fix));
        };
        if !option.values.is_empty() && !option.values.contains(value) {
            let known: Vec<&str> = option.values.iter().map(String::as_str).collect();
            return Err(refuse(format!("`{key}` cannot be `{value}`"), choose_from(value, &known)));
        }
        if !option.repeatable && pairs[..index].iter().any(|earlier| earlier.0 == *key) {
            return Err(refuse(format!("`{key}` is given twice"), "give it once".into()));
        }
    }
    Ok(())
}

fn choose_from(typed: &str, known: &[&str]) -> String {
    let choices = known.join(", ");
    match nearest(typed, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`? The choices are: {choices}"),
        None => format!("choose from: {choices}"),
    }
}
