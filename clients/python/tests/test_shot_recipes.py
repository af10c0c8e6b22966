"""Plays the recipes of docs/shots.md, each for hundreds of frames."""

import math
import random
import re
import types

import pytest
from harness import ROOT

import carom
from carom.shapes import box

FLOOR, SHOOTER, TARGET = 1, 100, 200
WALK = {"up": (0, 1, 0), "dt": 1 / 60}


@pytest.fixture(scope="module")
def recipes():
    page = (ROOT / "docs/shots.md").read_text()
    names = {}
    exec("".join(re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)), names)
    return types.SimpleNamespace(**names)


@pytest.fixture
def level(server, recipes):
    with carom.connect(server.address) as client:
        world = client.world("shots")
        world.create(dims=3, history=16)
        world.insert(FLOOR, box((50, 1, 50)), pos=(0, -1, 0), static=True)
        recipes.spawn(world, SHOOTER, (0, 0, 0))
        yield world
        world.drop()


def test_a_lagging_shooter_hits_the_head_that_it_saw(recipes, level):
    recipes.spawn(level, TARGET, (20, 0, -15))
    seen = {}
    for frame in range(300):
        own = level.slide(SHOOTER, velocity=(0, -1, math.sin(frame / 20)), **WALK).pos
        target = level.slide(TARGET, velocity=(0, -1, 6), **WALK).pos
        tick = level.tick()
        assert {*tick.begin} <= {FLOOR, SHOOTER, TARGET} and not tick.end
        seen[tick.tick] = target
        if tick.tick > 10:
            aim = [a - b for a, b in zip(seen[tick.tick - 10], own)]
            assert recipes.shoot(level, SHOOTER, aim, tick.tick - 10).id == TARGET + 1
            assert recipes.shoot(level, SHOOTER, aim, tick.tick) is None


def test_hitboxes_block_a_slide_only_with_the_default_mask(recipes, level):
    recipes.spawn(level, TARGET, (3, 0, 2))
    level.move(TARGET + 2, pos=(0, 1, -2))
    assert len(level.slide(SHOOTER, (6, 0, 0), apply=False).hits) == 0
    level.update(TARGET + 2, layer=1, mask=-1)
    assert level.slide(SHOOTER, (6, 0, 0), apply=False).hits[0].id == TARGET + 2


def test_a_bullet_goes_as_deep_as_its_power(recipes, level):
    rng = random.Random(1)
    for id, x in (2, 5), (3, 5.5), (4, 9):
        level.insert(id, box((0.25, 9, 40)), pos=(x, 0, 0))
    for _ in range(300):
        angle, power = rng.uniform(-1, 1), rng.uniform(0, 2.5)
        walls = int(power * math.cos(angle) / 0.5) + 1
        aim = math.cos(angle), 0, math.sin(angle)
        assert recipes.pierce(level, SHOOTER, aim, power) == [2, 3, 4][:walls]


def test_grenades_stay_in_a_thin_room_and_come_down(recipes, level):
    rng, grenades, met = random.Random(2), {}, set()
    for i in range(5):
        axis = (0, 2, 0, 2, 1)[i]
        half = [0.01 if a == axis else 9 for a in range(3)]
        level.insert(2 + i, box(half), pos=[(-5 if i < 2 else 5) * (a == axis) for a in range(3)])
    for id in range(300, 330):
        velocity = [rng.uniform(-300, 300) for _ in range(3)]
        recipes.throw(level, grenades, id, SHOOTER, (0, 1.65, 0), velocity)
    for _ in range(600):
        met |= {body for _, body in recipes.fly(level, grenades)}
        level.tick()
    assert met == {FLOOR, 2, 3, 4, 5, 6}
    for id in grenades:
        x, y, z = level.get(id)["pos"]
        assert max(abs(x), abs(z)) < 4.9 and y == pytest.approx(0.1, abs=0.02)


def test_a_grenade_rolls_down_a_slope_and_comes_to_rest(recipes, level):
    level.insert(2, box((5, 1, 5)), pos=(20, 0, 0), rotation=(0, 0, 0.2, 1), static=True)
    grenades = {}
    recipes.throw(level, grenades, 300, SHOOTER, (23, 2.6, 0), (0, 0, 0))
    for _ in range(600):
        recipes.fly(level, grenades)
        assert math.hypot(*grenades[300][1]) ** 2 < 2 * recipes.GRAVITY * 2.6
    assert level.get(300)["pos"][1] == pytest.approx(0.1, abs=0.01)
    assert math.hypot(*grenades[300][1]) < 0.5


def test_a_croucher_stands_only_once_out_of_a_tunnel(recipes, level):
    level.insert(2, box((2, 1, 9)), pos=(5, 2.2, 0))
    level.insert(3, box((50, 9, 1)), pos=(0, 0, 1.4))
    crouching = False
    for _ in range(400):
        x = level.slide(SHOOTER, velocity=(2, -1, 1), **WALK).pos[0]
        crouching = recipes.set_crouch(level, SHOOTER, crouching, 1 < x < 4)
        if abs(x - 7.35) > 0.15:
            assert crouching == (1 < x < 7.35)
        level.tick()
    assert x > 13 and level.get(SHOOTER + 1)["pos"][1] == pytest.approx(1.65)


def test_an_enemy_is_sent_before_it_comes_round_a_corner(recipes, level):
    level.insert(2, box((1, 3, 10)), pos=(10, 3, 0), static=True)
    recipes.spawn(level, TARGET, (20, 0, 0))
    sent, in_view = [], []
    for _ in range(300):
        level.slide(TARGET, velocity=(0, -1, 6), **WALK)
        sent.append(recipes.enemies_to_send(level, [SHOOTER, TARGET])[SHOOTER] == [TARGET])
        in_view.append(recipes.enemies_to_send(level, [SHOOTER], latency=0)[SHOOTER] == [TARGET])
    assert sent == sorted(sent) and sent.index(True) > 150
    assert 6 <= in_view.index(True) - sent.index(True) <= 12


def test_a_turning_guard_notices_only_what_it_faces(recipes, level):
    recipes.spawn(level, TARGET, (10, 0, 0))
    for frame in range(360):
        angle = math.radians(frame - 180)
        noticed = recipes.noticed_by(level, SHOOTER, (math.cos(angle), 0, math.sin(angle)))
        if abs(abs(angle) - 0.78) > 0.04:
            assert noticed == [TARGET] * (abs(angle) < 0.78)


def test_a_blast_hurts_less_behind_cover(recipes, level):
    level.insert(2, box((0.1, 3, 2)), pos=(2, 3, 2), static=True)
    level.insert(3, pos=(4, 0, 0))
    damage = []
    for frame in range(200):
        level.move(SHOOTER, pos=(0, 0, (frame - 100) / 100))
        damage.append(recipes.blast(level, 3).get(SHOOTER, 0))
    assert damage[0] == 100 and 40 < damage[100] < 60 and damage[-1] == 0
