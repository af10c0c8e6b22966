"""Batches, pipelines, tokens, sockets and restarts, against the real server."""

import asyncio
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import carom
from carom.shapes import circle


@pytest.fixture
def plain(server, name):
    with carom.connect(server.address) as client:
        client.world(name).create()
        yield client.world(name)


def test_each_op_has_its_own_outcome(plain):
    with pytest.raises(carom.UnknownId), plain.batch() as batch:
        added, missing, ticked = batch.insert(1), batch.get(2), batch.tick()
        with pytest.raises(carom.NotRun):
            added.result()
    assert (added.result(), ticked.result().tick) == (1, 1)
    assert isinstance(missing.exception(), carom.UnknownId)
    with pytest.raises(RuntimeError, match="has run"):
        batch.run()


def test_ops_that_do_not_run(plain):
    with plain.batch(stop_on_error=True, check=False) as batch:
        batch.get(2)
        stopped = batch.tick()
    with pytest.raises(carom.Conflict), plain.batch(if_tick=5, check=False) as batch:
        refused = batch.tick()
    with pytest.raises(KeyError), plain.batch() as batch:
        batch.tick()
        raise KeyError
    assert (stopped.exception().code, refused.exception().code) == ("not_run", "conflict")
    assert plain.stats()["tick"] == 0


def test_batches_of_many_tasks(server, plain):
    async def frame(world, body):
        async with world.batch() as batch:
            batch.insert(body)
            ticked = batch.tick()
        return ticked.result().tick

    async def main():
        async with carom.connect_async(server.address) as client:
            return await asyncio.gather(*(frame(client.world(plain.name), n) for n in range(50)))

    assert asyncio.run(main()) == list(range(1, 51))


def test_threads_share_a_client(plain):
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(lambda _: plain.tick().tick, range(200))) == list(range(1, 201))


def test_a_pipeline_larger_than_every_buffer(connect, server, world, name):
    ids = bytes(100_000)
    calls = [lambda c: c.world(name).get_many(ids), lambda c: c.world(name).tick()] * 150
    answers = connect(server.address).together(*calls)
    assert [tick.tick for tick in answers[1::2]] == list(range(1, 151))
    assert {len(places.pos) for places in answers[::2]} == {50_000}


def test_tokens_and_a_unix_socket(connect, start_server, tmp_path):
    for token in ("writer", "reader"):
        (tmp_path / token).write_text(token)
    flags = ["--token-file", tmp_path / "writer", "--read-token-file", tmp_path / "reader"]
    with tempfile.TemporaryDirectory() as short:
        server = start_server(*flags, "--unix", f"{short}/socket")
        assert connect(f"unix:{short}/socket", token="writer").world("w").create()
    for token in (None, "wrong"):
        with pytest.raises(carom.Unauthorized):
            connect(server.address, token=token)
    reader = connect(server.address, token="reader")
    assert reader.hello()["server"] == "carom" and reader.worlds() == ["w"]
    with pytest.raises(carom.Unauthorized):
        reader.world("w").tick()


def test_a_restart_between_two_writes_goes_unnoticed(start_server):
    server = start_server()
    with carom.connect(server.address) as client:
        assert client.world("w").create()
        server.restart()
        assert client.world("w").create()


def test_worlds_larger_than_a_message(connect, start_server):
    client = connect(start_server("--max-message", "16K").address)
    for name, radius in (("a", 1), ("b", 2)):
        client.world(name).create()
        for first in range(0, 2000, 100):
            bodies = [{"id": n, "shape": circle(radius)} for n in range(first, first + 100)]
            client.world(name).insert_many(bodies)
    a, b = client.together(lambda c: c.world("a").dump(), lambda c: c.world("b").dump())
    assert len(a) > 32 << 10
    _, _, last_a, last_b = client.together(
        lambda c: c.world("a2").restore(a),
        lambda c: c.world("b2").restore(b),
        lambda c: c.world("a2").get(1999),
        lambda c: c.world("b2").get(1999),
    )
    assert (last_a["shape"], last_b["shape"]) == (circle(1), circle(2))
    with pytest.raises(carom.BadArgs):
        client.world("c").restore(a[:-1])
    with pytest.raises(carom.TooLarge) as caught:
        client.world("a").remove_many(range(10_000))
    assert not caught.value.outcome_unknown
    assert client.world("a").remove(0) == 1
    assert client.worlds() == ["a", "a2", "b", "b2"]


def test_a_dump_carries_history_when_asked_and_durability_unless_told(
    connect, start_server, tmp_path
):
    server = start_server("--data-dir", tmp_path)
    client = connect(server.address)
    world = client.world("w")
    world.create(durable=True, history=4)
    world.tick()
    client.world("same").restore(world.dump(history=True))
    client.world("plain").restore(world.dump(), durable=False)
    stats = [client.world(name).stats() for name in ("same", "plain")]
    assert [(each["durable"], each["oldest_tick"]) for each in stats] == [(True, 1), (False, 0)]


def test_the_http_port_is_named_as_a_cause_of_silence(connect, start_server):
    server = start_server("--http-port", 0)
    with pytest.raises(carom.Error, match="not its --http-port"):
        connect(f"127.0.0.1:{server.http_port}", timeout=0.2)
