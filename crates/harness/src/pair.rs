//! Two robot files that should be the same machine.

use std::path::{Path, PathBuf};

use model::{Diagnostic, Feature, ReadOptions};
use results::diff::Diff;

use crate::console;
use crate::item::RobotOptions;

#[derive(Debug, Clone)]
pub(crate) struct Pair {
    /// Empty on the command line.
    pub(crate) name: String,
    pub(crate) files: [PathBuf; 2],
    /// For each file.
    pub(crate) reading: [ReadOptions; 2],
    pub(crate) options: robot_diff::Options,
}

impl Pair {
    /// A relative tolerance that can be used, or what to give instead.
    pub(crate) fn tolerance(share: f64) -> Result<f64, &'static str> {
        let fix = "give a share from 1e-12 to 0.5, such as 1e-4";
        if (1e-12..=0.5).contains(&share) { Ok(share) } else { Err(fix) }
    }

    pub(crate) fn compare(&self) -> Result<Diff, Diagnostic> {
        let read = |file: &Path, reading: &ReadOptions| {
            // It is compared, so the warning that it does not act would mislead.
            let enforce = vec![Feature::Mimic];
            RobotOptions { reading: reading.clone(), enforce, ..RobotOptions::default() }.read(file)
        };
        let (a, b) =
            (read(&self.files[0], &self.reading[0])?, read(&self.files[1], &self.reading[1])?);
        [&a.notices, &a.warnings, &b.notices, &b.warnings]
            .into_iter()
            .flatten()
            .for_each(console::warning);
        let mut diff = robot_diff::compare(&a, &b, &self.options)?;
        diff.name.clone_from(&self.name);
        Ok(diff)
    }
}
