//! A project's `harness.toml`: what plain `harness` runs, and the defaults of every command.

mod robots;

use std::collections::BTreeMap;
use std::iter::repeat;
use std::path::{Path, PathBuf};

use backend::{EngineError, EngineSpec};
use model::scenario::Tolerance;
use model::{Diagnostic, Disk, ReadOptions};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::features;
use crate::item::{RobotOptions, folder_of};
use crate::pair::Pair;
pub(crate) use robots::ListedRobot;
use robots::{Entry, XacroValue};

pub(crate) const FILE_NAME: &str = "harness.toml";
pub(crate) const FORMAT: u32 = 1;

/// A project's `harness.toml`. Paths are relative to it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "harness.toml")]
struct ProjectFile {
    /// The version of this format: 1.
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// Scenario files, and folders of them.
    #[serde(default)]
    scenarios: Vec<PathBuf>,
    /// Robot files, and folders of them, to check on a fixed base unless the file leaves it free.
    #[serde(default)]
    #[schemars(with = "Vec<Entry>")]
    robots: Vec<Spanned<Entry>>,
    /// Robot files, and folders of them, to check on a free base.
    #[serde(default)]
    #[schemars(with = "Vec<Entry>")]
    floating_robots: Vec<Spanned<Entry>>,
    /// Pairs of robot files that should be the same machine.
    #[serde(default)]
    #[schemars(with = "Vec<PairTable>")]
    pairs: Vec<Spanned<PairTable>>,
    /// Whether to run the built-in suite beside the scenarios and robots.
    #[serde(default)]
    built_in: bool,
    /// The engines to judge, each as `--engine` takes it.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    engines: Vec<Spanned<String>>,
    /// The baseline to gate on.
    baseline: Option<PathBuf>,
    /// The output folder.
    out: Option<PathBuf>,
    /// The largest errors allowed, where a scenario does not say.
    #[schemars(with = "Option<Tolerance>")]
    tolerance: Option<Spanned<Tolerance>>,
    /// How robots are checked.
    #[serde(default)]
    check: CheckTable,
    /// Engines of the project's own, by name.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Adapter>")]
    adapters: BTreeMap<String, Spanned<Adapter>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckTable {
    /// The engines' step, in s. The default is each file's own, or 0.001.
    #[schemars(with = "Option<f64>")]
    timestep: Option<Spanned<f64>>,
    /// The random seed for the start poses and the motions.
    seed: Option<u64>,
    /// Fixes the root link of each of `robots`, even where its file leaves it free.
    #[serde(default)]
    fixed_base: bool,
    /// Which model to take from a world, or which tree of bodies from a scene.
    model: Option<String>,
    /// Arguments for xacro files.
    #[serde(default)]
    xacro_args: BTreeMap<String, XacroValue>,
    /// What the robots' files declare and is to act, such as `mimic` and `effort-limits`.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    enforce: Vec<Spanned<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PairTable {
    /// The first file. Differences are given in its frames, signs and zeros.
    a: PathBuf,
    /// The second file.
    b: PathBuf,
    /// Its name in reports and in the baseline. The default is made of the two files' names.
    name: Option<String>,
    /// Relative differences up to this size are passed over. The default is 1e-4.
    tolerance: Option<f64>,
    /// Joints that must pair: each name in `a`, with its name in `b`.
    #[serde(default)]
    joints: BTreeMap<String, String>,
    /// Which model to take from `a`, if it is a world or a scene.
    model_a: Option<String>,
    /// Which model to take from `b`.
    model_b: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Adapter {
    /// The program and its arguments, run from this file's folder.
    command: Vec<String>,
}

/// Read first, since a newer format may have keys that this version would call mistakes.
#[derive(Deserialize)]
struct Versioned {
    format: Option<Spanned<u32>>,
}

/// A project, with its paths as seen from the working folder. Without a file it is empty.
#[derive(Debug, Default)]
pub(crate) struct Project {
    pub(crate) file: Option<PathBuf>,
    pub(crate) scenarios: Vec<PathBuf>,
    /// With the floating ones.
    pub(crate) robots: Vec<ListedRobot>,
    pub(crate) pairs: Vec<Pair>,
    pub(crate) built_in: bool,
    pub(crate) engines: Vec<EngineSpec>,
    pub(crate) baseline: Option<PathBuf>,
    pub(crate) out: Option<PathBuf>,
    pub(crate) tolerance: Tolerance,
    pub(crate) check: RobotOptions,
    pub(crate) adapters: BTreeMap<String, Vec<String>>,
}

impl Project {
    /// The project in the file given or, without one, in the working folder.
    pub(crate) fn find(given: Option<&Path>) -> Result<Self, Diagnostic> {
        let here = Some(Path::new(FILE_NAME)).filter(|file| file.symlink_metadata().is_ok());
        given.or(here).map_or(Ok(Self::default()), Self::read)
    }

    pub(crate) fn schema() -> schemars::Schema {
        schemars::schema_for!(ProjectFile)
    }

    /// The folder that holds the file.
    pub(crate) fn folder(&self) -> PathBuf {
        self.file.as_deref().map_or(Path::new("."), folder_of).into()
    }

    fn read(path: &Path) -> Result<Self, Diagnostic> {
        let text = model::read_text(path, &Disk)?;
        let source = Source { path, text: &text };
        source.check_format()?;
        let file: ProjectFile = model::parse_toml(&text, path)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let located = |paths: Vec<PathBuf>| paths.iter().map(|path| folder.join(path)).collect();
        let engines = file.engines.iter().map(|spec| source.engine(spec));
        let tolerance = file.tolerance.map(|table| source.tolerance(&table));
        let adapters = file.adapters.into_iter().map(|entry| source.adapter(entry));
        let check = source.check_settings(file.check)?;
        Ok(Self {
            file: Some(path.into()),
            scenarios: located(file.scenarios),
            robots: source.robots([file.robots, file.floating_robots], folder)?,
            pairs: source.pairs(&file.pairs, folder, &check.reading)?,
            built_in: file.built_in,
            engines: engines.collect::<Result<_, _>>()?,
            baseline: file.baseline.map(|path| folder.join(path)),
            out: file.out.map(|path| folder.join(path)),
            tolerance: tolerance.transpose()?.unwrap_or_default(),
            check,
            adapters: adapters.collect::<Result<_, _>>()?,
        })
    }
}

/// The file's text, for placing what is wrong in it.
struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn refuse<T>(&self, at: &Spanned<T>, message: String, fix: &str) -> Diagnostic {
        let before = self.text.get(..at.span().start).unwrap_or_default();
        let line = u32::try_from(before.matches('\n').count() + 1).ok();
        Diagnostic::new(message, fix).in_file(self.path).at_line(line)
    }

    fn check_format(&self) -> Result<(), Diagnostic> {
        let format = model::parse_toml::<Versioned>(self.text, self.path)?.format;
        let Some(format) = format.filter(|format| *format.get_ref() != FORMAT) else {
            return Ok(());
        };
        let message = format!(
            "this is format {format}, and this version of the harness reads format {FORMAT}"
        );
        Err(self.refuse(&format, message, "upgrade the harness"))
    }

    fn engine(&self, spec: &Spanned<String>) -> Result<EngineSpec, Diagnostic> {
        spec.get_ref().parse().map_err(|error| match error {
            EngineError::BadSpec { message, fix } => self.refuse(spec, message, &fix),
            other => self.refuse(spec, other.to_string(), "see `harness engines`"),
        })
    }

    fn tolerance(&self, table: &Spanned<Tolerance>) -> Result<Tolerance, Diagnostic> {
        if let Some(share) = table.get_ref().model {
            Tolerance::checked_model(share)
                .map_err(|fix| self.refuse(table, format!("`tolerance.model` is {share}"), fix))?;
        }
        let unusable =
            table.get_ref().given().find(|(_, value)| !(*value > 0.0 && value.is_finite()));
        let Some((key, value)) = unusable else { return Ok(*table.get_ref()) };
        let message = format!("`tolerance.{key}` is {value}, and must be a positive number");
        Err(self.refuse(table, message, "leave it out to have it derived from the step"))
    }

    fn check_settings(&self, table: CheckTable) -> Result<RobotOptions, Diagnostic> {
        let mut options = RobotOptions::default();
        let timestep = table.timestep.map(|step| {
            RobotOptions::timestep(*step.get_ref())
                .map_err(|fix| self.refuse(&step, format!("`check.timestep` is {step}"), fix))
        });
        options.timestep = timestep.transpose()?;
        options.floating_base = table.fixed_base.then_some(false);
        options.settings.seed = table.seed.unwrap_or(options.settings.seed);
        let enforced = table.enforce.iter().map(|name| {
            features::enforceable(name.get_ref())
                .map_err(|fault| self.refuse(name, fault.message, &fault.fix))
        });
        options.enforce = enforced.collect::<Result<_, _>>()?;
        options.reading.xacro_args = robots::xacro_args(&table.xacro_args);
        options.reading.model = table.model;
        Ok(options)
    }

    fn robots(
        &self,
        [fixed, floating]: [Vec<Spanned<Entry>>; 2],
        folder: &Path,
    ) -> Result<Vec<ListedRobot>, Diagnostic> {
        let mut robots: Vec<ListedRobot> = Vec::new();
        let entries = [(fixed, false), (floating, true)].into_iter();
        for (entry, floats) in
            entries.flat_map(|(list, floats)| list.into_iter().zip(repeat(floats)))
        {
            let at = Spanned::new(entry.span(), ());
            let robot = entry.into_inner().located(folder);
            if let Some(name) = &robot.name {
                if name.trim().is_empty() || robots.iter().any(|it| it.name == robot.name) {
                    let message = format!("`{name}` does not tell this robot from the others");
                    return Err(self.refuse(&at, message, "give it a `name` of its own"));
                } else if robot.file.is_dir() {
                    let message = format!("`{name}` names a folder, which may hold several robots");
                    return Err(self.refuse(&at, message, "give one file, or leave `name` out"));
                }
            }
            robots.push(if floats { robot.floating() } else { robot });
        }
        Ok(robots)
    }

    fn pairs(
        &self,
        tables: &[Spanned<PairTable>],
        folder: &Path,
        reading: &ReadOptions,
    ) -> Result<Vec<Pair>, Diagnostic> {
        let mut pairs: Vec<Pair> = Vec::new();
        for at in tables {
            let PairTable { a, b, name, tolerance, joints, model_a, model_b } = at.get_ref();
            let [name_a, name_b] =
                [a, b].map(|file| file.file_name().unwrap_or_default().display());
            let name = name.clone().unwrap_or_else(|| format!("{name_a} and {name_b}"));
            if name.is_empty() || pairs.iter().any(|pair| pair.name == name) {
                let message = format!("`{name}` does not tell this pair from the others");
                return Err(self.refuse(at, message, "give it a `name` of its own"));
            }
            let mut options = robot_diff::Options::default();
            let share = tolerance.unwrap_or(options.tolerance);
            options.tolerance = Pair::tolerance(share).map_err(|fix| {
                self.refuse(at, format!("the `tolerance` of this pair is {share}"), fix)
            })?;
            (options.pairs, options.motions) = (joints.clone().into_iter().collect(), true);
            let reading = [model_a, model_b].map(|model| {
                let mut reading = reading.clone();
                reading.model.clone_from(model);
                reading
            });
            pairs.push(Pair {
                name,
                files: [a, b].map(|file| folder.join(file)),
                reading,
                options,
            });
        }
        Ok(pairs)
    }

    fn adapter(
        &self,
        (name, table): (String, Spanned<Adapter>),
    ) -> Result<(String, Vec<String>), Diagnostic> {
        if name.is_empty() || name.trim() != name || name.contains(':') || name == "reference" {
            let fix =
                "choose a name that is not `reference`, and has no colon and no space at its ends";
            return Err(self.refuse(&table, format!("`{name}` cannot name an engine"), fix));
        }
        if table.get_ref().command.is_empty() {
            let fix = r#"list the program and its arguments, as in ["python3", "adapter.py"]"#;
            return Err(self.refuse(&table, format!("the command of `{name}` is empty"), fix));
        }
        Ok((name, table.into_inner().command))
    }
}
