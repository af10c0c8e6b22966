"""What a call of the asyncio client returns."""

from __future__ import annotations

from asyncio import Future
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class Reply(Future[T], Coroutine[Any, Any, T]):
    """The future of a call that is already queued.

    It also acts as a coroutine that awaits itself, since `create_task` takes nothing else.
    """

    def send(self, value: Any) -> Any:
        return next(self.__await__())

    def throw(self, error: Any, value: Any = None, traceback: Any = None) -> Any:
        self.cancel()
        raise error if value is None else value

    def close(self) -> None:
        self.cancel()
