"""Framing, ordering, sockets, flags, and how the server starts and stops."""

import re
import signal
import socket
import threading

import msgpack
import pytest
from harness import ROOT, Client, fails, run_program

BALL = {"type": "circle", "radius": 1}


def test_a_message_may_arrive_a_byte_at_a_time(client, world):
    request = msgpack.packb([0, 7, "insert", [world.name, {"id": 70000, "data": "x" * 300}]])
    for byte in request:
        client.send_raw(bytes([byte]))
    assert client.receive() == [1, 7, None, 1]


def test_pipelined_requests_keep_their_order_around_those_that_block(client, world_name):
    name = world_name()
    steps = [("create", name), ("insert", name, {"id": 1}), ("drop", name), ("stats", name)]
    replies = client.pipeline(steps * 50)
    outcomes = [error["code"] if error else result for error, result in replies]
    assert outcomes == [True, 1, True, "unknown_world"] * 50


def test_a_half_closed_client_gets_every_answer(client):
    client.send_raw(b"".join(msgpack.packb([0, n, "ping", []]) for n in range(20000)))
    client.socket.shutdown(socket.SHUT_WR)
    assert [message[1] for message in iter(client.receive, None)] == list(range(20000))


def test_notifications_are_answered_only_when_they_fail(client, world):
    client.notify("insert", world.name, {"id": 1})
    client.notify("no_such_method")
    client.notify("insert", world.name, {"id": 1})
    assert world.stats()["bodies"] == 1
    assert [(method, error["code"]) for _, method, (error,) in client.notices] == [
        ("error", "exists")
    ]


@pytest.mark.parametrize("junk", [b"\xc1", msgpack.packb("ping"), msgpack.packb([1, 1, None, 0])])
def test_what_is_no_request_ends_the_connection(server, world, junk):
    with Client(server.port) as rude:
        after = msgpack.packb([0, 2, "insert", [world.name, {"id": 1}]])
        rude.send_raw(msgpack.packb([0, 1, "ping", []]) + junk + after)
        pong, (_, _, (error,)) = iter(rude.receive, None)
    assert pong == [1, 1, None, "pong"] and error["code"] == "bad_request"
    assert world.stats()["bodies"] == 0


@pytest.mark.parametrize("params", [[], [5], ["w", {}, {}], [{}]])
def test_params_of_the_wrong_form_say_the_right_one(client, params):
    with fails("bad_args", "[world, args]"):
        client.call("stats", *params)
    assert client.call("ping") == "pong"


def test_a_long_pipeline_takes_turns_with_other_clients(start_server):
    server = start_server()
    greedy, modest = server.connect(), server.connect()
    world = greedy.create("busy")
    world.insert_many(bodies=[{"id": n, "shape": BALL} for n in range(300)])
    modest.call("ping")
    server.pause()
    greedy.send_raw(msgpack.packb([2, "tick", ["busy"]]) * 200)
    asked = modest.send("stats", "busy")
    server.resume()
    assert modest.result(asked)["tick"] < 200
    assert world.stats()["tick"] == 200


def test_a_unix_socket_serves_the_same_worlds_and_outlives_a_kill(start_server, tmp_path):
    path = tmp_path / "s"
    server = start_server("--unix", path)
    server.connect().create("shared")
    with Client(path) as local:
        assert local.call("worlds") == ["shared"]

    second = run_program("carom-server", "--port", 0, "--unix", path)
    assert second.returncode == 1 and str(path) in second.stderr
    server.kill()
    server.start()
    with Client(path) as local:
        assert local.call("ping") == "pong"
    server.stop()
    assert not path.exists()


def test_a_file_in_the_sockets_place_is_left_alone(tmp_path):
    path = tmp_path / "notes"
    path.write_text("keep")
    assert run_program("carom-server", "--port", 0, "--unix", path).returncode == 1
    assert path.read_text() == "keep"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_beside_idle_stalled_and_flooding_clients(start_server, number):
    server = start_server("--threads", 2)
    idle, stalled, flooding = server.connect(), server.connect(), server.connect()
    idle.call("ping")
    stalled.send_raw(b"\x94\x00")
    flooding.call("ping")

    def flood():
        with pytest.raises(OSError):
            for _ in range(100_000):
                flooding.send_raw(msgpack.packb([2, "ping", []]) * 5000)

    thread = threading.Thread(target=flood)
    thread.start()
    server.process.send_signal(number)
    assert server.wait() == 0
    thread.join()
    assert idle.receive() is None


def test_a_busy_port_is_named(server):
    second = run_program("carom-server", "--port", server.port)
    assert second.returncode == 1 and str(server.port) in second.stderr


@pytest.mark.parametrize(
    "flags",
    [
        ["--port", "65536"],
        ["--threads", "0"],
        ["--max-memory", "1T"],
        ["--max-memory", "-1"],
        ["--max-work", "99999999999999999G"],
        ["--simd", "maybe"],
        ["--stall-timeout", "nan"],
        ["--bind", ""],
        ["--port"],
        ["--prot"],
        ["--token", "secret"],
        ["--token"],
        ["-x"],
        ["serve"],
    ],
)
def test_a_bad_flag_is_named(flags):
    done = run_program("carom-server", *flags)
    assert done.returncode == 2 and flags[0] in done.stderr


def test_a_flag_wins_over_the_environment(start_server):
    variables = {"CAROM_NODE_NAME": "east", "CAROM_MAX_MESSAGE": "1M", "CAROM_THREADS": "junk"}
    info = start_server("--threads=2", "--simd", "off", env=variables).connect().call("info")
    assert (info["node"], info["max_message"], info["threads"]) == ("east", 1 << 20, 2)
    assert info["simd"] == "portable"
    assert "CAROM_THREADS" in run_program("carom-server", env=variables).stderr


def test_the_manual_has_every_flag():
    manual = (ROOT / "docs" / "operations.md").read_text()
    flags = re.findall(r"^  (--[a-z-]+)", run_program("carom-server", "--help").stdout, re.M)
    assert len(flags) > 20
    assert [flag for flag in flags if f"`{flag}" not in manual] == []
    assert re.fullmatch(r"carom-server [\d.]+\n", run_program("carom-server", "--version").stdout)


def test_a_slow_request_is_logged_with_its_world_as_text(start_server):
    server = start_server("--slow-request", "1e-9")
    server.connect().create('a "b" %s')
    server.wait_for_log(re.escape(r'slow request: create on "a \"b\" %s"'))
