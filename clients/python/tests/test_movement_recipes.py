"""Plays the recipes of docs/movement.md, each for hundreds of frames."""

import math
import re
import types

import pytest
from harness import ROOT

import carom
from carom.shapes import box, capsule, chain, circle

HERO = 0
FIGURES = [box((0.4, 0.9)), capsule((0, -0.5), (0, 0.5), 0.4)]


@pytest.fixture(scope="module")
def recipes():
    page = (ROOT / "docs/movement.md").read_text()
    names = {"carom": carom}
    exec("".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)), names)
    return types.SimpleNamespace(**names)


@pytest.fixture
def level(server):
    with carom.connect(server.address) as client:
        world = client.world("recipes")
        world.create()
        yield world
        world.drop()


def play(recipes, level, frames, last=None, **buttons):
    path = []
    for _ in range(frames):
        last = recipes.run_and_jump(level, HERO, last, **buttons)
        path.append(last)
    return path


@pytest.mark.parametrize("figure", FIGURES)
def test_a_runner_keeps_its_ground_and_speed_over_stairs_and_a_hill(recipes, level, figure):
    stairs = [(3 + 0.4 * i, 0.2 * (i + top)) for i in range(5) for top in (0, 1)]
    level.insert(1, chain([(-2, 0), *stairs, (8, 1), (12, 3), (14, 3), (20, 0), (60, 0)]))
    level.insert(HERO, figure, pos=(0, 0.9))
    events = []
    last = None
    for _ in range(400):
        (last,) = play(recipes, level, 1, last, stick=1)
        assert last.ground and last.velocity == [6, 0]
        tick = level.tick()
        events += [*tick.begin, *tick.end]
    assert last.pos[0] > 38 and events == [HERO, 1]


@pytest.mark.parametrize("figure", FIGURES)
def test_a_jumper_cannot_get_up_a_cliff(recipes, level, figure):
    level.insert(1, chain([(-2, 0), (2, 0), (12, 40)]))
    level.insert(HERO, figure, pos=(0, 0.9))
    path = play(recipes, level, 600, stick=1, jump=True)
    assert 1 < max(frame.pos[1] for frame in path) - 0.9 < 7**2 / (2 * 20)
    assert sum(bool(frame.ground) for frame in path) > 5


@pytest.mark.parametrize("figure", FIGURES)
def test_a_jumper_goes_up_through_a_platform_and_drops_back(recipes, level, figure):
    level.insert(1, box((9, 1)), pos=(0, -1))
    level.insert(2, box((9, 0.1)), pos=(0, 0.9), one_way=(0, 1))
    level.insert(HERO, figure, pos=(0, 0.9))
    (last,) = play(recipes, level, 1, stick=0)
    for _ in range(3):
        for buttons, ground in ({"jump": True}, 2), ({"down": True}, 1):
            (last,) = play(recipes, level, 1, last, stick=0, **buttons)
            last = play(recipes, level, 60, last, stick=0)[-1]
            assert last.ground.id == ground


def test_a_skater_slides_along_a_wall_and_rests_in_a_corner(recipes, level):
    level.insert(1, chain([(-2, -2), (30, -2), (30, 2), (-2, 2)], closed=True))
    level.insert(HERO, circle(0.5))
    velocity, speeds = (0, 0), []
    for _ in range(400):
        velocity = recipes.skate(level, HERO, velocity, (0.8, 0.6))
        speeds.append(math.hypot(*velocity))
    assert 10 < max(speeds) < recipes.THRUST / recipes.DRAG
    assert speeds[-1] == 0 and level.get(HERO)["pos"] == pytest.approx([29.5, 1.5], abs=1e-4)


def test_guards_pace_between_walls_and_each_other(recipes, level):
    level.insert(9, chain([(0, 5), (0, 0), (4, 0), (6, 0.5), (12, 0.5), (12, 5)]))
    ids, velocities = [1, 2, 3], [(2, 0), (-3, 0), (4, 0)]
    for id in ids:
        level.insert(id, FIGURES[0], pos=(3 * id, 2))
    turns = [0] * len(ids)
    for _ in range(600):
        before, velocities = velocities, recipes.patrol(level, ids, velocities)
        turns = [n + (a[0] != b[0]) for n, a, b in zip(turns, before, velocities)]
    assert [abs(x) for x, _ in velocities] == [2, 3, 4] and all(3 < n < 60 for n in turns)
    places = [x for x, _ in carom.rows(level.get_many(ids).pos)]
    assert 0 < places[0] < places[1] < places[2] < 12


@pytest.mark.parametrize("figure", FIGURES)
@pytest.mark.parametrize("keys", [{}, {"one_way": (0, 1)}])
def test_a_rider_never_loses_its_lift(recipes, level, figure, keys):
    ends = (0, 0), (3, 8)
    level.insert(1, box((2, 0.1)), **keys)
    level.insert(HERO, figure, pos=(0.5, 1))
    share, rate, last, events, heights = 0, 0.7, None, [], []
    for _ in range(500):
        share, rate = recipes.run_lift(level, 1, ends, share, rate)
        (last,) = play(recipes, level, 1, last, stick=0)
        assert last.ground.id == 1 and not last.pushed_by
        assert last.pos == pytest.approx([0.5 + 3 * share, 1 + 8 * share], abs=1e-3)
        tick = level.tick()
        events += [*tick.begin, *tick.end]
        heights.append(share)
    assert events == [HERO, 1] and heights.count(1) == 3 and heights.count(0) == 2


@pytest.mark.parametrize("figure", FIGURES)
def test_a_lift_turns_back_above_one_who_stands_under_it(recipes, level, figure):
    ends = (0, 5), (0, 0)
    level.insert(1, box((2, 0.1)), pos=ends[0])
    level.insert(2, box((9, 1)), pos=(0, -1), static=True)
    level.insert(HERO, figure, pos=(0, 0.9))
    share, rate, last, lowest = 0, 0.7, None, 5
    for _ in range(400):
        share, rate = recipes.run_lift(level, 1, ends, share, rate)
        (last,) = play(recipes, level, 1, last, stick=0)
        assert last.pos == pytest.approx([0, 0.9], abs=1e-4) and not last.pushed_by
        lowest = min(lowest, level.get(1)["pos"][1])
    assert 1.9 <= lowest < 2
