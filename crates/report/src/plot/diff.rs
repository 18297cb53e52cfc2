//! The motions of two files' robots, over each other.

use results::diff::{Diff, JointMotion};

use super::axis::{Axis, Extent};
use super::figure::Figure;
use super::panel::Panel;
use super::pen::Pen;

const HEIGHT: f64 = 150.0;
const MOST_JOINTS: usize = 6;

/// Of the joints that part most. `None` if there are no motions.
pub(crate) fn diff_plot(diff: &Diff) -> Option<String> {
    let motions = diff.motions.as_ref().filter(|motions| !motions.joints.is_empty())?;
    let time = Extent::of(motions.times.iter().copied())?;
    let pens = [Pen::Truth, Pen::Engine(0)];
    let panel = |motion: &JointMotion| {
        let [a, b] = [&motion.a, &motion.b].map(|it| Extent::of(it.iter().copied()));
        let label = if motion.slides { "position (m)" } else { "position (rad)" };
        let position = Axis::linear(label, Extent::around(a, b.as_slice()));
        let mut panel = Panel::new(&motion.joint, Axis::linear("time (s)", time), position, HEIGHT);
        for (pen, positions) in pens.iter().zip([&motion.a, &motion.b]) {
            panel.curve(pen.line(), motions.times.iter().copied().zip(positions.iter().copied()));
        }
        panel
    };
    let panels: Vec<Panel> = motions.joints.iter().take(MOST_JOINTS).map(panel).collect();
    let labels = [format!("A: {}", diff.a.file), format!("B: {}", diff.b.file)];
    let (legend, columns) = (pens.into_iter().zip(labels).collect(), panels.len().min(2));
    let title = "Both robots let go in one pose: the joints that part most".into();
    Some(Figure { title, legend, panels, columns }.to_svg())
}
