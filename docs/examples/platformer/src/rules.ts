import type { BatchOperations, Body, Vec2 } from "carom-client";
import { AIR, BAT, CRYSTAL, DIRT, type Level, MINER, SOLID, UP, WIDTH } from "./level.js";

export const DT = 1 / 60;
const [GRAVITY, RUN_SPEED, JUMP_SPEED] = [40, 7, 15];
const TOOL_STEPS = 12;

/** One step's controls. */
export interface Input {
  number: number;
  stick: number;
  jump: boolean;
  drop: boolean;
  dig: boolean;
  shoot: boolean;
  /** Of length 1. */
  aim: Vec2;
  /** The tick, with a fraction, at which the screen showed the bats. */
  seen: number;
}

/** All that one step hands to the next. */
export interface Miner {
  pos: Vec2;
  fall: number;
  /** The body underfoot. */
  ground: number | null;
  /** The steps until it can dig or shoot again. */
  rest: number;
}

/** What one player is told after each tick. */
export interface Snapshot {
  tick: number;
  id: number;
  miner: Miner;
  /** The number of the last input played, and how many more are waiting. */
  played: number;
  waiting: number;
  /** The cells dug since this player's last snapshot. */
  dug: number[];
  crystals: number[];
  lifts: Vec2[];
  inSight: { id: number; pos: Vec2 }[];
  shots: { by: number; from: Vec2; to: Vec2; hit: boolean }[];
}

export const newMiner = (pos: Vec2): Miner => ({ pos, fall: 0, ground: null, rest: 0 });

/** Its mask leaves out other miners, so friends never block each other. */
export function minerBody(id: number, pos: Vec2): Body {
  const mask = SOLID | BAT | CRYSTAL;
  return { id, pos, shape: { type: "box", half: [0.3, 0.45] }, layer: MINER, mask };
}

/** Adds one input to a batch. Call `outcome` once that has run. */
export function step(batch: BatchOperations, level: Level, id: number, miner: Miner, input: Input) {
  const [x, y] = miner.pos;
  const cell = Math.floor(x + input.aim[0]) + WIDTH * Math.floor(y + input.aim[1]);
  const digs = input.dig && miner.rest === 0 && level.cells[cell] === DIRT;
  const shoots = input.shoot && miner.rest === 0 && !digs;
  if (digs) level.setCell(batch, cell, AIR);

  const fall = input.jump && miner.ground !== null ? -JUMP_SPEED : miner.fall;
  const slide = batch.slide(id, {
    pos: miner.pos,
    velocity: [input.stick * RUN_SPEED, fall + GRAVITY * DT],
    dt: DT,
    up: UP,
    stepHeight: 0.3,
    snap: 0.3,
    drop: input.drop,
  });
  const outcome = (): Miner => ({
    pos: slide.value.pos,
    fall: slide.value.velocity?.[1] ?? 0,
    ground: slide.value.ground?.id ?? null,
    rest: digs || shoots ? TOOL_STEPS : Math.max(miner.rest - 1, 0),
  });
  return { dug: digs ? [cell] : [], shoots, outcome };
}
