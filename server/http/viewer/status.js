// The light that says whether the picture can be trusted, and the notice over it.
/** @import { Frame } from "./api.js" */
import { reveal, setText } from "./dom.js";

/** Only "live" is green. All but it and "paused" or "past" also grey the picture. */
const LABELS = {
  live: "Live",
  paused: "Go live",
  past: "Go live",
  stalled: "Waiting",
  lost: "Lost",
};

const STALL_MS = 2000;

/** @param {keyof typeof LABELS} state */
export function setState(state) {
  document.body.dataset.state = state;
  setText("live", LABELS[state]);
  if (state !== "stalled") setText("pause", state === "paused" ? "Paused" : "Pause");
}

/** @param {unknown} cause An error, or text. Empty text takes the notice away. */
export function notify(cause) {
  const text = cause instanceof Error ? cause.message : String(cause);
  setText("notice", text);
  reveal("notice", text !== "");
}

/**
 * Says so while a request takes long.
 * @template Result
 * @param {Promise<Result>} request
 */
export async function awaitServer(request) {
  const timer = setTimeout(() => {
    setState("stalled");
    notify("The server is slow to answer. This picture is old.");
  }, STALL_MS);
  try {
    return await request;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {Frame} frame
 * @param {number | undefined} asked The moment that was asked for.
 */
export function noticeOfMoment({ at, oldest, tick }, asked) {
  if (asked === undefined) return "";
  if (at === null) return `There is no history to find tick ${asked} in.`;
  if (asked > tick) return `The world had not reached tick ${asked}. This is its latest.`;
  if (asked < 1) return `There is no tick ${asked}. This is the history's oldest.`;
  return asked < oldest ? `The history no longer holds tick ${asked}. This is its oldest.` : "";
}

/** @param {string[]} omitted */
export function noticeOfOmissions(omitted) {
  const many = omitted.filter((what) => what !== "small cells").join(" and ");
  if (many) return `There are too many ${many} to draw them all. Zooming in may help.`;
  return omitted.length ? "Some cells are too small to draw. Zoom in to see them." : "";
}
