// Many small matches: through carom-client and a server, and in this process with Rapier. A room's
// frame is a slide for each player, a ray and a tick.
//
//   node dist/bench/rooms.js ROOMS SECONDS SEED ADDRESS SERVER_PID
import { readdirSync, readFileSync } from "node:fs";
import { connect, type Vec } from "carom-client";
import { bodiesOf, SCENERY, sceneryOf, walk } from "./carom.js";
import { race, type Contender } from "./race.js";
import { RapierWorld } from "./rapier.js";
import { Character, platformLevel, randomOf, times } from "./scene.js";

const PLAYERS = 4;
const RANGE = 20;

const [count, seconds, seed] = process.argv.slice(2).map(Number);
const [address, serverPid] = process.argv.slice(5);
const level = platformLevel(randomOf(seed), 80);
const client = await connect(address, { timeout: 60_000 });

const aim = randomOf(seed + 2);
const rays = times(1009, (): { origin: Vec; dir: Vec } => {
  const angle = aim(-Math.PI, 0);
  return { origin: [aim(-level.reach, level.reach), 6], dir: [Math.cos(angle), Math.sin(angle)] };
});
const rayOf = (frame: number, room: number) => rays[(frame + room) % rays.length];
/** How far each room's last ray went. */
const [theirRays, ourRays] = times(2, () => new Float64Array(count));

function playersByRoom(): Character[][] {
  const random = randomOf(seed + 1);
  return times(count, () => times(PLAYERS, () => new Character(level, random)));
}

function rapier(): Contender {
  const players = playersByRoom();
  const worlds = players.map((own) => new RapierWorld(level, own));
  const play = (frame: number) =>
    worlds.forEach((world, room) => {
      const { origin, dir } = rayOf(frame, room);
      world.walk();
      theirRays[room] = world.shoot(origin, dir, RANGE);
      world.tick();
    });
  return { name: "Rapier", characters: players.flat(), play };
}

function serverSeconds(): number {
  const threads = `/proc/${serverPid}/task`;
  const used = (id: string) => parseInt(readFileSync(`${threads}/${id}/schedstat`, "utf8")) / 1e9;
  return readdirSync(threads).reduce((sum, id) => sum + used(id), 0);
}

async function carom(): Promise<Contender> {
  const players = playersByRoom();
  const template = client.world<Vec>("level");
  await Promise.all([template.create(), template.insertMany(sceneryOf(level))]);
  const worlds = times(count, (room) => client.world<Vec>(`room-${room}`));
  for (const [room, world] of worlds.entries()) {
    await world.create({ from: template.name });
    await world.insertMany(bodiesOf(level, players[room]));
  }
  async function playRoom(room: number, frame: number) {
    const { origin, dir } = rayOf(frame, room);
    const batch = worlds[room].batch();
    const arrive = walk(batch, 2, players[room]);
    const shot = batch.raycast({ origin, dir, maxT: RANGE, mask: SCENERY });
    batch.tick();
    await batch.run();
    arrive();
    ourRays[room] = shot.value?.t ?? RANGE;
  }
  const play = (frame: number) => Promise.all(worlds.map((_, room) => playRoom(room, frame)));
  return { name: "Carom", characters: players.flat(), play, elsewhere: serverSeconds };
}

await race(`${count} rooms`, [rapier(), await carom()], seconds);
const apart = ourRays.filter((t, room) => Math.abs(t - theirRays[room]) > 0.01).length;
if (apart > count / 100) throw new Error(`${apart} rays of ${count} end apart from Rapier's`);
await client.close();
