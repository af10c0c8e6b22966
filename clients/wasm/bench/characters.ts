// Moves characters in this process, with carom-wasm and with Rapier.
//
//   node dist/bench/characters.js CHARACTERS SECONDS SEED
import { load, NONE, type Vec, type World } from "carom-wasm";
import { arrive, bodiesOf, sceneryOf, slideArgs } from "./carom.js";
import { race, type Contender } from "./race.js";
import { RapierWorld } from "./rapier.js";
import { Character, hillLevel, platformLevel, randomOf, times, WALK, type Level } from "./scene.js";

const [count, seconds, seed] = process.argv.slice(2).map(Number);
const engine = await load();

function charactersOn(level: Level): Character[] {
  const random = randomOf(seed + 1);
  return times(count, () => new Character(level, random));
}

function rapier(level: Level): Contender {
  const characters = charactersOn(level);
  const world = new RapierWorld(level, characters);
  return { name: "Rapier", characters, play: () => world.walk() };
}

type Style = (world: World<Vec>, dims: number, characters: Character[]) => () => void;

const oneByOne: Style = (world, dims, characters) => () => {
  characters.forEach((one, id) => arrive(one, world.slide(id, slideArgs(dims, one))));
};

const allAtOnce: Style = (world, dims, characters) => {
  const ids = Uint32Array.from(characters.keys());
  const deltas = new Float32Array(dims * count);
  const args = { deltas, up: Float32Array.of(0, 1, 0).subarray(0, dims), ...WALK };
  return () => {
    characters.forEach(({ dx, dy, dz }, i) => {
      deltas[dims * i] = dx;
      deltas[dims * i + 1] = dy;
      if (dims === 3) deltas[3 * i + 2] = dz;
    });
    const { pos, ground } = world.slideMany(ids, args);
    characters.forEach((one, i) => {
      const z = dims === 3 ? pos[3 * i + 2] : 0;
      one.arrive(pos[dims * i], pos[dims * i + 1], z, ground[i] !== NONE);
    });
  };
};

function carom(level: Level, name: string, style: Style): Contender {
  const characters = charactersOn(level);
  const world = engine.world<Vec>(`${name} ${level.dims}`);
  world.create({ dims: level.dims });
  world.insertMany([...sceneryOf(level), ...bodiesOf(level, characters)]);
  return { name, characters, play: style(world, level.dims, characters) };
}

for (const level of [platformLevel(randomOf(seed), 400), hillLevel(randomOf(seed), 50)]) {
  const ours = [
    { ...carom(level, "slide", oneByOne), unbounded: true },
    carom(level, "slideMany", allAtOnce),
  ];
  await race(`${level.dims}D`, [rapier(level), ...ours], seconds / 2);
}
