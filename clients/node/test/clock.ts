// Time that passes only when a test says so, however slow the machine is.
import { performance } from "node:perf_hooks";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

/** Only a failing test waits this long. */
const DEADLINE_MS = 60_000;

interface Timer {
  delay: number;
  due: number;
  run: () => void;
}

/** Waits in real time. */
export async function until(condition: () => boolean): Promise<void> {
  const end = Date.now() + DEADLINE_MS;
  while (!condition()) {
    if (Date.now() > end) throw new Error(`waited too long for ${condition.toString()}`);
    await sleep(1);
  }
}

/** Takes over the client's timers and its clock until the test ends. */
export function stopClock(t: TestContext) {
  const timers = new Set<Timer>();
  let now = 1;
  t.mock.method(performance, "now", () => now);
  t.mock.method(globalThis, "clearTimeout", (timer: Timer) => timers.delete(timer));
  t.mock.method(globalThis, "setTimeout", (run: () => void, delay: number) => {
    const timer = { delay, due: now + delay, run };
    timers.add(timer);
    return timer;
  });

  /** Skips to the timer that is due first, and runs it. */
  function skip(): void {
    const first = [...timers].reduce((a, b) => (b.due < a.due ? b : a));
    timers.delete(first);
    now = first.due;
    first.run();
  }

  /** Lets time pass only while `call` pauses between tries, so each try is heard out. */
  async function skipPauses<Result>(call: Promise<Result>, timeout: number): Promise<Result> {
    let settled = false;
    const settle = () => (settled = true);
    call.then(settle, settle);
    await until(() => {
      if (!settled && [...timers].some(({ delay }) => delay < timeout)) skip();
      return settled;
    });
    return call;
  }

  return { skip, skipPauses };
}
