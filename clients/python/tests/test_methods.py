"""Every method against the real server, blocking and through asyncio."""

import json
import math
from array import array

import numpy as np
import pytest
from harness import ROOT

import carom
from carom import rows, shapes
from carom.shapes import box, circle


@pytest.fixture
def scene(world):
    """A floor whose top is y = 0, with two overlapping circles above it."""
    world.insert(1, box((10, 1)), pos=(0, -1), static=True)
    world.insert_many({"id": n, "shape": circle(1), "pos": (n, 5)} for n in (2, 3))
    return world


def test_the_schema_has_no_method_that_the_client_lacks():
    schema = json.loads((ROOT / "docs/schema.json").read_text())
    names = {method["name"] for method in schema["methods"]}
    offered = {*dir(carom.Client), *dir(carom.World), "dump_chunk", "restore_chunk"}
    assert len(names) > 30 and names - offered == {"adopt"}  # which is between nodes


def test_server_methods(connect, server, world, name):
    client = connect(server.address)
    assert client.ping() == "pong"
    assert client.hello()["protocol"] == 1
    assert name in client.worlds()
    assert client.info().keys() == carom.Info.__required_keys__
    assert client.nodes()[0].keys() == carom.NodeInfo.__required_keys__
    assert world.stats().keys() == carom.Stats.__required_keys__
    with pytest.raises(carom.ServerError):
        world.migrate("nowhere")


def test_worlds(connect, server, scene, name):
    assert scene.create(if_missing=True) is False
    with pytest.raises(carom.Exists):
        scene.create()
    copy = connect(server.address).world(name + "-copy")
    assert copy.create(from_=name, index="grid", cell=4, bounds=((0, 0), (9, 9)), idle_ttl=60)
    assert copy.clear() == 3
    assert copy.drop() is True
    with pytest.raises(carom.UnknownWorld):
        copy.stats()


def test_every_key_of_a_body_comes_back(scene):
    keys = dict(pos=[1, 2], angle=0.5, scale=[2, 3], parent=1, enabled=False, static=True)
    keys |= dict(sensor=True, layer=2, mask=4, group=5, margin=0.25, fast=True, ttl=9, z=1)
    keys |= dict(one_way=[0, 1], visible=False, listening=False, stroke_width=2)
    keys |= dict(shape=circle(1), data={"a": [b"\xff", None], 1: 0.1})
    scene.insert(4, **keys)
    scene.update(2, **keys, teleport=True)
    for stored in (scene.get(4), scene.list(from_=2, limit=1)[0]):
        assert {key: stored[key] for key in keys} == keys
    scene.update(4, shape=False, parent=False, ttl=False, one_way=False)
    assert scene.get(4).keys() == carom.StoredBody.__required_keys__ | {"angle", "data"}


def test_data_with_keys_that_no_dict_can_hold(world):
    world.insert(1, data={(1, 2): "x"})
    assert world.get(1)["data"] == [([1, 2], "x")]


def test_moving_and_removing(scene):
    assert scene.move(2, np.array([7, 8]), angle=np.float32(1)) == 1
    assert scene.move_many([3, 9], angles=[0.5, 0], skip_missing=True) == 1
    places = scene.get_many([2, 3, 9])
    assert list(places.pos[:4]) == [7, 8, 3, 5] and math.isnan(places.pos[4])
    assert list(places.angles[:2]) == [1, 0.5] and places.rotations is None
    assert (scene.remove(np.uint32(1)), scene.remove_many({2, 3})) == (1, 2)
    with pytest.raises(carom.UnknownId, match="3") as caught:
        scene.remove(3)
    assert (caught.value.code, caught.value.outcome_unknown) == ("unknown_id", False)


