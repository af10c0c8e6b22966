"""Each refusal has its code, names what is wrong, and leaves the world as it was."""

import math

import pytest
from harness import Client, f32, fails
from shapes import ball, box

POINT = {"point": [0, 0]}
RAY = {"origin": [0, 0], "dir": [1, 0]}
CORNERS = [0, 0, 0, 1, 0, 0, 0, 1, 0]


def shape(type, **keys):
    return {"id": 9, "shape": {"type": type, **keys}}


# (method, args, a word of the message, and the code unless it is bad_args)
FLAT = [
    ("slide", {"id": 1, "delta": [1, 0], "up": [0, 1], "max_slope": 45}, "radians"),
    ("move_many", {"ids": [[1, 2]]}, "flat"),
    ("insert", {}, "id"),
    ("insert", {"id": 4294967295}, "id"),
    ("insert", {"id": 1}, "1", "exists"),
    ("insert", {"id": 9, "colour": 1}, "colour"),
    ("insert", {"id": 9, "parent": 77}, "77", "unknown_id"),
    ("insert", {"id": 9, "pos": [math.nan, 0]}, "pos"),
    ("insert", {"id": 9, "pos": [0, 0, 0]}, "pos"),
    ("insert", {"id": 9, "scale": [1, 0]}, "scale"),
    ("insert", {"id": 9, "rotation": [0, 0, 0, 1]}, "rotation"),
    ("insert", {"id": 9, "margin": -1}, "margin"),
    ("insert", {"id": 9, "ttl": 0}, "ttl"),
    ("insert", {"id": 9, "static": 1}, "static"),
    ("insert", {"id": 9, "data": "x" * 1022}, "data"),
    ("insert", shape("star"), "type"),
    ("insert", shape("circle", radius=-2), "radius"),
    ("insert", shape("polygon", points=[[0, 0], [1, 1]]), "points"),
    ("insert", shape("chain", points=[[0, 0]] * 65537), "points", "too_large"),
    ("insert_many", {"bodies": [{"id": 8}, 7]}, "bodies[1]"),
    ("insert_many", {"bodies": [{"id": 8}] * 70000 + [{}]}, "bodies[70000]"),
    ("insert_many", {"bodies": [{"id": 8}, shape("box", half=[-1, 1])]}, "half"),
    ("insert_many", {"bodies": [{"id": 8}, {"id": 8}]}, "8", "exists"),
    ("move", {"id": 77, "pos": [1, 1]}, "77", "unknown_id"),
    ("move", {"id": 1, "pos": [2e9, 0]}, "pos"),
    ("move_many", {"ids": [1, 77], "pos": [1, 1, 2, 2]}, "77", "unknown_id"),
    ("move_many", {"ids": [1, 2], "pos": [1, 1]}, "pos"),
    ("move_many", {"ids": [1, 2], "pos": f32([1, 1, math.inf, 1])}, "pos"),
    ("move_many", {"ids": [1], "pos": [1, 1], "angles": []}, "angles"),
    ("move_many", {"ids": b"abc"}, "ids"),
    ("update", {"id": 1, "z": 5, "parent": 2}, "parent"),
    ("update", {"id": 77}, "77", "unknown_id"),
    ("remove", {"id": 77}, "77", "unknown_id"),
    ("remove_many", {"ids": [1, 77]}, "77", "unknown_id"),
    ("get", {"id": 77}, "77", "unknown_id"),
    ("get", {"id": 1, "at": math.nan}, "at"),
    ("get_many", {"ids": [-1]}, "ids[0]"),
    ("list", {"limit": 100001}, "limit"),
    ("query", {}, "point"),
    ("query", POINT | {"id": 1}, "id"),
    ("query", POINT | {"pos": [1, 1]}, "pos"),
    ("query", POINT | {"angle": 1}, "angle"),
    ("query", POINT | {"within": True}, "within"),
    ("query", {"box": [[1, 0], [0, 0]]}, "box"),
    ("query", {"id": 3}, "shape"),
    ("query_many", {}, "boxes"),
    ("query_many", {"boxes": [], "circles": []}, "circles"),
    ("query_many", {"boxes": [0, 0, 1]}, "boxes"),
    ("query_many", {"circles": [0, 0, -1]}, "circles"),
    ("raycast", {"origin": [0, 0]}, "dir"),
    ("raycast", RAY | {"to": [1, 1]}, "to"),
    ("raycast", {"origin": [0, 0], "to": [1, 1], "max_t": 1}, "max_t"),
    ("raycast", RAY | {"max_t": -1}, "max_t"),
    ("raycast", RAY | {"mode": "first"}, "mode"),
    ("raycast_many", {"origins": [0], "dirs": [0]}, "origins"),
    ("raycast_many", {"origins": [0, 0], "dirs": []}, "dirs"),
    ("raycast_many", {"origins": [0, 0], "dirs": [1, 0], "skip": []}, "skip"),
    ("nearest", POINT | {"k": -1}, "k"),
    ("nearest", POINT | {"max_distance": -1}, "max_distance"),
    ("sweep", POINT, "delta"),
    ("overlaps", {"id": 77}, "77", "unknown_id"),
    ("hittest", POINT | {"pixel_size": 0}, "pixel_size"),
    ("hittest", POINT | {"at": 1}, "at"),
    ("hittest", POINT | {"root": 77}, "77", "unknown_id"),
    ("pairs", {"mask": 1}, "mask"),
    ("contacts", {"at": 1}, "at"),
    ("slide", {"id": 2, "delta": [1, 0]}, "parent"),
    ("slide", {"id": 1, "delta": [1, 0], "up": [0, 0]}, "up"),
    ("push", {"id": 1, "pos": [1, 0], "up": [0, 1], "max_slope": 45}, "radians"),
    ("slide_many", {"ids": [1], "deltas": [1]}, "deltas"),
    ("slide_many", {"ids": [1, 3], "deltas": [1, 0, 1, 0]}, "shape"),
    ("tick", {"dt": 1}, "dt"),
    ("touching", {"id": 77}, "77", "unknown_id"),
    ("events", {}, "since"),
    ("batch", {"ops": 7}, "ops"),
    ("batch", {"ops": [["tick"]], "atomic": True}, "atomic"),
]

