//! End-to-end tests of the real binary, each in a folder of its own.

mod adapters;
mod check;
mod converge;
mod diagnosis;
mod docs;
mod drake;
mod gate;
mod gazebo;
mod inputs;
mod mujoco;
mod planted;
mod project;
mod pybullet;
mod rapier;
mod report;
mod run;
mod support;
