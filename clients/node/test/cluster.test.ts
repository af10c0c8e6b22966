// Lists of nodes, played by scripted servers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, type NodeInfo } from "carom-client";
import { mock, open, Refusal, type Asked } from "./support.js";

const idsOf = (asked: Asked[]) => asked.map(({ args }) => args.id);

test("moved is followed in order, and remembered", async (t) => {
  const owner = await mock(t, ({ args }) => args.id);
  const other = await mock(t, () => new Refusal("moved", owner.address));
  const world = (await open(t, other.address)).world("w");
  const ids = Array.from({ length: 200 }, (_, id) => id);
  const removed: Promise<number>[] = [];
  for (const id of ids) {
    removed.push(world.remove(id));
    if (id % 10 === 0) await new Promise(setImmediate);
  }
  assert.deepEqual(await Promise.all(removed), ids);
  assert.deepEqual(idsOf(owner.asked), ids);
  const misdirected = other.asked.length;
  await world.remove(0);
  assert.equal(other.asked.length, misdirected);
});

test("unavailable is retried with one call, while other worlds go on", async (t) => {
  let refusals = 6;
  const server = await mock(t, ({ world }) =>
    world === "w" && refusals-- > 0 ? new Refusal("unavailable") : 1,
  );
  const client = await open(t, server.address);
  const calls = [1, 2, 3].map((id) => client.world("w").remove(id));
  await Promise.all([...calls, client.world("other").remove(9)]);
  assert.deepEqual(idsOf(server.asked), [1, 2, 3, 9, 1, 1, 1, 1, 2, 3]);
});

test("nodes that are down or cannot serve are passed over", async (t) => {
  const [down, dying] = [await mock(t, () => 0), await mock(t, () => "pong")];
  const fenced = await mock(t, () => new Refusal("unavailable"));
  const well = await mock(t, () => 7);
  down.stop();
  const client = await open(t, [down, dying, fenced, well].map(({ address }) => address).join());
  assert.equal(await client.ping(), "pong");
  dying.stop();
  assert.equal(await client.world("w").stats().then(Boolean), true);
  assert.equal(await client.world("w").remove(1), 7);
  await assert.rejects(connect([down.address, dying.address]), { code: "unreachable" });
});

test("new worlds spread over the light nodes, and a copy goes to its template", async (t) => {
  const nodes: NodeInfo[] = [];
  const script = ({ method }: Asked) => (method === "nodes" ? nodes : true);
  const servers = await Promise.all([0, 1, 2, 3].map(() => mock(t, script)));
  servers.forEach(({ address }, i) => {
    const load = [100, 2, 2, 0][i];
    nodes.push({ name: `n${i}`, address, worlds: load, load, draining: i === 3 });
  });
  const client = await open(t, [servers[0].address, servers[1].address]);
  const worlds = Array.from({ length: 6 }, (_, i) => client.world(`w${i}`));
  await Promise.all(worlds.flatMap((world) => [world.create(), world.remove(1)]));
  const got = (wanted: string) =>
    servers.map(({ asked }) => asked.filter(({ method }) => method === wanted).length);
  assert.deepEqual([got("create"), got("remove")], Array(2).fill([0, 3, 3, 0]));
  assert.deepEqual(got("nodes"), [1, 0, 0, 0]);
  await client.create("copy", { from: servers[2].asked[0].world });
  assert.deepEqual(got("create"), [0, 3, 4, 0]);
});

test("drain goes only to the node named", async (t) => {
  let refusals = 1;
  const first = await mock(t, () => 0);
  const second = await mock(t, () => (refusals-- > 0 ? new Refusal("unavailable") : 5));
  const client = await open(t, [first.address, second.address]);
  await assert.rejects(client.drain(), TypeError);
  assert.equal(await client.drain(second.address), 5);
  assert.equal(first.asked.length, 0);
});
