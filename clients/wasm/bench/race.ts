// Contenders take turns, and are judged by processor time. `./dev bench` reads the printed lines:
// a kind, a value and a label.
import { RUN, type Character } from "./scene.js";

const FRAMES_A_TURN = 20;
const WARM_UP_ROUNDS = 12;
const LEAST_ROUNDS = 7;

export interface Contender {
  name: string;
  characters: Character[];
  play: (frame: number) => unknown;
  /** Its ratio is shown, and held to no bound. */
  unbounded?: boolean;
  /** The seconds that another process has worked for it. */
  elsewhere?: () => number;
}

const median = (values: number[]) => [...values].sort((a, b) => a - b)[values.length >> 1];

function secondsUsed({ elsewhere }: Contender): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6 + (elsewhere?.() ?? 0);
}

/** The share of the distance asked that was covered, and of the frames that ended on ground. */
function sharesOf({ characters }: Contender): number[] {
  const sum = (of: (character: Character) => number) => characters.reduce((n, c) => n + of(c), 0);
  const frames = sum((character) => character.frames);
  return [sum(({ covered }) => covered / RUN), sum((c) => c.groundedFrames)].map((n) => n / frames);
}

/** No two movers agree exactly, but all must really walk, and about as the first does. */
function checkWalks(contenders: Contender[]): void {
  const expected = sharesOf(contenders[0]);
  for (const contender of contenders) {
    const shares = sharesOf(contender);
    if (shares.every((share, i) => share > 0.4 && Math.abs(share - expected[i]) < 0.1)) continue;
    throw new Error(`${contender.name} has shares of ${shares.join()}, not ${expected.join()}`);
  }
}

/** The first contender is the peer. Prints each one's time a frame, and the peer's over theirs. */
export async function race(title: string, contenders: Contender[], seconds: number): Promise<void> {
  const rounds = contenders.map((): number[] => []);
  let deadline = Infinity;
  for (let round = 0; rounds[0].length < LEAST_ROUNDS || performance.now() < deadline; round++) {
    if (round === WARM_UP_ROUNDS) deadline = performance.now() + 1000 * seconds;
    for (let turn = 0; turn < contenders.length; turn++) {
      const number = (round + turn) % contenders.length;
      const before = secondsUsed(contenders[number]);
      for (let i = 0; i < FRAMES_A_TURN; i++) {
        await contenders[number].play(round * FRAMES_A_TURN + i);
      }
      const used = secondsUsed(contenders[number]) - before;
      if (round >= WARM_UP_ROUNDS) rounds[number].push(used / FRAMES_A_TURN);
    }
  }
  checkWalks(contenders);
  contenders.forEach(({ name }, i) => console.log(`time ${median(rounds[i])} ${title}: ${name}`));
  for (let i = 1; i < contenders.length; i++) {
    const ratio = median(rounds[i].map((time, round) => rounds[0][round] / time));
    const kind = contenders[i].unbounded ? "times" : "ratio";
    console.log(`${kind} ${ratio} ${title}: ${contenders[0].name} / ${contenders[i].name}`);
  }
}
