"""What the viewer's page is sent. tests/viewer tries the page itself in a browser."""

import contextlib
import json
import math
import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import RpcError, Server, f32, from_f32, u32, wait_for
from pytest import approx
from web import fetch

AREA = {"left": -100, "top": -100, "width": 200, "height": 200, "pixel": 1}
ROUND, FILLED, LINE = range(3)
PAGE = {"Carom-Viewer": "1"}
NONE = 2**32 - 1


def decode(body):
    text = body.partition(b"\0")[0]
    appendix = body[len(text) + 4 - len(text) % 4 :]

    def revive(value):
        offset, size = value.get("$bytes", (None, None))
        return value if size is None else appendix[offset : offset + size]

    return json.loads(text, object_hook=revive)


@pytest.fixture(scope="module")
def watched():
    with Server("--http-port", 0) as server:
        yield server


@pytest.fixture
def create(watched, request):
    return lambda **args: watched.connect().create(request.node.name, **args)


@pytest.fixture
def ask(watched):
    def ask(route, world, **query):
        response = fetch(watched, f"/viewer/{route}", PAGE, world=world.name, **(AREA | query))
        assert response.status == 200, response.body
        return decode(response.body)

    return ask


def ball(id, pos, radius=10, **keys):
    return {"id": id, "pos": pos, "shape": {"type": "circle", "radius": radius}, **keys}


def strokes(frame, column="shapes"):
    """Each as its kind and its places, in pixels."""
    numbers, found = from_f32(frame["columns"][column]), []
    while numbers:
        kind, _, count, _, _, *numbers = numbers
        spots, numbers = numbers[: int(count)], numbers[int(count) :]
        places = zip(spots[::2], spots[1::2])
        found.append((kind, [None if math.isnan(x) else (round(x), round(y)) for x, y in places]))
    return found


def test_a_frame_holds_what_is_in_view_where_it_is(create, ask):
    world = create()
    world.insert(id=1, pos=[20, 0], angle=math.pi / 2)
    world.insert(id=2, parent=1, pos=[10, 0], shape={"type": "box", "half": [10, 5]})
    world.insert(ball(3, [-50, 0], scale=[2, 1]))
    world.insert(ball(4, [500, 0]))
    world.insert(ball(5, [0, 0], enabled=False))
    frame = ask("frame", world)
    box, ellipse = strokes(frame)
    assert (frame["bodies"], frame["seen"]) == (5, 2)
    assert sorted(box[1]) == [(115, 100), (115, 120), (125, 100), (125, 120)]
    assert ellipse == (ROUND, [(50, 100), (50, 100), (20, 0), (0, 10)])


def test_a_polygon_and_its_holes_are_one_area(create, ask):
    world = create()
    rings = [[[0, 0], [60, 0], [0, 60]], [[10, 10], [20, 10], [10, 20]]]
    world.insert(id=1, shape={"type": "polygon", "points": rings[0], "holes": rings[1:]})
    outer, hole = [[(x + 100, y + 100) for x, y in ring] for ring in rings]
    assert strokes(ask("frame", world)) == [(FILLED, [*outer, None, *hole])]


def solids(column):
    """By id: the form, the stamp, and the three axes and the origin."""
    rows = struct.iter_unpack("<IHHQ12f", column)
    return {id: (form, stamp, place) for id, _, form, stamp, *place in rows}


def test_a_solid_has_its_world_place_and_uneven_scale(create, ask):
    world = create(dims=3)
    world.insert(id=1, pos=[10, 20, 30], rotation=[0, 1, 0, 1])
    box = {"type": "box", "half": [5, 6, 7]}
    world.insert(id=2, parent=1, pos=[1, 0, 0], shape=box, scale=[-1, 2, 1])
    _, _, place = solids(ask("frame", world, pixel=0.001)["columns"]["shapes"])[2]
    assert place == approx([0, 0, 5, 0, 12, 0, 7, 0, 0, 10, 20, 29], abs=1e-5)


def test_a_flat_map_is_sent_again_only_after_an_edit(create, ask):
    world = create()
    world.insert(id=1, shape={"type": "tiles", "size": [2, 1], "cell": [9, 9], "cells": [1, 0]})
    world.insert(ball(2, [50, 0]))
    known = ask("frame", world)["level"]
    world.set_tiles(id=1, parts=[1], values=[2])
    edited = ask("frame", world, level=known)
    assert len(strokes(edited, "level")) == 2
    world.move(id=2, pos=[60, 0])
    later = ask("frame", world, level=edited["level"])
    assert (len(strokes(later, "level")), len(strokes(later))) == (0, 1)


