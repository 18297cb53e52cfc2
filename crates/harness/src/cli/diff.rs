//! `harness diff`: whether two robot files are the same machine.

use std::path::PathBuf;

use report::ReportFolder;
use results::ExitCode;

use super::check::XacroArgs;
use crate::console;
use crate::context::Context;
use crate::failure::Failure;
use crate::pair::Pair;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A URDF, xacro, MJCF or SDF file. Differences are given in its frames, signs and zeros
    a: PathBuf,
    /// Another, in any of these formats
    b: PathBuf,
    /// Print JSON, as `harness schema diff` describes it
    #[arg(long)]
    json: bool,
    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Simulate both robots too, and write a report into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Pass over relative differences up to this size [default: 1e-4]
    #[arg(long, value_name = "SHARE", value_parser = tolerance, allow_hyphen_values = true)]
    tolerance: Option<f64>,
    /// Pair this joint of A with this joint of B; give it once for each
    #[arg(long = "pair", value_name = "A=B", value_parser = joint_pair)]
    pairs: Vec<(String, String)>,
    /// Which model to take from A, if it is a world or a scene
    #[arg(long, value_name = "NAME")]
    model_a: Option<String>,
    /// Which model to take from B
    #[arg(long, value_name = "NAME")]
    model_b: Option<String>,
    #[command(flatten)]
    xacro: XacroArgs,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    // First of all, or the last comparison's verdict would outlive a refused input.
    args.out.as_deref().map(ReportFolder::withdraw).transpose()?;
    let reading = [args.model_a, args.model_b].map(|model| {
        let mut options = context.project.check.clone();
        options.set_xacro_args(&args.xacro.given);
        options.reading.model = model;
        options.reading
    });
    let mut options = robot_diff::Options::default();
    options.tolerance = args.tolerance.unwrap_or(options.tolerance);
    (options.pairs, options.motions) = (args.pairs, args.out.is_some());
    let diff = Pair { name: String::new(), files: [args.a, args.b], reading, options }.compare()?;
    let folder = args.out.as_deref().map(ReportFolder::open).transpose()?;
    console::print(match (args.json, args.markdown) {
        (true, _) => diff.to_json(),
        (_, true) => report::diff_markdown(&diff),
        _ => report::diff_summary(&diff),
    })?;
    if let Some((folder, out)) = folder.zip(args.out) {
        folder.finish_diff(&diff).map_err(Failure::incomplete)?;
        console::note(format!("the report is {}", out.join("index.html").display()));
    }
    Ok(if diff.same { ExitCode::Passed } else { ExitCode::Failed })
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    Pair::tolerance(text.parse().unwrap_or(f64::NAN))
}

fn joint_pair(text: &str) -> Result<(String, String), &'static str> {
    let (a, b) = text.split_once('=').ok_or("write the joint of A, `=`, and the joint of B")?;
    Ok((a.into(), b.into()))
}
