"""Who owns a world: claims, referrals, and nodes that die, pause or lose etcd."""

import contextlib
import json
import shutil
import threading
import time
import urllib.error
import urllib.request

import pytest
from clustering import TOKEN, Cluster, Etcd, encode, fill, puts
from harness import RpcError, fails, run_program, wait_for


def test_a_lone_server_is_its_own_list_of_nodes(server, client, world):
    (node,) = client.call("nodes")
    assert node["name"] == client.call("hello")["node"]
    assert node["address"] == server.address and node["worlds"] >= 1 and node["load"] == 0
    assert world.migrate(to=node["name"]) is True
    with fails("bad_args", "--etcd"):
        world.migrate(to="elsewhere")
    with fails("bad_args", "--etcd"):
        client.call("drain")


def test_nodes_publish_their_address_and_worlds(cluster):
    a, b, c = cluster.start(3)
    fill(b, "one")
    fill(b, "two")
    expected = [("a", a.address, 0), ("b", b.address, 2), ("c", c.address, 0)]
    wait_for(lambda: [(n["name"], n["address"], n["worlds"]) for n in a.ask("nodes")] == expected)
    b.interrupt()
    assert [node["name"] for node in a.insist("nodes")] == ["a", "c"]
    assert a.insist("create", "one") is True


def test_lists_of_keys_are_read_past_their_first_page(cluster):
    a = cluster.add()
    names = [f"n{number:04}" for number in range(1100)]
    value = encode(json.dumps({"id": "0" * 32, "address": a.address}))
    for first in range(0, len(names), 100):
        keys = [encode(f"{cluster.prefix}nodes/{name}") for name in names[first : first + 100]]
        writes = [{"request_put": {"key": key, "value": value}} for key in keys]
        assert cluster.etcd.call("kv/txn", success=writes)["succeeded"]
    assert [node["name"] for node in a.insist("nodes")] == ["a", *names]


@pytest.mark.parametrize("name", ["plain", 'a/b "c" \\ é☃', "é" * 64])
def test_other_nodes_refer_to_the_owner(cluster, name):
    a, b = cluster.start(2)
    dump = fill(a, name)
    for method, args in [
        ("stats", {}),
        ("create", {}),
        ("create", {"if_missing": True}),
        ("create", {"from": "nowhere"}),
        ("restore", {"dump": dump}),
        ("restore_chunk", {"chunk": dump[:9], "size": len(dump)}),
        ("batch", {"ops": [["tick"]]}),
        ("migrate", {"to": "b"}),
        ("drop", {}),
    ]:
        with fails("moved") as caught:
            b.insist(method, name, args)
        assert caught.value.error["address"] == a.address
    assert b.ask("worlds") == []

    a.insist("drop", name)
    with fails("unknown_world"):
        b.insist("stats", name)
    assert b.insist("restore", name, {"dump": dump}) is True
    assert cluster.owner(name) is b


def test_a_node_that_could_not_make_a_world_still_refers_to_its_owner(cluster):
    a, b = cluster.add(), cluster.add("--max-worlds", 1, disk=False)
    dump = fill(a, "town", durable=True)
    b.insist("create", "own")
    for method, args, objection in [
        ("create", {"if_missing": True}, "too_large"),
        ("create", {"if_missing": True, "durable": True}, "bad_args"),
        ("restore", {"dump": dump}, "too_large"),
        ("restore", {"dump": b"none"}, "bad_args"),
    ]:
        assert b.outcome(method, "town", args) == "moved"
        assert b.outcome(method, "free", args) == objection


def test_a_node_never_refers_to_its_own_address(cluster):
    a = cluster.add(disk=False)
    fill(a, "w")
    a.kill()
    heir = cluster.add("--port", a.port)
    with fails("unavailable", "this node's address"):
        heir.ask("stats", "w")
    cluster.expire(a)
    heir.await_outcome("unknown_world", "stats", "w")


