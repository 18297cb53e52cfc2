//! A title, a legend and panels, as one SVG.

use std::sync::Once;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::panel::{OUTER_WIDTH, Panel};
use super::pen::{Ink, PAPER, Pen, TEXT, UNITS_PER_PIXEL, style_sheet, units};
use super::thin::Point;
use crate::text;

pub(super) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

const FAMILY: &str = "sans-serif";
/// Plotters divides a font's size by this in SVG.
const SIZE_PER_EM: f64 = 1.24;
const MARGIN: f64 = 10.0;
const TITLE_HEIGHT: f64 = 34.0;
const LEGEND_LINE: f64 = 19.0;
const LEGEND_TEXT: f64 = 13.5;
const SWATCH: f64 = 30.0;

pub(super) struct Figure {
    pub(super) title: String,
    /// Stands above the panels, where it hides no data.
    pub(super) legend: Vec<(Pen, String)>,
    pub(super) panels: Vec<Panel>,
    pub(super) columns: usize,
}

impl Figure {
    pub(super) fn to_svg(&self) -> String {
        let width = OUTER_WIDTH * self.columns as f64 + MARGIN;
        let legend = self.legend_entries(width);
        let mut height = legend.last().map_or(TITLE_HEIGHT, |last| last.2.1 + LEGEND_LINE / 2.0);
        let mut corners = Vec::new();
        for row in self.panels.chunks(self.columns) {
            corners.extend(
                (0..row.len()).map(|column| (MARGIN + OUTER_WIDTH * column as f64, height)),
            );
            height += row.iter().map(Panel::outer_height).fold(0.0, f64::max);
        }
        height += MARGIN;

        let size = (units(width).unsigned_abs(), units(height).unsigned_abs());
        let mut drawing = String::new();
        let page = SVGBackend::with_string(&mut drawing, size).into_drawing_area();
        self.draw(&page, width, &legend, &corners).expect("drawing into a string cannot fail");
        drop(page);

        // Plotters' own first line would give the size in its units, and has no room for a style.
        let body = drawing.split_once('\n').map_or("", |(_, body)| body);
        let title = text::printable(&self.title)
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {} {}\" role=\"img\">\n<title>{title}</title>\n<style>\n{}\n</style>\n{body}",
            size.0,
            size.1,
            style_sheet(self.legend.iter().map(|entry| entry.0)),
        )
    }

    /// Each entry with its place, flowing onto as many lines as they need.
    fn legend_entries(&self, width: f64) -> Vec<(Pen, String, Point)> {
        let font = font(LEGEND_TEXT, TEXT);
        let (mut x, mut y) = (MARGIN, TITLE_HEIGHT + LEGEND_LINE / 2.0);
        let mut entries = Vec::new();
        for (pen, label) in &self.legend {
            let label = fitted(label, &font, width - SWATCH - 3.0 * MARGIN);
            let needed = SWATCH + 6.0 + text_width(&label, &font);
            if x > MARGIN && x + needed > width - MARGIN {
                (x, y) = (MARGIN, y + LEGEND_LINE);
            }
            entries.push((*pen, label, (x, y)));
            x += needed + 6.0;
        }
        entries
    }

    fn draw(
        &self,
        page: &DrawingArea<SVGBackend, Shift>,
        width: f64,
        legend: &[(Pen, String, Point)],
        corners: &[Point],
    ) -> Drawn {
        let at = |x: f64, y: f64| (units(x), units(y));
        let from_left = |size| font(size, TEXT).pos(Pos::new(HPos::Left, VPos::Center));
        page.fill(&PAPER.color())?;
        let title = fitted(&self.title, &from_left(16.0), width - 2.0 * MARGIN);
        page.draw_text(&title, &from_left(16.0), at(MARGIN, 19.0))?;
        for (pen, label, (x, y)) in legend {
            page.draw(&PathElement::new([at(*x, *y), at(x + SWATCH, *y)], pen.line()))?;
            page.draw_text(label, &from_left(LEGEND_TEXT), at(x + SWATCH + 6.0, *y))?;
        }
        self.panels
            .iter()
            .zip(corners)
            .try_for_each(|(panel, &corner)| panel.draw(page, corner))?;
        page.present()
    }
}

/// Text of this size in pixels. It is measured in the bundled font, which is wider than those that
/// viewers show it in.
pub(super) fn font(pixels: f64, ink: Ink) -> TextStyle<'static> {
    static REGISTER: Once = Once::new();
    REGISTER.call_once(|| {
        let font =
            plotters::style::register_font(FAMILY, FontStyle::Normal, dejavu::sans::regular());
        assert!(font.is_ok(), "the bundled font is valid");
    });
    (FAMILY, pixels * UNITS_PER_PIXEL * SIZE_PER_EM).into_font().color(&ink.color())
}

pub(super) fn text_width(words: &str, font: &TextStyle) -> f64 {
    font.font.box_size(words).map_or(0.0, |size| f64::from(size.0) / UNITS_PER_PIXEL)
}

/// The words, printable and shortened to a width in pixels.
pub(super) fn fitted(words: &str, font: &TextStyle, width: f64) -> String {
    let mut attempts = (1..=40).rev().map(|length| text::shortened(words, 4 * length));
    attempts.find(|line| text_width(line, font) <= width).unwrap_or_default()
}
