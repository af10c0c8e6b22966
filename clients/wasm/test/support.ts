// A real server on a free loopback port, and the packages' folders.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
export const CHECKOUT = join(PACKAGE, "../..");
const BIN = process.env.CAROM_BIN ?? join(CHECKOUT, "build/bin");

/** Resolves to its port. */
export function serve(t: TestContext): Promise<number> {
  const server = spawn(join(BIN, "carom-server"), ["--port", "0"]);
  const exited = once(server, "exit");
  t.after(async () => {
    server.kill("SIGINT");
    await exited;
  });
  let log = "";
  return new Promise((resolve, reject) => {
    server.stderr.on("data", (text: Buffer) => {
      const found = /listening on 127\.0\.0\.1:(\d+)/.exec((log += text.toString()));
      if (found) resolve(Number(found[1]));
    });
    exited.then(() => reject(new Error(`carom-server ended: ${log}`)), reject);
  });
}

/** A page's JavaScript samples, as one module. */
export function samplesOf(page: string): string {
  const blocks = readFileSync(page, "utf8").matchAll(/^`{3}js\n([^]*?)^`{3}/gm);
  return Array.from(blocks, (block) => block[1]).join("");
}

/** Numbers from `low` up to `high`, the same for each seed. */
export function randomOf(seed: number): (low: number, high: number) => number {
  return (low, high) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return low + ((high - low) * seed) / 2 ** 32;
  };
}
