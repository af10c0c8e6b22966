"""The blocking client, its worlds and its pipelines."""

from __future__ import annotations

from collections.abc import Iterable
from threading import Lock
from typing import Any

from ._admin import ServerMethods, WorldMethods
from ._batch import Batch, PipelinedBatch
from ._method import Blocking, Deferring, Pending
from ._sockets import Sockets
from ._wire import Request, check_name

_Queued = tuple[Request[Any], str | None, Pending[Any]]


def connect(
    address: str | Iterable[str] = "127.0.0.1:7733",
    *,
    token: str | None = None,
    timeout: float | None = 10.0,
    retry: bool = True,
) -> Client:
    """Connects to the first address that answers.

    An address is `host`, `host:port`, `[ipv6]:port` or `unix:PATH`; a cluster is a list of them, or
    one string with commas. `timeout` is the seconds that a call may take, retries included. With
    `retry=False` a lost connection, `moved` and `unavailable` are raised instead of mended.
    """
    return Client(address, token=token, timeout=timeout, retry=retry)


class Client(ServerMethods, Blocking):
    """A connection to a server or a cluster; see `connect`. Threads that share one take turns."""

    def __init__(
        self,
        address: str | Iterable[str] = "127.0.0.1:7733",
        *,
        token: str | None = None,
        timeout: float | None = 10.0,
        retry: bool = True,
    ) -> None:
        self._token = token
        self._sockets = Sockets(address, token, timeout, retry)
        self._router = self._sockets.router
        self._lock = Lock()
        greeted: Pending[None] = Pending()
        self._router.greet(greeted._settle)
        self._sockets.wait_for([greeted])
        if greeted.exception():
            self.close()
            greeted.result()

    @property
    def timeout(self) -> float | None:
        """The seconds that each call from now on may take; None is for ever."""
        return self._router.timeout

    @timeout.setter
    def timeout(self, seconds: float | None) -> None:
        self._router.timeout = seconds

    def world(self, name: str) -> World:
        """The world of this name, whether or not it exists. Asks the server nothing."""
        return World(self, name)

    def pipeline(self, *, check: bool = True) -> Pipeline:
        """Gathers calls, to send them all before waiting. `check` raises the first failure."""
        return Pipeline(self, check)

    def close(self) -> None:
        with self._lock:
            self._router.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, calls: list[_Queued]) -> None:
        for request, _, _ in calls:
            self._router.check(request)
        with self._lock:
            self._sockets.notice_hang_ups()
            for request, world, outcome in calls:
                self._router.submit(request, world, outcome._settle)
            self._sockets.wait_for([outcome for _, _, outcome in calls])

    def _submit(self, request: Request[Any], world: str | None = None) -> Any:
        outcome: Pending[Any] = Pending()
        self._run([(request, world, outcome)])
        return outcome.result()


class World(WorldMethods, Blocking):
    def __init__(self, client: Client, name: str) -> None:
        self._client = client
        self.name = check_name(name)

    def batch(
        self, *, if_tick: int | None = None, stop_on_error: bool = False, check: bool = True
    ) -> Batch:
        """Gathers ops for one request. `check` raises the first failure once they have run."""
        return Batch(self._submit, if_tick, stop_on_error, check)

    def _submit(self, request: Request[Any]) -> Any:
        return self._client._submit(request, self.name)


class Pipeline(ServerMethods, Deferring):
    """Gathers calls, each of which returns a `Pending`. Leaving the `with` block runs them."""

    def __init__(self, client: Client, check: bool) -> None:
        self._client = client
        self._token = client._token
        self._check = check
        self._calls: list[_Queued] = []

    def world(self, name: str) -> PipelinedWorld:
        return PipelinedWorld(self, name)

    def run(self) -> None:
        """Sends what was gathered, and waits for every answer. More may then be gathered."""
        calls, self._calls = self._calls, []
        self._client._run(calls)
        if self._check:
            for _, _, outcome in calls:
                outcome.result()

    def __enter__(self) -> Pipeline:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:
            self.run()

    def _submit(self, request: Request[Any], world: str | None = None) -> Pending[Any]:
        outcome: Pending[Any] = Pending()
        self._calls.append((request, world, outcome))
        return outcome


class PipelinedWorld(WorldMethods, Deferring):
    def __init__(self, pipeline: Pipeline, name: str) -> None:
        self._pipeline = pipeline
        self.name = check_name(name)

    def batch(
        self, *, if_tick: int | None = None, stop_on_error: bool = False, check: bool = True
    ) -> PipelinedBatch:
        """As `World.batch`, but the batch only joins the pipeline when its block ends."""
        return PipelinedBatch(self._submit, if_tick, stop_on_error, check)

    def _submit(self, request: Request[Any]) -> Pending[Any]:
        return self._pipeline._submit(request, self.name)
