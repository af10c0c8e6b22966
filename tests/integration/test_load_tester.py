"""carom-bench against a real server, and through a proxy that spoils its answers."""

import contextlib
import json
import re
import shlex
import signal
import socket
import subprocess
import threading
import time

import msgpack
import pytest
from harness import BIN, DEADLINE, ROOT, environment, f32, from_f32, run_program, wait_for

SMALL = ["--bodies", 300, "--timeout", DEADLINE]


def bench(port, *flags, status=0):
    done = run_program("carom-bench", "--port", port, "--json", *SMALL, *flags)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def leftovers(client):
    return [name for name in client.call("worlds") if name.startswith("carom-bench")]


class Proxy:
    """Passes requests on one at a time, and lets `spoil(request, reply)` change each reply."""

    def __init__(self, server, spoil):
        self.server, self.spoil = server, spoil
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                peer = self.listener.accept()[0]
                threading.Thread(target=self.serve, args=[peer], daemon=True).start()

    def serve(self, peer):
        requests = msgpack.Unpacker()
        with peer, self.server.connect() as upstream, contextlib.suppress(OSError):
            while data := peer.recv(1 << 16):
                requests.feed(data)
                for request in requests:
                    upstream.send_raw(msgpack.packb(request))
                    reply = upstream.receive()
                    self.spoil(request, reply)
                    peer.sendall(msgpack.packb(reply))


@pytest.mark.parametrize("scenario", ["arena", "town", "match", "requests"])
@pytest.mark.parametrize("pace", [("--rate", 0, "--pipeline", 3), ("--rate", 200)])
def test_each_scenario_runs_clean_and_drops_its_worlds(server, client, scenario, pace):
    flags = ["--scenario", scenario, "--connections", 3, "--threads", 2, "--seconds", 0.1]
    report = bench(server.port, *flags, *pace)
    assert report["errors"] == 0 and report["requests"] >= report["checked"] >= 3
    assert 0 < report["p50_us"] <= report["p99_us"] <= report["p999_us"] <= report["max_us"]
    assert not pace[1] or report["requests"] == 3 * 20
    assert leftovers(client) == []


@pytest.mark.parametrize("scenario", ["town", "match"])
def test_one_body_is_enough(server, scenario):
    assert bench(server.port, "--scenario", scenario, "--bodies", 1, "--seconds", 0.05)["checked"]


def test_latency_counts_from_when_a_request_was_due(server):
    stalls = [0.5]

    def stall_once(request, reply):
        if request[2] == "query" and stalls:
            time.sleep(stalls.pop())

    with Proxy(server, stall_once) as proxy:
        flags = ["--scenario", "requests", "--rate", 100, "--seconds", 0.4, "--pipeline", 1]
        report = bench(proxy.port, *flags)
    assert report["requests"] == 40 and report["p50_us"] > 250_000 and report["max_us"] > 500_000


def shift_hits(result):
    return result | {"t": f32(t + 0.05 for t in from_f32(result["t"]))}


def lose_hits(result):
    return result | {"ids": b"\xff" * len(result["ids"])}


@pytest.mark.parametrize(
    "scenario, method, change, words",
    [
        ("town", "pairs", lambda pairs: b"", "pairs"),
        ("town", "raycast_many", shift_hits, "ray"),
        ("town", "raycast_many", lose_hits, "ray"),
        ("town", "query_many", lambda found: found | {"ids": bytes(len(found["ids"]))}, "box"),
        ("arena", "move_many", lambda moved: moved - 1, "moved"),
        ("match", "tick", lambda closed: closed | {"tick": 9}, "tick"),
        ("requests", "query", lambda ids: ids + [0, 1], "box"),
    ],
)
def test_a_wrong_answer_is_an_error(server, client, scenario, method, change, words):
    def spoil(request, reply):
        if request[2] == "batch":
            for (name, _), outcome in zip(request[3][1]["ops"], reply[3]):
                outcome[1] = change(outcome[1]) if name == method else outcome[1]
        elif request[2] == method == "query":
            reply[3] = change(reply[3])

    with Proxy(server, spoil) as proxy:
        flags = ["--scenario", scenario, "--connections", 8, "--rate", 100, "--seconds", 0.01]
        report = bench(proxy.port, *flags, status=1)
    assert report["first_error"].startswith("wrong answer") and words in report["first_error"]
    assert leftovers(client) == []


def test_a_failed_op_is_an_error_and_its_words_stay_text(server):
    def refuse(request, reply):
        if request[2] == "batch":
            reply[3][1] = [{"code": "too_large", "message": '\x1b[2J"é'}, None]

    with Proxy(server, refuse) as proxy:
        report = bench(proxy.port, "--rate", 100, "--seconds", 0.03, status=1)
    assert (report["errors"], report["first_error"]) == (3, 'too_large: ?[2J"??')