def test_100_races_to_create_one_name_give_one_owner_each(cluster):
    nodes = cluster.start(3)
    clients = [node.connect(TOKEN) for node in nodes for _ in range(2)]
    for race in range(100):
        name = f"race-{race}"
        clients = clients[1:] + clients[:1]
        asked = [(client, client.send("create", name)) for client in clients]
        answers = [(client, client.response(msgid)[0]) for client, msgid in asked]
        (winner,) = [client for client, error in answers if error is None]
        address = "%s:%d" % winner.socket.getpeername()
        for _, error in answers:
            assert error is None or error["code"] == "exists" or error["address"] == address
    held = [name for node in nodes for name in node.ask("worlds")]
    assert len(held) == len(set(held)) == len(cluster.keys("worlds")) == 100


def test_a_world_can_start_from_one_on_another_node(cluster):
    a, b = cluster.start(2, "--max-message", "256K")
    fill(a, "level", 2000, history=4)
    a.insist("create", "near", {"from": "level"})
    b.insist("create", "far", {"from": "level"})
    assert b.ask("worlds") == ["far"]
    assert b.ask("list", "far", {"limit": 100}) == a.ask("list", "near", {"limit": 100})
    assert b.ask("stats", "far")["bodies"] == 2000 and b.ask("stats", "far")["history"] == 4
    with fails("unknown_world", "from"):
        b.insist("create", "other", {"from": "nowhere"})


def test_an_idle_world_frees_its_name(cluster):
    a, b = cluster.start(2)
    a.insist("create", "brief", {"idle_ttl": 0.05})
    b.await_outcome("unknown_world", "stats", "brief")
    assert cluster.keys("worlds") == {}


def test_a_killed_owner_loses_its_names_but_not_its_durable_worlds(cluster):
    a = cluster.add(lease=2)
    b, c = cluster.start(2)
    fill(a, "match")
    dump = fill(a, "town", durable=True)
    a.kill()

    b.await_outcome("ok", "create", "match")
    for method in ("stats", "create"):
        with fails("unavailable", '"a"', "down"):
            c.ask(method, "town")
    a.start()
    assert cluster.owner("town") is a and a.insist("dump", "town") == dump
    assert cluster.owner("match") is b


def test_a_restart_waits_out_its_own_lease(cluster):
    a = cluster.add(lease=2)
    dump = fill(a, "town", durable=True)
    a.kill()
    a.start()
    assert a.insist("dump", "town") == dump


class Writer(threading.Thread):
    """Writes to a world on one node, and notes when each good write was sent and answered."""

    def __init__(self, node, world):
        super().__init__(daemon=True)
        self.node, self.world = node, world
        self.acknowledged = []
        self.done = threading.Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.done.set()
        self.join()

    def run(self):
        while not self.done.wait(0.01):
            with contextlib.suppress(RpcError, OSError):
                with self.node.connect(TOKEN) as client:
                    sent = time.monotonic()
                    client.call("tick", self.world)
                    self.acknowledged.append((sent, time.monotonic()))


def assert_never_together(earlier, later):
    assert earlier.acknowledged[-1][0] < later.acknowledged[0][1]


def test_a_paused_owner_never_serves_a_stale_world(cluster):
    a = cluster.add(lease=2)
    b, _ = cluster.start(2)
    fill(a, "taken")
    kept = {f"kept-{n}": fill(a, f"kept-{n}", n, durable=n == 7) for n in range(40)}
    early = a.connect(TOKEN)
    with Writer(a, "taken") as old, Writer(b, "taken") as new:
        wait_for(lambda: old.acknowledged)
        a.pause()
        b.await_outcome("ok", "create", "taken")
        wait_for(lambda: new.acknowledged)
        queued = early.send("tick", "taken")
        a.resume()
        assert early.response(queued)[0]["code"] in ("unavailable", "moved")
        a.await_outcome("moved", "tick", "taken")
    assert_never_together(old, new)
    assert {name: a.insist("dump", name) for name in kept} == kept
    assert sorted(cluster.keys("worlds")) == sorted([*kept, "taken"])


