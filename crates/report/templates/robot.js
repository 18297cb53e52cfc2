// A robot: the reference as a grey solid, and the engine as a skeleton that turns solid where it departs.

// A body that is this share of the robot's size away from the reference's has departed.
const DEPARTED = 0.02;
const GREY = shadesOf("#c9ced6");
const MARKED = shadesOf("#ffd24d");

function robotScene({ figure: { bodies }, surfaces }, columns, truthFrames) {
  const base = BASE_COLUMNS.map((name) => columns.indexOf(name));
  const floats = !base.includes(-1);
  const jointColumns = bodies.map((body) => columns.indexOf(body.joint?.column));
  const solids = bodies.map((body, index) =>
    [...body.shapes.map(solidOfShape), ...surfaces.filter((it) => it.body === index).map(solidOfSurface)]);
  const isLeaf = bodies.map((_, index) => !bodies.some((body) => body.joint?.parent === index));
  const tips = bodies.map((body) => body.center_of_mass);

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

  const outlines = solids.map((own, body) => {
    const points = own.flatMap((solid) => solid.points);
    const stride = Math.ceil(points.length / 24);
    return points.length > 0 || body === 0 ? points.filter((_, index) => index % stride === 0) : [[0, 0, 0]];
  });
  const extentAt = (frame) => poses(frame, frame).flatMap((pose, body) => outlines[body].map((point) => transform(pose, point)));
  const stride = Math.ceil(truthFrames.length / 30);
  const swept = truthFrames.filter((_, index) => index % stride === 0).flatMap(extentAt);
  if (swept.length === 0) swept.push([0, 0, 0]);
  const spanOf = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity) - values.reduce((a, b) => Math.min(a, b), Infinity);
  const size = Math.max(...[0, 1, 2].map((axis) => spanOf(swept.map((point) => point[axis]))));
  let fit = {};

  function projector({ azimuth, elevation }) {
    const [sin, cos, lift, level] = [Math.sin(azimuth), Math.cos(azimuth), Math.sin(elevation), Math.cos(elevation)];
    return ([x, y, z]) => [x * cos + y * sin, (y * cos - x * sin) * lift + z * level, z * lift - (y * cos - x * sin) * level];
  }

  function drawSkeleton(context, all, toCanvas, color) {
    for (const [index, pose] of all.entries()) {
      const { joint } = bodies[index];
      const from = joint && (joint.parent > 0 || floats) ? [toCanvas(all[joint.parent])] : [];
      const to = isLeaf[index] ? [toCanvas(transform(pose, tips[index]))] : [];
      strokeLine(context, [...from, toCanvas(pose), ...to], color, 1.5);
      if (joint) strokeLine(context, [toCanvas(pose), toCanvas(pose).map((part) => part + 0.01)], color, 5);
    }
  }

  function draw(context, { width, height, colors, view }, moment) {
    const project = projector(view);
    const key = [width, height, view.azimuth, view.elevation].join();
    if (fit.key !== key) fit = { key, ...fitTo(swept.map(project), width, height, 20) };
    const truth = poses(moment.truth, moment.truth);
    const own = moment.own && poses(moment.own, moment.truth);
    const marked = jointColumns.findIndex((column) => column >= 0 && column === moment.marked);
    // Zooming closes in on the marked joint.
    const focus = fit.place(project(truth[Math.max(0, marked)]));
    const toCanvas = (point) => {
      const seen = project(point);
      const [x, y] = fit.place(seen).map((part, axis) => (marked < 0 ? [width, height][axis] / 2 : focus[axis]) * (1 - view.zoom) + part * view.zoom);
      return [x, y, seen[2] * fit.scale * view.zoom];
    };
    const placed = (pose, body, shades) => {
      const [origin, ...ends] = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]].map((point) => toCanvas(transform(pose, point)));
      const place = ([x, y, z]) => origin.map((at, axis) => at + x * (ends[0][axis] - at) + y * (ends[1][axis] - at) + z * (ends[2][axis] - at));
      return solids[body].map(({ points, faces }) => ({ points: points.map(place), faces, shades }));
    };
    const hasDeparted = (body) => outlines[body].some((point) => {
      const [a, b] = [truth, own].map((all) => transform(all[body], point));
      return Math.hypot(...a.map((part, axis) => part - b[axis])) > DEPARTED * size;
    });
    const ownShades = shadesOf(colors.own);
    const departed = own ? own.flatMap((pose, body) => (hasDeparted(body) ? placed(pose, body, ownShades) : [])) : [];
    paintSolids(context, [...truth.flatMap((pose, body) => placed(pose, body, body === marked ? MARKED : GREY)), ...departed]);
    if (own) drawSkeleton(context, own, toCanvas, colors.own);
    context.fillStyle = colors.faint;
    if (floats) context.fillText("the view follows the reference's base", 4, 14);
    return fit.scale * view.zoom;
  }

  // A single hinge is seen along its axis, and anything else from near its widest side.
  function firstView() {
    const only = bodies.length === 2 && bodies[1].joint;
    const axis = only && !only.slides && rotate(only.parent_from_joint, only.axis);
    if (axis) return { azimuth: (Math.atan2(-axis[0], axis[1]) * 180) / Math.PI, elevation: Math.abs(axis[2]) > 0.9 ? 80 : 10 };
    const start = extentAt(truthFrames[0]);
    const widthFrom = (degrees) => spanOf(start.map((point) => projector({ azimuth: (degrees * Math.PI) / 180, elevation: 0 })(point)[0]));
    return { azimuth: [30, 60, 120, 150].reduce((a, b) => (widthFrom(b) > widthFrom(a) ? b : a)), elevation: 15 };
  }
  return { draw, view: firstView() };
}
