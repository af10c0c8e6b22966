// Uses the viewer as a person would, on 2D worlds.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { drag, startServer } from "./harness.js";
import {
  address,
  ball,
  box,
  button,
  colourAt,
  enter,
  forgive,
  inState,
  isGone,
  isPainted,
  keep,
  listed,
  match,
  middle,
  near,
  onPage,
  open,
  page,
  picture,
  posts,
  server,
  shoot,
  shows,
  until,
  useBrowser,
  withPictureStill,
} from "./page.js";

useBrowser(1);

test("the first world shows once it is made, and follows its bodies", async () => {
  await page.goto(server.url);
  await shows("notice", "No worlds yet");
  await page.route(/viewer\/worlds/, (route) => route.abort());
  await shows("notice", "not answering");
  await page.waitForRequest(/viewer\/worlds/);
  assert.match(await page.locator("#notice").textContent(), /not answering/);
  await page.unroute(/viewer\/worlds/);
  forgive(/net::ERR_/);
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
  await shows("body-keys", `{${JSON.stringify(markup)}: [true, "<b>"]}`);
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
  await shows("behind", "4 ticks back");
  await shows("ray-title", "1 hit");
  near((await listed("ray-keys"))[0].point, [-10, 0], 0.1);
  await until(() => isPainted(3, -5), "the ball as it was");
  await keep("history");

  const tickBox = page.locator("#tick");
  for (const [typed, notice, shown] of [
    ["99", "had not reached tick 99", "5"],
    ["0", "There is no tick 0", "1"],
  ]) {
    await tickBox.fill(typed);
    await tickBox.press("Enter");
    await shows("notice", notice);
    assert.equal(await tickBox.inputValue(), shown);
  }

  await page.getByRole("button", { name: "Go live" }).click();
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

test("20 clicks on moving bodies pick 20, in a world with no history", async (t) => {
  const lanes = [-60, -20, 20, 60];
  await open("walkers", [...lanes.map((y, i) => ball(1 + i, [0, y], 4)), ...posts]);
  const game = match(t, "walkers", (tick) =>
    lanes.map((y, i) => ["move", { id: 1 + i, pos: [((tick * 5 + i * 35) % 140) - 90, y] }]),
  );
  for (let click = 0; click < 20; click++) {
    await withPictureStill(async () => {
      const [, y] = await onPage(0, lanes[click % 4]);
      const x = await page.locator("#canvas").evaluate((canvas, y) => {
        const { left, top } = canvas.getBoundingClientRect();
        const { data } = canvas.getContext("2d").getImageData(0, y - top, canvas.width, 1);
        const lit = [...Array(canvas.width).keys()].filter((i) => data[4 * i + 2] > 100);
        return left + (lit[0] + lit.at(-1)) / 2;
      }, y);
      await game.lasts(3);
      await page.mouse.move(x, y);
      await page.mouse.down();
    });
    await sleep(90);
    await page.mouse.up();
    assert.equal(await page.locator("#body-title").textContent(), `Body ${1 + (click % 4)}`);
    await page.keyboard.press("Escape");
  }
});

test("a body is found by its id, and followed", async () => {
  await open("chase", [ball(4000000000, [50, 50], 10), ...posts]);
  const isCentred = async (...pos) =>
    Math.hypot(...(await middle()).map((at, i) => at - pos[i])) < 2;
  await enter("find", 4000000000);
  await shows("body-title", "Body 4000000000");
  await until(async () => isCentred(...(await onPage(50, 50))), "the camera to go there");
  await page.getByLabel("Follow").check();
  await server.call("move", "chase", { id: 4000000000, pos: [9000, -300] });
  await until(
    async () => (await isCentred(...(await onPage(9000, -300)))) && isPainted(9003, -297),
    "it to follow",
  );
  await enter("find", 77);
  await shows("body-keys", "Not there");
});

// VIEWER_PAUSE_SECONDS=60 waits out a real minute as well.
test("a paused tick outlasts the match's history, and answers as carom-cli did", async (t) => {
  await open("arena", [ball(1, [0, 0], 10), box(2, [60, 0], [5, 90]), ...posts], { history: 60 });
  const game = match(t, "arena", (tick) => [
    ["move", { id: 1, pos: [tick / 997, 7 * Math.sin(tick / 9)] }],
  ]);
  await game.lasts(70);
  const shot = { origin: [-90, 0.3], to: [90, 0.1] };
  const then = await game.during(async () => {
    const { tick } = await server.call("stats", "arena");
    await until(
      async () => (await page.locator("#tick").inputValue()) === `${tick}`,
      "the last tick",
    );
    await button("Pause").click();
    await inState("paused");
    const hitsAt = (at) => JSON.parse(server.cli("raycast", "arena", { ...shot, mode: "all", at }));
    const { pos } = JSON.parse(server.cli("get", "arena", { id: 1, at: tick }));
    return { tick, pos, hits: hitsAt(tick), earlier: hitsAt(tick - 40.5) };
  });
  await game.lasts(180);
  await sleep(1000 * (process.env.VIEWER_PAUSE_SECONDS ?? 0));
  assert.throws(() => server.cli("get", "arena", { id: 1, at: then.tick }), /expired/);

  assert.equal(address().tick, `${then.tick}`);
  await page.mouse.click(...(await onPage(...then.pos)));
  await shows("body-keys", `pos[${then.pos.join(", ")}]`);
  await shoot(shot);
  await shows("ray-title", "2 hits");
  assert.deepEqual(await listed("ray-keys"), then.hits);
  await shoot({ ...shot, at: then.tick - 40.5 });
  await shows("behind", "40.5 ticks back");
  assert.deepEqual(await listed("ray-keys"), then.earlier);
  await keep("paused");

  await button("Go live").click();
  await inState("live");
  assert.ok(Number(await page.locator("#tick").inputValue()) >= then.tick + 170);
});

test("a paused copy goes with its page, and one that is taken away is reported", async () => {
  await open("brief", [ball(1, [0, 0], 10)]);
  const pause = async () => {
    const asked = page.waitForRequest(/viewer\/frame.*copy=/);
    await page.keyboard.press(" ");
    return new URL((await asked).url()).searchParams.get("copy");
  };
  await page.locator("#canvas").focus();
  await fetch(`${server.url}viewer/resume?copy=${await pause()}`);
  await shows("notice", "The paused copy is gone");
  await inState("live");
  const copy = await pause();
  await page.goto("about:blank");
  await until(
    async () => (await fetch(`${server.url}viewer/calls?copy=${copy}`)).status === 410,
    "the copy to go",
  );
  forgive(/410/);
});

test("numbers show as carom-cli prints them", async () => {
  const data = {
    at: 1798716400.25,
    id: 2n ** 64n - 1n,
    key: new Uint8Array([1, 2, 3, 4]),
    $bytes: [{ toString: 1 }, 9],
  };
  await open("figures", [ball(1, [1234567.125, 0.1], 16777216, { data })]);
  await enter("find", 1);
  await shows("body-keys", '{"at": 1798716400.25, "id": 18446744073709551615, "key": "AQIDBA==", ');
  const { pos } = JSON.parse(server.cli("get", "figures", { id: 1 }));
  await shows("body-keys", `pos[${pos.join(", ")}]shapecircleradius16777216`);
});

test("a dropped world leaves no picture, and a new one of its name starts afresh", async () => {
  await open("again", [ball(1, [0, 0], 20), ...posts]);
  await page.mouse.click(...(await onPage(0, 0)));
  await shows("body-keys", "circle");
  await server.call("drop", "again");
  await inState("lost");
  await shows("notice", "no world named");
  await until(async () => !(await isPainted(5, 5)), "the picture to go");
  assert.equal(await page.locator("#body-keys").textContent(), "");

  await server.call("create", "again");
  await server.call("insert", "again", ball(1, [5000, 5000], 1));
  await shows("summary", "1 body · 1 in view");
  await inState("live");
  await isGone("body-card");
  await until(() => isPainted(5000.5, 5000.5), "the new ball");
  forgive(/404/);
});

test("a server that hangs is noticed before any request times out", async () => {
  await open("hung", [ball(1, [0, 0], 20)]);
  server.signal("SIGSTOP");
  try {
    await shows("notice", "slow to answer");
    await inState("stalled");
  } finally {
    server.signal("SIGCONT");
  }
  await inState("live");
  await isGone("notice");
});

test("a logged shot lists every hit, and says that it starts in a wall", async () => {
  const walls = Array.from({ length: 12 }, (_, i) => box(1 + i, [10 * i, 0], [2, 20]));
  await open("walls", walls);
  const shot = { origin: [0, 1], dir: [3, 0.1] };
  await shoot(`carom-cli raycast walls '${JSON.stringify(shot)}'`);
  await shows("ray-title", "12 hits");
  await shows("ray-keys", "body 1starts inside");
  assert.deepEqual(
    await listed("ray-keys"),
    JSON.parse(server.cli("raycast", "walls", { ...shot, mode: "all" })),
  );
  await shoot({ from: 11, dir: [1, 0] });
  await shows("ray-keys", /^body 12t8/);
  await shoot({ origin: [0, 0], too: "<b>" });
  await shows("ray-keys", /error.*too/);
  await shoot("{origin");
  await shows("ray-keys", "JSON");
});

test("a shot is found among a log's other JSON, and the keys then step through it", async () => {
  await open("logged", [ball(1, [-50, 0], 5), ball(2, [50, 0], 5), ...posts], { history: 8 });
  for (const y of [0, 20, 40]) {
    await server.call("move", "logged", { id: 2, pos: [50, y] });
    await server.call("tick", "logged");
  }
  await shows("behind", "3 ticks kept");
  const args = { origin: [0, 0], dir: [1, 0], at: 2 };
  await shoot(`{match 7} ${JSON.stringify({ by: { to: "all" }, args })} -> {"id": null}`);
  await shows("ray-title", "a miss");
  await page.keyboard.press(",");
  await shows("ray-title", "1 hit");

  await shoot({ from: 2, dir: [1, 0], at: 1 });
  await shows("ray-note", "where body 2 is at the latest tick, [50, 40]");
  await shoot(args);
  await isGone("ray-note");
});

test("Space pauses after a click on a control, and works one that the keyboard reached", async () => {
  await open("spaced", [ball(1, [0, 0], 5, { filled: false }), ball(2, [50, 0], 5), ...posts]);
  await enter("find", 1);
  await shows("body-keys", "filledfalse");
  await enter("find", 2);
  await shows("body-keys", /^pos\[50, 0\]shapecircleradius5layer1box min/);
  for (const [control, state] of [
    [page.getByText("Follow"), "paused"],
    [button("Fit"), "live"],
  ]) {
    await control.click();
    await page.keyboard.press(" ");
    await inState(state);
  }
  await page.getByLabel("Follow").press(" ");
  await page.keyboard.press(" ");
  assert.ok(await page.getByLabel("Follow").isChecked());
  await inState("live");
});

test("in a small window the cards hide neither a found body nor each other", async (t) => {
  const crowd = Array.from({ length: 12 }, (_, i) => ball(10 + i, [i - 6, 9], 5));
  await open("cramped", [ball(1, [0, 0], 10), ...crowd, ...posts]);
  t.after(() => page.setViewportSize({ width: 1200, height: 640 }));
  await page.setViewportSize({ width: 900, height: 600 });
  await shoot({ origin: [-90, 9], dir: [1, 0] });
  await enter("find", 1);
  await shows("touch-title", "12 contacts");
  await shows("ray-title", "13 hits");
  const cards = await page.locator("#cards").boundingBox();
  await until(async () => (await onPage(10, 0))[0] < cards.x - 50, "the body to be in the clear");
  for (const id of ["body-card", "ray-card"]) {
    const { y, height } = await page.locator(`#${id}`).boundingBox();
    assert.ok(height > 150 && y >= cards.y && y + height <= cards.y + cards.height + 1, id);
  }
  await keep("cramped");
});

test("a contact is drawn where the bodies meet, and listed on the card", async () => {
  const slope = {
    id: 2,
    static: true,
    shape: {
      type: "polygon",
      points: [
        [-90, -90],
        [90, 90],
        [-90, 90],
      ],
    },
  };
  await open("slope", [ball(1, [10, -10], 20), slope, ...posts]);
  const isRed = async (...point) =>
    ((colour) => colour[0] > 200 && colour[1] < 120)(await colourAt(...point));
  await until(() => isRed(0, 0), "the mark");
  assert.ok(!(await isRed(10, -10)));
  await page.mouse.click(...(await onPage(15, -15)));
  await shows("touch-title", "1 contact");
  const [{ id, point, normal, depth }] = await listed("touch-keys");
  near(
    [id, ...point, ...normal, depth],
    [2, 0, 0, Math.SQRT1_2, -Math.SQRT1_2, 20 - Math.sqrt(200)],
  );
  await page.locator("#touch-keys").getByText("body 2").click();
  await shows("body-keys", "polygon");
});

test("Fit passes over a body that has fallen, and keys work without a click", async () => {
  await server.call("create", "fallen");
  await server.call("insert_many", "fallen", {
    bodies: [ball(1, [0, 0], 20), ball(2, [0, 5e7], 1), ...posts],
  });
  await page.goto("about:blank");
  await page.goto(`${server.url}#world=fallen`);
  await shows("summary", "4 bodies · 3 in view");
  await until(() => isPainted(12, 12), "the ball");
  for (let press = 0; press < 6; press++) await page.keyboard.press("+");
  await shows("summary", "1 in view");
  await page.keyboard.press("f");
  await shows("summary", "3 in view");
  const outline = () =>
    page.locator("#canvas").evaluate((canvas) => getComputedStyle(canvas).outlineStyle);
  assert.equal(await outline(), "none");
  await page.mouse.click(...(await onPage(60, 0)));
  assert.equal(await outline(), "solid");
});

test("a narrow window keeps its controls, and the filter ignores case", async (t) => {
  await open("Übung-West", [ball(1, [0, 0], 20)]);
  t.after(() => page.setViewportSize({ width: 1200, height: 640 }));
  await page.setViewportSize({ width: 420, height: 640 });
  for (const id of ["fit", "scrub", "pause", "tick", "find"]) {
    const { x, y, width, height } = await page.locator(`#${id}`).boundingBox();
    assert.ok(
      x >= 0 && x + width <= 420 && y + height <= 640 && width >= (id === "scrub" ? 100 : 30),
      id,
    );
  }
  await keep("narrow");
  await page.locator("#search").fill("üBUNG-w");
  await shows("world-count", /^1\b/);
  await shows("worlds", /^Übung-West$/);
  await page.locator("#search").fill("");
});

test("the address keeps the tick, the body and which way is up", async () => {
  await open("linked", [ball(1, [0, 50], 10), ...posts], { history: 9 });
  for (let tick = 0; tick < 5; tick++) await server.call("tick", "linked");
  await shows("behind", "5 ticks kept");
  await page.locator("#up").selectOption("y up");
  await enter("tick", 2.5);
  await page.mouse.click(...(await onPage(0, -50)));
  await until(() => address().tick === "2.5" && address().body === "1", "the address");
  await page.reload();
  await shows("behind", "2.5 ticks back");
  await inState("paused");
  await shows("body-keys", "circle");
  assert.equal(await page.locator("#up").inputValue(), "y");
  assert.ok((await isPainted(3, -53)) && !(await isPainted(3, 53)));
});

test("holes are empty, and the pointer names a tile's part and material", async () => {
  const square = (half) => [
    [-half, -half],
    [half, -half],
    [half, half],
    [-half, half],
  ];
  const ring = {
    id: 1,
    pos: [-50, -50],
    scale: [1, 0.5],
    shape: { type: "polygon", points: square(40), holes: [square(20)] },
  };
  const tiles = {
    id: 2,
    shape: { type: "tiles", size: [2, 2], cell: [30, 30], cells: [0, 0, 7, 5] },
  };
  await open("shapes", [ring, tiles, ...posts]);
  await until(() => isPainted(-81, -51), "the ring");
  assert.deepEqual(
    [await isPainted(-51, -51), await isPainted(15, 15), await isPainted(15, 45)],
    [false, false, true],
  );
  await page.mouse.click(...(await onPage(45, 45)));
  await shows("body-keys", "tiles");
  await shows("pointer", "body 2 · part 3 · material 5");
  await page.mouse.click(...(await onPage(-51, -51)));
  await isGone("body-card");
});

test("what is one-way fades from the side that blocks", async () => {
  const palette = [{}, { one_way: [0, -1] }];
  const shape = { type: "tiles", size: [5, 1], cell: [30, 30], cells: [1, 0, 2, 2, 0], palette };
  const gate = box(2, [-50, 50], [20, 20], { one_way: [1, 0] });
  const rest = [
    { id: 3, pos: [10, 50], shape: { type: "segment", a: [0, 0], b: [50, 0] }, one_way: [0, -1] },
    ball(4, [-50, -75], 15, { one_way: [0, -1] }),
  ];
  await open("planks", [{ id: 1, pos: [-75, -45], static: true, shape }, gate, ...rest, ...posts]);
  const blue = async (...point) => (await colourAt(...point))[2];
  await until(async () => (await blue(-62, -42)) > 50, "the tiles");
  await keep("one-way");
  assert.equal(await blue(-62, -42), await blue(-62, -18));
  assert.ok((await blue(-7, -42)) > (await blue(-7, -18)) + 25);
  assert.ok((await blue(-33, 41)) > (await blue(-67, 41)) + 25);
  await page.mouse.click(...(await onPage(-7, -18)));
  await shows("body-keys", "tiles");
});

test("Fit keeps the world clear of the cards", async () => {
  await open("wide", [box(1, [0, 0], [300, 20])]);
  await enter("find", 1);
  await shows("body-keys", "box");
  await button("Fit").click();
  const [stage, cards] = await Promise.all(
    ["#canvas", "#cards"].map((id) => page.locator(id).boundingBox()),
  );
  await until(async () => (await onPage(300, 0))[0] < cards.x, "the world to be in the clear");
  assert.ok((await onPage(-300, 0))[0] > stage.x);
  const [[centre], [end]] = [await onPage(0, 0), await onPage(300, 0)];
  await page.keyboard.press("+");
  await until(async () => (await onPage(300, 0))[0] > end + 9, "the zoom");
  near((await onPage(0, 0))[0], centre, 1);
});

test("a long shot is drawn when both its ends are far off the picture", async () => {
  await open("sniper", [ball(1, [0, 0], 1)]);
  await shoot({ origin: [-5000, 0.5], dir: [1, 0], mask: 2 });
  await shows("ray-title", "a miss");
  await until(async () => (await colourAt(0.2, 0.5))[0] > 200, "the ray");
});

test("a shot is not given the hits of the one before", async (t) => {
  await open("volley", [ball(1, [0, 0], 20), ...posts]);
  await shoot({ origin: [-90, 0], dir: [1, 0] });
  await shows("ray-title", "1 hit");
  const held = [];
  await page.route(/viewer\/frame/, (route) => held.push(route));
  t.after(() => page.unroute(/viewer\/frame/));
  await until(() => held.length, "a frame of the first shot");
  await shoot({ origin: [-90, 50], dir: [1, 0] });
  await held[0].continue();
  await until(() => held.length > 1, "a frame of the second");
  assert.equal(await page.locator("#ray-title").textContent(), "Ray");
  await held[1].continue();
  await shows("ray-title", "a miss");
});

test("a step from between two ticks skips neither, and a held Space pauses once", async () => {
  await open("stepped", [ball(1, [0, 0], 5)], { history: 9 });
  for (let tick = 0; tick < 9; tick++) await server.call("tick", "stepped");
  await shows("behind", "9 ticks kept");
  await page.locator("#canvas").focus();
  await page.keyboard.down(" ");
  await inState("paused");
  await page.keyboard.down(" ");
  await page.keyboard.up(" ");
  await until(() => address().tick === "9", "the address");
  await server.call("drop", "stepped");
  for (const [from, key, to] of [
    [4.5, ".", "5"],
    [4.3, ",", "4"],
  ]) {
    await enter("tick", from);
    await until(() => address().tick === `${from}`, "the tick");
    await page.locator("#canvas").press(key);
    await until(() => address().tick !== `${from}`, "the step");
    assert.equal(address().tick, to);
  }
  await button("Go live").click();
  await inState("lost");
  assert.equal(await page.locator("#behind").textContent(), "");
  await page.goto("about:blank");
  forgive(/404/);
});

test("with no copy to be had, the page still says which tick it shows", async (t) => {
  await open("crowded", [ball(1, [0, 0], 5)], { history: 2 });
  for (let tick = 0; tick < 5; tick++) await server.call("tick", "crowded");
  await page.route(/viewer\/pause/, (route) => route.fulfill({ status: 503, body: "No room." }));
  t.after(() => page.unroute(/viewer\/pause/));
  await enter("tick", 1);
  await shows("notice", "Not paused. No room. The history no longer holds tick 1.");
  forgive(/503/);
});

test("a tick that was just chosen does not go along to the next world", async () => {
  await server.call("create", "next", { history: 4 });
  await open("former", [ball(1, [0, 0], 5)], { history: 4 });
  for (const world of ["former", "former", "next", "next"]) await server.call("tick", world);
  await shows("behind", "2 ticks kept");
  const hash = await page.evaluate(() => {
    dispatchEvent(new KeyboardEvent("keydown", { key: "," }));
    // The page's timer is then due between the change of the address and its event.
    setTimeout(() => (location.hash = "world=next"), 100);
    for (const end = performance.now() + 300; performance.now() < end;);
    return new Promise((resolve) => (onhashchange = () => resolve(location.hash)));
  });
  assert.equal(hash, "#world=next");
});

test("a picked body shows what it sees, from where it was", async () => {
  const players = [ball(1, [-60, 0], 5), ball(2, [60, 0], 5), ball(3, [-60, 80], 5)];
  await open(
    "sight",
    [...players.map((body) => ({ ...body, layer: 2 })), box(4, [0, 0], [3, 20], { static: true })],
    { history: 4 },
  );
  await server.call("tick", "sight");
  await server.call("move", "sight", { id: 1, pos: [-60, -90] });
  await server.call("tick", "sight");
  await enter("find", 1);
  await page.getByLabel("What it sees").check();
  await shows("sight-keys", /^body 2exposure 1body 3exposure 1static1 body$/);
  await keep("sight");
  await enter("tick", 1);
  await shows("sight-keys", /^body 3exposure 1static1 body$/);
  await page.locator("#sight").uncheck();
});

test("of 100,000 bodies only those in view are fetched", async () => {
  const bodies = Array.from({ length: 100_000 }, (_, id) =>
    ball(id, [(id % 400) * 10 + (id % 7), Math.floor(id / 400) * 10], 3, { layer: 1 << (id % 3) }),
  );
  const nextFrame = () => page.waitForResponse(/viewer\/frame/);
  const size = async () => Number((await nextFrame()).headers()["content-length"]);
  await open("crowd", bodies);
  assert.ok((await size()) < 1_100_000);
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
  await page.mouse.click(...(await onPage(2000 + (48_200 % 7), 1200)));
  await shows("body-title", "Body 48200");
});

test("a token works as the password, and a changed token or a lost server is reported", async (t) => {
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
    writeFileSync(join(folder, "token"), "barley");
    locked.signal("SIGHUP");
    await inState("lost");
    await shows("notice", "no longer takes this token");
    await until(async () => !(await isPainted(0.3, 0.3)), "the picture to go");
    await page.goto(locked.url.replace("//", "//anyone:barley@"));
    await inState("live");
    await until(() => isPainted(0.3, 0.3), "the ball");
  } finally {
    await locked.stop();
  }
  await shows("notice", "not answering");
  await inState("lost");
  await until(async () => !(await isPainted(0.3, 0.3)), "the picture to go");
  await page.close();
  forgive(/net::ERR_|anyone:\w+@127|401/);
});
