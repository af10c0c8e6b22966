// A body's `data` comes back as it was given.
import { ExtData } from "@msgpack/msgpack";
import assert from "node:assert/strict";
import { test } from "node:test";
import { served } from "./support.js";

test("integers of 64 bits are kept, as numbers where those are exact", async (t) => {
  const world = await (await served(t)).create("w");
  const big = [2n ** 64n - 1n, -(2n ** 63n), 2n ** 53n + 1n, -(2n ** 53n)];
  await world.insert({ id: 1, data: [...big, 5n, 2n ** 53n - 1n, 2 ** 40, 2 ** 60] });
  assert.deepEqual((await world.get(1)).data, [...big, 5, 2 ** 53 - 1, 2 ** 40, 2 ** 60]);
  await assert.rejects(world.update(1, { data: 2n ** 64n }), /update: \d+ does not fit in 64 bits/);
  await assert.rejects(world.remove(1n as never), TypeError);
});

test("__proto__ is a key like any other", async (t) => {
  const world = await (await served(t)).create("w");
  const data: unknown = JSON.parse('{"__proto__": {"admin": true, "__proto__": [1]}, "a_b": 1}');
  await world.insertMany([{ id: 1, data }, { id: 2 }]);
  const [listed] = await world.list();
  assert.deepEqual([listed.data, (await world.get(1)).data], [data, data]);
  assert.equal(Object.getPrototypeOf(listed.data), Object.prototype);
});

test("an ArrayBuffer stands for its bytes", async (t) => {
  const world = await (await served(t)).create("w");
  const bytes = Uint8Array.of(1, 2, 3);
  await world.insert({ id: 1, data: { skin: bytes.buffer } });
  assert.deepEqual((await world.get(1)).data, { skin: bytes });
});

test("an extension of the timestamps' type that is none leaves its body readable", async (t) => {
  const world = await (await served(t)).create("w");
  const data = new ExtData(-1, Uint8Array.of(1, 2, 3));
  await world.insert({ id: 1, data });
  assert.deepEqual((await world.list())[0].data, data);
});

test("a getter in the arguments may make a call of its own", async (t) => {
  const world = await (await served(t)).create("w");
  let inner: Promise<number> | undefined;
  await world.insert({
    id: 1,
    get data() {
      inner = world.insert({ id: 2, data: "inner" });
      return "outer";
    },
  });
  const bodies = await world.list();
  assert.deepEqual([await inner, ...bodies.map(({ data }) => data)], [1, "outer", "inner"]);
});

test("values at the edge of each format come back", async (t) => {
  const world = await (await served(t)).create("w");
  const edges = [0, 5, 7, 8, 15, 16, 31, 32, 52].flatMap((bits) => [2 ** bits - 1, 2 ** bits]);
  const sizes = edges.filter((size) => size <= 128).concat(15, 16);
  const values = [
    ...edges.flatMap((edge) => [edge, -edge - 1, edge + 0.5]),
    ...[null, true, false, NaN, Infinity, "é", "\u0141😀", new Date(1e12)],
    ...sizes.flatMap((size) => [
      "x".repeat(size),
      new Uint8Array(size).fill(7),
      new Array(size).fill(1),
      Object.fromEntries(new Array(size).fill(1).entries()),
      new ExtData(3, new Uint8Array(size)),
    ]),
  ];
  for (const [id, data] of values.entries()) {
    await world.insert({ id, data: [data] });
    assert.deepEqual((await world.get(id)).data, [data]);
  }
});
