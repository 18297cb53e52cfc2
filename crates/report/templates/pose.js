// Rigid poses, each [x, y, z, qw, qx, qy, qz].

const BASE_COLUMNS = ["x", "y", "z", "qw", "qx", "qy", "qz"].map((name) => `base.${name}`);
const IDENTITY = [0, 0, 0, 1, 0, 0, 0];

const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

function rotate(pose, vector) {
  const once = cross(pose.slice(4), vector);
  const twice = cross(pose.slice(4), once);
  return vector.map((value, axis) => value + 2 * (pose[3] * once[axis] + twice[axis]));
}

function transform(pose, point) {
  return rotate(pose, point).map((value, axis) => value + pose[axis]);
}

function compose(a, b) {
  const [u, v] = [a.slice(4), b.slice(4)];
  const scalar = a[3] * b[3] - u[0] * v[0] - u[1] * v[1] - u[2] * v[2];
  const vector = cross(u, v).map((value, axis) => value + a[3] * v[axis] + b[3] * u[axis]);
  return [...transform(a, b.slice(0, 3)), scalar, ...vector];
}

function jointPose({ axis, slides }, position) {
  if (slides) return [...axis.map((part) => part * position), 1, 0, 0, 0];
  return [0, 0, 0, Math.cos(position / 2), ...axis.map((part) => part * Math.sin(position / 2))];
}
