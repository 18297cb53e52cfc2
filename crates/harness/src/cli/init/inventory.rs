//! The robots of a folder, as a new project is to list them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use model::{Diagnostic, Feature, RobotFile, XacroRole};
use rayon::prelude::*;

use crate::console;
use crate::inputs::{self, slashed};
use crate::item::{RobotOptions, real};

/// More combinations of xacro arguments than this are refused.
const MOST_VARIANTS: usize = 256;

type Arguments = Vec<(String, String)>;

pub(super) struct Found {
    /// From the folder.
    pub(super) file: PathBuf,
    /// Where the file's stem will not do.
    pub(super) name: Option<String>,
    pub(super) xacro_args: Arguments,
}

#[derive(Default)]
pub(super) struct Inventory {
    pub(super) fixed: Vec<Found>,
    pub(super) floating: Vec<Found>,
    pub(super) unusable: Vec<Found>,
    /// Whether any of them has mimic joints.
    pub(super) mimics: bool,
    pub(super) has_xacro: bool,
    /// The files that they include.
    pub(super) included: BTreeSet<PathBuf>,
}

/// One file with one choice of arguments.
struct Candidate {
    file: PathBuf,
    xacro_args: Arguments,
    robot: Result<RobotFile, Diagnostic>,
}

impl Inventory {
    /// An argument that is given several times makes a robot of each value.
    pub(super) fn of(folder: &Path, given: &[(String, String)]) -> Result<Self, Diagnostic> {
        let choices = combinations(given)?;
        let files = inputs::robot_files(folder, &options(&choices[0]).reading, true)?;
        let candidates: Vec<Vec<Candidate>> =
            files.par_iter().map(|file| variants(file, &choices)).collect();
        let (mut inventory, mut said) = (Self::default(), BTreeSet::new());
        for variants in &candidates {
            for Candidate { file, xacro_args, robot } in variants {
                let varies = |it: &&(String, String)| {
                    variants.iter().any(|other| !other.xacro_args.contains(it))
                };
                let values: Vec<&str> = xacro_args.iter().filter(varies).map(|it| &*it.1).collect();
                let name = (!values.is_empty()).then(|| variant_name(file, &values));
                let file = file.strip_prefix(folder).unwrap_or(file).into();
                let notices = robot.iter().flat_map(|robot| &robot.notices);
                notices.filter(|it| said.insert(it.message.clone())).for_each(console::warning);
                inventory.add(Found { file, name, xacro_args: xacro_args.clone() }, robot);
            }
        }
        let used = |name: &str| {
            candidates.iter().flatten().flat_map(|it| &it.xacro_args).any(|it| it.0 == name)
        };
        for (name, _) in choices[0].iter().filter(|(name, _)| !used(name)) {
            console::warning(format!("no robot here uses the xacro argument `{name}`"));
        }
        if inventory.fixed.is_empty() && inventory.floating.is_empty() {
            let fix = "mend one of the files above, and run `harness init` again";
            return Err(Diagnostic::new("no robot here can be checked", fix).in_file(folder));
        }
        inventory.tell_namesakes_apart();
        Ok(inventory)
    }

    fn add(&mut self, found: Found, robot: &Result<RobotFile, Diagnostic>) {
        match robot {
            Ok(robot) => {
                self.mimics |= robot.mechanism.has(Feature::Mimic);
                self.has_xacro |= robot.xacro_parameters.is_some();
                self.included.extend(robot.included.iter().map(|it| real(it)));
                let floats = robot.mechanism.coordinates().floating_base();
                if floats { &mut self.floating } else { &mut self.fixed }.push(found);
            }
            Err(reason) => {
                console::warning(format!("left out: {reason}"));
                self.unusable.push(found);
            }
        }
    }

