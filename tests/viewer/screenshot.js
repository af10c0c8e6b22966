// Takes docs/viewer.png and docs/viewer-3d.png: moments of made-up matches, on the demo level and in
// the tests' keep. Run it with `npm run screenshot` after `./dev test viewer`.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { bin, drag, env, root, startBrowser, startServer, watchCamera } from "./harness.js";
import * as keep from "./keep.js";

const WORLD = "courtyard";
const PLAYERS = 14;
const PICKED = 3;
const Layer = { wall: 1, player: 2, pickup: 4, sight: 8 };
const SPAWNS = [
  [128, 96],
  [512, 384],
  [592, 48],
  [48, 432],
  [320, 112],
  [320, 368],
  [48, 176],
];

const circle = (radius) => ({ type: "circle", radius });

function cast() {
  const players = Array.from({ length: PLAYERS }, (_, i) => ({
    id: i + 1,
    shape: circle(7),
    pos: SPAWNS[i % SPAWNS.length].map((place) => place + 16 * Math.floor(i / SPAWNS.length)),
    layer: Layer.player,
    data: { name: `bot ${i + 1}`, hp: 80 },
  }));
  const sensor = { sensor: true, mask: Layer.player };
  const sights = [5, 6, 9].map((parent) => {
    return { ...sensor, id: 100 + parent, parent, shape: circle(64), layer: Layer.sight };
  });
  const pickups = SPAWNS.map((pos, i) => {
    const shape = { type: "box", half: [5, 5] };
    return { id: 200 + i, shape, pos, angle: Math.PI / 4, layer: Layer.pickup };
  });
  return [...players, ...sights, ...pickups];
}

async function play(server) {
  for (const world of [WORLD, "lobby", "match-1"]) {
    await server.call("create", world, { history: 120 });
  }
  const level = join(root, "docs/examples/level.tmx");
  execFileSync(join(bin, "carom-cli"), ["--port", server.port, "import", WORLD, level], { env });
  await server.call("insert_many", WORLD, { bodies: cast() });
  const ids = Array.from({ length: PLAYERS }, (_, i) => i + 1);
  for (let tick = 0; tick < 150; tick++) {
    const headings = ids.map((id) => id * 2.4 + Math.sin(id + tick / 50));
    const deltas = headings.flatMap((heading) => [Math.cos(heading), Math.sin(heading)]);
    await server.call("slide_many", WORLD, { ids, deltas, mask: Layer.wall | Layer.player });
    await server.call("tick", WORLD);
  }
}

async function besiege(server) {
  const crate = (id, pos, turn) => {
    const shape = { type: "box", half: [0.5, 0.5, 0.5] };
    return { id, shape, pos, rotation: [0, turn, 0, 1], layer: keep.Layer.prop };
  };
  const bodies = [
    keep.capsule(1, [-2.5, 0.9, 3]),
    keep.capsule(2, [2.5, 4.75, -3], { data: { name: "archer", hp: 35 } }),
    keep.capsule(3, [3, 0.9, 2.5]),
    keep.capsule(4, [-4.5, 4.9, -3.5]),
    keep.capsule(5, [0.3, 0.6, 9]),
    crate(20, [5.6, 0.5, 3.8], 0.2),
    crate(21, [5.9, 0.5, 2.5], 0),
    crate(22, [5.8, 1.5, 3.1], -0.3),
    crate(23, [5.5, 4.5, -4.5], 0.1),
    {
      id: 30,
      shape: { type: "sphere", radius: 1.5 },
      pos: [0, 0.6, 6],
      sensor: true,
      layer: keep.Layer.trigger,
    },
  ];
  await server.call("create", "keep", { dims: 3, history: 120 });
  await server.call("insert_many", "keep", { bodies: [...keep.level(), ...bodies] });
  for (let tick = 0; tick < 400; tick++) await server.call("tick", "keep");
}

const server = await startServer();
const browser = await startBrowser();
const page = await browser.newPage({
  viewport: { width: 1440, height: 820 },
  deviceScaleFactor: 1.5,
});
const onPage = watchCamera(page);
const settle = () => page.waitForTimeout(2500);
const press = async (...keys) => {
  for (const key of keys) await page.locator("#canvas").press(key);
};

async function takeFlat() {
  const placeOf = async (id) => onPage(...(await server.call("get", WORLD, { id, at: 132 })).pos);
  await page.goto(`${server.url}#world=${WORLD}&tick=132`);
  await page.getByText("18 ticks back").waitFor();
  await press("ArrowRight", "ArrowRight", "ArrowRight");
  await settle();
  const [shooter, target] = [await placeOf(6), await placeOf(9)];
  await page.mouse.click(...(await placeOf(PICKED)));
  await drag(
    page,
    shooter,
    target.map((place, axis) => place + 0.25 * (place - shooter[axis])),
  );
  await settle();
  await page.screenshot({ path: join(root, "docs/viewer.png") });
}

async function takeSolid() {
  await page.goto(`${server.url}#world=keep&tick=380&body=2`);
  await page.getByText("20 ticks back").waitFor();
  await page.locator("#cut").fill("6");
  await page.getByRole("button", { name: "Shot…" }).click();
  await page.locator("#ray-text").fill('{"from": 1, "origin": [0, 0.5, 0], "to": [3.3, 5.6, -4]}');
  await page.locator("#ray-text").press("Enter");
  await press("+", "+", "+", "+");
  await page.mouse.move(560, 480);
  await settle();
  await page.screenshot({ path: join(root, "docs/viewer-3d.png") });
}

try {
  await play(server);
  await besiege(server);
  await takeFlat();
  await takeSolid();
} finally {
  await browser.close();
  await server.stop();
}
