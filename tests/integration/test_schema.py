"""docs/schema.json tells the truth: results have the types that it gives, and defaults are real."""

import json
import struct

import pytest
from harness import ROOT

SCHEMA = json.loads((ROOT / "docs/schema.json").read_text())
METHODS = {method["name"]: method for method in SCHEMA["methods"]}
RECORDS = {record["name"]: record for record in SCHEMA["records"]}
SHAPES = {shape["name"]: shape for shape in SCHEMA["shapes"]}


def is_numbers(value, count, kind=float):
    return isinstance(value, list) and [type(item) for item in value] == [kind] * count


def check_map(value, keys, dims, path):
    keys = {k["name"]: k for k in keys if k.get("dims", dims) == dims and k.get("only") != "sent"}
    assert value.keys() <= keys.keys(), path
    for name, key in keys.items():
        if name in value or not key.get("sometimes"):
            check(value[name], key, dims, f"{path}.{name}")


def check(value, spec, dims, path):
    kind = spec["type"]
    if spec.get("array"):
        assert isinstance(value, list), path
        for item in value:
            check(item, {**spec, "array": False}, dims, path + "[]")
    elif kind == "record":
        check_map(value, RECORDS[spec["record"]]["keys"], dims, path)
    elif kind == "shape":
        keys = [{"name": "type", "type": "string"}, *SHAPES[value["type"]]["keys"]]
        check_map(value, keys, dims, path)
    elif kind.endswith("_column"):
        width = {"pair": 2, "vec": dims, "quat": 4}.get(spec["element"], 1)
        assert isinstance(value, bytes) and len(value) % (4 * width) == 0, path
    elif kind == "rings":
        check(value, {"type": "points", "array": True}, dims, path)
    elif kind in ("box", "points"):
        assert all(is_numbers(point, dims) for point in value), path
    elif kind in ("vec", "vec2", "quat") or (kind == "scale" and isinstance(value, list)):
        assert is_numbers(value, {"vec2": 2, "quat": 4}.get(kind, dims)), path
    elif kind in ("uvec", "uvec2"):
        assert is_numbers(value, dims if kind == "uvec" else 2, int), path
    elif kind == "choice":
        assert value in spec["choices"], path
    elif kind != "any":
        plain = {"bool": bool, "string": str, "bytes": bytes}
        plain |= dict.fromkeys(["real", "double", "scale"], float)
        plain |= dict.fromkeys(["id", "u32", "bits", "integer"], int)
        assert type(value) is plain[kind], path


def check_result(method, args, result, dims):
    modes = [mode for mode in method.get("modes", ()) if args.get(mode["key"]) == mode["value"]]
    spec = (modes or [method])[0]["result"]
    if result is not None or not spec.get("sometimes"):
        check(result, spec, dims, method["name"])


