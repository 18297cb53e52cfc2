//! End-to-end tests of the real binary, each in a folder of its own.

#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "tests keep the released names working"
)]

mod adapters;
mod check;
mod converge;
mod diagnosis;
mod docs;
mod drake;
mod drives;
mod features;
mod gate;
mod gazebo;
mod honours;
mod inputs;
mod library;
mod mujoco;
mod planted;
mod project;
mod pybullet;
mod rapier;
mod released;
mod report;
mod run;
mod support;
