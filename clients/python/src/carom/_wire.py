"""Requests, and MessagePack as the server speaks it."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from threading import local
from typing import Any, Generic, NamedTuple, TypeVar

import msgpack

from ._errors import Error

T = TypeVar("T")

# A body's data may hold text that is not UTF-8, and comes back as it was.
_TEXT_ERRORS = "surrogateescape"
_per_thread = local()


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "__len__") and hasattr(value, "__getitem__"):
        return list(value)
    raise TypeError(f"cannot send {value!r:.100}, of type {type(value).__name__}")


def pack(value: Any) -> bytes:
    try:
        packer = _per_thread.packer
    except AttributeError:
        packer = _per_thread.packer = msgpack.Packer(default=_plain, unicode_errors=_TEXT_ERRORS)
    packed: bytes = packer.pack(value)
    return packed


def array_header(count: int) -> bytes:
    return b"\xdd" + count.to_bytes(4, "big")


def _map_of(entries: list[tuple[Any, Any]]) -> Any:
    try:
        return dict(entries)
    except TypeError:
        return entries  # a body's data, with keys that no dict can hold


def unpacker() -> Any:
    return msgpack.Unpacker(
        strict_map_key=False,
        object_pairs_hook=_map_of,
        unicode_errors=_TEXT_ERRORS,
        max_buffer_size=2**31 - 1,
    )


class Message(NamedTuple):
    method: str
    args: bytes
    writes: bool
    """Whether it could do harm if it ran twice."""

    def encode(self, number: int, world: str | None) -> bytes:
        if world is None:
            return pack((0, number, self.method, (None,)))[:-1] + self.args
        return pack((0, number, self.method, (world, None)))[:-1] + self.args


Script = Generator[Message, Any, Any]
"""Messages for one connection, each chosen by the result or the error of the one before."""


@dataclass(slots=True)
class Request(Generic[T]):
    message: Message
    read: Callable[[Any], T]
    script: Callable[[], Script] | None = None
    """Runs in place of the message, and from its start whenever the connection changes."""
    source: str | None = None
    """The world that a `create` copies."""
    failed: Callable[[Error], None] | None = None


def check_name(world: str) -> str:
    """A name is encoded only as its call is sent, when a failure would take others with it."""
    if not isinstance(world, str):
        raise TypeError(f"a world's name is a str, got {world!r}")
    world.encode()
    return world
