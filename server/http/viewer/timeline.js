// Pausing, and the bar that scrubs through the history. To leave the present is to pause: the
// server then keeps a copy of the world for this page, so that no tick slips away.
/** @import { Frame } from "./api.js" */
import { recall, remember } from "./address.js";
import { ask } from "./api.js";
import { counted, find, inputOf, setText } from "./dom.js";
import { clamp } from "./stage.js";

/** The server keeps a copy for a minute and a half after it last heard of it. */
const HEARTBEAT_MS = 10_000;

/** Browsers refuse to change the address many times a second, as a scrub would. */
const ADDRESS_DELAY_MS = 150;

export class Timeline {
  /**
   * The moment asked for; undefined for the latest.
   * @type {number | undefined}
   */
  at;
  /**
   * The key of the paused copy.
   * @type {string | undefined}
   */
  copy;
  /** Why there is no copy, though one was wanted. */
  trouble = "";
  #wantsCopy = false;
  /** `at` is what was on screen, not what somebody asked for. */
  #isLoose = false;
  /** Counts returns to the present, each of which makes a copy that is on its way useless. */
  #resumes = 0;
  #shown = { tick: 0, oldest: 0 };
  #isHeld = false;
  /** A tick was typed, and the box has yet to say which one that led to. */
  #isEntered = false;
  #scrub = inputOf("scrub");
  #tick = inputOf("tick");
  #onChange;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #addressTimer;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    find("live", HTMLElement).addEventListener("click", () => this.resume());
    find("pause", HTMLElement).addEventListener("click", () => this.toggle());
    this.#scrub.addEventListener("input", () => {
      this.goTo(+(this.#shown.tick + this.#scrub.valueAsNumber).toFixed(1));
    });
    this.#tick.addEventListener("input", () => (this.#isEntered = false));
    this.#tick.addEventListener("change", () => {
      this.#isEntered = this.#tick.value !== "";
      if (this.#isEntered) this.goTo(this.#tick.valueAsNumber);
      else this.resume();
    });
    this.#scrub.addEventListener("pointerdown", () => (this.#isHeld = true));
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, () => (this.#isHeld = false));
    }
    addEventListener("pagehide", () => this.#giveBack(this.copy));
    setInterval(() => this.copy && ask("calls", { copy: this.copy }).catch(() => {}), HEARTBEAT_MS);
  }

  /** @param {number | undefined} at */
  goTo(at) {
    this.#wantsCopy ||= !this.copy && (this.at === undefined || !this.trouble);
    this.#isLoose = false;
    this.#moveTo(at);
  }

  /** @param {1 | -1} way To the next whole tick. */
  step(way) {
    const { tick, oldest } = this.#shown;
    const from = clamp(this.at ?? tick, oldest, tick);
    if (oldest)
      this.goTo(clamp(way > 0 ? Math.floor(from) + 1 : Math.ceil(from) - 1, oldest, tick));
  }

  toggle() {
    if (this.copy || this.#wantsCopy) return this.resume();
    this.trouble = "";
    const { tick, oldest } = this.#shown;
    this.goTo(this.at ?? (oldest ? tick : undefined));
    this.#isLoose = true;
  }

  resume(trouble = "") {
    this.#giveBack(this.copy);
    this.#resumes++;
    this.#wantsCopy = false;
    this.copy = undefined;
    this.trouble = trouble;
    this.#moveTo(undefined);
  }

  /** Takes away what was known of the history. */
  blank() {
    this.#shown = { tick: 0, oldest: 0 };
    this.#scrub.disabled = this.#tick.disabled = true;
    this.#tick.value = "";
    setText("behind", "");
  }

  /**
   * Gets the copy, if one is wanted. Without it the match's own history still serves.
   * @param {string} world
   */
  async settle(world) {
    if (!this.#wantsCopy) return;
    const resumes = this.#resumes;
    try {
      const { copy, oldest } = (await ask("pause", { world })).reply;
      if (resumes !== this.#resumes) return this.#giveBack(copy);
      this.copy = copy;
      this.trouble = "";
      if (this.#isLoose && this.at !== undefined) this.#moveTo(Math.max(this.at, oldest));
    } catch (error) {
      if (resumes !== this.#resumes) return;
      this.trouble = `Not paused. ${error instanceof Error ? error.message : error}`;
      if (this.#isLoose) this.#moveTo(undefined);
    }
    this.#wantsCopy = false;
  }

  /**
   * @param {Frame} frame
   * @param {number | undefined} asked The moment that the frame was asked for.
   */
  show({ tick, oldest, at }, asked) {
    const behind = +(tick - (at ?? tick)).toFixed(6);
    this.#shown = { tick, oldest };
    this.#scrub.disabled = this.#tick.disabled = oldest === 0;
    this.#scrub.min = String(oldest && oldest < tick ? oldest - tick : -0.1);
    if (!this.#isHeld) this.#scrub.value = String(-behind);
    const isAnswer = this.#isEntered && asked === this.at;
    if (isAnswer) this.#isEntered = false;
    if (isAnswer || document.activeElement !== this.#tick) this.#tick.value = `${at ?? tick}`;

    if (behind) setText("behind", `${counted(behind, "tick", "ticks")} back`);
    else if (oldest) setText("behind", `${counted(tick - oldest + 1, "tick", "ticks")} kept`);
    else setText("behind", "No history kept");
  }

  /** @param {number | undefined} at */
  #moveTo(at) {
    this.at = at;
    clearTimeout(this.#addressTimer);
    // The address can name another world before the page has been told so.
    const world = recall("world");
    const write = () => world === recall("world") && remember({ tick: at });
    this.#addressTimer = setTimeout(write, ADDRESS_DELAY_MS);
    this.#onChange();
  }

  /** @param {string | undefined} copy */
  #giveBack(copy) {
    if (copy) ask("resume", { copy }).catch(() => {});
  }
}
