"""The mover's keys and results, over the wire."""

import struct

import pytest
from harness import RpcError
from shapes import ball, box

NONE = 4294967295
UP = [0, 1]


def words(column):
    return list(struct.unpack(f"<{len(column) // 4}I", column))


def reals(column):
    return list(struct.unpack(f"<{len(column) // 4}f", column))


@pytest.mark.parametrize(
    "method, args, named",
    [
        ("slide", {}, "delta"),
        ("slide", {"velocity": [1, 0]}, "dt"),
        ("slide", {"delta": [1, 0], "dt": 1}, "dt"),
        ("slide", {"velocity": [1, 0], "dt": 0}, "dt"),
        ("slide", {"velocity": [1, 0], "dt": -1}, "dt"),
        ("slide", {"velocity": [1e9, 0], "dt": 1e9}, "velocity"),
        ("slide", {"velocity": [1, 0], "dt": 1, "delta": [1, 0]}, "velocity"),
        ("slide_many", {"velocities": [1, 0]}, "dt"),
        ("slide_many", {"velocities": [1, 0, 1, 0], "dt": 1}, "velocities"),
        ("slide_many", {"deltas": [1, 0], "pos": [1, 0, 1, 0]}, "pos"),
    ],
)
def test_bad_motions_are_refused(world, method, args, named):
    world.insert(ball(1, [0, 0]))
    with pytest.raises(RpcError, match=named) as refusal:
        world.call(method, {"id": 1} if method == "slide" else {"ids": [1]}, **args)
    assert refusal.value.code == "bad_args" and world.get(id=1)["pos"] == [0, 0]


def test_pos_is_a_move_first_and_no_teleport(world):
    world.insert_many(bodies=[box(1, [5, 0]), ball(2, [0, 0], fast=True)])
    world.tick()
    assert world.slide(id=2, pos=[6.5, 0], delta=[2, 0], apply=False)["pushed_by"] == [1]
    assert world.get(id=2)["pos"] == [0, 0]
    assert world.slide(id=2, pos=[10, 0], delta=[2, 0]) == {
        "pos": [12, 0],
        "hits": [],
        "stuck": False,
    }
    assert words(world.tick()["crossed"]) == [1, 2]


def test_many_can_do_all_that_one_can(world):
    walls = [box(8, [-151, 0], [100, 900]), box(9, [-45, 0], [5, 900])]
    movers = [box(id, [4 * id, 2]) for id in (1, 2, 3)]
    world.insert_many(bodies=[box(7, [0, 0], [20, 1], one_way=UP), *walls, *movers])
    places = [[4, 2], [8, 2], [-50.5, 0]]
    got = world.slide_many(
        ids=[1, 2, 3], pos=places, velocities=[[2, -1]] * 3, dt=0.5, drops=[2], up=UP
    )
    assert reals(got["pos"]) == [5, 2, 9, 1.5, -50.5, 0]
    assert reals(got["velocities"]) == [2, 0, 2, -1, 2, -1]
    assert words(got["ground"]) == [7, NONE, NONE]
    assert reals(got["ground_normals"]) == [0, 1, 0, 0, 0, 0]
    assert words(got["stuck"]) == [3] and words(got["pushed_by"]) == [3, 8, 3, 9]


def test_ground_and_hits_name_their_part_and_material(make_world):
    world = make_world(dims=3)
    square = {"vertices": [0, 0, 0, 8, 0, 0, 8, 0, 8, 0, 0, 8], "indices": [0, 1, 2, 0, 2, 3]}
    world.insert(id=9, shape={"type": "mesh", **square, "materials": [5, 6]})
    world.insert_many(bodies=[ball(1, [6, 2, 2]), ball(2, [2, 2, 6]), ball(3, [20, 2, 0])])
    got = world.slide(id=2, delta=[0, -2, 0], up=[0, 1, 0])
    assert (
        got["hits"] == [got["ground"]] == [{"id": 9, "normal": [0, 1, 0], "part": 1, "material": 6}]
    )
    got = world.slide_many(ids=[1, 2, 3], deltas=[[0, -2, 0]] * 3, up=[0, 1, 0], detail=True)
    assert words(got["parts"]) == [0, 1, NONE] and words(got["materials"]) == [5, 6, NONE]


def test_the_longest_row_is_shoved_on_a_thread_of_the_server(world):
    world.insert_many(bodies=[ball(i, [2 * i, 0], 1) for i in range(1025)])
    pushed = world.call("push", {"id": 0, "pos": [0.25, 0]})
    assert words(pushed["ids"]) == list(range(1, 1025)) and not pushed["crushed"]


@pytest.mark.parametrize("reach, gap", [(0.4, 1), (0.5, 1), (0.625, 1.125)])
def test_a_hitbox_in_a_shoved_row_gives_way_with_its_character(world, reach, gap):
    def block(id, half, x, **keys):
        return {"id": id, "shape": {"type": "box", "half": half}, "pos": [x, 0], **keys}

    world.insert(block(1, [0.5, 2], -1))
    for i in range(3):
        world.insert(block(10 + i, [0.5, 0.5], 1.5 * i))
        world.insert(block(20 + i, [reach, 0.2], 0, parent=10 + i))
    pushed = world.call("push", {"id": 1, "pos": [1, 0]})
    assert words(pushed["ids"]) == [10, 11, 12] and not pushed["crushed"]
    assert reals(pushed["pos"])[::2] == pytest.approx([2, 2 + gap, 2 + 2 * gap], abs=1e-4)
