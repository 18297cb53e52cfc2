//! Turns any number of samples into the few points that a picture of them needs.

/// A sample, or a place in a panel in pixels from its lower left corner.
pub(super) type Point = (f64, f64);

/// How far a drawn line may be from its samples, in pixels.
const TOLERANCE: f64 = 0.25;
/// Lines are simplified in pieces of this many points, which bounds the work.
const PIECE: usize = 256;
const MOST_POINTS: usize = 2500;

/// The lowest and the highest sample in each of `slices` equal parts of `0..end`, in order, between
/// the first sample and the last. It stops at the first that is not finite.
pub(super) fn peaks(samples: impl Iterator<Item = Point>, end: f64, slices: usize) -> Vec<Point> {
    let mut samples = samples.take_while(|(time, value)| time.is_finite() && value.is_finite());
    let Some(first) = samples.next() else { return Vec::new() };

    let in_order = |a: Point, b: Point| if a.0 <= b.0 { [a, b] } else { [b, a] };
    let (mut kept, mut slice) = (vec![first], 0);
    let (mut low, mut high, mut last) = (first, first, first);
    for sample in samples {
        let its_slice = slice_of(sample.0, end, slices);
        if its_slice > slice {
            kept.extend(in_order(low, high));
            (slice, low, high) = (its_slice, sample, sample);
        } else if sample.1 < low.1 {
            low = sample;
        } else if sample.1 > high.1 {
            high = sample;
        }
        last = sample;
    }
    kept.extend(in_order(low, high));
    kept.push(last);
    kept.dedup();
    kept
}

/// Only the highest sample in each slice. An error dips to zero at each change of sign, and on a
/// logarithmic scale those dips would hide its size.
pub(super) fn crests(samples: impl Iterator<Item = Point>, end: f64, slices: usize) -> Vec<Point> {
    let slice = |point: &Point| slice_of(point.0, end, slices);
    let peaks = peaks(samples, end, slices);
    let highest = |part: &[Point]| part.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1));
    peaks.chunk_by(|a, b| slice(a) == slice(b)).filter_map(highest).collect()
}

fn slice_of(time: f64, end: f64, slices: usize) -> usize {
    ((time / end * slices as f64) as usize).min(slices - 1)
}

/// The parts of a line that lie in a panel of this size, simplified. It ends at a NaN.
pub(super) fn strokes(line: impl Iterator<Item = Point>, size: Point) -> Vec<Vec<Point>> {
    let mut pieces: Vec<Vec<Point>> = Vec::new();
    let mut piece: Vec<Point> = Vec::new();
    let mut line = line.take_while(|(x, y)| x.is_finite() && y.is_finite()).peekable();
    let Some(mut previous) = line.next() else { return Vec::new() };
    while let Some(point) = line.next() {
        let is_close = (point.0 - previous.0).abs() + (point.1 - previous.1).abs() < TOLERANCE;
        if is_close && line.peek().is_some() {
            continue;
        }
        if let Some((from, to)) = clipped(previous, point, size) {
            if piece.last() != Some(&from) || piece.len() >= PIECE {
                pieces.push(simplified(&piece));
                piece = vec![from];
            }
            piece.push(to);
        }
        previous = point;
    }
    pieces.push(simplified(&piece));
    pieces.retain(|piece| !piece.is_empty());
    joined(within_budget(pieces))
}

/// The part of a segment inside `(0, 0)..size`, by Liang and Barsky's method.
fn clipped(from: Point, to: Point, size: Point) -> Option<(Point, Point)> {
    let is_inside = |(x, y): Point| (0.0..=size.0).contains(&x) && (0.0..=size.1).contains(&y);
    if is_inside(from) && is_inside(to) {
        return Some((from, to));
    }
    let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
    for (start, step, length) in [(from.0, to.0 - from.0, size.0), (from.1, to.1 - from.1, size.1)]
    {
        if step != 0.0 {
            let (a, b) = (-start / step, (length - start) / step);
            (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
        } else if !(0.0..=length).contains(&start) {
            return None;
        }
    }
    let at = |share: f64| {
        let (x, y) = (from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1));
        (x.clamp(0.0, size.0), y.clamp(0.0, size.1))
    };
    (enters < leaves).then(|| (at(enters), if is_inside(to) { to } else { at(leaves) }))
}

