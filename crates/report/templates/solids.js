// Shapes and meshes as faces, and their shaded drawing. A solid is { points, faces }.

const RING = 12;

// Rings of points about z, each [radius, height] as a share of the size, joined into faces.
function lathe({ body_from_shape: pose, size }, ring, profile) {
  const points = profile.flatMap(([radius, height]) =>
    ring.map(([x, y]) => transform(pose, [(radius * x * size[0]) / 2, (radius * y * size[1]) / 2, (height * size[2]) / 2])));
  const at = (level, step) => level * ring.length + (step % ring.length);
  const sides = profile.slice(1).flatMap((_, level) =>
    ring.map((_, step) => [at(level, step), at(level, step + 1), at(level + 1, step + 1), at(level + 1, step)]));
  const ends = [0, profile.length - 1].map((level) => ring.map((_, step) => at(level, step)));
  return { points, faces: [...sides, ...ends] };
}

function solidOfShape(shape) {
  if (!shape.round) return lathe(shape, [[1, 1], [1, -1], [-1, -1], [-1, 1]], [[1, -1], [1, 1]]);
  const turn = (share) => [Math.cos(2 * Math.PI * share), Math.sin(2 * Math.PI * share)];
  const ring = Array.from({ length: RING }, (_, step) => turn(step / RING));
  const isBall = shape.size[0] === shape.size[2];
  return lathe(shape, ring, isBall ? [-5, -3, -1, 1, 3, 5].map((step) => turn(step / 24)) : [[1, -1], [1, 1]]);
}

function solidOfSurface({ origin, size, vertices, triangles }) {
  const threes = (list) => Array.from({ length: list.length / 3 }, (_, index) => [...list.slice(3 * index, 3 * index + 3)]);
  const points = threes(bytesOf(vertices)).map((point) => point.map((part, axis) => origin[axis] + (size[axis] * part) / 255));
  return { points, faces: threes(new Uint16Array(bytesOf(triangles).buffer)) };
}

// A colour from dark to light, for faces that turn towards the lamp.
function shadesOf(color) {
  const channels = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  return Array.from({ length: 17 }, (_, step) => `rgb(${channels.map((part) => Math.round(part * (0.55 + step / 32)))})`);
}

// Far faces first. Each placed solid has its points as [right, down, near] in pixels, and `shades`.
function paintSolids(context, placed) {
  const all = [];
  for (const { points, faces, shades } of placed) {
    for (const face of faces) {
      const [a, b, c] = [points[face[0]], points[face[1]], points[face[2]]];
      const normal = cross([b[0] - a[0], b[1] - a[1], b[2] - a[2]], [c[0] - a[0], c[1] - a[1], c[2] - a[2]]);
      const light = Math.abs(-0.3 * normal[0] - 0.5 * normal[1] + 0.81 * normal[2]) / Math.hypot(...normal);
      const depth = face.reduce((sum, corner) => sum + points[corner][2], 0) / face.length;
      if (light >= 0) all.push({ points, face, depth, color: shades[Math.min(16, Math.round(16 * light))] });
    }
  }
  all.sort((a, b) => a.depth - b.depth);
  context.lineWidth = 0.6;
  for (const { points, face, color } of all) {
    context.beginPath();
    for (const corner of face) context.lineTo(points[corner][0], points[corner][1]);
    context.closePath();
    // The outline closes the seams between faces.
    context.fillStyle = context.strokeStyle = color;
    context.fill();
    context.stroke();
  }
}
