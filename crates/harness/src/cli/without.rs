//! The option that leaves features out.

use model::{Diagnostic, Feature};

#[derive(clap::Args)]
pub(super) struct WithoutArg {
    /// Leave these out of the engine and the reference, for an engine that lacks them: armature,
    /// springs, servos, effort-limits, mimic, gravity-compensation, speed-limits, position-limits
    #[arg(long = "without", value_name = "FEATURE,...", value_delimiter = ',', value_parser = feature)]
    pub(super) features: Vec<Feature>,
}

fn feature(name: &str) -> Result<Feature, Diagnostic> {
    name.parse()
}
