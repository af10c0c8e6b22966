// Uses the viewer as a person would. Screenshots are left in build/screenshots.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DEADLINE_MS, drag, root, startBrowser, startServer, watchCamera } from "./harness.js";

let server, browser, page, onPage;
let complaints = [];

const ball = (id, pos, radius, keys) => ({ id, pos, shape: { type: "circle", radius }, ...keys });
const box = (id, pos, half, keys) => ({ id, pos, shape: { type: "box", half }, ...keys });
const shows = (id, text) => page.locator(`#${id}`).filter({ hasText: text }).waitFor();
const keep = (name) => page.screenshot({ path: join(root, `build/screenshots/${name}.png`) });

async function until(condition, what) {
  const end = Date.now() + DEADLINE_MS;
  while (!(await condition())) {
    assert.ok(Date.now() < end, `waited too long for ${what}`);
    await sleep(20);
  }
}

/** The canvas's red, green and blue at a point of the world. */
async function colourAt(u, v) {
  return page.locator("canvas").evaluate(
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

const isPainted = async (u, v) => Math.max(...(await colourAt(u, v))) > 80;
const picture = () => page.locator("canvas").evaluate((canvas) => canvas.toDataURL());

async function open(world, bodies, settings = {}) {
  await server.call("create", world, settings);
  await server.call("insert_many", world, { bodies });
  await page.goto(`${server.url}#${new URLSearchParams({ world })}`);
  await shows("world-name", world);
  await shows("summary", `${bodies.length.toLocaleString("en")} in view`);
}

/** Two posts that fix what is in view. */
const posts = [box(8, [-100, -100], [5, 5]), box(9, [100, 100], [5, 5])].map((body) => ({
  ...body,
  static: true,
}));

before(async () => {
  server = await startServer();
  browser = await startBrowser();
  page = await browser.newPage({ viewport: { width: 1200, height: 640 } });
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

test("the first world shows once it is made, and follows its bodies", async () => {
  await page.goto(server.url);
  await shows("notice", "No worlds yet");
  await server.call("create", "first");
  const bodies = [ball(1, [0, 0], 20), ball(2, [60, 0], 20, { layer: 4 }), ...posts];
  await server.call("insert_many", "first", { bodies });
  await shows("summary", "2D · 4 bodies · 4 in view");
  await until(async () => {
    const [blue, orange] = [await colourAt(5, 5), await colourAt(65, 5)];
    return blue[2] > blue[0] + 50 && orange[0] > orange[2] + 50;
  }, "a ball in each layer's colour");

  await server.call("move", "first", { id: 1, pos: [-50, 50] });
  await until(async () => (await isPainted(-45, 55)) && !(await isPainted(5, 5)), "the move");
  await page.getByRole("checkbox", { name: "Layer 4" }).uncheck();
  await until(async () => !(await isPainted(65, 5)), "the layer to go");
});

test("a click shows the body, with names and data as text", async () => {
  const markup = '<img src=x onerror="document.title=1"> & #%+';
  await open(markup, [ball(7, [0, 0], 20, { data: { [markup]: [true, "<b>"] } }), ...posts]);
  await page.mouse.click(...(await onPage(0, 0)));
  await shows("body-title", "Body 7");
  await shows("body-keys", `{${markup}: [true, "<b>"]}`);
  await shows("body-keys", "hittest: fill");
  await page.getByRole("button", { name: markup }).waitFor();
  assert.equal(await page.locator("img, b").count(), 1);
  assert.equal(await page.title(), `${markup} · Carom`);

  await server.call("remove", markup, { id: 7 });
  await shows("body-keys", "Not there");
  await page.keyboard.press("Escape");
  await page.locator("#body-card").waitFor({ state: "hidden" });
});

test("scrubbing shows that a shot which misses now would have hit", async () => {
  await open("duel", [ball(1, [0, 0], 10), ...posts], { history: 16 });
  for (let step = 0; step < 5; step++) {
    await server.call("move", "duel", { id: 1, pos: [0, 15 * step] });
    await server.call("tick", "duel");
  }
  await shows("behind", "5 ticks kept");
  await drag(page, await onPage(-80, 0), await onPage(80, 0));
  await shows("ray-title", "a miss");

  await page.locator("#scrub").fill("-4");
  await shows("behind", "4 ticks ago");
  await shows("ray-title", "1 hit");
  await shows("ray-keys", /at (69|70)[.\d]*body 1/);
  await until(() => isPainted(3, -5), "the ball as it was");
  await keep("history");

  const tickBox = page.locator("#tick");
  for (const [typed, notice, shown] of [
    ["99", "has not reached tick 99", "5"],
    ["0", "There is no tick 0", "1"],
  ]) {
    await tickBox.fill(typed);
    await tickBox.press("Enter");
    await shows("notice", notice);
    assert.equal(await tickBox.inputValue(), shown);
  }

  await page.getByRole("button", { name: "Live" }).click();
  await page.locator("#notice").waitFor({ state: "hidden" });
  await shows("ray-title", "a miss");
});

test("each overlay changes the picture", async () => {
  const sensor = ball(3, [-50, 0], 20, { sensor: true });
  const gravel = Array.from({ length: 400 }, (_, i) => {
    const pos = [(i % 40) * 5 - 100, Math.floor(i / 40) * 5 + (i < 200 ? -90 : 40)];
    return ball(100 + i, pos, 1.5, { static: i < 200 });
  });
  await open("overlays", [ball(1, [0, 0], 20), ball(2, [30, 0], 20), sensor, ...gravel, ...posts]);
  await until(() => isPainted(-5, 5), "the balls");
  for (const label of ["Quadtree nodes", "Grid cells", "Contacts", "Sensors"]) {
    const before = await picture();
    await page.getByLabel(label).click();
    await until(async () => (await picture()) !== before, label);
  }
  await keep("overlays");
  for (const label of ["Quadtree nodes", "Grid cells", "Contacts", "Sensors"]) {
    await page.getByLabel(label).click();
  }
});

test("a 3D world shows from above", async () => {
  const rotation = [0.3, 0.2, 0.1, 1];
  const capsule = { type: "capsule", a: [0, 0, 0], b: [3, 2, 2], radius: 1 };
  const bodies = [
    box(1, [-8, 30, -8], [2, 2, 2], { rotation }),
    ball(2, [8, 5, 8], 2, { layer: 2 }),
    { id: 3, shape: capsule, layer: 4 },
  ];
  await open("tower", bodies, { dims: 3 });
  await until(() => isPainted(-8, -8), "the box");
  await page.mouse.click(...(await onPage(8, 8)));
  await shows("body-title", "Body 2");
  assert.equal(await page.getByLabel("Ray height").inputValue(), "5");
  await drag(page, await onPage(-8, 8), await onPage(9, 8));
  await shows("ray-keys", "body 2");
  await keep("3d");
});

test("of 100,000 bodies only those in view are fetched", async () => {
  const bodies = Array.from({ length: 100_000 }, (_, id) =>
    ball(id, [(id % 400) * 10 + (id % 7), Math.floor(id / 400) * 10], 3, { layer: 1 << (id % 3) }),
  );
  const nextFrame = () => page.waitForResponse(/viewer\/frame/);
  const size = async () => Number((await nextFrame()).headers()["content-length"]);
  await open("crowd", bodies);
  assert.ok((await size()) < 700_000);
  await keep("crowd");

  await page.mouse.move(...(await onPage(2000, 1200)));
  await page.mouse.wheel(0, -1700);
  await shows("summary", / \d{1,3} in view/);
  assert.ok((await size()) < 50_000);

  const [x] = await onPage(0, 0);
  await page.keyboard.down("Shift");
  await drag(page, [600, 300], [700, 300]);
  await page.keyboard.up("Shift");
  await until(async () => Math.abs((await onPage(0, 0))[0] - x - 100) < 1, "the pan");
});

test("a token works as the password, and a lost server is reported", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "carom-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "token"), "sesame");
  const locked = await startServer("--token-file", join(folder, "token"));
  try {
    await locked.call("hello", { token: "sesame" });
    await locked.call("create", "vault");
    await locked.call("insert", "vault", ball(1, [0, 0], 1));
    await page.goto(locked.url.replace("//", "//anyone:sesame@"));
    await shows("summary", "1 body · 1 in view");
    await until(() => isPainted(0.3, 0.3), "the ball");
  } finally {
    await locked.stop();
  }
  await shows("notice", "not answering");
  await page.close();
  complaints = complaints.filter((text) => !/net::ERR_|anyone:sesame@127/.test(text));
});
