// Connecting, pipelining and transfers, against the real server.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect, type Body, type World } from "carom-client";
import { folder, open, serve, served } from "./support.js";

async function fill(world: World, count: number, step: number): Promise<void> {
  for (let first = 0; first < count; first += step) {
    const bodies = Array.from({ length: step }, (_, i): Body => {
      return { id: first + i, pos: [3 * (first + i), 0], shape: { type: "circle", radius: 1 } };
    });
    await world.insertMany(bodies);
  }
}

test("pipelined calls run in the order made", async (t) => {
  const world = (await served(t)).world("w");
  const created = world.create();
  const ticks = await Promise.all(Array.from({ length: 5000 }, () => world.tick()));
  assert.ok((await created) && ticks.every(({ tick }, index) => tick === index + 1));
});

test("large replies arrive whole, and results keep their own memory", async (t) => {
  const world = await (await served(t)).create("w");
  await fill(world, 4000, 4000);
  const ids = Uint32Array.from({ length: 1_000_000 }, (_, i) => i % 4000);
  const [few, many, listed] = await Promise.all([
    world.getMany([1]),
    world.getMany(ids),
    world.list({ limit: 4000 }),
  ]);
  assert.deepEqual(few.pos, Float32Array.of(3, 0));
  assert.ok(ids.every((id, i) => many.pos[2 * i] === 3 * id));
  assert.ok(listed.length === 4000 && listed.every(({ id, pos }) => pos[0] === 3 * id));
});

test("tokens", async (t) => {
  const [full, reading] = [join(folder(t), "full"), join(folder(t), "reading")];
  writeFileSync(full, "full-secret-0123456789\n");
  writeFileSync(reading, "reading-secret-0123456789\n");
  const { address } = await serve(t, "--token-file", full, "--read-token-file", reading);
  await assert.rejects(connect(address), { code: "unauthorized" });
  await assert.rejects(connect(address, { token: "wrong" }), { code: "unauthorized" });
  const writer = await open(t, address, { token: "full-secret-0123456789" });
  assert.equal((await writer.hello()).server, "carom");
  await fill(await writer.create("w"), 500, 500);
  const world = (await open(t, address, { token: "reading-secret-0123456789" })).world("w");
  assert.equal((await world.stats()).bodies, 500);
  await assert.rejects(world.tick(), { code: "unauthorized" });
});

test("a Unix socket", async (t) => {
  const path = join(folder(t), "carom.sock");
  await serve(t, "--unix", path);
  assert.equal(await (await open(t, `unix:${path}`)).ping(), "pong");
});

test("bad options are named", async () => {
  for (const address of ["", "a:b", "a:0", "a:65536", "::1", "tcp://a", "unix:", "a,"]) {
    await assert.rejects(connect(address), { name: "TypeError", message: /an address must be/ });
  }
  await assert.rejects(connect([]), TypeError);
  for (const timeout of [0, -1, NaN, 2 ** 31]) {
    await assert.rejects(connect("unix:/nowhere", { timeout }), RangeError);
  }
});

test("a restarted server is found again", async (t) => {
  const flags = ["--unix", join(folder(t), "carom.sock")];
  const server = await serve(t, ...flags);
  const client = await open(t, `unix:${flags[1]}`);
  await client.create("w");
  await server.stop();
  const worlds = client.worlds();
  await serve(t, ...flags);
  assert.deepEqual(await worlds, []);
});

test("a request past the limit fails, and later ones go on", async (t) => {
  const world = await (await served(t, "--max-message", "16K")).create("w");
  await assert.rejects(world.removeMany(new Uint32Array(5000)), { code: "too_large" });
  assert.equal((await world.tick()).tick, 1);
  // A reply past the limit leaves the connection open.
  await assert.rejects(world.getMany(new Uint32Array(3000)), { code: "too_large" });
  assert.equal((await world.tick()).tick, 2);
});

test("dumps and restores larger than a message, several at once", async (t) => {
  const client = await served(t, "--max-message", "16K");
  const worlds = [await client.create("a"), await client.create("b")];
  await Promise.all([fill(worlds[0], 3000, 100), fill(worlds[1], 2000, 100)]);
  const dumps = await Promise.all(worlds.map((world) => world.dump()));
  assert.ok(dumps.every((dump) => dump.length > 2 * 16384));
  const copies = [client.world("c"), client.world("d")];
  await Promise.all(copies.map((copy, i) => copy.restore(dumps[i])));
  assert.deepEqual(await Promise.all(copies.map((copy) => copy.dump())), dumps);
  await assert.rejects(copies[0].restore(dumps[0]), { code: "exists" });
  await assert.rejects(client.world("e").restore(dumps[0].subarray(1)), { code: "bad_args" });
  await assert.rejects(client.world("e").restore(new Uint8Array()), { code: "bad_args" });
});

test("a dump carries history when asked, and durability unless told", async (t) => {
  const data = folder(t);
  const client = await served(t, "--data-dir", data);
  const world = await client.create("w", { durable: true, history: 4 });
  await world.tick();
  const copies = [client.world("same"), client.world("plain")];
  await copies[0].restore(await world.dump({ history: true }));
  await copies[1].restore(await world.dump(), { durable: false });
  const [same, plain] = await Promise.all(copies.map((copy) => copy.stats()));
  assert.deepEqual([same.durable, same.oldestTick], [true, 1]);
  assert.deepEqual([plain.durable, plain.oldestTick], [false, 0]);
  for (const each of [world, ...copies]) await each.drop();
});

test("a restore whose first piece is far past the limit still finds a size", async (t) => {
  const world = await (await served(t)).create("w");
  await fill(world, 100_000, 10_000);
  const copy = (await served(t, "--max-message", "256K")).world("w");
  await copy.restore(await world.dump());
  assert.equal((await copy.stats()).bodies, 100_000);
});

test("closing lets the calls under way finish", async (t) => {
  const client = await served(t);
  const world = await client.create("w");
  const [tick, dump] = [world.tick(), world.dump()];
  client.flush();
  await client.close();
  assert.ok((await tick).tick === 1 && (await dump).length > 0);
  await assert.rejects(world.tick(), { code: "closed" });
  await assert.rejects(client.ping(), { code: "closed" });
});
