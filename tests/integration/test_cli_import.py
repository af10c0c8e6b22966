"""carom-cli import, from the file to the answers of a world."""

import json

import pytest
from cli import Terminal, call, imported, refusal
from harness import DEADLINE, ROOT, fails

LEVEL = ROOT / "docs/examples/level.tmx"
LEVELS = ROOT / "tests/fixtures/levels"
FIRST_ID = 1_000_000_000


@pytest.fixture
def absent(client, world_name):
    return client.world(world_name())


def write_map(path, layers, **keys):
    header = {"type": "map", "orientation": "orthogonal", "tilewidth": 16, "tileheight": 16}
    path.write_text(json.dumps({**header, "layers": layers, **keys}))
    return path


def crates(name, count, y=0):
    objects = [{"x": 10 * n, "y": y, "width": 4, "height": 4} for n in range(count)]
    return {"type": "objectgroup", "name": name, "objects": objects}


def write_floor(path, size):
    """Quads of one unit in the plane y = 0."""
    lines = [f"v {x} 0 {z}" for z in range(size + 1) for x in range(size + 1)]
    corners = [z * (size + 1) + x + 1 for z in range(size) for x in range(size)]
    lines += [f"f {n} {n + 1} {n + size + 2} {n + size + 1}" for n in corners]
    path.write_text("\n".join(lines))
    return path


def floor_is_at(world, x, z):
    return world.raycast(origin=[x, 5, z], dir=[0, -1, 0]) is not None


def test_a_map_becomes_static_bodies(server, absent):
    summary = call(server, "import", absent.name, LEVEL)
    bodies = absent.list()
    assert [body["id"] for body in bodies] == list(range(FIRST_ID, summary["last_id"] + 1))
    assert all(body["static"] for body in bodies)
    wall, fountain, bevel, mirrored_bevel, rock = [8, 8], [320, 240], [18, 18], [622, 18], [80, 64]
    for point in (wall, fountain, bevel, mirrored_bevel, rock):
        assert absent.query(point=point), point
    for point in ([30, 30], [610, 30], [295, 215], [320, 112]):
        assert not absent.query(point=point), point


def test_options_choose_layers_scale_ids_and_bits(server, world, tmp_path):
    file = write_map(tmp_path / "a map.tmj", [crates("Walls", 2), crates("Water", 1, y=100)])
    options = ["--solid", "Water", "--scale", 0.5, "--first-id", 7, "--layer", "0x10"]
    _, said = imported(server, world.name, file, *options)
    assert said == 'carom-cli: left out objects in layer "Walls": 2\n'
    [body] = world.list()
    assert (body["id"], body["layer"], body["box"]) == (7, 16, [[0, 50], [2, 52]])


def test_a_tileset_is_found_beside_its_map(server, absent, tmp_path):
    layer = {"type": "tilelayer", "name": "Ground", "width": 3, "height": 1, "data": [1, 2, 2]}
    file = write_map(tmp_path / "map.tmj", [layer], tilesets=[{"firstgid": 1, "source": "set.tsx"}])
    assert "set.tsx" in refusal(server, "import", absent.name, file)
    tile = '<tile id="1"><properties><property name="Solid" value="true"/></properties></tile>'
    tileset = f'<tileset tilewidth="16" tileheight="16">{tile}</tileset>'
    (tmp_path / "set.tsx").write_text(tileset, encoding="utf-8-sig")
    call(server, "import", absent.name, file)
    assert [body["box"] for body in absent.list()] == [[[16, 0], [48, 16]]]


def test_a_world_file_finds_its_maps_and_their_project(server, absent):
    rule = 'class:spawn={"layer": 4}'
    imported(server, absent.name, LEVELS / "rooms/town.world", "--rule", rule, "--offset", "100,-5")
    wall, spawn, post = absent.list()
    assert wall["box"] == [[0, 0], [16, 4]] and post["box"] == [[229, -37], [231, -35]]
    assert wall["data"] == {
        "name": "Södra muren",
        "class": "Wall",
        "layer": "Things",
        "properties": {"solid": True, "drops": {"coins": 2, "luck": 0.5}, "sign": "Keep\nout"},
    }
    assert (spawn["pos"], spawn["layer"], "shape" in spawn) == ([8, 8], 4, False)


def test_one_level_of_an_ldtk_project(server, absent):
    call(server, "import", absent.name, LEVELS / "cave.ldtk", "--level", "Depths")
    assert [body["box"] for body in absent.list()] == [[[33, 2], [41, 10]]]


