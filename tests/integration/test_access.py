"""Tokens, and TLS through HAProxy as the manual sets it up."""

import contextlib
import re
import ssl
import subprocess

import pytest
from harness import DEADLINE, ROOT, Client, fails, run_program, wait_for

WRITE, READ = "may-write-0123", "may-read-4567"


@pytest.fixture
def token_flags(tmp_path):
    (tmp_path / "write").write_text(f"  {WRITE}\r\n")
    (tmp_path / "read").write_text(READ)
    return ["--token-file", tmp_path / "write", "--read-token-file", tmp_path / "read"]


def test_nothing_runs_without_the_exact_token_and_none_is_logged(start_server, token_flags):
    server = start_server(*token_flags, "--slow-request", "1e-9")
    client = server.connect()
    for token in None, "", WRITE[:-1], WRITE + "\0", WRITE + "x", "x" * 2000:
        with fails("unauthorized"):
            client.call("hello", {"token": token})
        with fails("unauthorized", "hello"):
            client.call("create", "w")
    assert client.call("hello", {"token": WRITE})["server"] == "carom"
    assert client.call("worlds") == []
    with fails("unauthorized"):
        client.call("hello", {"token": "wrong"})
    assert client.call("create", "w") is True
    assert WRITE[:-1] not in server.log


def test_the_read_token_is_checked_op_by_op(start_server, token_flags):
    server = start_server(*token_flags)
    server.connect(WRITE).create("w").insert(id=1)
    reader = server.connect(READ).world("w")
    for method in "create", "drop", "clear", "tick":
        with fails("unauthorized", method):
            reader.call(method)
    (refusal, _), (error, body) = reader.batch(ops=[["remove", {"id": 1}], ["get", {"id": 1}]])
    assert refusal["code"] == "unauthorized" and error is None and body["id"] == 1


def test_only_apply_makes_sweep_many_a_write(start_server, token_flags):
    server = start_server(*token_flags)
    server.connect(WRITE).create("w").insert(id=1, shape={"type": "circle", "radius": 1})
    reader = server.connect(READ).world("w")
    assert reader.sweep_many(ids=[1], deltas=[5, 0])["ids"] == b"\xff" * 4
    with fails("unauthorized", "sweep_many"):
        reader.sweep_many(ids=[1], deltas=[5, 0], apply=True)
    assert reader.get(id=1)["pos"] == [0, 0]


def test_an_unauthenticated_client_gets_little_room_and_little_time(start_server, token_flags):
    server = start_server(*token_flags, "--login-timeout", 1)
    known, silent = server.connect(WRITE), server.connect()
    with fails("too_large", "4096"):
        server.connect().call("hello", {"token": "x" * 4200})
    assert [error["code"] for _, _, (error,) in iter(silent.receive, None)] == ["unauthorized"]
    assert known.call("ping") == "pong"


@pytest.mark.parametrize("content", [None, " \n", "x" * 1025])
def test_a_token_file_that_will_not_do_is_named(tmp_path, content):
    path = tmp_path / "token"
    if content:
        path.write_text(content)
    done = run_program("carom-server", "--port", 0, "--token-file", path)
    assert done.returncode == 1 and str(path) in done.stderr


def test_the_two_tokens_must_differ(token_flags):
    done = run_program("carom-server", "--port", 0, *token_flags[:3], token_flags[1])
    assert done.returncode == 1 and "same token" in done.stderr


def test_it_will_not_listen_beyond_loopback_unguarded():
    done = run_program("carom-server", "--port", 0, "--bind", "0.0.0.0")
    assert done.returncode == 1 and "--no-auth" in done.stderr


def test_tls_through_haproxy(start_server, token_flags, tmp_path, free_port):
    server = start_server(*token_flags)
    pem = tmp_path / "carom.pem"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        + ["-nodes", "-subj", "/CN=localhost", "-keyout", pem, "-out", pem],
        check=True,
        capture_output=True,
    )
    manual = (ROOT / "docs" / "operations.md").read_text()
    config = re.search(r"```haproxy\n(.*?)```", manual, re.S)[1]
    config = config.replace("127.0.0.1:7733", server.address)
    config = config.replace("bind :7735", f"bind 127.0.0.1:{free_port}")
    (tmp_path / "haproxy.cfg").write_text(config.replace("/etc/haproxy/carom.pem", str(pem)))

    def connect():
        with contextlib.suppress(ConnectionRefusedError):
            return Client(free_port)

    with subprocess.Popen(["haproxy", "-db", "-f", tmp_path / "haproxy.cfg"]) as proxy:
        try:
            with wait_for(connect, "HAProxy") as client:
                tls = ssl.create_default_context(cafile=pem)
                client.socket = tls.wrap_socket(client.socket, server_hostname="localhost")
                client.call("hello", {"token": WRITE})
                bodies = [{"id": n, "data": bytes(500)} for n in range(1000)]
                assert client.create("w").insert_many(bodies=bodies) == 1000
        finally:
            proxy.terminate()
            proxy.wait(DEADLINE)