def test_an_owner_cut_off_from_etcd_stops_before_another_starts(cluster):
    a = cluster.add(lease=2, gated=True)
    b = cluster.add()
    fill(a, "w")
    with Writer(a, "w") as old, Writer(b, "w") as new:
        wait_for(lambda: old.acknowledged)
        a.gate.shut = True
        b.await_outcome("ok", "create", "w")
        with fails("unavailable", "lease"):
            a.ask("tick", "w")
        wait_for(lambda: new.acknowledged)
        a.gate.shut = False
        a.await_outcome("moved", "tick", "w")
    assert_never_together(old, new)


def test_the_first_node_back_does_not_disown_the_worlds_of_the_others(cluster):
    a, b = cluster.start(2, gated=True)
    dump = fill(a, "w")
    a.gate.shut = b.gate.shut = True
    for record in cluster.keys("nodes").values():
        cluster.etcd.call("lease/revoke", ID=record["lease"])
    wait_for(lambda: b.gate.turned_away > 3)

    opened = time.monotonic()
    b.gate.shut = False
    wait_for(lambda: "b" in cluster.keys("nodes") and b.outcome("nodes") == "ok")
    assert b.outcome("stats", "w") == "unavailable" or time.monotonic() > opened + 2
    a.gate.shut = False
    b.await_outcome("moved", "stats", "w")
    assert a.insist("dump", "w") == dump


