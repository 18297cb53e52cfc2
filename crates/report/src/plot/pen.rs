//! Colours and dashes, for light and dark backgrounds.

use plotters::style::{Color, RGBColor, ShapeStyle};

/// Plotters rounds to whole units, so it draws this many to a pixel.
pub(super) const UNITS_PER_PIXEL: f64 = 4.0;

/// A colour on a light background, and its counterpart on a dark one. The style sheet finds
/// elements by the first, so each must be unique.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ink(u32, u32);

pub(super) const PAPER: Ink = Ink(0xFFFFFF, 0x0D1117);
pub(super) const TEXT: Ink = Ink(0x1F2328, 0xE6EDF3);
pub(super) const FAINT_TEXT: Ink = Ink(0x59636E, 0x9DA7B3);
pub(super) const GRID: Ink = Ink(0xE6E9ED, 0x242B35);
pub(super) const SHADE: Ink = Ink(0xF0F2F5, 0x181E27);
const TRUTH: Ink = Ink(0xC3C9D1, 0x4D5663);
const TARGET: Ink = Ink(0x32383F, 0xD1D9E0);
const SATURATED: Ink = Ink(0xFDF0CE, 0x382D12);

/// Okabe and Ito's palette for colour-blind readers, continued from Paul Tol's muted one. The dashes
/// differ in period, so that curves that coincide show through each other.
const ENGINES: [(Ink, &[f64]); 10] = [
    (Ink(0x0072B2, 0x3D9FE0), &[]),
    (Ink(0xD55E00, 0xF07F2E), &[9.0, 3.0]),
    (Ink(0x009E73, 0x1FBF92), &[5.0, 4.5]),
    (Ink(0xCC79A7, 0xE08FBD), &[8.0, 3.0, 2.0, 3.0]),
    (Ink(0xE69F00, 0xF0D442), &[3.5, 3.5]),
    (Ink(0x56B4E9, 0xA5DCF7), &[12.0, 7.0]),
    (Ink(0x882255, 0xD1567F), &[6.0, 2.5, 2.0, 2.5, 2.0, 2.5]),
    (Ink(0x999933, 0xB3B347), &[2.0, 3.0]),
    (Ink(0x332288, 0x9C8CF0), &[4.0, 2.0, 4.0, 8.0]),
    (Ink(0x000000, 0xFAFAFA), &[1.5, 4.5]),
];
const CURVE_WIDTH: f64 = 1.75;

impl Ink {
    pub(super) fn color(self) -> RGBColor {
        let [_, red, green, blue] = self.0.to_be_bytes();
        RGBColor(red, green, blue)
    }

    /// A solid line, so many pixels wide.
    pub(super) fn line(self, width: f64) -> ShapeStyle {
        self.color().stroke_width(units(width).unsigned_abs())
    }
}

/// What a line stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pen {
    /// Wide and pale, so that it shows around the engines that follow it.
    Truth,
    /// The engine at this place.
    Engine(usize),
    Tolerance,
    Guide,
    /// What a servo aims at.
    Target,
    /// The shade behind a drive that is at its limit.
    Saturated,
}

impl Pen {
    pub(super) fn ink(self) -> Ink {
        match self {
            Self::Truth => TRUTH,
            Self::Engine(place) => ENGINES[place % ENGINES.len()].0,
            Self::Tolerance => TEXT,
            Self::Guide => FAINT_TEXT,
            Self::Target => TARGET,
            Self::Saturated => SATURATED,
        }
    }

    pub(super) fn line(self) -> ShapeStyle {
        self.ink().line(match self {
            Self::Truth => 6.0,
            Self::Engine(_) => CURVE_WIDTH,
            Self::Tolerance | Self::Target => 1.25,
            Self::Saturated => 12.0,
            Self::Guide => 0.75,
        })
    }
}

/// An engine's colour in CSS, on a light and on a dark background.
pub(crate) fn engine_colors(place: usize) -> [String; 2] {
    let Ink(light, dark) = Pen::Engine(place).ink();
    [light, dark].map(|color| format!("#{color:06X}"))
}

pub(super) fn units(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PIXEL).round() as i32
}

/// Adds what plotters cannot say in SVG: dashes that follow a curve, and a dark theme.
pub(super) fn style_sheet(pens: impl Iterator<Item = Pen>) -> String {
    let mut inks = vec![PAPER, TEXT, FAINT_TEXT, GRID, SHADE, TRUTH];
    let mut sheet = String::from(
        "text{font-family:Helvetica,Arial,'Liberation Sans','DejaVu Sans',sans-serif}\n\
         polyline{stroke-linejoin:round}\n",
    );
    for pen in pens {
        let dashes: &[f64] = match pen {
            Pen::Engine(place) => ENGINES[place % ENGINES.len()].1,
            Pen::Target => &[1.5, 2.0],
            Pen::Saturated => &[],
            _ => continue,
        };
        let ink = pen.ink();
        inks.push(ink);
        if !dashes.is_empty() {
            let dashes: Vec<String> = dashes.iter().map(|&dash| units(dash).to_string()).collect();
            let (color, width, dashes) = (ink.0, pen.line().stroke_width, dashes.join(" "));
            sheet += &format!(
                "[stroke='#{color:06X}'][stroke-width='{width}']{{stroke-dasharray:{dashes}}}\n"
            );
        }
    }
    sheet += "@media (prefers-color-scheme:dark){\n";
    for Ink(light, dark) in inks {
        for paint in ["fill", "stroke"] {
            sheet += &format!("[{paint}='#{light:06X}']{{{paint}:#{dark:06X}}}");
        }
    }
    sheet + "\n}"
}
