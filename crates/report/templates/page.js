// The matrix's filter and keys, and a run's plots, which are unpacked only when it is opened.

const matrix = document.getElementById("matrix");
const filter = document.getElementById("filter");
const hidePassed = document.getElementById("hide-passed");
let openRun = null;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const row of matrix.tBodies) {
    const text = `${row.textContent} ${row.dataset.keywords}`.toLowerCase();
    const allPassed = !row.querySelector(".cell:not(.pass)");
    row.hidden = (hidePassed.checked && allPassed) || !words.every((word) => text.includes(word));
    shown += row.hidden ? 0 : 1;
  }
  const total = matrix.tBodies.length;
  document.getElementById("shown").textContent = shown < total ? `${shown} of ${total} scenarios` : "";
}

function moveInMatrix(event) {
  const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const cell = event.target.closest("td");
  if (!move || !cell || event.altKey || event.metaKey) return;
  event.preventDefault();
  const rows = [...matrix.tBodies].filter((body) => !body.hidden).map((body) => body.rows[0]);
  let [row, column] = [rows.indexOf(cell.parentElement), cell.cellIndex];
  let next;
  do next = rows[(row += move[0])]?.cells[(column += move[1])];
  while (next && !next.querySelector("a"));
  next?.querySelector("a").focus();
}

function bytesOf(base64) {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

async function unpack(base64) {
  return new Response(new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// As an image, an SVG can run no script and reach nothing.
function plotGrid(plots) {
  return element("div", { className: "plots" }, ...plots.map((plot) => element("div", {}, element("img", plot))));
}

function motionView(bundle, motion, run) {
  const source = (svg) => `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const plots = plotGrid(motion.plots.map((plot) => ({ alt: plot.caption, src: source(plot.svg) })));
  const engine = motion.engines[run.id.split("/")[1]];
  const canPlay = engine?.frames && motion.truth.length > 1 && (bundle.figure || bundle.boat);
  return canPlay ? [createPlayer(bundle, motion, engine, run.dataset.engine), element("h2", {}, "Every engine"), plots] : [plots];
}

async function showVisuals(run) {
  const visuals = run.querySelector(".visuals");
  const packed = document.getElementById(`bundle:${run.id.split("/")[0]}`);
  if (!packed) {
    const links = [...run.querySelectorAll("a.plot")];
    if (links.length === 0) return;
    const notice = "The report is too large to hold this run's player. Its plots come from the files beside this page.";
    const plots = plotGrid(links.map((link) => ({ alt: link.parentElement.textContent, src: `./${link.textContent}` })));
    visuals.replaceChildren(element("p", { className: "faint" }, notice), plots);
    return;
  }
  const bundle = await unpack(packed.textContent);
  if (run !== openRun || bundle.motions.length === 0) return;
  const stage = element("div");
  const buttons = bundle.motions.map((motion, index) =>
    element("button", { type: "button", onclick: () => choose(index) }, motion.name));
  function choose(chosen) {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === chosen));
    stage.replaceChildren(...motionView(bundle, bundle.motions[chosen], run));
  }
  visuals.replaceChildren(element("div", { className: "motions", hidden: buttons.length < 2 }, "Motion", ...buttons), stage);
  choose(Math.max(0, bundle.motions.findIndex((motion) => motion.name === run.dataset.motion)));
}

// The page may have travelled without its folder, so paths become links only once one has loaded.
function linkFiles(list) {
  const plot = list.querySelector("a.plot");
  const link = () => list.querySelectorAll("a").forEach((file) => (file.href = `./${file.textContent}`));
  if (plot) element("img", { onload: link, src: `./${plot.textContent}` });
}

function followAddress() {
  const closed = openRun;
  // Mail and chat programs write `+` as `%2B`, and people type the engine's name with its colon.
  const id = new URLSearchParams(`id=${location.hash.slice(1).replaceAll("+", "%2B")}`).get("id").replaceAll(":", "+");
  const target = document.getElementById(id);
  if (target?.matches(".run") && location.hash !== `#${id}`) return location.replace(`#${id}`);
  openRun = target?.matches(".run") ? target : null;
  closed?.querySelector(".visuals").replaceChildren();
  if (openRun) {
    openRun.focus({ preventScroll: true });
    showVisuals(openRun);
  } else if (closed) {
    matrix.querySelector(`a[href="#${closed.id}"]`)?.focus();
  }
}

document.getElementById("filters").hidden = matrix.tBodies.length < 2;
filter.addEventListener("input", applyFilter);
hidePassed.addEventListener("change", applyFilter);
matrix.addEventListener("keydown", moveInMatrix);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && openRun) location.hash = "overview";
});
addEventListener("toggle", (event) => event.target.matches(".files") && linkFiles(event.target), true);
addEventListener("hashchange", followAddress);
applyFilter();
followAddress();
