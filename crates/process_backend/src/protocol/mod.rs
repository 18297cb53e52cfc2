//! The messages of `docs/protocol.md`.

mod load;
mod reply;
mod request;
#[cfg(test)]
mod tests;

pub(crate) use load::{Load, Maker};
pub(crate) use reply::{
    BadReply, Greeting, Loaded, Refusal, parse, parse_greeting, parse_progress, parse_states,
};
pub(crate) use request::{Drive, Request, Start, Trial};

/// Raised when a change would break an adapter. Added keys do not.
pub(crate) const VERSION: u64 = 1;

/// The JSON Schema of one line of the protocol, in either direction.
pub fn protocol_schema() -> &'static str {
    include_str!("schema.json")
}
