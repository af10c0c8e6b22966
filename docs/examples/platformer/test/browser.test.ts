// The whole game in Chromium. Keys are held until something happens, never for a time.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { HEIGHT, WIDTH } from "../src/level.js";

type Game = typeof import("../src/client.js");

async function addressIn(output: NodeJS.ReadableStream): Promise<string> {
  for await (const line of createInterface(output)) {
    if (line.startsWith("Play at ")) return line.slice("Play at ".length);
  }
  throw new Error("the game did not start");
}

test("with 100 ms of delay, a lone player is never corrected", { timeout: 240_000 }, async (t) => {
  const server = spawn(process.execPath, ["dist/server.js", "--delay", "100"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(server, "exit");
  t.after(() => {
    server.kill();
    return ended;
  });
  const address = await addressIn(server.stdout);
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 752 } });
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error)).setDefaultTimeout(60_000);
  await page.goto(address);
  const game = await page.evaluateHandle<Game>('import("./client.js")');

  async function hold(keys: string[], until: (game: Game) => boolean): Promise<void> {
    for (const key of keys) await page.keyboard.down(key);
    await page.waitForFunction(until, game);
    for (const key of keys) await page.keyboard.up(key);
  }
  async function aimAt(x: number, y: number): Promise<void> {
    const box = await page.locator("canvas").boundingBox();
    assert.ok(box);
    await page.mouse.move(box.x + (box.width * x) / WIDTH, box.y + (box.height * y) / HEIGHT);
  }
  /** Once the server has answered every input so far. */
  async function corrections(): Promise<number> {
    const last = await game.evaluate((g) => g.predictor.pending.at(-1)?.input.number ?? 0);
    const isAnswered = ([g, n]: readonly [Game, number]) => g.snapshots.some((s) => s.played >= n);
    await page.waitForFunction(isAnswered, [game, last] as const);
    return game.evaluate((g) => g.predictor.corrections);
  }

  // All of this is in the first cave, which no bat or lift enters.
  await hold([], (g) => g.predictor.miner.ground !== null);
  await page.keyboard.press("w");
  await hold([], ({ predictor: { miner } }) => miner.ground !== null && miner.pos[1] < 18);
  await hold(["s"], (g) => g.predictor.miner.pos[1] > 19.5);
  await hold(["a"], (g) => g.predictor.miner.pos[0] < 2.31);
  await hold(["d", "w", "s"], (g) => g.predictor.miner.pos[0] > 11.6);
  await hold(["s"], (g) => g.predictor.miner.pos[1] > 19.5);
  // The miner walks into the hole before the server has heard of it, and then aims backward.
  await aimAt(12.2, 19.55);
  await hold(["d", "e"], (g) => g.predictor.miner.pos[0] > 12.5);
  await hold(["a"], (g) => g.predictor.miner.pos[0] < 11);
  await page.mouse.down();
  await hold(["a", "w"], (g) => g.snapshots.some(({ shots }) => shots.length > 0));
  await page.mouse.up();
  await hold([], (g) => g.snapshots.some(({ played }) => played >= 400));
  assert.equal(await corrections(), 0);
  // The delay is real: 100 ms is six steps.
  await hold([], (g) => g.predictor.pending.length >= 5);
  await page.screenshot({ path: "../../../build/screenshots/game.png" });

  // A wall that only the browser has must be noticed, and the server's word must stand.
  await hold(["d", "s"], (g) => g.predictor.miner.pos[0] > 11.6);
  await game.evaluate(({ predictor }) => {
    predictor.world.insert({ id: 9, pos: [8, 16], shape: { type: "box", half: [0.05, 6] } });
  });
  await hold(["a", "s"], (g) => g.predictor.miner.pos[0] < 7);
  assert.ok((await corrections()) > 0);
  assert.deepEqual(errors, []);
});
