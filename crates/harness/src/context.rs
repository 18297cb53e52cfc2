//! What every command can draw on: the project and the engines.

use std::path::Path;
use std::sync::Arc;
use std::thread;

use backend::{Backend, Engine, EngineError, EngineSpec};
use model::did_you_mean;
use process_backend::ProcessBackend;

use crate::failure::Failure;
use crate::project::Project;

pub(crate) struct Context {
    pub(crate) project: Project,
    /// Built in, bundled, handed to the library, and registered by the project.
    pub(crate) backends: Vec<Arc<dyn Backend>>,
}

/// An engine that was asked for, or why it is not there.
pub(crate) struct Contender {
    /// Its name in the results.
    pub(crate) spec: String,
    /// With any `timeout`, for the command that repeats a run.
    pub(crate) as_typed: String,
    pub(crate) engine: Result<Engine, EngineError>,
}

impl Contender {
    pub(crate) fn loads_in_turn(&self) -> bool {
        self.engine.as_ref().is_ok_and(Engine::loads_in_turn)
    }
}

impl Context {
    pub(crate) fn new(project: Project, backends: &[Arc<dyn Backend>]) -> Self {
        let mut backends = backends.to_vec();
        backends.retain(|backend| !project.adapters.contains_key(backend.name()));
        for (name, command) in &project.adapters {
            let folder = project.folder();
            backends.push(Arc::new(ProcessBackend::new(name, command.clone(), folder)));
        }
        Self { project, backends }
    }

    pub(crate) fn engine(&self, spec: &EngineSpec) -> Result<Engine, EngineError> {
        let mut found = spec.clone();
        // The project's loaders lie beside its file, wherever the command runs.
        let loaders = found.options.pairs.iter_mut().filter(|(key, _)| key == "load");
        for (_, loader) in loaders.filter(|_| self.project.engines.contains(spec)) {
            *loader = self.project.folder().join(&loader).to_string_lossy().into_owned();
        }
        // The first release took `python=` from the working folder, which still serves.
        let pythons = found.options.pairs.iter_mut().filter(|(key, _)| key == "python");
        for (_, python) in pythons.filter(|_| self.project.engines.contains(spec)) {
            let beside = self.project.folder().join(&python);
            if python.contains('/') && !Path::new(python).exists() && beside.exists() {
                *python = beside.to_string_lossy().into_owned();
            }
        }
        Engine::new(self.backend(&spec.name)?, found)
    }

    /// The engines on the command line, or else the project's, or else the command's defaults.
    pub(crate) fn specs(
        &self,
        given: &[EngineSpec],
        defaults: &[&str],
    ) -> Result<Vec<EngineSpec>, Failure> {
        let asked = match (given, self.project.engines.as_slice()) {
            ([], []) => defaults.iter().map(|spec| spec.parse()).collect::<Result<_, _>>()?,
            ([], specs) | (specs, _) => specs.to_vec(),
        };
        let mut specs = Vec::new();
        for spec in asked {
            self.backend(&spec.name)?;
            if specs.iter().all(|other| name_of(other) != name_of(&spec)) {
                specs.push(spec);
            }
        }
        Ok(specs)
    }

    /// Starts the engines side by side. A mistyped one stops the command; a missing one does not.
    pub(crate) fn contenders(&self, specs: &[EngineSpec]) -> Result<Vec<Contender>, Failure> {
        let engines: Vec<_> = thread::scope(|scope| {
            let starting: Vec<_> =
                specs.iter().map(|spec| scope.spawn(|| self.engine(spec))).collect();
            let panicked = |_| Err(EngineError::Failed("the backend panicked".into()));
            starting.into_iter().map(|thread| thread.join().unwrap_or_else(panicked)).collect()
        });
        let contender = |(spec, engine): (&EngineSpec, _)| match engine {
            Err(error @ EngineError::BadSpec { .. }) => Err(error.into()),
            engine => Ok(Contender { spec: name_of(spec), as_typed: spec.to_string(), engine }),
        };
        specs.iter().zip(engines).map(contender).collect()
    }

    fn backend(&self, name: &str) -> Result<Arc<dyn Backend>, EngineError> {
        let known = self.backends.iter().find(|backend| backend.name() == name);
        known.cloned().ok_or_else(|| {
            let names: Vec<&str> = self.backends.iter().map(|backend| backend.name()).collect();
            let (guess, names) = (did_you_mean(name, names.iter().copied()), names.join(", "));
            let fix = format!(
                "{guess}The engines are {names}; register another under [adapters] in harness.toml"
            );
            EngineError::BadSpec { message: format!("there is no engine `{name}`"), fix }
        })
    }
}

/// How long the harness waits for an engine does not change what is simulated.
fn name_of(spec: &EngineSpec) -> String {
    let mut spec = spec.clone();
    spec.options.pairs.retain(|(key, _)| key != "timeout");
    spec.to_string()
}
