"""What one client does, or a hold-up of the server's own, costs no other client its answers."""

import contextlib
import socket
import struct
import time

import msgpack
import pytest
from harness import fails, wait_for

BALL = {"type": "circle", "radius": 1}
MIB = 1 << 20
PING = msgpack.packb([0, 1, "ping", []])


def heavy_world(client):
    """Its `list` is about a megabyte."""
    world = client.create("heavy")
    world.insert_many(bodies=[{"id": n, "data": bytes(1000)} for n in range(900)])
    return world


def send_what_fits(client, data):
    """Sends until the server takes no more, and reads nothing."""
    client.socket.settimeout(0.2)
    with contextlib.suppress(TimeoutError):
        client.send_raw(data)


def settled_memory(watcher):
    """The most memory in use until the server has no more requests to run."""
    seen = [watcher.call("info")]
    while len(seen) < 20 or seen[-1]["requests"] - seen[-20]["requests"] > 19:
        seen.append(watcher.call("info"))
    return max(info["memory"] for info in seen)


def fill_with_half_messages(server, watcher, limit):
    """Each is too short for its client to be closed over it."""
    for _ in range(900):
        if watcher.call("info")["memory"] > limit:
            return
        server.connect().send_raw(PING[:-1] + b"\x91\xc6" + struct.pack(">I", MIB))
    raise AssertionError("the memory did not fill")


@pytest.mark.parametrize(
    "method, name, args",
    [
        ("dump", "busy", {}),
        ("create", "busy", {"if_missing": True}),
        ("create", "copy", {"from": "busy", "if_missing": True}),
    ],
)
def test_requests_that_wait_for_one_world_leave_the_pool_to_others(
    start_server, method, name, args
):
    server = start_server("--threads", 2, "--max-work", "1000G")
    # More of them wait than the pool can have threads.
    hog, other, *waiting = [server.connect() for _ in range(140)]
    for client in waiting:
        client.call("ping")
    hog.create("busy").insert_many(bodies=[{"id": n, "shape": BALL} for n in range(1000)])
    hog.send("batch", "busy", {"ops": [["tick"]] * 100_000})
    wait_for(lambda: other.call("info")["memory"] > 8 * MIB, "the batch to start")
    for client in waiting:
        client.send(method, name, args)
    other.call("ping")
    other.socket.settimeout(10)
    try:
        other.create("quiet")
    finally:
        server.kill()


def test_a_long_pipeline_may_be_sent_before_anything_is_read(start_server):
    client = start_server("--stall-timeout", 10).connect()
    client.create("w")
    request = {"id": 1, "data": bytes(1000), "replace": True}
    pair = [("insert", "w", request), ("get", "w", {"id": 1})]
    replies = client.pipeline(pair * 25_000)
    assert all(error is None for error, _ in replies)


def test_what_is_read_ahead_is_bounded_by_max_message(start_server):
    server = start_server("--max-message", "2M", "--stall-timeout", 1.5)
    deaf, watcher = server.connect(), server.connect()
    heavy_world(watcher)
    with pytest.raises(ConnectionError):
        deaf.send_raw(msgpack.packb([0, 1, "list", ["heavy"]]) * 60 + PING * 6_000_000)
    server.wait_for_log("closing a client that read none of its replies")


def test_unauthenticated_clients_who_never_read_take_little_memory(start_server, tmp_path):
    (tmp_path / "token").write_text("secret")
    server = start_server("--token-file", tmp_path / "token", "--login-timeout", 60)
    watcher = server.connect("secret")
    for _ in range(2):
        send_what_fits(server.connect(), PING * 200_000)
    assert settled_memory(watcher) < MIB // 4


def test_clients_who_never_read_do_not_pass_max_memory(start_server):
    server = start_server("--max-memory", "2M")
    watcher = server.connect()
    for _ in range(2):
        send_what_fits(server.connect(), msgpack.packb([0, 1, "get", ["w" * 99]]) * 100_000)
    assert settled_memory(watcher) < 2 * MIB


def test_a_pipeline_of_removes_works_when_buffers_have_filled_the_memory(start_server):
    server = start_server("--max-memory", "1536K")
    client = server.connect()
    world = client.create("w")
    for first in range(0, 2000, 500):
        world.insert_many(bodies=[{"id": n} for n in range(first, first + 500)])
    wait_for(lambda: client.call("info")["memory"] < MIB, "buffers to be given back")
    fill_with_half_messages(server, client, 1536 << 10)
    methods = "get", "remove"
    replies = client.pipeline([(each, "w", {"id": n}) for n in range(2000) for each in methods])
    assert replies[1::2] == [(None, 1)] * 2000
    assert world.drop() is True


def test_a_request_that_is_passed_over_gives_its_memory_back(start_server):
    server = start_server("--max-memory", "8M")
    greedy, watcher = server.connect(), server.connect()
    greedy.send_raw(PING[:-1] + b"\x91\xc6" + struct.pack(">I", 40 * MIB) + bytes(30 * MIB))
    assert watcher.call("info")["memory"] < MIB


def test_a_dump_that_was_left_half_way_is_let_go(start_server):
    server = start_server("--stall-timeout", 1)
    world, watcher = heavy_world(server.connect()), server.connect()
    bare = world.stats()["memory"] + MIB // 4
    world.dump_chunk(limit=100)
    wait_for(lambda: watcher.call("info")["memory"] < bare, "the dump to go")
    with fails("bad_args", "offset must be 0"):
        world.dump_chunk(offset=100)


def test_a_hold_up_of_the_server_is_not_held_against_a_client(start_server):
    server = start_server("--stall-timeout", 1.5)
    client, watcher = server.connect(), server.connect()
    client.call("ping")
    watcher.call("ping")
    client.send_raw(PING[:4])
    watcher.call("ping")
    server.pause()
    client.send_raw(PING[4:])
    time.sleep(1.6)
    server.resume()
    assert client.result(1) == "pong"


def test_a_slow_reader_who_goes_on_sending_gets_its_replies_at_a_stop(start_server):
    server = start_server()
    slow, watcher = server.connect(), server.connect()
    heavy_world(watcher)
    slow.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    asked = slow.send("list", "heavy")
    slow.socket.recv(1, socket.MSG_PEEK)
    server.process.terminate()
    assert watcher.receive() is None
    time.sleep(0.4)
    slow.notify("ping")
    assert len(slow.result(asked)) == 900
    assert server.wait() == 0