/// Ramer, Douglas and Peucker's simplification.
fn simplified(points: &[Point]) -> Vec<Point> {
    fn after_first(points: &[Point], kept: &mut Vec<Point>) {
        let [first, between @ .., last] = points else { return };
        let gaps =
            (1..).zip(between).map(|(index, &point)| (index, gap_squared(point, *first, *last)));
        match gaps.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, gap)) if gap > TOLERANCE * TOLERANCE => {
                after_first(&points[..=index], kept);
                after_first(&points[index..], kept);
            }
            _ => kept.push(*last),
        }
    }
    let mut kept = Vec::from_iter(points.first().copied());
    after_first(points, &mut kept);
    kept
}

fn gap_squared(point: Point, from: Point, to: Point) -> f64 {
    let (dx, dy, px, py) = (to.0 - from.0, to.1 - from.1, point.0 - from.0, point.1 - from.1);
    let along = ((px * dx + py * dy) / (dx * dx + dy * dy).max(1e-12)).clamp(0.0, 1.0);
    (px - along * dx).powi(2) + (py - along * dy).powi(2)
}

/// Of a line that winds too often to draw, keeps evenly spaced pieces and the outermost ones.
fn within_budget(pieces: Vec<Vec<Point>>) -> Vec<Vec<Point>> {
    let stride = pieces.iter().map(Vec::len).sum::<usize>().div_ceil(MOST_POINTS).max(1);
    let outermost = [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(|(x, y)| {
        let reach =
            |piece: &[Point]| piece.iter().map(|at| at.0 * x + at.1 * y).fold(f64::MIN, f64::max);
        let reaches = pieces.iter().map(|piece| reach(piece)).enumerate();
        reaches.max_by(|a, b| a.1.total_cmp(&b.1)).map(|farthest| farthest.0)
    });
    let is_kept = |index: usize| index.is_multiple_of(stride) || outermost.contains(&Some(index));
    pieces.into_iter().enumerate().filter(|it| is_kept(it.0)).map(|it| it.1).collect()
}

fn joined(pieces: Vec<Vec<Point>>) -> Vec<Vec<Point>> {
    let mut strokes: Vec<Vec<Point>> = Vec::new();
    for piece in pieces {
        match strokes.last_mut() {
            Some(stroke) if stroke.last() == piece.first() => stroke.extend(&piece[1..]),
            _ => strokes.push(piece),
        }
    }
    strokes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_sample_in_a_million_keeps_its_peak() {
        let spike = |row| match row {
            123_457 => 9.0,
            876_543 => -7.0,
            _ => (f64::from(row) * 0.01).sin(),
        };
        let samples = || (0..1_000_000).map(|row| (f64::from(row), spike(row)));
        let kept = peaks(samples(), 1e6, 500);
        assert!(kept.len() <= 1004);
        assert!(kept.contains(&(123_457.0, 9.0)) && kept.contains(&(876_543.0, -7.0)));
        assert!(crests(samples(), 1e6, 250).contains(&(123_457.0, 9.0)));
    }

    #[test]
    fn the_last_sample_is_no_crest_by_itself() {
        let samples = [(0.0, 0.0), (0.25, 1.0), (0.75, 1.0), (1.0, 0.0)];
        assert_eq!(crests(samples.into_iter(), 1.0, 2), [(0.25, 1.0), (0.75, 1.0)]);
    }

    #[test]
    fn a_line_is_cut_where_it_leaves_and_resumed_where_it_returns() {
        let line = [(0.0, 5.0), (2.0, 15.0), (4.0, 5.0), (5.0, f64::NAN), (6.0, 5.0)];
        let expected = [[(0.0, 5.0), (1.0, 10.0)], [(3.0, 10.0), (4.0, 5.0)]];
        assert_eq!(strokes(line.into_iter(), (10.0, 10.0)), expected);
    }

    #[test]
    fn a_thousand_orbits_stay_few_points_and_keep_the_widest() {
        let orbit = (0..200_000).map(|row| {
            let (angle, radius) =
                (f64::from(row) * 0.03, if row == 77_777 { 140.0 } else { 100.0 });
            (150.0 + radius * angle.cos(), 150.0 + radius * angle.sin())
        });
        let points = strokes(orbit, (300.0, 300.0)).concat();
        assert!(points.len() < 2 * MOST_POINTS);
        assert!(points.iter().any(|at| (at.0 - 150.0).hypot(at.1 - 150.0) > 139.0));
    }
}
