// Races the arena tick through this client against flatbush and rbush in process. `./dev bench node`
// starts a server, runs this, and judges the lines that it prints: a kind, a value and a label.
//
//   node dist/bench/arena.js ADDRESS BODIES SECONDS SEED [INDEX]
import { connect, type Body, type IndexKind, type World } from "carom-client";
import { peersOf, type Peer } from "./peers.js";
import { Referee } from "./referee.js";
import { Scene, type Answers, type Frame } from "./scene.js";

const STEPS_A_TURN = 5;
/** Where to look for the size at which a library draws level. Probes are a tenth of the bodies. */
const SMALL_SIZES = [2000, 1000, 500, 200, 100, 50, 20, 10];

type Play = (frame: Frame) => Answers | Promise<Answers>;

const [address, ...numbers] = process.argv.slice(2);
const [bodies, seconds, seed] = numbers.map(Number);
const index = numbers.at(3) as IndexKind | undefined;
const client = await connect(address, { timeout: 60_000 });

const median = (values: number[]) => [...values].sort((a, b) => a - b)[values.length >> 1];
const framesOf = (scene: Scene) => Array.from({ length: STEPS_A_TURN }, () => scene.advance());

async function load(scene: Scene): Promise<World> {
  const world = await client.create(`node-arena-${scene.bodies}`, { index });
  const all = Array.from(scene.ids, (id, i): Body => {
    const pos = scene.pos.subarray(2 * i, 2 * i + 2);
    return { id, pos, shape: { type: "circle", radius: scene.radii[i] } };
  });
  for (let first = 0; first < all.length; first += 5000) {
    await world.insertMany(all.slice(first, first + 5000));
  }
  return world;
}

async function playRemote(world: World, scene: Scene, frame: Frame): Promise<Answers> {
  const { pos, origins, dirs, boxes } = frame;
  const batch = world.batch();
  batch.moveMany(scene.ids, { pos });
  const pairs = batch.pairs();
  const rays = batch.raycastMany({ origins, dirs, maxT: 1, inside: false });
  const found = batch.queryMany({ boxes });
  await batch.run();
  const { ids: rayHits, t: rayT, normals: rayNormals } = rays.value;
  const { counts: boxCounts, ids: boxHits } = found.value;
  return { pairs: pairs.value, rayHits, rayT, rayNormals, boxCounts, boxHits };
}

/** The seconds of the median step, and the answers of the last. */
async function takeTurn(play: Play, frames: Frame[]): Promise<[number, Answers]> {
  const times: number[] = [];
  const answers: Answers[] = [];
  for (const frame of frames) {
    const start = performance.now();
    const played = play(frame);
    answers.push(played instanceof Promise ? await played : played);
    times.push((performance.now() - start) / 1000);
  }
  return [median(times), answers[answers.length - 1]];
}

async function fastest(scene: Scene, peers: Peer[]): Promise<Play> {
  const plays = peers.map(
    (peer): Play =>
      (frame) =>
        peer.play(frame),
  );
  const times = plays.map(() => Infinity);
  for (let round = 0; round < 2; round++) {
    const frames = framesOf(scene);
    for (const [i, play] of plays.entries()) {
      times[i] = Math.min(times[i], (await takeTurn(play, frames))[0]);
    }
  }
  return plays[times.indexOf(Math.min(...times))];
}

/** For Carom and then each library: the median seconds, and the median ratio to Carom's. */
async function race(scene: Scene, duration: number) {
  const world = await load(scene);
  const plays = new Map<string, Play>([["Carom", (frame) => playRemote(world, scene, frame)]]);
  for (const [name, peers] of Object.entries(peersOf(scene))) {
    plays.set(name, await fastest(scene, peers));
  }
  const contenders = Array.from(plays, ([name, play]) => ({ name, play, times: [] as number[] }));
  const referee = new Referee(scene);
  const deadline = performance.now() + 1000 * duration;
  for (let round = 0; round <= 3 || performance.now() < deadline; round++) {
    const frames = framesOf(scene);
    const answers: Answers[] = [];
    for (let turn = 0; turn < contenders.length; turn++) {
      const number = (round + turn) % contenders.length;
      const [time, last] = await takeTurn(contenders[number].play, frames);
      if (round > 0) contenders[number].times.push(time);
      answers[number] = last;
    }
    for (const peer of answers.slice(1)) referee.check(frames[STEPS_A_TURN - 1], answers[0], peer);
  }
  await world.drop();
  return contenders.map(({ name, times }) => ({
    name,
    time: median(times),
    ratio: median(times.map((time, round) => time / contenders[0].times[round])),
  }));
}

/** Where a falling ratio passes 1, on logarithmic scales; 0 if it never does. */
function breakEven(ratios: number[]): number {
  const lost = ratios.findIndex((ratio) => ratio < 1);
  if (lost <= 0) return lost === 0 ? SMALL_SIZES[0] : 0;
  const share = Math.log(ratios[lost]) / Math.log(ratios[lost] / ratios[lost - 1]);
  return Math.round(SMALL_SIZES[lost] * (SMALL_SIZES[lost - 1] / SMALL_SIZES[lost]) ** share);
}

const [carom, ...libraries] = await race(new Scene(bodies, 1000, seed), seconds);
for (const { name, time } of [carom, ...libraries]) console.log(`time ${time} ${name}`);
for (const { name, ratio } of libraries) console.log(`ratio ${ratio} ${name} / Carom`);

const ratios = libraries.map((): number[] => []);
for (const size of SMALL_SIZES) {
  const [, ...small] = await race(new Scene(size, size / 10, seed), seconds / SMALL_SIZES.length);
  small.forEach(({ ratio }, i) => ratios[i].push(ratio));
}
libraries.forEach(({ name }, i) =>
  console.log(`bodies ${breakEven(ratios[i])} ${name} wins below`),
);
await client.close();
