"""When memory is short, hoarding clients go first, then old ticks, and matches last of all."""

import contextlib
import struct
import time

import msgpack
import pytest
from harness import RpcError, f32, fails, u32
from web import scrape

BALL = {"type": "circle", "radius": 1}
MIB = 1 << 20


class Match:
    """All bodies move in every frame, and lie at the height of the tick's number."""

    def __init__(self, client, name, count, history):
        self.world, self.count, self.tick = client.create(name, history=history), count, 0
        self.world.insert_many(
            bodies=[{"id": n, "shape": BALL, "pos": [3 * n, 0]} for n in range(count)]
        )
        self.ids, self.row = u32(range(count)), f32([3 * n, -1] for n in range(count))

    def places(self, tick):
        return self.row.replace(f32([-1]), f32([tick]))

    def play(self, frames=1):
        for self.tick in range(self.tick + 1, self.tick + 1 + frames):
            move = ["move_many", {"ids": self.ids, "pos": self.places(self.tick)}]
            assert [error for error, _ in self.world.batch(ops=[move, ["tick"]])] == [None, None]

    def ticks_held(self):
        oldest = self.world.stats()["oldest_tick"]
        assert self.world.get(id=1, at=oldest)["pos"] == [3, oldest]
        return self.tick - oldest + 1


def fill(world):
    """Inserts until not even one small body fits."""
    count = 0
    for step in 200, 10, 1:
        with fails("out_of_memory"):
            while count < 100_000:
                ids = range(count, count + step)
                world.insert_many(bodies=[{"id": n, "data": bytes(900)} for n in ids])
                count += step


def hang_upload(server, size):
    client = server.connect()
    with contextlib.suppress(ConnectionError):
        client.send_raw(b"\x94\x00\x01\xa4ping\x91\xc6" + struct.pack(">I", size + 1) + bytes(size))
    return client


def test_histories_that_outgrow_the_memory_share_it_evenly(start_server):
    server = start_server("--max-memory", "4M", "--threads", 2, "--http-port", 0)
    matches = [Match(server.connect(), f"m{n}", 1000, history=200) for n in range(3)]
    short = Match(server.connect(), "short", 100, history=5)
    for _ in range(120):
        for match in *matches, short:
            match.play()
    held = [match.ticks_held() for match in matches]
    assert 10 < min(held) <= max(held) < min(120, min(held) + 10)
    assert short.ticks_held() == 5
    assert scrape(server)["carom_shed_history_bytes_total"] > MIB
    assert server.log.count("losing their oldest ticks") in (1, 2)


@pytest.mark.parametrize("how", ["insert", "copy", "restore", "array", "reply"])
def test_history_gives_way_to_any_kind_of_request(start_server, how):
    server = start_server("--max-memory", "12M")
    client = server.connect()
    bodies = [{"id": n, "data": bytes(1000)} for n in range(2000)]
    level = client.create("level")
    level.insert_many(bodies=bodies)
    dump = level.dump()
    match = Match(server.connect(), "match", 4000, history=200)
    match.play(150)
    before = 151 - match.world.stats()["oldest_tick"]
    if how == "insert":
        assert client.create("new").insert_many(bodies=bodies) == 2000
    elif how == "copy":
        assert client.create("new", **{"from": "level"}).stats()["bodies"] == 2000
    elif how == "restore":
        assert client.world("new").restore(dump=dump) is True
    elif how == "array":
        assert level.remove_many(ids=[9999] * 150_000, skip_missing=True) == 0
    else:
        assert len(level.list(limit=2000)) == 2000
    assert 1 < match.ticks_held() < before


def test_a_request_that_could_never_fit_costs_no_history(start_server):
    client = start_server("--max-memory", "8M").connect()
    match = Match(client, "match", 1000, history=50)
    match.play(50)
    with fails("out_of_memory"):
        match.world.remove_many(ids=bytes(9 * MIB))
    assert match.ticks_held() == 50


def test_a_full_server_refuses_inserts_and_goes_on_ticking(start_server):
    server = start_server("--max-memory", "8M")
    match = Match(server.connect(), "match", 2000, history=30)
    match.play(10)
    fill(server.connect().create("filler"))
    assert match.ticks_held() == 1
    match.play(40)
    assert match.ticks_held() >= 1
    bodies = [{"id": 5000 + n, "data": bytes(900)} for n in range(300)]
    (refusal, _), (error, _) = match.world.batch(
        ops=[["insert_many", {"bodies": bodies}], ["tick"]]
    )
    assert refusal["code"] == "out_of_memory" and error is None
    assert match.world.client.call("info")["memory"] <= 8 * MIB


def test_a_hung_upload_goes_before_any_history(start_server):
    server = start_server("--max-memory", "16M", "--threads", 2)
    match = Match(server.connect(), "match", 4000, history=170)
    hung = hang_upload(server, 3 * MIB)
    time.sleep(0.5)
    match.play(170)
    assert match.ticks_held() == 170
    with pytest.raises(RpcError, match="out_of_memory"):
        hung.result(1)
    assert hung.receive() is None


def test_clients_that_never_read_go_before_any_history(start_server):
    server = start_server("--max-memory", "48M", "--threads", 2, "--http-port", 0)
    match = Match(server.connect(), "match", 2000, history=40)
    match.play(40)
    level = server.connect().create("level")
    level.insert_many(bodies=[{"id": n, "data": bytes(1000)} for n in range(6000)])
    for _ in range(12):
        deaf = server.connect()
        deaf.send_raw(msgpack.packb([0, 1, "list", ["level", {"limit": 6000}]]) * 2)
        deaf.socket.recv(1)
        match.play()
    assert match.ticks_held() == 40
    assert scrape(server)["carom_shed_connections_total"] > 0
