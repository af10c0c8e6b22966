// One world on the screen: its stage, what is picked in it, and its ray.
/** @import { Frame, Point, Query, Vec } from "./api.js" */
/** @import { Stage } from "./stage.js" */
import { recall, remember } from "./address.js";
import { showBody, showPointer } from "./cards.js";
import { counted, find, inputOf, reveal, setText } from "./dom.js";
import { FlatStage } from "./flat_stage.js";
import { Layers } from "./layers.js";
import { Marks } from "./marks.js";
import { rounded } from "./stage.js";

/** The least room, in pixels, between the cards and a body that is brought to the middle. */
const CARD_CLEARANCE = 100;

const upChoice = find("up", HTMLSelectElement);
const toolChoice = find("tool", HTMLSelectElement);
const isTicked = (/** @type {string} */ id) => inputOf(id).checked;
const numberIn = (/** @type {string} */ id) => inputOf(id).value || undefined;

/**
 * @param {HTMLSelectElement} choice
 * @param {Record<string, string>} labels
 */
function offer(choice, labels) {
  choice.replaceChildren(...Object.entries(labels).map(([name, label]) => new Option(label, name)));
}

export class Scene {
  /** @type {Stage | undefined} */
  stage;
  /** @type {number | undefined} */
  picked;
  /** @type {Point | null} */
  pointer = null;
  layers = new Layers();
  /** Something was changed here, so a frame must be shown even if it is the same as the last. */
  isOwed = false;
  #dims = 0;
  /** @type {Map<number, Stage>} */
  #stages = new Map();
  /** @type {Frame["selected"]} */
  #selected = null;
  #needsCentring = false;
  #isDue = false;
  #pen;
  #ray;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./ray.js").Ray} ray
   */
  constructor(canvas, ray) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#ray = ray;
  }

  /**
   * Sets the stage for a world. three.js is loaded only for the first that needs it.
   * @param {number} dims
   */
  async open(dims) {
    const stage =
      this.#stages.get(dims) ??
      (dims === 3 ? new (await import("./solid_stage.js")).SolidStage() : new FlatStage());
    this.#stages.set(dims, stage);
    if (stage !== this.stage) offer(toolChoice, stage.tools);
    this.stage = stage;
    this.#dims = dims;
    offer(upChoice, stage.ups);
    const up = recall("up") ?? "";
    if (Object.hasOwn(stage.ups, up)) upChoice.value = up;
    stage.setUp(upChoice.value);
    setText("hints", stage.hints);
    document.body.dataset.dims = String(dims);
    this.draw();
  }

  turnUp() {
    this.stage?.setUp(upChoice.value);
    remember({ up: upChoice.value });
  }

  /** @param {[Vec, Vec]} box */
  fit(box) {
    this.stage?.camera.fit(box, this.#room());
    this.redraw();
  }

  /** Takes away all that came from the server. */
  blank() {
    this.stage?.clear();
    this.#selected = null;
    this.#ray.blank();
    showBody(this.picked);
    setText("summary", "");
    setText("pointer", "");
    this.layers.show(Array(32).fill(0));
    this.redraw();
  }

  /**
   * @param {number | undefined} id
   * @param {boolean} centre Whether to bring it to the middle of the picture.
   */
  pick(id, centre = false) {
    this.#needsCentring = centre;
    if (id === this.picked) return;
    this.picked = id;
    this.#selected = null;
    if (id === undefined) inputOf("follow").checked = false;
    showBody(id);
    remember({ body: id });
  }

  /** @returns {Query} */
  filter() {
    return { mask: this.layers.mask(), sensors: isTicked("sensors") };
  }

  /**
   * @param {Stage} stage
   * @returns {Query}
   */
  query(stage) {
    const mask = this.layers.mask();
    const calls = [
      ...this.#ray.calls(mask),
      ...(this.pointer ? [stage.probe(this.pointer, mask)] : []),
    ];
    const sight = {
      sight: numberIn("sight-layers") ?? 0,
      targets: numberIn("sight-targets"),
      range: numberIn("sight-range"),
      [`eye_${upChoice.value}`]: this.#dims === 3 ? numberIn("sight-eye") : undefined,
    };
    reveal("sight-fields", isTicked("sight"));
    return {
      ...this.filter(),
      ...stage.query(),
      ...{ contacts: isTicked("contacts"), quadtree: isTicked("quadtree"), grid: isTicked("grid") },
      ...(isTicked("sight") && sight),
      selected: this.picked,
      calls: calls.length ? JSON.stringify(calls) : undefined,
    };
  }

  /**
   * @param {Frame} frame
   * @param {Query} query
   */
  show(frame, query) {
    this.isOwed = false;
    const bodies = counted(frame.bodies, "body", "bodies");
    const seen = frame.seen.toLocaleString("en");
    setText(
      "summary",
      `${this.#dims}D · ${bodies} · ${seen} ${this.#dims === 3 ? "drawn" : "in view"}`,
    );
    this.layers.show(frame.layers);
    this.#ray.show(frame.answers);
    this.#showPointer(frame);
    if (query.selected !== this.picked) return;
    this.#selected = frame.selected;
    showBody(this.picked, frame.selected);
    const seeks = this.#needsCentring || isTicked("follow");
    if (frame.selected && seeks) this.#centreOn(frame.selected.middle);
    this.#needsCentring = false;
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => this.#isDue && this.draw());
  }

  draw() {
    const pen = this.#pen;
    const { canvas } = pen;
    this.#isDue = false;
    if (!this.stage) return;
    const { camera } = this.stage;
    camera.width = Math.max(canvas.clientWidth, 1);
    camera.height = Math.max(canvas.clientHeight, 1);
    const [width, height] = [camera.width, camera.height].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.stage.draw(pen, this.picked);
    const marks = new Marks(pen, camera);
    if (this.#selected) marks.body(this.#selected);
    if (this.#ray.shot) marks.shot(this.#ray.shot);
  }

  /**
   * In a small window the cards reach the picture's middle, so that of what they leave is used.
   * @param {Vec} point
   */
  #centreOn(point) {
    if (!this.stage) return;
    const { camera } = this.stage;
    const room = this.#room();
    camera.centreOn(point, room < camera.width / 2 + CARD_CLEARANCE ? room : camera.width);
  }

  /** How much of the picture's width the cards leave. */
  #room() {
    const cards = find("cards", HTMLElement);
    const isCovered = cards.querySelector("section:not([hidden])");
    return Math.max(isCovered ? cards.offsetLeft : this.#pen.canvas.clientWidth, 1);
  }

  /** @param {Frame} frame */
  #showPointer({ answers }) {
    if (!this.pointer || !this.stage) return showPointer(null, "");
    const found = answers.hover?.result;
    const point = this.#dims === 2 ? this.stage.aim(this.pointer) : [found].flat()[0]?.point;
    showPointer(found, point ? rounded(point, this.stage.camera.pixelAt(point)).join(", ") : "");
  }
}
