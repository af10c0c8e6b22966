"""Defaults that follow the machine, settings that are mistaken, and tokens that change."""

import os
import resource
import signal

import pytest
from harness import fails, run_program
from web import fetch


def test_threads_default_to_the_cores_that_may_be_used(start_server):
    core = {min(os.sched_getaffinity(0))}
    pinned = start_server(preexec_fn=lambda: os.sched_setaffinity(0, core))
    assert pinned.connect().call("info")["threads"] == 1


def test_max_memory_defaults_to_two_thirds_of_the_address_space(start_server):
    cap = 900 << 20
    server = start_server(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap)))
    assert server.connect().call("info")["max_memory"] == 600 << 20
    assert start_server("--max-memory", 0).connect().call("info")["max_memory"] == 0


@pytest.mark.parametrize("size", [4, 4096, "512K"])
def test_a_max_memory_without_its_unit_is_refused(size):
    done = run_program("carom-server", "--port", 0, "--max-memory", size)
    assert done.returncode == 2 and "at least 1M" in done.stderr


def test_a_misspelt_variable_is_named_without_its_value(start_server):
    log = start_server(env={"CAROM_MAX_MEMROY": "1G", "CAROM_TOKEN": "sesame"}).log
    assert "ignoring CAROM_MAX_MEMROY," in log and "ignoring CAROM_TOKEN," in log
    assert "sesame" not in log


def test_what_kubernetes_and_the_other_programs_set_is_passed_over(start_server):
    link = "tcp://10.0.0.7:7733"
    env = {
        "CAROM_SERVICE_HOST": "10.0.0.7",
        "CAROM_SERVICE_PORT_RPC": 7733,
        "CAROM_PORT_7733_TCP": link,
        "CAROM_PORT_7733_TCP_ADDR": "10.0.0.7",
        "CAROM_ETCD_PORT": link,
        "CAROM_HTTP_PORT": link,
        "CAROM_HISTORY": "",
        "CAROM_BIN": "bin",
        "CAROM_THREADS": 1,
    }
    server = start_server(env=env)
    assert "warning" not in server.log and server.http_port is None


@pytest.fixture
def guarded(start_server, tmp_path):
    (tmp_path / "write").write_text("old-write")
    (tmp_path / "read").write_text("old-read")
    flags = ["--token-file", tmp_path / "write", "--read-token-file", tmp_path / "read"]
    return start_server(*flags, "--http-port", 0)


def test_sighup_changes_the_tokens_and_keeps_the_clients(guarded, tmp_path):
    before = guarded.connect("old-write")
    (tmp_path / "write").write_text("new-write")
    (tmp_path / "read").write_text("new-read")
    guarded.process.send_signal(signal.SIGHUP)
    guarded.wait_for_log("read the token files again")
    for token in "old-write", "old-read":
        with fails("unauthorized"):
            guarded.connect(token)
    before.create("w")
    assert guarded.connect("new-write").world("w").insert(id=1) == 1
    with fails("unauthorized"):
        guarded.connect("new-read").world("w").tick()
    assert fetch(guarded, "/metrics", {"Authorization": "Bearer new-read"}).status == 200


@pytest.mark.parametrize("text", ["", "\ufeff\n", "new-write", None])
def test_one_unusable_file_keeps_both_tokens(guarded, tmp_path, text):
    (tmp_path / "write").write_text("new-write")
    (tmp_path / "read").unlink()
    if text is not None:
        (tmp_path / "read").write_text(text, encoding="utf-8")
    guarded.process.send_signal(signal.SIGHUP)
    guarded.wait_for_log("stay as they were")
    assert str(tmp_path / "read") in guarded.log
    guarded.connect("old-write").create("w")


def test_a_byte_order_mark_is_no_part_of_a_token(start_server, tmp_path):
    file = tmp_path / "token"
    file.write_bytes("sesame\r\n".encode("utf-8-sig"))
    server = start_server("--token-file", file)
    server.connect("sesame")
    done = run_program("carom-cli", "--port", server.port, "--token-file", file, "worlds")
    assert done.returncode == 0, done.stderr
