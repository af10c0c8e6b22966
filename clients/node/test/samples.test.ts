// The example, the benchmark, and the docs' samples on the packed package.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { peersOf } from "../bench/peers.js";
import { Referee } from "../bench/referee.js";
import { Scene, type Answers } from "../bench/scene.js";
import { CHECKOUT, folder, PACKAGE, serve } from "./support.js";

// npm tells its scripts where their package is, which would send a nested npm back there.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(\w+_)?prefix$/i.test(name)),
);

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env, timeout: 120_000 })).stdout;
  } catch (error) {
    assert.fail(`${String(error)}\n${(error as { stdout: string }).stdout}`);
  }
}

const node = (cwd: string, ...args: string[]) => run(cwd, process.execPath, ...args);

/** A page's samples as one program, and what the comments after its `console.log`s promise. */
function samplesOf(page: string, language: string, address: string) {
  const blocks = readFileSync(page, "utf8").matchAll(
    new RegExp(`^\`{3}${language}\n([^]*?)^\`{3}`, "gm"),
  );
  const code = Array.from(blocks, (block) => block[1]).join("");
  const printed = Array.from(code.matchAll(/console\.log\(.*\); \/\/ (.*)/g), (line) => line[1]);
  assert.ok(printed.length > 0 && code.includes('connect("127.0.0.1:7733"'));
  return { code: code.replaceAll("127.0.0.1:7733", address), printed: `${printed.join("\n")}\n` };
}

test("the packed package installs elsewhere, and runs the samples of the docs", async (t) => {
  const project = folder(t);
  const { address } = await serve(t);
  const tarball = await run(
    PACKAGE,
    "npm",
    "pack",
    "--ignore-scripts",
    "--pack-destination",
    project,
  );
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  const quickly = ["--prefer-offline", "--no-audit", "--no-fund"];
  await run(project, "npm", "install", ...quickly, `./${tarball.trim()}`);

  const readme = samplesOf(join(PACKAGE, "README.md"), "js", address);
  writeFileSync(join(project, "readme.js"), readme.code);
  assert.equal(await node(project, "readme.js"), readme.printed);

  const manual = samplesOf(join(CHECKOUT, "docs/client-node.md"), "ts", address);
  writeFileSync(join(project, "manual.ts"), manual.code);
  // Reading the DOM's types, for the console alone, would double the compiler's time.
  writeFileSync(join(project, "console.d.ts"), "declare var console: {log(...a: unknown[]): void}");
  const tsc = join(PACKAGE, "node_modules/typescript/bin/tsc");
  const flags = "--strict --skipDefaultLibCheck --lib es2022 --module nodenext".split(" ");
  await node(project, tsc, ...flags, "manual.ts", "console.d.ts");
  assert.equal(await node(project, "manual.js"), manual.printed);
});

test("the shooter plays a match, in which rewinding makes shots hit", async (t) => {
  const { port } = await serve(t);
  async function play(...flags: string[]) {
    const output = await node(PACKAGE, "dist/examples/shooter.js", "--port", port, ...flags);
    return JSON.parse(output.slice(output.lastIndexOf("{"))) as Record<string, number>;
  }
  const [fair, laggy] = await Promise.all([play("--fast"), play("--fast", "--no-rewind")]);
  assert.ok(fair.kills > 5 && fair.pickups > 5 && fair.sightings > 50, JSON.stringify(fair));
  assert.ok(fair.hits / fair.shots > (1.5 * laggy.hits) / laggy.shots, JSON.stringify(laggy));
});

test("the benchmark's peers agree in every setting, and its referee sees a wrong answer", () => {
  const scene = new Scene(500, 50, 1);
  const peers = Object.values(peersOf(scene)).flat();
  const referee = new Referee(scene);
  const idsOf = (numbers: ArrayLike<number>) => Array.from(numbers, (n) => scene.ids.at(n) ?? n);
  for (let tick = 0; tick < 6; tick++) {
    const frame = scene.advance();
    const [first, ...others] = peers.map((peer) => peer.play(frame));
    const [pairs, rayHits, boxHits] = [first.pairs, first.rayHits, first.boxHits].map(idsOf);
    const right: Answers = { ...first, pairs, rayHits, boxHits };
    for (const other of others) referee.check(frame, right, other);
    const faults = [
      { pairs: pairs.slice(2) },
      { boxHits: [...boxHits].reverse() },
      { rayHits: [...rayHits].reverse() },
      { rayT: Array.from(first.rayT, (t) => t / 2) },
    ];
    for (const fault of faults) {
      assert.throws(
        () => referee.check(frame, { ...right, ...fault }, first),
        /Carom and the peer/,
      );
    }
  }
});
