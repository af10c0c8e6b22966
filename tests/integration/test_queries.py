"""Queries, pairs and sliding. Geometry is tested in the core; here, that each key gets through."""

import math

import pytest
from harness import NONE, f32, from_f32, from_u32, u32
from shapes import ball, box


@pytest.fixture(params=[2, 3], ids=["2D", "3D"])
def dims(request):
    return request.param


@pytest.fixture
def v(dims):
    """Makes a vec for the world."""
    return lambda x, y: [x, y, 0][:dims]


@pytest.fixture
def row(make_world, dims, v):
    """Along the x axis: a box, a ball on layer 2 with a child, and a sensor."""
    world = make_world(dims=dims)
    child = ball(3, v(0, 5), parent=2)
    world.insert_many(
        bodies=[box(1, v(5, 0)), ball(2, v(10, 0), layer=2), child, box(4, v(15, 0), sensor=True)]
    )
    return world


def test_each_kind_of_probe(row, dims, v):
    assert row.query(point=v(6, 1)) == [1]
    assert row.query(box=[v(6, 0), v(9, 0)], sort=True) == [1, 2]
    rod = {"shape": {"type": "capsule", "a": v(-5, 0), "b": v(5, 0), "radius": 0}, "pos": v(10, 0)}
    upright = {"angle": math.pi / 2} if dims == 2 else {"rotation": [0, 0, 1, 1]}
    assert row.query(rod, sort=True) == [1, 2]
    assert row.query(rod | upright, sort=True) == [2, 3]
    row.move(id=1, pos=v(9, 0))
    assert row.query(id=2) == [1]


def test_filters_and_options_of_query(row, dims):
    everything = {"box": [[-20] * dims, [20] * dims], "sort": True}
    assert row.query(everything) == [1, 2, 3]
    assert row.query(everything, sensors=True) == [1, 2, 3, 4]
    assert row.query(everything, mask=-2) == [2]
    assert row.query(everything, exclude=[2, 99]) == [1]
    assert row.query(everything, limit=2) == [1, 2]
    assert row.query(everything, limit=0) == []
    assert row.query(box=[[-20] * dims, [10] * dims], within=True) == [1]


def test_every_query_takes_the_filter(row, v):
    only = {"mask": 1, "exclude": [1, 3], "sensors": True}
    assert row.raycast(only, origin=v(0, 0), dir=v(1, 0))["id"] == 4
    assert row.raycast_many(only, origins=v(0, 0), dirs=v(1, 0))["ids"] == u32([4])
    assert row.query_many(only, circles=[*v(0, 0), 99])["ids"] == u32([4])
    assert row.nearest(only, point=v(0, 0))[0]["id"] == 4
    assert row.sweep(only, point=v(0, 0), delta=v(99, 0))["id"] == 4
    assert [hit["id"] for hit in row.overlaps(only, box=[v(0, 0), v(99, 9)])] == [4]


def test_query_many(row, v):
    boxes = f32([v(0, 0), v(1, 1), v(10, 5), v(10, 5), v(4, 0), v(4, 0)])
    assert row.query_many(boxes=boxes) == {"counts": u32([0, 1, 1]), "ids": u32([3, 1])}
    assert row.query_many(circles=[*v(0, 0), 4]) == {"counts": u32([1]), "ids": u32([1])}
    assert row.query_many(boxes=b"") == {"counts": b"", "ids": b""}


def test_raycast(row, v):
    hit = {"id": 1, "t": 2, "point": v(4, 0), "normal": v(-1, 0)}
    ray = {"origin": v(0, 0), "dir": v(2, 0)}
    assert row.raycast(ray) == row.raycast(ray, max_t=2, mode="any") == hit
    assert row.raycast(origin=v(0, 0), to=v(8, 0)) == hit | {"t": 0.5}
    assert row.raycast(ray, max_t=1) is None
    assert row.raycast(ray, max_t=1, mode="all") == []
    assert [hit["t"] for hit in row.raycast(ray, mode="all")] == [2, 4.5]
    assert row.raycast(ray, origin=v(5, 0))["normal"] == v(0, 0)
    assert row.raycast(ray, origin=v(5, 0), inside=False)["id"] == 2


def test_raycast_many(row, v):
    rays = {"origins": f32([v(0, 0)] * 3), "dirs": f32([v(1, 0), v(1, 0), v(0, 1)])}
    hits = row.raycast_many(rays, skip=[NONE, 1, NONE])
    assert hits["ids"] == u32([1, 2, NONE]) and hits["t"] == f32([4, 9, 0])
    assert from_f32(hits["normals"]) == v(-1, 0) + v(-1, 0) + v(0, 0)
    assert row.raycast_many(rays, max_t=3)["ids"] == u32([NONE] * 3)
    assert row.raycast_many(origins=v(5, 0), dirs=v(1, 0), inside=False)["ids"] == u32([2])


def test_nearest(row, v):
    def ids(**keys):
        return [found["id"] for found in row.nearest(point=v(0, 0), k=9, **keys)]

    assert row.nearest(point=v(0, 0)) == [{"id": 1, "distance": 4, "point": v(4, 0)}]
    assert ids() == [1, 2, 3]
    assert ids(max_distance=9) == [1, 2]
    assert ids(sight=1) == [1, 3]


