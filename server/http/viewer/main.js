// Ties the controls to what they work.
import { find, inputOf } from "./dom.js";
import { watchGestures } from "./gestures.js";
import {
  canvas,
  changed,
  keepWatching,
  openWorld,
  ray,
  refit,
  scene,
  timeline,
} from "./watcher.js";
import { watchWorlds } from "./worlds.js";

/**
 * @param {number | undefined} id
 * @param {boolean} [centre]
 */
function pick(id, centre) {
  scene.pick(id, centre);
  changed();
}

function clearRay() {
  ray.clear();
  changed();
}

watchGestures(canvas, {
  camera: () => scene.stage?.camera,
  dragCasts: () => find("tool", HTMLSelectElement).value === "ray",
  moved: changed,
  hovered: (place) => (scene.pointer = place),
  pressed(place, casts) {
    const { stage } = scene;
    const id = stage?.pick(place, scene.picked);
    const from = casts ? stage?.aim(place) : undefined;
    return {
      clicked: () => pick(id),
      dragged(to) {
        if (stage && from) ray.drag(from, stage.aim(to, from));
        changed();
      },
    };
  },
  keys: {
    f: refit,
    F: refit,
    " ": () => timeline.toggle(),
    ",": () => timeline.step(-1),
    ".": () => timeline.step(1),
    "/": () => inputOf("find").select(),
    Escape() {
      pick(undefined);
      clearRay();
      canvas.focus();
    },
  },
});

inputOf("find").addEventListener("keydown", (event) => {
  const field = inputOf("find");
  if (event.key !== "Enter" || !field.value || !field.reportValidity()) return;
  pick(field.valueAsNumber, true);
  canvas.focus();
});
find("cards", HTMLElement).addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.id) pick(Number(target.dataset.id));
});
find("up", HTMLElement).addEventListener("change", () => {
  scene.turnUp();
  refit();
});
find("fit", HTMLElement).addEventListener("click", refit);
find("body-close", HTMLElement).addEventListener("click", () => pick(undefined));
find("ray-close", HTMLElement).addEventListener("click", clearRay);
addEventListener("input", changed);
addEventListener("hashchange", openWorld);
document.addEventListener("visibilitychange", changed);
new ResizeObserver(changed).observe(canvas);

openWorld();
void watchWorlds();
void keepWatching();
