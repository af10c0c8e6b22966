import { setTimeout as sleep } from "node:timers/promises";
import { type Client as Connection, Room } from "@colyseus/core";
import type { Client } from "carom-client";
import { Match, type Player } from "./match.js";
import { DT, type Input } from "./rules.js";

const MOST_WAITING = 120;

export class MineRoom extends Room {
  override maxClients = 4;
  #match!: Match;
  #players = new Map<Connection, Player>();
  #isOpen = true;

  override async onCreate({ carom }: { carom: Client }): Promise<void> {
    this.#match = await Match.create(carom, `match-${this.roomId}`);
    this.onMessage("input", (connection, message: unknown) => {
      const inputs = this.#players.get(connection)?.inputs;
      if (inputs && inputs.length < MOST_WAITING && isInput(message)) inputs.push(message);
      else connection.leave();
    });
    this.#run().catch((error: unknown) => {
      console.error(error);
      return this.disconnect();
    });
  }

  override onJoin(connection: Connection): void {
    const player = this.#match.join((snapshot) => connection.send("snapshot", snapshot));
    this.#players.set(connection, player);
  }

  override onLeave(connection: Connection): void {
    const player = this.#players.get(connection);
    if (player) this.#match.leave(player);
    this.#players.delete(connection);
  }

  override async onDispose(): Promise<void> {
    this.#isOpen = false;
    await this.#match.world.drop();
  }

  /** Ticks never overlap. After a stall they catch up, by a quarter of a second at most. */
  async #run(): Promise<void> {
    for (let due = performance.now(); this.#isOpen;) {
      await this.#match.tick();
      if (this.#match.crystals.size === 0 && !this.locked) await this.lock();
      due = Math.max(due + 1000 * DT, performance.now() - 250);
      await sleep(Math.max(due - performance.now(), 0));
    }
  }
}

/** A player can send anything, and one bad number would fail everyone's batch. */
function isInput(message: unknown): message is Input {
  const { number, stick, aim, seen } = (message ?? {}) as Record<string, unknown>;
  const within = (value: unknown, least: number, most: number): boolean =>
    typeof value === "number" && value >= least && value <= most;
  return (
    within(number, 1, 1e9) &&
    within(seen, 0, 1e9) &&
    within(stick, -1, 1) &&
    Array.isArray(aim) &&
    aim.length === 2 &&
    aim.every((part) => within(part, -1, 1)) &&
    within(Math.hypot(...(aim as number[])), 0.99, 1.01)
  );
}