def test_queries(scene):
    assert scene.query(shape=circle(9), pos=(0, 0), sort=True, exclude=[2]) == [1, 3]
    assert scene.query_many(boxes=[((-1, -1), (0, 0)), ((50, 50), (51, 51))]) == carom.Matches(
        array("I", [1, 0]), array("I", [1])
    )
    assert scene.raycast((0, 2), (0, -1)) == carom.RayHit(1, 2, [0, 0], [0, 1])
    assert scene.raycast((0, 2), to=(0, 1), mode="any") is None
    assert [hit.id for hit in scene.raycast_all((-5, 5), (1, 0))] == [2, 3]
    hits = scene.raycast_many([0, 2, 0, 2], [0, -1, 0, -1], skip=[carom.NONE, 1])
    assert (list(hits.ids), list(hits.t)) == ([1, carom.NONE], [2, 0])
    assert scene.nearest((-5, 1)) == [carom.Neighbour(1, 1, [-5, 0])]
    assert scene.sweep((0, -8), id=2, exclude=[3]).t == pytest.approx(0.5, abs=1e-4)
    assert scene.overlaps(id=3) == [carom.Overlap(2, [1, 0], 1)]
    assert scene.hittest((10, 0), vertices=True) == carom.Pick(1, "vertex", [10, 0], [10, 1], 2)
    assert [pick.id for pick in scene.hittest_all((2.5, 5))] == [3, 2]


def test_frames(scene):
    assert list(rows(scene.pairs())) == [(2, 3)]
    assert list(scene.contacts().depths) == [1]
    assert list(scene.tick().begin) == list(scene.touching(2).pairs) == [2, 3]
    scene.move(3, (8, 5))
    landed = scene.slide(2, (0, -9), up=(0, 1))
    assert landed.ground == landed.hits[0] == carom.Surface(1, [0, 1]) and not landed.stuck
    assert list(scene.slide_many([3], [(0, -1)], up=(0, 1)).ground) == [carom.NONE]
    closed = scene.tick()
    assert scene.events(1) == [closed] and list(closed.end) == [2, 3] and not closed.overflow
    assert scene.get(3, at=1.5)["pos"] == [5.5, 4.5]


def test_every_shape(connect, server, world, name):
    points = np.array([[0, 0], [1, 0], [0, 1]])
    flat = [shapes.capsule((0, 0), (1, 0), 1), shapes.segment((0, 0), (1, 0))]
    flat += [shapes.chain(points, closed=True), shapes.polygon(points)]
    assert world.insert_many({"id": n, "shape": shape} for n, shape in enumerate(flat)) == 4
    world.insert(4, shapes.polygon(9 * points, holes=np.array([points + 1, points + 3])))
    assert world.get(4)["shape"]["holes"][1] == [[3, 3], [4, 3], [3, 4]]

    space = connect(server.address).world(name + "-3d")
    space.create(dims=3)
    mesh = shapes.mesh(np.eye(3), np.array([[0, 1, 2]]))
    solid = [mesh, shapes.sphere(0.1), shapes.triangle(*-np.eye(3))]
    space.insert_many({"id": n, "shape": shape} for n, shape in enumerate(solid))
    space.insert(3, shapes.plane((0, 1, 0), (0, -9, 0)), rotation=(0, 0, 0, 1))
    assert space.get(0)["shape"]["indices"] == array("I", [0, 1, 2])
    space.insert(0, space.get(0)["shape"], replace=True)
    assert space.raycast((1, 1, 1), (-1, -1, -1)).part == 0
    assert list(space.get_many([3]).rotations) == [0, 0, 0, 1]
    space.insert(4, shapes.hull(np.eye(3, dtype="f4")), scale=np.array([1, -2, 3]))
    assert space.get(4)["box"] == [[0, -2, 0], [1, 0, 3]]
    assert 4 in space.query(shape=shapes.cylinder(np.zeros(3), (0, 0, 3), 0.1))


