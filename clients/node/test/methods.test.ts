// Every method, against the real server.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { NONE, shapes, type Body, type Vec2 } from "carom-client";
import { CHECKOUT, served } from "./support.js";

const u32 = (...values: number[]) => Uint32Array.from(values);
const f32 = (...values: number[]) => Float32Array.from(values);
const ball = (id: number, pos: Vec2): Body => ({ id, pos, shape: { type: "circle", radius: 1 } });

/** Two balls that overlap, and a wall from x = 9 to 11. */
async function scene(t: TestContext) {
  const world = await (await served(t)).create("w", { history: 8 });
  const wall: Body = { id: 3, pos: [10, 0], shape: { type: "box", half: [1, 5] }, static: true };
  assert.equal(await world.insertMany([ball(1, [0, 0]), ball(2, [1.5, 0]), wall]), 3);
  return world;
}

test("each method of the schema has its call", async (t) => {
  const client = await served(t);
  const { methods } = JSON.parse(readFileSync(join(CHECKOUT, "docs/schema.json"), "utf8")) as {
    methods: { name: string; on_world?: boolean; between_nodes?: boolean }[];
  };
  assert.ok(methods.length > 40);
  for (const method of methods.filter(({ between_nodes }) => !between_nodes)) {
    const name = method.name.replace(/_(.)/g, (_, next: string) => next.toUpperCase());
    assert.ok(name in (method.on_world ? client.world("w") : client), name);
  }
});

test("the server and its worlds", async (t) => {
  const client = await served(t, "--node-name", "north");
  assert.equal(await client.ping(), "pong");
  assert.equal((await client.hello()).node, "north");
  const world = await client.create("wörld", { index: "quadtree", maxDepth: 6, idleTtl: 600 });
  await world.insert(ball(1, [0, 0]));
  assert.equal(await world.create({ ifMissing: true }), false);
  await assert.rejects(world.create(), { name: "CaromError", code: "exists" });
  const copy = await client.create("copy", { from: world.name });
  const { bodies, index } = await copy.stats();
  assert.deepEqual([bodies, index], [1, "quadtree"]);
  const { oldestTick, idleTtl } = await world.stats();
  assert.deepEqual([oldestTick, idleTtl], [0, 600]);
  assert.deepEqual(await client.worlds(), ["copy", "wörld"]);
  assert.equal((await client.info()).worlds, 2);
  assert.equal((await client.nodes())[0].name, "north");
  await assert.rejects(world.migrate("nowhere"), { name: "CaromError", outcomeUnknown: false });
  assert.equal(await world.clear(), 1);
  await world.drop();
  await assert.rejects(world.stats(), { code: "unknown_world" });
});

test("bodies", async (t) => {
  const world = await scene(t);
  const data = { snake_case: 1, maxT: [Uint8Array.of(1, 2)], pos: "text" };
  await world.insert({ id: 4, parent: 3, pos: [1, 1], oneWay: [0, 1], strokeWidth: 2, data });
  const body = await world.get(4);
  await world.list({ limit: 3 }); // overwrites the buffer that the data came in
  assert.deepEqual(
    [body.worldPos, body.oneWay, body.strokeWidth, body.data],
    [[11, 1], [0, 1], 2, data],
  );
  await world.update(4, { parent: false, oneWay: false });
  assert.equal((await world.get(4)).parent, undefined);
  await world.insert(ball(4, [7, 7]), { replace: true });
  await world.move(1, { pos: [2, 3], angle: 0.5, teleport: true });
  assert.equal(await world.moveMany(u32(2, 9), { pos: f32(4, 5, 0, 0), skipMissing: true }), 1);
  assert.deepEqual(await world.getMany([1, 2, 9]), {
    pos: f32(2, 3, 4, 5, NaN, NaN),
    angles: f32(0.5, 0, NaN),
  });
  assert.deepEqual((await world.list({ from: 4 }))[0].worldPos, [7, 7]);
  assert.equal(await world.remove(4), 1);
  assert.equal(await world.removeMany([1, 2, 9], { skipMissing: true }), 2);
  await assert.rejects(world.get(1), { code: "unknown_id" });
});

