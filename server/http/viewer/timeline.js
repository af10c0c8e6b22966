// The bar that scrubs through a world's history. It pins a tick, so in a running world the handle
// drifts to the left until the history lets go of that tick.
/** @import { Frame } from "./api.js" */
import { counted, find, setText } from "./dom.js";

export class Timeline {
  /**
   * The moment asked for; undefined for now.
   * @type {number | undefined}
   */
  at;
  #lastTick = 0;
  #isHeld = false;
  /** A tick was typed, and the box has yet to say which one that led to. */
  #isEntered = false;
  #live = find("live", HTMLButtonElement);
  #scrub = find("scrub", HTMLInputElement);
  #tick = find("tick", HTMLInputElement);

  /** @param {() => void} onChange */
  constructor(onChange) {
    const goTo = (/** @type {number | undefined} */ at) => {
      this.at = at;
      onChange();
    };
    this.#live.addEventListener("click", () => goTo(undefined));
    this.#scrub.addEventListener("input", () => goTo(this.#lastTick + this.#scrub.valueAsNumber));
    this.#tick.addEventListener("input", () => (this.#isEntered = false));
    this.#tick.addEventListener("change", () => {
      this.#isEntered = this.#tick.value !== "";
      goTo(this.#isEntered ? this.#tick.valueAsNumber : undefined);
    });
    this.#scrub.addEventListener("pointerdown", () => (this.#isHeld = true));
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => (this.#isHeld = false));
    }
  }

  /**
   * @param {Frame} frame
   * @param {number | undefined} asked The moment that the frame was asked for.
   */
  show({ tick, oldest, at }, asked) {
    const behind = +(tick - (at ?? tick)).toFixed(3);
    this.#lastTick = tick;
    this.#live.ariaPressed = String(at === null);
    this.#scrub.disabled = this.#tick.disabled = oldest === 0;
    this.#scrub.min = String(oldest && oldest < tick ? oldest - tick : -0.1);
    if (!this.#isHeld) this.#scrub.value = String(-behind);
    const isAnswer = this.#isEntered && asked === this.at;
    if (isAnswer) this.#isEntered = false;
    if (isAnswer || document.activeElement !== this.#tick) {
      this.#tick.value = `${+(at ?? tick).toFixed(3)}`;
    }

    if (at !== null) setText("behind", `${counted(behind, "tick", "ticks")} ago`);
    else if (oldest) setText("behind", `${counted(tick - oldest + 1, "tick", "ticks")} kept`);
    else setText("behind", "No history kept");
  }
}
