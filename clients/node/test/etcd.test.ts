// A real cluster: etcd and three nodes.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { World } from "carom-client";
import { atEnd, folder, open, serve } from "./support.js";

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function until(holds: () => Promise<boolean>): Promise<void> {
  const deadline = performance.now() + 60_000;
  while (!(await holds().catch(() => false))) {
    assert.ok(performance.now() < deadline, `waited in vain for ${holds.toString()}`);
    await sleep(20);
  }
}

async function startEtcd(t: TestContext): Promise<string> {
  const url = `http://127.0.0.1:${await freePort()}`;
  const peer = `http://127.0.0.1:${await freePort()}`;
  const flags = {
    "data-dir": folder(t),
    "listen-client-urls": url,
    "advertise-client-urls": url,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
    "heartbeat-interval": "20",
    "election-timeout": "200",
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const etcd = spawn("etcd", args, { stdio: "ignore" });
  await once(etcd, "spawn");
  const exited = once(etcd, "exit");
  atEnd(t, () => etcd.kill("SIGKILL") && exited);
  await until(async () => (await (await fetch(`${url}/health`)).text()).includes("true"));
  return url;
}

test("worlds spread over a cluster, and tick on through a migration and a drain", async (t) => {
  const etcd = await startEtcd(t);
  const addresses: string[] = [];
  for (const name of ["a", "b", "c"]) {
    addresses.push((await serve(t, "--etcd", etcd, "--node-name", name)).address);
  }
  const client = await open(t, addresses);
  await until(async () => (await client.nodes()).length === 3);
  const worlds = await Promise.all(Array.from({ length: 6 }, (_, i) => client.create(`w${i}`)));
  const held = () => Promise.all(addresses.map((address) => client.worlds(address)));
  const before = await held();
  assert.ok(before.every((names) => names.length > 0));

  let playing = true;
  async function play(world: World): Promise<void> {
    for (let id = 0; playing || id < 3; id++) {
      const batch = world.batch({ ifTick: id });
      batch.insert({ id });
      batch.tick();
      const [, { bodies }] = await Promise.all([batch.run(), world.stats()]);
      assert.equal(bodies, id + 1);
    }
  }
  async function operate(): Promise<void> {
    const operator = await open(t, addresses[0]);
    await operator.create("copy", { from: before[2][0] });
    await operator.world(before[1][0]).migrate("a");
    assert.equal(await operator.drain(), before[0].length + 1);
  }
  await Promise.all([...worlds.map(play), operate().finally(() => (playing = false))]);

  // The client's figures are from before the drain, so it may well try the drained node.
  await Promise.all(["x", "y", "z"].map((name) => client.create(name)));
  const after = await held();
  assert.deepEqual([after[0].length, after.flat().length], [0, 10]);
});
