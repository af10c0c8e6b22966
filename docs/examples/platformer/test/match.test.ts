// The match without a network or a clock, so that every run is the same.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Vec2 } from "carom-client";
import { startCarom } from "../src/carom.js";
import { AIR, GROUND, WIDTH } from "../src/level.js";
import { Match } from "../src/match.js";
import { type Input, newMiner, type Snapshot } from "../src/rules.js";

const IDLE = { stick: 0, jump: false, drop: false, dig: false, shoot: false, seen: 0 };
const carom = await startCarom();
after(() => carom.close());

async function start(name: string, pos: Vec2) {
  const match = await Match.create(carom, name);
  const snapshots: Snapshot[] = [];
  const player = match.join((snapshot) => snapshots.push(snapshot));
  player.miner = newMiner(pos);
  async function play(ticks: number, input: Partial<Input> = {}): Promise<Snapshot> {
    for (let i = 0; i < ticks; i++) {
      player.inputs.push({ ...IDLE, aim: [1, 0], number: player.played + 1, ...input });
      await match.tick();
    }
    return snapshots[snapshots.length - 1];
  }
  return { match, snapshots, play };
}

function assertStandsAt({ miner }: Snapshot, y: number): void {
  assert.ok(Math.abs(miner.pos[1] + 0.45 - y) < 0.01, `at ${miner.pos[1]}, not on ${y}`);
}

test("a plank is jumped through, stood on and dropped from", async () => {
  const { play } = await start("plank", [4.5, 19.5]);
  assertStandsAt(await play(10), 20);
  await play(1, { jump: true });
  assertStandsAt(await play(60), 18);
  await play(1, { drop: true });
  assertStandsAt(await play(60), 20);
});

test("a lift carries its rider to the top and back", async () => {
  const { play } = await start("lift", [16, 19]);
  assertStandsAt(await play(360), 7);
  assertStandsAt(await play(360), 19.75);
});

test("digging reaches a buried crystal, and a late player hears of it", async () => {
  const { match, play } = await start("dig", [31.5, 6.5]);
  const { crystals } = await play(120, { dig: true, aim: [0, 1] });
  assert.equal(crystals.length, match.level.crystals.length - 1);
  const cell = 31 + 11 * WIDTH;
  assert.equal((await match.world.getTiles(GROUND))[cell], AIR);
  const dug: number[] = [];
  match.join((snapshot) => dug.push(...snapshot.dug));
  await play(1);
  assert.ok(dug.includes(cell));
});

test("a shot at where a bat was hits only in the tick that the player saw", async () => {
  const { match, snapshots, play } = await start("shot", [21.5, 11.5]);
  const { id } = match.level.bats[0];
  const { miner } = await play(35);
  const bat = snapshots[19].inSight.find((other) => other.id === id);
  assert.ok(bat);
  const angle = Math.atan2(bat.pos[1] - miner.pos[1], bat.pos[0] - miner.pos[0]);
  const aim: Vec2 = [Math.cos(angle), Math.sin(angle)];
  assert.equal((await play(1, { shoot: true, aim, seen: 35 })).shots[0].hit, false);
  await play(12);
  assert.equal((await play(1, { shoot: true, aim, seen: 20 })).shots[0].hit, true);
  assert.ok((await play(1)).inSight.every((other) => other.id !== id));
});

test("a player is not told of those behind rock", async () => {
  const { match, play } = await start("sight", [8, 19.5]);
  const friend = match.join(() => undefined);
  assert.deepEqual(
    (await play(2)).inSight.map(({ id }) => id),
    [friend.id],
  );
  friend.miner = newMiner([19.5, 19.5]);
  friend.inputs.push({ ...IDLE, aim: [1, 0], number: 1 });
  assert.deepEqual((await play(2)).inSight, []);
});

test("a bat sends a miner back to the start", async () => {
  const { match, play } = await start("bat", [20, 9.5]);
  assert.equal((await play(5)).miner.pos[0], match.level.spawn[0]);
});