SOLID = [
    ("insert", {"id": 9, "angle": 1}, "angle"),
    ("insert", {"id": 9, "scale": [1, 0, 1]}, "scale"),
    ("insert", {"id": 9, "scale": -1}, "scale"),
    ("insert", shape("polygon", points=[[0, 0, 0]] * 3), "polygon"),
    ("insert", shape("plane", normal=[0, 0, 0], point=[0, 0, 0]), "normal"),
    ("insert", shape("mesh", vertices=CORNERS, indices=[0, 1, 3]), "indices"),
    ("insert", shape("mesh", vertices=CORNERS[1:], indices=[0, 1, 1]), "vertices"),
    ("insert", shape("mesh", vertices=f32([math.nan] * 9), indices=[0, 1, 2]), "vertices"),
    ("move", {"id": 1, "pos": [1, 1, 1], "rotation": [0, 0, 0, 0]}, "rotation"),
    ("move_many", {"ids": [1], "rotations": [1]}, "rotations"),
    ("query", POINT, "point"),
    ("query", {"shape": {"type": "mesh", "vertices": CORNERS, "indices": [0, 1, 2]}}, "mesh"),
    ("hittest", {"point": [0, 0, 0]}, "2D"),
]


@pytest.fixture(scope="module")
def worlds(server):
    with Client(server.port) as client:
        made = {dims: client.create(f"bad-input-{dims}", dims=dims) for dims in (2, 3)}
        for dims, world in made.items():
            origin = [0] * dims
            world.insert_many(bodies=[box(1, origin), ball(2, origin, parent=1), {"id": 3}])
        yield made
        for world in made.values():
            world.drop()


@pytest.mark.parametrize(
    "dims, case",
    [
        pytest.param(dims, case, id=f"{dims}D-{case[0]}-{case[2]}")
        for dims, cases in ((2, FLAT), (3, SOLID))
        for case in cases
    ],
)
def test_refusal(worlds, dims, case):
    world = worlds[dims]
    method, args, word, code = (*case, "bad_args")[:4]
    before = world.dump()
    with fails(code) as caught:
        world.call(method, args)
    prefix, _, reason = caught.value.message.partition(": ")
    assert prefix == method and word in reason
    assert world.dump() == before