def test_an_fbx_comes_in_metres(server, absent):
    call(server, "import", absent.name, LEVELS / "ramp.fbx")
    hit = absent.raycast(origin=[11.5, 10, -3], dir=[0, -1, 0])
    assert hit["t"] == pytest.approx(5.5, abs=1e-4)


def test_a_file_that_may_crash_assimp_is_an_error(server, absent, tmp_path):
    """One node is its own child."""
    file = tmp_path / "loop.fbx"
    file.write_text((LEVELS / "ramp.fbx").read_text().replace('"OO",3,2', '"OO",2,2'))
    assert "loop.fbx" in refusal(server, "import", absent.name, file)


@pytest.mark.parametrize(
    "options, status, words",
    [
        (["--rule", "name:crate"], 2, "--rule 'name:crate': it must end with"),
        (["--rule", 'name:crate={"bounce": 1}'], 1, "bounce"),
        (["--offset", "1"], 2, "--offset must be X,Y"),
        (["--offset", "1,2,3"], 1, "the level is 2D"),
    ],
)
def test_a_bad_option_makes_no_world(server, absent, options, status, words):
    assert words in refusal(server, "import", absent.name, LEVEL, *options, status=status)
    with fails("unknown_world"):
        absent.stats()


def test_a_refused_file_makes_no_world(server, absent, tmp_path):
    def refused(file):
        return refusal(server, "import", absent.name, file)

    assert '"Walls"' in refused(write_map(tmp_path / "open.json", [crates("Walls", 1)]))
    assert "round" in refused(write_map(tmp_path / "odd.json", [], orientation="round"))
    assert "missing.tmx" in refused(tmp_path / "missing.tmx")
    (tmp_path / "hall.obj").write_text("v 0 0 0\nv 1,5 0 0\n")
    assert 'hall.obj:2: a vertex needs three numbers, got "1,5"' in refused(tmp_path / "hall.obj")
    with fails("unknown_world"):
        absent.stats()


def test_an_id_in_use_or_the_wrong_dims_change_nothing(server, world, tmp_path):
    world.insert(id=FIRST_ID + 5)
    before = world.dump()
    assert str(FIRST_ID + 5) in refusal(server, "import", world.name, LEVEL)
    assert "is 2D" in refusal(server, "import", world.name, write_floor(tmp_path / "a.obj", 1))
    assert world.dump() == before


def test_a_concave_face_keeps_its_notch(server, absent, tmp_path):
    ell = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]
    lines = [f"v {x} 0 {z}" for x, z in ell] + ["vn 0 1 0", "f -4//1 -3//1 -2//1 -1//1 1//1 2//1"]
    file = tmp_path / "ELL.OBJ"
    file.write_bytes("\r\n".join(lines).encode())
    assert call(server, "import", absent.name, file)["triangles"] == 4
    assert floor_is_at(absent, 0.5, 1.5) and floor_is_at(absent, 1.5, 0.5)
    assert not floor_is_at(absent, 1.4, 1.4)


def test_a_map_larger_than_a_message_is_still_all_or_nothing(start_server, tmp_path):
    server = start_server("--max-message", "16K")
    world = server.connect().create("large")
    file = write_map(tmp_path / "large.tmj", [crates("Collision", 2000)])
    world.insert(id=FIRST_ID + 1990)
    assert str(FIRST_ID + 1990) in refusal(server, "import", "large", file)
    assert world.remove(id=FIRST_ID + 1990) == 1
    assert world.stats()["bodies"] == 0
    summary = call(server, "import", "large", file)
    assert world.query(point=[19992, 2]) == [FIRST_ID + 1999]
    assert world.remove(id=summary["parent"]) == 2001


def test_a_mesh_larger_than_a_message_is_cut_without_gaps(start_server, tmp_path):
    server = start_server("--max-message", "16K")
    summary = call(server, "import", "floor", write_floor(tmp_path / "floor.obj", 40))
    assert summary["triangles"] == 3200 and summary["bodies"] > 3
    world = server.connect().world("floor")
    assert all(floor_is_at(world, x + 0.3, z + 0.6) for x in range(0, 40, 3) for z in range(40))


def test_a_large_file_shows_progress_on_a_terminal_only(server, world_name, tmp_path):
    file = write_floor(tmp_path / "padded.obj", 1)
    file.write_text(("#" * 63 + "\n") * 70_000 + file.read_text())
    call(server, "import", world_name(), file)
    with Terminal(server, "import", world_name(), file) as terminal:
        assert "Reading [###" in terminal.expect('"triangles": 2')
        assert terminal.process.wait(DEADLINE) == 0
