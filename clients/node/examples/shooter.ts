// An authoritative top-down shooter with bots. One batch a tick does movement, lag-compensated
// shots, pickups and areas of interest.
//
//   npm run shooter -- [--host H] [--port P] [--ticks N] [--fast] [--no-rewind]
//
// It loads the level with carom-cli, from the folder $CAROM_BIN or else the checkout's build/bin.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { connect, type Body, type Vec2 } from "carom-client";

const { values: flags } = parseArgs({
  options: {
    host: { type: "string", default: "127.0.0.1" },
    port: { type: "string", default: "7733" },
    ticks: { type: "string", default: "1800" },
    fast: { type: "boolean" }, // do not wait for the clock
    "no-rewind": { type: "boolean" }, // to see what lag compensation is worth
  },
});
const inCheckout = (path: string) => fileURLToPath(new URL(`../../../../${path}`, import.meta.url));
const LEVEL = inCheckout("docs/examples/level.tmx");
const CLI = `${process.env.CAROM_BIN ?? inCheckout("build/bin")}/carom-cli`;

const [WALL, PLAYER, PICKUP, SIGHT] = [1, 2, 4, 8]; // layers
const [FIRST_SIGHT, FIRST_PICKUP] = [100, 200]; // ids; those of the players start at 0
const [SPEED, RANGE, HEALTH, AMMO] = [120, 150, 3, 8]; // the speed is in pixels a second
const [HISTORY, RELOAD, RESTOCK] = [16, 20, 300]; // in ticks
const TICK_MS = 1000 / 60;

/** What a player is told after a tick: only what is in their area of interest. */
interface Snapshot {
  tick: number;
  places: Map<number, Vec2>;
}

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const angleTo = (from: Vec2, to: Vec2) => Math.atan2(to[1] - from[1], to[0] - from[0]);
const along = (angle: number, far: number): Vec2 => [far * Math.cos(angle), far * Math.sin(angle)];

const spawns = Array.from(
  readFileSync(LEVEL, "utf8").matchAll(/name="spawn" x="(\d+)" y="(\d+)"/g),
  (match): Vec2 => [Number(match[1]), Number(match[2])],
);
const players = spawns.map((pos, id) => ({
  id,
  pos,
  heading: random() * 2 * Math.PI,
  health: HEALTH,
  ammo: AMMO,
  readyAt: 0,
  kills: 0,
  lag: 4 + id, // in ticks
  interest: new Set<number>(),
  snapshots: [] as Snapshot[], // on their way to the player
}));
type Player = (typeof players)[number];
const pickups = spawns.map(([x, y], index) => ({
  id: FIRST_PICKUP + index,
  pos: [x, y + (y < 240 ? 24 : -24)] as Vec2,
  backAt: 0,
}));
const totals = { shots: 0, hits: 0, kills: 0, pickups: 0, sightings: 0 };

/** A bot stands in for a remote player, so it acts on a snapshot that is `lag` ticks old. */
function think(bot: Player, tick: number): { aim: number; seenAt: number } | undefined {
  bot.heading += (random() - 0.5) * 0.2;
  const seen = bot.snapshots.length > bot.lag ? bot.snapshots.shift() : undefined;
  if (!seen) return undefined;
  for (const [id, place] of seen.places) {
    if (id >= FIRST_PICKUP) {
      if (bot.ammo < 3 && random() < 0.1) bot.heading = angleTo(bot.pos, place);
    } else if (bot.ammo > 0 && tick >= bot.readyAt) {
      return { aim: angleTo(bot.pos, place), seenAt: seen.tick };
    }
  }
  return undefined;
}

function bodiesOf({ id, pos }: Player): Body[] {
  const sight = { type: "circle", radius: RANGE - 30 } as const;
  return [
    { id, pos, shape: { type: "circle", radius: 6 }, layer: PLAYER },
    // A sensor that rides on the player is its area of interest. The margin stops flicker.
    {
      id: FIRST_SIGHT + id,
      parent: id,
      shape: sight,
      sensor: true,
      margin: 16,
      layer: SIGHT,
      mask: PLAYER | PICKUP,
    },
  ];
}

