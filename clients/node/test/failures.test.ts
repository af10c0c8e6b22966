// Lost connections, timeouts and odd replies, from scripted servers.
import { decode, encode, ExtData } from "@msgpack/msgpack";
import assert from "node:assert/strict";
import { Socket } from "node:net";
import { test } from "node:test";
import { connect } from "carom-client";
import { Deadlines, Expiring } from "../src/deadlines.js";
import { Inbox } from "../src/inbox.js";
import { plain } from "../src/results.js";
import { stopClock, until } from "./clock.js";
import { HANG_UP, mock, open, Refusal, serve, SILENCE } from "./support.js";

test("messages are found wherever the bytes are cut", async () => {
  const lengths = [0, 1, 2, 4, 8, 16, 20, 200, 300, 70_000];
  const messages = [
    encode([null, true, false, 1, -1, 200, -100, 6e4, -3e4, 4e9, -2e9, 2 ** 40, -(2 ** 40), 0.5]),
    encode(0.5, { forceFloat32: true }),
    ...lengths.flatMap((length) => [
      encode(["x".repeat(length), new Uint8Array(length), new ExtData(1, new Uint8Array(length))]),
      encode([new Array(length).fill(1), Object.fromEntries(new Array(length).fill(1).entries())]),
    ]),
  ];
  const stream = Buffer.concat(messages);
  for (const step of [1, 701, 100_000]) {
    const taken: unknown[] = [];
    const inbox = new Inbox((message) => taken.push(plain(message)));
    for (let at = 0; at < stream.length; at += step) {
      inbox.received(stream.copy(inbox.room(), 0, at, at + step));
      if (step > 1 || at < 3000) await Promise.resolve();
    }
    inbox.end();
    await inbox.drained;
    assert.deepEqual(
      taken,
      messages.map((message) => decode(message)),
    );
  }
});

test("the calls of one turn leave in one write", async (t) => {
  const server = await mock(t, ({ method }) => (method === "batch" ? [[null, 1]] : 1));
  const world = (await open(t, server.address)).world("w");
  const writes = t.mock.method(Socket.prototype, "write");
  const first = world.remove(0);
  await Promise.resolve();
  const batches = Array.from({ length: 500 }, (_, id) => {
    const batch = world.batch();
    batch.remove(id);
    return batch.run();
  });
  await Promise.all([first, world.remove(1), ...batches]);
  const ours = writes.mock.calls.filter((call) => !server.sockets.has(call.this as Socket));
  assert.equal(ours.filter((call) => (call.this as Socket).localPort).length, 1);
});

test("a silent server times out, and the next call gets a new connection", async (t) => {
  const server = await mock(t, ({ method }) => (method === "ping" ? "pong" : SILENCE));
  const clock = stopClock(t);
  const client = await open(t, server.address, { timeout: 1000 });
  await Promise.all([
    assert.rejects(client.world("w").get(1), { code: "timeout", outcomeUnknown: false }),
    assert.rejects(client.world("w").tick(), { outcomeUnknown: true }),
    until(() => server.asked.length === 2).then(clock.skip),
  ]);
  assert.equal(await client.ping(), "pong");
  assert.equal(server.sockets.size, 2);
});

test("the HTTP port is named as a cause of silence", async (t) => {
  const { httpPort } = await serve(t, "--http-port", "0");
  await assert.rejects(connect(`127.0.0.1:${httpPort}`, { timeout: 200 }), /not its --http-port/);
});

test("replies that make no sense", async (t) => {
  const server = await mock(t, ({ method, id, socket }) => {
    if (method === "pairs") return new Uint8Array(3);
    if (method === "clear") return new Refusal("storage");
    socket.write(method === "tick" ? "HTTP/1.1 400" : encode([1, id + 1, null, 1]));
    return SILENCE;
  });
  const world = (await open(t, server.address)).world("w");
  await assert.rejects(world.pairs(), { code: "bad_reply", outcomeUnknown: false });
  await assert.rejects(world.clear(), { code: "storage", outcomeUnknown: true });
  assert.equal(server.sockets.size, 1);
  await assert.rejects(world.tick(), { code: "bad_reply", outcomeUnknown: true });
  await assert.rejects(world.remove(1), { code: "bad_reply", outcomeUnknown: true });
});

test("a dump or a restore that is cut off starts again", async (t) => {
  const started = new Set<Socket>();
  let cuts = 0;
  const server = await mock(t, ({ method, args, socket }) => {
    if (!args.offset) started.add(socket);
    else if (!started.has(socket)) return new Refusal("bad_args");
    else if (cuts-- > 0) return HANG_UP;
    if (method === "restore_chunk") return args.offset === 8 << 20;
    return { size: 2, chunk: Uint8Array.of(args.offset ? 9 : started.size) };
  });
  const world = (await open(t, server.address)).world("w");
  cuts = 1;
  assert.deepEqual(await world.dump(), Uint8Array.of(2, 9));
  cuts = 1;
  await world.restore(new Uint8Array(9 << 20));
  const offsets = server.asked.slice(5).map(({ args }) => Number(args.offset) >> 20);
  assert.deepEqual(offsets, [0, 4, 4, 0, 4, 8]);
});

test("each call times out by its own deadline", (t) => {
  const clock = stopClock(t);
  const expired: number[] = [];
  const deadlines = new Deadlines(1000);
  const [first, second, third] = [1, 2, 3].map(
    (name) =>
      new (class extends Expiring {
        expire = () => expired.push(name, performance.now());
      })(),
  );
  deadlines.add(first);
  setTimeout(() => [second, third].forEach((item) => deadlines.add(item)), 400);
  clock.skip();
  deadlines.remove(second);
  clock.skip();
  clock.skip();
  assert.deepEqual(expired, [1, 1001, 3, 1401]);
});

test("an answer counts though the server hangs up right after it", async (t) => {
  const column = new Uint32Array(3 << 20).fill(7);
  const server = await mock(t, ({ id, socket }) => {
    socket.end(encode([1, id, null, column]));
    return SILENCE;
  });
  const world = (await open(t, server.address)).world("w");
  assert.deepEqual(await world.pairs(), column);
  assert.equal(server.asked.length, 1);
});

test("keys of any type in another client's data leave the reply readable", async (t) => {
  // { nil: 1, 2 ** 64 - 1: 2, ["__proto__"]: 3, { toString: 0 }: 4 }
  const data = Buffer.concat([
    Buffer.from("84c001cfffffffffffffffff02", "hex"),
    ...[["__proto__"], 3, { toString: 0 }, 4].map((value) => encode(value)),
  ]);
  const server = await mock(t, ({ id, socket }) => {
    socket.write(Buffer.concat([encode([1, id, null, { data: null }]).subarray(0, -1), data]));
    return SILENCE;
  });
  const body = await (await open(t, server.address)).world("w").get(1);
  const keys = ["null", "18446744073709551615", '["__proto__"]', '{"toString":0}'];
  assert.deepEqual(Object.keys(body.data as object), keys);
});
