"""Dumping and restoring a piece at a time, so that a world may be larger than any message."""

from __future__ import annotations

from ._errors import BadReply, TooLarge
from ._wire import Message, Script, pack

LARGEST_CHUNK = 4 << 20
SMALLEST_CHUNK = 256


def dump(history: bool) -> Script:
    extra = {"history": True} if history else {}
    chunks = []
    offset = 0
    while True:
        piece = yield Message("dump_chunk", pack({"offset": offset, **extra}), False)
        chunks.append(piece["chunk"])
        offset += len(piece["chunk"])
        if not piece["chunk"] or offset > piece["size"]:
            raise BadReply("the pieces of the dump do not add up")
        if offset == piece["size"]:
            return b"".join(chunks)


def _restore_in_chunks(data: bytes, durable: bool | None, length: int) -> Script:
    extra = {} if durable is None else {"durable": durable}
    for offset in range(0, len(data) or 1, length):
        chunk = memoryview(data)[offset : offset + length]
        args = {"size": len(data), "offset": offset, **extra, "chunk": chunk}
        # Only the last piece makes the world.
        made = yield Message("restore_chunk", pack(args), offset + length >= len(data))
    return made


class Restore:
    """The server's limit on a message is not known until a piece is past it, and that costs the
    connection. So the length that was learnt outlives each start of the script."""

    def __init__(self, data: bytes, durable: bool | None) -> None:
        self._data = data if isinstance(data, bytes) else bytes(memoryview(data))
        self._durable = durable
        self._length = min(len(self._data), LARGEST_CHUNK) or 1

    def __call__(self) -> Script:
        while True:
            try:
                return (yield from _restore_in_chunks(self._data, self._durable, self._length))
            except TooLarge:
                if self._length <= SMALLEST_CHUNK:
                    raise
                self._length //= 4
