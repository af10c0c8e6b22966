// Keeps asking for frames of the chosen world, and ties the controls to what is asked.
/** @import { Frame, Point, Query } from "./api.js" */
import { ask } from "./api.js";
import { Camera } from "./camera.js";
import { counted, find, setText } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { describe } from "./msgpack.js";
import { Layers, showBody, showRay } from "./panels.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { chosenWorld, watchWorlds } from "./worlds.js";

/** From one frame to the next: while the world changes, while it is still, and after an error. */
const Pace = { moving: 1000 / 30, still: 200, failing: 1000 };

/**
 * A frame holds up the world that it shows, so the page then rests this many times as long as the
 * server took: less if somebody is waiting for what they did to show.
 */
const Rest = { watching: 9, waiting: 3 };

/** By the world's dimensions: the ways to look at it. `down` is the camera's. */
const VIEWS = {
  2: [
    { label: "y down", up: "z", down: 1 },
    { label: "y up", up: "z", down: -1 },
  ],
  3: [
    { label: "From +y", up: "y", down: 1 },
    { label: "From +z", up: "z", down: -1 },
  ],
};

const canvas = find("canvas", HTMLCanvasElement);
const viewChoice = find("up", HTMLSelectElement);
const rayHeight = find("height", HTMLInputElement);
const isTicked = (/** @type {string} */ id) => find(id, HTMLInputElement).checked;
const sleep = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms));

const camera = new Camera();
const stage = new Stage(canvas, camera, changed);
const timeline = new Timeline(changed);
const layers = new Layers();

/** @type {{ id: number, how: string } | null} */
let picked = null;
let views = VIEWS[2];
let needsFit = true;

/** Counts what makes replies that are on their way useless: another world, or another side of it. */
let scene = 0;
let wake = () => {};
let lastShown = { query: "", bytes: /** @type {Uint8Array} */ (new Uint8Array()) };

function changed() {
  stage.redraw();
  wake();
}

/** @param {unknown} cause An error, or text. Empty text takes the notice away. */
function notify(cause) {
  const text = cause instanceof Error ? cause.message : String(cause);
  setText("notice", text);
  find("notice", HTMLElement).hidden = text === "";
}

function view() {
  return views[Math.max(viewChoice.selectedIndex, 0)];
}

/** @returns {Query} */
function baseQuery() {
  const seen = { mask: layers.mask(), sensors: isTicked("sensors") };
  return { world: chosenWorld() ?? "", at: timeline.at, up: view().up, ...seen };
}

/** @param {number} dims */
function offerViews(dims) {
  const offered = dims === 3 ? VIEWS[3] : VIEWS[2];
  if (offered === views && viewChoice.length) return false;
  views = offered;
  viewChoice.replaceChildren(...views.map(({ label }) => new Option(label)));
  find("height-field", HTMLElement).hidden = dims !== 3;
  return true;
}

/** A world with nothing in it yet is fitted once it has something. */
async function fit() {
  const asked = scene;
  const { dims, box } = (await ask("extent", baseQuery())).reply;
  if (offerViews(dims) || asked !== scene) return fit();
  camera.down = view().down;
  if (box) camera.fit(box);
  needsFit = box === null;
}

/**
 * @param {Frame} frame
 * @param {number | undefined} asked The moment that was asked for.
 */
function noticeOfMoment({ at, oldest, tick }, asked) {
  if (at === null || asked === undefined) return "";
  const name = describe(asked);
  if (asked > tick) return `The world has not reached tick ${name}. This is its latest.`;
  if (asked < 1) return `There is no tick ${name}. This is the history's oldest.`;
  return asked < oldest ? `The history no longer holds tick ${name}. This is its oldest.` : "";
}

/** @param {Frame} frame */
function noticeOfOmissions({ omitted }) {
  const many = omitted.filter((what) => what !== "small cells").join(" and ");
  if (many) return `There are too many ${many} to draw them all. Zooming in may help.`;
  return omitted.length ? "Some cells are too small to draw. Zoom in to see them." : "";
}

/**
 * @param {Frame} frame
 * @param {number | undefined} asked The moment that was asked for.
 */
function showFacts(frame, asked) {
  const bodies = counted(frame.bodies, "body", "bodies");
  setText("summary", `${frame.dims}D · ${bodies} · ${frame.seen.toLocaleString("en")} in view`);
  timeline.show(frame, asked);
  layers.show(frame.layers);
  showBody(picked, frame.body);
  showRay(stage.ray, frame.hits, frame.hit_count);
  notify(noticeOfMoment(frame, asked) || noticeOfOmissions(frame));
}

