"""Hulls, cylinders, polygons with holes and uneven scale, over the wire."""

import itertools
import random

import pytest
from harness import f32, fails
from pytest import approx
from shapes import ball, box

CUBE = [list(corner) for corner in itertools.product((-1, 1), repeat=3)]
HULL = {"type": "hull", "points": CUBE}
CYLINDER = {"type": "cylinder", "a": [0, 0, 0], "b": [0, 2, 0], "radius": 1}


def square(half):
    return [[-half, -half], [half, -half], [half, half], [-half, half]]


def test_they_come_back_as_given_also_from_a_column(make_world):
    world = make_world(dims=3)
    packed = {"type": "hull", "points": f32(sum(CUBE, []))}
    world.insert_many(bodies=[{"id": 1, "shape": packed}, {"id": 2, "shape": CYLINDER}])
    assert [body["shape"] for body in world.list()] == [HULL, CYLINDER]
    assert world.get(id=2)["box"] == [[-1, 0, -1], [1, 2, 1]]


@pytest.mark.parametrize(
    "shape, code, named",
    [
        ({**HULL, "points": []}, "bad_args", "points"),
        ({**HULL, "points": f32([1, 2])}, "bad_args", "points"),
        ({**HULL, "points": f32([1, 2, float("nan")])}, "bad_args", "points"),
        ({**HULL, "points": CUBE[:1] * 4097}, "too_large", "4096"),
        ({**CYLINDER, "b": [0, 0, 0]}, "bad_args", "differ"),
        ({**CYLINDER, "radius": -1}, "bad_args", "radius"),
    ],
)
def test_bad_solids_are_refused(make_world, shape, code, named):
    with fails(code, named):
        make_world(dims=3).insert(id=1, shape=shape)


def test_holes(world):
    frame = {"type": "polygon", "points": square(10), "holes": [square(4), square(1)]}
    world.insert(id=1, shape=frame)
    assert world.get(id=1)["shape"] == frame
    assert [world.query(point=[x, 0]) for x in (0, 2, 5)] == [[1], [], [1]]
    assert world.hittest(point=[1, -1], vertices=True)["vertex_index"] == 9
    with fails("bad_args", "holes[1]"):
        world.update(id=1, shape={**frame, "holes": [square(1), [[0, 0]]]})
    with fails("too_large", "holes"):
        world.update(id=1, shape={**frame, "holes": [square(1)] * 16384})


def scaled_shapes(points, scale):
    moved = [[value * factor for value, factor in zip(point, scale)] for point in points]
    return [
        {"type": "box", "half": [abs(value) for value in moved[0]]},
        {"type": "segment", "a": moved[0], "b": moved[1]},
        {"type": "triangle", "a": moved[0], "b": moved[1], "c": moved[2]},
        {"type": "hull", "points": moved},
        {"type": "mesh", "vertices": moved, "indices": [0, 1, 2, 1, 2, 3, 3, 4, 5]},
    ]


@pytest.mark.parametrize("seed", range(4))
def test_an_uneven_scale_answers_as_the_scaled_shape(make_world, seed):
    rng = random.Random(seed)

    def vec(reach, count=3):
        return [rng.uniform(-reach, reach) for _ in range(count)]

    world = make_world(dims=3)
    scale = [rng.choice((-1, 1)) * factor for factor in rng.sample((0.25, 1, 3), 3)]
    points = [vec(2) for _ in range(6)]
    place = {"pos": vec(1), "rotation": vec(1, 4), "parent": 9, "replace": True}
    world.insert(id=9, rotation=vec(1, 4), scale=1.5)
    for plain, baked in zip(scaled_shapes(points, [1, 1, 1]), scaled_shapes(points, scale)):
        world.insert(id=1, shape=plain, scale=scale, layer=1, **place)
        world.insert(id=2, shape=baked, layer=2, **place)
        assert sum(world.get(id=1)["box"], []) == approx(sum(world.get(id=2)["box"], []), abs=1e-4)
        for _ in range(10):
            start = vec(8)
            way = [aim - 2 * value for aim, value in zip(vec(3), start)]
            for method, key, args in (
                (world.raycast, "t", {"origin": start, "dir": way}),
                (world.sweep, "t", {"shape": CYLINDER, "pos": start, "delta": way}),
                (lambda **args: world.nearest(**args)[0], "distance", {"point": start}),
            ):
                got, want = (method(mask=mask, **args) for mask in (1, 2))
                assert (got and got[key]) == (want and approx(want[key], abs=1e-4))


def test_what_an_uneven_scale_rules_out(make_world):
    world, origin, uneven = make_world(dims=3), [0, 0, 0], [1, 2, 1]
    world.insert_many(bodies=[box(1, origin, scale=uneven), box(2, origin, scale=[2, 2, 2])])
    world.insert(ball(3, origin, parent=2))
    before = world.list()
    assert [body["scale"] for body in before] == [uneven, 2, 1]
    for call, keys in (
        (world.insert, {"id": 4, "parent": 1}),
        (world.insert, {"id": 2, "scale": [-1, -1, -1], "replace": True}),
        (world.update, {"id": 3, "parent": 1}),
        (world.update, {"id": 3, "scale": uneven}),
        (world.update, {"id": 2, "scale": uneven}),
        (world.update, {"id": 1, "shape": CYLINDER}),
    ):
        with fails("bad_args", "scale"):
            call(**keys)
    assert world.list() == before

    # Only the finished tree counts.
    world.insert_many(bodies=[box(2, origin, scale=uneven), ball(3, origin)], replace=True)
    world.update(id=2, scale=3)
    assert world.get(id=2)["box"] == [[-3, -3, -3], [3, 3, 3]]
