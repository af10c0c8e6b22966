"""Each limit gives a clear refusal, and leaves the server and its other clients unharmed."""

import resource
import struct
import urllib.request

import msgpack
import pytest
from harness import f32, fails, u32, wait_for

BALL = {"type": "circle", "radius": 1}
MIB = 1 << 20


def last_words(client):
    """The codes of the errors that arrive before the server closes."""
    messages = iter(client.receive, None)
    return [(message[2] if message[0] == 1 else message[2][0])["code"] for message in messages]


def heavy_world(client):
    """Its `list` is about a megabyte."""
    world = client.create("heavy")
    world.insert_many(bodies=[{"id": n, "data": bytes(1000)} for n in range(900)])
    return world


@pytest.mark.parametrize(
    "value",
    [
        b"\xc6" + struct.pack(">I", 65 * MIB),
        b"\xdd" + struct.pack(">I", 4_000_001),
        b"\xdf" + struct.pack(">I", 2**32 - 1),
        b"\x91" * 30,
    ],
)
def test_a_header_is_enough_for_a_refusal(client, value):
    client.send_raw(b"\x94\x00\x09\xa4ping\x91" + value)
    with fails("too_large"):
        client.result(9)
    assert client.receive() is None


def test_announced_bytes_take_no_memory(start_server):
    server = start_server()
    for _ in range(50):
        server.connect().send_raw(b"\x94\x00\x01\xa4ping\x91\xc6" + struct.pack(">I", 60 * MIB))
    watcher = server.connect()
    wait_for(lambda: watcher.call("info")["connections"] == 51)
    assert watcher.call("info")["memory"] < MIB


def test_a_reply_past_the_limit_fails_alone(start_server):
    world = start_server("--max-message", "16K").connect().create("w")
    for n in range(40):
        world.insert(id=n, data=bytes(900))
    with fails("too_large", "max-message"):
        world.list()
    with fails("too_large", "dump_chunk"):
        world.dump()
    assert len(world.list(limit=5)) == 5


def test_replies_do_not_pile_up_for_a_client_that_reads_late(start_server):
    server = start_server()
    late, watcher = server.connect(), server.connect()
    heavy_world(watcher)
    sent = [late.send("list", "heavy") for _ in range(60)]
    assert max(watcher.call("info")["memory"] for _ in range(200)) < 16 * MIB
    assert [len(late.result(msgid)) for msgid in sent] == [900] * 60


def test_stalled_clients_are_let_go_and_idle_ones_kept(start_server):
    server = start_server("--stall-timeout", 0.2)
    idle, half, deaf = server.connect(), server.connect(), server.connect()
    heavy_world(idle)
    half.send_raw(msgpack.packb([0, 1, "ping", []])[:-1])
    deaf.send_raw(msgpack.packb([0, 1, "list", ["heavy"]]) * 60)
    assert last_words(half) == ["bad_request"]
    half.close()
    wait_for(lambda: idle.call("info")["connections"] == 1)


def test_max_connections(start_server):
    server = start_server("--max-connections", 2, "--threads", 2)
    first, second = server.connect(), server.connect()
    assert first.call("ping") == second.call("ping") == "pong"
    assert last_words(server.connect()) == ["too_large"]
    second.close()
    wait_for(lambda: first.call("info")["connections"] == 1)
    assert server.connect().call("ping") == "pong"


def test_each_of_a_crowd_past_max_connections_is_told(start_server):
    server = start_server("--max-connections", 1)
    server.connect().call("ping")
    crowd = [server.connect() for _ in range(200)]
    assert [last_words(client) for client in crowd] == [["too_large"]] * 200


def test_few_descriptors_lower_max_connections(start_server):
    server = start_server(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80)))
    assert "--max-connections to 40" in server.log
    assert [server.connect().call("ping") for _ in range(40)] == ["pong"] * 40
    assert last_words(server.connect()) == ["too_large"]


def test_max_worlds(start_server):
    client = start_server("--max-worlds", 1).connect()
    only = client.create("only")
    with fails("too_large", "max-worlds"):
        client.create("another")
    assert only.create(if_missing=True) is False
    only.drop()
    client.create("another")


