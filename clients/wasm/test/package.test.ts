// The tarball, installed outside the checkout: the README's sample in Node, a page and a worker.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { PACKAGE, samplesOf } from "./support.js";

// npm tells its scripts where their package is, which would send a nested npm back there.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(\w+_)?prefix$/i.test(name)),
);

const run = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

const PAGE = `<script type="module">
  await import("./game.js");
  new Worker(new URL("./game.js", import.meta.url), { type: "module" });
</script>`;

async function printedInBrowser(root: string, count: number): Promise<string[]> {
  writeFileSync(join(root, "index.html"), PAGE);
  const common = { root, configFile: false, logLevel: "error" } as const;
  await build({ ...common, build: { target: "es2022" }, worker: { format: "es" } });
  const site = await preview({ ...common, preview: { host: "127.0.0.1", port: 0 } });
  try {
    const executablePath = env.CHROMIUM ?? run(root, "sh", "-c", "command -v chromium").trim();
    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
    const page = await browser.newPage();
    const lines: string[] = [];
    return await new Promise<string[]>((resolve, reject) => {
      page.on("pageerror", reject).on("console", (line) => {
        if (line.type() === "log" && lines.push(line.text()) === count) resolve(lines);
      });
      page.goto(site.resolvedUrls?.local[0] ?? "").catch(reject);
    }).finally(() => browser.close());
  } finally {
    await site.close();
  }
}

test("the tarball is small, and works elsewhere", { timeout: 300_000 }, async (t) => {
  const project = mkdtempSync(join(tmpdir(), "carom-wasm-"));
  t.after(() => rmSync(project, { recursive: true }));
  const tarball = run(PACKAGE, "npm", "pack", "--silent", "--pack-destination", project).trim();
  const { size } = statSync(join(project, tarball));
  t.diagnostic(`the tarball has ${size} bytes`);
  assert.ok(size <= 350_000, `the tarball has ${size} bytes`);
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", `./${tarball}`);

  const code = samplesOf(join(PACKAGE, "README.md"));
  const printed = Array.from(code.matchAll(/console\.log\(.*\); \/\/ (.*)/g), (line) => line[1]);
  writeFileSync(join(project, "game.js"), code);
  assert.equal(run(project, process.execPath, "game.js"), `${printed.join("\n")}\n`);
  assert.deepEqual(await printedInBrowser(project, 2 * printed.length), [...printed, ...printed]);
});
