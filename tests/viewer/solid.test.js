// Uses the viewer as a person would, on 3D worlds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { drag } from "./harness.js";
import { KEEP, Material, RUIN, capsule, level } from "./keep.js";
import {
  address,
  ball,
  button,
  centreOn,
  enter,
  inState,
  keep,
  listed,
  match,
  middle,
  near,
  open,
  page,
  server,
  shoot,
  shows,
  until,
  useBrowser,
} from "./page.js";

useBrowser(0.5);

test("in a two-storey level each storey's capsule is picked, and its contacts read", async (t) => {
  const [below, above] = [capsule(1, [2, 0.89, -3.5]), capsule(2, [2, 5, -5.25])];
  await open("keep", [...level(), below, above], { dims: 3, history: 8 });
  match(t, "keep", () => []);
  for (let press = 0; press < 4; press++) await page.keyboard.press("+");
  for (const [id, cut, point, normal, depth] of [
    [2, 6.5, [2, 5, -5.5], [0, 0, 1], 0.15],
    [1, 3, [2, 0, -3.5], [0, 1, 0], 0.01],
  ]) {
    await centreOn(id);
    await page.locator("#cut").fill("");
    await page.mouse.click(...(await middle()));
    await shows("body-title", `Body ${KEEP}`);
    await page.locator("#cut").fill(String(cut));
    await page.mouse.click(...(await middle()));
    await shows("body-keys", "capsule");
    await shows("body-title", `Body ${id}`);
    await shows("touch-title", "1 contact");
    const [touch] = await listed("touch-keys");
    near(
      [touch.id, touch.material, touch.depth, ...touch.normal],
      [KEEP, Material.stone, depth, ...normal],
      0.001,
    );
    near(
      touch.point.map((at, axis) => (id === 2 && axis === 1 ? 5 : at)),
      point,
    );
    await keep(`storey-${id}`);
    await page.keyboard.press("Escape");
  }

  // From the lower capsule, up through the floor above it, which the cut has only hidden.
  await shoot({ from: 1, dir: [0, 1, 0] });
  await shows("ray-title", "1 hit");
  const [hit] = await listed("ray-keys");
  near([hit.material, ...hit.point], [Material.wood, 2, 3.7, -3.5]);
  await page.keyboard.press("Escape");
  const [x, y] = await middle();
  await page.locator("#tool").selectOption("ray");
  await drag(page, [x, y], [x - 60, y + 100]);
  await shows("ray-keys", new RegExp(`^body 1starts inside.*body ${KEEP}`));
  await shows("pointer", new RegExp(`body ${KEEP} · part \\d+ · material ${Material.stone}`));
  await page.locator("#tool").selectOption("turn");
  const orbited = page.waitForRequest(
    (request) => Number(new URL(request.url()).searchParams.get("x")) < 0,
  );
  await drag(page, [x - 300, y], [x - 100, y]);
  await orbited;
});

test("each 3D shape is drawn and picked, with either axis up", async () => {
  const ends = { a: [-1, 0, -0.5], b: [1, 0, 0.5] };
  const shapes = [
    { type: "box", half: [1, 0.5, 1] },
    { type: "sphere", radius: 1 },
    { type: "capsule", ...ends, radius: 0.5 },
    { type: "cylinder", ...ends, radius: 0.7 },
    { type: "segment", ...ends },
    { type: "triangle", a: [-1, 0, 1], b: [2, 0, 1], c: [0.5, 0, -2] },
    {
      type: "hull",
      points: [
        [-1, 0, -1],
        [1, 0, -1],
        [1, 0, 1],
        [-1, 0, 1],
      ],
    },
    { type: "heightfield", size: [2, 2], cell: [2, 2], heights: [0, 0, 0, 0] },
    {
      type: "tiles",
      size: [1, 1, 1],
      cell: [2, 2, 2],
      cells: [1],
      palette: [{ shape: { type: "sphere", radius: 1 } }],
    },
  ];
  const bodies = shapes.map((shape, i) => ({
    id: 1 + i,
    shape,
    pos: [5 * (i % 3), 0, 5 * Math.floor(i / 3)],
    layer: 1 << i,
  }));
  bodies[6].scale = [-1, 2, 1.5];
  const floor = { id: 20, shape: { type: "plane", normal: [0, 1, 0], point: [0, -2, 0] } };
  await open("gallery", [...bodies, floor], { dims: 3 });
  await keep("gallery");
  for (const { id, shape } of bodies) {
    await centreOn(id);
    await page.mouse.click(...(await middle()));
    await shows("body-keys", `shape${shape.type}`);
    await page.keyboard.press("Escape");
  }
  const turned = page.waitForRequest(
    (request) => Number(new URL(request.url()).searchParams.get("y")) < 0,
  );
  await page.locator("#up").selectOption("z up");
  await turned;
  assert.equal(address().up, "z");
});

test("edited voxels are drawn anew", async () => {
  const ruin = level().find(({ id }) => id === RUIN);
  await open("ruin", [ruin], { dims: 3 });
  const solid = () => page.locator("#solid").screenshot();
  const picked = async () => {
    await page.mouse.click(...(await middle()));
    return page.locator("#body-card").isVisible();
  };
  assert.ok(await picked());
  await server.call("set_tiles", "ruin", { id: RUIN, min: [0, 0, 0], size: [3, 5, 8], value: 0 });
  await until(async () => !(await picked()), "the ruin to go");
  const bare = await solid();
  await server.call("set_tiles", "ruin", { id: RUIN, min: [0, 0, 0], size: [3, 5, 8], value: 2 });
  await until(async () => !(await solid()).equals(bare), "the block to show");
});

