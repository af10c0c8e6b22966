import { decode, encode } from "@msgpack/msgpack";
import assert from "node:assert/strict";
import { test } from "node:test";
import { CaromError as ClientError } from "carom-client";
import { CaromError, load, NONE, shapes, type Body, type World } from "carom-wasm";

function fill(world: World, count: number): void {
  const body = (_: unknown, id: number): Body => ({
    id,
    pos: [3 * id, 0],
    shape: shapes.circle(1),
  });
  world.insertMany(Array.from({ length: count }, body));
}

test("calls return their results, which keep their own memory", async () => {
  const engine = await load();
  const world = engine.create("w");
  fill(world, 2);
  const data = { bytes: Uint8Array.of(1, 2), account: 2n ** 63n + 1n };
  world.update(1, { data });
  const rays = world.raycastMany({ origins: [9, 0, 9, 9], dirs: [-1, 0, -1, 0] });
  const body = world.get(1);
  fill(engine.create("grows the memory"), 50_000);
  assert.deepEqual([rays.ids, body.data], [Uint32Array.of(1, NONE), data]);
  assert.deepEqual(engine.worlds(), ["grows the memory", "w"]);
  assert.deepEqual([world.clear(), world.create({ ifMissing: true })], [2, false]);
  assert.deepEqual([engine.ping(), engine.hello().server], ["pong", "carom"]);
  assert.deepEqual((await load()).worlds(), []);
});

test("errors are the client's, and leave the engine working", async () => {
  const engine = await load();
  const world = engine.create("w", { dims: 3 });
  for (const type of [CaromError, ClientError]) assert.throws(() => world.get(1), type);
  assert.ok(!(new Error("other") instanceof CaromError));
  assert.throws(() => engine.world("none").tick(), { code: "unknown_world" });
  assert.throws(() => engine.create("kept", { durable: true }), { code: "bad_args" });
  assert.throws(() => world.insert([] as never), TypeError);
  assert.throws(() => world.restore("level.dump" as never), /expected a Uint8Array/);
  assert.throws(() => engine.world("bad").restore(new Uint8Array(99)), { code: "bad_args" });
  assert.throws(() => world.removeMany(new Uint32Array(17 << 20)), { code: "too_large" });
  assert.equal(world.tick().tick, 1);
});

test("a batch runs at once, and again", async () => {
  const world = (await load()).create("w");
  const batch = world.batch({ stopOnError: true });
  const [tick, ghost, skipped] = [batch.tick(), batch.get(0), batch.pairs()];
  assert.throws(() => batch.run(), { code: "unknown_id" });
  assert.deepEqual([tick.value.tick, skipped.error?.code], [1, "not_run"]);
  fill(world, 1);
  assert.deepEqual(batch.runSettled(), []);
  assert.deepEqual([tick.value.tick, ghost.value.id, skipped.error], [2, 0, undefined]);

  const late = world.batch({ ifTick: 0 });
  const never = late.tick();
  assert.throws(() => late.runSettled(), { code: "conflict" });
  assert.equal(never.error?.code, "conflict");
});

test("dropping a world returns its memory", async () => {
  const engine = await load();
  const playMatch = () => {
    const world = engine.create("w", { history: 4 });
    fill(world, 20_000);
    world.tick();
    assert.ok(engine.info().memory > 1e6);
    world.drop();
    return engine.info().memory;
  };
  const empty = playMatch();
  assert.ok(empty < 1e4);
  for (let match = 0; match < 5; match++) assert.equal(playMatch(), empty);
});

test("a dump of several pieces is restored whole", async () => {
  const engine = await load();
  const world = engine.create("w");
  const data = new Uint8Array(1000).fill(7);
  world.insertMany(Array.from({ length: 10_000 }, (_, id) => ({ id, data })));
  const dump = world.dump();
  assert.ok(dump.length > 8 << 20);
  engine.world("copy").restore(dump.slice().buffer);
  assert.ok(Buffer.from(dump).equals(engine.world("copy").dump()));
});

test("bytes that are no request get the protocol's error", async () => {
  const engine = await load();
  const ping = encode([0, 7, "ping", []]);
  for (const bytes of [Uint8Array.of(0xc1), ping.subarray(0, 5), encode("ping")]) {
    assert.match(JSON.stringify(decode(engine.request(bytes))), /"code":"bad_request"/);
  }
  assert.equal(engine.request(encode([2, "ping", []])).length, 0);
  assert.deepEqual(decode(engine.request(ping)), [1, 7, null, "pong"]);
});
