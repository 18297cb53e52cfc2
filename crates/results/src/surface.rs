//! A mesh as the player draws it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use nalgebra::Vector3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A simplified mesh on one of a figure's bodies. It is packed, or it would fill `results.json`.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Surface {
    /// The body's index.
    body: usize,
    /// The least corner of the box around it, in the body's frame, in m.
    origin: [f64; 3],
    /// That box's sides, in m.
    size: [f64; 3],
    /// In Base64, three bytes for each vertex, which run from 0 to 255 across the box.
    vertices: String,
    /// In Base64, three little-endian 16-bit indices for each triangle.
    triangles: String,
}

impl Surface {
    /// The vertices are in the body's frame, in m.
    pub fn new(
        body: usize,
        vertices: &[Vector3<f64>],
        triangles: impl IntoIterator<Item = [u16; 3]>,
    ) -> Self {
        let first = vertices.first().copied().unwrap_or_default();
        let low = vertices.iter().fold(first, |low, it| low.inf(it));
        let size = vertices.iter().fold(first, |high, it| high.sup(it)) - low;
        let bytes = |vertex: &Vector3<f64>| {
            (vertex - low).zip_map(&size, |at, side| (255.0 * at / side).round() as u8).data.0[0]
        };
        let indices = triangles.into_iter().flatten().flat_map(u16::to_le_bytes);
        Self {
            body,
            origin: low.into(),
            size: size.into(),
            vertices: BASE64_STANDARD.encode(Vec::from_iter(vertices.iter().flat_map(bytes))),
            triangles: BASE64_STANDARD.encode(Vec::from_iter(indices)),
        }
    }
}
