// The list of layers beside the picture.
import { find, make, setText } from "./dom.js";
import { Kind, paintFor } from "./palette.js";

/** A row for each layer bit, shown while it is in view or switched off. */
export class Layers {
  #rows = Array.from({ length: 32 }, (_, bit) => {
    const toggle = Object.assign(make("input"), { type: "checkbox", checked: true });
    const swatch = make("i");
    const count = make("span");
    const row = make("label", toggle, `Layer ${2 ** bit}`, count, swatch);
    swatch.style.color = paintFor(bit, Kind.moving).stroke;
    row.hidden = true;
    return { row, toggle, count };
  });

  constructor() {
    find("layers", HTMLElement).append(...this.#rows.map(({ row }) => row));
  }

  mask() {
    return this.#rows.reduce((mask, { toggle }, bit) => mask + (toggle.checked ? 2 ** bit : 0), 0);
  }

  reset() {
    for (const { toggle } of this.#rows) toggle.checked = true;
    this.show(this.#rows.map(() => 0));
  }

  /** @param {number[]} counts */
  show(counts) {
    this.#rows.forEach(({ row, toggle, count }, bit) => {
      row.hidden = toggle.checked && counts[bit] === 0;
      setText(count, toggle.checked ? counts[bit].toLocaleString("en") : "");
    });
  }
}
