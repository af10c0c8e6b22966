import type { Op } from "./batch.js";
import { METHODS, type Method } from "./methods.js";
import type * as T from "./types.js";

/** What a method returns: a promise from a world, and an op from a batch. */
export interface Outcome<Result> {
  world: Promise<Result>;
  batch: Op<Result>;
}

/**
 * The methods that a world and a batch share. The bodies that a method acts on come first, and its
 * other arguments are one object. All are read during the call, so arrays may be reused at once.
 */
export abstract class Operations<V extends T.Vec, In extends keyof Outcome<unknown>> {
  /** @internal */
  protected abstract ask<Result>(method: Method, args?: object, more?: object): Outcome<Result>[In];

  /** The world's size and settings. */
  stats(): Outcome<T.Stats>[In] {
    return this.ask(METHODS.stats);
  }

  /** Adds a body. */
  insert(body: T.Body<V>, options?: T.Replace): Outcome<number>[In] {
    return this.ask(METHODS.insert, body, options);
  }

  /** Adds all of the bodies or none, and counts them. A parent may be earlier in the list. */
  insertMany(bodies: readonly T.Body<V>[], options?: T.Replace): Outcome<number>[In] {
    return this.ask(METHODS.insertMany, options, { bodies });
  }

  /** Sets a body's place or turn. */
  move(id: number, args: T.MoveArgs<V>): Outcome<number>[In] {
    return this.ask(METHODS.move, args, { id });
  }

  /** Sets the places or turns of many bodies, and counts the entries applied. */
  moveMany(ids: T.U32Column, args: T.MoveManyArgs<V>): Outcome<number>[In] {
    return this.ask(METHODS.moveMany, args, { ids });
  }

  /** Changes any keys of a body. */
  update(id: number, changes: T.BodyUpdate<V>): Outcome<number>[In] {
    return this.ask(METHODS.update, changes, { id });
  }

  /** Removes a body with its descendants, and counts them. */
  remove(id: number): Outcome<number>[In] {
    return this.ask(METHODS.remove, { id });
  }

  /** Removes many bodies with their descendants, and counts them. */
  removeMany(ids: T.U32Column, options?: T.SkipMissing): Outcome<number>[In] {
    return this.ask(METHODS.removeMany, options, { ids });
  }

  /** Reads a body. */
  get(id: number, options?: T.Moment): Outcome<T.StoredBody<V>>[In] {
    return this.ask(METHODS.get, options, { id });
  }

  /** Reads the places and turns of many bodies. */
  getMany(ids: T.U32Column, options?: T.Moment): Outcome<T.Places<V>>[In] {
    return this.ask(METHODS.getMany, options, { ids });
  }

  /** Reads up to `limit` bodies (1000 unless given), with ids ascending from `from`. */
  list(options?: { from?: number; limit?: number }): Outcome<T.StoredBody<V>[]>[In] {
    return this.ask(METHODS.list, options);
  }

  /** The ids of the bodies that a point, box, shape or body touches. */
  query(args: T.QueryArgs<V>): Outcome<number[]>[In] {
    return this.ask(METHODS.query, args);
  }

  /** The bodies that each of many boxes or circles touches. */
  queryMany(args: T.QueryManyArgs): Outcome<T.Matches>[In] {
    return this.ask(METHODS.queryMany, args);
  }

  /** Casts a ray: for its closest hit, or any, or null. */
  raycast(args: T.RaycastArgs<V> & { mode?: "closest" | "any" }): Outcome<T.RayHit<V> | null>[In];
  /** Casts a ray: for a hit on each body that it meets, in order. */
  raycast(args: T.RaycastArgs<V> & { mode: "all" }): Outcome<T.RayHit<V>[]>[In];
  raycast(args: object): unknown {
    return this.ask(METHODS.raycast, args);
  }

  /** The closest hit of each of many rays. */
  raycastMany(args: T.RaycastManyArgs): Outcome<T.RayHits>[In] {
    return this.ask(METHODS.raycastMany, args);
  }

  /** The `k` bodies nearest to a point (1 unless given), nearest first. */
  nearest(args: T.NearestArgs<V>): Outcome<T.Neighbour<V>[]>[In] {
    return this.ask(METHODS.nearest, args);
  }

  /** Moves a probe until it would enter a body. Null if it gets all the way. */
  sweep(args: T.SweepArgs<V>): Outcome<T.SweepHit<V> | null>[In] {
    return this.ask(METHODS.sweep, args);
  }

  /** How to push a probe out of each body that it touches. */
  overlaps(args: T.OverlapsArgs<V>): Outcome<T.Overlap<V>[]>[In] {
    return this.ask(METHODS.overlaps, args);
  }

  /** The topmost body under a point of a 2D world, or null. */
  hittest(args: T.HittestArgs & { all?: false }): Outcome<T.PickHit | null>[In];
  /** Every body under a point of a 2D world, topmost first. */
  hittest(args: T.HittestArgs & { all: true }): Outcome<T.PickHit[]>[In];
  hittest(args: object): unknown {
    return this.ask(METHODS.hittest, args);
  }

  /** Every two bodies that touch and may pair: two ids to a pair. */
  pairs(): Outcome<Uint32Array>[In] {
    return this.ask(METHODS.pairs);
  }

  /** The pairs without a sensor, and how to part each. */
  contacts(): Outcome<T.Contacts>[In] {
    return this.ask(METHODS.contacts);
  }

  /** Moves a body as a character moves, sliding along what blocks it. */
  slide(id: number, args: T.SlideArgs<V>): Outcome<T.Slide<V>>[In] {
    return this.ask(METHODS.slide, args, { id });
  }

  /** Slides many bodies in turn. */
  slideMany(ids: T.U32Column, args: T.SlideManyArgs<V>): Outcome<T.Slides>[In] {
    return this.ask(METHODS.slideMany, args, { ids });
  }

  /** Closes a frame, and reports the contacts that began and ended. */
  tick(): Outcome<T.Tick>[In] {
    return this.ask(METHODS.tick);
  }

  /** The contacts that the last tick left: all, or those of one body. */
  touching(id?: number): Outcome<T.Touching>[In] {
    return this.ask(METHODS.touching, { id });
  }

  /** What the ticks after `since` reported. */
  events(since: number): Outcome<T.Tick[]>[In] {
    return this.ask(METHODS.events, { since });
  }
}
