// The arguments and results of every method. Keys are the protocol's, in camelCase.

export type Vec2 = [x: number, y: number];
export type Vec3 = [x: number, y: number, z: number];
export type Vec = Vec2 | Vec3;
export type Quaternion = [x: number, y: number, z: number, w: number];

/** A vec as an argument: a tuple, or a typed array such as a math library's. */
export type VecLike<V extends number[]> = Readonly<V> | Float32Array | Float64Array;
export type BoxLike<V extends Vec> = readonly [min: VecLike<V>, max: VecLike<V>];

/** Many ids. A Uint32Array is sent as it lies in memory. */
export type U32Column = Uint32Array | readonly number[];
/** Many reals, vecs interleaved. A Float32Array is sent as it lies in memory. */
export type F32Column = Float32Array | Float64Array | readonly number[];

/** The id that stands for no body. */
export const NONE = 0xffffffff;

type ByDims<V extends Vec, Flat, Solid> = V extends Vec2 ? Flat : Solid;
type Turn<V extends Vec> = ByDims<V, { angle?: number }, { rotation?: VecLike<Quaternion> }>;
/** Exactly one of the forms: the keys of the others are ruled out. */
type OneOf<
  Form,
  Keys extends PropertyKey = Form extends unknown ? keyof Form : never,
> = Form extends unknown ? Form & { [Key in Exclude<Keys, keyof Form>]?: never } : never;

// ---- The server and its worlds ----

export interface Greeting {
  server: string;
  version: string;
  protocol: number;
  node: string;
}

export interface Info {
  version: string;
  node: string;
  uptime: number;
  /** In bytes. */
  memory: number;
  simd: string;
  connections: number;
  worlds: number;
  requests: number;
  threads: number;
  maxMemory: number;
  maxMessage: number;
  [more: string]: unknown;
}

export interface NodeInfo {
  name: string;
  address: string;
  worlds: number;
  load: number;
  draining: boolean;
}

export type IndexKind = "auto" | "grid" | "quadtree";

export interface CreateOptions<V extends Vec = Vec2> {
  dims?: V["length"];
  index?: IndexKind;
  /** The grid's cell size. It follows the bodies unless given. */
  cell?: number;
  /** The quadtree's extent. It follows the bodies unless given. */
  bounds?: BoxLike<V>;
  maxDepth?: number;
  capacity?: number;
  /** The ticks kept for `at` and `events`, at most 1024. */
  history?: number;
  /** A world whose settings and bodies to start with. */
  from?: string;
  /** Drop the world after this many seconds without a request. */
  idleTtl?: number;
  durable?: boolean;
  /** Leave an existing world as it is, without an error. */
  ifMissing?: boolean;
}

export interface Stats {
  bodies: number;
  contacts: number;
  tick: number;
  /** The earliest that `at` can reach, or 0. */
  oldestTick: number;
  /** Changes with each `create`, `clear` and `restore`. */
  epoch: number;
  memory: number;
  historyMemory: number;
  rewindMemory: number;
  dims: 2 | 3;
  index: IndexKind;
  history: number;
  durable: boolean;
  idleTtl?: number;
  [more: string]: unknown;
}

// ---- Bodies ----

type ShapeOf<V extends Vec, Point, Reals, Indices> =
  | { type: "box"; half: Point }
  | { type: "circle" | "sphere"; radius: number }
  | { type: "capsule"; a: Point; b: Point; radius: number }
  | { type: "segment"; a: Point; b: Point }
  | ByDims<
      V,
      | { type: "chain"; points: readonly Point[]; closed?: boolean }
      | { type: "polygon"; points: readonly Point[] },
      | { type: "triangle"; a: Point; b: Point; c: Point }
      | { type: "plane"; normal: Point; point: Point }
      | { type: "mesh"; vertices: Reals; indices: Indices }
    >;

export type Shape<V extends Vec = Vec2> = ShapeOf<V, VecLike<V>, F32Column, U32Column>;
export type StoredShape<V extends Vec = Vec2> = ShapeOf<V, V, Float32Array, Uint32Array>;

