"""The vecs and columns that calls take."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeAlias


class _Array(Protocol):
    """A NumPy array, or the like."""

    def __array__(self) -> Any:
        """Itself as a NumPy array."""


Vec: TypeAlias = Sequence[float] | _Array
"""Two reals, or three in a 3D world; four for a quaternion."""

Vecs: TypeAlias = Sequence[Vec] | _Array

_Row: TypeAlias = Iterable[int]

Ids: TypeAlias = _Row | Iterable[_Row] | Iterable[Iterable[_Row]] | _Array
"""A column of ids or other integers, flat or in rows. `bytes` are taken as little-endian u32."""

Reals: TypeAlias = Iterable[float] | Iterable[Vec] | Iterable[Vecs] | _Array
"""A column of reals, flat or in rows. `bytes` are taken as little-endian f32."""