def scene(dims):
    """Calls that give every method of a batch something to report."""

    def vec(x, y):
        return [x, y, 0][:dims]

    ball = {"type": "circle", "radius": 1}
    outline = {"type": "chain", "points": [[0, 0], [1, 0], [1, 1]], "closed": True}
    mesh = {"type": "mesh", "vertices": [[0, -9, -9], [0, 9, -9], [0, 0, 9]], "indices": [0, 1, 2]}
    framed = {"type": "polygon", "points": outline["points"], "holes": [outline["points"]]}
    hull = {"type": "hull", "points": mesh["vertices"]}
    palette = [{"shape": ball, "one_way": vec(0, 1)}, {}]
    grid = {"type": "tiles", "size": [2] * dims, "cell": [2] * dims, "palette": palette}
    floor = {"id": 3, "shape": {"type": "box", "half": [9, 1, 9][:dims]}, "pos": vec(0, -3)}
    rare = {"id": 4, "parent": 3, "ttl": 9, "one_way": vec(0, 1), "data": {"a": b"1"}}
    ray = {"origin": vec(40, 0), "dir": vec(-1, 0)}
    return [
        ("insert", {"id": 1, "shape": ball}),
        ("insert_many", {"bodies": [{"id": 2, "shape": ball, "pos": vec(1, 0)}, floor, rare]}),
        ("insert", {"id": 5, "shape": outline if dims == 2 else mesh, "pos": vec(30, 0)}),
        ("insert", {"id": 6, "shape": framed if dims == 2 else hull, "pos": vec(0, 70)}),
        ("insert", {"id": 70, "shape": grid, "pos": vec(0, -70)}),
        ("set_tiles", {"id": 70, "parts": [1], "values": [2]}),
        ("get_tiles", {"id": 70}),
        ("move", {"id": 1, "pos": vec(0, 0)}),
        ("move_many", {"ids": [1], "pos": [vec(0, 0)]}),
        ("update", {"id": 1, "margin": 1}),
        ("get", {"id": 4}),
        ("get_many", {"ids": [1, 2]}),
        ("list", {}),
        ("stats", {}),
        ("query", {"point": vec(0, 0)}),
        ("query_many", {"circles": [*vec(0, 0), 2]}),
        ("nearest", {"point": vec(5, 5), "max_distance": float("inf")}),
        ("raycast", ray),
        ("raycast", {**ray, "mode": "all", "max_t": 1e30}),
        ("raycast_many", {"origins": [ray["origin"]], "dirs": [ray["dir"]]}),
        ("raycast_many", {"origins": [ray["origin"]], "dirs": [ray["dir"]], "detail": True}),
        *[("query_parts", {"of": 5, "point": vec(30, 0)})] * (dims == 3),
        ("sweep", {"point": vec(0, 9), "delta": vec(0, -9)}),
        ("raycast", {"from": 1, "dir": vec(0, -1), "mode": "surfaces", "limit": 2}),
        ("sweep_many", {"ids": [1], "deltas": [vec(0, -9)], "detail": True}),
        ("overlaps", {"id": 1}),
        *[("hittest", {"point": [30, 0], "vertices": True, "all": all}) for all in (False, True)],
        *[("select", {"box": [[29, -1], [32, 2]]})] * (dims == 2),
        ("visible", {"eyes": [1], "sight": 2, "exposure": True}),
        ("pairs", {}),
        ("contacts", {}),
        ("tick", {}),
        ("touching", {}),
        ("events", {"since": 0}),
        ("remove", {"id": 2}),
        ("slide", {"id": 1, "delta": vec(0, -5), "up": vec(0, 1), "apply": False}),
        ("slide", {"id": 1, "pos": vec(0, 0), "velocity": vec(0, -5), "dt": 1, "apply": False}),
        (
            "slide_many",
            {"ids": [1], "velocities": [vec(0, -5)], "dt": 1, "detail": True, "apply": False},
        ),
        ("slide_many", {"ids": [1], "deltas": [vec(0, -5)], "up": vec(0, 1)}),
        ("push", {"id": 1, "pos": vec(0, 1), "up": vec(0, 1)}),
        ("remove_many", {"ids": [3]}),
        ("dump", {}),
        ("dump_chunk", {}),
        ("clear", {}),
    ]


@pytest.mark.parametrize("dims", [2, 3])
def test_results_have_their_types(make_world, dims):
    world = make_world(dims=dims, history=4)
    for name, args in scene(dims):
        if name != "hittest" or dims == 2:
            result = world.call(name, args)
            assert result, name
            check_result(METHODS[name], args, result, dims)


def test_reports_have_their_types(client):
    for name in ("ping", "hello", "worlds", "info", "nodes"):
        check_result(METHODS[name], {}, client.call(name), 2)


@pytest.mark.parametrize("dims", [2, 3])
def test_giving_the_defaults_changes_no_answer(make_world, dims):
    plain, spelled = (make_world(dims=dims, history=4) for _ in range(2))
    for name, args in scene(dims):
        if name != "stats" and (name != "hittest" or dims == 2):
            keys = [
                k for k in METHODS[name]["keys"] if "default" in k and k.get("dims", dims) == dims
            ]
            defaults = {key["name"]: key["default"] for key in keys}
            assert spelled.call(name, defaults | args) == plain.call(name, args), name


def test_a_column_of_vecs_may_be_an_array_of_them(world):
    world.insert_many(bodies=[{"id": 1}, {"id": 2}])
    world.move_many(ids=[1, 2], pos=[[1, 2], [3, 4]])
    assert world.get_many(ids=[1, 2])["pos"] == struct.pack("<4f", 1, 2, 3, 4)
