"""What SIGTERM, SIGINT and a crash each keep, and history in dumps and between nodes."""

import resource

import pytest
from clustering import TOKEN, Cluster, Etcd
from harness import Server, fails, run_program, wait_for

BALL = {"type": "circle", "radius": 1}


@pytest.fixture
def stored(start_server, tmp_path):
    return start_server("--data-dir", tmp_path / "data")


def play(client, name, **settings):
    """Body 1 runs through body 2, which is then removed. It ends in the middle of a frame."""
    world = client.create(name, history=4, **settings)
    world.insert_many(bodies=[{"id": 1, "shape": BALL}, {"id": 2, "shape": BALL, "pos": [9, 0]}])
    for x in range(5):
        world.move(id=1, pos=[3 * x, 0])
        world.tick()
    world.remove(id=2)
    return world


def past(world):
    seen = [world.query(point=[9, 0], at=at, sort=True) for at in (2, 3.9, 5)]
    assert seen == [[2], [1, 2], [2]]
    stats = world.stats()
    kept = {key: stats.get(key) for key in ("epoch", "oldest_tick", "durable", "idle_ttl")}
    return kept, world.events(since=2), world.dump(history=True)


def test_a_dump_holds_history_when_asked(client, world_name):
    world = play(client, world_name())
    whole, plain, chunked = (client.world(world_name()) for _ in range(3))
    whole.restore(dump=world.dump(history=True))
    plain.restore(dump=world.dump())
    chunked.restore_chunk(world.dump_chunk(history=True))
    assert past(whole)[1:] == past(chunked)[1:] == past(world)[1:]
    with fails("expired"):
        plain.get(id=1, at=5)


def test_a_restore_is_durable_as_its_dump_was_unless_told(stored, client, world_name):
    disk = stored.connect()
    for durable in False, True:
        dump = disk.create(f"{durable}", durable=durable).dump()
        for told in {}, {"durable": False}, {"durable": True}:
            whole, chunked = disk.world("whole"), disk.world("chunked")
            whole.restore(told, dump=dump)
            chunked.restore_chunk(told, chunk=dump[:5], size=len(dump))
            chunked.restore_chunk(told, chunk=dump[5:], size=len(dump), offset=5)
            for world in whole, chunked:
                assert world.stats()["durable"] == told.get("durable", durable)
                world.drop()
    diskless = client.world(world_name())
    diskless.restore(dump=dump)
    assert not diskless.stats()["durable"]


def test_the_command_line_keeps_history_and_durability(stored, tmp_path):
    def cli(*words):
        done = run_program("carom-cli", "--port", stored.port, *words)
        assert done.returncode == 0, done.stderr

    client = stored.connect()
    world = play(client, "w", durable=True)
    cli("dump", "w", tmp_path / "backup", "--history")
    cli("restore", "same", tmp_path / "backup")
    cli("restore", "brief", tmp_path / "backup", "--no-durable")
    assert past(client.world("same"))[1:] == past(world)[1:]
    assert not client.world("brief").stats()["durable"]


def test_sigterm_keeps_every_world_as_it_was(stored):
    kinds = {"durable": {"durable": True}, "../plain": {}, "idle": {"idle_ttl": 500}}
    before = {name: past(play(stored.connect(), name, **kinds[name])) for name in kinds}
    for _ in range(2):
        stored.restart()
        assert {name: past(stored.connect().world(name)) for name in kinds} == before


def test_sigterm_keeps_more_worlds_than_one_sync_takes(stored):
    client, names = stored.connect(), [f"{number:03}" for number in range(300)]
    client.pipeline([("create", name) for name in names])
    stored.restart()
    assert stored.connect().call("worlds") == names


@pytest.mark.parametrize("end", [Server.kill, Server.interrupt])
def test_no_other_end_brings_back_what_sigterm_once_stored(stored, end):
    play(stored.connect(), "plain")
    epoch = play(stored.connect(), "durable", durable=True).stats()["epoch"]
    stored.restart()
    end(stored)
    stored.start()
    client = stored.connect()
    assert client.call("worlds") == ["durable"]
    stats = client.world("durable").stats()
    assert (stats["tick"], stats["oldest_tick"]) == (5, 0) and stats["epoch"] != epoch


def test_a_start_that_fails_keeps_what_was_stored(stored, server, tmp_path):
    before = past(play(stored.connect(), "plain"))
    stored.stop()
    flags = "--port", 0, "--data-dir", tmp_path / "data", "--http-port", server.port
    assert run_program("carom-server", *flags).returncode == 1
    stored.start()
    assert past(stored.connect().world("plain")) == before