export interface BodyTraits {
  /** False hides it and its descendants from queries and pairs. */
  enabled: boolean;
  /** It seldom moves. Two static bodies never pair. */
  static: boolean;
  /** It pairs but blocks nothing, and queries skip it unless asked. */
  sensor: boolean;
  /** Bits: what it is. */
  layer: number;
  /** Bits: the layers that it pairs with. */
  mask: number;
  /** Bodies of one group, other than 0, never pair. */
  group: number;
  /** Its contacts last until the gap is wider than this. */
  margin: number;
  /** A tick reports what it flew through. */
  fast: boolean;
  /** Its order among siblings: the higher is on top. */
  z: number;
  visible: boolean;
  listening: boolean;
  strokeWidth: number;
}

type BodyKeys<V extends Vec, Cleared> = Partial<BodyTraits> &
  Turn<V> & {
    /** Without one it only holds children. */
    shape?: Shape<V> | Cleared;
    /** Its place in its parent. */
    pos?: VecLike<V>;
    scale?: ByDims<V, number | VecLike<V>, number>;
    /** The body that it moves and is removed with. */
    parent?: number | Cleared;
    /** The ticks until it is removed. */
    ttl?: number | Cleared;
    /** It blocks only where a hit's normal points this way. */
    oneWay?: VecLike<V> | Cleared;
    /** Plain objects, arrays, strings, numbers and bytes, of up to 1 KiB. Keys stay as given. */
    data?: unknown;
  };

export type Body<V extends Vec = Vec2> = { id: number } & BodyKeys<V, never>;

/** `false` clears `shape`, `parent`, `ttl` or `oneWay`. */
export type BodyUpdate<V extends Vec = Vec2> = BodyKeys<V, false> & Teleport;

export type StoredBody<V extends Vec = Vec2> = BodyTraits &
  ByDims<V, { angle: number; scale: Vec2 }, { rotation: Quaternion; scale: number }> & {
    id: number;
    shape?: StoredShape<V>;
    pos: V;
    parent?: number;
    ttl?: number;
    oneWay?: V;
    data?: unknown;
    worldPos: V;
    /** The tight world bounds of its own shape. */
    box?: [min: V, max: V];
  };

export interface Teleport {
  /** It jumped: neither swept as fast nor blended in a rewind. */
  teleport?: boolean;
}

export interface SkipMissing {
  /** Pass over unknown ids. */
  skipMissing?: boolean;
}

export interface Replace {
  /** An existing body takes these keys and the defaults, and keeps its children. */
  replace?: boolean;
}

export type MoveArgs<V extends Vec = Vec2> = { pos?: VecLike<V> } & Turn<V> & Teleport;

export type MoveManyArgs<V extends Vec = Vec2> = { pos?: F32Column } & Teleport &
  SkipMissing &
  ByDims<V, { angles?: F32Column }, { rotations?: F32Column }>;

/** A missing id gives NaN. */
export type Places<V extends Vec = Vec2> = { pos: Float32Array } & ByDims<
  V,
  { angles: Float32Array },
  { rotations: Float32Array }
>;

// ---- Queries ----

export interface Moment {
  /** A past tick, perhaps with a fraction. */
  at?: number;
  /** Take the nearest tick held if `at` is not. */
  clamp?: boolean;
}

export interface Filter {
  /** Bits: only bodies on one of these layers. */
  mask?: number;
  /** Ids to skip, each with its descendants. */
  exclude?: U32Column;
  /** Sensors count too. */
  sensors?: boolean;
}

export type Probe<V extends Vec = Vec2> = OneOf<
  | { point: VecLike<V> }
  | { box: BoxLike<V> }
  | ({ shape: Shape<V>; pos?: VecLike<V> } & Turn<V>)
  | { id: number }
>;

export type OverlapsArgs<V extends Vec = Vec2> = Probe<V> & Filter & Moment;
export type SweepArgs<V extends Vec = Vec2> = OverlapsArgs<V> & { delta: VecLike<V> };
export type QueryArgs<V extends Vec = Vec2> = OverlapsArgs<V> & {
  sort?: boolean;
  /** Keep only this many, the lowest. */
  limit?: number;
  /** Only bodies wholly inside the `box`. */
  within?: boolean;
};

/** The min and then the max of each box, or the centre and then the radius of each circle. */
export type QueryManyArgs = OneOf<{ boxes: F32Column } | { circles: F32Column }> & Filter & Moment;

export interface Matches {
  /** How many of `ids` belong to each probe in turn. */
  counts: Uint32Array;
  ids: Uint32Array;
}