@pytest.mark.parametrize("flag", ["--max-pairs", "--max-work"])
def test_a_crowd_overflows_a_tick_and_fails_pairs(start_server, flag):
    server = start_server(flag, 5000, "--http-port", 0)
    world = server.connect().create("crowd")
    world.insert_many(bodies=[{"id": n, "shape": BALL} for n in range(200)])
    with fails("too_large"):
        world.pairs()
    assert all(world.tick()["overflow"] for _ in range(3))
    assert server.log.count(f'a tick of "crowd" overflowed {flag}') == 1
    assert len(world.query(point=[0, 0])) == 200
    with urllib.request.urlopen(f"http://127.0.0.1:{server.http_port}/metrics") as page:
        assert b"\ncarom_overflowed_ticks_total 3\n" in page.read()


def test_queries_in_a_batch_leave_its_tick_and_its_inserts_their_work(start_server):
    world = start_server("--max-work", 5000).connect().create("w")
    world.insert_many(bodies=[{"id": n, "shape": BALL, "pos": [1.5 * n, 0]} for n in range(40)])
    queries = [["query", {"box": [[0, 0], [99, 1]]}]] * 2000
    line = [{"id": 100 + n, "parent": 99 + n if n else 0} for n in range(60)]
    leaves = [["insert", {"id": 200 + n, "parent": 159}] for n in range(100)]
    results = world.batch(ops=[*queries, ["insert_many", {"bodies": line}], *leaves, ["tick"]])
    assert results[1999][0]["code"] == "too_large"
    assert [error for error, _ in results[2000:]] == [None] * 102
    assert len(results[-1][1]["begin"]) == 39 * 8
    assert world.insert_many(bodies=[{"id": 1000 + n, "parent": 159} for n in range(500)]) == 500


def test_a_full_server_still_answers_removes_and_drops(start_server):
    client = start_server("--max-memory", "8M").connect()
    world = client.create("w", history=2)
    count = 0
    for step in 500, 20, 1:
        with fails("out_of_memory"):
            while count < 100_000:
                ids = range(count, count + step)
                world.insert_many(
                    bodies=[
                        {"id": n, "shape": BALL, "pos": [3 * n, 0], "data": bytes(900)} for n in ids
                    ]
                )
                count += step
    assert world.stats()["bodies"] == count > 4000
    assert client.call("info")["memory"] <= 8 * MIB
    assert world.query(point=[30, 0]) == [10]
    assert world.tick()["tick"] == 1
    assert world.remove_many(ids=u32(range(count // 2))) == count // 2
    assert world.drop() is True
    assert client.create("next").insert(id=1, data=bytes(900)) == 1


def test_a_request_that_does_not_fit_in_memory_is_passed_over(start_server):
    client = start_server("--max-memory", "2M").connect()
    world = client.create("w")
    for column in u32(range(MIB)), list(range(MIB)):
        with fails("out_of_memory"):
            world.remove_many(ids=column, skip_missing=True)
        assert world.stats()["bodies"] == 0


def test_buffers_are_given_back_when_they_lie_unused(start_server):
    server = start_server()
    world, watcher = server.connect().create("w"), server.connect()
    world.query_many(circles=f32([0, 0, 1] * 200_000))
    wait_for(lambda: watcher.call("info")["memory"] < MIB // 4)


def test_running_out_of_memory_names_the_limit(start_server):
    world = start_server("--max-memory", "1M").connect().create("w")
    with fails("out_of_memory", "max-memory is 1048576"):
        world.insert_many(bodies=[{"id": n} for n in range(9000)])


def test_a_vast_floor_does_not_make_queries_scan_the_level(start_server):
    world = start_server("--max-work", 200_000).connect().create("level")
    tile = {"type": "box", "half": [0.4, 0.4]}
    world.insert(id=0, static=True, pos=[0, -5], shape={"type": "box", "half": [1e9, 1]})
    for y in range(100):
        row = [{"id": 1 + 100 * y + x, "pos": [x, y]} for x in range(100)]
        world.insert_many(bodies=[{**body, "static": True, "shape": tile} for body in row])
    found = world.query_many(circles=f32([n % 100, n // 10, 0.1] for n in range(1000)))
    assert found["counts"] == u32([1] * 1000)
