"""What calls take, and the results that are plain dicts: bodies and reports."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict


class _Array(Protocol):
    """A NumPy array, or the like."""

    def __array__(self) -> Any:
        """Itself as a NumPy array."""


Vec: TypeAlias = Sequence[float] | _Array
"""Two reals, or three in a 3D world; four for a quaternion."""

Vecs: TypeAlias = Sequence[Vec] | _Array

Ids: TypeAlias = Iterable[int] | _Array
"""A column of ids. `bytes` are taken as little-endian u32."""

Reals: TypeAlias = Iterable[float] | Iterable[Vec] | Iterable[Vecs] | _Array
"""A column of reals, flat or in rows. `bytes` are taken as little-endian f32."""

IndexKind: TypeAlias = Literal["auto", "grid", "quadtree"]


class _Typed(TypedDict):
    type: Literal[
        "box",
        "circle",
        "sphere",
        "capsule",
        "segment",
        "chain",
        "polygon",
        "triangle",
        "plane",
        "mesh",
    ]


class Shape(_Typed, total=False):
    """A `type` and the keys that go with it. `carom.shapes` makes each kind."""

    half: Vec
    radius: float
    a: Vec
    b: Vec
    c: Vec
    points: Vecs
    closed: bool
    normal: Vec
    point: Vec
    vertices: Reals
    indices: Ids


class _Identified(TypedDict):
    id: int


class Body(_Identified, total=False):
    """One of the bodies of `insert_many`, with the keys of `insert`."""

    shape: Shape
    pos: Vec
    angle: float
    rotation: Vec
    scale: float | Vec
    parent: int
    enabled: bool
    static: bool
    sensor: bool
    layer: int
    mask: int
    group: int
    margin: float
    fast: bool
    ttl: int
    one_way: Vec
    z: float
    visible: bool
    listening: bool
    stroke_width: float
    data: Any


class _AlwaysStored(_Identified):
    pos: list[float]
    world_pos: list[float]
    scale: float | list[float]
    enabled: bool
    static: bool
    sensor: bool
    layer: int
    mask: int
    group: int
    margin: float
    fast: bool
    z: float
    visible: bool
    listening: bool
    stroke_width: float


class StoredBody(_AlwaysStored, total=False):
    """A body as `get` gives it, with every key that has a value."""

    shape: Shape
    box: list[list[float]]
    angle: float
    rotation: list[float]
    parent: int
    ttl: int
    one_way: list[float]
    data: Any


class Greeting(TypedDict):
    server: str
    version: str
    protocol: int
    node: str


class Info(TypedDict):
    version: str
    node: str
    uptime: float
    memory: int
    simd: str
    connections: int
    worlds: int
    requests: int
    threads: int
    max_memory: int
    max_message: int


class _AlwaysInStats(TypedDict):
    bodies: int
    contacts: int
    tick: int
    oldest_tick: int
    epoch: int
    memory: int
    history_memory: int
    rewind_memory: int
    dims: int
    index: IndexKind
    history: int
    durable: bool


class Stats(_AlwaysInStats, total=False):
    idle_ttl: float


class NodeInfo(TypedDict):
    name: str
    address: str
    worlds: int
    load: float
    draining: bool
