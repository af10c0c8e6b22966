"""Durable worlds through restarts, crashes, damage and a full disk.

CAROM_KILL_ROUNDS sets how often the server is killed under writes.
"""

import contextlib
import os
import random
import re
import resource
import shutil
import struct
import threading
import urllib.request

import pytest
from harness import ROOT, RpcError, Server, f32, fails, from_f32, run_program, u32, wait_for

BALL = {"type": "circle", "radius": 1}
FIXTURES = ROOT / "tests" / "fixtures" / "storage"


@pytest.fixture
def data(tmp_path):
    return tmp_path / "not" / "made" / "yet"


@pytest.fixture
def stored(start_server, data):
    return start_server("--data-dir", data)


def crash(server):
    server.kill()
    server.start()
    return server.connect()


def only_file(data):
    (path,) = data.glob("*.world")
    return path


def frames_of(content):
    """Where each frame starts, going by docs/storage.md."""
    name_size, snapshot_size = struct.unpack_from("<IQ", content, 12)
    at = 24 + (name_size + 3) // 4 * 4 + 4 + 20 + snapshot_size
    starts = []
    while at < len(content):
        starts.append(at)
        at += 16 + struct.unpack_from("<Q", content, at)[0]
    assert at == len(content)
    return starts


def ids_of(world):
    return [body["id"] for body in world.list()]


def three_writes(server):
    world = server.connect().create("w", durable=True)
    for id in 1, 2, 3:
        world.insert(id=id, shape=BALL)


def refusal(data, *flags):
    done = run_program("carom-server", "--port", 0, "--data-dir", data, *flags)
    assert done.returncode == 1, done.stderr
    return done.stderr


def works(write):
    with contextlib.suppress(RpcError):
        return write()


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_world_comes_back_as_it_was(stored, end):
    client = stored.connect()
    client.create("dropped", durable=True).drop()
    world = client.create("w", durable=True)
    world.insert_many(bodies=[{"id": id, "shape": BALL, "data": [id]} for id in range(4)])
    world.tick()
    world.remove(id=1)
    world.insert(id=1, shape=BALL, ttl=5)
    world.tick()
    world.move(id=2, pos=[9, 9])
    dump = world.dump()

    getattr(stored, end)()
    stored.start()
    client = stored.connect()
    assert client.call("worlds") == ["w"]
    assert client.world("w").dump() == dump
    assert client.world("w").tick()["end"] == u32([0, 2, 1, 2, 2, 3])
    assert "torn tail" not in stored.log


def test_reads_and_refused_writes_store_nothing(stored, data):
    three_writes(stored)
    before = only_file(data).read_bytes()
    world = stored.connect().world("w")
    world.pairs()
    with fails("exists"):
        world.insert_many(bodies=[{"id": 9}, {"id": 1}])
    assert only_file(data).read_bytes() == before


def test_any_name_is_safe(stored, data, tmp_path):
    names = ["..", "../../up", "/", "a", "A", "lock", "a.draft", "%n", "世界", "🎲" * 32]
    client = stored.connect()
    for id, name in enumerate(names):
        client.create(name, durable=True).insert(id=id)
    client = crash(stored)
    assert [ids_of(client.world(name)) for name in names] == [[id] for id in range(len(names))]
    files = [path for path in tmp_path.rglob("*.world")]
    assert len(files) == len(names) and {path.parent for path in files} == {data}


def test_files_of_the_first_release_load(start_server, data):
    data.mkdir(parents=True)
    for path in FIXTURES.glob("v1-*.world"):
        shutil.copy(path, data)
    (data / "left.draft").write_bytes(b"CAROMWLD")
    (data / "empty.draft").touch()
    (data / "novel.draft").write_text("Call me")
    (data / "notes.txt").write_text("not ours")
    client = start_server("--data-dir", data).connect()
    assert client.call("worlds") == ["kept/2d", "kept/3d"]
    for name in "kept/2d", "kept/3d":
        (body,) = client.world(name).list()
        assert (body["id"], body["data"], client.world(name).stats()["tick"]) == (1, "gate", 2)
    assert [path.name for path in data.glob("*.draft")] == ["novel.draft"]
    assert (data / "notes.txt").exists()


def test_a_second_server_is_kept_out(stored, data):
    three_writes(stored)
    assert f"{data} is locked by another server" in refusal(data)
    assert ids_of(crash(stored).world("w")) == [1, 2, 3]


def test_a_data_dir_that_is_a_file_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert f"{tmp_path}/file: not a directory" in refusal(tmp_path / "file")