const client = await connect(`${flags.host}:${flags.port}`, { token: process.env.CAROM_TOKEN });
const world = await client.create(`shooter-${process.pid}`, { history: HISTORY, idleTtl: 60 });
execFileSync(CLI, ["--host", flags.host, "--port", flags.port, "import", world.name, LEVEL]);
await world.insertMany([
  ...players.flatMap(bodiesOf),
  ...pickups.map(({ id, pos }): Body => {
    return { id, pos, shape: { type: "box", half: [5, 5] }, sensor: true, layer: PICKUP };
  }),
]);

const ids = Uint32Array.from(players, (player) => player.id);
const velocities = new Float32Array(2 * players.length);

async function play(tick: number): Promise<void> {
  const batch = world.batch();
  for (const player of players.filter(({ health }) => health <= 0)) {
    const pos = spawns[Math.floor(random() * spawns.length)];
    Object.assign(player, { pos, health: HEALTH, ammo: AMMO });
    batch.move(player.id, { pos, teleport: true });
  }
  for (const { id, backAt } of pickups) {
    if (backAt === tick - 1 + RESTOCK) batch.update(id, { enabled: false });
    if (backAt === tick) batch.update(id, { enabled: true });
  }
  const shots = players.flatMap((player) => {
    const shot = think(player, tick);
    velocities.set(along(player.heading, SPEED), 2 * player.id);
    if (!shot) return [];
    player.ammo--;
    player.readyAt = tick + RELOAD;
    // The ray meets the others where the shooter saw them. `clamp` caps how far back that can be.
    const ray = batch.raycast({
      origin: player.pos,
      dir: along(shot.aim, 1),
      maxT: RANGE,
      mask: WALL | PLAYER,
      exclude: [player.id],
      ...(flags["no-rewind"] ? {} : { at: shot.seenAt, clamp: true }),
    });
    return [{ player, ray }];
  });
  const moves = batch.slideMany(ids, { velocities, dt: TICK_MS / 1000 });
  const events = batch.tick();
  await batch.run();

  const { pos, hits, normals } = moves.value;
  for (const player of players) player.pos = [pos[2 * player.id], pos[2 * player.id + 1]];
  for (let i = 0; i < hits.length; i += 2) {
    players[hits[i]].heading = Math.atan2(normals[i + 1], normals[i]) + (random() - 0.5) * 2.5;
  }
  for (const { player, ray } of shots) shoot(player, ray.value?.id, tick);
  const { begin, end } = events.value;
  for (let i = 0; i < end.length; i += 2) touch(end[i], end[i + 1], false, tick);
  for (let i = 0; i < begin.length; i += 2) touch(begin[i], begin[i + 1], true, tick);
  for (const { interest, snapshots } of players) {
    const thing = (id: number) => (id < FIRST_SIGHT ? players[id] : pickups[id - FIRST_PICKUP]);
    snapshots.push({ tick, places: new Map(Array.from(interest, (id) => [id, thing(id).pos])) });
  }
}

function shoot(shooter: Player, struck: number | undefined, tick: number): void {
  totals.shots++;
  const victim = players.find(({ id, health }) => id === struck && health > 0);
  if (!victim) return;
  totals.hits++;
  if (--victim.health > 0) return;
  shooter.kills++;
  totals.kills++;
  console.log(`tick ${tick}: bot ${shooter.id} shot bot ${victim.id}`);
}

/** A contact began or ended. `a` is the lower id. */
function touch(a: number, b: number, began: boolean, tick: number): void {
  const isSight = (id: number) => id >= FIRST_SIGHT && id < FIRST_PICKUP;
  if (isSight(a) || isSight(b)) {
    const [sight, other] = isSight(a) ? [a, b] : [b, a];
    players[sight - FIRST_SIGHT].interest[began ? "add" : "delete"](other);
    if (began) totals.sightings++;
    return;
  }
  const pickup = pickups.find(({ id, backAt }) => id === b && backAt <= tick);
  if (!began || !pickup || a >= FIRST_SIGHT) return;
  players[a].ammo = AMMO;
  pickup.backAt = tick + RESTOCK;
  totals.pickups++;
}

const start = performance.now();
for (let tick = 1; tick <= Number(flags.ticks); tick++) {
  await play(tick);
  if (!flags.fast) await sleep(Math.max(0, start + tick * TICK_MS - performance.now()));
}
console.table(players, ["lag", "kills"]);
console.log(JSON.stringify(totals));
await world.drop();
await client.close();
