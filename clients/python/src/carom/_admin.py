"""The methods about the server, and about worlds as wholes."""

from __future__ import annotations

from typing import Literal

from . import _transfer
from ._bodies import BodyMethods
from ._frames import FrameMethods
from ._method import Plan, method, reading, writing
from ._queries import QueryMethods
from ._results import as_is
from ._types import Greeting, IndexKind, Info, NodeInfo, Vecs


class ServerMethods:
    _token: str | None

    @method
    def ping(self) -> Plan[str]:
        """Checks that the server answers."""
        return reading()

    @method
    def hello(self) -> Plan[Greeting]:
        """Which server this is. The token is given when connecting."""
        return Plan(as_is, keys={"token": self._token})

    @method
    def worlds(self) -> Plan[list[str]]:
        """The names of one node's worlds, ascending."""
        return reading()

    @method
    def info(self) -> Plan[Info]:
        """One node's state."""
        return reading()

    @method
    def nodes(self) -> Plan[list[NodeInfo]]:
        """The live nodes."""
        return reading()

    @method
    def drain(self) -> Plan[int]:
        """Has the node hand over its worlds, and gives their number. Connect to that node alone."""
        return writing()


class WorldMethods(BodyMethods, QueryMethods, FrameMethods):
    @method
    def create(
        self,
        *,
        dims: Literal[2, 3] | None = None,
        index: IndexKind | None = None,
        cell: float | None = None,
        bounds: Vecs | None = None,
        max_depth: int | None = None,
        capacity: int | None = None,
        history: int | None = None,
        from_: str | None = None,
        idle_ttl: float | None = None,
        durable: bool = False,
        if_missing: bool = False,
    ) -> Plan[bool]:
        """Makes the world: empty and 2D, or like `from_`. False if `if_missing` found it there."""
        return writing()

    @method
    def drop(self) -> Plan[bool]:
        """Deletes the world."""
        return writing()

    @method
    def clear(self) -> Plan[int]:
        """Removes every body, contact and past tick, and gives the number of bodies."""
        return writing()

    @method
    def dump(self) -> Plan[bytes]:
        """The world as bytes, however large it is."""
        return Plan(as_is, script=_transfer.dump)

    @method
    def restore(self, dump: bytes, *, durable: bool = False) -> Plan[bool]:
        """Makes the world, which must not exist, from a dump of any size."""
        return Plan(as_is, True, script=_transfer.Restore(dump, durable))

    @method
    def migrate(self, to: str) -> Plan[bool]:
        """Hands the world to the node named `to`."""
        return writing()