def test_only_the_blocks_of_voxels_that_the_page_lacks_are_sent(create, ask):
    world = create(dims=3)
    world.insert(id=1, shape={"type": "tiles", "size": [20, 3, 17], "cell": [1, 1, 1]})
    world.set_tiles(id=1, min=[19, 1, 16], size=[1, 1, 1], value=7)

    def blocks(known, first=0):
        reply = ask("blocks", world, id=1, first=first, known=json.dumps(known))
        return reply and reply["blocks"]

    *empty, corner = blocks([0] * 4)
    assert (empty, corner["min"], corner["size"]) == ([None] * 3, [16, 0, 16], [4, 3, 1])
    assert corner["values"] == u32([0] * 7 + [7] + [0] * 4)
    assert blocks([0, corner["hash"]], first=2) == [None, None]
    world.set_tiles(id=1, min=[19, 1, 16], size=[1, 1, 1], value=0)
    assert blocks([corner["hash"]], first=3)[0]["hash"] == 0
    assert blocks([0] * 5) is None
    world.update(id=1, shape={"type": "sphere", "radius": 1})
    assert blocks([0]) is None


def test_the_level_is_sent_until_the_page_has_it(create, ask):
    world = create(dims=3)
    world.insert_many(bodies=[ball(1, [0, 0, 0], static=True), ball(2, [50, 0, 0])])
    first = ask("frame", world)
    assert list(solids(first["columns"]["level"])) == [1]
    world.move(id=2, pos=[60, 0, 0])
    assert ask("frame", world, level=first["level"], x=900)["columns"]["level"] == b""
    world.move(id=1, pos=[1, 0, 0])
    assert ask("frame", world, level=first["level"])["columns"]["level"] != b""


def test_a_stamp_follows_a_shape_through_edits_the_past_and_a_pause(create, ask):
    world = create(dims=3, history=4)
    tiles = {"type": "tiles", "size": [2, 1, 1], "cell": [1, 1, 1], "cells": [1, 0]}
    world.insert_many(bodies=[{"id": n, "shape": tiles} for n in (1, 2)])

    def stamps(**query):
        level = solids(ask("frame", world, **query)["columns"]["level"])
        return level[1][1], level[2][1]

    seen = [stamps()[0]]
    for value in 2, 3:
        world.tick()
        world.set_tiles(id=1, parts=[1], values=[value])
        seen.append(stamps()[0])
    assert len(set(seen)) == 3
    copy = ask("pause", world)["copy"]
    for source in {}, {"copy": copy}:
        found = [stamps(at=1, **source), stamps(at=2, **source), stamps(**source)]
        assert found == [(stamp, seen[0]) for stamp in seen]
    ask("resume", world, copy=copy)
    edited, gone = ask("shapes", world, ids="[1, 9]")
    assert (edited["stamp"], edited["body"]["shape"]["size"], gone) == (
        seen[2],
        [2, 1, 1],
        None,
    )


def test_a_stamp_follows_edits_made_in_place(create, ask):
    world = create(dims=3)
    world.insert(
        id=1,
        shape={"type": "tiles", "size": [2, 1, 1], "cell": [1, 1, 1], "cells": [1, 0]},
    )
    stamps = []
    for value in 2, 3, 3, 2:
        world.set_tiles(id=1, parts=[1], values=[value])
        stamps.append(solids(ask("frame", world)["columns"]["level"])[1][1])
    assert stamps[0] == stamps[3] != stamps[1] == stamps[2]


@pytest.mark.parametrize("query", [{}, {"at": 1}, {"at": 1.5}], ids=str)
def test_a_speck_is_where_get_puts_its_body(create, ask, query):
    world = create(history=4)
    shapes = [{"type": "circle", "radius": 0.5}, {"type": "box", "half": [0.25, 1]}]
    keys = [
        {},
        {"scale": [2, 1]},
        {"angle": 1},
        {"parent": 99},
        {"static": True, "layer": 4},
    ]
    bodies = [{"shape": shape, **more} for shape in shapes for more in keys]
    world.insert(id=99, pos=[7, 7])
    world.insert_many(bodies=[{"id": n, "pos": [5 * n, 0], **b} for n, b in enumerate(bodies)])
    world.tick()
    for n in [99, *range(len(bodies))]:
        world.move(id=n, pos=[-3 * n % 50, 20])
    world.tick()
    specks = list(struct.iter_unpack("<HHBBI", ask("frame", world, **query)["columns"]["specks"]))
    assert [speck[-1] for speck in specks] == list(range(len(bodies)))
    for x, y, _, style, id in specks:
        body = world.get(id=id, **query)
        middle = [100 + (low + high) / 2 for low, high in zip(*body["box"])]
        assert [x / 4, y / 4] == approx(middle, abs=0.26)
        assert style == (34 if body["static"] else 0) + 128 * (id < len(keys))