test("queries", async (t) => {
  const world = await scene(t);
  const wallHit = { id: 3, t: 4, point: [9, 0], normal: [-1, 0] };
  assert.deepEqual(await world.query({ point: [1, 0], sort: true }), [1, 2]);
  assert.deepEqual(await world.query({ point: [1, 0], exclude: u32(1) }), [2]);
  assert.deepEqual(await world.queryMany({ circles: f32(10, 0, 1, 50, 50, 1) }), {
    counts: u32(1, 0),
    ids: u32(3),
  });
  assert.deepEqual(await world.raycast({ origin: [5, 0], dir: [1, 0] }), wallHit);
  assert.equal(await world.raycast({ origin: [5, 0], dir: [1, 0], maxT: 1 }), null);
  assert.equal((await world.raycast({ origin: [-5, 0], to: [20, 0], mode: "all" })).length, 3);
  assert.deepEqual(await world.raycastMany({ origins: f32(5, 0, 5, 0), dirs: [1, 0, 0, 1] }), {
    ids: u32(3, NONE),
    t: f32(4, 0),
    normals: f32(-1, 0, 0, 0),
  });
  assert.deepEqual(await world.nearest({ point: [8, 0], k: 3, maxDistance: 2 }), [
    { id: 3, distance: 1, point: [9, 0] },
  ]);
  assert.equal((await world.sweep({ id: 2, delta: [20, 0], exclude: [1] }))?.id, 3);
  assert.deepEqual(await world.overlaps({ id: 1 }), [{ id: 2, normal: [-1, 0], depth: 0.5 }]);
  assert.deepEqual(await world.hittest({ point: [9, -5], vertices: true, pixelSize: 2 }), {
    id: 3,
    type: "vertex",
    worldPoint: [9, -5],
    localPoint: [-1, -5],
    vertexIndex: 0,
  });
  assert.equal(await world.hittest({ point: [50, 50] }), null);
  assert.deepEqual((await world.hittest({ point: [1, 0], all: true }))[1].localPoint, [1, 0]);
});

test("pairs, movement and ticks", async (t) => {
  const world = await scene(t);
  assert.deepEqual(await world.pairs(), u32(1, 2));
  assert.deepEqual((await world.contacts()).depths, f32(0.5));
  const none = { end: u32(), crossed: u32(), crossedT: f32(), expired: u32() };
  const first = await world.tick();
  assert.deepEqual(first, { tick: 1, begin: u32(1, 2), ...none });
  assert.deepEqual(await world.touching(2), { tick: 1, pairs: u32(1, 2) });
  const slid = await world.slide(2, { delta: [20, 0], up: [0, 1], maxSlope: 1, stepHeight: 0.1 });
  assert.deepEqual(slid.hits, [{ id: 3, normal: [-1, 0] }]);
  const { pos, ground } = await world.slideMany(u32(1), { deltas: f32(0, 4) });
  assert.deepEqual([pos, ground], [f32(0, 4), u32(NONE)]);
  const second = await world.tick();
  assert.deepEqual(await world.events(0), [first, second]);
  assert.deepEqual((await world.get(1, { at: 1.5 })).pos, [0, 2]);
});

test("a 3D world with a mesh", async (t) => {
  const world = await (await served(t)).create("w", { dims: 3 });
  const vertices = f32(0, 0, 0, 4, 0, 0, 0, 4, 0);
  const shape = { type: "mesh", vertices, indices: u32(0, 1, 2) } as const;
  await world.insert({ id: 1, shape, rotation: f32(0, 0, 0, 1) });
  assert.deepEqual((await world.get(1)).shape, shape);
  assert.deepEqual((await world.getMany([1])).rotations, f32(0, 0, 0, 1));
  assert.equal((await world.raycast({ origin: [1, 1, 5], dir: [0, 0, -1] }))?.part, 0);
  await world.insert({ id: 2, shape: shapes.like(1), enabled: false });
  assert.deepEqual((await world.get(2)).shape, shape);
  assert.deepEqual((await world.get(2, { shapes: false })).shape, { type: "mesh" });
  // @ts-expect-error: a 3D body has no angle
  await assert.rejects(world.move(1, { angle: 1 }), { code: "bad_args" });
  // @ts-expect-error: a vec has three numbers here
  await assert.rejects(world.query({ point: [1, 1] }), { code: "bad_args" });
  // @ts-expect-error: one probe at a time
  await assert.rejects(world.query({ point: [1, 1, 1], id: 1 }), { code: "bad_args" });
});

