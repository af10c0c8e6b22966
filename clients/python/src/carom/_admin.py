"""All the methods of a client and of a world: the generated ones, and those that take more."""

from __future__ import annotations

from . import _transfer
from ._convert import as_is
from ._generated.methods import BatchMethods, NodeMethods, WholeWorldMethods
from ._generated.types import Greeting
from ._method import Plan, method


class ServerMethods(NodeMethods):
    _token: str | None

    @method()
    def hello(self) -> Plan[Greeting]:
        """Which server this is. The token is given when connecting."""
        return Plan(as_is, keys={"token": self._token})


class WorldMethods(BatchMethods, WholeWorldMethods):
    @method()
    def dump(self, *, history: bool = False) -> Plan[bytes]:
        """The world as bytes, however large it is. With `history` they hold its past ticks too."""
        return Plan(as_is, script=lambda: _transfer.dump(history))

    @method()
    def restore(self, dump: bytes, *, durable: bool | None = None) -> Plan[bool]:
        """Makes the world, which must not exist, from a dump of any size.

        Unless `durable` is given, it is durable if the dumped world was and the server has a
        `--data-dir`.
        """
        return Plan(as_is, True, script=_transfer.Restore(dump, durable))
