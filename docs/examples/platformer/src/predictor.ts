import type { World } from "carom-wasm";
import { AIR, DIRT, GROUND, Level } from "./level.js";
import { type Input, type Miner, minerBody, newMiner, type Snapshot, step } from "./rules.js";

/** The only miner in the browser's world. */
const ME = 1;

export class Predictor {
  readonly level: Level;
  miner: Miner;
  /** The inputs that the server has yet to answer, and what each led to here. */
  pending: { input: Input; miner: Miner; dug: number[] }[] = [];
  corrections = 0;

  constructor(readonly world: World) {
    this.level = new Level(world.list(), world.getTiles(GROUND));
    this.miner = newMiner(this.level.spawn);
    world.insert(minerBody(ME, this.miner.pos));
  }

  play(input: Input): void {
    const batch = this.world.batch();
    const { dug, outcome } = step(batch, this.level, ME, this.miner, input);
    batch.run();
    this.miner = outcome();
    this.pending.push({ input, miner: this.miner, dug });
  }

  /** Goes back to the server's moment, and plays the later inputs again. */
  reconcile({ miner, played, dug, lifts }: Snapshot): void {
    const guesses = this.pending.splice(0);
    const guess = guesses.find(({ input }) => input.number === played);
    if (guess && JSON.stringify(guess.miner) !== JSON.stringify(miner)) this.corrections++;

    const batch = this.world.batch();
    for (const cell of guesses.flatMap(({ dug }) => dug)) this.level.setCell(batch, cell, DIRT);
    for (const cell of dug) this.level.setCell(batch, cell, AIR);
    this.level.lifts.forEach(({ id }, i) => batch.move(id, { pos: lifts[i] }));
    batch.run();
    this.miner = miner;
    for (const { input } of guesses) if (input.number > played) this.play(input);
  }
}
