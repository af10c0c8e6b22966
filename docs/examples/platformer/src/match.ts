import type { Batch, Client, Vec2, World } from "carom-client";
import { BAT, GROUND, Level, MINER, SOLID, TEMPLATE, type Thing, UP } from "./level.js";
import { DT, type Input, type Miner, minerBody, newMiner, type Snapshot, step } from "./rules.js";

const [SHOT_RANGE, SIGHT_RANGE, STUN_TICKS] = [14, 16, 300];

export interface Player {
  id: number;
  miner: Miner;
  inputs: Input[];
  played: number;
  /** How many of the dug cells it has been told of. */
  told: number;
  send: (snapshot: Snapshot) => void;
}

export class Match {
  readonly players = new Map<number, Player>();
  readonly crystals: Set<number>;
  #tick = 0;
  #lastId = 0;
  #dug: number[] = [];
  /** The tick at which each stunned bat wakes. */
  #wakes = new Map<number, number>();
  /** The next tick's batch. Whatever happens between ticks goes into it. */
  #batch: Batch;

  static async create(carom: Client, name: string): Promise<Match> {
    const world = await carom.create(name, { from: TEMPLATE });
    return new Match(world, new Level(await world.list(), await world.getTiles(GROUND)));
  }

  constructor(
    readonly world: World,
    readonly level: Level,
  ) {
    this.crystals = new Set(level.crystals.map(({ id }) => id));
    this.#batch = world.batch();
  }

  join(send: Player["send"]): Player {
    const [id, miner] = [++this.#lastId, newMiner(this.level.spawn)];
    const player = { id, miner, inputs: [], played: 0, told: 0, send };
    this.players.set(id, player);
    this.#batch.insert(minerBody(id, miner.pos));
    return player;
  }

  leave({ id }: Player): void {
    if (this.players.delete(id)) this.#batch.remove(id);
  }

  /** The whole tick, in one round trip. */
  async tick(): Promise<void> {
    const [batch, players, now] = [this.#batch, [...this.players.values()], ++this.#tick];
    this.#batch = this.world.batch();

    const moves = players.map((player) => this.#play(batch, player));
    const lifts = this.level.lifts.map((lift) => place(lift, now));
    const pushes = this.level.lifts.map(({ id }, i) => batch.push(id, { pos: lifts[i], up: UP }));
    const places = new Map(this.level.bats.map((bat) => [bat.id, place(bat, now)]));
    batch.moveMany([...places.keys()], { pos: [...places.values()] });
    for (const [id, wakes] of this.#wakes) if (wakes === now) batch.update(id, { enabled: true });
    const events = batch.tick();
    const eyes = players.map(({ id }) => id);
    // The margin sends a body a little before it comes round a corner.
    const view = { sight: SOLID, mask: BAT | MINER, range: SIGHT_RANGE, margin: 0.5 };
    const sight = batch.visible(eyes, { ...view, sensors: true });
    await batch.run();

    const shots = moves.flatMap((finish) => finish());
    for (const { value } of pushes) {
      value.ids.forEach((id, i) => {
        const rider = this.players.get(id);
        if (rider) rider.miner.pos = [value.pos[2 * i], value.pos[2 * i + 1]];
      });
    }
    for (const { id, miner } of players) places.set(id, miner.pos);
    const { begin } = events.value;
    // A pair has its lower id first, and miners have the lowest.
    for (let i = 0; i < begin.length; i += 2) this.#touch(begin[i], begin[i + 1]);

    let next = 0;
    players.forEach((player, i) => {
      const ids = sight.value.ids.subarray(next, (next += sight.value.counts[i]));
      player.send({
        tick: events.value.tick,
        id: player.id,
        miner: player.miner,
        played: player.played,
        waiting: player.inputs.length,
        dug: this.#dug.slice(player.told),
        crystals: [...this.crystals],
        lifts,
        inSight: [...places].filter(([id]) => ids.includes(id)).map(([id, pos]) => ({ id, pos })),
        shots: shots.filter(({ by }) => by === player.id || ids.includes(by)),
      });
      player.told = this.#dug.length;
    });
  }

  /** Adds a player's next input. The function that it returns takes up the results. */
  #play(batch: Batch, player: Player): () => Snapshot["shots"] {
    const input = player.inputs.shift();
    if (!input) return () => [];
    const { dug, shoots, outcome } = step(batch, this.level, player.id, player.miner, input);
    this.#dug.push(...dug);
    const ray = { from: player.id, dir: input.aim, maxT: SHOT_RANGE, mask: SOLID | BAT };
    // There is no past to look at before the first tick.
    const past = this.#tick > 1 ? { at: input.seen, clamp: true } : {};
    const shot = shoots
      ? batch.raycast({ origin: [0, 0], sensors: true, ...ray, ...past })
      : undefined;
    return () => {
      player.miner = outcome();
      player.played = input.number;
      if (!shot) return [];
      const [from, t] = [player.miner.pos, shot.value?.t ?? SHOT_RANGE];
      const to: Vec2 = [from[0] + t * input.aim[0], from[1] + t * input.aim[1]];
      const bat = this.level.bats.find(({ id }) => id === shot.value?.id);
      if (bat) {
        this.#batch.update(bat.id, { enabled: false });
        this.#wakes.set(bat.id, this.#tick + STUN_TICKS);
      }
      return [{ by: player.id, from, to, hit: bat !== undefined }];
    };
  }

  #touch(id: number, other: number): void {
    const player = this.players.get(id);
    if (!player) return;
    if (this.crystals.delete(other)) this.#batch.remove(other);
    if (this.level.bats.some((bat) => bat.id === other)) {
      player.miner = newMiner(this.level.spawn);
      this.#batch.move(id, { pos: player.miner.pos, teleport: true });
    }
  }
}

/** Where a lift or a bat is at a tick. */
function place({ home, route }: Thing, tick: number): Vec2 {
  const share = (1 - Math.cos((2 * Math.PI * tick * DT) / route.seconds)) / 2;
  return [home[0] + share * route.dx, home[1] + share * route.dy];
}
