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

// Past the horizon even a right engine drifts away, so a gap there says nothing.
function describeGap({ tracks, horizon }, { at, time, truth, own }, isCompared) {
  if (!isCompared) return `not compared after ${number(horizon)} s, where even a correct engine drifts away`;
  if (!own) return "the engine gave no finite state here";
  const gapOf = (track) => (track.name === "base orientation"
    ? 10 ** (track.decibels[Math.ceil(at)] / 20) : Math.abs(truth[track.column] - own[track.column]));
  const worst = tracks.reduce((a, b) => (gapOf(b) > gapOf(a) ? b : a), tracks[0]);
  const past = time > horizon ? ", past what was compared" : "";
  return worst && gapOf(worst) >= 1e-3 ? `${worst.name} is ${number(gapOf(worst))} ${worst.unit} off${past}` : "every position within 0.001 rad or m";
}

function contextOf(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = Object.assign(canvas.getContext("2d"), { lineJoin: "round", lineCap: "round", font: "12px sans-serif" });
  context.scale(devicePixelRatio, devicePixelRatio);
  return [context, { width, height }];
}

// Dragging turns and tilts, and the wheel zooms while Ctrl is held, as a touchpad's pinch does.
function steer(canvas, sliders, draw) {
  const move = (slider, by) => (slider.valueAsNumber += by);
  canvas.onpointermove = (event) => {
    if (event.buttons !== 1) return;
    sliders.azimuth.value = ((sliders.azimuth.valueAsNumber - event.movementX + 540) % 360) - 180;
    move(sliders.elevation, event.movementY);
    draw();
  };
  canvas.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    move(sliders.zoom, -0.1 * Math.sign(event.deltaY));
    draw();
  };
}

function createPlayer(bundle, motion, engine, engineName) {
  const player = document.getElementById("player").content.firstElementChild.cloneNode(true);
  const [canvas, chart, button, slider, clock, gap, controls, choice, marked] =
    [".scene", ".track", ".play", ".time", ".clock", ".gap", ".view", "select", ".marked"].map((part) => player.querySelector(part));
  const sliders = Object.fromEntries([...controls.querySelectorAll("input")].map((input) => [input.name, input]));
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
    const colors = Object.fromEntries(["truth", "faint", "text", "line", "raised"].map((name) => [name, style.getPropertyValue(`--${name}`)]));
    colors.own = engine.colors[darkTheme.matches ? 1 : 0];
    player.style.setProperty("--engine", colors.own);
    const [time] = between(times, at);
    const isCompared = !engine.passed || time <= engine.horizon * (1 + 1e-9);
    const track = engine.tracks[choice.selectedIndex];
    const isMarked = scene.view && !engine.passed && engine.tracks.length > 1;
    const moment = { at, time, truth: between(truth, at), own: isCompared ? between(own, at) : null, marked: isMarked ? track.column : -1 };
    const [azimuth, elevation] = [sliders.azimuth, sliders.elevation].map((input) => (input.value * Math.PI) / 180);
    const [context, size] = contextOf(canvas);
    const scale = scene.draw(context, { ...size, colors, view: { azimuth, elevation, zoom: 2 ** sliders.zoom.value } }, moment);
    drawScaleBar(context, scale, size.height, colors.faint);
    if (track) {
      const [chartContext, box] = contextOf(chart);
      const [truthValues, ownValues] = [truth, own].map((frames) => frames.map((frame) => frame[track.column]));
      drawTrack(chartContext, { ...box, colors, time }, { track, times: motion.times, truth: truthValues, own: ownValues, horizon: engine.horizon });
    }
    Object.assign(marked, { hidden: !isMarked, textContent: track?.name });
    clock.value = `${time.toFixed(duration < 1 ? 3 : 2)} s`;
    slider.setAttribute("aria-valuetext", clock.value);
    gap.textContent = describeGap(engine, moment, isCompared);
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
  controls.hidden = !scene.view;
  if (scene.view) {
    [sliders.azimuth.value, sliders.elevation.value] = [scene.view.azimuth, scene.view.elevation];
    steer(canvas, sliders, draw);
  }
  choice.append(...engine.tracks.map(({ name, largest, unit, causes }) =>
    new Option(`${name}: up to ${number(largest)} ${unit} off${causes.length > 0 ? ` (${causes.join(", ")})` : ""}`)));
  choice.selectedIndex = engine.first;
  choice.parentElement.hidden = engine.tracks.length < 2;
  player.querySelector(".key.own").textContent = engineName;
  button.onclick = () => (request === null ? play() : pause());
  slider.oninput = () => {
    pause();
    at = Number(slider.value);
    draw();
  };
  controls.oninput = choice.onchange = darkTheme.onchange = draw;
  new ResizeObserver(draw).observe(canvas);
  return player;
}
