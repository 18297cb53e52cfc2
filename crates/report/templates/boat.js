// A boat on its track, seen from above. Shapes are in pixels, with the bow along x.

const HULL = [[22, 0], [14, 5], [4, 8], [-16, 6], [-16, -6], [4, -8], [14, -5]];

function boatScene(bundle, columns, truthFrames, ownFrames) {
  const [x, y, heading] = ["x", "y", "heading"].map((name) => columns.indexOf(name));
  const positionOf = (frame) => [frame[x], frame[y]];
  const [truthTrack, ownTrack] = [truthFrames, ownFrames].map((frames) => frames.map(positionOf));
  const fromStart = (point) => Math.hypot(point[0] - truthTrack[0][0], point[1] - truthTrack[0][1]);
  const reach = 2 * Math.max(...truthTrack.map(fromStart));
  const bounds = truthTrack.concat(ownTrack.filter((point) => fromStart(point) <= reach));
  const turned = (shape, angle, [left, top]) => shape.map(([along, across]) => [
    left + along * Math.cos(angle) - across * Math.sin(angle),
    top - along * Math.sin(angle) - across * Math.cos(angle)]);

  function drawFlow(context, name, [east, north], centre, color) {
    const speed = Math.hypot(east, north);
    const arrow = [[-10, 0], [10, 0], [5, 4], [10, 0], [5, -4]];
    if (speed > 0) strokeLine(context, turned(arrow, Math.atan2(north, east), centre), color, 1.5);
    context.fillStyle = color;
    context.fillText(`${name} ${Number(speed.toPrecision(2))} m/s`, centre[0] + 18, centre[1] + 4);
  }

  function draw(context, { width, height, colors }, moment) {
    const { scale, place } = fitTo(bounds, width, height, 44);
    const inputs = bundle.boat.inputs.findLast((row) => row[0] <= moment.time);
    strokeLine(context, truthTrack.map(place), colors.truth, 5);
    if (moment.own) strokeLine(context, ownTrack.slice(0, moment.at + 1).map(place), colors.own, 1.5);
    for (const [frame, color] of [[moment.truth, colors.truth], [moment.own, colors.own]]) {
      if (!frame) continue;
      const onBoat = (shape) => turned(shape, frame[heading], place(positionOf(frame)));
      paintShape(context, onBoat(HULL), color, frame === moment.truth);
      if (!inputs || frame === moment.truth) continue;
      for (const [pivot, length, degrees] of [[6, 24, inputs[5]], [-16, 9, inputs[6]]]) {
        const angle = (degrees * Math.PI) / 180;
        const foil = [[pivot, 0], [pivot + length * Math.cos(angle), length * Math.sin(angle)]];
        strokeLine(context, onBoat(foil), color, 3);
      }
    }
    if (inputs) {
      drawFlow(context, "wind", inputs.slice(1, 3), [14, 14], colors.faint);
      drawFlow(context, "current", inputs.slice(3, 5), [144, 14], colors.faint);
    }
    return scale;
  }
  return { draw };
}
