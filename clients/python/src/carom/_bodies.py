"""The methods that add, change and read bodies."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from typing import Any, Literal

from ._columns import ALL
from ._method import Plan, method, reading, writing
from ._results import Places, each, read_body, record
from ._types import Body, Ids, Reals, Shape, StoredBody, Vec


class BodyMethods:
    @method
    def insert(
        self,
        id: int,
        shape: Shape | None = None,
        *,
        pos: Vec | None = None,
        angle: float | None = None,
        rotation: Vec | None = None,
        scale: float | Vec = 1,
        parent: int | None = None,
        enabled: bool = True,
        static: bool = False,
        sensor: bool = False,
        layer: int = 1,
        mask: int = ALL,
        group: int = 0,
        margin: float = 0,
        fast: bool = False,
        ttl: int | None = None,
        one_way: Vec | None = None,
        z: float = 0,
        visible: bool = True,
        listening: bool = True,
        stroke_width: float = 0,
        data: Any = None,
        replace: bool = False,
    ) -> Plan[int]:
        """Adds a body. With `replace`, one that is there takes these keys and the defaults."""
        return writing()

    @method
    def insert_many(self, bodies: Iterable[Body], *, replace: bool = False) -> Plan[int]:
        """Adds all of the bodies or none. A parent may be earlier in the list."""
        return writing()

    @method
    def move(
        self,
        id: int,
        pos: Vec | None = None,
        *,
        angle: float | None = None,
        rotation: Vec | None = None,
        teleport: bool = False,
    ) -> Plan[int]:
        """Sets a body's place or turn."""
        return writing()

    @method
    def move_many(
        self,
        ids: Ids,
        pos: Reals | None = None,
        *,
        angles: Reals | None = None,
        rotations: Reals | None = None,
        teleport: bool = False,
        skip_missing: bool = False,
    ) -> Plan[int]:
        """Sets the places or turns of many bodies, and gives the number applied."""
        return writing()

    @method
    def update(
        self,
        id: int,
        *,
        shape: Shape | Literal[False] | None = None,
        pos: Vec | None = None,
        angle: float | None = None,
        rotation: Vec | None = None,
        scale: float | Vec | None = None,
        parent: int | Literal[False] | None = None,
        enabled: bool | None = None,
        static: bool | None = None,
        sensor: bool | None = None,
        layer: int | None = None,
        mask: int | None = None,
        group: int | None = None,
        margin: float | None = None,
        fast: bool | None = None,
        ttl: int | Literal[False] | None = None,
        one_way: Vec | Literal[False] | None = None,
        z: float | None = None,
        visible: bool | None = None,
        listening: bool | None = None,
        stroke_width: float | None = None,
        data: Any = None,
        teleport: bool = False,
    ) -> Plan[int]:
        """Changes the keys given. `False` clears `shape`, `parent`, `ttl` or `one_way`."""
        return writing()

    @method
    def remove(self, id: int) -> Plan[int]:
        """Removes a body with its descendants, and gives their number."""
        return writing()

    @method
    def remove_many(self, ids: Ids, *, skip_missing: bool = False) -> Plan[int]:
        """Removes many bodies with their descendants, and gives their number."""
        return writing()

    @method
    def get(self, id: int, *, at: float | None = None, clamp: bool = False) -> Plan[StoredBody]:
        """Reads a body, now or at a past tick."""
        return reading(read_body)

    @method
    def get_many(self, ids: Ids, *, at: float | None = None, clamp: bool = False) -> Plan[Places]:
        """Reads the places and turns of many bodies."""
        return reading(record(Places))

    @method
    def list(self, *, from_: int = 0, limit: int = 1000) -> Plan[builtins.list[StoredBody]]:
        """Reads bodies in the order of their ids, starting at `from_`."""
        return reading(each(read_body))
