//! What an invocation was asked to run, and the share of it that one machine takes.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Everything that was asked for, on all shards together.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Selection {
    /// Whether it is all of a project's `harness.toml`, so that nothing blessed may be absent.
    pub whole_project: bool,
    /// In order.
    pub scenarios: Vec<Selected>,
    /// In order.
    pub engines: Vec<String>,
    /// The share that these results hold. `None` for all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

/// One of the things that a project's `harness.toml` lists.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ProjectList {
    /// Its scenarios, with the built-in suite.
    Scenarios,
    /// Its robots, fixed and floating.
    Robots,
    /// Its engines.
    Engines,
    /// Its pairs of files.
    Pairs,
    /// One that this version does not know.
    #[serde(other)]
    Unknown,
}

/// A scenario or a robot that was asked for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Selected {
    /// The name that its runs give.
    pub name: String,
    /// The folder or suite that it came with. `None` if it was named by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collection: Option<String>,
}

impl Selected {
    /// The collection of the scenarios that come with the harness, as baselines store it.
    pub const BUILT_IN_SUITE: &str = "the built-in suite";
}

impl Selection {
    /// Whether this shard holds the run of a scenario and an engine, both by their places.
    ///
    /// Shards take runs in stretches, so that few references are computed on two machines.
    pub fn holds(&self, scenario: usize, engine: usize) -> bool {
        let run = (scenario * self.engines.len() + engine) as u128;
        let runs = (self.scenarios.len() * self.engines.len()) as u128;
        self.shard.is_none_or(|shard| {
            run * u128::from(shard.count) / runs.max(1) + 1 == u128::from(shard.index)
        })
    }
}

/// One of several equal shares of the work, written `K/N`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1.
    pub index: u32,
    /// How many there are.
    pub count: u32,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse::<u32>().ok();
        text.split_once('/')
            .and_then(|(index, count)| Some(Self { index: number(index)?, count: number(count)? }))
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write K/N with K from 1 to N, as in 2/4")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}
