// Real servers and scripted ones, on free loopback ports. Each ends with its test.
import { decodeMultiStream, encode } from "@msgpack/msgpack";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type AddressInfo, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { connect, type Client, type ConnectOptions } from "carom-client";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
export const CHECKOUT = join(PACKAGE, "../..");
const BIN = process.env.CAROM_BIN ?? join(CHECKOUT, "build/bin");

const cleanups = new WeakMap<TestContext, (() => unknown)[]>();

/** Unlike `t.after`, undoes things in reverse: a client before its server, and that before its folder. */
export function atEnd(t: TestContext, cleanup: () => unknown): void {
  const list = cleanups.get(t) ?? [];
  if (list.unshift(cleanup) > 1) return;
  cleanups.set(t, list);
  t.after(async () => {
    for (const undo of list) await undo();
  });
}

export function folder(t: TestContext): string {
  const path = mkdtempSync(join(tmpdir(), "carom-node-"));
  atEnd(t, () => rmSync(path, { recursive: true }));
  return path;
}

export async function serve(t: TestContext, ...flags: string[]) {
  const server = spawn(join(BIN, "carom-server"), ["--port", "0", ...flags]);
  const exited = once(server, "exit");
  const stop = async () => {
    server.kill();
    await exited;
  };
  atEnd(t, stop);
  let log = "";
  const port = await new Promise<string>((resolve, reject) => {
    server.stderr.on("data", (text: Buffer) => {
      const found = /listening on 127\.0\.0\.1:(\d+)/.exec((log += text.toString()));
      if (found) resolve(found[1]);
    });
    exited.then(() => reject(new Error(`carom-server ended: ${log}`)), reject);
  });
  return { address: `127.0.0.1:${port}`, port, httpPort: /http on \S+:(\d+)/.exec(log)?.[1], stop };
}

export async function open(
  t: TestContext,
  address: string | string[],
  options?: ConnectOptions,
): Promise<Client> {
  const client = await connect(address, { timeout: 60_000, ...options });
  atEnd(t, () => client.close());
  return client;
}

export async function served(t: TestContext, ...flags: string[]): Promise<Client> {
  return open(t, (await serve(t, ...flags)).address);
}

export interface Asked {
  id: number;
  method: string;
  world: string;
  args: Record<string, unknown>;
  socket: Socket;
}

/** What a script may return in place of a result. */
export const HANG_UP = Symbol("hang up");
export const SILENCE = Symbol("silence");
export class Refusal {
  readonly message = "refused";
  constructor(
    readonly code: string,
    readonly address?: string,
  ) {}
}

/** A server that greets, and answers all else as `script` says. `asked` lists those requests. */
export async function mock(t: TestContext, script: (asked: Asked) => unknown) {
  const asked: Asked[] = [];
  const sockets = new Set<Socket>();
  async function answer(socket: Socket) {
    for await (const message of decodeMultiStream(socket)) {
      const [, id, method, params] = message as [0, number, string, unknown[]];
      const request = { id, method, world: params[0], args: params.at(-1), socket } as Asked;
      if (method !== "hello") asked.push(request);
      const result = method === "hello" ? {} : await script(request);
      if (result === HANG_UP) return;
      if (result instanceof Refusal) socket.write(encode([1, id, result, null]));
      else if (result !== SILENCE) socket.write(encode([1, id, null, result]));
    }
  }
  const server = createServer({ noDelay: true }, (socket) => {
    const end = () => socket.destroy();
    sockets.add(socket.on("error", end));
    answer(socket).then(end, end);
  });
  const stop = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  atEnd(t, stop);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, asked, sockets, stop };
}
