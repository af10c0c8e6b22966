"""Batches, and what happens to a write whose result does not fit its reply."""

import pytest
from harness import Server, fails
from shapes import ball, box

MAX_MESSAGE = 8192


def codes(results):
    return [error and error["code"] for error, _ in results]


def test_ops_run_in_order(world):
    ops = [["insert", ball(1, [0, 0])], ["move", {"id": 1, "pos": [5, 0]}]]
    ops += [["query", {"point": [5, 0]}], ["pairs"], ["pairs", None], ["pairs", []], ["stats", {}]]
    *results, stats = world.batch(ops=ops)
    assert results == [[None, 1], [None, 1], [None, [1]], *[[None, b""]] * 3]
    assert stats[1]["bodies"] == 1
    assert world.batch(ops=[]) == []


@pytest.mark.parametrize(
    "op, code, word",
    [
        (["get", {"id": 9}], "unknown_id", "get: "),
        (["insert_many", {"bodies": [{"id": 5}, {"id": [[], {}]}]}], "bad_args", "bodies[1]"),
        (["get", 7], "bad_args", "map"),
        (["jump", {}], "unknown_method", "jump"),
        *[([name, {}], "bad_args", name) for name in ("drop", "clear", "batch", "dump", "ping")],
        *[(op, "bad_args", "ops[1]") for op in (7, [], [7, {}], ["tick", {}, {}], {"tick": {}})],
    ],
)
def test_a_bad_op_fails_alone(world, op, code, word):
    results = world.batch(ops=[["insert", {"id": 1}], op, ["insert", {"id": 2}]])
    assert codes(results) == [None, code, None]
    assert word in results[1][0]["message"] and results[1][1] is None
    assert [body["id"] for body in world.list()] == [1, 2]


@pytest.mark.parametrize("count", [3, 16, 65536])
def test_stop_on_error_ends_the_result(world, count):
    ops = [["tick"], ["remove", {"id": 1}]] + [["tick"]] * (count - 2)
    assert codes(world.batch(ops=ops, stop_on_error=True)) == [None, "unknown_id"]
    assert world.stats()["tick"] == 1


def test_if_tick_makes_a_retry_safe(world):
    frame = {"if_tick": 0, "ops": [["tick"]]}
    assert codes(world.batch(frame)) == [None]
    with fails("conflict", "batch: if_tick"):
        world.batch(frame)
    assert world.stats()["tick"] == 1


@pytest.fixture(scope="module")
def small_server():
    with Server("--max-message", MAX_MESSAGE) as server:
        yield server


@pytest.fixture
def cramped(small_server):
    world = small_server.connect().create("cramped")
    yield world
    world.drop()


def test_every_op_is_answered_as_the_reply_fills(cramped):
    cramped.insert(id=0)
    for padding in range(100, 1000, 37):
        cramped.update(id=0, data="x" * padding)
        ops = [op for id in range(1, 41) for op in (["get", {"id": 0}], ["insert", {"id": id}])]
        outcomes = codes(cramped.batch(ops=ops))
        assert len(outcomes) == len(ops) and set(outcomes) == {None, "too_large"}
        inserted = [id for id, code in enumerate(outcomes[1::2], 1) if code is None]
        assert cramped.remove_many(ids=inserted) == len(inserted)
        assert cramped.stats()["bodies"] == 1


def test_a_result_that_is_too_large_leaves_room_for_the_next(cramped):
    cramped.insert_many(bodies=[{"id": id} for id in range(100)])
    results = cramped.batch(ops=[["list"], ["remove", {"id": 1}], ["get", {"id": 2}]])
    assert codes(results) == ["too_large", None, None]


def test_too_many_ops_to_answer_run_nothing(cramped):
    with fails("too_large", "ops"):
        cramped.batch(ops=[["tick"]] * 1000)
    assert cramped.stats()["tick"] == 0


def test_a_tick_that_does_not_fit_does_not_close(cramped):
    cramped.insert_many(bodies=[ball(id, [0, 0], ttl=id + 1) for id in range(60)])
    before = cramped.dump()
    with fails("too_large"):
        cramped.tick()
    assert codes(cramped.batch(ops=[["tick"], ["stats"]])) == ["too_large", None]
    assert cramped.dump() == before


def test_a_slide_that_does_not_fit_moves_nothing(cramped):
    cramped.insert(box(1, [0, 0]))
    with fails("too_large"):
        cramped.slide_many(ids=[1] * 1000, deltas=[1, 0] * 1000)
    assert cramped.get(id=1)["pos"] == [0, 0]


@pytest.fixture
def thrifty(start_server):
    return start_server("--max-message", MAX_MESSAGE, "--max-work", 20000).connect().create("w")


def test_results_that_are_thrown_away_use_up_the_work(thrifty):
    thrifty.insert(id=1, shape={"type": "chain", "points": [[n % 9, n % 7] for n in range(2000)]})
    *gets, tick = thrifty.batch(ops=[["get", {"id": 1}]] * 50 + [["tick"]])
    assert set(codes(gets)) == {"too_large"}
    assert "max-message" in gets[0][0]["message"] and "max-work" in gets[-1][0]["message"]
    assert tick[1]["tick"] == 1


def test_ticks_of_a_still_world_use_up_the_work(thrifty):
    thrifty.insert_many(bodies=[ball(id, [0, 0]) for id in range(40)])
    assert "overflow" not in thrifty.tick()
    outcomes = codes(thrifty.batch(ops=[["tick"]] * 60))
    closed = outcomes.count(None)
    assert 16 < closed < 60 and set(outcomes[closed:]) == {"too_large"}
    assert thrifty.stats()["tick"] == 1 + closed


def test_compact_results(world):
    world.insert_many(bodies=[box(1, [0, 5]), box(2, [0, 0], [9, 1], static=True)])
    ray = {"origin": [5, 3], "dir": [0, -1]}
    ops = [["tick"], ["slide", {"id": 1, "delta": [0, -4], "up": [0, 1]}], ["raycast", ray]]
    ops += [["raycast", {**ray, "mode": "all"}], ["insert", ball(3, [5, 1])], ["tick"]]
    quiet, slide, hit, hits, _, eventful = [r for _, r in world.batch(ops=ops, compact=True)]
    floor = [2, None, None, 0, 1]
    assert quiet == 1
    assert slide == [2, False, 1, True, False, 0, pytest.approx(2, abs=1e-3), *floor, *floor]
    assert hit == [2, 2, 5, 1, *floor]
    assert (hits[0]["id"], eventful["tick"]) == (2, 2)
    assert world.tick()["tick"] == 3
