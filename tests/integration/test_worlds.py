"""Making, copying, saving and ending worlds."""

import time

import pytest
from harness import fails, wait_for

BALL = {"type": "circle", "radius": 1}


def populate(world):
    world.insert_many(bodies=[{"id": n, "shape": BALL, "pos": [n, 0]} for n in range(50)])
    world.tick()
    return world


def test_names_are_listed_by_their_bytes_and_the_table_grows(start_server):
    client = start_server().connect()
    names = ["é", "Z", "a/../b", "x" * 128] + [f"w{n}" for n in range(300)]
    assert client.pipeline([("create", name) for name in names]) == [(None, True)] * len(names)
    assert client.call("worlds") == sorted(names, key=str.encode)
    assert client.pipeline([("drop", name) for name in names]) == [(None, True)] * len(names)
    assert client.call("info")["worlds"] == 0


@pytest.mark.parametrize("name", ["", "x" * 129, "a\nb", "a\0", b"\xff"])
@pytest.mark.parametrize("method", ["create", "stats", "dump"])
def test_a_bad_name_is_refused(client, method, name):
    with fails("bad_args", "name"):
        client.call(method, name)


@pytest.mark.parametrize(
    "args, key",
    [
        ({"dims": 4}, "dims"),
        ({"cell": 0}, "cell"),
        ({"history": 1025}, "history"),
        ({"max_depth": 21}, "max_depth"),
        ({"bounds": [[0, 0, 0], [1, 1, 1]]}, "bounds"),
        ({"bounds": [[2, 2], [1, 1]]}, "bounds"),
        ({"idle_ttl": -1}, "idle_ttl"),
        ({"idle_ttl": 1, "durable": True}, "idle_ttl"),
        ({"durable": True}, "--data-dir"),
        ({"colour": 1}, "colour"),
    ],
)
def test_bad_settings_make_no_world(client, world_name, args, key):
    name = world_name()
    with fails("bad_args", key):
        client.create(name, **args)
    assert name not in client.call("worlds")


def test_the_epoch_changes_with_create_clear_and_restore(world):
    epochs = [world.stats()["epoch"]]
    populate(world)
    assert world.stats()["epoch"] == epochs[0]
    dump = world.dump()
    world.clear()
    epochs.append(world.stats()["epoch"])
    for method, args in ("restore", {"dump": dump}), ("create", {}):
        world.drop()
        world.call(method, args)
        epochs.append(world.stats()["epoch"])
    assert len(set(epochs)) == 4 and max(epochs) < 2**53


def test_from_copies_bodies_and_settings_and_given_keys_win(client, make_world, world_name):
    source = populate(make_world(history=9, index="grid", idle_ttl=600))
    copy = make_world(**{"from": source.name, "index": "quadtree"})
    stats = copy.stats()
    assert (stats["tick"], stats["history"], stats["index"]) == (0, 9, "quadtree")
    assert "idle_ttl" not in stats
    assert copy.list() == source.list()
    copy.remove(id=0)
    assert source.stats()["bodies"] == 50
    with fails("bad_args", "dims"):
        make_world(**{"from": source.name, "dims": 3})
    name = world_name()
    with fails("unknown_world", "from"):
        client.create(name, **{"from": name})


def test_another_connection_sees_a_world_dropped_and_made_anew(server, world):
    other = server.connect().world(world.name)
    other.insert(id=1)
    world.drop()
    with fails("unknown_world", world.name):
        other.stats()
    world.create(dims=3)
    assert other.stats()["dims"] == 3


def test_requests_keep_a_world_alive_and_silence_ends_it(client, make_world):
    used, unused = make_world(idle_ttl=2), make_world(idle_ttl=0.05)
    end = time.monotonic() + 2.5
    while time.monotonic() < end:
        used.stats()
        time.sleep(0.02)
    wait_for(lambda: unused.name not in client.call("worlds"))
    assert used.stats()["idle_ttl"] == 2


def test_a_dump_in_chunks_is_the_dump_of_one_moment(client, world, world_name):
    whole = populate(world).dump()
    pieces = b""
    while len(pieces) < len(whole):
        reply = world.dump_chunk(offset=len(pieces), limit=300)
        assert reply["size"] == len(whole)
        pieces += reply["chunk"]
        world.tick()
    assert pieces == whole
    with fails("bad_args", "offset"):
        world.dump_chunk(offset=300)

    copy = client.world(world_name())
    for offset in range(0, len(whole), 300):
        done = copy.restore_chunk(chunk=whole[offset:][:300], size=len(whole), offset=offset)
        assert done == (offset + 300 >= len(whole)) == (copy.name in client.call("worlds"))
    assert copy.dump() == whole
    with fails("exists"):
        copy.restore_chunk(chunk=whole[:300], size=len(whole))


def test_chunks_out_of_place_and_damaged_dumps_make_no_world(client, world, world_name):
    whole = populate(world).dump()
    copy = client.world(world_name())
    with fails("bad_args", "offset"):
        copy.restore_chunk(chunk=whole[10:], size=len(whole), offset=10)
    with fails("bad_args", "size"):
        copy.restore_chunk(chunk=whole, size=10)
    copy.restore_chunk(chunk=whole[:10], size=len(whole))
    with fails("bad_args", "offset must be 10"):
        copy.restore_chunk(chunk=whole[11:], size=len(whole), offset=11)
    with fails("bad_args", "dump"):
        copy.restore_chunk(chunk=bytes(len(whole) - 10), size=len(whole), offset=10)
    with fails("bad_args", "dump"):
        copy.restore(dump=whole[:-1])
    assert copy.name not in client.call("worlds")
