//! The options that hold results to a baseline.

use std::path::{Path, PathBuf};

use model::Diagnostic;
use results::record::{Gate, Results};
use results::{Baseline, GateOptions};

use crate::console;
use crate::failure::Failure;
use crate::inputs::slashed;

#[derive(clap::Args)]
pub(super) struct GateArgs {
    /// Fail only on what is worse than this baseline, which `harness bless` writes
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Leave out the baseline that harness.toml names
    #[arg(long, conflicts_with_all = ["baseline", "strict"])]
    no_baseline: bool,
    /// With a baseline, fail on any change of motion, for the better too
    #[arg(long)]
    strict: bool,
}

/// A baseline that has been read.
pub(super) struct Gatekeeper {
    baseline: Baseline,
    file: String,
    strict: bool,
}

impl GateArgs {
    /// Whether the user has said anything about a baseline.
    pub(super) fn are_given(&self) -> bool {
        self.baseline.is_some() || self.no_baseline || self.strict
    }

    /// A project names its baseline before it has one, and is judged without until then. In CI
    /// nobody reads a warning, and a baseline that was never committed would let every change pass.
    pub(super) fn read(&self, of_project: Option<&Path>) -> Result<Option<Gatekeeper>, Failure> {
        let file = match (self.baseline.as_deref(), of_project) {
            _ if self.no_baseline => return Ok(None),
            (Some(file), _) => file,
            (None, Some(file)) if file.exists() || self.strict => file,
            (None, Some(file)) if is_in_ci() => {
                let message =
                    "the project's baseline does not exist, so no change could be noticed";
                let fix = "run `harness` and `harness bless` on your own machine and commit the \
                           baseline, or run without one by adding --no-baseline";
                return Err(Diagnostic::new(message, fix).in_file(file).into());
            }
            (None, Some(file)) => {
                console::warning(format!(
                    "{} does not exist yet, so every failure counts and no change is noticed\n  \
                     fix: read this run's report, then accept it with `harness bless`",
                    slashed(file)
                ));
                return Ok(None);
            }
            (None, None) if self.strict => {
                return Err(Failure::usage("--strict needs a baseline", "add --baseline FILE"));
            }
            (None, None) => return Ok(None),
        };
        let baseline = Baseline::read(file)?;
        Ok(Some(Gatekeeper { baseline, file: slashed(file), strict: self.strict }))
    }
}

impl Gatekeeper {
    pub(super) fn baseline(&self) -> &Baseline {
        &self.baseline
    }

    /// `out` is where the results will be saved.
    pub(super) fn compare(&self, results: &Results, out: &Path) -> Gate {
        let (baseline, bless_command) = (self.file.clone(), bless_command(out, &self.file));
        self.baseline.gate(results, &GateOptions { baseline, strict: self.strict, bless_command })
    }
}

/// Nearly every service sets `CI`. Azure Pipelines sets `TF_BUILD` instead.
fn is_in_ci() -> bool {
    let mut values = ["CI", "GITHUB_ACTIONS", "TF_BUILD"].into_iter().filter_map(std::env::var_os);
    values.any(|value| !["", "0", "false"].iter().any(|no| value.eq_ignore_ascii_case(no)))
}

pub(super) fn bless_command(out: &Path, baseline: &str) -> String {
    let results = slashed(&out.join("results.json"));
    shell_words::join(["harness", "bless", &results, "--baseline", baseline])
}
