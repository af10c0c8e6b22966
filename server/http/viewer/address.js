// What the address keeps, so that a view can be reloaded and linked to.

/** @typedef {"world" | "tick" | "up" | "body"} Key */

const current = () => new URLSearchParams(location.hash.slice(1));

/** @param {Key} key */
export function recall(key) {
  return current().get(key);
}

/** @param {Key} key */
export function recallNumber(key) {
  const number = Number(recall(key) || NaN);
  return Number.isFinite(number) ? number : undefined;
}

/**
 * Changes the address with no event, and no new entry in the browser's history.
 * @param {Partial<Record<Key, string | number | undefined>>} values
 */
export function remember(values) {
  const next = current();
  for (const [key, value] of Object.entries(values)) {
    if (value === undefined) next.delete(key);
    else next.set(key, String(value));
  }
  if (`${next}` !== `${current()}`) history.replaceState(null, "", `#${next}`);
}

/** @param {string} world */
export function linkTo(world) {
  return `#${new URLSearchParams({ world })}`;
}
