// A 2D world. The last frame's picture shows wherever the camera now puts it, so panning and zooming
// cost the same however many bodies there are, and never wait for the server.
/** @import { Call, Columns, Frame, Point, Query } from "./api.js" */
/** @import { Area } from "./flat_camera.js" */
/** @import { Stage } from "./stage.js" */
import { FlatCamera } from "./flat_camera.js";
import { colours } from "./palette.js";
import { GRAB, rounded } from "./stage.js";
import { pickFrom } from "./strokes.js";

/** The page's Content-Security-Policy lets a worker start only from an address vouched for so. */
function painterAddress() {
  const address = new URL("painter.js", import.meta.url).href;
  const policy = Reflect.get(window, "trustedTypes")?.createPolicy("painter", {
    createScriptURL: () => address,
  });
  return policy?.createScriptURL("") ?? address;
}

/** @implements {Stage} */
export class FlatStage {
  camera = new FlatCamera();
  ups = { "-y": "y down", y: "y up" };
  tools = { ray: "Drag casts a ray", turn: "Drag pans" };
  hints = "Click to pick · Shift-drag to pan · Scroll to zoom";
  /** @type {string[]} */
  omitted = [];
  /** @type {{ picture: ImageBitmap, area: Area, columns: Columns, hash: number } | null} */
  #shown = null;
  #painter = new Worker(painterAddress(), { type: "module" });

  query() {
    return { ...this.camera.area(), level: this.#shown?.hash };
  }

  /** @param {string} name */
  setUp(name) {
    this.camera.down = name === "y" ? -1 : 1;
  }

  /**
   * @param {Frame} frame
   * @param {Query} query
   */
  async prepare({ columns: sent, level: hash }, query) {
    const known = hash === query.level ? this.#shown?.columns.level : undefined;
    // A view would keep the whole of its reply alive, and the worker would be sent all of that.
    const columns = { ...sent, level: known ?? sent.level.slice() };
    const area = /** @type {Area} */ (query);
    /** @type {ImageBitmap} */
    const picture = await new Promise((resolve, reject) => {
      this.#painter.onmessage = (event) => resolve(event.data);
      this.#painter.onerror = () => reject(new Error("The frame could not be painted."));
      const { width, height } = area;
      this.#painter.postMessage({ columns, width, height, ratio: devicePixelRatio });
    });
    return () => {
      this.clear();
      this.#shown = { picture, area, columns, hash };
    };
  }

  clear() {
    this.#shown?.picture.close();
    this.#shown = null;
  }

  /** @param {CanvasRenderingContext2D} pen */
  draw(pen) {
    pen.fillStyle = colours.stage;
    pen.fillRect(0, 0, this.camera.width, this.camera.height);
    this.#drawRules(pen);
    this.#drawPicture(pen);
  }

  /**
   * @param {Point} place
   * @param {number | undefined} picked
   */
  pick(place, picked) {
    if (!this.#shown) return undefined;
    const { area, columns } = this.#shown;
    const [x, y] = this.camera.toWorld(place);
    const reach = (GRAB * this.camera.pixel) / area.pixel;
    return pickFrom(
      columns,
      [(x - area.left) / area.pixel, (y - area.top) / area.pixel],
      reach,
      picked,
    );
  }

  /** @param {Point} place */
  aim(place) {
    return rounded(this.camera.toWorld(place), this.camera.pixel);
  }

  /**
   * @param {Point} place
   * @param {number} mask
   * @returns {Call}
   */
  probe(place, mask) {
    return ["hover", "nearest", { point: this.aim(place), max_distance: this.camera.pixel, mask }];
  }

  /**
   * Lines at a round spacing, with the axes brighter.
   * @param {CanvasRenderingContext2D} pen
   */
  #drawRules(pen) {
    const { pixel, width, height, centre } = this.camera;
    const decade = 10 ** Math.floor(Math.log10(200 * pixel));
    const spacing = decade * (decade / pixel < 40 ? 5 : 1);
    const reach = Math.ceil((Math.max(width, height) * pixel) / spacing / 2) + 1;
    for (let step = -reach; step <= reach; step++) {
      const [column, row] = centre.map((middle) => Math.round(middle / spacing) + step);
      const [x, y] = this.camera.project([column * spacing, row * spacing]);
      pen.fillStyle = column ? colours.rule : colours.axis;
      pen.fillRect(Math.round(x), 0, 1, height);
      pen.fillStyle = row ? colours.rule : colours.axis;
      pen.fillRect(0, Math.round(y), width, 1);
    }
  }

  /** @param {CanvasRenderingContext2D} pen */
  #drawPicture(pen) {
    if (!this.#shown) return;
    const { picture, area } = this.#shown;
    const scale = area.pixel / this.camera.pixel;
    const corner = this.camera.project([area.left, area.top]);
    const [x, y] = corner.map((place) => Math.round(place * devicePixelRatio));
    pen.save();
    pen.setTransform(scale, 0, 0, scale * this.camera.down, x, y);
    pen.drawImage(picture, 0, 0);
    pen.restore();
  }
}
