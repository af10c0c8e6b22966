"""Dumping and restoring a piece at a time, so that a world may be larger than any message."""

from ._errors import BadReply, TooLarge
from ._wire import Message, Script, pack

LARGEST_CHUNK = 4 << 20
SMALLEST_CHUNK = 256


def dump() -> Script:
    chunks = []
    offset = 0
    while True:
        piece = yield Message("dump_chunk", pack({"offset": offset}), False)
        chunks.append(piece["chunk"])
        offset += len(piece["chunk"])
        if not piece["chunk"] or offset > piece["size"]:
            raise BadReply("the pieces of the dump do not add up")
        if offset == piece["size"]:
            return b"".join(chunks)


def _restore_in_chunks(data: bytes, durable: bool, length: int) -> Script:
    for offset in range(0, len(data) or 1, length):
        chunk = memoryview(data)[offset : offset + length]
        args = {"size": len(data), "offset": offset, "durable": durable, "chunk": chunk}
        # Only the last piece makes the world.
        made = yield Message("restore_chunk", pack(args), offset + length >= len(data))
    return made


def restore(data: bytes, durable: bool) -> Script:
    length = min(len(data), LARGEST_CHUNK) or 1
    # The server's limit on a message is not known until a piece is past it.
    while True:
        try:
            return (yield from _restore_in_chunks(data, durable, length))
        except TooLarge:
            if length <= SMALLEST_CHUNK:
                raise
            length //= 4