@pytest.mark.parametrize(
    "ids, pos",
    [
        (np.array([2, 3]), np.array([[1.0, 2], [3, 4]])),
        (np.array([2, 0, 3], ">u2")[::2], np.array([[1, 3], [2, 4]], "f4").T),
        (array("I", [2, 3]), array("d", [1, 2, 3, 4])),
        (b"\2\0\0\0\3\0\0\0", memoryview(array("f", [1, 2, 3, 4]))),
        (range(2, 4), [np.array([1, 2]), (3, 4)]),
        ([2, 3], memoryview(np.array([[1.0, 2], [3, 4]]))),
    ],
)
def test_forms_of_columns(scene, ids, pos):
    assert scene.move_many(ids, pos) == 2
    assert np.asarray(scene.get_many(ids).pos).tolist() == [1, 2, 3, 4]


def test_integers_may_come_in_rows(scene):
    scene.insert(9, shapes.tiles((3, 2), (1, 1), cells=[[1, 0, 2], [0, 3, 0]]))
    assert list(scene.get_tiles(9)) == [1, 0, 2, 0, 3, 0]
    with pytest.raises(ValueError, match="set_tiles: values: .* one length"):
        scene.set_tiles(9, min=(0, 0), size=(3, 1), values=[[1], [2, 3]])


def test_a_bad_column_of_a_shape_is_named(scene):
    grid = shapes.tiles((2, 1), (1, 1), cells=np.ones(2))
    with pytest.raises(TypeError, match="insert_many: bodies: shape: cells: must be integers"):
        scene.insert_many([{"id": 9, "shape": grid}])


def test_bad_arguments_send_nothing(scene):
    for ids in ([-1], [2.5], "2", np.array([2.5]), np.array([2 + 2**32]), np.array([True])):
        with pytest.raises((TypeError, ValueError), match="remove_many: ids"):
            scene.remove_many(ids)
    with pytest.raises(ValueError, match="one length"):
        scene.move_many([2, 3], [(1, 2, 3), (4,)])
    with pytest.raises(TypeError, match="colour"):
        scene.update(2, colour=1)
    with pytest.raises(TypeError, match="object"):
        scene.update(2, data=object())
    assert scene.stats()["bodies"] == 3


def test_the_protocols_spelling_points_to_pythons(scene):
    with pytest.raises(ValueError, match="call raycast_all"):
        scene.raycast((0, 0), (1, 0), mode="all")
    with pytest.raises(TypeError, match="call raycast$"):
        scene.raycast_all((0, 0), (1, 0), mode="any")
    with pytest.raises(TypeError, match="call hittest_all"):
        scene.hittest((0, 0), all=True)
    with pytest.raises(TypeError, match="from_"):
        scene.list(**{"from": 2})


def test_an_infinite_limit_is_none(scene):
    assert scene.raycast((0, 900), (0, -1), max_t=math.inf).id == 1
    assert len(scene.raycast_all((0, 900), (0, -1), max_t=np.float32("inf"))) == 1
    assert list(scene.raycast_many([0, 900], [0, -1], max_t=math.inf).ids) == [1]
    assert len(scene.nearest((0, 900), max_distance=math.inf)) == 1
    with pytest.raises(carom.BadArgs, match="max_t"):
        scene.raycast((0, 900), (0, -1), max_t=-math.inf)


def test_tiles_from_numpy(world):
    grid = np.arange(6, dtype="u1").reshape(2, 3)
    palette = [{"shape": shapes.polygon(np.eye(3, 2)), "one_way": np.array([0, 1])}]
    world.insert(1, shapes.tiles(grid.shape[::-1], np.array([2, 2]), cells=grid, palette=palette))
    assert world.set_tiles(1, parts=np.flatnonzero(grid == 0), values=np.array([300])) == 1
    assert world.set_tiles(1, min=np.array([1, 0]), size=(2, 2), values=grid[:, :2] + 10) == 4
    assert list(world.get_tiles(1)) == [300, 10, 11, 3, 13, 14]
    with pytest.raises(carom.BadArgs, match="cells_omitted"):
        world.update(1, shape=world.get(1)["shape"])
