"""Sight on the wire: who is a target, what hides, and each key. Geometry is tested in the core."""

import math

import pytest
from harness import fails, from_f32, from_u32
from shapes import ball, box

WALL = 2


def sees(world, *eyes, **keys):
    found = world.visible(eyes=list(eyes), sight=WALL, mask=1, **keys)
    ids = iter(from_u32(found["ids"]))
    return [[next(ids) for _ in range(count)] for count in from_u32(found["counts"])]


def wall(id, pos, **keys):
    return box(id, pos, layer=WALL, **keys) | {"shape": {"type": "box", "half": [0.5, 3]}}


@pytest.fixture
def yard(make_world):
    """1 has 2 behind a wall, and 3 and 4 in the open."""
    world = make_world(history=4)
    players = [ball(1, [0, 0]), ball(2, [10, 0]), ball(3, [0, 10]), ball(4, [-20, 0])]
    world.insert_many(bodies=[*players, wall(9, [5, 0])])
    return world


def test_each_key(yard):
    assert sees(yard, 1, 2, 1) == [[3, 4], [3], [3, 4]]
    assert sees(yard, 1, range=9) == [[3]]
    assert sees(yard, 1, range=math.inf, exclude=[9, 3]) == [[2, 4]]
    assert sees(yard, 1, offset=[7, 0], range=5) == [[2]]
    assert sees(yard, 1, 1, dirs=[[0, 1], [-1, 0]], fov=1) == [[3], [4]]
    assert sees(yard, 1, margin=4.4) == [[3, 4]]
    assert sees(yard, 1, margin=5) == [[2, 3, 4]]
    assert sees(yard) == []


def test_exposure_falls_as_cover_rises(yard):
    shares = []
    for y in (-4, -3.25, -3, -2.75):
        yard.move(id=9, pos=[5, y])
        found = yard.visible(
            eyes=[1], sight=WALL, exclude=[3, 4], mask=1, exposure=True, samples=64
        )
        shares += from_f32(found["exposure"])
    assert shares == pytest.approx([1, 0.75, 0.5, 0.25], abs=0.07)


def test_the_eye_is_where_it_is_now_and_the_rest_where_it_was(yard):
    yard.tick()
    yard.move_many(ids=[1, 9], pos=[[20, 0], [15, 0]])
    yard.insert(id=5, parent=2, pos=[1.5, 0])
    assert sees(yard, 1, exclude=[3, 4]) == [[]]
    assert sees(yard, 1, 5, exclude=[3, 4], at=1) == [[2], []]


def test_a_tree_hides_itself_only_with_static_bodies(yard):
    yard.update(id=9, parent=1)
    assert sees(yard, 1, 2, exclude=[3, 4]) == [[2], [1]]
    yard.update(id=9, static=True)
    assert sees(yard, 1, 2, exclude=[3, 4]) == [[], []]
    yard.update(id=9, sensor=True)
    assert sees(yard, 1, exclude=[3, 4]) == [[2]]


@pytest.mark.parametrize(
    "keys, words",
    [
        ({"samples": 7}, "samples must be from 8 to 256"),
        ({"margin": -1}, "margin"),
        ({"range": -1}, "range"),
        ({"fov": 1}, "dirs and fov"),
        ({"dirs": [1, 0]}, "dirs and fov"),
        ({"dirs": [0, 0], "fov": 1}, "dirs must not be zero"),
        ({"dirs": [1, 0, 1, 0], "fov": 1}, "dirs must hold 2 numbers"),
    ],
)
def test_what_is_refused(yard, keys, words):
    with fails("bad_args", words):
        sees(yard, 1, **keys)
    with fails("unknown_id", "77"):
        sees(yard, 77)