def test_a_torn_tail_is_copied_and_cut(stored, data):
    three_writes(stored)
    stored.kill()
    path = only_file(data)
    content = path.read_bytes()
    path.write_bytes(content[:-5])
    stored.start()
    offset = frames_of(content)[-1]
    copy = stored.wait_for_log(rf"{path.name}: .* torn tail .* offset {offset}; a copy is in (.*)")
    assert (data / copy[1]).read_bytes() == content[offset:-5]
    stored.connect().world("w").insert(id=4)
    assert ids_of(crash(stored).world("w")) == [1, 2, 4]
    assert stored.log.count("torn tail") == 1


def flip(path, offset):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1
    path.write_bytes(content)
    return content


def unwritable(server):
    with urllib.request.urlopen(f"http://127.0.0.1:{server.http_port}/metrics") as reply:
        return int(re.search(rb"^carom_worlds_unwritable (\d+)", reply.read(), re.MULTILINE)[1])


def test_damage_is_reported_and_left_for_repair(stored, data):
    three_writes(stored)
    stored.kill()
    path = only_file(data)
    offset = frames_of(path.read_bytes())[1]
    content = flip(path, offset + 20)
    stored.start()
    assert f"{path}: the journal is damaged at offset {offset}:" in stored.log
    stored.stop()
    assert path.read_bytes() == content

    os.truncate(path, offset)
    stored.start()
    assert ids_of(stored.connect().world("w")) == [1]


@pytest.mark.parametrize("end", [Server.stop, Server.interrupt])
def test_damage_after_a_clean_stop_costs_its_world_and_no_byte(start_server, data, end):
    server = start_server("--data-dir", data, "--http-port", 0)
    three_writes(server)
    crash(server).create("other", durable=True)
    end(server)
    (path,) = data.glob("w-*.world")
    content = flip(path, -1)
    server.start()

    client = server.connect()
    world, other = client.world("w"), client.world("other")
    assert client.call("worlds") == ["other", "w"] and unwritable(server) == 1
    assert server.log.rsplit("info: loaded ", 1)[1].startswith("1 world from")
    for request in [
        world.stats,
        world.tick,
        world.dump,
        lambda: world.create(if_missing=True),
        lambda: world.restore(dump=other.dump()),
        lambda: client.create("copy", **{"from": "w"}),
    ]:
        with fails("storage", path.name):
            request()
    other.insert(id=1)

    world.drop()
    assert [aside.read_bytes() for aside in data.glob("w-*")] == [content] and not path.exists()
    assert unwritable(server) == 0
    world.create(durable=True)
    assert ids_of(crash(server).world("w")) == []


def test_a_file_that_names_no_world_is_logged_and_counted(start_server, data):
    data.mkdir(parents=True)
    (data / "lost.world").write_bytes(bytes(100))
    server = start_server("--data-dir", data, "--http-port", 0)
    assert "lost.world: the head is damaged at offset 0" in server.log
    assert server.connect().call("worlds") == [] and unwritable(server) == 1


def test_a_file_that_cannot_be_opened_costs_no_other_world(start_server, data):
    server = start_server("--data-dir", data, "--http-port", 0)
    server.connect().create("w", durable=True)
    (data / "folder.world").mkdir()
    (data / "loop.world").symlink_to("loop.world")
    assert crash(server).call("worlds") == ["w"] and unwritable(server) == 2
    assert "folder.world" in server.log and "loop.world" in server.log


def test_a_file_that_is_out_of_reach_stops_the_start(data):
    data.mkdir(parents=True)
    (data / "away.world").symlink_to(data / "not-mounted" / "w.world")
    done = run_program("carom-server", "--port", 0, "--data-dir", data)
    assert done.returncode != 0 and "away.world" in done.stderr


@pytest.mark.parametrize("durable", [False, True])
def test_of_several_files_of_one_world_none_is_served_or_lost(stored, data, durable):
    stored.connect().create("w", durable=durable)
    stored.stop()
    path = only_file(data)
    content = path.read_bytes()
    for name in "copy.world", "another.world":
        shutil.copy(path, data / name)
    stored.start()
    assert path.name in stored.log and "copy.world" in stored.log
    world = crash(stored).world("w")
    with fails("storage", "not the only one"):
        world.stats()
    world.drop()
    assert [aside.read_bytes() for aside in data.glob("*.damaged")] == [content] * 3


def test_a_long_journal_is_compacted(start_server, data):
    server = start_server("--data-dir", data, "--compact-after", "4K")
    world = server.connect().create("w", durable=True)
    world.insert(id=1)
    for x in range(1000):
        world.move(id=1, pos=[x, 0])
    wait_for(lambda: only_file(data).stat().st_size < 5000, "a compaction")
    assert crash(server).world("w").get(id=1)["pos"] == [999, 0]


