import { load, type Vec2 } from "carom-wasm";
import { Client } from "colyseus.js";
import { watchControls } from "./controls.js";
import { Painter } from "./painter.js";
import { Predictor } from "./predictor.js";
import { DT, type Snapshot } from "./rules.js";

/** Others are drawn this many ticks in the past, so that there is a snapshot on either side. */
const BEHIND = 3;
const MOST_PENDING = 60;

const world = (await load()).world("level");
world.restore(await (await fetch("level.dump")).arrayBuffer());
export const predictor = new Predictor(world);
export const snapshots: Snapshot[] = [];
const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const status = document.querySelector("output") as HTMLOutputElement;
const readControls = watchControls(canvas);
const painter = new Painter(canvas, world, predictor.level);

let [number, seen, owed, lastFrame] = [0, 0, 0, performance.now()];
let aim: Vec2 = [1, 0];
/** From the predicted place to the drawn one. A correction adds to it, and it fades. */
let slack: Vec2 = [0, 0];

const room = await new Client(location.origin).joinOrCreate("mine");
room.onLeave(() => {
  snapshots.length = 0;
  status.value = "Disconnected. Reload to play again.";
});
room.onMessage("snapshot", (snapshot: Snapshot) => {
  const before = predictor.miner.pos;
  predictor.reconcile(snapshot);
  const { pos, ground } = predictor.miner;
  // A rider must keep up with the lift.
  if (!predictor.level.lifts.some(({ id }) => id === ground)) {
    slack = [slack[0] + before[0] - pos[0], slack[1] + before[1] - pos[1]];
  }
  if (snapshots.push(snapshot) > 30) snapshots.shift();
  painter.addShots(snapshot.shots);
});
requestAnimationFrame(frame);

function frame(now: number): void {
  requestAnimationFrame(frame);
  const steps = Math.min(Math.max(now - lastFrame, 0) / 1000 / DT, 10);
  lastFrame = now;
  const latest = snapshots.at(-1);
  if (!latest) return;

  // The server plays one input a tick, so ease off while they pile up there.
  owed += latest.waiting > 2 ? 0.9 * steps : steps;
  for (; owed >= 1; owed--) {
    if (predictor.pending.length >= MOST_PENDING) continue;
    const input = { ...readControls(predictor.miner.pos), number: ++number, seen };
    room.send("input", input);
    predictor.play(input);
    aim = input.aim;
  }

  seen += steps + 0.1 * (latest.tick - BEHIND - seen - steps);
  seen = Math.min(Math.max(seen, snapshots[0].tick), latest.tick);
  slack = [slack[0] * 0.8 ** steps, slack[1] * 0.8 ** steps];
  const [x, y] = predictor.miner.pos;
  painter.paint(latest, [x + slack[0], y + slack[1]], aim, othersAt(seen));
  const left = latest.crystals.length;
  status.value = left ? `Crystals left: ${left}` : "All found! Reload for a new mine.";
  status.value += ` · Corrections: ${predictor.corrections}`;
}

function othersAt(tick: number): Snapshot["inSight"] {
  const index = Math.floor(tick) - snapshots[0].tick;
  return snapshots[index].inSight.map(({ id, pos: [x, y] }) => {
    const next = snapshots.at(index + 1)?.inSight.find((other) => other.id === id);
    const [toX, toY] = next?.pos ?? [x, y];
    return { id, pos: [x + (toX - x) * (tick % 1), y + (toY - y) * (tick % 1)] };
  });
}
