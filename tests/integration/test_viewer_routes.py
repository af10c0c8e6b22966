"""What the viewer's page is sent. tests/viewer tries the page itself in a browser."""

import math

import msgpack
import pytest
from harness import Server, f32, from_f32, u32, wait_for
from pytest import approx
from web import fetch

AREA = {"left": -100, "top": -100, "width": 200, "height": 200, "pixel": 1}
ROUND, FILLED, LINE = range(3)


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
        response = fetch(watched, f"/viewer/{route}", world=world.name, **(AREA | query))
        assert response.status == 200, response.body
        return msgpack.unpackb(response.body)

    return ask


def ball(id, pos, radius=10, **keys):
    return {"id": id, "pos": pos, "shape": {"type": "circle", "radius": radius}, **keys}


def strokes(frame):
    """Each as its kind and its places, in pixels."""
    numbers, found = from_f32(frame["columns"]["shapes"]), []
    while numbers:
        kind, _, count, *numbers = numbers
        spots, numbers = numbers[: int(count)], numbers[int(count) :]
        found.append((kind, [(round(x), round(y)) for x, y in zip(spots[::2], spots[1::2])]))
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


def test_hulls_and_cylinders_are_drawn_as_their_shadows(create, ask):
    world = create(dims=3)
    points = [[0, 0, 0], [20, 5, 0], [0, 9, 10], [1, 1, 1]]
    world.insert(id=1, shape={"type": "hull", "points": points}, scale=[-1, 1, 2])
    ((kind, corners),) = strokes(ask("frame", world, up="y"))
    assert (kind, set(corners)) == (FILLED, {(100, 100), (80, 100), (100, 120)})
    post = {"type": "cylinder", "a": [0, 0, 0], "b": [0, 30, 0], "radius": 20}
    world.insert(id=1, shape=post, replace=True)
    ((_, rim),) = strokes(ask("frame", world, up="y"))
    assert len(rim) > 20 and all(math.dist(at, (100, 100)) == approx(20, abs=1) for at in rim)
    ((_, side),) = strokes(ask("frame", world, up="z"))
    assert {(abs(x - 100), abs(y - 100)) for x, y in side} == {(20, 0), (20, 30)}


def test_a_polygon_with_holes_is_drawn_as_its_rings(create, ask):
    world = create()
    rings = [[[0, 0], [60, 0], [0, 60]], [[10, 10], [20, 10], [10, 20]]]
    world.insert(id=1, shape={"type": "polygon", "points": rings[0], "holes": rings[1:]})
    closed = [[(x + 100, y + 100) for x, y in ring + ring[:1]] for ring in rings]
    assert strokes(ask("frame", world)) == [(LINE, ring) for ring in closed]


def test_3d_is_seen_from_either_up(create, ask):
    world = create(dims=3)
    world.insert(id=1, pos=[10, 20, 30], shape={"type": "box", "half": [5, 6, 7]})
    world.insert(id=2, shape={"type": "plane", "normal": [0, 1, 0], "point": [0, -40, 0]})
    world.insert(ball(3, [500, 0, 0]))
    (box,) = strokes(ask("frame", world, up="y"))
    assert sorted(box[1]) == [(105, 123), (105, 137), (115, 123), (115, 137)]
    box, plane = strokes(ask("frame", world, up="z"))
    assert sorted(box[1]) == [(105, 114), (105, 126), (115, 114), (115, 126)]
    assert plane[0] == LINE and [y for _, y in plane[1]] == [60, 60]
    assert ask("pick", world, up="y", u=10, v=30) == {"id": 1, "how": "query", "height": 20}
    assert ask("pick", world, up="y", u=10, v=50)["id"] == 2


