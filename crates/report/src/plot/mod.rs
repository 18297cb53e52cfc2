//! Plots as SVG, drawn by plotters.

mod axis;
mod boat;
mod convergence;
mod diff;
mod drive;
mod figure;
mod motion;
mod overlay;
mod panel;
mod pen;
mod thin;

pub(crate) use convergence::convergence_plots;
pub use convergence::{StepAdvice, Sweep, SweepPoint};
pub(crate) use diff::diff_plot;
pub(crate) use motion::{motion_plots, overview};
pub(crate) use pen::engine_colors;

#[derive(serde::Serialize)]
pub(crate) struct Plot {
    /// Its file's stem.
    #[serde(skip)]
    pub(crate) name: &'static str,
    pub(crate) caption: &'static str,
    pub(crate) svg: String,
}
