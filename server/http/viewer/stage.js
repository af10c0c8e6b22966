// The canvas. It shows the last frame's picture wherever the camera now puts it, so panning and
// zooming cost the same however many bodies there are, and never wait for the server.
/** @import { Area, Frame, Point } from "./api.js" */
/** @import { Camera } from "./camera.js" */
import { colours } from "./palette.js";

/** The page's Content-Security-Policy lets a worker start only from an address vouched for so. */
function painterAddress() {
  const address = new URL("painter.js", import.meta.url).href;
  const policy = Reflect.get(window, "trustedTypes")?.createPolicy("painter", {
    createScriptURL: () => address,
  });
  return policy?.createScriptURL("") ?? address;
}

export class Stage {
  /** @type {[Point, Point] | null} */
  ray = null;
  /** @type {Frame["hits"]} */
  hits = [];
  /** @type {{ picture: ImageBitmap, area: Area } | null} */
  #shown = null;
  #painter = new Worker(painterAddress(), { type: "module" });
  #isDue = false;
  #camera;
  #pen;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {() => void} onResize
   */
  constructor(canvas, camera, onResize) {
    this.#camera = camera;
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    this.#resize();
    new ResizeObserver(() => {
      this.#resize();
      onResize();
    }).observe(canvas);
  }

  /**
   * Has a frame painted, and then shows it. One call at a time.
   * @param {Frame} frame
   * @param {Area} area
   */
  async show({ columns, hits }, area) {
    /** @type {ImageBitmap} */
    const picture = await new Promise((resolve, reject) => {
      this.#painter.onmessage = (event) => resolve(event.data);
      this.#painter.onerror = () => reject(new Error("The frame could not be painted."));
      const job = { columns, width: area.width, height: area.height, ratio: devicePixelRatio };
      this.#painter.postMessage(
        job,
        Object.values(columns).map((column) => column.buffer),
      );
    });
    this.clear();
    this.#shown = { picture, area };
    this.hits = hits;
  }

  clear() {
    this.#shown?.picture.close();
    this.#shown = null;
    this.hits = [];
    this.redraw();
  }

  redraw() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      this.#draw();
    });
  }

  #resize() {
    const { canvas } = this.#pen;
    this.#camera.width = Math.max(canvas.clientWidth, 1);
    this.#camera.height = Math.max(canvas.clientHeight, 1);
    canvas.width = Math.round(this.#camera.width * devicePixelRatio);
    canvas.height = Math.round(this.#camera.height * devicePixelRatio);
    this.#draw();
  }

  #draw() {
    const pen = this.#pen;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.fillStyle = colours.stage;
    pen.fillRect(0, 0, this.#camera.width, this.#camera.height);
    this.#drawRules();
    this.#drawPicture();
    this.#drawRay();
  }

  /** Lines at a round spacing, with the axes brighter. */
  #drawRules() {
    const { pixel, width, height, centre } = this.#camera;
    const decade = 10 ** Math.floor(Math.log10(200 * pixel));
    const spacing = decade * (decade / pixel < 40 ? 5 : 1);
    const reach = Math.ceil((Math.max(width, height) * pixel) / spacing / 2) + 1;
    for (let step = -reach; step <= reach; step++) {
      const [column, row] = centre.map((middle) => Math.round(middle / spacing) + step);
      const [x, y] = this.#camera.toScreen([column * spacing, row * spacing]);
      this.#pen.fillStyle = column ? colours.rule : colours.axis;
      this.#pen.fillRect(Math.round(x), 0, 1, height);
      this.#pen.fillStyle = row ? colours.rule : colours.axis;
      this.#pen.fillRect(0, Math.round(y), width, 1);
    }
  }

  #drawPicture() {
    if (!this.#shown) return;
    const { picture, area } = this.#shown;
    const scale = area.pixel / this.#camera.pixel;
    const corner = this.#camera.toScreen([area.left, area.top]);
    const [x, y] = corner.map((place) => Math.round(place * devicePixelRatio));
    this.#pen.save();
    this.#pen.setTransform(scale, 0, 0, scale * this.#camera.down, x, y);
    this.#pen.drawImage(picture, 0, 0);
    this.#pen.restore();
  }

  /** Solid as far as its first hit, and dashed beyond. */
  #drawRay() {
    if (!this.ray) return;
    const [from, to] = this.ray.map((point) => this.#camera.toScreen(point));
    const stop = this.hits.length ? this.#camera.toScreen(this.hits[0].point) : to;
    this.#pen.fillStyle = this.#pen.strokeStyle = colours.ray;
    this.#line(from, stop, 2, []);
    this.#line(stop, to, 1, [3, 5]);
    this.#dot(from, 3);
    for (const [rank, { point, normal }] of this.hits.entries()) {
      const [x, y] = this.#camera.toScreen(point);
      this.#dot([x, y], rank ? 2.5 : 4.5);
      this.#line([x, y], [x + 16 * normal[0], y + 16 * normal[1] * this.#camera.down], 1, []);
    }
  }

  /**
   * @param {Point} from
   * @param {Point} to
   * @param {number} width
   * @param {number[]} dashes
   */
  #line(from, to, width, dashes) {
    this.#pen.lineWidth = width;
    this.#pen.setLineDash(dashes);
    this.#pen.beginPath();
    this.#pen.moveTo(...from);
    this.#pen.lineTo(...to);
    this.#pen.stroke();
  }

  /**
   * @param {Point} centre
   * @param {number} radius
   */
  #dot(centre, radius) {
    this.#pen.beginPath();
    this.#pen.arc(...centre, radius, 0, 2 * Math.PI);
    this.#pen.fill();
  }
}
