"""Inserting, changing, removing and reading bodies."""

import math

import msgpack
import pytest
from harness import f32, from_f32, u32
from shapes import ball, box

DEFAULTS = {
    **{"pos": [0, 0], "angle": 0, "scale": [1, 1], "world_pos": [0, 0]},
    **{"enabled": True, "static": False, "sensor": False, "fast": False, "margin": 0},
    **{"layer": 1, "mask": 0xFFFFFFFF, "group": 0},
    **{"z": 0, "visible": True, "listening": True, "stroke_width": 0, "filled": True},
}

# No two numbers are alike, so that one written to the wrong key shows.
EVERY_KEY = {
    **{"id": 2, "parent": 1, "shape": {"type": "circle", "radius": 0.75}},
    **{"pos": [3, 4], "angle": 0.5, "scale": [-5, 6], "one_way": [0, 1], "data": {"hp": [1, b"x"]}},
    **{"layer": 7, "mask": 8, "group": 9, "margin": 10, "ttl": 11, "z": -12, "stroke_width": 13},
}

TRIANGLE = [[0, 0], [4, 0], [0, 3]]
SHAPES = [
    (2, {"type": "box", "half": [1, 2]}),
    (2, {"type": "circle", "radius": 0}),
    (2, {"type": "capsule", "a": [1, 2], "b": [3, 4], "radius": 5}),
    (2, {"type": "segment", "a": [1, 2], "b": [3, 4]}),
    (2, {"type": "chain", "points": TRIANGLE, "closed": True}),
    (2, {"type": "polygon", "points": TRIANGLE[::-1]}),
    (3, {"type": "box", "half": [1, 2, 3]}),
    (3, {"type": "sphere", "radius": 2}),
    (3, {"type": "capsule", "a": [1, 2, 3], "b": [4, 5, 6], "radius": 7}),
    (3, {"type": "triangle", "a": [1, 0, 0], "b": [0, 2, 0], "c": [0, 0, 3]}),
    (3, {"type": "plane", "normal": [0, 1, 0], "point": [1, 2, 3]}),
    (3, {"type": "mesh", "vertices": f32([0, 0, 0, 1, 0, 0, 0, 1, 0]), "indices": u32([2, 0, 1])}),
]


def test_a_bare_body_has_the_defaults(world):
    assert world.insert(id=4294967294) == 1
    assert world.get(id=4294967294) == {"id": 4294967294, **DEFAULTS}


def test_every_key_comes_back_from_insert_and_from_update(world):
    world.insert(id=1)
    world.insert(EVERY_KEY)
    inserted = world.get(id=2)
    assert inserted == inserted | EVERY_KEY
    world.insert(id=2, replace=True)
    assert world.get(id=2) == {"id": 2, **DEFAULTS}
    for key, value in EVERY_KEY.items():
        assert world.update({"id": 2, key: value}) == 1
    assert world.get(id=2) == inserted


@pytest.mark.parametrize(
    "flag", ["enabled", "static", "sensor", "fast", "visible", "listening", "filled"]
)
def test_a_flag_changes_only_itself(world, flag):
    world.insert({"id": 1, flag: not DEFAULTS[flag]})
    assert world.get(id=1) == {"id": 1, **DEFAULTS, flag: not DEFAULTS[flag]}


@pytest.mark.parametrize("dims, shape", SHAPES)
def test_what_get_gives_can_be_inserted_again(make_world, dims, shape):
    world = make_world(dims=dims)
    world.insert(id=1, shape=shape)
    body = world.get(id=1)
    assert body["shape"] == shape
    assert ("box" in body) == (shape["type"] != "plane")
    world.insert(body, id=2, world_pos=None, box=None)
    assert world.get(id=2) == body | {"id": 2}


def test_false_clears_a_key(world):
    world.insert_many(bodies=[{"id": 1}, EVERY_KEY])
    world.update(id=2, shape=False, parent=False, ttl=False, one_way=False)
    assert not {"shape", "parent", "ttl", "one_way", "box"} & world.get(id=2).keys()


@pytest.mark.parametrize("data", [False, 0.1, "x" * 1021, {1: [None]}, msgpack.ExtType(5, b"abc")])
def test_data_is_untouched(world, data):
    world.insert(id=1, data=data)
    world.update(id=1, pos=[1, 1])
    assert world.get(id=1)["data"] == data


def test_children_follow_their_parent_and_go_with_it(world):
    world.insert_many(bodies=[{"id": 1, "scale": 2}, ball(2, [1, 0], parent=1), {"id": 3}])
    world.move(id=1, pos=[10, 0], angle=math.pi / 2)
    assert world.get(id=2)["world_pos"] == pytest.approx([10, 2])
    assert world.remove_many(ids=[2, 1, 1, 9], skip_missing=True) == 2
    assert world.remove(id=3) == 1
    assert world.list() == []


@pytest.mark.parametrize("ids, reals", [(u32, f32), (list, list)])
def test_columns_move_and_read_many(world, ids, reals):
    world.insert_many(bodies=[{"id": 1}, {"id": 2}])
    moves = {"ids": ids([1, 2, 9, 1]), "pos": reals(range(8)), "skip_missing": True}
    assert world.move_many(moves) == 3
    assert world.move_many(ids=ids([2]), angles=reals([0.5])) == 1
    assert world.move_many(ids=ids([]), pos=reals([])) == 0
    assert world.get_many(ids=ids([1, 2])) == {"pos": f32([6, 7, 2, 3]), "angles": f32([0, 0.5])}
    assert all(map(math.isnan, from_f32(b"".join(world.get_many(ids=[9]).values()))))


def test_rotations_are_normalised(make_world):
    world = make_world(dims=3)
    world.insert_many(bodies=[box(1, [0, 0, 0], scale=2), box(2, [0, 0, 0])])
    world.move(id=1, pos=[1, 2, 3], rotation=[2, -2, 2, 2])
    world.move_many(ids=[2], rotations=[0, 0, 5, 0])
    assert world.get_many(ids=[1, 2]) == {
        "pos": f32([1, 2, 3, 0, 0, 0]),
        "rotations": f32([0.5, -0.5, 0.5, 0.5, 0, 0, 1, 0]),
    }
    assert world.get(id=1)["scale"] == 2


def test_list_pages_through_a_long_insert(world):
    count = 70000
    assert world.insert_many(bodies=[{"id": 2 * n} for n in reversed(range(count))]) == count
    assert [body["id"] for body in world.list()] == list(range(0, 2000, 2))
    assert world.list({"from": 5, "limit": 2}) == [world.get(id=6), world.get(id=8)]
    assert world.list({"from": 2 * count}) == world.list(limit=0) == []
