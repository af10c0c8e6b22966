// What the client must know of each method: whether it may be repeated, and how to read its result.
import { encode } from "@msgpack/msgpack";
import { bytes, detached, f32, plain, record, u32, type Reader } from "./results.js";

export interface Method {
  readonly name: string;
  readonly encodedName: Uint8Array;
  readonly writes: boolean;
  readonly read: Reader;
}

function define(name: string, writes: boolean, read: Reader): Method {
  return { name, encodedName: encode(name).slice(), writes, read };
}

const reads = (name: string, read = plain) => define(name, false, read);
const writes = (name: string, read = plain) => define(name, true, read);

const body = record({ shape: record({ vertices: f32, indices: u32 }), data: detached });
const tick = record({ begin: u32, end: u32, crossed: u32, crossed_t: f32, expired: u32 });

export const METHODS = {
  ping: reads("ping"),
  hello: reads("hello", record()),
  worlds: reads("worlds"),
  info: reads("info", record()),

  create: writes("create"),
  drop: writes("drop"),
  clear: writes("clear"),
  stats: reads("stats", record()),
  dumpChunk: reads("dump_chunk", record({ chunk: bytes })),
  restoreChunk: writes("restore_chunk"),

  insert: writes("insert"),
  insertMany: writes("insert_many"),
  move: writes("move"),
  moveMany: writes("move_many"),
  update: writes("update"),
  remove: writes("remove"),
  removeMany: writes("remove_many"),
  get: reads("get", body),
  getMany: reads("get_many", record({ pos: f32, angles: f32, rotations: f32 })),
  list: reads("list", body),

  query: reads("query"),
  queryMany: reads("query_many", record({ counts: u32, ids: u32 })),
  raycast: reads("raycast"),
  raycastMany: reads("raycast_many", record({ ids: u32, t: f32, normals: f32 })),
  nearest: reads("nearest"),
  sweep: reads("sweep"),
  overlaps: reads("overlaps"),
  hittest: reads("hittest", record()),

  pairs: reads("pairs", u32),
  contacts: reads("contacts", record({ pairs: u32, normals: f32, depths: f32 })),
  slide: writes("slide"),
  slideMany: writes("slide_many", record({ pos: f32, ground: u32, hits: u32, normals: f32 })),

  tick: writes("tick", tick),
  touching: reads("touching", record({ pairs: u32 })),
  events: reads("events", tick),
  batch: writes("batch"),

  nodes: reads("nodes", record()),
  migrate: writes("migrate"),
  drain: writes("drain"),
};