def status_of(node, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        return opener.open(f"http://127.0.0.1:{node.http_port}{path}").status
    except urllib.error.HTTPError as error:
        return error.code


def test_worlds_outlast_an_outage_of_etcd(tmp_path):
    with Etcd(tmp_path / "etcd") as etcd, Cluster(etcd, tmp_path) as cluster:
        a, b = cluster.start(2, "--http-port", 0, lease=2)
        patient = cluster.add()
        dumps = {"match": fill(a, "match"), "town": fill(a, "town", durable=True)}
        fill(patient, "alive")
        fill(patient, "ended")
        etcd.kill()

        a.await_outcome("unavailable", "stats", "match")
        assert (status_of(a, "/healthz"), status_of(a, "/healthz?ready")) == (200, 503)
        assert a.outcome("create", "match", {"if_missing": True}) == "unavailable"
        assert a.outcome("drop", "town") == a.outcome("stats", "town") == "unavailable"
        assert b.outcome("create", "match") == b.outcome("nodes") == "unavailable"
        assert patient.outcome("tick", "alive") == patient.outcome("drop", "ended") == "ok"
        assert patient.outcome("create", "new") == "unavailable"
        assert patient.outcome("migrate", "alive", {"to": "a"}) == "unavailable"

        etcd.start()
        assert {name: a.insist("dump", name) for name in dumps} == dumps
        b.await_outcome("moved", "create", "match")
        b.await_outcome("ok", "create", "ended")
        wait_for(lambda: status_of(a, "/healthz?ready") == 200)


def test_nodes_claim_their_worlds_again_in_an_empty_etcd(tmp_path):
    with Etcd(tmp_path / "etcd") as etcd, Cluster(etcd, tmp_path) as cluster:
        a, b = cluster.start(2)
        dumps = {"match": fill(a, "match"), "town": fill(a, "town", durable=True)}
        etcd.kill()
        shutil.rmtree(tmp_path / "etcd" / "data")
        etcd.start()
        wait_for(lambda: len(a.insist("nodes")) == 2, "both nodes to join again")
        for name, dump in dumps.items():
            b.await_outcome("moved", "stats", name)
            assert a.insist("migrate", name, {"to": "b"}) and b.ask("dump", name) == dump


def test_a_silent_etcd_holds_up_no_owned_world(tmp_path):
    with Etcd(tmp_path / "etcd") as etcd, Cluster(etcd, tmp_path) as cluster:
        a = cluster.add()
        fill(a, "w")
        etcd.pause()
        clients = [a.connect(TOKEN) for _ in range(100)]
        asked = [client.send("stats", "unknown") for client in clients]
        assert a.ask("tick", "w")["tick"] == 2
        for client, msgid in zip(clients, asked):
            assert client.response(msgid)[0]["code"] == "unavailable"
        assert a.ask("dump", "w")
        etcd.resume()
        a.await_outcome("unknown_world", "stats", "unknown")


@pytest.mark.parametrize("before", [True, False], ids=["late", "unanswered"])
def test_a_claim_with_no_answer_leaves_no_key(cluster, before):
    a, b = cluster.add(gated=True), cluster.add()
    trap = a.gate.trap(puts("/worlds/"), before)
    client = a.connect(TOKEN)
    asked = client.send("create", "w", {"durable": True})
    trap.wait()
    trap.open(answer_is_lost=True)
    assert client.response(asked)[0]["code"] == "unavailable"
    b.await_outcome("ok", "create", "w")


def test_a_key_left_by_a_kill_during_create_is_cleared(cluster):
    a, b = cluster.add(gated=True), cluster.add()
    trap = a.gate.trap(puts("/worlds/"), before=False)
    a.connect(TOKEN).send("create", "w", {"durable": True})
    trap.wait()
    a.kill()
    trap.open()
    cluster.expire(a)
    assert b.outcome("create", "w") == "unavailable"
    a.start()
    b.await_outcome("ok", "create", "w")


def test_a_lone_servers_worlds_join_and_a_clash_is_set_aside(cluster, start_server):
    lone = start_server("--data-dir", cluster.folder / "b")
    client = lone.connect()
    for name in ("own", "clash"):
        client.create(name, durable=True).insert(id=7)
    dump = client.call("dump", "clash")
    lone.stop()

    a = cluster.add()
    fill(a, "clash")
    b = cluster.add()
    assert cluster.owner("own") is b and cluster.owner("clash") is a
    (saved,) = (cluster.folder / "b").glob("conflict-*.dump")
    assert saved.read_bytes() == dump and saved.name in b.log


def test_durable_worlds_follow_their_folder_and_not_the_nodes_name(cluster):
    a, b = cluster.start(2)
    dump = fill(a, "town", durable=True)
    a.interrupt()
    (cluster.folder / "a").rename(cluster.folder / "c")
    a.start()
    for node in (a, b):
        with fails("unavailable", "another --data-dir"):
            node.ask("create", "town")
    c = cluster.add()
    assert cluster.owner("town") is c and c.insist("dump", "town") == dump


def test_a_second_node_with_one_name_or_one_folder_waits_until_stopped(cluster, start_server):
    a = cluster.add()
    fill(a, "town", durable=True)
    shutil.copytree(cluster.folder / "a", cluster.folder / "copy")
    flags = cluster.flags()
    twin = start_server(*flags, "--node-name", "a", wait=False)
    clone = start_server(*flags, "--data-dir", cluster.folder / "copy", wait=False)
    for waiting, cause in [(twin, "--node-name"), (clone, "--data-dir")]:
        waiting.wait_for_log(f"waiting to join .*{cause}")
        waiting.stop()
        assert "serving" not in waiting.log
    assert cluster.owner("town") is a


def test_the_command_line_takes_a_list_of_nodes(cluster):
    a, b, c = cluster.start(3)

    def cli(nodes, *words):
        token = ("--token-file", cluster.folder / "token")
        done = run_program("carom-cli", "--nodes", ",".join(nodes), *token, *words)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert cli(cluster.addresses, "create", "w") is True
    assert cli([a.address], "migrate", "w", '{"to": "c"}') is True
    a.stop()
    assert cli([a.address, b.address], "insert", "w", '{"id": 3}') == 1
    assert c.ask("get", "w", {"id": 3})["id"] == 3
    assert [node["name"] for node in cli(cluster.addresses, "nodes")] == ["b", "c"]
    assert cli([c.address], "drain") == 1
    assert cli([c.address], "create", "new") is True
    assert b.ask("worlds") == ["new", "w"]
