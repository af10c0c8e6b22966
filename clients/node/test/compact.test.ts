// A batch asks for compact results, and a lone call does not. The caller must see no difference.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Body, Vec } from "carom-client";
import { served } from "./support.js";

for (const dims of [2, 3] as const) {
  test(`in ${dims}D, an op's result is the same as a call's`, async (t) => {
    const vec = (x: number, y: number, z = 0) => [x, y, z].slice(0, dims) as Vec;
    const box = (id: number, pos: Vec, half: Vec) => ({ id, pos, shape: { type: "box", half } });
    const floor = { type: "tiles", size: vec(8, 1, 1), cell: vec(1, 1, 1) };
    const bodies = [
      { id: 10, pos: vec(-4, -2, -0.5), shape: { ...floor, cells: new Array(8).fill(1) } },
      box(4e9, vec(3, 0), vec(0.5, 3, 3)),
      box(1, vec(0, 0), vec(0.4, 0.4, 0.4)),
      box(2, vec(2.5, 2), vec(0.4, 0.4, 0.4)),
    ] as Body<Vec>[];
    const client = await served(t);
    const [alone, batched] = [client.world<Vec>("alone"), client.world<Vec>("batched")];
    for (const world of [alone, batched]) {
      await world.create({ dims });
      await world.insertMany(bodies);
    }

    const up = vec(0, 1);
    const steps = [
      ["slide", 1, { delta: vec(0.1, 0) }],
      ["slide", 1, { delta: vec(5, -2), up }],
      ["slide", 1, { velocity: vec(-2, -1, 0.1), dt: 0.5, up }],
      ["slide", 2, { velocity: vec(0, 1), dt: 0.1 }],
      ["raycast", { origin: vec(-2.5, 0), dir: vec(0, -1) }],
      ["raycast", { origin: vec(-9, 1), dir: vec(1, 0) }],
      ["raycast", { origin: vec(-9, 1), dir: vec(1, 0), mode: "all" }],
      ["raycast", { origin: vec(-9, 1), dir: up }],
      ["tick"],
      ["tick"],
    ] as const;
    const ask = (target: object, [name, ...args]: (typeof steps)[number]) =>
      (target as Record<string, (...args: unknown[]) => unknown>)[name](...args);
    const expected = await Promise.all(steps.map((step) => ask(alone, step)));
    const batch = batched.batch();
    const ops = steps.map((step) => ask(batch, step) as { value: unknown });
    await batch.run();
    assert.deepEqual(
      ops.map(({ value }) => value),
      expected,
    );
    for (const key of ["ground", "part", "material", "velocity", "pushedBy"]) {
      assert.ok(JSON.stringify(expected).includes(`"${key}"`), `no result has ${key}`);
    }
  });
}
