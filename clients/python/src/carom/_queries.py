"""The queries. Each takes a filter: `mask`, `exclude`, `sensors`, and most a past tick `at`."""

from __future__ import annotations

from typing import Literal

from ._columns import ALL
from ._method import Plan, method, reading
from ._results import Matches, Neighbour, Overlap, Pick, RayHit, RayHits, SweepHit
from ._results import each, optional, record
from ._types import Ids, Reals, Shape, Vec, Vecs


class QueryMethods:
    @method
    def query(
        self,
        *,
        point: Vec | None = None,
        box: Vecs | None = None,
        shape: Shape | None = None,
        pos: Vec | None = None,
        angle: float | None = None,
        rotation: Vec | None = None,
        id: int | None = None,
        sort: bool = False,
        limit: int | None = None,
        within: bool = False,
        mask: int = ALL,
        exclude: Ids | None = None,
        sensors: bool = False,
        at: float | None = None,
        clamp: bool = False,
    ) -> Plan[list[int]]:
        """The ids of the bodies that a `point`, `box`, `shape` or the body `id` touches."""
        return reading()

    @method
    def query_many(
        self,
        *,
        boxes: Reals | None = None,
        circles: Reals | None = None,
        mask: int = ALL,
        exclude: Ids | None = None,
        sensors: bool = False,
        at: float | None = None,
        clamp: bool = False,
    ) -> Plan[Matches]:
        """What each of many boxes (min, max) or circles (centre, radius) touches."""
        return reading(record(Matches))

    @method
    def raycast(
        self,
        origin: Vec,
        dir: Vec | None = None,
        *,
        to: Vec | None = None,
        max_t: float | None = None,
        inside: bool = True,
        mode: Literal["closest", "any"] = "closest",
        mask: int = ALL,
        exclude: Ids | None = None,
        sensors: bool = False,
        at: float | None = None,
        clamp: bool = False,
    ) -> Plan[RayHit | None]:
        """Casts a ray along `dir`, or as far as `to`. For every hit there is `raycast_all`."""
        if str(mode) == "all":
            raise ValueError('raycast: mode is "closest" or "any"; for every hit call raycast_all')
        return reading(optional(record(RayHit)))

    @method
    def raycast_all(
        self,
        origin: Vec,
        dir: Vec | None = None,
        *,
        to: Vec | None = None,
        max_t: float | None = None,
        inside: bool = True,
        mask: int = ALL,
        exclude: Ids | None = None,
        sensors: bool = False,
        at: float | None = None,
        clamp: bool = False,
    ) -> Plan[list[RayHit]]:
        """Every body that a ray hits, nearest first."""
        return Plan(each(record(RayHit)), method="raycast", keys={"mode": "all"})

    @method
    def raycast_many(
        self,
        origins: Reals,
        dirs: Reals,
        *,
        max_t: float | None = None,
        inside: bool = True,
        skip: Ids | None = None,
        mask: int = ALL,
        exclude: Ids | None = None,
        sensors: bool = False,
        at: float | None = None,
        clamp: bool = False,
    ) -> Plan[RayHits]:
        """The closest hit of each of many rays. `skip` has an id or `NONE` for each."""
        return reading(record(RayHits))

    @method
    def nearest(
        self,
        point: Vec,
        *,
        k: int = 1,
        max_distance: float | None = None,
        sight: int = 0,
        mask: int = ALL,
        exclude: Ids | None = None,
        sensors: bool = False,
        at: float | None = None,
        clamp: bool = False,
    ) -> Plan[list[Neighbour]]:
        """The `k` nearest bodies that nothing on the layers `sight` hides."""
        return reading(each(record(Neighbour)))

    @method
    def sweep(
        self,
        delta: Vec,
        *,
        point: Vec | None = None,
        box: Vecs | None = None,
        shape: Shape | None = None,
        pos: Vec | None = None,
        angle: float | None = None,
        rotation: Vec | None = None,
        id: int | None = None,
        mask: int = ALL,
        exclude: Ids | None = None,
        sensors: bool = False,
        at: float | None = None,
        clamp: bool = False,
    ) -> Plan[SweepHit | None]:
        """Moves a probe by `delta` until it would enter a body."""
        return reading(optional(record(SweepHit)))

    @method
    def overlaps(
        self,
        *,
        point: Vec | None = None,
        box: Vecs | None = None,
        shape: Shape | None = None,
        pos: Vec | None = None,
        angle: float | None = None,
        rotation: Vec | None = None,
        id: int | None = None,
        mask: int = ALL,
        exclude: Ids | None = None,
        sensors: bool = False,
        at: float | None = None,
        clamp: bool = False,
    ) -> Plan[list[Overlap]]:
        """How to push a probe out of each body that it touches."""
        return reading(each(record(Overlap)))

    @method
    def hittest(
        self,
        point: Vec,
        *,
        tolerance: float = 0,
        pixel_size: float = 1,
        fill: bool = True,
        stroke: bool = True,
        vertices: bool = False,
        bounds: bool = False,
        root: int | None = None,
        deep: bool = True,
        tester: Literal["geometric", "screen"] = "geometric",
        mask: int = ALL,
        exclude: Ids | None = None,
        sensors: bool = False,
    ) -> Plan[Pick | None]:
        """The topmost body under a point, in a 2D world."""
        return reading(optional(record(Pick)))

    @method
    def hittest_all(
        self,
        point: Vec,
        *,
        tolerance: float = 0,
        pixel_size: float = 1,
        fill: bool = True,
        stroke: bool = True,
        vertices: bool = False,
        bounds: bool = False,
        root: int | None = None,
        deep: bool = True,
        tester: Literal["geometric", "screen"] = "geometric",
        mask: int = ALL,
        exclude: Ids | None = None,
        sensors: bool = False,
    ) -> Plan[list[Pick]]:
        """Every body under a point, topmost first."""
        return Plan(each(record(Pick)), method="hittest", keys={"all": True})