test("builders make shapes from arrays and typed arrays", async (t) => {
  const client = await served(t);
  const flat = await client.create("flat");
  const holes = [Float64Array.of(1, 1, 2, 1, 1, 2)];
  await flat.insert({ id: 1, shape: shapes.polygon(f32(0, 0, 9, 0, 0, 9), { holes }) });
  assert.deepEqual(await flat.query({ point: [1.2, 1.2] }), []);
  assert.deepEqual(await flat.query({ point: [3, 3] }), [1]);

  const space = await client.create("space", { dims: 3 });
  await space.insert({ id: 1, shape: shapes.hull([f32(1, 2, 3), [4, 5, 6]]), scale: [1, -1, 2] });
  const hull = await space.get(1);
  assert.deepEqual(
    [hull.scale, hull.box?.[0]],
    [
      [1, -1, 2],
      [1, -5, 6],
    ],
  );
  assert.deepEqual(
    await space.query({ shape: shapes.cylinder([1, -2, 0], f32(1, -2, 9), 1) }),
    [1],
  );
});

test("tiles are built from typed arrays, edited and read", async (t) => {
  const world = await (await served(t)).create("tiles");
  const palette = [{ shape: shapes.polygon(f32(-1, -1, 1, -1, 1, 1)), oneWay: [0, 1] as Vec2 }];
  const cells = Uint8Array.of(0, 1, 2, 0);
  await world.insert({ id: 1, shape: shapes.tiles([2, 2], [2, 2], { cells, palette }) });
  assert.equal(await world.setTiles(1, { parts: [0], values: Uint16Array.of(300) }), 1);
  assert.equal(await world.setTiles(1, { min: [1, 1], size: [1, 1], value: 4 }), 1);
  assert.deepEqual(await world.getTiles(1), u32(300, 1, 2, 4));

  const { shape } = await world.get(1);
  assert.ok(shape?.type === "tiles");
  assert.deepEqual(shape.palette?.[0]?.oneWay, [0, 1]);
  await assert.rejects(world.update(1, { shape }), { code: "bad_args" });
});

test("typed arrays stand for their numbers, never for their bytes", async (t) => {
  const world = await scene(t);
  await world.moveMany(u32(9, 1, 2).subarray(1), { pos: Float64Array.of(1, 2, 3, 4) });
  await world.move(3, { pos: f32(0, 20, 21).subarray(1) });
  assert.deepEqual((await world.getMany([1, 2, 3])).pos, f32(1, 2, 3, 4, 20, 21));
  assert.deepEqual(await world.query({ box: [f32(19, 19), Float64Array.of(22, 22)] }), [3]);
  assert.deepEqual((await world.getMany(Uint16Array.of(1, 2))).pos, f32(1, 2, 3, 4));
  await assert.rejects(world.getMany(Int32Array.of(-2) as never), { code: "bad_args" });
});

test("arguments are read during the call", async (t) => {
  const world = await scene(t);
  const pos = f32(5, 5);
  const batch = world.batch();
  const moved = world.moveMany([1], { pos });
  batch.moveMany([2], { pos: pos.fill(6) });
  pos.fill(7);
  await Promise.all([moved, batch.run()]);
  assert.deepEqual((await world.getMany([1, 2])).pos, f32(5, 5, 6, 6));
});

test("what cannot be encoded fails only its call", async (t) => {
  const world = await scene(t);
  await assert.rejects(world.insert({ id: 9, data: () => 1 }), { name: "TypeError" });
  await assert.rejects(world.insert({ id: 9, data: { tags: new Set([1]) } }), /a Map or a Set/);
  const keys = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`key${i}`, i]));
  await assert.rejects(world.getMany(u32(1), keys), { code: "bad_args", message: /key0/ });
  assert.equal((await world.stats()).bodies, 3);
});

