import type { BatchOperations, StoredBody, Vec2 } from "carom-client";

export const TEMPLATE = "mine";
export const [WIDTH, HEIGHT] = [40, 22];
/** A unit is a tile, and y points down, as in Tiled. */
export const UP: Vec2 = [0, -1];
/** Collision layers. */
export const [SOLID, MINER, BAT, CRYSTAL] = [1, 2, 4, 8];
/** The values of cells, which are the tiles' numbers in Tiled. */
export const [AIR, ROCK, DIRT, PLANK] = [0, 1, 2, 3];
/** An import's ids start here, and tile layers come first. */
export const GROUND = 1_000_000_000;

/** An object of the map. Lifts and bats go by `dx` and `dy` and back, in so many `seconds`. */
export interface Thing {
  id: number;
  home: Vec2;
  route: { dx: number; dy: number; seconds: number };
}

/** What the game knows of a world's level. Each match and each browser has its own. */
export class Level {
  readonly spawn: Vec2;
  readonly lifts: Thing[];
  readonly bats: Thing[];
  readonly crystals: Thing[];

  constructor(
    bodies: StoredBody[],
    readonly cells: Uint32Array,
  ) {
    const things = (kind: string): Thing[] =>
      bodies.flatMap(({ id, pos, data }) => {
        const tiled = data as { class?: string; properties: Thing["route"] } | undefined;
        return tiled?.class === kind ? [{ id, home: pos, route: tiled.properties }] : [];
      });
    this.spawn = things("Spawn")[0].home;
    this.lifts = things("Lift");
    this.bats = things("Bat");
    this.crystals = things("Crystal");
  }

  setCell(batch: BatchOperations, cell: number, value: number): void {
    this.cells[cell] = value;
    batch.setTiles(GROUND, { parts: [cell], values: [value] });
  }
}