def test_moved_is_followed_under_load(server):
    def send_on(request, reply):
        if request[2] == "query":
            reply[2:] = [{"code": "moved", "message": "", "address": server.address}, None]

    with Proxy(server, send_on) as proxy:
        flags = ["--scenario", "requests", "--rate", 200, "--seconds", 0.1, "--pipeline", 1]
        done = run_program("carom-bench", "--nodes", f"127.0.0.1:{proxy.port}", *SMALL, *flags)
    assert done.returncode == 0 and re.search(r"requests +20 in", done.stdout), done


@contextlib.contextmanager
def running(*flags):
    """A long run, in the background."""
    words = [BIN / "carom-bench", "--scenario", "match", "--json", *flags]
    command = [*map(str, words), "--seconds", str(DEADLINE)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # The tests themselves may be running under nohup.
    command = ["env", "--default-signal=HUP", *command]
    with subprocess.Popen(command, env=environment(), **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_an_interrupt_reports_and_drops_the_worlds(server, client, number):
    with running("--port", server.port, "--connections", 2, "--timeout", DEADLINE) as process:
        wait_for(lambda: any(client.call("stats", name)["tick"] for name in leftovers(client)))
        process.send_signal(number)
        report = json.loads(process.communicate(timeout=DEADLINE)[0])
    assert process.returncode == 128 + number and report["requests"] > 0 == report["errors"]
    assert leftovers(client) == []


def test_a_server_that_stops_answering_ends_the_run(start_server):
    server = start_server()
    watcher = server.connect()
    with running("--port", server.port, "--timeout", 0.5) as process:
        wait_for(lambda: watcher.call("info")["connections"] == 3 or process.poll())
        server.pause()
        report = json.loads(process.communicate(timeout=DEADLINE)[0])
    assert process.returncode == 1 and "timeout" in report["first_error"]


def test_a_cluster_shares_the_worlds_and_may_be_drained_meanwhile(cluster):
    nodes = cluster.start(3, disk=False)
    flags = ["--nodes", ",".join(cluster.addresses), "--token-file", cluster.folder / "token"]
    with running(*flags, "--connections", 6, "--timeout", DEADLINE) as process:
        assert "requests/s" in process.stderr.readline()
        held = [node.ask("worlds") for node in nodes]
        assert sum(map(bool, held)) > 1
        busiest, names = max(zip(nodes, held), key=lambda pair: len(pair[1]))
        assert busiest.insist("drain") == len(names)
        owner = cluster.owner(names[0])
        moved_at = owner.ask("stats", names[0])["tick"]
        wait_for(lambda: owner.ask("stats", names[0])["tick"] > moved_at + 10)
        process.terminate()
        report = json.loads(process.communicate(timeout=DEADLINE)[0])
    assert report["errors"] == 0, report
    assert [node.ask("worlds") for node in nodes] == [[], [], []]


def test_a_search_ends_where_the_server_is_full(start_server):
    server = start_server("--max-worlds", 5)
    report = bench(server.port, "--search", "--p99", 60000, "--seconds", 0.05)
    assert (report["matches"], report["connections"], report["errors"]) == (5, 5, 0)
    assert leftovers(server.connect()) == []


def test_a_search_that_nothing_satisfies(server):
    flags = ["--search", "--p99", 0.001, "--seconds", 0.05, "--connections", 2]
    assert bench(server.port, *flags, status=1)["matches"] == 0


def test_a_token(start_server, tmp_path):
    (tmp_path / "token").write_text(" secret\n")
    server = start_server("--token-file", tmp_path / "token")
    assert "unauthorized" in bench(server.port, status=1)["first_error"]
    assert bench(server.port, "--token-file", tmp_path / "token", "--seconds", 0.01)["requests"]


@pytest.mark.parametrize(
    "flags, words",
    [
        ("--scenario siege", "siege"),
        ("--bodies 0", "--bodies"),
        ("--connections 1.5", "whole"),
        ("--rate nan", "--rate"),
        ("--seconds", "needs a value"),
        ("--colour", "--colour"),
        ("arena", "not an option"),
        ("--rate 1 --seconds 0.1", "no request is due"),
        ("--p99 3", "--search"),
        ("--search --rate 0", "--rate"),
    ],
)
def test_a_mistake_in_the_options_is_named(server, flags, words):
    done = run_program("carom-bench", "--port", server.port, *flags.split())
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr


def test_the_commands_and_keys_of_the_manual(server):
    page = (ROOT / "docs" / "load-testing.md").read_text()
    commands = re.findall(r"^build/bin/carom-bench (.*)", page, re.M)
    assert len(commands) >= 3
    for command in commands:
        brief = ["--p99", 60000, "--max-connections", 2] if "--search" in command else []
        flags = [*shlex.split(command, comments=True), "--connections", 2, "--rate", 60, *brief]
        report = bench(server.port, *flags, "--bodies", 100, "--seconds", 0.05)
        assert [key for key in report if f"`{key}`" not in page] == []
    offered = set(re.findall(r"--[a-z0-9-]+", run_program("carom-bench", "--help").stdout))
    assert offered - set(re.findall(r"--[a-z0-9-]+", page)) == {"--help", "--version"}
