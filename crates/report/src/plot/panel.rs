//! One pair of axes, and what is drawn between them.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use super::figure::{Drawn, fitted, font};
use super::pen::{FAINT_TEXT, GRID, Ink, Pen, SHADE, TEXT, units};
use super::thin::{self, Point};

/// The width between a panel's axes, in pixels.
pub(super) const WIDTH: f64 = 452.0;
const LEFT: f64 = 78.0;
const RIGHT: f64 = 20.0;
const ABOVE: f64 = 26.0;
const BELOW: f64 = 42.0;
pub(super) const OUTER_WIDTH: f64 = LEFT + WIDTH + RIGHT;

/// Something at a place in pixels from the panel's lower left corner.
pub(super) enum Mark {
    Line(ShapeStyle, Vec<Point>),
    Area(Ink, Vec<Point>),
    Dot(Ink, Point),
    /// Faint words that end at this point.
    Words(String, Point),
}

pub(super) struct Panel {
    title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    height: f64,
    pub(super) marks: Vec<Mark>,
}

impl Panel {
    pub(super) fn new(title: impl Into<String>, x: Axis, y: Axis, height: f64) -> Self {
        Self { title: title.into(), x, y, height, marks: Vec::new() }
    }

    pub(super) fn outer_height(&self) -> f64 {
        ABOVE + self.height + BELOW
    }

    /// A sample's place.
    pub(super) fn place(&self, (x, y): Point) -> Point {
        (self.x.fraction(x) * WIDTH, self.y.fraction(y) * self.height)
    }

    pub(super) fn holds(&self, (x, y): Point) -> bool {
        (0.0..=WIDTH).contains(&x) && (0.0..=self.height).contains(&y)
    }

    /// Draws samples as a line, as far as it is inside the panel.
    pub(super) fn curve(&mut self, style: ShapeStyle, samples: impl IntoIterator<Item = Point>) {
        let places = samples.into_iter().map(|sample| self.place(sample));
        let strokes = thin::strokes(places, (WIDTH, self.height));
        self.marks.extend(strokes.into_iter().map(|stroke| Mark::Line(style, stroke)));
    }

    /// Marks where a curve stops short, on the panel's edge if that is outside.
    pub(super) fn cross(&mut self, pen: Pen, sample: Point) {
        let (x, y) = self.place((sample.0, sample.1.clamp(-1e99, 1e99)));
        let (x, y) = (x.clamp(0.0, WIDTH), y.clamp(0.0, self.height));
        for slope in [-4.0, 4.0] {
            let arm = vec![(x - 4.0, y - slope), (x + 4.0, y + slope)];
            self.marks.push(Mark::Line(pen.ink().line(2.0), arm));
        }
    }

    /// Shades the panel to the right of a value.
    pub(super) fn shade_from(&mut self, value: f64, words: &str) {
        let (left, top) = (self.x.fraction(value).max(0.0) * WIDTH, self.height);
        if left < WIDTH - 1.0 {
            let corners = vec![(left, 0.0), (WIDTH, 0.0), (WIDTH, top), (left, top)];
            self.marks.push(Mark::Area(SHADE, corners));
            self.marks.push(Mark::Words(words.into(), (WIDTH, 7.0 - BELOW)));
        }
    }

    /// Shades the panel between two values, at least a pixel wide.
    pub(super) fn shade(&mut self, pen: Pen, (from, to): (f64, f64)) {
        let [from, to] = [from, to].map(|value| self.x.fraction(value) * WIDTH);
        let (left, top) = (from.clamp(0.0, WIDTH - 1.0), self.height);
        let right = to.min(WIDTH).max(left + 1.0);
        let corners = vec![(left, 0.0), (right, 0.0), (right, top), (left, top)];
        self.marks.push(Mark::Area(pen.ink(), corners));
    }

    /// Whether anything is drawn or shaded with this pen.
    pub(super) fn shows(&self, pen: Pen) -> bool {
        self.marks.iter().any(|mark| match mark {
            Mark::Line(style, _) => *style == pen.line(),
            Mark::Area(ink, _) => ink.color() == pen.ink().color(),
            Mark::Dot(..) | Mark::Words(..) => false,
        })
    }

    /// Draws the panel with its outer top left corner at a place on the page.
    pub(super) fn draw(&self, page: &DrawingArea<SVGBackend, Shift>, corner: Point) -> Drawn {
        let (left, bottom) = (corner.0 + LEFT, corner.1 + ABOVE + self.height);
        let at = |(x, y): Point| (units(left + x), units(bottom - y));
        let title_font = font(13.5, TEXT).pos(Pos::new(HPos::Left, VPos::Center));
        let title = fitted(&self.title, &title_font, WIDTH);
        page.draw_text(&title, &title_font, at((0.0, self.height + 11.0)))?;

        let (areas, others): (Vec<_>, Vec<_>) =
            self.marks.iter().partition(|it| matches!(it, Mark::Area(..)));
        areas.into_iter().try_for_each(|mark| mark.draw(page, at))?;
        let size = (units(LEFT + WIDTH), units(self.height + BELOW));
        self.draw_axes(&page.clone().shrink(at((-LEFT, self.height)), size))?;
        others.into_iter().try_for_each(|mark| mark.draw(page, at))
    }

    fn draw_axes(&self, area: &DrawingArea<SVGBackend, Shift>) -> Drawn {
        ChartBuilder::on(area)
            .y_label_area_size(units(LEFT))
            .x_label_area_size(units(BELOW))
            .build_cartesian_2d(self.x.clone(), self.y.clone())?
            .configure_mesh()
            .x_labels(8)
            .y_labels((self.height / 26.0).clamp(5.0, 9.0) as usize)
            .x_desc(&self.x.label)
            .y_desc(&self.y.label)
            .set_all_tick_mark_size(units(3.0))
            .bold_line_style(GRID.line(1.0))
            .axis_style(FAINT_TEXT.line(1.0))
            .label_style(font(13.0, FAINT_TEXT))
            .axis_desc_style(font(13.5, TEXT))
            .draw()
    }
}

impl Mark {
    fn draw(
        &self,
        page: &DrawingArea<SVGBackend, Shift>,
        at: impl Fn(Point) -> (i32, i32),
    ) -> Drawn {
        let all = |points: &[Point]| points.iter().map(|&point| at(point)).collect::<Vec<_>>();
        match self {
            Self::Line(style, points) => page.draw(&PathElement::new(all(points), *style)),
            Self::Area(ink, points) => page.draw(&Polygon::new(all(points), ink.color())),
            Self::Dot(ink, point) => {
                page.draw(&Circle::new(at(*point), units(3.0), ink.color().filled()))
            }
            Self::Words(words, point) => {
                let font = font(12.5, FAINT_TEXT).pos(Pos::new(HPos::Right, VPos::Center));
                page.draw_text(words, &font, at(*point))
            }
        }
    }
}
