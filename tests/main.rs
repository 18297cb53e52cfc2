//! End-to-end tests of the real binary, each in a folder of its own.

#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "tests keep the released names working"
)]

mod adapters;
mod advice;
mod browser;
mod causes;
mod check;
#[path = "../crates/report/tests/report/chromium.rs"]
mod chromium;
mod converge;
mod diagnosis;
mod diff;
mod docs;
mod drake;
mod drives;
mod features;
mod formats;
mod gate;
mod gazebo;
mod genesis;
mod honours;
mod import;
mod init;
mod inputs;
mod library;
mod lint;
mod loaders;
mod mjx;
mod mujoco;
mod newton;
mod physx;
mod planted;
mod project;
mod protocol;
mod pybullet;
mod rapier;
mod readers;
mod released;
mod report;
mod run;
mod state;
mod support;
mod survey;
mod verdicts;
mod versions;
mod xacro;
