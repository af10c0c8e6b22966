"""Fixtures for the tests that talk to a real carom-server."""

import contextlib
import itertools

import pytest

pytest.register_assert_rewrite("harness", "clustering")

from clustering import Cluster, Etcd  # noqa: E402
from harness import Client, RpcError, Server, pick_free_port  # noqa: E402

world_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def server():
    """One server with the default flags, shared by all tests. Do not stop it or change it."""
    with Server() as shared:
        yield shared


@pytest.fixture
def client(server):
    """A new connection to the shared server."""
    assert server.running, server.log
    with Client(server.port) as connection:
        yield connection


@pytest.fixture
def world_name(server):
    """Gives unused world names for the shared server, and drops those worlds afterwards."""
    names = []

    def new_name():
        names.append(f"world-{next(world_numbers)}")
        return names[-1]

    yield new_name
    assert server.running, server.log
    with Client(server.port) as connection:
        for name in names:
            with contextlib.suppress(RpcError):
                connection.call("drop", name)


@pytest.fixture
def make_world(client, world_name):
    """Creates worlds on the shared server, as in make_world(dims=3, history=8)."""
    return lambda **args: client.create(world_name(), **args)


@pytest.fixture
def world(make_world):
    """An empty 2D world on the shared server."""
    return make_world()


@pytest.fixture
def start_server():
    """Starts servers of the test's own, as in start_server("--threads", 2), and stops them."""
    with contextlib.ExitStack() as started:
        yield lambda *flags, **options: started.enter_context(Server(*flags, **options))


@pytest.fixture
def free_port():
    return pick_free_port()


@pytest.fixture(scope="session")
def etcd(tmp_path_factory):
    """One etcd, shared by all tests. Do not stop it."""
    with Etcd(tmp_path_factory.mktemp("etcd")) as shared:
        yield shared


@pytest.fixture
def cluster(etcd, tmp_path):
    """A cluster with no nodes yet, as in a, b, c = cluster.start(3)."""
    with Cluster(etcd, tmp_path) as nodes:
        yield nodes
