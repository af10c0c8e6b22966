"""Drives a router over plain sockets, in the thread that waits."""

import selectors
import socket
from collections.abc import Iterable
from time import monotonic
from typing import Any

from ._errors import Disconnected
from ._link import Link
from ._method import Pending
from ._router import Router

READ_SIZE = 1 << 18
LONGEST_WAIT = 3600.0

# After this long a quiet connection is checked before use, so that a server's restart between two
# writes does not leave the second in doubt. Busy connections are spared the system call.
QUIET = 0.001


def _open(link: Link) -> socket.socket:
    patience = min(max(link.opening_until - monotonic(), 0.001), LONGEST_WAIT)
    if not link.path:
        opened = socket.create_connection((link.host, link.port), patience)
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        return opened
    opened = socket.socket(socket.AF_UNIX)
    try:
        opened.settimeout(patience)
        opened.connect(link.path)
    except OSError:
        opened.close()
        raise
    return opened


class Sockets:
    def __init__(
        self, address: str | Iterable[str], token: str | None, timeout: float | None, retry: bool
    ) -> None:
        self.router = Router(address, token, timeout, retry, self._hang_up)
        # Unlike epoll, these hold no descriptor that would need closing.
        self._selector = getattr(selectors, "PollSelector", selectors.SelectSelector)()
        self._sockets: dict[Link, socket.socket] = {}
        self._unwritten: dict[Link, memoryview] = {}
        self._buffer = memoryview(bytearray(READ_SIZE))
        self._heard_at = 0.0

    def notice_hang_ups(self) -> None:
        if self._sockets and monotonic() > self._heard_at + QUIET:
            self._listen(0)

    def wait_for(self, outcomes: Iterable[Pending[Any]]) -> None:
        router = self.router
        try:
            for outcome in outcomes:
                while not outcome.done():
                    while router.stirred:
                        self._write(router.stirred.popitem()[0])
                    if not outcome.done():
                        self._listen(min(router.wake_at - monotonic(), LONGEST_WAIT))
                        router.wake()
        except BaseException:
            # An interruption may have fallen in the middle of a message.
            router.abandon(Disconnected("the call was interrupted"))
            raise

    def _hang_up(self, link: Link) -> None:
        self._unwritten.pop(link, None)
        if closing := self._sockets.pop(link, None):
            self._selector.unregister(closing)
            closing.close()

    def _connect(self, link: Link) -> None:
        self.router.opening(link)
        try:
            opened = _open(link)
        except (OSError, ValueError) as error:
            return self.router.broke(link, error)
        opened.setblocking(False)
        self._sockets[link] = opened
        self._selector.register(opened, selectors.EVENT_READ, link)

    def _write(self, link: Link) -> None:
        if link not in self._sockets and link.unsent:
            self._connect(link)
        if link not in self._sockets:
            return
        connection = self._sockets[link]
        rest = self._unwritten.pop(link, None)
        was_full = rest is not None
        try:
            while rest or link.has_output():
                rest = rest or memoryview(link.take_output())
                rest = rest[connection.send(rest) :]
        except BlockingIOError:
            assert rest is not None
            self._unwritten[link] = rest
        except OSError:
            # Reading finds the failure too, after whatever the server said about its cause.
            rest = None
        if bool(rest) != was_full:
            writing = selectors.EVENT_WRITE if rest else 0
            self._selector.modify(connection, selectors.EVENT_READ | writing, link)

    def _listen(self, patience: float) -> None:
        for key, events in self._selector.select(max(patience, 0)):
            if events & selectors.EVENT_WRITE:
                self.router.stirred[key.data] = None
            if events & selectors.EVENT_READ and key.data in self._sockets:
                self._read(key.data)
        self._heard_at = monotonic()

    def _read(self, link: Link) -> None:
        try:
            size = self._sockets[link].recv_into(self._buffer)
        except BlockingIOError:
            return
        except OSError as error:
            return self.router.broke(link, error)
        if size:
            self.router.received(link, self._buffer[:size])
        else:
            self.router.closed_by_server(link)
