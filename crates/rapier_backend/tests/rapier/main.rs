//! The backend against values worked out here, and the facts about Rapier that it relies on.

mod bare_rapier;
mod failures;
mod free_body;
mod impulse;
mod matched;
mod newton_euler;
mod pendulum;
mod reset;
mod stock;
mod support;
