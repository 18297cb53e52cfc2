// One coordinate of one run, drawn at the page's own width: where it is, and how far off.

const CHART = { left: 52, right: 10, top: 22, bottom: 22, height: 150 };

// As the rest of the report writes numbers.
function number(value) {
  const rounded = Number(value.toPrecision(3));
  return rounded === 0 || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e5) ? `${rounded}` : rounded.toExponential().replace("+", "");
}

function linearTicks(low, high, most) {
  const rough = (high - low) / most;
  const step = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((it) => it >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

// Each curve is { values, color, width }, with a value for each of `times` as far as it goes.
function drawChart(context, box, { title, times, range: [low, high], ticks, label, horizon, curves }) {
  const [left, right, top, bottom] = [CHART.left, box.width - CHART.right, box.top + CHART.top, box.top + CHART.height - CHART.bottom];
  const x = (time) => left + ((right - left) * time) / times.at(-1);
  const y = (value) => bottom - ((bottom - top) * (value - low)) / (high - low);
  const write = (words, at, textAlign, fillStyle) => Object.assign(context, { textAlign, fillStyle }).fillText(words, ...at);
  write(title, [4, top - 9], "left", box.colors.text);
  if (horizon < times.at(-1)) {
    Object.assign(context, { fillStyle: box.colors.raised }).fillRect(x(horizon), top, right - x(horizon), bottom - top);
    if (right - x(horizon) > 100) write("not compared", [right - 4, top + 13], "right", box.colors.faint);
  }
  for (const tick of ticks) {
    strokeLine(context, [[left, y(tick)], [right, y(tick)]], box.colors.line, 1);
    write(label(tick), [left - 5, y(tick) + 4], "right", box.colors.faint);
  }
  for (const tick of linearTicks(0, times.at(-1), box.width / 70)) write(`${number(tick)} s`, [Math.min(x(tick), right - 6), bottom + 15], "center", box.colors.faint);
  context.save();
  tracePath(context, [[left, top - 3], [right, top - 3], [right, bottom + 3], [left, bottom + 3]], true);
  context.clip();
  for (const { values, color, width } of curves) strokeLine(context, values.map((value, index) => [x(times[index]), y(value)]), color, width);
  strokeLine(context, [[x(box.time), top], [x(box.time), bottom]], box.colors.faint, 1);
  context.restore();
}

// `track` is one of an engine's, and `truth` and `own` are its column's positions in each frame.
function drawTrack(context, box, { track, times, truth, own, horizon }) {
  const [least, most] = [Math.min(...truth), Math.max(...truth)];
  const reach = Math.max(most - least, 1e-3);
  const near = own.filter((value) => value > least - 2 * reach && value < most + 2 * reach);
  const range = [Math.min(least, ...near) - 0.05 * reach, Math.max(most, ...near) + 0.05 * reach];
  drawChart(context, { ...box, top: 0 }, {
    title: track.title, times, range, ticks: linearTicks(...range, 4), label: number, horizon,
    curves: [{ values: truth, color: box.colors.truth, width: 6 }, { values: own, color: box.colors.own, width: 1.75 }],
  });
  const errors = track.decibels.map((value) => value / 20);
  const allowed = track.tolerance > 0 ? [Math.log10(track.tolerance)] : [];
  const top = Math.ceil(Math.min(Math.max(...errors, ...allowed, -15), 4) + 0.01);
  const bottom = Math.floor(Math.min(top - 3, ...allowed.map((value) => value - 1)));
  const limit = allowed.map((value) => ({ values: times.filter((time) => time <= horizon).map(() => value), color: box.colors.text, width: 1 }));
  drawChart(context, { ...box, top: CHART.height }, {
    title: `its error (${track.unit})${allowed.length > 0 ? `; the line is the tolerance, ${number(track.tolerance)}` : ""}`,
    times, range: [bottom, top], ticks: linearTicks(bottom, top, Math.min(4, top - bottom)), label: (power) => number(10 ** power), horizon,
    curves: [...limit, { values: errors, color: box.colors.own, width: 1.75 }],
  });
}
