"""The asyncio client and its worlds."""

from __future__ import annotations

import asyncio
from collections.abc import Generator, Iterable
from functools import partial
from typing import Any

from ._admin import ServerMethods, WorldMethods
from ._batch import AsyncBatch
from ._errors import Error
from ._method import Awaiting
from ._reply import Reply
from ._transports import Transports
from ._wire import Request, check_name


def connect_async(
    address: str | Iterable[str] = "127.0.0.1:7733",
    *,
    token: str | None = None,
    timeout: float | None = 10.0,
    retry: bool = True,
) -> AsyncClient:
    """As `connect`, for `await` or `async with`."""
    return AsyncClient(address, token=token, timeout=timeout, retry=retry)


def _settle(future: asyncio.Future[Any], error: Error | None, result: Any) -> None:
    if future.done():
        return
    if error:
        future.set_exception(error)
    else:
        future.set_result(result)


class AsyncClient(ServerMethods, Awaiting):
    """A connection for the tasks of one event loop; see `connect_async`.

    A call is queued when it is made, and returns a future, so calls that are not awaited in turn
    are pipelined. Cancelling the future does not take the call back.
    """

    def __init__(
        self,
        address: str | Iterable[str] = "127.0.0.1:7733",
        *,
        token: str | None = None,
        timeout: float | None = 10.0,
        retry: bool = True,
    ) -> None:
        self._token = token
        self._transports = Transports(address, token, timeout, retry)
        self._router = self._transports.router

    @property
    def timeout(self) -> float | None:
        """The seconds that each call from now on may take; None is for ever."""
        return self._router.timeout

    @timeout.setter
    def timeout(self, seconds: float | None) -> None:
        self._router.timeout = seconds

    def world(self, name: str) -> AsyncWorld:
        """The world of this name, whether or not it exists. Asks the server nothing."""
        return AsyncWorld(self, name)

    async def close(self) -> None:
        """Fails the calls that have no answer yet."""
        await self._transports.close()

    async def __aenter__(self) -> AsyncClient:
        greeted = self._transports.future()
        self._router.greet(partial(_settle, greeted))
        self._transports.stir()
        try:
            await greeted
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __await__(self) -> Generator[Any, None, AsyncClient]:
        return self.__aenter__().__await__()

    def _submit(self, request: Request[Any], world: str | None = None) -> Reply[Any]:
        self._router.check(request)
        future = self._transports.future()
        self._router.submit(request, world, partial(_settle, future))
        self._transports.stir()
        return future


class AsyncWorld(WorldMethods, Awaiting):
    def __init__(self, client: AsyncClient, name: str) -> None:
        self._client = client
        self.name = check_name(name)

    def batch(
        self, *, if_tick: int | None = None, stop_on_error: bool = False, check: bool = True
    ) -> AsyncBatch:
        """Gathers ops for one request. `check` raises the first failure once they have run."""
        return AsyncBatch(self._submit, if_tick, stop_on_error, check)

    def _submit(self, request: Request[Any]) -> Reply[Any]:
        return self._client._submit(request, self.name)