def test_sweep_and_overlaps(row, v):
    probe = {"shape": {"type": "circle", "radius": 1}}
    hit = row.sweep(probe, delta=v(6, 0))
    assert hit == {"id": 1, "t": 0.5, "pos": v(3, 0), "point": v(4, 0), "normal": v(-1, 0)}
    assert row.sweep(probe, delta=v(3, 0)) is None
    assert row.overlaps(probe, pos=v(5, 1.5)) == [{"id": 1, "normal": v(0, 1), "depth": 0.5}]


def test_pairs_have_sensors_and_contacts_do_not(row, v):
    assert row.pairs() == b""
    row.insert_many(bodies=[box(5, v(6.5, 0)), box(0, v(15, 1))])
    assert row.pairs() == u32([0, 4, 1, 5])
    contacts = row.contacts()
    assert contacts["pairs"] == u32([1, 5]) and contacts["depths"] == f32([0.5])
    assert from_f32(contacts["normals"]) == v(-1, 0)


def test_a_mesh_hit_names_its_triangle(make_world):
    world = make_world(dims=3)
    corners = [0, 0, 0, 4, 0, 0, 4, 4, 0, 0, 4, 0]
    world.insert(id=1, shape={"type": "mesh", "vertices": corners, "indices": [0, 1, 2, 0, 2, 3]})
    hit = world.raycast(origin=[1, 3, 5], dir=[0, 0, -1])
    assert hit == {"id": 1, "t": 5, "point": [1, 3, 0], "normal": [0, 0, 1], "part": 1}


def test_hittest_types(world):
    world.insert(box(1, [10, 0], [2, 2]))
    world.insert(ball(2, [20, 0]))
    near = {"tolerance": 4, "pixel_size": 0.25}
    assert world.hittest(point=[11, 1]) == {
        **{"id": 1, "type": "fill"},
        **{"world_point": [11, 1], "local_point": [1, 1]},
    }
    assert world.hittest(point=[11, 1], fill=False) is None
    assert world.hittest(near, point=[13, 0])["type"] == "stroke"
    assert world.hittest(near, point=[13, 0], stroke=False) is None
    assert world.hittest(near, point=[13.5, 0]) is None
    assert world.hittest(near, point=[12, 2.5], vertices=True)["vertex_index"] == 2
    assert world.hittest(point=[21, 1], bounds=True)["type"] == "bounds"


def test_hittest_order_and_testers(world):
    def ids(**keys):
        return [hit["id"] for hit in world.hittest(point=[0, 0], all=True, **keys)]

    world.insert_many(bodies=[box(1, [0, 0], z=1), box(2, [0, 0]), box(3, [0, 0], parent=2)])
    assert ids() == [1, 3, 2]
    assert ids(root=2) == [3]
    assert ids(deep=False) == [1, 2]
    assert ids(exclude=[2]) == [1]
    assert ids(mask=2) == []
    world.insert(box(4, [100, 0], scale=[16, 1]))
    assert world.hittest(point=[100, 3], tolerance=6) is None
    assert world.hittest(point=[100, 3], tolerance=6, tester="screen")["id"] == 4


@pytest.fixture
def room(make_world, dims, v):
    """A floor with its top at y = 0, a wall from x = 9, and two boxes that stand on the floor."""
    world = make_world(dims=dims)
    floor, wall = box(1, v(0, -50), [50] * dims), box(2, v(19, 0), [10] * dims, layer=2)
    world.insert_many(bodies=[floor, wall, box(10, v(0, 1)), box(11, v(-5, 1))])
    return world


def test_slide(room, v):
    floor, wall = {"id": 1, "normal": v(0, 1)}, {"id": 2, "normal": v(-1, 0)}
    run = {"id": 10, "delta": v(20, -1), "apply": False}
    assert room.slide(run) == {"pos": v(8, 1), "hits": [floor, wall], "stuck": False}
    assert room.slide(run, mask=1)["pos"] == room.slide(run, exclude=[2])["pos"] == v(20, 1)
    assert room.get(id=10)["pos"] == v(0, 1)
    assert room.slide(run, apply=True, up=v(0, 1))["ground"] == floor
    assert room.get(id=10)["pos"] == v(8, 1)


def test_the_options_of_a_platformer(room, v):
    def end(dx, dy, **keys):
        return room.slide(id=10, delta=v(dx, dy), up=v(0, 1), apply=False, **keys)["pos"]

    room.insert(box(3, v(3, -0.5), one_way=v(0, 1)))
    room.move(id=10, pos=v(3, 1.5))
    assert end(0, -1) == v(3, 1.5) and end(0, -1, drop=True) == v(3, 1)
    assert end(-3, 0) == v(0, 1.5) and end(-3, 0, snap=1) == v(0, 1)
    room.update(id=3, one_way=False)
    room.move(id=10, pos=v(0, 1))
    assert end(3, 0) == v(1, 1) and end(3, 0, step_height=0.5) == v(3, 1.5)


def test_slide_many(room, dims, v):
    deltas = f32([v(20, 0), v(0, 0), v(20, 0)])
    result = room.slide_many(ids=[10, 99, 11], deltas=deltas, up=v(0, 1), skip_missing=True)
    pos = from_f32(result["pos"])
    assert pos[:dims] == v(8, 1) and pos[2 * dims :] == v(6, 1)
    assert all(map(math.isnan, pos[dims : 2 * dims]))
    assert from_u32(result["ground"]) == [1, NONE, 1]
    assert from_u32(result["hits"]) == [10, 2, 11, 10]
    assert from_f32(result["normals"]) == v(-1, 0) * 2
    assert set(room.slide_many(ids=[], deltas=[]).values()) == {b""}
