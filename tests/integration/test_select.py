"""Selecting on the wire. Random scenes are tested in the core."""

import pytest
from harness import fails
from shapes import ball, box

SQUARE = [[0, 0], [8, 0], [8, 8], [0, 8]]


def line(id, a, b, **keys):
    return {"id": id, "shape": {"type": "segment", "a": a, "b": b}, **keys}


def test_topmost_first_and_hidden_subtrees_left_out(make_world):
    world = make_world()
    world.insert_many(
        bodies=[
            ball(1, [0, 0], z=5),
            ball(2, [1, 0]),
            ball(3, [0, 0], parent=2),
            ball(4, [0, 0], visible=False),
            ball(5, [0, 0], parent=4),
            ball(6, [0, 0], layer=2),
        ]
    )
    region = {"box": [[-3, -3], [3, 3]]}
    assert world.select(region) == [1, 6, 3, 2]
    assert world.select(region, deep=False, mask=1) == [1, 2]
    assert world.select(region, root=2) == [3]
    assert world.select(region, exclude=[2]) == [1, 6]


def test_a_region_that_fits_exactly_holds_the_body(make_world):
    world = make_world()
    kite = [[0.1, 0], [7.3, 2.9], [9, 9], [1.7, 6]]
    polygon = {"id": 1, "shape": {"type": "polygon", "points": kite}}
    world.insert_many(bodies=[polygon, box(2, [20.1, 0]), ball(3, [30, 0])])
    assert world.select(lasso=kite, within=True) == [1]
    for id in 2, 3:
        low, high = world.get(id=id)["box"]
        assert world.select(box=[low, high], within=True) == [id]
        assert world.select(box=[low, [high[0] - 0.001, high[1]]], within=True) == []
        assert world.select(box=[[high[0], 0], [high[0] + 1, 0]]) == [id]


def test_a_lasso_with_a_hole_or_a_slit(make_world):
    world = make_world()
    world.insert(id=1, shape={"type": "polygon", "points": SQUARE})
    outer = [[-1, 4], [-1, -1], [9, -1], [9, 9], [-1, 9], [-1, 4]]
    slit = outer + [[3, 4]]
    keyhole = slit + [[5, 3], [5, 5], [3, 4]]
    assert world.select(lasso=slit, within=True) == [1]
    assert world.select(lasso=keyhole, within=True) == []
    world.update(id=1, filled=False)
    assert world.select(lasso=keyhole, within=True) == [1]
    assert world.select(box=[[1, 1], [7, 7]]) == []
    assert world.hittest(point=[4, 4]) is None
    assert world.query(point=[4, 4]) == [1]


@pytest.mark.parametrize("undo", ["remove", "narrow", "shrink", "disable", "clear"])
def test_a_wide_stroke_costs_nothing_once_it_is_gone(start_server, undo):
    with start_server("--max-work", "20000").connect() as client:
        world = client.create("board")
        lines = [line(i, [0, 10 * i], [5, 10 * i], stroke_width=2) for i in range(3000)]
        wide = [{"id": 5000}, line(5001, [-9, 0], [-8, 0], stroke_width=1e5, parent=5000)]
        world.insert_many(bodies=lines + wide)
        with fails("too_large"):
            world.hittest(point=[2, 500.5])
        {
            "remove": lambda: world.remove(id=5000),
            "narrow": lambda: world.update(id=5001, stroke_width=1),
            "shrink": lambda: world.update(id=5000, scale=1e-5),
            "disable": lambda: world.update(id=5000, enabled=False),
            "clear": lambda: (world.clear(), world.insert_many(bodies=lines)),
        }[undo]()
        assert world.hittest(point=[2, 500.5])["id"] == 50
        assert world.select(box=[[2, 500.5], [3, 509.5]]) == [51, 50]


def test_what_is_refused(make_world):
    world = make_world()
    for args, words in (
        ({}, "exactly one of box and lasso"),
        ({"box": SQUARE[::2], "lasso": SQUARE}, "exactly one of box and lasso"),
        ({"lasso": []}, "lasso must have 3"),
        ({"lasso": SQUARE[:2]}, "lasso must have 3"),
        ({"box": SQUARE[::2], "at": 1}, "at"),
    ):
        with fails("bad_args", words):
            world.select(args)
    with fails("bad_args", "2D"):
        make_world(dims=3).select(box=[[0, 0, 0], [1, 1, 1]])


def test_tiles_are_selected_by_their_cells(make_world):
    world = make_world()
    cells = [1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0]
    world.insert(id=1, shape={"type": "tiles", "size": [6, 2], "cell": [1, 1], "cells": cells})
    seam = {"box": [[0.75, 0.75], [1.25, 1.25]]}
    assert world.select(seam) == [1]
    assert world.select(box=[[2.25, 0], [3.75, 2]]) == []
    assert world.select(box=[[0, 0], [5, 2]], within=True) == [1]
    assert world.select(box=[[0, 0], [3, 2]], within=True) == []
    world.update(id=1, filled=False)
    assert world.select(seam) == []
