//! Any physics engine as a backend, in a child process.
//!
//! The child, an *adapter*, reads one JSON request a line and answers each with one line, as
//! `docs/protocol.md` sets out. [`ProcessBackend`] runs any such command, and [`bundled`] gives
//! the adapters that are embedded here.

mod bundled;
mod child;
mod compat;
mod embedded;
mod group;
mod install;
mod notice;
mod pins;
mod pool;
mod process;
mod protocol;
mod requirements;
mod simulation;
mod socket;
mod tail;

pub use bundled::{bundled, installed_xacro};
#[allow(clippy::disallowed_types)]
pub use compat::{Convention, Outcome, verify};
pub use group::kill_children;
pub use install::{InstallError, install};
pub use notice::on_notice;
pub use process::ProcessBackend;
pub use protocol::protocol_schema;
pub use requirements::Requirements;

type Result<T, E = backend::EngineError> = std::result::Result<T, E>;