@pytest.mark.parametrize(
    "shape",
    [
        {"type": "sphere", "radius": 2},
        {"type": "capsule", "a": [0, -1, 0], "b": [1, 1, 0], "radius": 1},
        {"type": "box", "half": [2, 2, 2]},
        {"type": "triangle", "a": [-3, 0, -3], "b": [3, 1, -3], "c": [0, 0, 3]},
        {"type": "mesh", "vertices": [-3, 0, -3, 3, 1, -3, 0, 0, 3], "indices": [0, 1, 2]},
    ],
    ids=lambda shape: shape["type"],
)
def test_each_3d_shape_is_drawn_and_picked(create, ask, shape):
    world = create(dims=3)
    world.insert(id=1, pos=[5, 70, 5], rotation=[0.1, 0.3, 0.1, 1], shape=shape)
    world.insert(id=2, pos=[25, 90, 5], rotation=[0.1, 0.3, 0.1, 1], shape=shape)
    assert len(strokes(ask("frame", world, up="y", left=-10, top=-10, pixel=0.1))) == 1
    assert ask("pick", world, up="y", u=5, v=5, pixel=0.1)["id"] == 1
    assert ask("pick", world, up="y", u=15, v=5, pixel=0.1) is None


def test_the_past_has_its_own_bodies_contacts_and_hits(create, ask):
    world = create(history=8)
    world.insert_many(bodies=[ball(1, [0, 0]), ball(2, [15, 0])])
    assert from_f32(ask("frame", world, contacts="true")["columns"]["contacts"]) == [107.5, 100, 0]
    world.tick()
    world.move(id=2, pos=[15, 60])
    world.tick()
    query = {"contacts": "true", "selected": 2, "from_u": 80, "from_v": 0, "to_u": 12, "to_v": 0}
    now, then = ask("frame", world, **query), ask("frame", world, at=1, **query)
    assert (now["hits"], now["columns"]["contacts"]) == ([], b"")
    assert [(hit["id"], hit["point"]) for hit in then["hits"]] == [(2, approx([25, 0]))]
    assert from_f32(then["columns"]["contacts"]) == [107.5, 100, 0]
    assert ask("frame", world, at=1.5, selected=2)["body"]["pos"] == [15, 30]
    assert ask("frame", world, at=99)["at"] == 2
    assert ask("pick", world, at=1, u=22, v=0)["id"] == 2


@pytest.mark.parametrize("count", [1, 5, 49, 400])
def test_a_quadtree_of_any_size_is_drawn_around_its_bodies(create, ask, count):
    world = create()
    places = [[10 + n % 20 * 4, 10 + n // 20 * 4] for n in range(count)]
    world.insert_many(bodies=[ball(n, pos, 3, static=True) for n, pos in enumerate(places)])
    frame = ask("frame", world, quadtree="true")
    cells = from_f32(frame["columns"]["cells"])
    left, top, width, height = cells[:4]
    assert all(left < 100 + x < left + width and top < 100 + y < top + height for x, y in places)
    assert (sum(cells[5::6]), frame["omitted"]) == (count, [])
    assert ask("frame", world, quadtree="true", pixel=100)["omitted"] == ["small cells"]


def test_a_click_prefers_what_is_solid(create, ask):
    world = create()
    world.insert_many(bodies=[ball(1, [0, 0]), ball(2, [0, 0], 50, sensor=True, z=5)])
    assert ask("pick", world, sensors="true", u=0, v=0)["id"] == 1
    assert ask("pick", world, sensors="true", u=40, v=0)["id"] == 2
    assert ask("pick", world, u=40, v=0) is None


def test_a_large_shape_is_left_out_of_the_selected_body(create, ask):
    world = create(dims=3)
    mesh = {"type": "mesh", "vertices": f32(range(9)), "indices": u32([0, 1, 2] * 5000)}
    world.insert(id=1, shape=mesh, data="kept")
    body = ask("frame", world, selected=1)["body"]
    assert (body["shape"], body["data"]) == (mesh | {"indices": None}, "kept")


def test_a_crowd_costs_a_few_bytes_a_body(watched, create):
    world = create()
    world.insert_many(bodies=[ball(n, [n % 100, n // 100], 4) for n in range(10_000)])
    response = fetch(watched, "/viewer/frame", world=world.name, contacts="true", **AREA)
    assert len(response.body) < 61_000
    assert msgpack.unpackb(response.body)["omitted"] == ["contacts"]


@pytest.mark.parametrize(
    "key, value", [("width", 1e6), ("pixel", 0), ("left", "nan"), ("at", "<b>"), ("mask", "")]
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
