import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import { Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import express from "express";
import { startCarom } from "./carom.js";
import { TEMPLATE } from "./level.js";
import { MineRoom } from "./room.js";

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { host: text, port: text, delay: text } });
const { host = "127.0.0.1", port = "0", delay } = values;
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());

const carom = await startCarom();
const dump = await carom.world(TEMPLATE).dump();

const app = express().use(express.static("public"), express.static("dist/public"));
app.get("/level.dump", (_, response) => void response.send(Buffer.from(dump)));
const server = createServer(app);
const transport = new WebSocketTransport({ server });
const game = new Server({ transport, greet: false, gracefullyShutdown: false });
game.define("mine", MineRoom, { carom });
if (delay) game.simulateLatency(Number(delay));
await game.listen(Number(port), host);
console.log(`Play at http://${host}:${(server.address() as AddressInfo).port}/`);