def test_a_full_disk_makes_a_world_read_only_for_a_while(stored, data):
    client = stored.connect()
    world, other = (client.create(name, durable=True) for name in ("w", "other"))
    world.insert(id=0, shape=BALL)
    limits = resource.prlimit(stored.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(stored.pid, resource.RLIMIT_FSIZE, (8000, limits[1]))

    bodies = [{"id": id, "data": "x" * 900} for id in range(1, 20)]
    with fails("storage", "file too large"):
        world.insert_many(bodies=bodies)
    with fails("storage", "read-only"):
        world.tick()
    with fails("storage"):
        client.create("copy", durable=True, **{"from": "w"})
    with fails("storage"):
        other.insert_many(bodies=bodies)
    other.drop()
    assert world.query(point=[0, 0]) == [0]
    assert client.call("worlds") == ["w"]

    resource.prlimit(stored.pid, resource.RLIMIT_FSIZE, limits)
    wait_for(lambda: works(world.tick), "writes to work again")
    dump = world.dump()
    assert re.search(r'"w" is read-only(.|\n)*"w" is stored', stored.log)
    assert crash(stored).world("w").dump() == dump
    only_file(data)


def test_a_full_server_still_stores_and_loads(start_server, data):
    server = start_server("--data-dir", data, "--max-memory", "4M", "--compact-after", "1K")
    world = server.connect().create("w", durable=True)
    with fails("out_of_memory"):
        for first in range(0, 10000, 20):
            world.insert_many(bodies=[{"id": first + i, "data": "x" * 900} for i in range(20)])
    assert first > 1000

    # Each compaction puts another file in place, with a larger snapshot.
    wait_for(lambda: struct.unpack_from("<Q", only_file(data).read_bytes(), 16)[0] > first * 400)
    world.remove(id=0)
    server.flags[server.flags.index("4M")] = "1M"
    assert crash(server).world("w").stats()["bodies"] == first - 1


def test_more_worlds_than_descriptors(start_server, data):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    server = start_server("--data-dir", data, preexec_fn=limit)
    client = server.connect()
    for id in range(100):
        client.create(str(id), durable=True).insert(id=id)
    client = crash(server)
    assert [ids_of(client.world(str(id))) for id in range(100)] == [[id] for id in range(100)]


COUNT, IN_FLIGHT = 300, 4


def step(tick):
    """A batch that leaves its number on every body."""
    ops = [
        ["move_many", {"ids": u32(range(COUNT)), "pos": f32([tick, 3 * i] for i in range(COUNT))}],
        ["insert", {"id": COUNT, "shape": BALL, "pos": [tick, 0], "data": tick, "replace": True}],
        ["tick", {}],
    ]
    return {"ops": ops, "if_tick": tick - 1}


def write_until_killed(server, ticks, last, delay):
    """Returns the last tick of each world that was acknowledged, and the last that was sent."""
    client, acknowledged, sent, waiting = server.connect(), dict(ticks), dict(ticks), []
    killer = threading.Timer(delay, server.process.kill)
    with contextlib.suppress(ConnectionError):
        for number in range(last):
            name = list(ticks)[number % len(ticks)]
            sent[name] += 1
            waiting.append((name, client.send("batch", name, step(sent[name]))))
            if len(waiting) == IN_FLIGHT:
                name, msgid = waiting.pop(0)
                assert all(error is None for error, _ in client.result(msgid))
                acknowledged[name] += 1
            if number == 2 * IN_FLIGHT:
                killer.start()
    killer.join()
    client.close()
    return acknowledged, sent


def test_killing_loses_no_acknowledged_write(start_server, data):
    """Journals are kept short, so that many kills fall within a compaction."""
    server = start_server("--data-dir", data, "--compact-after", "20K", "--threads", 2)
    ticks, dice = {"a": 0, "b": 0}, random.Random(1)
    for name in ticks:
        world = server.connect().create(name, durable=True)
        world.insert_many(bodies=[{"id": id, "shape": BALL} for id in range(COUNT)])

    for _ in range(int(os.environ.get("CAROM_KILL_ROUNDS", 5))):
        acknowledged, sent = write_until_killed(server, ticks, 100000, dice.uniform(0, 0.15))
        with crash(server) as client:
            for name in ticks:
                world = client.world(name)
                tick = ticks[name] = world.stats()["tick"]
                assert acknowledged[name] <= tick <= sent[name]
                places = from_f32(world.get_many(ids=u32(range(COUNT + 1)))["pos"])
                assert set(places[::2]) == {tick} and world.get(id=COUNT)["data"] == tick
                assert world.touching()["pairs"] == u32([0, COUNT])
