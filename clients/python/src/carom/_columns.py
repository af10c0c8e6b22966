"""Columns: many numbers in one run of little-endian bytes."""

from __future__ import annotations

import sys
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, TypeVar

NONE = 0xFFFFFFFF
"""In a column of ids: no body."""

ALL = 0xFFFFFFFF
"""As a mask: every layer."""

Number = TypeVar("Number", int, float)

_BIG_ENDIAN = sys.byteorder == "big"


def rows(column: Iterable[Number], width: int = 2) -> Iterator[tuple[Number, ...]]:
    """A flat column as tuples: `for a, b in rows(tick.begin)`."""
    return zip(*[iter(column)] * width, strict=True)


def _swapped(numbers: array[Any]) -> array[Any]:
    if _BIG_ENDIAN:
        numbers.byteswap()
    return numbers


def read_ids(data: bytes) -> array[int]:
    return _swapped(array("I", data))


def read_reals(data: bytes) -> array[float]:
    return _swapped(array("f", data))


def _is_raw(values: Any) -> bool:
    if isinstance(values, memoryview):
        return values.format == "B"
    return isinstance(values, (bytes, bytearray))


def _flattened(values: Any) -> Any:
    if not isinstance(values, (array, list, tuple)):
        values = values.tolist() if isinstance(values, memoryview) else list(values)
    while len(values) and hasattr(values[0], "__len__") and not isinstance(values[0], str):
        if len(set(map(len, values))) > 1:
            raise ValueError("the rows of a column must be of one length")
        values = list(chain.from_iterable(values))
    return values


def write_ids(values: Any) -> bytes:
    if _is_raw(values):
        return bytes(values)
    if not hasattr(values, "__array__"):
        return _swapped(array("I", _flattened(values))).tobytes()
    given = values.__array__()
    if given.size and given.dtype.kind not in "iu":
        raise TypeError(f"must be integers, got an array of {given.dtype}")
    # NumPy would wrap these round to the id of some other body.
    if given.size and given.dtype != "<u4" and (given.min() < 0 or given.max() > NONE):
        raise ValueError(f"must be from 0 to {NONE}, got {given.min()} to {given.max()}")
    return bytes(given.astype("<u4", copy=False).tobytes())


def write_reals(values: Any) -> bytes:
    if _is_raw(values):
        return bytes(values)
    if hasattr(values, "__array__"):
        return bytes(values.__array__().astype("<f4", casting="same_kind", copy=False).tobytes())
    return _swapped(array("f", _flattened(values))).tobytes()
