// What the generated types choose between forms with.
import type { Vec, Vec2 } from "./values.js";

export type ByDims<V extends Vec, In2D, In3D> = V extends Vec2 ? In2D : In3D;

/** Exactly one of the forms: the keys of the others are ruled out. */
export type OneOf<
  Form,
  Keys extends PropertyKey = Form extends unknown ? keyof Form : never,
> = Form extends unknown ? Form & { [Key in Exclude<Keys, keyof Form>]?: never } : never;
