"""One node's address, and the calls that are under way on the connection to it. No I/O."""

from __future__ import annotations

import math
import re
from collections import deque
from collections.abc import Callable
from typing import Any

from ._errors import Error
from ._wire import Request, Script, unpacker

UNIX_PREFIX = "unix:"
DEFAULT_PORT = 7733
WRITE_SIZE = 1 << 18

_ADDRESS = re.compile(r"(?:\[(?P<ipv6>[^\[\]\s]+)\]|(?P<name>[^\[\]:/\s]+))(?::(?P<port>\d+))?")

Finish = Callable[[Error | None, Any], None]


class Call:
    """A request on its way to an answer."""

    __slots__ = (
        "request",
        "world",
        "finish",
        "message",
        "deadline",
        "number",
        "setback",
        "tries_left",
        "placed",
        "script",
        "step",
        "furthest_step",
    )

    def __init__(self, request: Request[Any], world: str | None, finish: Finish) -> None:
        self.request = request
        self.world = world
        self.finish = finish
        self.message = request.message
        self.deadline = self.tries_left = math.inf
        self.number = self.step = self.furthest_step = 0
        self.setback: Error | None = None  # why it last had to be sent again
        self.placed = request.message.method not in ("create", "restore")
        self.script: Script | None = None


class Link:
    def __init__(self, address: str) -> None:
        self.address = address.strip()
        self.path = self.host = ""
        self.port = 0
        if self.address.startswith(UNIX_PREFIX):
            self.path = self.address.removeprefix(UNIX_PREFIX)
        elif match := _ADDRESS.fullmatch(self.address):
            self.host = match["ipv6"] or match["name"]
            self.port = int(match["port"] or DEFAULT_PORT)
            self.address = f"[{self.host}]" if match["ipv6"] else self.host
            self.address += f":{self.port}"
        if not self.path and not 0 < self.port < 65536:
            raise ValueError(
                f"an address is host, host:port, [ipv6]:port or unix:PATH, got {address!r}"
            )
        self.shunned_until = 0.0
        self.unsent: deque[Call] = deque()
        self.sent: deque[Call] = deque()
        self._last_number = 0
        self.reset()

    def reset(self, keep_unsent: bool = False) -> None:
        self.opening_until = math.inf
        self.greeting = b""  # all that is sent until it has been answered
        self.ready = False
        self.replies: Any = None
        self.sent.clear()
        if not keep_unsent:
            self.unsent.clear()

    def begin(self, greeting: bytes, deadline: float) -> None:
        self.greeting = greeting
        self.opening_until = deadline
        self.replies = unpacker()

    def has_output(self) -> bool:
        return bool(self.unsent if self.ready else self.greeting)

    def take_output(self) -> bytes:
        """The next bytes to write. From here on their calls may have run."""
        if not self.ready:
            greeting, self.greeting = self.greeting, b""
            return greeting
        parts = []
        size = 0
        while self.unsent and size < WRITE_SIZE:
            call = self.unsent.popleft()
            call.number = self._last_number = self._last_number % 0xFFFFFFFF + 1
            parts.append(call.message.encode(call.number, call.world))
            size += len(parts[-1])
            self.sent.append(call)
        return b"".join(parts)
