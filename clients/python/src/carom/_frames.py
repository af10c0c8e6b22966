"""The methods about a world's frames: pairs, movement and ticks."""

from __future__ import annotations

import math
from array import array

from ._columns import ALL, read_ids
from ._method import Plan, method, reading, writing
from ._results import Contacts, Slide, Slides, Tick, Touching, each, record
from ._types import Ids, Reals, Stats, Vec


class FrameMethods:
    @method
    def stats(self) -> Plan[Stats]:
        """The world's size and settings."""
        return reading()

    @method
    def pairs(self) -> Plan[array[int]]:
        """Every two bodies that touch and may pair, as a0 b0 a1 b1."""
        return reading(read_ids)

    @method
    def contacts(self) -> Plan[Contacts]:
        """The pairs that have no sensor, and how to part each."""
        return reading(record(Contacts))

    @method
    def slide(
        self,
        id: int,
        delta: Vec,
        *,
        up: Vec | None = None,
        max_slope: float = math.pi / 4,
        step_height: float = 0,
        snap: float = 0,
        drop: bool = False,
        apply: bool = True,
        mask: int = ALL,
        exclude: Ids | None = None,
    ) -> Plan[Slide]:
        """Moves a body as a character moves, sliding along what blocks it."""
        return writing(record(Slide))

    @method
    def slide_many(
        self,
        ids: Ids,
        deltas: Reals,
        *,
        up: Vec | None = None,
        max_slope: float = math.pi / 4,
        step_height: float = 0,
        snap: float = 0,
        drop: bool = False,
        apply: bool = True,
        mask: int = ALL,
        exclude: Ids | None = None,
        skip_missing: bool = False,
    ) -> Plan[Slides]:
        """Slides many bodies in turn."""
        return writing(record(Slides))

    @method
    def tick(self) -> Plan[Tick]:
        """Closes a frame, and reports the contacts that began and ended."""
        return writing(record(Tick))

    @method
    def touching(self, id: int | None = None) -> Plan[Touching]:
        """The contacts that the last tick left, or only one body's."""
        return reading(record(Touching))

    @method
    def events(self, since: int) -> Plan[list[Tick]]:
        """What the ticks after `since` reported."""
        return reading(each(record(Tick)))
