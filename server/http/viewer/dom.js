// All text reaches the page through these, and only ever as text.

/**
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 * @returns {Type}
 */
export function find(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`The page has no ${type.name} called ${id}.`);
}

/**
 * Leaves text that is already right alone, so that it can be selected and copied.
 * @param {string | Element} target An element or its id.
 * @param {string} text
 */
export function setText(target, text) {
  const element = typeof target === "string" ? find(target, HTMLElement) : target;
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(string | Node)[]} children
 */
export function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} many
 */
export function counted(count, one, many) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * A value as JSON. The server sent each number with just the digits that it has, and all show.
 * @param {unknown} value
 * @returns {string}
 */
export function describe(value) {
  if (Array.isArray(value)) return `[${value.map(describe).join(", ")}]`;
  if (value instanceof Uint8Array) return counted(value.length, "byte", "bytes");
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, item]) => `"${key}": ${describe(item)}`);
  return `{${entries.join(", ")}}`;
}

/** @param {string} id */
export const inputOf = (id) => find(id, HTMLInputElement);

/**
 * @param {string} id
 * @param {boolean} isShown
 */
export function reveal(id, isShown) {
  find(id, HTMLElement).hidden = !isShown;
}
