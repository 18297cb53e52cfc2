//! One scenario or robot that a user has named, and the reading of it.

use std::path::{Component, Path, PathBuf};

use judge::{Refusal, Settings, Trial};
use model::scenario::{Scenario, Tolerance};
use model::{Diagnostic, Disk, Feature, ReadOptions, RobotFile};

use crate::choices::Choices;
use crate::features::{Gains, LeftOut};
use crate::suite;

/// How `check` reads and treats a robot.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct RobotOptions {
    /// All but the step.
    pub(crate) settings: Settings,
    /// Without one, the step is the file's own, or else the default.
    pub(crate) timestep: Option<f64>,
    /// Without a word, the base is as the file has it.
    pub(crate) floating_base: Option<bool>,
    pub(crate) reading: ReadOptions,
    pub(crate) enforce: Vec<Feature>,
    pub(crate) servo: Option<Gains>,
}

impl RobotOptions {
    /// A step that `check` can use, or what to give instead.
    pub(crate) fn timestep(seconds: f64) -> Result<f64, &'static str> {
        let fix = "give a positive step in seconds, from 1e-9 to 1, such as 0.001";
        if (1e-9..=1.0).contains(&seconds) { Ok(seconds) } else { Err(fix) }
    }

    /// These in place of their namesakes.
    pub(crate) fn set_xacro_args(&mut self, given: &[(String, String)]) {
        self.reading.xacro_args.retain(|(name, _)| given.iter().all(|(given, _)| given != name));
        self.reading.xacro_args.extend_from_slice(given);
    }

    pub(crate) fn settings_for(&self, robot: &RobotFile) -> Settings {
        let own = robot.timestep.filter(|&step| Self::timestep(step).is_ok());
        let mut settings = self.settings.clone();
        settings.timestep =
            self.timestep.or(settings.fixed.timestep).or(own).unwrap_or(settings.timestep);
        settings
    }

    pub(crate) fn read(&self, file: &Path) -> Result<RobotFile, Diagnostic> {
        if file.extension().is_some_and(|ending| ending == "toml") {
            let fix = "use `harness run` for a scenario";
            return Err(Diagnostic::new("this is a scenario, not a robot", fix).in_file(file));
        }
        let robot = RobotFile::read_with(file, &self.reading, &Disk)?;
        let floats = self.floating_base.unwrap_or(robot.mechanism.coordinates().floating_base());
        let mut robot = robot.with_floating_base(floats).enforcing(&self.enforce)?;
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
    /// Whether the project gives it its name, by which `check` finds it.
    pub(crate) is_named: bool,
}

/// An item that is ready for any engine, or why it cannot be.
pub(crate) type Preparation = Result<(Trial, Choices), Refusal>;

/// An item that has been read.
enum Contents {
    Robot(Box<RobotFile>, Settings),
    Scenario(Scenario),
}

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
        if file.extension().is_some_and(|ending| {
            ["urdf", "xacro", "xml", "mjcf", "sdf"].iter().any(|it| ending == *it)
        }) {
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
        let (contents, choices) = self.read(tolerance, without)?;
        let trial = match contents {
            Contents::Robot(robot, settings) => Trial::of_robot(*robot, &settings),
            Contents::Scenario(scenario) => Trial::of_scenario(scenario),
        };
        Ok((trial?, choices))
    }

    /// Of all that its runs depend on, and 0 if it cannot be read.
    pub(crate) fn checksum(&self, tolerance: Tolerance, without: &[Feature]) -> u32 {
        self.read(tolerance, without).map_or(0, |(contents, _)| match contents {
            Contents::Robot(robot, settings) => Trial::checksum_of_robot(&robot, &settings),
            Contents::Scenario(scenario) => Trial::checksum_of_scenario(&scenario),
        })
    }

    fn read(
        &self,
        tolerance: Tolerance,
        without: &[Feature],
    ) -> Result<(Contents, Choices), Diagnostic> {
        if let (Some(options), Some(file)) = (&self.check, &self.file) {
            let robot = options.read(file)?;
            let mut settings = options.settings_for(&robot);
            settings.tolerance = settings.tolerance.or(tolerance);
            let left_out = LeftOut::of(Some(&robot), without);
            let mut robot = robot.without(without);
            // A joint that has stopped following another gets a servo too.
            let servo = options.servo.filter(|_| !without.contains(&Feature::Servos));
            servo.iter().for_each(|gains| gains.fit_to(&mut robot));
            let choices = Choices::new(Some(&robot), left_out, settings.tolerance);
            return Ok((Contents::Robot(robot.into(), settings), choices));
        }
        let (mut scenario, left_out) = self.read_scenario(without)?;
        scenario.tolerance = scenario.tolerance.or(tolerance);
        let choices = Choices::new(scenario.robot(), left_out, scenario.tolerance);
        Ok((Contents::Scenario(scenario), choices))
    }

    pub(crate) fn lone_file(path: &Path, check: Option<&RobotOptions>) -> Self {
        let name = path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Self {
            name,
            file: Some(path.into()),
            check: check.cloned(),
            collection: None,
            is_named: false,
        }
    }
}

/// The folder that holds a file, which is `.` for a bare name.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// The absolute path without links, if it exists.
pub(crate) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// The path without each `FOLDER/..` whose folder `is_detour`.
pub(crate) fn without_detours(path: &Path, is_detour: impl Fn(&Path) -> bool) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut short, part| {
        if !(part == Component::ParentDir && is_detour(&short) && short.pop()) {
            short.push(part);
        }
        short
    })
}