export type RaycastArgs<V extends Vec = Vec2> = Filter &
  Moment &
  OneOf<{ to: VecLike<V> } | { dir: VecLike<V>; maxT?: number }> & {
    origin: VecLike<V>;
    /** False: pass out of a shape that the ray starts in. */
    inside?: boolean;
  };

export interface RayHit<V extends Vec = Vec2> {
  id: number;
  t: number;
  point: V;
  normal: V;
  /** A mesh's triangle number. */
  part?: number;
}

export interface RaycastManyArgs extends Filter, Moment {
  origins: F32Column;
  dirs: F32Column;
  maxT?: number;
  inside?: boolean;
  /** For each ray a body to exclude, or `NONE`. */
  skip?: U32Column;
}

export interface RayHits {
  /** `NONE` for a miss. */
  ids: Uint32Array;
  t: Float32Array;
  normals: Float32Array;
}

export interface NearestArgs<V extends Vec = Vec2> extends Filter, Moment {
  point: VecLike<V>;
  k?: number;
  maxDistance?: number;
  /** Bits: the layers whose bodies hide what is behind them. */
  sight?: number;
}

export interface Neighbour<V extends Vec = Vec2> {
  id: number;
  distance: number;
  point: V;
}

export interface SweepHit<V extends Vec = Vec2> {
  id: number;
  t: number;
  pos: V;
  point: V;
  normal: V;
}

export interface Overlap<V extends Vec = Vec2> {
  id: number;
  normal: V;
  depth: number;
}

export interface HittestArgs extends Filter {
  point: VecLike<Vec2>;
  /** The grab radius in screen pixels. */
  tolerance?: number;
  /** World units to a screen pixel. */
  pixelSize?: number;
  fill?: boolean;
  stroke?: boolean;
  vertices?: boolean;
  bounds?: boolean;
  /** Search only this body's descendants. */
  root?: number;
  deep?: boolean;
  tester?: "geometric" | "screen";
}

/** The other clients' `Pick`, a name that TypeScript has a use for. */
export interface PickHit {
  id: number;
  type: "vertex" | "fill" | "stroke" | "bounds";
  worldPoint: Vec2;
  localPoint: Vec2;
  vertexIndex?: number;
}

// ---- Pairs, movement and ticks. A column of pairs has two ids to each, the lower first. ----

export interface Contacts {
  pairs: Uint32Array;
  /** With `depths`: how to push the first of each pair out of the second. */
  normals: Float32Array;
  depths: Float32Array;
}

export interface SlideOptions<V extends Vec = Vec2> extends Omit<Filter, "sensors"> {
  /** Without it nothing is ground. */
  up?: VecLike<V>;
  /** The steepest ground, in radians. */
  maxSlope?: number;
  stepHeight?: number;
  /** How far a grounded body follows the ground down. */
  snap?: number;
  /** Fall through one-way bodies. */
  drop?: boolean;
  /** False reports the move without making it. */
  apply?: boolean;
}

export type SlideArgs<V extends Vec = Vec2> = SlideOptions<V> & { delta: VecLike<V> };
export type SlideManyArgs<V extends Vec = Vec2> = SlideOptions<V> &
  SkipMissing & { deltas: F32Column };

export interface Surface<V extends Vec = Vec2> {
  id: number;
  normal: V;
}

export interface Slide<V extends Vec = Vec2> {
  pos: V;
  hits: Surface<V>[];
  ground?: Surface<V>;
  stuck: boolean;
}

export interface Slides {
  /** NaN for a body that was skipped. */
  pos: Float32Array;
  /** What each body stands on, or `NONE`. */
  ground: Uint32Array;
  /** The mover and then the blocker of each hit. */
  hits: Uint32Array;
  normals: Float32Array;
}

export interface Tick {
  tick: number;
  /** The pairs whose contact began. */
  begin: Uint32Array;
  end: Uint32Array;
  /** The pairs of which a fast body flew through the other, and when. */
  crossed: Uint32Array;
  crossedT: Float32Array;
  /** The bodies whose `ttl` ran out. */
  expired: Uint32Array;
  /** Past a limit of the server's: contacts were left as they were. */
  overflow?: boolean;
}

export interface Touching {
  tick: number;
  pairs: Uint32Array;
}

export interface BatchOptions {
  /** End with the first op that fails. */
  stopOnError?: boolean;
  /** Run nothing unless the world is at this tick, which makes it safe to send a batch again. */
  ifTick?: number;
}
