// Takes docs/viewer.png: a moment of a made-up match on the demo level. Run it with
// `npm run screenshot` after `./dev test viewer`.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { bin, drag, env, root, startBrowser, startServer, watchCamera } from "./harness.js";

const WORLD = "courtyard";
const PLAYERS = 14;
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
  for (const world of [WORLD, "lobby", "match-1", "match-2"]) {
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

const server = await startServer();
const browser = await startBrowser();
try {
  await play(server);
  const page = await browser.newPage({ viewport: { width: 1440, height: 760 } });
  const onPage = watchCamera(page);
  const placeOf = async (id) => onPage(...(await server.call("get", WORLD, { id, at: 132 })).pos);
  await page.goto(`${server.url}#world=${WORLD}`);
  await page.getByText("120 ticks kept").waitFor();
  await page.locator("#scrub").fill("-18");
  await page.locator("canvas").press("ArrowRight");
  await page.locator("canvas").press("ArrowRight");
  await page.waitForTimeout(1000);
  const [shooter, target] = [await placeOf(6), await placeOf(9)];
  await page.mouse.click(...target);
  await drag(
    page,
    shooter,
    target.map((place, axis) => place + 0.25 * (place - shooter[axis])),
  );
  await page.waitForTimeout(1000);
  await page.screenshot({ path: join(root, "docs/viewer.png") });
} finally {
  await browser.close();
  await server.stop();
}
