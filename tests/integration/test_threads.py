"""Many clients at once on several loops. CI also runs this file under ThreadSanitizer."""

import contextlib
import random
import signal
import socket
import struct
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import RpcError, f32, u32, wait_for
from web import scrape

BALL = {"type": "circle", "radius": 1}


@pytest.fixture
def threaded(start_server, tmp_path):
    flags = ["--data-dir", tmp_path, "--compact-after", "4K", "--http-port", 0]
    return start_server("--threads", 4, *flags)


def together(work, clients):
    with ThreadPoolExecutor(len(clients)) as pool:
        return list(pool.map(work, range(len(clients)), clients))


def play(number, client):
    """A short match in a world of its own; returns every reply."""
    rng = random.Random(number)
    world = client.create(f"match-{number}", history=4)
    world.insert_many(bodies=[{"id": n, "shape": BALL} for n in range(100)])
    replies = []
    for tick in range(1, 31):
        pos = f32(rng.uniform(0, 40) for _ in range(200))
        ops = [
            ["move_many", {"ids": u32(range(100)), "pos": pos}],
            ["slide", {"id": 0, "delta": [5, 3]}],
            ["tick", {}],
            ["query", {"box": [[0, 0], [20, 20]], "at": tick - 0.5, "clamp": True}],
        ]
        replies.append(world.batch(ops=ops))
    return replies


def test_replies_do_not_depend_on_threads_or_vector_kernels(start_server, threaded):
    plain = start_server("--simd", "off").connect()
    expected = [play(number, plain) for number in range(6)]
    assert all(error is None for error, _ in expected[0][-1])
    assert together(play, [threaded.connect() for _ in range(6)]) == expected


@pytest.mark.parametrize("durable", [False, True])
def test_batches_on_one_world_do_not_interleave(threaded, durable):
    world = threaded.connect().create("shared", durable=durable)
    world.insert(id=1)

    def contend(number, client):
        ops = [["move", {"id": 1, "pos": [number, 0]}], ["tick", {}], ["get", {"id": 1}]]
        ticks = []
        for _ in range(20):
            for _, (_, tick, body) in client.pipeline([("batch", "shared", {"ops": ops})] * 10):
                assert body[1]["pos"] == [number, 0]
                ticks.append(tick[1]["tick"])
        return ticks

    ticks = together(contend, [threaded.connect() for _ in range(6)])
    assert sorted(sum(ticks, [])) == list(range(1, 1201))


def test_one_of_many_racing_creates_wins(threaded):
    def race(_, client):
        return [client.call("create", f"w{n}", {"if_missing": True}) for n in range(40)]

    results = together(race, [threaded.connect() for _ in range(6)])
    assert [sum(each) for each in zip(*results)] == [1] * 40


def test_worlds_and_clients_come_and_go_under_use(threaded):
    def churn(number, client):
        rng = random.Random(number)
        for step in range(150):
            name, other = rng.choice("abc"), rng.choice("abc")
            method, args = rng.choice(
                [
                    ("create", {"idle_ttl": 0.001}),
                    ("create", {"durable": True}),
                    ("create", {"from": other}),
                    ("insert", {"id": number, "shape": BALL, "replace": True}),
                    ("tick", {}),
                    ("clear", {}),
                    ("dump", {}),
                    ("drop", {}),
                ]
            )
            try:
                client.call(method, name, args)
            except RpcError as error:
                assert error.code in ("exists", "unknown_world")
            if step % 10 == 0:
                client.call(rng.choice(["worlds", "info"]))
                urllib.request.urlopen(f"http://127.0.0.1:{threaded.http_port}/metrics").close()
                with threaded.connect() as rude, contextlib.suppress(OSError):
                    rude.send(method, name, args)
                    rude.socket.setsockopt(
                        socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                    )

    clients = [threaded.connect() for _ in range(6)]
    together(churn, clients)
    wait_for(lambda: clients[0].call("info")["connections"] == 6)
    assert "read-only" not in threaded.log


def test_loops_change_threads_under_long_requests(start_server):
    """The clients share two worlds too, so locks pass to slices that have lost their loop."""
    server = start_server("--threads", 2, "--http-port", 0, "--max-work", "1000G")
    for name in "ab":
        pile = server.connect().create(name)
        pile.insert_many(bodies=[{"id": n, "shape": BALL} for n in range(1000)])
    long = {"ops": [["query", {"point": [0, 0], "limit": 1}]] * 400 + [["stats"]]}

    def mix(number, client):
        for step in range(2):
            name = "ab"[(number + step) % 2]
            requests = [
                ("create", f"brief-{number}-{step}", {"idle_ttl": 0.001}),
                ("batch", name, long),
                ("ping",),
                ("dump", name),
            ]
            replies = client.pipeline(requests)
            assert [error for error, _ in replies] == [None] * 4
            assert replies[1][1][-1][1]["bodies"] == 1000
            with server.connect() as rude:
                rude.send("batch", name, long)

    together(mix, [server.connect() for _ in range(5)])
    last = server.connect()
    sent = last.send("batch", "a", long)
    last.send("ping")
    assert len(last.result(sent)) == 401
    wait_for(lambda: scrape(server)['carom_batch_ops_total{method="stats"}'] == 21)


def test_matches_shed_each_others_history_and_close_hoarders(start_server, tmp_path):
    (tmp_path / "token").write_text("secret")
    server = start_server("--threads", 3, "--max-memory", "4M", "--token-file", tmp_path / "token")
    ids = u32(range(1500))

    def fill_history(number, client):
        world = client.create(f"w{number}", history=200)
        for first in range(0, 1500, 100):
            world.insert_many(bodies=[{"id": first + n} for n in range(100)])
        for tick in range(60):
            ops = [["move_many", {"ids": ids, "pos": f32([tick]) * 3000}], ["tick"]]
            assert [error for error, _ in world.batch(ops=ops)] == [None, None]
            if tick % 20 == 0:
                server.process.send_signal(signal.SIGHUP)
                with contextlib.suppress(OSError):
                    head = b"\x94\x00\x01\xa4ping\x91\xc6" + struct.pack(">I", 200_000)
                    server.connect("secret").send_raw(head + bytes(150_000))
        return world.stats()["oldest_tick"]

    assert max(together(fill_history, [server.connect("secret") for _ in range(5)])) > 1
