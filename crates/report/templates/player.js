// Plays an engine's motion over the reference's. A scene draws one moment of both.

const darkTheme = matchMedia("(prefers-color-scheme: dark)");
// A motion shorter than this many seconds is slowed down, and a longer one than that sped up.
const PLAYING_TIME = [3, 15];

function positionsOf(frames, resolution) {
  const sums = [];
  return frames.map((frame) => frame.map((step, index) => (sums[index] = (sums[index] ?? 0) + step) * resolution));
}

// The positions at a frame that need not be whole, or null past the last.
function between(frames, at) {
  const [before, after] = [frames[Math.floor(at)], frames[Math.ceil(at)]];
  return after ? before.map((value, index) => value + (after[index] - value) * (at % 1)) : null;
}

function tracePath(context, points, closed) {
  context.beginPath();
  points.forEach(([x, y]) => context.lineTo(x, y));
  if (closed) context.closePath();
}

function strokeLine(context, points, color, width) {
  tracePath(context, points, false);
  Object.assign(context, { strokeStyle: color, lineWidth: width });
  context.stroke();
}

// The reference is solid and an engine an outline, so each shows where they coincide.
function paintShape(context, outline, color, isTruth) {
  tracePath(context, outline, true);
  Object.assign(context, { strokeStyle: color, fillStyle: color, lineWidth: isTruth ? 6 : 1.5 });
  context.stroke();
  context.globalAlpha = isTruth ? 1 : 0.15;
  context.fill();
  context.globalAlpha = 1;
}

// Takes points, y up, to the canvas at one scale that holds all of `bounds`.
function fitTo(bounds, width, height, margin) {
  const [xs, ys] = [0, 1].map((axis) => bounds.reduce(
    ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])], [Infinity, -Infinity]));
  const scale = Math.min((width - 2 * margin) / (xs[1] - xs[0] + 1e-3), (height - 2 * margin) / (ys[1] - ys[0] + 1e-3));
  const place = ([x, y]) => [width / 2 + scale * (x - (xs[0] + xs[1]) / 2), height / 2 - scale * (y - (ys[0] + ys[1]) / 2)];
  return { scale, place };
}

function drawScaleBar(context, scale, height, color) {
  const metres = 10 ** Math.floor(Math.log10(150 / scale));
  strokeLine(context, [[4, height - 8], [4 + metres * scale, height - 8]], color, 1.5);
  context.fillStyle = color;
  context.fillText(`${Number(metres.toPrecision(1))} m`, 4, height - 15);
}

function describeGap(coordinates, truth, own) {
  if (!own) return "the engine gave no finite state here";
  const gaps = truth.map((value, index) => Math.abs(value - own[index]));
  const largest = Math.max(0, ...gaps);
  if (largest < 1e-3) return "every position within 0.001 rad or m";
  const { position, unit } = coordinates[gaps.indexOf(largest)];
  return `${position} is ${largest.toFixed(3)} ${unit === "quaternion" ? "" : unit} off`;
}

function createPlayer(bundle, motion, engine, engineName) {
  const player = document.getElementById("player").content.firstElementChild.cloneNode(true);
  const [canvas, button, slider, clock, gap, turn] =
    ["canvas", ".play", ".time", ".clock", ".gap", ".turn input"].map((part) => player.querySelector(part));
  const [truth, own] = [motion.truth, engine.frames].map((frames) => positionsOf(frames, bundle.resolution));
  const columns = motion.coordinates.map((coordinate) => coordinate.position);
  const scene = (bundle.boat ? boatScene : robotScene)(bundle, columns, truth, own);
  const [times, last] = [motion.times.map((time) => [time]), truth.length - 1];
  const [duration] = times[last];
  let at = 0;
  let request = null;

  function draw() {
    if (!player.isConnected) return;
    const style = getComputedStyle(player);
    const colors = { truth: style.getPropertyValue("--truth"), faint: style.getPropertyValue("--faint") };
    colors.own = engine.colors[darkTheme.matches ? 1 : 0];
    player.style.setProperty("--engine", colors.own);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = Object.assign(canvas.getContext("2d"), { lineJoin: "round", lineCap: "round", font: "12px sans-serif" });
    context.scale(devicePixelRatio, devicePixelRatio);
    const moment = { at, time: between(times, at)[0], truth: between(truth, at), own: between(own, at) };
    const scale = scene.draw(context, { width, height, colors, azimuth: (turn.value * Math.PI) / 180 }, moment);
    drawScaleBar(context, scale, height, colors.faint);
    clock.value = `${moment.time.toFixed(duration < 1 ? 3 : 2)} s`;
    slider.setAttribute("aria-valuetext", clock.value);
    gap.textContent = describeGap(motion.coordinates, moment.truth, moment.own);
  }

  function pause() {
    cancelAnimationFrame(request);
    request = null;
    button.textContent = "Play";
  }

  function play() {
    const framesPerMillisecond = last / (1000 * Math.min(Math.max(duration, PLAYING_TIME[0]), PLAYING_TIME[1]));
    const [from, started] = [at < last ? at : 0, performance.now()];
    button.textContent = "Pause";
    (function advance() {
      slider.value = at = Math.min(last, from + (performance.now() - started) * framesPerMillisecond);
      draw();
      if (at < last && player.isConnected) request = requestAnimationFrame(advance);
      else pause();
    })();
  }

  slider.max = last;
  turn.value = scene.azimuth ?? 0;
  turn.parentElement.hidden = scene.azimuth === undefined;
  player.querySelector(".key.own").textContent = engineName;
  button.onclick = () => (request === null ? play() : pause());
  slider.oninput = () => {
    pause();
    at = Number(slider.value);
    draw();
  };
  turn.oninput = darkTheme.onchange = draw;
  new ResizeObserver(draw).observe(canvas);
  return player;
}