test("a batch hands each op its own outcome", async (t) => {
  const world = await scene(t);
  const batch = world.batch();
  const [pairs, missing, tick] = [batch.pairs(), batch.get(9), batch.tick()];
  assert.throws(() => pairs.value, /await the batch/);
  const running = batch.run();
  assert.throws(() => batch.tick(), /is running/);
  await assert.rejects(running, { code: "unknown_id" });
  assert.deepEqual([pairs.value, pairs.error, tick.value.tick], [u32(1, 2), undefined, 1]);
  assert.throws(() => missing.value, { code: "unknown_id" });
  assert.deepEqual(await batch.runSettled(), [missing.error]);
  assert.equal(tick.value.tick, 2);
  await world.batch().run();
});

test("a batch stops on an error, or runs only at its tick", async (t) => {
  const world = await scene(t);
  const stopping = world.batch({ stopOnError: true });
  stopping.remove(9);
  const skipped = stopping.tick();
  assert.equal((await stopping.runSettled()).length, 1);
  assert.equal(skipped.error?.code, "not_run");

  const guarded = world.batch({ ifTick: 0 });
  const tick = guarded.tick();
  await guarded.run();
  await assert.rejects(guarded.runSettled(), { code: "conflict" });
  assert.equal(tick.error?.code, "conflict");
});

test("what stands in place of an object is told what belongs there", async (t) => {
  const world = await scene(t);
  const pair = [1, 2] as never;
  const message = "move: expected an object such as { pos: [x, y] }, got an array";
  await assert.rejects(world.move(1, pair), { name: "TypeError", message });
  assert.throws(() => world.batch().move(1, pair), { name: "TypeError", message });
  await assert.rejects(world.slide(1, pair), /such as { delta/);
  await assert.rejects(world.moveMany([1], new Float32Array(2) as never), /such as { pos/);
  await assert.rejects(world.hittest(pair), /such as { point/);
  await assert.rejects(world.get(1, 3 as never), /such as { at: tick }, got a number/);
  await assert.rejects(world.insert({ id: 9 }, true as never), /of options, got a boolean/);
  await assert.rejects(world.create(3 as never), /such as { dims/);
});

test("an infinite limit is none", async (t) => {
  const world = await (await served(t)).create("far");
  await world.insert({ id: 1, shape: { type: "circle", radius: 1 }, pos: [900, 0] });
  const ray = { origin: [0, 0], dir: [1, 0] } as const;
  assert.equal((await world.raycast({ ...ray, maxT: Infinity }))?.id, 1);
  const hits = await world.raycastMany({ origins: [0, 0], dirs: [1, 0], maxT: Infinity });
  assert.deepEqual(hits.ids, u32(1));
  assert.equal((await world.nearest({ point: [0, 0], maxDistance: Infinity })).length, 1);
  await assert.rejects(world.raycast({ ...ray, maxT: -Infinity }), { code: "bad_args" });
});

test("a DataView is a column's bytes, and no vec", async (t) => {
  const world = await scene(t);
  const ids = new DataView(u32(9, 2, 1).buffer, 4);
  assert.equal(await world.moveMany(ids, { pos: new DataView(f32(1, 2, 3, 4).buffer) }), 2);
  assert.deepEqual((await world.getMany([1, 2])).pos, f32(3, 4, 1, 2));
  await assert.rejects(world.move(1, { pos: ids as never }), /move: a DataView can only be/);
});

test("a batch takes more ops after a run, whatever was encoded in between", async (t) => {
  const world = await scene(t);
  const batch = world.batch();
  const ticks = [batch.tick()];
  await batch.run();
  const many = batch.getMany(new Uint32Array(300_000).fill(2));
  for (let i = 0; i < 20; i++) ticks.push(batch.tick());
  await batch.run();
  assert.deepEqual([ticks[0].value.tick, ticks[20].value.tick], [2, 22]);
  assert.equal(many.value.pos.length, 600_000);
});
