// The list of worlds. The chosen one is named in the address, so that it can be linked to.
import { ask } from "./api.js";
import { find, make, setText } from "./dom.js";

const REFRESH_MS = 2000;

const search = find("search", HTMLInputElement);
let listed = "";

export function chosenWorld() {
  return new URLSearchParams(location.hash.slice(1)).get("world");
}

/** @param {string} world */
function linkTo(world) {
  return `#${new URLSearchParams({ world })}`;
}

/** @param {string} name */
function rowFor(name) {
  const button = make("button", name);
  button.title = name;
  button.ariaCurrent = String(name === chosenWorld());
  button.addEventListener("click", () => (location.hash = linkTo(name)));
  return make("li", button);
}

async function refresh() {
  const match = search.value;
  const { names, total } = (await ask("worlds", { match })).reply;
  if (match !== search.value) return;
  if (chosenWorld() === null && names.length) location.replace(linkTo(names[0]));
  setText("world-count", names.length < total ? `${names.length} of ${total}` : `${total}`);

  // Rows that are rebuilt under the pointer would lose its click.
  const listing = JSON.stringify([chosenWorld(), names]);
  if (listing !== listed) find("worlds", HTMLElement).replaceChildren(...names.map(rowFor));
  listed = listing;
}

/** @param {(error: unknown) => void} onError */
export async function watchWorlds(onError) {
  const update = () => refresh().catch(onError);
  search.addEventListener("input", update);
  addEventListener("hashchange", update);
  for (;;) {
    if (!document.hidden) await update();
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  }
}
