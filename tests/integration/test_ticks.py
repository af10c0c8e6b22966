"""Ticks, their events, and questions about past ones."""

import random

import pytest
from harness import f32, fails, from_pairs, u32
from shapes import ball, box

QUIET = {"begin": b"", "end": b"", "crossed": b"", "crossed_t": b"", "expired": b""}


def test_a_contact_begins_lasts_through_its_margin_and_ends(world):
    assert world.touching() == {"tick": 0, "pairs": b""}
    world.insert_many(bodies=[ball(1, [0, 0], margin=1), ball(2, [2, 0]), ball(3, [50, 0])])
    assert world.tick() == QUIET | {"tick": 1, "begin": u32([1, 2])}
    world.move(id=2, pos=[3, 0])
    assert world.tick() == QUIET | {"tick": 2}
    assert world.touching() == world.touching(id=2) == {"tick": 2, "pairs": u32([1, 2])}
    assert world.touching(id=3)["pairs"] == b""
    world.move(id=2, pos=[3.5, 0])
    assert world.tick() == QUIET | {"tick": 3, "end": u32([1, 2])}


def test_a_new_body_with_an_old_id_starts_its_contacts_again(world):
    world.insert_many(bodies=[ball(1, [0, 0]), ball(2, [1, 0])])
    world.tick()
    world.insert(ball(2, [1, 0]), replace=True)
    assert world.tick() == QUIET | {"tick": 2}
    world.remove(id=2)
    world.insert(ball(2, [1, 0], ttl=2))
    assert world.tick() == QUIET | {"tick": 3, "begin": u32([1, 2]), "end": u32([1, 2])}
    assert world.tick() == QUIET | {"tick": 4, "end": u32([1, 2]), "expired": u32([2])}


@pytest.mark.parametrize("method", ["move", "update", "move_many"])
@pytest.mark.parametrize("teleport", [False, True])
def test_a_teleport_is_neither_swept_nor_blended(make_world, method, teleport):
    world = make_world(history=2)
    world.insert_many(bodies=[box(1, [0, 0], fast=True), box(2, [7, 0], sensor=True)])
    world.tick()
    body = {"ids": [1]} if method == "move_many" else {"id": 1}
    world.call(method, body, pos=[20, 0], teleport=teleport)
    crossing = {} if teleport else {"crossed": u32([1, 2]), "crossed_t": f32([0.25])}
    assert world.tick() == QUIET | {"tick": 2} | crossing
    assert world.get(id=1, at=1.5)["pos"] == [0 if teleport else 10, 0]


@pytest.mark.parametrize("dims", [2, 3])
def test_events_add_up_and_past_ticks_answer_as_they_did(make_world, dims):
    rng = random.Random(dims)
    world = make_world(dims=dims, history=8)
    ids = list(range(40))
    world.insert_many(bodies=[rng.choice([ball, box])(id, [0] * dims) for id in ids])
    middle = [5] * dims
    questions = {
        "get": {"id": 7},
        "get_many": {"ids": ids},
        "query": {"box": [[0] * dims, middle], "sort": True},
        "raycast": {"origin": [-9] * dims, "dir": middle, "mode": "all"},
        "raycast_many": {"origins": [-9] * dims, "dirs": middle},
        "nearest": {"point": middle, "k": 5},
        "sweep": {"point": [-9] * dims, "delta": [30] * dims},
        "overlaps": {"shape": {"type": "circle", "radius": 3}, "pos": middle},
    }

    def ask(**at):
        answers = [world.call(method, args, **at) for method, args in questions.items()]
        return answers, world.query_many(circles=[*middle, 3], **at)["counts"]

    contacts, ticks, answers = set(), [], {}
    for number in range(1, 13):
        world.move_many(ids=ids, pos=[rng.uniform(0, 10) for _ in range(dims * len(ids))])
        ticks.append(world.tick())
        contacts -= set(from_pairs(ticks[-1]["end"]))
        contacts |= set(from_pairs(ticks[-1]["begin"]))
        assert contacts and sorted(contacts) == from_pairs(world.pairs())
        answers[number] = ask()

    world.remove_many(ids=ids)
    for number in range(5, 13):
        assert ask(at=number) == answers[number]
        assert world.events(since=number - 1) == ticks[number - 1 :]
    assert ask(at=0, clamp=True) == answers[5]
    assert ask(at=99, clamp=True) == answers[12]
    assert world.events(since=12) == []
    with fails("expired", "since"):
        world.events(since=3)
    with fails("expired", "at"):
        ask(at=4.5)
    with fails("bad_args", "at"):
        ask(at=12.5)


def draw_masked_question(rng):
    place, way = ([rng.uniform(-10, 10) for _ in range(2)] for _ in range(2))
    sight = rng.choice([1, 2, 4])
    method, args = rng.choice(
        [
            ("query", {"box": [[-8, -8], [8, 8]], "sort": True}),
            ("query_many", {"circles": [*place, 0.001]}),
            ("overlaps", {"shape": {"type": "circle", "radius": 6}, "pos": place}),
            ("raycast", {"origin": place, "dir": way, "mode": "all"}),
            ("raycast_many", {"origins": place, "dirs": way}),
            ("sweep", {"point": place, "delta": way}),
            ("sweep_many", {"ids": [1], "deltas": way}),
            ("nearest", {"point": place, "k": 9, "sight": sight}),
            ("visible", {"eyes": [0], "sight": sight}),
        ]
    )
    return method, args | {"mask": rng.choice([1, 2, 4, 5, 0xFFFFFFFF])}


def test_a_past_tick_answers_for_any_layers_in_any_order(make_world):
    rng = random.Random(3)
    world = make_world(history=4)
    ids = list(range(2, 40))
    world.insert_many(bodies=[ball(id, [0, 0]) for id in (0, 1, *ids)])
    asked = []
    for tick in range(1, 60):
        moved = rng.sample(ids, 25)
        world.move_many(ids=moved, pos=[rng.uniform(-10, 10) for _ in moved * 2])
        for id in rng.sample(ids, 5):
            world.update(id=id, layer=rng.choice([0, 1, 2, 4, 6]))
        world.tick()
        for method, args in (draw_masked_question(rng) for _ in range(6)):
            answer = getattr(world, method)(**args)
            asked.append((method, args | {"at": tick}, answer))
        for method, args, answer in rng.choices(asked[-24:], k=6):
            again = getattr(world, method)(**args)
            if method == "query_many":  # whose ids come in any order
                again, answer = again["counts"], answer["counts"]
            assert again == answer, (method, args)


def test_a_tick_past_the_pair_limit_overflows(start_server):
    world = start_server("--max-pairs", 2).connect().create("crowd")
    world.insert_many(bodies=[ball(id, [0, 0], ttl=id + 1) for id in range(4)])
    assert world.tick() == QUIET | {"tick": 1, "expired": u32([0]), "overflow": True}
    assert world.tick() == QUIET | {"tick": 2, "expired": u32([1]), "begin": u32([2, 3])}
