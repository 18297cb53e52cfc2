//! `harness engines`.

use results::ExitCode;

use crate::context::Context;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _context: &Context) -> Result<ExitCode, Failure> {
    Err(Failure::incomplete("`harness engines` is not built yet"))
}
