"""Drives a router over asyncio's transports."""

from __future__ import annotations

import asyncio
import math
import socket
from collections.abc import Iterable
from time import monotonic
from typing import Any, cast

from ._link import Link
from ._reply import Reply
from ._router import Router


class Connection(asyncio.Protocol):
    """One connection to one node. It reports nothing once the router has given it up."""

    def __init__(self, owner: Transports, link: Link) -> None:
        self._owner = owner
        self._link = link
        self._transport: asyncio.Transport | None = None
        self._full = self._given_up = False
        self.opening = owner.loop.create_task(self._open())

    async def _open(self) -> None:
        link, loop = self._link, self._owner.loop
        try:
            if link.path:
                await loop.create_unix_connection(lambda: self, link.path)
            else:
                await loop.create_connection(lambda: self, link.host, link.port)
        except (OSError, ValueError) as error:
            self.connection_lost(error)

    def give_up(self) -> None:
        self._given_up = True
        self.opening.cancel()
        if self._transport:
            self._transport.abort()

    def write(self) -> None:
        transport = self._transport
        while transport and self._link.has_output() and not (self._full or transport.is_closing()):
            transport.write(self._link.take_output())

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        if self._given_up:
            self._transport.abort()
        elif not self._link.path:
            opened = transport.get_extra_info("socket")
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self.write()

    def data_received(self, data: bytes) -> None:
        if not self._given_up:
            self._owner.router.received(self._link, data)
            self._owner.stir()

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, error: Exception | None) -> None:
        if self._given_up:
            return
        if error:
            self._owner.router.broke(self._link, error)
        else:
            self._owner.router.closed_by_server(self._link)
        self._owner.stir()

    def pause_writing(self) -> None:
        self._full = True

    def resume_writing(self) -> None:
        self._full = False
        self._owner.router.stirred[self._link] = None
        self._owner.stir()


class Transports:
    def __init__(
        self, address: str | Iterable[str], token: str | None, timeout: float | None, retry: bool
    ) -> None:
        self.router = Router(address, token, timeout, retry, self._hang_up)
        self._connections: dict[Link, Connection] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._flushing = False
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = math.inf

    @property
    def loop(self) -> asyncio.AbstractEventLoop:
        running = asyncio.get_running_loop()
        self._loop = self._loop or running
        if self._loop is not running:
            raise RuntimeError("this client belongs to another event loop")
        return running

    def future(self) -> Reply[Any]:
        return Reply(loop=self.loop)

    def stir(self) -> None:
        """Waits for the loop's next turn, so that the calls of this one leave in one write."""
        if not self._flushing and (self.router.stirred or self.router.wake_at < self._timer_at):
            self._flushing = True
            self.loop.call_soon(self._flush)

    async def close(self) -> None:
        opening = [connection.opening for connection in self._connections.values()]
        self.router.close()
        if self._timer:
            self._timer.cancel()
        await asyncio.gather(*opening, return_exceptions=True)
        await asyncio.sleep(0)  # a transport closes its socket on the next turn

    def _hang_up(self, link: Link) -> None:
        if connection := self._connections.pop(link, None):
            connection.give_up()

    def _flush(self) -> None:
        self._flushing = False
        router = self.router
        while router.stirred:
            link = router.stirred.popitem()[0]
            if link in self._connections:
                self._connections[link].write()
            elif link.unsent:
                router.opening(link)
                self._connections[link] = Connection(self, link)
        if router.wake_at < self._timer_at and not router.closed:
            if self._timer:
                self._timer.cancel()
            self._timer_at = router.wake_at
            self._timer = self.loop.call_later(router.wake_at - monotonic(), self._wake)

    def _wake(self) -> None:
        self._timer_at = math.inf
        self.router.wake()
        self._flush()
