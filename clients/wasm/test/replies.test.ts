// The same requests go to a server and to an engine, and the replies must be the same bytes.
import { decode, encode } from "@msgpack/msgpack";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { load } from "carom-wasm";
import { CHECKOUT, randomOf, serve } from "./support.js";

type Call = [method: string, args?: object];
const times = <T>(count: number, make: (i: number) => T) =>
  Array.from({ length: count }, (_, i) => make(i));

function* script(dims: number): Generator<Call> {
  const random = randomOf(dims);
  const vec = (reach: number) => times(dims, (axis) => random(-reach, reach) / (axis + 1));
  const all = (value: number) => times(dims, () => value);
  const up = times(dims, (axis) => Number(axis === 1));
  const turn = () => (dims === 2 ? { angle: random(-4, 4) } : { rotation: [...vec(1), 1] });
  const ball = { type: "circle", radius: 0.5 };
  const capsule = { type: "capsule", a: all(0), b: up, radius: 0.4 };
  const box = { type: "box", half: all(0.6) };
  const heights = times(64, () => random(0, 2));
  const scenery = [
    { type: "tiles", size: all(4), cell: all(2), cells: times(4 ** dims, (i) => (i % 3) & 1) },
    ...(dims === 2
      ? ["polygon", "chain"].map((type) => ({ type, points: times(7, () => vec(6)) }))
      : [
          { type: "hull", points: times(12, () => vec(4)) },
          { type: "cylinder", a: vec(3), b: vec(3), radius: 1 },
          { type: "mesh", vertices: times(9, () => vec(9)), indices: times(9, (i) => i) },
          { type: "heightfield", size: [8, 8], cell: [2, 2], heights },
        ]),
  ];
  const ids = times(12, (i) => 100 + i);
  const movers = ids.map((id) => ({ id, pos: vec(12), shape: [ball, capsule, box][id % 3] }));
  const fixed = times(20, (id) => ({ id, pos: vec(20), shape: scenery[id % scenery.length] }));

  yield ["create", { dims, history: 8 }];
  yield ["insert_many", { bodies: [...fixed.map((b) => ({ ...b, ...turn() })), ...movers] }];
  for (let tick = 0; tick < 60; tick++) {
    const at = Math.max(0, tick - random(0, 4));
    const region = [all(-6), all(random(0, 9))];
    const vecs = (reach: number) => ids.map(() => vec(reach));
    const walk = { up, step_height: 0.3, snap: 0.3 };
    yield ["insert", { id: 50, pos: vec(9), shape: box, fast: true, ttl: 3, replace: true }];
    yield ["move", { id: 50, pos: vec(9), ...turn() }];
    yield ["move_many", { ids: [1, 2], pos: [vec(20), vec(20)] }];
    yield ["update", { id: 3, data: { tick }, ...turn() }];
    yield ["push", { id: 50, pos: vec(9), up }];
    yield ["slide", { id: 100, velocity: vec(60), dt: 1 / 60, ...walk }];
    yield ["slide_many", { ids, deltas: vecs(1), detail: true, ...walk }];
    yield ["set_tiles", { id: 0, parts: [tick % 16], values: [tick % 2] }];
    yield ["get_tiles", { id: 0 }];
    yield ["batch", { ops: [["pairs"], ["contacts"], ["get", { id: 999 }]] }];
    yield ["tick"];
    yield* ["pairs", "contacts", "touching"].map((method): Call => [method]);
    yield ["events", { since: tick }];
    yield ["get", { id: tick % 20, at }];
    yield ["get_many", { ids, at }];
    yield ["query", { box: region, sort: true, limit: 2 ** 32 + 1 }];
    yield ["query_many", { boxes: region.flat() }];
    yield ["query_parts", { of: 0, box: [all(-30), all(30)] }];
    yield ["raycast", { origin: vec(20), to: vec(20), mode: "all", at }];
    yield ["raycast_many", { origins: vecs(20), dirs: vecs(1), detail: true }];
    yield ["sweep", { shape: capsule, pos: vec(20), delta: vec(30), at }];
    yield ["sweep_many", { ids, deltas: vecs(9) }];
    yield ["overlaps", { shape: box, pos: vec(9), ...turn() }];
    yield ["nearest", { point: vec(20), k: 3 }];
    yield ["visible", { eyes: ids, sight: 1, range: 30 }];
    if (dims === 2) yield ["hittest", { point: vec(9), tolerance: 2 }];
    if (dims === 2) yield ["select", { box: region }];
  }
  yield ["insert", { id: 60, shape: { type: "circle", radius: -1.5e-7 } }];
  yield ["raycast", { origin: vec(1), dir: all(1e30) }];
  yield ["no_such_method"];
  yield* [["list"], ["remove", { id: 4 }], ["remove_many", { ids }]] as Call[];
  yield* [["dump", { history: true }], ["dump_chunk"], ["clear"], ["drop"]] as Call[];
}

/** They describe the host, need other nodes, or are tested with a server's dump. */
const UNCOMPARED = ["stats", "restore", "restore_chunk", "migrate"];

test("an engine's replies are the server's, byte for byte", async (t) => {
  const engine = await load();
  const calls = [...script(2), ...script(3)];
  const requests = calls.map(([method, args = {}], id) => encode([0, id, method, ["w", args]]));
  const socket = connect(await serve(t), "127.0.0.1").end(Buffer.concat(requests));
  const sent = Buffer.concat((await socket.toArray()) as Buffer[]);

  const answered = new Set(UNCOMPARED);
  const refusals = new Map<string, unknown>();
  let at = 0;
  requests.forEach((request, id) => {
    const [method] = calls[id];
    const reply = Buffer.from(engine.request(request));
    const theirs = sent.subarray(at, (at += reply.length));
    assert.equal(reply.toString("hex"), theirs.toString("hex"), `request ${id}, ${method}`);
    const [, , error] = decode(reply) as unknown[];
    if (error === null) answered.add(method);
    else refusals.set(method, error);
  });
  assert.equal(at, sent.length);

  const schema = JSON.parse(readFileSync(join(CHECKOUT, "docs/schema.json"), "utf8")) as {
    methods: { name: string; on_world: boolean; between_nodes?: boolean }[];
  };
  const missed = schema.methods
    .filter((method) => method.on_world && !method.between_nodes && !answered.has(method.name))
    .map(({ name }) => [name, refusals.get(name)]);
  assert.ok(answered.size > 30);
  assert.deepEqual(missed, [], "the script must have a call that succeeds for each method");
});
