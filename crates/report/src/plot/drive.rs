//! A joint's target, and the times at which its drive saturates. Both are the reference's.

use super::panel::{Panel, WIDTH};
use super::pen::Pen;
use super::thin::{Point, peaks};
use crate::view::{MotionView, pairs};

impl MotionView<'_> {
    /// What a servo aims a column at. Empty if it has none.
    pub(super) fn target(&self, column: &str) -> Vec<Point> {
        let of_position = column.strip_suffix(".position").map(|joint| format!("{joint}.target"));
        let of_velocity = || Some(format!("{}.target_velocity", column.strip_suffix(".velocity")?));
        let Some(target) = of_position.or_else(of_velocity) else { return Vec::new() };
        peaks(pairs(self.truth, "time", &target), self.end(), WIDTH as usize)
    }

    /// Shades the times at which the drive of a column's joint is at its limit.
    pub(super) fn shade_saturation(&self, panel: &mut Panel, column: &str) {
        let Some((joint, "position" | "velocity")) = column.rsplit_once('.') else { return };
        let mut rows = pairs(self.truth, "time", &format!("{joint}.saturated")).peekable();
        // Spans less than a pixel apart are one, so that a chattering drive makes no large file.
        let (pixel, mut spans) = (self.end() / WIDTH, Vec::<(f64, f64)>::new());
        while let Some((time, saturated)) = rows.next() {
            let until = rows.peek().map_or(time, |next| next.0);
            match spans.last_mut() {
                _ if saturated != 1.0 => {}
                Some(span) if time < span.1 + pixel => span.1 = until,
                _ => spans.push((time, until)),
            }
        }
        spans.into_iter().for_each(|span| panel.shade(Pen::Saturated, span));
    }
}

/// The legend's entries for what these panels show of drives.
pub(super) fn legend(panels: &[Panel]) -> impl Iterator<Item = (Pen, String)> {
    let entries = [(Pen::Target, "target"), (Pen::Saturated, "drive saturated")].into_iter();
    let shown = entries.filter(|(pen, _)| panels.iter().any(|panel| panel.shows(*pen)));
    shown.map(|(pen, label)| (pen, label.into()))
}
