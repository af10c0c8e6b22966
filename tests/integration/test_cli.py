"""carom-cli: one-shot calls, scripts, dump and restore, and the manual's transcripts."""

import json
import re
import shlex

import pytest
from cli import call, refusal, run
from harness import ROOT, run_program

BALL = {"type": "circle", "radius": 1}


@pytest.mark.parametrize("page", ["README.md", "docs/cli.md", "docs/import.md"])
def test_the_manual_shows_what_happens(start_server, page):
    server = start_server()
    transcript = "".join(re.findall(r"```console\n(.*?)```", (ROOT / page).read_text(), re.S))
    steps = re.findall(r"\$ carom-cli (.*)\n(.*\n)", transcript)
    assert steps
    for command, output in steps:
        assert run(server, *shlex.split(command), cwd=ROOT).stdout == output


def test_columns_are_arrays_both_ways_and_in_a_batch(server, world):
    world.insert_many(bodies=[{"id": id, "shape": BALL} for id in (1, 2)])
    assert call(server, "move_many", world.name, {"ids": [1], "pos": [0.1, 0]}) == 1
    assert call(server, "pairs", world.name) == [1, 2]
    ops = [["get_many", {"ids": [1, 9]}], ["remove", {"id": 9}], ["tick"]]
    poses, missing, tick = call(server, "batch", world.name, {"ops": ops})
    assert poses == [None, {"pos": [0.1, 0, None, None], "angles": [0, None]}]
    assert missing[0]["code"] == "unknown_id"
    assert tick[1]["begin"] == [1, 2]


def test_data_comes_back_as_it_went_and_cannot_steer_a_terminal(server, world):
    data = {"name": 'é "x" \\ \x1b[2J \x9b \0', "pos": [1, -2.5, None, True], "big": 2**53 + 1}
    call(server, "insert", world.name, "-", input=json.dumps({"id": 1, "data": data}))
    printed = run(server, "get", world.name, {"id": 1}).stdout
    assert json.loads(printed)["data"] == data
    assert printed[:-1].isprintable()


def test_a_listed_body_can_be_inserted_again(server, make_world):
    first, second = make_world(dims=3), make_world(dims=3)
    mesh = {"type": "mesh", "vertices": [0, 0, 0, 1, 0, 0, 0, 0.1, 0], "indices": [0, 1, 2]}
    first.insert(id=1, shape=mesh)
    [body] = call(server, "list", first.name)
    assert body["shape"] == mesh
    del body["world_pos"], body["box"]
    call(server, "insert", second.name, body)
    assert second.list() == first.list()


def test_failures_name_their_cause(server, world, free_port):
    assert re.match("carom-cli: unknown_id: .*7", refusal(server, "get", world.name, {"id": 7}))
    assert "unknown_method" in refusal(server, "frobnicate")
    assert "line 1, column" in refusal(server, "get", world.name, "{id: 7}")
    assert "get WORLD" in refusal(server, "get", status=2)
    assert "--frob" in refusal(server, "--frob", "ping", status=2)
    assert f":{free_port}" in refusal(server, "--port", free_port, "ping")


def test_a_silent_server_times_out(start_server):
    server = start_server()
    server.pause()
    assert "timeout" in refusal(server, "--timeout", 0.1, "ping")


def test_a_request_that_is_refused_before_all_of_it_is_sent(start_server):
    server = start_server("--max-message", "16K")
    huge = json.dumps({"id": 1, "data": "x" * 20_000_000})
    assert "too_large" in refusal(server, "insert", "any", "-", input=huge)


def test_tokens_and_unix_sockets(start_server, tmp_path):
    token = tmp_path / "token"
    token.write_text("open sesame\r\n")
    server = start_server("--token-file", token, "--unix", "socket", cwd=tmp_path)
    assert "unauthorized" in refusal(server, "worlds")
    assert call(server, "--token-file", token, "worlds") == []
    env = {"CAROM_TOKEN_FILE": token}
    done = run_program("carom-cli", "--unix", "socket", "worlds", env=env, cwd=tmp_path)
    assert done.stdout == "[]\n"


def test_a_script_stops_at_its_first_failure(server, world):
    script = f"""# a comment
        insert {world.name} {{"id": 1,
            "pos": [1, 2]}}

        insert {world.name} {{"id": 1}}
        insert {world.name} {{"id": 2}}
    """
    done = run(server, input=script)
    assert (done.returncode, done.stdout) == (1, "1\n")
    assert "exists" in done.stderr
    assert [body["id"] for body in world.list()] == [1]


def fill(world, count):
    for first in range(0, count, 100):
        world.insert_many(
            bodies=[{"id": n, "shape": BALL, "pos": [3 * n, 0]} for n in range(first, first + 100)]
        )
    world.tick()


def test_a_world_larger_than_a_message_is_dumped_and_restored(start_server, tmp_path):
    server = start_server("--max-message", "16K")
    client = server.connect()
    fill(client.create("large"), 3000)
    file, again = tmp_path / "large.dump", tmp_path / "again.dump"
    call(server, "dump", "large", file)
    assert file.stat().st_size > 3 * 16384
    call(server, "restore", "copy", file)
    call(server, "dump", "copy", again)
    assert again.read_bytes() == file.read_bytes()
    assert client.world("copy").query(point=[8997.5, 0]) == [2999]


def test_a_durable_restore_outlasts_the_server(start_server, world, tmp_path):
    fill(world, 100)
    (tmp_path / "saved").write_bytes(world.dump())
    server = start_server("--data-dir", tmp_path / "data")
    with open(tmp_path / "saved") as saved:
        call(server, "restore", "kept", "-", "--durable", stdin=saved)
    server.kill()
    server.start()
    assert server.connect().world("kept").list() == world.list()


def test_the_plain_methods_use_base64(server, world, world_name):
    fill(world, 100)
    copy = world.client.world(world_name())
    assert call(server, "restore", copy.name, {"dump": call(server, "dump", world.name)}) is True
    assert copy.dump() == world.dump()


def test_a_failed_dump_or_restore_changes_nothing(server, world, world_name, tmp_path):
    file, absent = tmp_path / "saved", world_name()
    good = world.dump()
    file.write_bytes(good)
    assert "unknown_world" in refusal(server, "dump", absent, file)
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], good)
    assert "exists" in refusal(server, "restore", world.name, file)
    assert "cannot write" in refusal(server, "dump", world.name, tmp_path / "no/folder")
    file.write_bytes(good[:-1] + bytes([good[-1] ^ 1]))
    assert f"{file}: bad_args" in refusal(server, "restore", absent, file)
    assert absent not in world.client.call("worlds")


def test_json_is_not_taken_for_a_forgotten_world_name(server, client):
    done = run(server, "create", {"dims": 3})
    assert done.returncode == 2 and "create WORLD" in done.stderr
    assert not any("dims" in name for name in client.call("worlds"))


@pytest.mark.parametrize("with_token", [False, True])
def test_the_http_port_is_named_as_a_cause_of_silence(start_server, tmp_path, with_token):
    server = start_server("--http-port", 0)
    (tmp_path / "token").write_text("sesame")
    flags = ["--token-file", tmp_path / "token"] if with_token else []
    done = run_program("carom-cli", "--port", server.http_port, "--timeout", 1, *flags, "ping")
    assert done.returncode != 0 and "not its --http-port" in done.stderr