def test_the_past_has_its_own_bodies_contacts_and_hits(create, ask):
    world = create(history=8)
    world.insert_many(bodies=[ball(1, [0, 0]), ball(2, [15, 0])])
    mark = approx([105, 100, 0, 0], abs=1e-3)
    assert from_f32(ask("frame", world, contacts="true")["columns"]["contacts"]) == mark
    world.tick()
    world.move(id=2, pos=[15, 60])
    world.tick()
    calls = json.dumps([["ray", "raycast", {"origin": [80, 0], "to": [12, 0], "mode": "all"}]])
    query = {"contacts": "true", "selected": 2, "calls": calls}
    now, then = ask("frame", world, **query), ask("frame", world, at=1, **query)
    assert (now["answers"]["ray"], now["columns"]["contacts"]) == ({"result": []}, b"")
    assert now["selected"]["touches"] == {"count": 0, "first": []}
    hits = then["answers"]["ray"]["result"]
    assert [(hit["id"], hit["point"]) for hit in hits] == [(2, approx([25, 0]))]
    assert from_f32(then["columns"]["contacts"]) == mark
    (touch,) = then["selected"]["touches"]["first"]
    assert (touch["id"], touch["normal"], touch["depth"], touch["part"]) == (
        1,
        [1, 0],
        5,
        NONE,
    )
    assert ask("frame", world, at=1.5, selected=2)["selected"]["body"]["pos"] == [
        15,
        30,
    ]
    assert ask("frame", world, at=99)["at"] == 2


FLOORS = [
    {"type": "plane", "normal": [0, 1, 0], "point": [0, 0, 0]},
    {"type": "mesh", "vertices": [0, 0, 0, 0, 0, 30, 30, 0, 0], "indices": [0, 1, 2]},
    {"type": "heightfield", "size": [2, 2], "cell": [9, 9], "heights": [0, 0, 0, 0]},
    {"type": "cylinder", "a": [0, -5, 0], "b": [0, 0, 0], "radius": 20},
]


@pytest.mark.parametrize("floor", FLOORS, ids=lambda shape: shape["type"])
def test_a_contact_is_told_from_either_side_and_across_a_margin(create, ask, floor):
    world = create(dims=3)
    world.insert_many(bodies=[{"id": 1, "shape": floor}, ball(2, [3, 0.75, 4], 1, margin=1)])
    for height in 0.75, 1, 1.5:
        world.move(id=2, pos=[3, height, 4])
        world.tick()
        for id, way in (2, 1), (1, -1):
            (touch,) = ask("frame", world, selected=id)["selected"]["touches"]["first"]
            assert [*touch["normal"], touch["depth"]] == approx([0, way, 0, 1 - height], abs=1e-3)
            assert touch["point"][::2] == approx([3, 4], abs=0.05)
            assert id == 1 or touch["point"][1] == approx(0, abs=0.01)


def test_the_page_can_call_only_what_reads(create, ask):
    world = create()
    world.insert(ball(1, [0, 0]))
    calls = [["a", "remove", {"id": 1}], ["b", "get", 5], 7, ["c", "get", {"id": 1}]]
    answers = ask("calls", world, calls=json.dumps(calls))
    assert [list(answer) for answer in answers.values()] == [["error"]] * 3 + [["result"]]


def test_a_call_cannot_ask_for_more_than_a_client_may(start_server):
    server = start_server("--http-port", 0, "--max-message", "64K")
    world = server.connect().create("comb")
    world.insert(id=1, shape={"type": "tiles", "size": [4000, 1], "cell": [1, 1]})
    world.set_tiles(id=1, parts=u32(range(0, 4000, 2)), values=u32([1] * 2000))
    ray = {"origin": [-1, 0.5], "dir": [1, 0], "mode": "surfaces"}
    calls = [[str(n), "raycast", ray | {"limit": n}] for n in (4000, 1)]
    answers = decode(fetch(server, "/viewer/calls", world="comb", calls=json.dumps(calls)).body)
    assert [list(answer) for answer in answers.values()] == [["error"], ["result"]]


