//! Meshes, simplified until a page can hold and turn them.

use std::collections::{BTreeSet, HashMap};

use nalgebra::Vector3;
use results::record::Surface;

/// Along each side of a surface's box. That leaves about a thousand triangles.
const CELLS: f64 = 11.0;

/// All corners in one cell of a grid become one vertex, at their mean.
pub(super) fn simplified(
    body: usize,
    vertices: &[Vector3<f64>],
    triangles: &[[usize; 3]],
) -> Surface {
    let low = vertices.iter().fold(Vector3::repeat(f64::INFINITY), |low, it| low.inf(it));
    let size = vertices.iter().fold(low, |high, it| high.sup(it)) - low;
    let (mut cells, mut sums) = (HashMap::new(), Vec::<(Vector3<f64>, f64)>::new());
    let cluster = |vertex: &Vector3<f64>| {
        let cell = (vertex - low).zip_map(&size, |at, side| (CELLS * at / side).round() as u8);
        let index = *cells.entry(cell).or_insert(sums.len());
        sums.resize(sums.len().max(index + 1), Default::default());
        sums[index] = (sums[index].0 + vertex, sums[index].1 + 1.0);
        index as u16
    };
    let clusters: Vec<u16> = vertices.iter().map(cluster).collect();
    let sorted = triangles.iter().map(|triangle| {
        let mut corners = triangle.map(|corner| clusters[corner]);
        corners.sort_unstable();
        corners
    });
    let kept: BTreeSet<[u16; 3]> = sorted.filter(|[a, b, c]| a != b && b != c).collect();
    let means: Vec<_> = sums.iter().map(|(sum, count)| sum / *count).collect();
    Surface::new(body, &means, kept)
}
