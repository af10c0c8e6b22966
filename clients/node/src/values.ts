// The vecs and columns that arguments and results are made of.

export type Vec2 = [x: number, y: number];
export type Vec3 = [x: number, y: number, z: number];
export type Vec = Vec2 | Vec3;
export type Quaternion = [x: number, y: number, z: number, w: number];

/** A vec as an argument: a tuple, or a typed array such as a math library's. */
export type VecLike<V extends number[]> = Readonly<V> | Float32Array | Float64Array;
export type BoxLike<V extends Vec> = readonly [min: VecLike<V>, max: VecLike<V>];

/** Many ids or cells. A Uint32Array or a DataView is sent as it lies in memory. */
export type U32Column = Uint32Array | Uint16Array | Uint8Array | DataView | readonly number[];
/** Many reals, vecs interleaved. A Float32Array or a DataView is sent as it lies in memory. */
export type F32Column = Float32Array | Float64Array | DataView | readonly number[];
/** Many vecs: interleaved, or in an array. */
export type VecColumn = F32Column | readonly VecLike<Vec>[];
/** The points of a shape: in an array, or interleaved in a typed array. */
export type Points<V extends Vec> = readonly VecLike<V>[] | Float32Array | Float64Array;

/** The id that stands for no body. */
export const NONE = 0xffffffff;
