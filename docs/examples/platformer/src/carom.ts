import { execFileSync, spawn } from "node:child_process";
import { Socket } from "node:net";
import { createInterface } from "node:readline";
import { connect, type Client } from "carom-client";
import { BAT, CRYSTAL, TEMPLATE, UP } from "./level.js";

const ball = { shape: { type: "circle", radius: 0.4 }, sensor: true };
const RULES = {
  Plank: { one_way: UP },
  Lift: { one_way: UP },
  Crystal: { ...ball, layer: CRYSTAL },
  Bat: { ...ball, layer: BAT, static: false },
  Spawn: {},
};

/** Starts a server that ends with this process, and imports the level into its template world. */
export async function startCarom(): Promise<Client> {
  const port = await startServer();
  const carom = await connect(`127.0.0.1:${port}`);
  // Half a second of history, which is as far back as a shot can reach.
  await carom.create(TEMPLATE, { history: 30 });
  const command = ["--port", port, "import", TEMPLATE, "mine.tmx", "--tiles", "--scale", "0.0625"];
  for (const [name, keys] of Object.entries(RULES)) {
    command.push("--rule", `class:${name}=${JSON.stringify(keys)}`);
  }
  execFileSync("carom-cli", command);
  return carom;
}

/** Resolves to the free port that the server took. */
function startServer(): Promise<string> {
  const server = spawn("carom-server", ["--port", "0"], { stdio: ["ignore", "ignore", "pipe"] });
  process.on("exit", () => server.kill());
  // The connection to it is what keeps this process alive.
  server.unref();
  return new Promise((resolve, reject) => {
    server.on("error", reject);
    createInterface(server.stderr).on("line", (line) => {
      console.error(line);
      const port = /listening.*:(\d+)/.exec(line)?.[1];
      if (!port) return;
      if (server.stderr instanceof Socket) server.stderr.unref();
      resolve(port);
    });
  });
}
