//! What `results.json` holds. These types can grow: make one with `new` or `default`, and set its
//! fields.

pub use crate::document::Results;
pub use crate::gate::{Change, ChangeKind, Gate};
pub use crate::honour::{Enforcement, Honour};
pub use crate::keys::{CheckKind, Constraint, InputKey, Part, Quantity};
pub use crate::run::{Alternative, Check, Finding, Run};
pub use crate::scenario::{MotionRecord, ScenarioRecord};
pub use crate::selection::ProjectList;
pub use crate::surface::Surface;
