//! Comparisons of robots whose differences are known.

mod cases;
mod machine;
mod properties;
mod public_robots;