@pytest.mark.parametrize("count", [1, 5, 49, 400])
def test_a_quadtree_of_any_size_is_drawn_around_its_bodies(create, ask, count):
    world = create()
    places = [[10 + n % 20 * 4, 10 + n // 20 * 4] for n in range(count)]
    world.insert_many(bodies=[ball(n, pos, 3, static=True) for n, pos in enumerate(places)])
    frame = ask("frame", world, quadtree="true")
    cells = from_f32(frame["columns"]["cells"])
    left, top, _, right, bottom = cells[:5]
    assert all(left < 100 + x < right and top < 100 + y < bottom for x, y in places)
    assert (sum(cells[7::8]), frame["omitted"]) == (count, [])
    assert ask("frame", world, quadtree="true", pixel=100)["omitted"] == ["small cells"]


@pytest.mark.parametrize(
    "places, static, box, strays",
    [
        ([0, 900], 0, [-1, 901], 0),
        ([0, 9, -1e7], 0, [-1, 10], 1),
        ([0, -1e6, -1e7, -1e8], 1, [-1, 1], 3),
        ([0, 5, 20, 100, 600], 0, [-1, 601], 0),
    ],
)
def test_the_extent_leaves_out_only_strays(create, ask, places, static, box, strays):
    world = create()
    world.insert_many(bodies=[ball(n, [0, y], 1, static=n < static) for n, y in enumerate(places)])
    extent = ask("extent", world)
    assert ([y for _, y in extent["box"]], extent["strays"]) == (box, strays)


def test_a_large_shape_is_left_out_of_the_selected_body(create, ask):
    world = create(dims=3)
    mesh = {"type": "mesh", "vertices": f32(range(9)), "indices": u32([0, 1, 2] * 5000)}
    world.insert(id=1, shape=mesh, data="kept")
    selected = ask("frame", world, selected=1)["selected"]
    assert selected["body"]["shape"] == {"type": "mesh"}
    assert (selected["counts"], selected["data"]) == ({"triangles": 5000}, '"kept"')


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "tiles", "size": [2, 1, 3], "cell": [4, 5, 6], "cells": [1] * 6},
        {"type": "heightfield", "size": [2, 3], "cell": [4, 5], "heights": [0] * 6},
    ],
    ids=lambda shape: shape["type"],
)
def test_a_selected_grid_keeps_its_size_and_cell(create, ask, shape):
    world = create(dims=3)
    world.insert(id=1, shape=shape)
    counts = ask("frame", world, selected=1)["selected"]["counts"]
    assert (counts["size"], counts["cell"]) == (shape["size"], shape["cell"])


def test_any_data_is_spelt_as_json(create, ask):
    world = create()
    deep = json.loads("[" * 20 + "]" * 20)
    world.insert(ball(1, [0, 0], data={1: math.nan, None: '\0"\u009b', "deep": deep, "b": b"a"}))
    text = ask("frame", world, selected=1)["selected"]["data"]
    assert json.loads(text) == {
        "1": None,
        "null": '\0"\u009b',
        "deep": deep,
        "b": "YQ==",
    }


