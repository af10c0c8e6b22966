"""etcd or another node behind a host name that moves, or that is slow to look up."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from clustering import Gate, Node
from harness import wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs LD_PRELOAD and 127.0.0.2")

HANGS = ""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("resolver") / "fake_names.so"
    source = Path(__file__).with_name("fake_names.c")
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", path, source], check=True)
    return path


@pytest.fixture
def env(library, tmp_path):
    """For a node that finds each name in the file of that name."""
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": str(library), "FAKE_NAMES": str(tmp_path), "ASAN_OPTIONS": sanitizer}


@pytest.fixture
def start(cluster, env):
    return lambda url: cluster.enter_context(Node("a", *cluster.flags(url, lease=20), env=env))


def await_renewals(gate, count=2):
    for _ in range(count):
        trap = gate.trap(lambda body: "ID" in body, before=True)
        trap.wait()
        trap.open()


@pytest.mark.parametrize("old_address_refuses", [True, False])
def test_a_node_follows_etcd_to_a_new_address(etcd, start, tmp_path, old_address_refuses):
    with Gate(etcd, ("127.0.0.2", 0)) as old, Gate(etcd, ("127.0.0.3", old.server_port)) as new:
        (tmp_path / "etcd.test").write_text("127.0.0.2")
        node = start(f"etcd.test:{old.server_port}")
        node.insist("create", "match")
        (tmp_path / "etcd.test").write_text("127.0.0.3")
        old.shutdown()  # its port now takes connections, and answers nothing
        if old_address_refuses:
            old.server_close()
        await_renewals(new)
        assert node.ask("tick", "match")["tick"] == 1
        assert "serving no world" not in node.log


@pytest.mark.parametrize("name_server", ["hangs", "fails"])
def test_the_last_address_outlasts_the_name_server(etcd, start, tmp_path, name_server):
    with Gate(etcd) as gate:
        (tmp_path / "etcd.test").write_text("127.0.0.1")
        node = start(f"etcd.test:{gate.server_port}")
        if name_server == "hangs":
            (tmp_path / "etcd.test").write_text(HANGS)
        else:
            (tmp_path / "etcd.test").unlink()
        gate.shut = True
        wait_for(lambda: gate.turned_away > 3, "failures, each of which asks for a look-up")
        gate.shut = False
        assert node.insist("create", "match")
        node.stop()


def test_a_look_up_that_never_ends_leaves_time_for_the_next_member(etcd, start, tmp_path):
    (tmp_path / "slow.test").write_text(HANGS)
    (tmp_path / "quick.test").write_text("127.0.0.1")
    node = start(f"slow.test:{etcd.port},missing.test:{etcd.port},quick.test:{etcd.port}")
    assert node.insist("create", "match")


@pytest.mark.parametrize("address", ["127.0.0.1", HANGS])
def test_a_stop_does_not_wait_for_another_nodes_name(cluster, env, tmp_path, free_port, address):
    (tmp_path / "b.test").write_text(address)
    a = cluster.enter_context(Node("a", *cluster.flags(), "--data-dir", tmp_path / "a", env=env))
    a.insist("create", "match")
    named = ["--port", free_port, "--advertise", f"b.test:{free_port}"]
    b = cluster.enter_context(Node("b", *cluster.flags(), *named))
    a.stop()
    assert b.ask("worlds") == (["match"] if address else [])
    assert f"stored {0 if address else 1} world" in a.log
