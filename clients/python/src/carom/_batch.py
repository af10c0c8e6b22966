"""Batches: many ops on one world in one request, with nothing in between."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from ._errors import Error, NotRun, from_wire
from ._generated.methods import BatchMethods
from ._method import Deferring, Pending
from ._reply import Reply
from ._wire import Message, Request, array_header, pack

Ran = TypeVar("Ran")
Self = TypeVar("Self")


class _Ops(BatchMethods, Deferring, Generic[Ran]):
    def __init__(
        self,
        send: Callable[[Request[None]], Ran],
        if_tick: int | None,
        stop_on_error: bool,
        check: bool,
    ) -> None:
        self._send = send
        self._options = {"if_tick": if_tick, "stop_on_error": stop_on_error, "ops": None}
        self._check = check
        self._ops: list[tuple[Request[Any], Pending[Any]]] = []
        self._sent = False

    def run(self) -> Ran:
        """Sends the ops, as the end of a `with` block does."""
        self._require_unsent()
        self._sent = True
        parts = [pack(self._options)[:-1], array_header(len(self._ops))]
        writes = False
        for request, _ in self._ops:
            method, args, op_writes = request.message
            parts += pack((method, None))[:-1], args
            writes |= op_writes
        message = Message("batch", b"".join(parts), writes)
        return self._send(Request(message, self._hand_out, failed=self._fail_rest))

    def _require_unsent(self) -> None:
        if self._sent:
            raise RuntimeError("this batch has run; start another")

    def _submit(self, request: Request[Any]) -> Pending[Any]:
        self._require_unsent()
        pending: Pending[Any] = Pending()
        self._ops.append((request, pending))
        return pending

    def _hand_out(self, outcomes: Any) -> None:
        first = None
        for (request, pending), (error, result) in zip(self._ops, outcomes):
            if error is None:
                pending._settle(None, request.read(result))
            else:
                pending._settle(from_wire(error))
                first = first or pending.exception()
        if len(outcomes) != len(self._ops):
            if not first:
                raise ValueError(f"a batch of {len(self._ops)} ops got {len(outcomes)} answers")
            self._fail_rest(NotRun(f"the batch stopped at an earlier op: {first}"))
        if first and self._check:
            raise first

    def _fail_rest(self, error: Error) -> None:
        for _, pending in self._ops:
            if not pending.done():
                pending._settle(error)


class _Block(_Ops[Ran]):
    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None and not self._sent:
            self.run()


class Batch(_Block[None]):
    """Gathers ops, each of which returns a `Pending`. Leaving the `with` block runs them."""


class PipelinedBatch(_Block[Pending[None]]):
    """As `Batch`, but leaving the `with` block only adds it to its pipeline."""


class AsyncBatch(_Ops[Reply[None]]):
    """As `Batch`, for `async with`. Ops are added without `await`."""

    async def __aenter__(self: Self) -> Self:
        return self

    async def __aexit__(self, kind: object, *_: object) -> None:
        if kind is None and not self._sent:
            await self.run()