    /// Robots of one name get their folders in front of it, and then their files' endings behind.
    fn tell_namesakes_apart(&mut self) {
        let name_of = |it: &Found| {
            let stem = || it.file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            it.name.clone().unwrap_or_else(stem)
        };
        let longer: [fn(&Path, String) -> String; 2] = [
            |file, name| slashed(&file.with_file_name(name)),
            |file, name| format!("{name}.{}", file.extension().unwrap_or_default().display()),
        ];
        for lengthen in longer {
            let names: Vec<String> = self.fixed.iter().chain(&self.floating).map(name_of).collect();
            for (robot, name) in self.fixed.iter_mut().chain(&mut self.floating).zip(&names) {
                if names.iter().filter(|other| *other == name).count() > 1 {
                    robot.name = Some(lengthen(&robot.file, name.clone()));
                }
            }
        }
    }
}

fn combinations(given: &[(String, String)]) -> Result<Vec<Arguments>, Diagnostic> {
    let mut choices = vec![Arguments::new()];
    for name in given.iter().map(|it| &it.0).collect::<BTreeSet<_>>() {
        let values = || given.iter().filter(|it| it.0 == *name);
        let extended = |choice: &Arguments| {
            values().map(|it| [&choice[..], std::slice::from_ref(it)].concat()).collect::<Vec<_>>()
        };
        choices = choices.iter().flat_map(extended).collect();
        if choices.len() > MOST_VARIANTS {
            let message = format!("the xacro arguments make over {MOST_VARIANTS} combinations");
            return Err(Diagnostic::new(message, "give fewer, and list the rest in harness.toml"));
        }
    }
    Ok(choices)
}

/// The robots of one file, each with only the arguments that it uses.
fn variants(file: &Path, choices: &[Arguments]) -> Vec<Candidate> {
    let candidate = |mut xacro_args: Arguments| {
        let robot = checkable(file, &options(&xacro_args));
        if let Ok(RobotFile { xacro_parameters: used, .. }) = &robot {
            xacro_args.retain(|(name, _)| used.iter().flatten().any(|it| it == name));
        }
        Candidate { file: file.into(), xacro_args, robot }
    };
    let mut variants = Vec::new();
    for choice in choices {
        let plain = candidate(choice.clone());
        match plain.robot.is_err().then(|| XacroRole::of(file, &options(choice).reading)) {
            Some(Some(XacroRole::Variants { argument, mut values })) => {
                values.truncate(MOST_VARIANTS);
                console::note(format!(
                    "{} needs `{argument}`, so it is listed once for each of {}. \
                     To choose, give `--xacro-arg {argument}=VALUE`",
                    slashed(file),
                    values.join(", ")
                ));
                let with = |value| candidate([&choice[..], &[(argument.clone(), value)]].concat());
                variants.par_extend(values.into_par_iter().map(with));
            }
            _ => variants.push(plain),
        }
    }
    let mut seen = BTreeSet::new();
    variants.retain(|it| seen.insert(it.xacro_args.clone()));
    variants
}

/// `ur.urdf.xacro` with `ur5e` is `ur5e`, and `arm.urdf.xacro` with `long` is `arm-long`.
fn variant_name(file: &Path, values: &[&str]) -> String {
    let (stem, values) =
        (file.file_prefix().unwrap_or_default().to_string_lossy(), values.join("-"));
    if values.starts_with(&*stem) { values } else { format!("{stem}-{values}") }
}

fn options(xacro_args: &[(String, String)]) -> RobotOptions {
    let mut options = RobotOptions::default();
    options.set_xacro_args(xacro_args);
    options
}

/// A robot, on a free base if it needs one in order to move at all, or why it cannot be checked.
fn checkable(file: &Path, options: &RobotOptions) -> Result<RobotFile, Diagnostic> {
    let robot = options.read(file)?.enforcing(&[Feature::Mimic])?;
    let floats =
        robot.mechanism.joints().is_empty() || robot.mechanism.coordinates().floating_base();
    let robot = robot.with_floating_base(floats);
    judge::stiffness_warning(&robot, &options.settings_for(&robot)).map(|_| robot)
}