/**
 * @param {string} query
 * @param {Uint8Array} bytes
 */
function isShown(query, bytes) {
  const { query: shownQuery, bytes: shown } = lastShown;
  if (query !== shownQuery || bytes.length !== shown.length) return false;
  return bytes.every((byte, i) => byte === shown[i]);
}

/** Fetches and shows one frame. Returns what it cost the server, and the pace that suits it. */
async function advance() {
  if (needsFit) await fit();
  const asked = scene;
  const area = camera.area();
  const [from, to] = stage.ray ?? [];
  const query = {
    ...baseQuery(),
    at: timeline.at,
    ...area,
    ...{ contacts: isTicked("contacts"), quadtree: isTicked("quadtree"), grid: isTicked("grid") },
    ...{ from_u: from?.[0], from_v: from?.[1], to_u: to?.[0], to_v: to?.[1] },
    ray_height: rayHeight.valueAsNumber || 0,
    selected: picked?.id,
  };
  const { reply: frame, bytes, cost } = await ask("frame", query);
  const isNew = !isShown(JSON.stringify(query), bytes);
  if (isNew && asked === scene) {
    lastShown = { query: JSON.stringify(query), bytes };
    await stage.show(frame, area);
  }
  if (asked !== scene) stage.clear();
  else if (offerViews(frame.dims)) startScene();
  else if (query.selected === picked?.id) showFacts(frame, query.at);
  return { cost, pace: isNew ? Pace.moving : Pace.still };
}

async function keepWatching() {
  for (;;) {
    const started = performance.now();
    const woken = new Promise((resolve) => (wake = () => resolve(null)));
    let { cost, pace } = { cost: 0, pace: Pace.failing };
    try {
      if (chosenWorld() === null) notify("No worlds yet. They show here once they are created.");
      else if (!document.hidden) ({ cost, pace } = await advance());
    } catch (error) {
      notify(error);
    }
    const taken = performance.now() - started;
    const leastRest = sleep(Math.max(Pace.moving - taken, Rest.waiting * cost));
    await Promise.race([woken, sleep(Math.max(pace - taken, Rest.watching * cost))]);
    await leastRest;
  }
}

function deselect() {
  picked = null;
  showBody(null, null);
  changed();
}

function clearRay() {
  stage.ray = null;
  showRay(null, [], 0);
  changed();
}

function refit() {
  needsFit = true;
  changed();
}

function startScene() {
  scene++;
  lastShown.query = "";
  stage.clear();
  clearRay();
  refit();
}

function openWorld() {
  const name = chosenWorld() ?? "";
  document.title = name ? `${name} · Carom` : "Carom";
  setText("world-name", name);
  setText("summary", "");
  timeline.at = undefined;
  layers.reset();
  deselect();
  startScene();
}

/** @param {Point} point */
async function pick([u, v]) {
  const asked = scene;
  const { reply } = await ask("pick", { ...baseQuery(), u, v, pixel: camera.pixel });
  if (asked !== scene) return;
  if (!reply) return deselect();
  picked = reply;
  if (!Number.isNaN(reply.height)) rayHeight.value = describe(reply.height);
  changed();
}

watchGestures(canvas, camera, {
  dragPans: () => find("tool", HTMLSelectElement).value === "pan",
  moved: changed,
  clicked: (point) => void pick(point).catch(notify),
  hovered(point) {
    const digits = Math.max(0, Math.ceil(-Math.log10(camera.pixel)));
    setText("pointer", point.map((place) => place.toFixed(digits)).join(", "));
  },
  dragged(from, to) {
    stage.ray = [from, to];
    stage.hits = [];
    lastShown.query = "";
    changed();
  },
});

canvas.addEventListener("keydown", (event) => {
  if (event.key === "f" && !event.ctrlKey && !event.metaKey) refit();
  if (event.key !== "Escape") return;
  deselect();
  clearRay();
});
find("fit", HTMLElement).addEventListener("click", refit);
find("body-close", HTMLElement).addEventListener("click", deselect);
find("ray-close", HTMLElement).addEventListener("click", clearRay);
viewChoice.addEventListener("change", startScene);
addEventListener("change", changed);
addEventListener("hashchange", openWorld);
document.addEventListener("visibilitychange", changed);

openWorld();
void watchWorlds(notify);
void keepWatching();
