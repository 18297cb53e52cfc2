//! From the paths that a user gives to the scenarios and robots to run, each with its name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use model::{Diagnostic, ReadOptions};
use walkdir::{DirEntry, WalkDir};

use crate::item::{Item, RobotOptions};
use crate::project::ListedRobot;
use crate::{project, robot_folder, suite};

/// Files of other tools that are found beside scenarios.
const NOT_SCENARIOS: [&str; 5] =
    [project::FILE_NAME, "Cargo.toml", "pyproject.toml", "ruff.toml", "rustfmt.toml"];

pub(crate) fn built_in() -> Vec<Item> {
    let collection = || Some(results::Selected::BUILT_IN_SUITE.to_owned());
    let item = |name: &str| Item {
        name: name.into(),
        file: None,
        check: None,
        collection: collection(),
        is_named: false,
    };
    suite::names().map(item).collect()
}

pub(crate) fn scenarios(paths: &[PathBuf]) -> Result<Vec<Item>, Diagnostic> {
    expand(paths, None)
}

pub(crate) fn robots(path: &Path, settings: &RobotOptions) -> Result<Vec<Item>, Diagnostic> {
    expand(&[path.into()], Some(settings))
}

/// The robots of a project's entries, each with its own settings and then with `overrule`'s.
pub(crate) fn listed_robots<'a>(
    entries: impl IntoIterator<Item = &'a ListedRobot>,
    defaults: &RobotOptions,
    overrule: impl Fn(RobotOptions) -> RobotOptions,
) -> Result<Vec<Item>, Diagnostic> {
    let mut items: Vec<Item> = Vec::new();
    for entry in entries {
        let mut found = robots(&entry.file, &overrule(entry.over(defaults.clone())))?;
        if let (Some(name), [only]) = (&entry.name, &mut found[..]) {
            (only.name, only.is_named) = (name.clone(), true);
        } else if entry.floats() {
            // A folder of robots may hold a few that float.
            let source =
                |it: &Item| (it.file.clone(), it.check.as_ref().map(|it| it.reading.clone()));
            items.retain(|item| item.is_named || found.iter().all(|it| source(it) != source(item)));
        }
        items.extend(found);
    }
    tell_formats_apart(&mut items);
    Ok(items)
}

/// Where one robot comes in several formats, each file but the URDF keeps its ending in its name.
pub(crate) fn tell_formats_apart(items: &mut [Item]) {
    let mut endings = BTreeMap::<String, BTreeSet<String>>::new();
    let ending = |file: &Path| file.extension().unwrap_or_default().to_string_lossy().into_owned();
    for item in items.iter() {
        endings.entry(item.name.clone()).or_default().extend(item.file.as_deref().map(ending));
    }
    for item in items.iter_mut().filter(|it| !it.is_named && endings[&it.name].len() > 1) {
        if let Some(file) = item.file.as_deref().filter(|file| !robot_folder::is_urdf(file)) {
            item.name = format!("{}.{}", item.name, ending(file));
        }
    }
}

/// Results and baselines go by name, so no two items may share one.
pub(crate) fn check_names(items: &[Item]) -> Result<(), Diagnostic> {
    let place =
        |item: &Item| item.file.as_ref().map_or("the built-in suite".into(), |file| slashed(file));
    let mut seen: BTreeMap<&str, &Item> = BTreeMap::new();
    for item in items {
        if let Some(other) = seen.insert(&item.name, item) {
            let (name, first, second) = (&item.name, place(other), place(item));
            return Err(Diagnostic::new(
                format!("two inputs are named `{name}`: {first} and {second}"),
                "give each file only once. If they are different files, give a folder above \
                 both, or give each a `name` in harness.toml",
            ));
        }
    }
    Ok(())
}

/// A path as it is written on every system, without `./`.
pub(crate) fn slashed(path: &Path) -> String {
    let plain: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    match plain.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/") {
        text if text.is_empty() => ".".into(),
        text => text,
    }
}

fn expand(paths: &[PathBuf], check: Option<&RobotOptions>) -> Result<Vec<Item>, Diagnostic> {
    let mut items = Vec::new();
    for path in paths {
        match check {
            _ if path.is_dir() => items.extend(folder(path, check)?),
            Some(_) => items.push(Item::lone_file(path, check)),
            None => items.push(Item::scenario(path)),
        }
    }
    Ok(items)
}

fn folder(folder: &Path, check: Option<&RobotOptions>) -> Result<Vec<Item>, Diagnostic> {
    let (kind, files) = match check {
        Some(options) => ("robots", robot_files(folder, &options.reading, false)?),
        None => ("scenarios", scenario_files(folder)?),
    };
    let item = |file: PathBuf| Item {
        name: slashed(&file.strip_prefix(folder).unwrap_or(&file).with_extension("")),
        collection: Some(format!("the {kind} in {}", slashed(folder))),
        ..Item::lone_file(&file, check)
    };
    Ok(files.into_iter().map(item).collect())
}

fn scenario_files(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let is_scenario = |file: &Path| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.to_lowercase().ends_with(".toml") && !NOT_SCENARIOS.contains(&&*name)
    };
    at_least_one(files_in(folder, is_scenario)?, folder, "scenarios", ".toml")
}

/// Beside a URDF, a plain `.xacro` counts only with `every_xacro`: a project that lists the folder
/// must not gain a robot that its baseline lacks.
pub(crate) fn robot_files(
    folder: &Path,
    reading: &ReadOptions,
    every_xacro: bool,
) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut files = files_in(folder, robot_folder::may_be_robot)?;
    if !every_xacro && files.iter().any(|file| robot_folder::is_urdf(file)) {
        files.retain(|file| !robot_folder::is_plain_xacro(file));
    }
    at_least_one(
        robot_folder::robots_among(files, reading),
        folder,
        "robots",
        robot_folder::ENDINGS,
    )
}

fn at_least_one(
    files: Vec<PathBuf>,
    folder: &Path,
    kind: &str,
    endings: &str,
) -> Result<Vec<PathBuf>, Diagnostic> {
    if files.is_empty() {
        let fix = format!("give a folder with {endings} files in it or below it");
        let message = format!("there are no {kind} in this folder");
        return Err(Diagnostic::new(message, fix).in_file(folder));
    }
    Ok(files)
}

fn files_in(folder: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, Diagnostic> {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) if !wanted(entry.path()) => {}
            Ok(entry) => files.push(entry.into_path()),
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                if path.is_dir() {
                    let message = format!("cannot list this folder: {error}");
                    return Err(Diagnostic::new(message, "make it readable").in_file(path));
                }
                // A link to nowhere is refused by name when it is read.
                files.extend(wanted(path).then(|| path.to_owned()));
            }
        }
    }
    Ok(files)
}

/// Hidden files, and folders that tools fill: our reports, builds and Python environments.
fn is_skipped(entry: &DirEntry) -> bool {
    let markers = [".harness-lock", "CACHEDIR.TAG", "COLCON_IGNORE", "pyvenv.cfg", "conda-meta"];
    entry.file_name().as_encoded_bytes().starts_with(b".")
        || entry.file_type().is_dir()
            && markers.iter().any(|marker| entry.path().join(marker).exists())
}
