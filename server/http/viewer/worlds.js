// The list of worlds. The chosen one is named in the address, so that it can be linked to.
import { linkTo, recall } from "./address.js";
import { ask, sleep } from "./api.js";
import { find, make, setText } from "./dom.js";
import { notify } from "./status.js";

const REFRESH_MS = 2000;

const search = find("search", HTMLInputElement);
let listed = "";

/** @param {string} name */
function rowFor(name) {
  const button = make("button", name);
  button.title = name;
  button.ariaCurrent = String(name === recall("world"));
  button.addEventListener("click", () => (location.hash = linkTo(name)));
  return make("li", button);
}

async function refresh() {
  const typed = search.value;
  // The server knows the cases only of ASCII, so it is given the longest such part.
  const match = typed.split(/[^ -~]/).reduce((a, b) => (b.length > a.length ? b : a));
  const { names: near, total } = (await ask("worlds", { match })).reply;
  if (typed !== search.value) return;
  const names = near.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
  if (recall("world") === null) {
    notify(total ? "" : "No worlds yet. They show here once they are created.");
    if (names.length) location.replace(linkTo(names[0]));
  }
  setText("world-count", names.length < total ? `${names.length} of ${total}` : `${total}`);

  // Rows that are rebuilt under the pointer would lose its click.
  const listing = JSON.stringify([recall("world"), names]);
  if (listing !== listed) find("worlds", HTMLElement).replaceChildren(...names.map(rowFor));
  listed = listing;
}

/** While no world is chosen, the notice is this list's. */
export async function watchWorlds() {
  const update = () => refresh().catch((error) => recall("world") === null && notify(error));
  search.addEventListener("input", update);
  addEventListener("hashchange", update);
  for (;;) {
    if (!document.hidden) await update();
    await sleep(REFRESH_MS);
  }
}
