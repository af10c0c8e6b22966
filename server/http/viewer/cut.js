// The height above which a 3D level is cut away: a slider over what was fitted, and a number.
import { inputOf } from "./dom.js";
import { rounded } from "./stage.js";

export class Cut {
  #slider = inputOf("cut-slider");
  #field = inputOf("cut");

  /** @param {import("./orbit_camera.js").OrbitCamera} camera */
  constructor(camera) {
    const range = () => camera.box.map((corner) => corner.getComponent(camera.upAxis));
    this.#slider.addEventListener("input", () => {
      const [[low, high], share] = [range(), this.#slider.valueAsNumber];
      const [height] = rounded([low + (high - low) * share], (high - low) / 100 || 1);
      this.#field.value = share === 1 ? "" : String(height);
    });
    this.#field.addEventListener("input", () => {
      const [low, high] = range();
      const share = (this.height - low) / (high - low);
      this.#slider.value = String(share < 1 ? Math.max(share, 0) : 1);
    });
  }

  get height() {
    return this.#field.value ? this.#field.valueAsNumber : Infinity;
  }

  clear() {
    this.#slider.value = "1";
    this.#field.value = "";
  }
}
