"""Shapes that bodies and worlds share, `like`, and `shapes: false`."""

import pytest
from harness import f32, fails, u32, wait_for

TRIANGLE = {"type": "polygon", "points": [[0, 0], [4, 0], [0, 3]]}


def ball(radius):
    return {"type": "circle", "radius": radius}


def like(id):
    return {"type": "like", "id": id}


def strip(count=40000):
    """A mesh of over a megabyte, once it is built."""
    vertices = [part for i in range(count) for part in (i // 2, 0, i % 2)]
    indices = [i + corner for i in range(count - 2) for corner in range(3)]
    return {"type": "mesh", "vertices": f32(vertices), "indices": u32(indices)}


def memory(server):
    """Once the buffers of earlier connections are gone."""
    with server.connect() as client:
        wait_for(lambda: client.call("info")["connections"] == 1)
        return client.call("info")["memory"]


def test_like_takes_the_shape_of_that_moment(make_world):
    world = make_world(history=2)
    first = {"id": 1, "shape": TRIANGLE, "enabled": False, "scale": 3}
    world.insert_many(bodies=[first, {"id": 2, "shape": like(1)}, {"id": 3, "shape": ball(2)}])
    world.tick()
    world.update(id=1, shape=like(3))
    world.update(id=3, shape=like(3))
    world.remove(id=3)
    assert [body["shape"] for body in world.list()] == [ball(2), TRIANGLE]
    assert world.get(id=1, at=1)["shape"] == TRIANGLE
    assert world.query(shape=like(2), pos=[-3.9, 0]) == [2]
    assert world.query(shape=like(2), pos=[-4.1, 0]) == []
    assert world.sweep(shape=like(1), pos=[-6, 1], delta=[8, 0])["t"] == pytest.approx(0.5)


def test_a_wrong_like_changes_nothing(make_world):
    world = make_world(dims=3)
    world.insert_many(bodies=[{"id": 1}, {"id": 2, "shape": strip(3)}])
    with fails("bad_args", "shape.id", "body 1 has no shape"):
        world.insert(id=3, shape=like(1))
    with fails("unknown_id", "body 3", "shape.id", "4"):
        world.insert_many(bodies=[{"id": 3, "shape": like(4)}, {"id": 4, "shape": like(2)}])
    with fails("bad_args", "scale"):
        sphere = {"id": 3, "shape": ball(1)}
        world.insert_many(bodies=[sphere, {"id": 4, "shape": like(3), "scale": [1, 2, 1]}])
    with fails("bad_args", "mesh", "cannot probe"):
        world.query(shape=like(2))
    assert world.stats()["bodies"] == 2


def test_a_palette_takes_likes(world):
    def tiles(palette):
        return {"type": "tiles", "size": [1, 1], "cell": [8, 8], "cells": [1], "palette": palette}

    world.insert(id=1, shape=TRIANGLE, enabled=False)
    palette = [{"shape": like(1)}, {}, {"shape": like(2)}]
    bodies = [{"id": 2, "shape": ball(3), "enabled": False}, {"id": 3, "shape": tiles(palette)}]
    world.insert_many(bodies=[*bodies, {"id": 4, "shape": like(3), "pos": [20, 0]}])
    world.remove(id=1)
    kept = world.get(id=4)["shape"]["palette"]
    assert [entry.get("shape") for entry in kept] == [TRIANGLE, None, ball(3)]
    assert world.raycast(origin=[10, 5], dir=[1, 0])["t"] == pytest.approx(14)

    with fails("unknown_id", "shape.id"):
        world.update(id=3, shape=tiles([{"shape": like(1)}]))
    with fails("bad_args", "palette"):
        world.update(id=3, shape=tiles([{"shape": like(4)}]))
    world.insert(id=5, shape={"type": "chain", "points": [[i / 5000, 0] for i in range(5000)]})
    with fails("too_large", "palette", "points"):
        world.update(id=3, shape=tiles([{"shape": like(5)}] * 1000))


def test_like_of_a_tile_map_is_not_reached_by_edits(start_server, tmp_path):
    server = start_server("--data-dir", tmp_path)
    empty = {"type": "tiles", "size": [2, 1], "cell": [1, 1]}
    with server.connect() as client:
        world = client.create("w", durable=True)
        world.insert(id=1, shape=empty)
        world.set_tiles(id=1, parts=[0], values=[7])
        world.insert_many(bodies=[{"id": 2, "shape": like(1)}, {"id": 3, "shape": empty}])
        world.set_tiles(id=1, parts=[1], values=[8])
    server.kill()
    server.start()
    with server.connect() as client:
        cells = [client.world("w").get_tiles(id=id) for id in (1, 2, 3)]
    assert cells == [u32([7, 8]), u32([7, 0]), u32([0, 0])]


def test_shapes_false_gives_only_types(world):
    world.insert_many(bodies=[{"id": 1, "shape": TRIANGLE, "data": "kept"}, {"id": 2}])
    whole, bare = world.list()
    brief = {**whole, "shape": {"type": "polygon"}}
    assert world.list(shapes=False) == [brief, bare]
    assert world.get(id=1, shapes=False) == brief


def test_a_server_holds_a_level_once(start_server, tmp_path):
    server, level = start_server("--threads", 2, "--data-dir", tmp_path), strip()
    empty = memory(server)
    with server.connect() as client:
        client.create("level", dims=3, durable=True).insert(id=1, shape=level, static=True)
    one = memory(server) - empty
    assert one > 1 << 20

    with server.connect() as client:
        client.create("copied", durable=True, **{"from": "level"})
        client.call("restore", "restored", {"dump": client.call("dump", "level")})
        props = [{"id": id, "shape": like(0), "static": True} for id in range(1, 100)]
        client.create("sent", dims=3, durable=True).insert_many(
            bodies=[{"id": 0, "shape": level, "static": True}, *props]
        )
        assert one / 2 < client.world("sent").stats()["memory"] < 1.2 * one
    assert memory(server) - empty < 1.5 * one

    server.kill()
    server.start()
    assert memory(server) - empty < 1.5 * one
    with server.connect() as client:
        hits = client.world("sent").raycast(origin=[9.5, 1, 0.25], dir=[0, -1, 0], mode="all")
        assert len(hits) == 100
        for name in client.call("worlds"):
            client.call("drop", name)
    assert memory(server) - empty < one / 4


def test_an_instance_costs_under_350_bytes_with_the_buffers_that_sent_it(start_server):
    server, count = start_server("--threads", 1), 20000
    empty = memory(server)
    with server.connect() as client:
        world = client.create("props", dims=3)
        world.insert(id=count, shape=strip(9), static=True)
        prop = {"shape": like(count), "static": True, "scale": [1, 2, -1]}
        props = [
            prop | {"id": id, "pos": [id % 150 * 20, 0, id // 150 * 20]} for id in range(count)
        ]
        for first in range(0, count, 2000):
            world.insert_many(bodies=props[first : first + 2000])
    assert memory(server) - empty < 350 * count
