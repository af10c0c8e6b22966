import asyncio
import contextlib
import itertools

import pytest
from harness import DEADLINE, Server
from mock_node import MockNode

import carom

world_numbers = itertools.count(1)


class Blocked:
    """An asyncio client or world whose calls wait, so that one test serves both kinds."""

    def __init__(self, loop, inner):
        self.loop, self.inner = loop, inner

    def __getattr__(self, name):
        async def call(*args, **keys):
            return await getattr(self.inner, name)(*args, **keys)

        return lambda *args, **keys: self.loop.run_until_complete(call(*args, **keys))

    def world(self, name):
        return Blocked(self.loop, self.inner.world(name))

    def together(self, *calls):
        async def gather():
            futures = [call(self.inner) for call in calls]
            return await asyncio.gather(*futures, return_exceptions=True)

        return self.loop.run_until_complete(gather())


class Piped(carom.Client):
    def together(self, *calls):
        """Pipelines the calls, and gives the result or the error of each."""
        with self.pipeline(check=False) as pipeline:
            outcomes = [call(pipeline) for call in calls]
        return [outcome.exception() or outcome.result() for outcome in outcomes]


@pytest.fixture(params=["blocking", "asyncio"])
def connect(request):
    with contextlib.ExitStack() as opened:
        loop = opened.enter_context(contextlib.closing(asyncio.new_event_loop()))

        def open_client(address, timeout=DEADLINE, **options):
            if request.param == "blocking":
                return opened.enter_context(Piped(address, timeout=timeout, **options))
            client = carom.connect_async(address, timeout=timeout, **options)
            blocked = Blocked(loop, loop.run_until_complete(client))
            opened.callback(blocked.close)
            return blocked

        yield open_client


@pytest.fixture(scope="session")
def server():
    with Server() as shared:
        yield shared


@pytest.fixture
def start_server():
    with contextlib.ExitStack() as started:
        yield lambda *flags: started.enter_context(Server(*flags))


@pytest.fixture
def start_node():
    with contextlib.ExitStack() as started:
        yield lambda *args: started.enter_context(contextlib.closing(MockNode(*args)))


@pytest.fixture
def name():
    return f"world-{next(world_numbers)}"


@pytest.fixture
def world(connect, server, name):
    made = connect(server.address).world(name)
    made.create(history=8)
    return made
