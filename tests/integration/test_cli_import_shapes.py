"""carom-cli import of what becomes tiles, hulls, shared meshes and materials."""

import json
import struct

import pytest
from cli import imported
from harness import ROOT

LEVELS = ROOT / "tests/fixtures/levels"
FIRST_ID = 1_000_000_000
DOWN = [0, -1, 0]


def values_of(world, id, **block):
    column = world.get_tiles(id=id, **block)
    return list(struct.unpack(f"<{len(column) // 4}I", column))


def test_an_imported_layer_can_be_dug_and_built_on(server, world):
    summary, _ = imported(server, world.name, ROOT / "docs/examples/level.tmx", "--tiles")
    assert summary["tiles"] == [{"id": FIRST_ID, "layer": "Walls"}]
    wall, bevel, beside_bevel = [8, 8], [18, 18], [30, 30]
    points = wall, bevel, beside_bevel, [622, 18]
    assert [bool(world.query(point=point)) for point in points] == [True, True, False, True]
    world.set_tiles(id=FIRST_ID, parts=[0, 41], values=[0, 2])
    assert [bool(world.query(point=point)) for point in points] == [False, True, True, True]


def test_a_grid_larger_than_a_message_arrives_whole(start_server, tmp_path):
    server = start_server("--max-message", "16K")
    gids = [n * n % 7 for n in range(150 * 100)]
    layer = {"type": "tilelayer", "name": "Solid", "width": 150, "height": 100, "data": gids}
    sizes = {"tilewidth": 16, "tileheight": 16}
    file = tmp_path / "mine.tmj"
    file.write_text(
        json.dumps({**sizes, "layers": [layer], "tilesets": [{"firstgid": 1, **sizes}]})
    )
    summary, _ = imported(server, "mine", file, "--tiles")
    world = server.connect().world("mine")
    for row in range(100):
        values = values_of(world, summary["tiles"][0]["id"], min=[0, row], size=[150, 1])
        assert values == gids[150 * row : 150 * row + 150]
    assert world.query(point=[24, 8]) == [FIRST_ID]


def test_a_gltf_keeps_its_places_and_materials(server, world_name, client):
    world = client.world(world_name())
    summary, _ = imported(server, world.name, LEVELS / "yard.gltf")
    hit = world.raycast(origin=[0.2, 4.8, -5], dir=[0, 0, 1])
    assert (hit["id"], hit["t"]) == (FIRST_ID + 2, pytest.approx(5))
    assert summary["materials"][hit["material"]] == "grå sten"
    assert world.get(id=FIRST_ID)["shape"] == world.get(id=FIRST_ID + 2)["shape"]
    assert world.get(id=FIRST_ID)["box"][0] == pytest.approx([8, 0, 0], abs=1e-5)


def test_a_hull_has_an_interior(server, world_name, client, tmp_path):
    file = tmp_path / "yard.gltf"
    file.write_bytes((LEVELS / "yard.gltf").read_bytes().replace(b'"rock"', b'"rock-convcol"'))
    world = client.world(world_name())
    imported(server, world.name, file)
    assert world.query(point=[9.6, 0.2, 0.2]) == [FIRST_ID]


def test_an_obj_keeps_its_materials(server, world_name, client, tmp_path):
    file = tmp_path / "floor.obj"
    corners = "v 0 0 0\nv 4 0 0\nv 0 0 4\nv 4 0 4\n"
    file.write_text(corners + "usemtl ice\nf 1 2 3\nusemtl mud\nf 2 3 4\n")
    world = client.world(world_name())
    summary, _ = imported(server, world.name, file)
    hits = [world.raycast(origin=[at, 1, at], dir=DOWN) for at in (1, 3)]
    assert [summary["materials"][hit["material"]] for hit in hits] == ["ice", "mud"]
