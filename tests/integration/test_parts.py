"""Height fields, parts and materials on the wire. Their geometry is tested in the core."""

import pytest
from harness import NONE, f32, fails, from_u32, u32
from shapes import ball

DOWN = [0, -1, 0]
FIELD = {"type": "heightfield", "size": [3, 2], "cell": [2, 2], "heights": f32([0] * 6)}
MESH = {
    "type": "mesh",
    "vertices": f32([0, 0, 0, 2, 0, 0, 4, 0, 0, 0, 0, 2, 2, 0, 2, 4, 0, 2]),
    "indices": u32([0, 4, 1, 0, 3, 4, 1, 5, 2, 1, 4, 5]),
}


@pytest.fixture(params=[7, 300, 65535], ids=lambda material: f"up to {material}")
def material(request):
    return request.param


@pytest.fixture(params=["heightfield", "mesh"])
def ground(request, material):
    """Two cells. The second has `material`, and triangle 2 under (3.5, 0.5)."""
    if request.param == "mesh":
        return MESH | {"materials": u32([1, 1, material, material])}
    return FIELD | {"materials": u32([1, material])}


@pytest.fixture
def level(make_world, ground):
    world = make_world(dims=3, history=4)
    world.insert_many(bodies=[{"id": 1, "shape": ground, "static": True}, ball(2, [20, 0, 0])])
    return world


def test_every_result_with_a_place_names_the_part(level, material):
    above = [3.5, 1, 0.5]
    dipped = {"shape": {"type": "sphere", "radius": 0.25}, "pos": [3.5, 0.125, 0.5]}
    for hit in (
        level.raycast(origin=above, dir=DOWN),
        level.sweep(point=above, delta=[0, -2, 0]),
        level.nearest(point=above)[0],
        level.overlaps(dipped)[0],
    ):
        assert (hit["id"], hit["part"], hit["material"]) == (1, 2, material)
    assert not {"part", "material"} & set(level.raycast(origin=[20, 5, 0], dir=DOWN))


def test_detail_adds_columns(level, material):
    rays = {"origins": [[3.5, 1, 0.5], [20, 5, 0], [9, 1, 9]], "dirs": [DOWN] * 3}
    assert "parts" not in level.raycast_many(rays)
    found = level.raycast_many(rays, detail=True)
    assert from_u32(found["parts"]) == [2, NONE, NONE]
    assert from_u32(found["materials"]) == [material, NONE, NONE]


def test_query_parts_now_and_in_the_past(level, material):
    level.tick()
    level.update(id=1, shape=FIELD | {"holes": [0]})
    probe = {"of": 1, "box": [[1.75, -1, 0.25], [2.125, 1, 0.5]]}
    assert level.query_parts(probe) == {"parts": u32([3]), "materials": u32([NONE])}
    assert level.query_parts(probe, at=1) == {"parts": u32([0, 3]), "materials": u32([1, material])}
    with fails("bad_args", "body 2 has no parts"):
        level.query_parts(probe, of=2)
    with fails("unknown_id", "9"):
        level.query_parts(probe, of=9)


def test_materials_come_back_and_survive_a_dump(level, ground):
    assert level.get(id=1)["shape"] == ground
    copy = level.client.world(level.name + " copy")
    copy.restore(dump=level.dump())
    assert copy.get(id=1)["shape"] == ground
    copy.drop()


@pytest.mark.parametrize(
    "shape, code, words",
    [
        (FIELD | {"size": [6, 1]}, "bad_args", "shape.size"),
        (FIELD | {"size": [8193, 8192]}, "too_large", "shape.size"),
        (FIELD | {"cell": [2, 0]}, "bad_args", "shape.cell"),
        (FIELD | {"cell": [1e9, 1]}, "bad_args", "shape.cell times shape.size"),
        (FIELD | {"heights": [0] * 5}, "bad_args", "each of the 6 samples, got 5"),
        (FIELD | {"heights": f32([float("nan")] * 6)}, "bad_args", "shape.heights"),
        (FIELD | {"holes": [2]}, "bad_args", "shape.holes must be below 2"),
        (FIELD | {"materials": [1]}, "bad_args", "each of the 2 cells, got 1"),
        (FIELD | {"materials": [1, 65536]}, "bad_args", "at most 65535, got 65536"),
        (MESH | {"materials": [1, 2]}, "bad_args", "each of the 4 triangles, got 2"),
    ],
)
def test_a_bad_shape_is_named_and_changes_nothing(make_world, shape, code, words):
    world = make_world(dims=3)
    with fails(code, words):
        world.insert(id=1, shape=shape)
    assert world.stats()["bodies"] == 0


def test_a_box_that_grazes_a_mesh_where_triangles_meet_is_barely_pushed(make_world):
    world = make_world(dims=3)
    world.insert(
        id=1, shape=FIELD | {"size": [2, 2], "cell": [1, 1], "heights": f32([0, 0.4, -0.4, -0.3])}
    )
    box = {"type": "box", "half": [0.5] * 3}
    (push,) = world.overlaps(shape=box, pos=[-0.4744, 0.5461, -0.368], rotation=[-0.4, -0.5, 0, 1])
    assert 0 < push["depth"] < 0.011


@pytest.mark.parametrize("dims", [2, 3])
def test_a_mover_that_starts_in_one_way_tiles_passes_through_all_of_them(make_world, dims):
    world = make_world(dims=dims)
    shelves = {"type": "tiles", "size": [1, 5, 1][:dims], "cell": [4, 1, 4][:dims]}
    shelves["cells"] = u32([1, 0, 0, 0, 1])
    up, fall = [0, 1, 0][:dims], [0, -9, 0][:dims]
    world.insert(id=1, shape=shelves, one_way=up)
    for height, part in [(7, 4), (4.5, None), (4, None), (3, 0)]:
        world.insert(
            id=2, shape={"type": "circle", "radius": 0.25}, pos=[2, height, 2][:dims], replace=True
        )
        assert (world.sweep(id=2, delta=fall) or {}).get("part") == part
        assert len(world.slide(id=2, delta=fall)["hits"]) == (part is not None)

    world.insert(id=1, shape=shelves | {"palette": [{"one_way": up}]}, replace=True)
    world.move(id=2, pos=[2, 4.5, 2][:dims])
    assert world.sweep(id=2, delta=fall)["part"] == 0