def test_a_crowd_costs_a_few_bytes_a_body(watched, create):
    world = create()
    world.insert_many(bodies=[ball(n, [n % 100, n // 100], 4) for n in range(10_000)])
    response = fetch(watched, "/viewer/frame", world=world.name, contacts="true", **AREA)
    assert len(response.body) < 101_000
    assert decode(response.body)["omitted"] == ["contacts"]


@pytest.mark.parametrize(
    "key, value",
    [
        ("width", 1e6),
        ("pixel", 0),
        ("left", "nan"),
        ("at", "<b>"),
        ("mask", ""),
        ("calls", "{"),
    ],
)
def test_a_bad_parameter_is_named(watched, create, key, value):
    response = fetch(watched, "/viewer/frame", world=create().name, **(AREA | {key: value}))
    assert response.status == 400 and response.body.startswith(key.encode())
    assert response.headers["Content-Type"].startswith("text/plain")


def test_watching_does_not_keep_a_world_alive(watched, create):
    world = create(idle_ttl=0.3)

    def is_gone():
        return fetch(watched, "/viewer/frame", world=world.name, **AREA).status == 404

    wait_for(is_gone, "the world to be dropped")


# ---- Pausing ----


def pause(server, world, **query):
    return fetch(server, "/viewer/pause", PAGE, world=world.name, **query)


def is_kept(server, paused):
    return fetch(server, "/viewer/calls", copy=decode(paused.body)["copy"]).status == 200


def play(world, count, ticks):
    for tick in range(ticks):
        world.move_many(ids=u32(range(count)), pos=f32([3 * n, tick] for n in range(count)))
        world.tick()


def test_a_copy_is_no_world_and_outlasts_its_own(start_server):
    server = start_server("--http-port", 0)
    client = server.connect()
    world = client.create("match", history=4)
    world.insert(ball(0, [0, 0]))
    play(world, 1, 4)
    assert fetch(server, "/viewer/pause", world="match").status == 403
    copy = decode(pause(server, world).body)["copy"]
    assert client.call("worlds") == ["match"]
    world.drop()
    frame = decode(fetch(server, "/viewer/frame", copy=copy, at=2, selected=0).body)
    assert (frame["tick"], frame["oldest"], frame["selected"]["body"]["pos"]) == (
        4,
        1,
        [0, 1],
    )
    assert fetch(server, "/viewer/frame", copy="0" * len(copy)).status == 410


def test_copies_are_few_counted_and_go_when_left(start_server):
    server = start_server("--http-port", 0)
    client = server.connect()
    world = client.create("match", history=4)
    world.insert_many(bodies=[ball(n, [30 * n, 0]) for n in range(5000)])
    size = world.stats()["memory"]
    before = client.call("info")["memory"]
    copies = [pause(server, world) for _ in range(4)]
    assert client.call("info")["memory"] > before + 2 * size
    refused = pause(server, world)
    assert refused.status == 503 and b"4 viewers" in refused.body
    for paused in copies:
        fetch(server, "/viewer/resume", copy=decode(paused.body)["copy"])
        assert not is_kept(server, paused)
    assert pause(server, world, lease=0.1).status == 200
    wait_for(lambda: client.call("info")["memory"] < before + size / 4, "the lease to end")


def test_a_copy_goes_before_any_history(start_server):
    server = start_server("--http-port", 0, "--max-memory", "8M")
    client = server.connect()
    world = client.create("match", history=60)
    world.insert_many(bodies=[ball(n, [3 * n, 0], 1) for n in range(1000)])
    play(world, 1000, 60)
    paused = pause(server, world)
    filler, count = client.create("filler"), 0
    while is_kept(server, paused):
        filler.insert_many(bodies=[{"id": count + n, "data": bytes(900)} for n in range(20)])
        count += 20
    assert count > 20 and world.stats()["oldest_tick"] == 1

    refused = pause(server, world)
    assert refused.status == 503 and b"memory" in refused.body
    assert world.stats()["oldest_tick"] == 1


def test_copies_can_be_read_resumed_and_shed_all_at_once(start_server):
    server = start_server("--http-port", 0, "--max-memory", "8M")
    client = server.connect()
    world = client.create("match", history=20)
    world.insert_many(bodies=[ball(n, [3 * n, 0], 1) for n in range(500)])
    world.insert(id=500, shape={"type": "tiles", "size": [2, 1], "cell": [1, 1], "cells": [1, 0]})
    play(world, 500, 20)
    keys = [decode(pause(server, world).body)["copy"]]

    def watch(number):
        for turn in range(30):
            paused = pause(server, world, lease=turn % 3)
            if paused.status == 200:
                keys.append(decode(paused.body)["copy"])
            frame = fetch(server, "/viewer/frame", copy=keys[-1], at=1.5, selected=500, **AREA)
            assert frame.status in (200, 410, 503)
            assert frame.status != 200 or decode(frame.body)["bodies"] == 501
            fetch(server, "/viewer/resume", copy=keys[-1 - min(number, len(keys) - 1)])

    with ThreadPoolExecutor() as pool:
        watchers = [pool.submit(watch, number) for number in range(4)]
        while not all(watcher.done() for watcher in watchers):
            world.set_tiles(id=500, parts=[1], values=[len(keys)])
            play(world, 500, 1)
            filler = client.create("filler")
            with contextlib.suppress(RpcError):
                for first in range(0, 8000, 200):
                    filler.insert_many(
                        bodies=[{"id": first + n, "data": bytes(900)} for n in range(200)]
                    )
            filler.drop()
    for watcher in watchers:
        watcher.result()
    assert len(keys) > 1