def test_a_start_that_is_interrupted_keeps_what_was_stored(stored, start_server, free_port):
    before = past(play(stored.connect(), "plain"))
    stored.stop()
    waiting = start_server(*stored.flags, "--etcd", f"127.0.0.1:{free_port}", wait=False)
    waiting.wait_for_log("waiting to join")
    waiting.interrupt()
    stored.start()
    assert past(stored.connect().world("plain")) == before


def test_a_stop_that_cannot_store_a_world_says_so_and_stores_the_rest(stored):
    client = stored.connect()
    client.create("small")
    for name, durable in ("large", False), ("durable", True):
        bodies = [{"id": id, "data": "x" * 900} for id in range(40)]
        client.create(name, durable=durable).insert_many(bodies=bodies)
    resource.prlimit(stored.pid, resource.RLIMIT_FSIZE, (8000, 8000))
    stored.process.terminate()
    assert stored.wait() == 1
    assert '"large" could not be stored, and is lost: file too large' in stored.log
    stored.start()
    assert stored.connect().call("worlds") == ["durable", "small"]
    assert stored.connect().world("durable").stats()["bodies"] == 40


def test_the_log_counts_the_worlds_that_are_discarded(start_server):
    server = start_server()
    server.connect().pipeline([("create", name) for name in "abc"])
    server.stop()
    assert "discarded 3 worlds, since there is no --data-dir" in server.log


def test_history_goes_along_with_migrate_and_with_the_drain_of_sigterm(cluster):
    a, b = cluster.start(2)
    kinds = {"durable": True, "plain": False}
    before = {name: past(play(a.connect(TOKEN), name, durable=kinds[name])) for name in kinds}
    for name in kinds:
        a.ask("migrate", name, {"to": "b"})
    assert {name: past(b.connect(TOKEN).world(name)) for name in kinds} == before
    b.restart()
    assert {name: past(a.connect(TOKEN).world(name)) for name in kinds} == before
    assert b.ask("worlds") == []


def test_each_of_many_worlds_is_handed_over_or_stored(cluster):
    a, b, c = cluster.start(3)
    names = [f"{number:02}" for number in range(60)]
    a.connect(TOKEN).pipeline([("create", name, {"durable": name < "20"}) for name in names])
    a.restart()
    assert b.ask("worlds") and c.ask("worlds")
    wait_for(lambda: sorted(sum((node.ask("worlds") for node in (a, b, c)), [])) == names)


def test_sigint_does_not_drain(cluster):
    a, b = cluster.start(2)
    a.ask("create", "w")
    a.interrupt()
    assert b.ask("worlds") == []


def test_a_drain_that_hangs_is_given_up_for_the_disk(cluster):
    a, b = cluster.start(2)
    before = past(play(a.connect(TOKEN), "w"))
    b.pause()
    a.process.terminate()
    a.wait_for_log("stopping on SIGTERM")
    assert past(a.connect(TOKEN).world("w")) == before
    assert a.wait() == 0 and "the drain has had its 5 s" in a.log
    b.resume()
    a.start()
    assert past(cluster.owner("w").connect(TOKEN).world("w")) == before


def test_a_stop_stores_its_worlds_without_waiting_out_every_silent_etcd(tmp_path):
    """Sixteen timeouts would take 48 s."""
    with Etcd(tmp_path / "etcd") as etcd, Cluster(etcd, tmp_path) as cluster:
        a = cluster.add(url=",".join([etcd.url] * 16))
        a.insist("create", "w")
        etcd.pause()
        a.process.terminate()
        try:
            wait_for(lambda: "stored 1 world" in a.log, "the world to be stored", timeout=40)
        finally:
            etcd.resume()
        assert a.wait() == 0 and "the drain has had its 5 s" in a.log


def test_a_stored_world_yields_to_one_that_took_its_name(cluster):
    a = cluster.add()
    before = past(play(a.connect(TOKEN), "kept"))
    a.ask("create", "taken", {"dims": 2})
    a.stop()
    b = cluster.add()
    b.insist("create", "taken", {"dims": 3})
    a.start()
    wait_for(lambda: a.ask("worlds") == ["kept"], "the taken name to be given up")
    assert past(cluster.owner("kept").connect(TOKEN).world("kept")) == before
    assert cluster.owner("taken") is b
