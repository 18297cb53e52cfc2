//! One scenario or robot that a user has named, and the reading of it.

use std::path::{Path, PathBuf};

use judge::{Refusal, Settings, Trial};
use model::scenario::{Scenario, Tolerance};
use model::{Diagnostic, Disk, Feature, RobotFile};

use crate::features::{Gains, LeftOut};
use crate::suite;

/// How `check` reads and treats a robot.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct RobotOptions {
    pub(crate) settings: Settings,
    pub(crate) floating_base: bool,
    pub(crate) xacro_args: Vec<(String, String)>,
    pub(crate) enforce: Vec<Feature>,
    pub(crate) servo: Option<Gains>,
}

impl RobotOptions {
    /// A step that `check` can use, or what to give instead.
    pub(crate) fn timestep(seconds: f64) -> Result<f64, &'static str> {
        let fix = "give a positive step in seconds, from 1e-9 to 1, such as 0.001";
        if (1e-9..=1.0).contains(&seconds) { Ok(seconds) } else { Err(fix) }
    }

    pub(crate) fn read(&self, file: &Path) -> Result<RobotFile, Diagnostic> {
        if file.extension().is_some_and(|ending| ending == "toml") {
            let fix = "use `harness run` for a scenario";
            return Err(Diagnostic::new("this is a scenario, not a robot", fix).in_file(file));
        }
        let mut robot = RobotFile::read_with(file, &self.xacro_args, &Disk)?
            .with_floating_base(self.floating_base)
            .enforcing(&self.enforce)?;
        self.servo.iter().for_each(|gains| gains.fit_to(&mut robot));
        Ok(robot)
    }
}

/// A scenario or a robot to run.
#[derive(Debug, Clone)]
pub(crate) struct Item {
    pub(crate) name: String,
    /// `None` for a built-in scenario.
    pub(crate) file: Option<PathBuf>,
    /// How to check it, if it is a robot.
    pub(crate) check: Option<RobotOptions>,
    /// The folder or suite that it came with.
    pub(crate) collection: Option<String>,
}

/// An item that is ready for any engine, or why it cannot be.
pub(crate) type Preparation = Result<(Trial, LeftOut), Refusal>;

impl Item {
    /// A scenario's file or, where there is no such file, the built-in scenario of that name.
    pub(crate) fn scenario(path: &Path) -> Self {
        let built_in = !path.exists() && suite::names().any(|name| Path::new(name) == path);
        Self { file: (!built_in).then(|| path.into()), ..Self::lone_file(path, None) }
    }

    /// Whether it runs as a part of the whole built-in suite, and not by its own name.
    pub(crate) fn is_of_suite(&self) -> bool {
        self.file.is_none() && self.collection.is_some()
    }

    pub(crate) fn read_scenario(
        &self,
        without: &[Feature],
    ) -> Result<(Scenario, LeftOut), Diagnostic> {
        let scenario = self.read_whole_scenario()?;
        let left_out = LeftOut::of(scenario.robot(), without);
        Ok((scenario.without(without), left_out))
    }

    fn read_whole_scenario(&self) -> Result<Scenario, Diagnostic> {
        let Some(file) = &self.file else { return suite::read(&self.name) };
        if file.extension().is_some_and(|ending| ending == "urdf" || ending == "xacro") {
            let fix = "use `harness check` for a robot, or name it in a scenario under [robot]";
            return Err(Diagnostic::new("this is a robot, not a scenario", fix).in_file(file));
        }
        Scenario::read(file).map_err(|mut refusal| {
            let meant = model::nearest(&file.to_string_lossy(), suite::names());
            if let Some(meant) = meant.filter(|_| !file.exists()) {
                refusal.fix = format!("did you mean the built-in scenario `{meant}`?");
            }
            refusal
        })
    }

    /// Reads it and solves its motions, which needs no engine. `tolerance` is for what it leaves out.
    pub(crate) fn trial(&self, tolerance: Tolerance) -> Result<Trial, Refusal> {
        self.prepare(tolerance, &[]).map(|(trial, _)| trial)
    }

    /// The same, without these features.
    pub(crate) fn prepare(&self, tolerance: Tolerance, without: &[Feature]) -> Preparation {
        if let (Some(options), Some(file)) = (&self.check, &self.file) {
            let mut settings = options.settings.clone();
            settings.tolerance = tolerance;
            let robot = options.read(file)?;
            let left_out = LeftOut::of(Some(&robot), without);
            let mut robot = robot.without(without);
            // A joint that has stopped following another gets a servo too.
            let servo = options.servo.filter(|_| !without.contains(&Feature::Servos));
            servo.iter().for_each(|gains| gains.fit_to(&mut robot));
            return Ok((Trial::of_robot(robot, &settings)?, left_out));
        }
        let (mut scenario, left_out) = self.read_scenario(without)?;
        scenario.tolerance = scenario.tolerance.or(tolerance);
        Ok((Trial::of_scenario(scenario)?, left_out))
    }

    pub(crate) fn lone_file(path: &Path, check: Option<&RobotOptions>) -> Self {
        let name = path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Self { name, file: Some(path.into()), check: check.cloned(), collection: None }
    }
}

/// The folder that holds a file, which is `.` for a bare name.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}
