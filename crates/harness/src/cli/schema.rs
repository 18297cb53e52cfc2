//! `harness schema`.

use results::ExitCode;

use crate::failure::Failure;

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args) -> Result<ExitCode, Failure> {
    Err(Failure::incomplete("`harness schema` is not built yet"))
}
