"""The answers of queries, movement and ticks. Columns are flat: x0 y0 x1 y1, or a0 b0 a1 b1."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Literal, TypeVar, cast

from ._columns import read_ids, read_reals
from ._types import StoredBody

T = TypeVar("T")


@dataclass(slots=True)
class RayHit:
    id: int
    t: float
    point: list[float]
    normal: list[float]
    part: int | None = None
    """The triangle of a mesh."""


@dataclass(slots=True)
class RayHits:
    """For each ray its closest hit; a miss has the id `NONE`."""

    ids: array[int]
    t: array[float]
    normals: array[float]


@dataclass(slots=True)
class Matches:
    """How many bodies each probe touches, and their ids, probe after probe."""

    counts: array[int]
    ids: array[int]


@dataclass(slots=True)
class Neighbour:
    id: int
    distance: float
    point: list[float]


@dataclass(slots=True)
class SweepHit:
    id: int
    t: float
    pos: list[float]
    point: list[float]
    normal: list[float]


@dataclass(slots=True)
class Overlap:
    id: int
    normal: list[float]
    depth: float


@dataclass(slots=True)
class Pick:
    id: int
    type: Literal["vertex", "fill", "stroke", "bounds"]
    world_point: list[float]
    local_point: list[float]
    vertex_index: int | None = None


@dataclass(slots=True)
class Places:
    """NaN stands for a missing body. A 2D world has `angles`, and a 3D one `rotations`."""

    pos: array[float]
    angles: array[float] | None = None
    rotations: array[float] | None = None


@dataclass(slots=True)
class Contacts:
    """For each pair, how to push the first body out of the second."""

    pairs: array[int]
    normals: array[float]
    depths: array[float]


@dataclass(slots=True)
class Surface:
    id: int
    normal: list[float]


@dataclass(slots=True)
class Slide:
    pos: list[float]
    hits: list[Surface]
    stuck: bool
    ground: Surface | None = None


@dataclass(slots=True)
class Slides:
    """For each body its place and its ground or `NONE`; for each hit two ids and a normal."""

    pos: array[float]
    ground: array[int]
    hits: array[int]
    normals: array[float]


@dataclass(slots=True)
class Tick:
    tick: int
    begin: array[int]
    end: array[int]
    crossed: array[int]
    crossed_t: array[float]
    expired: array[int]
    overflow: bool = False


@dataclass(slots=True)
class Touching:
    tick: int
    pairs: array[int]


def as_is(value: Any) -> Any:
    return value


def each(read: Callable[[Any], T]) -> Callable[[Any], list[T]]:
    return lambda values: [read(value) for value in values]


def optional(read: Callable[[Any], T]) -> Callable[[Any], T | None]:
    return lambda value: None if value is None else read(value)


def record(kind: type[T]) -> Callable[[Any], T]:
    """Reads a map by the annotations of `kind`, passing over keys that a newer server adds."""
    return _record_reader(cast(Any, kind))


@cache
def _record_reader(kind: Any) -> Callable[[Any], Any]:
    keys = [(key.name, _reader_of(str(key.type).removesuffix(" | None"))) for key in fields(kind)]
    return lambda value: kind(**{key: read(value[key]) for key, read in keys if key in value})


def _reader_of(annotation: str) -> Callable[[Any], Any]:
    match annotation:
        case "array[int]":
            return read_ids
        case "array[float]":
            return read_reals
        case "Surface":
            return record(Surface)
        case "list[Surface]":
            return each(record(Surface))
    return as_is


def read_body(value: Any) -> StoredBody:
    shape = value.get("shape")
    if shape and shape["type"] == "mesh":
        shape["vertices"] = read_reals(shape["vertices"])
        shape["indices"] = read_ids(shape["indices"])
    body: StoredBody = value
    return body