test("an edit sends only its block, and one that is undone meanwhile leaves no trace", async (t) => {
  const shape = { type: "tiles", size: [64, 1, 64], cell: [1, 1, 1], cells: Array(4096).fill(1) };
  await open("quarry", [{ id: 1, shape }], { dims: 3 });
  const dig = (value) =>
    server.call("set_tiles", "quarry", { id: 1, min: [28, 0, 28], size: [8, 1, 8], value });
  const isFloor = async () => {
    await page.mouse.click(...(await middle()));
    return page.locator("#body-card").isVisible();
  };
  const sent = page.waitForResponse(/viewer\/blocks/);
  await dig(0);
  const blocks = JSON.parse((await (await sent).text()).split("\0")[0]).blocks;
  assert.deepEqual([blocks.length, blocks.filter(Boolean).length], [16, 4]);
  await until(async () => !(await isFloor()), "the pit");

  // The frame has a floor of 2s. Its cells are read while there is a pit, which is then filled.
  let isRead = false;
  await page.route(
    /viewer\/blocks/,
    async (route) => {
      await dig(0);
      const response = await route.fetch();
      await dig(2);
      await route.fulfill({ response });
      isRead = true;
    },
    { times: 1 },
  );
  t.after(() => page.unrouteAll());
  await dig(2);
  await until(() => isRead, "the cells to be read");
  await until(isFloor, "the floor");
});

test("what is one-way is hatched, Fit avoids the cards, and a new world has no cut", async () => {
  const make = (palette, keys) => [
    {
      id: 1,
      shape: { type: "tiles", size: [6, 1, 2], cell: [1, 1, 1], cells: Array(12).fill(1), palette },
    },
    { id: 2, pos: [8, 0.5, 1], shape: { type: "box", half: [1, 0.5, 1] }, ...keys },
  ];
  const one_way = [0, 1, 0];
  const solid = () => page.locator("#solid").screenshot();
  await open("grates", make([{}], {}), { dims: 3 });
  for (const [id, keys] of [
    [1, { shape: make([{ one_way }])[0].shape }],
    [2, { one_way }],
  ]) {
    const before = await solid();
    await server.call("update", "grates", { id, ...keys });
    await until(async () => !(await solid()).equals(before), `body ${id} to change`);
  }

  await enter("find", 2);
  await shows("body-keys", "one_way");
  const fitted = page.waitForResponse(/viewer\/extent/);
  await button("Fit").click();
  await fitted;
  await page.waitForResponse(/viewer\/frame/);
  await keep("grates");
  await page.keyboard.press("Escape");
  const cards = await page.locator("#cards").boundingBox();
  const [, y] = await middle();
  const found = new Set();
  for (const x of [cards.x - 110, cards.x]) {
    for (let down = 0; down < 160; down += 40) {
      await page.mouse.click(x, y + down);
      if (await page.locator("#body-card").isVisible()) found.add(x);
      await page.keyboard.press("Escape");
    }
  }
  assert.deepEqual([...found], [cards.x - 110]);

  await page.locator("#cut").fill("0.5");
  await server.call("clear", "grates");
  await until(async () => (await page.locator("#cut").inputValue()) === "", "the cut to go");
});

test("a level of 300,000 triangles is sent once, live or paused", async () => {
  const side = 388;
  const vertices = Float32Array.from({ length: 3 * (side + 1) ** 2 }, (_, i) => {
    const [x, z] = [Math.floor(i / 3) % (side + 1), Math.floor(i / 3 / (side + 1))];
    return [x, 9 * Math.sin(x / 20) * Math.cos(z / 30), z][i % 3];
  });
  const indices = Uint32Array.from({ length: 6 * side ** 2 }, (_, i) => {
    const cell = Math.floor(i / 6);
    return cell + Math.floor(cell / side) + [0, side + 1, 1, 1, side + 1, side + 2][i % 6];
  });
  const sizes = [];
  const note = (response) =>
    /viewer\/\w+\?/.test(response.url()) &&
    sizes.push(Number(response.headers()["content-length"]));
  page.on("response", note);
  const land = { id: 1, static: true, shape: { type: "mesh", vertices, indices } };
  await open("land", [land, ball(2, [200, 30, 200], 9)], { dims: 3, history: 4 });
  await enter("find", 1);
  await shows("body-keys", `triangles${2 * side ** 2}`);
  await server.call("tick", "land");
  await shows("behind", "1 tick kept");
  await button("Pause").click();
  await inState("paused");
  page.off("response", note);
  assert.deepEqual(
    sizes.filter((size) => size > 5000).map((size) => Math.round(size / 1e6)),
    [5],
  );
  await keep("land");
});

test("100,000 bodies show in 3D, and one of them is picked", async () => {
  const bodies = Array.from({ length: 100_000 }, (_, id) =>
    ball(id, [(id % 400) * 10, 0, Math.floor(id / 400) * 10], 3),
  );
  await open("swarm", bodies, { dims: 3 });
  await keep("swarm");
  await centreOn(50_200);
  await page.mouse.click(...(await middle()));
  await shows("body-title", "Body 50200");
  await page.goto("about:blank");
  await server.call("drop", "swarm");
});
