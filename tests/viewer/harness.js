// A carom-server of the test's own, a bare client for it, and a headless browser.
import { decodeMultiStream, encode } from "@msgpack/msgpack";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const bin = process.env.CAROM_BIN ?? join(root, "build/bin");

/** Only a failing test waits this long. */
export const DEADLINE_MS = 60_000;

/** The developer's own settings for Carom stay out. */
export const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("CAROM_")),
);

function portsOf(child) {
  let log = "";
  return new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("exit", () => reject(new Error(`carom-server exited:\n${log}`)));
    child.stderr.on("data", (text) => {
      log += text;
      const [rpc, http] = [/listening on \S+:(\d+)\D/.exec(log), /http on \S+:(\d+)\D/.exec(log)];
      if (rpc && http) resolve([Number(rpc[1]), Number(http[1])]);
    });
  });
}

export async function startServer(...flags) {
  const child = spawn(join(bin, "carom-server"), ["--port", "0", "--http-port", "0", ...flags], {
    env,
  });
  const exited = once(child, "exit");
  const [port, httpPort] = await portsOf(child);
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  const replies = decodeMultiStream(socket);
  return {
    port,
    signal: (name) => child.kill(name),
    url: `http://127.0.0.1:${httpPort}/`,
    async call(method, ...params) {
      socket.write(encode([0, 1, method, params], { useBigInt64: true }));
      const [, , error, result] = (await replies.next()).value;
      if (error) throw new Error(`${error.code}: ${error.message}`);
      return result;
    },
    /** What carom-cli prints. */
    cli(method, world, args) {
      const words = ["--port", port, method, world, JSON.stringify(args)];
      return execFileSync(join(bin, "carom-cli"), words, { env, stdio: "pipe" }).toString();
    },
    async stop() {
      socket.destroy();
      child.kill();
      child.kill("SIGCONT");
      const [status] = await exited;
      if (status !== 0) throw new Error(`carom-server exited ${status}`);
    },
  };
}

/** CHROMIUM names another build of it, or of Chrome. */
export function startBrowser() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--enable-unsafe-swiftshader"],
  });
}

/** Where points of a 2D world are on the page, going by the last frame that the page asked for. */
export function watchCamera(page) {
  let query;
  page.on("request", (request) => {
    const url = new URL(request.url());
    if (url.pathname === "/viewer/frame") query = url.searchParams;
  });
  return async (u, v) => {
    const box = await page.locator("#canvas").boundingBox();
    const along = (place, least, size) =>
      (place - query.get(least)) / query.get("pixel") - query.get(size) / 2;
    return [
      box.x + box.width / 2 + along(u, "left", "width"),
      box.y + box.height / 2 + along(v, "top", "height"),
    ];
  };
}

export async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 2 });
  await page.mouse.up();
}
