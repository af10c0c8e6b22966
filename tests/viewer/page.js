// The page under test, and what a person would do with it. Screenshots go to build/screenshots.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DEADLINE_MS, root, startBrowser, startServer, watchCamera } from "./harness.js";

export let server, browser, page, onPage;
let complaints = [];

export const ball = (id, pos, radius, keys) => ({
  id,
  pos,
  shape: { type: "circle", radius },
  ...keys,
});
export const box = (id, pos, half, keys) => ({ id, pos, shape: { type: "box", half }, ...keys });
export const shows = (id, text) => page.locator(`#${id}`).filter({ hasText: text }).waitFor();
export const keep = (name) =>
  page.screenshot({ path: join(root, `build/screenshots/${name}.png`) });

export async function until(condition, what) {
  const end = Date.now() + DEADLINE_MS;
  while (!(await condition())) {
    assert.ok(Date.now() < end, `waited too long for ${what}`);
    await sleep(20);
  }
}

/** The canvas's red, green and blue at a point of the world. */
export async function colourAt(u, v) {
  return page.locator("#canvas").evaluate(
    (canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      return [
        ...canvas
          .getContext("2d")
          .getImageData(x - left, y - top, 1, 1)
          .data.slice(0, 3),
      ];
    },
    await onPage(u, v),
  );
}

export const isPainted = async (u, v) => Math.max(...(await colourAt(u, v))) > 80;
export const picture = () => page.locator("#canvas").evaluate((canvas) => canvas.toDataURL());

export async function open(world, bodies, settings = {}) {
  await server.call("create", world, settings);
  await server.call("insert_many", world, { bodies });
  await page.goto(`${server.url}#${new URLSearchParams({ world })}`);
  await shows("world-name", world);
  await shows("summary", new RegExp(` ${bodies.length.toLocaleString("en")} (in view|drawn)`));
}

export const inState = (state) => page.locator(`body[data-state=${state}]`).waitFor();
export const isGone = (id) => page.locator(`#${id}`).waitFor({ state: "hidden" });
export const button = (name) => page.getByRole("button", { name, exact: true });
export const address = () =>
  Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1)));

export async function enter(id, text) {
  await page.locator(`#${id}`).fill(String(text));
  await page.locator(`#${id}`).press("Enter");
}

export async function shoot(args) {
  await button("Shot…").click();
  await enter("ray-text", typeof args === "string" ? args : JSON.stringify(args));
}

export async function middle() {
  const { x, y, width, height } = await page.locator("#canvas").boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Brings a body to the middle of the picture, and leaves nothing picked. */
export async function centreOn(id) {
  await enter("find", id);
  await shows("body-keys", "shape");
  await page.keyboard.press("Escape");
  await isGone("body-card");
}

/** A card's hits or contacts, read back as the server's own values. */
export async function listed(id) {
  const texts = await page.locator(`#${id} > *`).allTextContents();
  const items = [];
  for (let i = 0; i < texts.length; i += 2) {
    const heading = /^body (\d+)$/.exec(texts[i]);
    if (heading) items.push({ id: Number(heading[1]) });
    else items.at(-1)[texts[i]] = JSON.parse(texts[i + 1]);
  }
  return items;
}

export const near = (got, wanted, slack = 0.01) =>
  assert.ok(
    [got].flat().every((number, i) => Math.abs(number - [wanted].flat()[i]) <= slack),
    `${got} is not ${wanted}`,
  );

/** Plays until the test ends. `during` holds the match still, and `lasts` waits for so many ticks. */
export function match(t, world, opsAt) {
  const state = { tick: 0, isOver: false, turn: Promise.resolve() };
  const during = (work) => (state.turn = state.turn.then(work));
  const playing = (async () => {
    while (!state.isOver) {
      await during(() =>
        server.call("batch", world, { ops: [...opsAt(state.tick + 1), ["tick", {}]] }),
      );
      state.tick++;
      await sleep(8);
    }
  })();
  t.after(() => ((state.isOver = true), playing));
  return {
    during,
    async lasts(ticks) {
      const end = state.tick + ticks;
      await until(() => state.tick >= end, "the match to go on");
    },
  };
}

/** Keeps frames from the page while `work` runs, so that a slow test aims at what is on screen. */
export async function withPictureStill(work) {
  const held = [];
  await page.route(/viewer\/frame/, (route) => held.push(route));
  await until(() => held.length, "the page to ask for a frame");
  try {
    return await work();
  } finally {
    await page.unroute(/viewer\/frame/);
    await Promise.all(held.map((route) => route.continue().catch(() => {})));
  }
}

export const forgive = (pattern) => (complaints = complaints.filter((text) => !pattern.test(text)));

/** Two posts that fix what is in view. */
export const posts = [box(8, [-100, -100], [5, 5]), box(9, [100, 100], [5, 5])].map((body) => ({
  ...body,
  static: true,
}));

/** A `deviceScaleFactor` below 1 spares a machine with no GPU most of its drawing. */
export function useBrowser(deviceScaleFactor) {
  before(async () => {
    server = await startServer();
    browser = await startBrowser();
    page = await browser.newPage({ viewport: { width: 1200, height: 640 }, deviceScaleFactor });
    page.setDefaultTimeout(DEADLINE_MS);
    onPage = watchCamera(page);
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("request", (request) => {
      if (!request.url().startsWith("http://127.0.0.1:")) complaints.push(request.url());
    });
  });

  afterEach(() => assert.deepEqual(complaints.splice(0), []));

  after(async () => {
    await browser?.close();
    await server?.stop();
  });
}
