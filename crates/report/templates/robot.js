// A robot's links, seen from a little above. A pose is [x, y, z, qw, qx, qy, qz].

const ELEVATION = 0.25;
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

// Points on a shape, in its body's frame, whose convex hull is its outline from any side.
function shapePoints({ body_from_shape: pose, size, round }) {
  const ring = round
    ? Array.from({ length: 16 }, (_, step) => [Math.cos((step * Math.PI) / 8), Math.sin((step * Math.PI) / 8)])
    : [[1, 1], [1, -1], [-1, -1], [-1, 1]];
  return [-1, 1].flatMap((end) =>
    ring.map(([x, y]) => transform(pose, [(x * size[0]) / 2, (y * size[1]) / 2, (end * size[2]) / 2])));
}

// Andrew's monotone chain.
function convexHull(points) {
  const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  const half = (sorted) => {
    const chain = [];
    for (const point of sorted) {
      while (chain.length > 1 && turn(chain.at(-2), chain.at(-1), point) <= 0) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  points.sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  return half(points).concat(half(points.reverse()));
}

function robotScene({ figure: { bodies } }, columns, truthFrames) {
  const base = BASE_COLUMNS.map((name) => columns.indexOf(name));
  const floats = !base.includes(-1);
  const jointColumns = bodies.map((body) => columns.indexOf(body.joint?.column));
  const shapes = bodies.map((body) => body.shapes.map(shapePoints));

  // A fixed base without a shape is only the world's origin.
  const isShown = (body) => body > 0 || floats || shapes[0].length > 0 || bodies.length === 1;

  // The view follows the reference's base, which may fall a long way.
  function poses(frame, truth) {
    const all = [];
    for (const [index, { joint }] of bodies.entries()) {
      if (joint) {
        const fixed = compose(all[joint.parent] ?? IDENTITY, joint.parent_from_joint);
        all.push(compose(fixed, jointPose(joint, frame[jointColumns[index]] ?? 0)));
      } else if (floats) {
        const norm = Math.hypot(...base.slice(3).map((column) => frame[column]));
        all.push(base.map((column, part) => (part < 3 ? frame[column] - truth[column] : frame[column] / norm)));
      } else {
        all.push(IDENTITY);
      }
    }
    return all;
  }

  const stride = Math.ceil(truthFrames.length / 60);
  const swept = truthFrames.filter((_, index) => index % stride === 0).flatMap((frame) =>
    poses(frame, frame).flatMap((pose, body) =>
      (isShown(body) ? [[0, 0, 0], bodies[body].center_of_mass, ...shapes[body].flat()] : []).map((point) => transform(pose, point))));
  let fit = {};

  function drawRobot(context, all, toCanvas, color, isTruth) {
    for (const [index, pose] of all.entries()) {
      if (!isShown(index)) continue;
      const at = (point) => toCanvas(transform(pose, point));
      for (const shape of shapes[index]) paintShape(context, convexHull(shape.map(at)), color, isTruth);
      const { joint, center_of_mass: centre } = bodies[index];
      const parent = joint && all[joint.parent] && isShown(joint.parent) ? [toCanvas(all[joint.parent])] : [];
      strokeLine(context, [...parent, at([0, 0, 0]), at(centre)], color, isTruth ? 4 : 1);
      if (joint) strokeLine(context, [at([0, 0, 0]), at([1e-6, 1e-6, 1e-6])], color, isTruth ? 10 : 5);
    }
  }

  function draw(context, { width, height, colors, azimuth }, moment) {
    const [sin, cos] = [Math.sin(azimuth), Math.cos(azimuth)];
    const project = ([x, y, z]) => [x * cos + y * sin, (y * cos - x * sin) * Math.sin(ELEVATION) + z * Math.cos(ELEVATION)];
    const view = [width, height, azimuth].join();
    if (fit.view !== view) fit = { view, ...fitTo(swept.map(project), width, height, 24) };
    const toCanvas = (point) => fit.place(project(point));
    drawRobot(context, poses(moment.truth, moment.truth), toCanvas, colors.truth, true);
    if (moment.own) drawRobot(context, poses(moment.own, moment.truth), toCanvas, colors.own, false);
    context.fillStyle = colors.faint;
    if (floats) context.fillText("the view follows the reference's base", 4, 14);
    return fit.scale;
  }

  // A single hinge is seen along its axis, and anything else from a corner.
  const only = bodies.length === 2 && bodies[1].joint;
  const axis = only && !only.slides && rotate(only.parent_from_joint, only.axis);
  return { draw, azimuth: axis ? (Math.atan2(-axis[0], axis[1]) * 180) / Math.PI : 55 };
}
