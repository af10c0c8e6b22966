"""migrate and drain, with either side killed or cut off at each step."""

import resource
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from clustering import TOKEN, fill, puts, reads
from harness import ROOT, f32, fails, wait_for

sys.path.insert(0, str(ROOT / "clients" / "python" / "src"))

import carom  # noqa: E402

EITHER_KIND = pytest.mark.parametrize("durable", [False, True], ids=["volatile", "durable"])

# The receiver's requests to etcd: what each puts, and whether it is held before etcd has it.
STEPS = {
    "before-the-mark": ("/spares/", True),
    "after-the-mark": ("/spares/", False),
    "before-the-swap": ("/worlds/", True),
    "after-the-swap": ("/worlds/", False),
}


def files_of(cluster, node):
    return list((cluster.folder / node.name).glob("*.world"))


def begin_migration(source, target, step):
    """Returns the trap that holds the migration at `step`, and a call that gives its error."""
    key_part, before = STEPS[step]
    trap = target.gate.trap(puts(key_part), before)
    client = source.connect(TOKEN)
    asked = client.send("migrate", "w", {"to": target.name})
    trap.wait()
    return trap, lambda: client.response(asked)[0]


def assert_tidy(cluster, copies):
    wait_for(lambda: not cluster.keys("spares"), "the marks to go")
    assert sum(len(files_of(cluster, node)) for node in cluster.nodes) == copies


@pytest.mark.parametrize("settings", [{"idle_ttl": 600}, {"durable": True}], ids=str)
def test_a_world_moves_whole(cluster, settings):
    a, b = cluster.start(2)
    dump = fill(a, "w", history=8, **settings)
    before = a.ask("stats", "w")
    assert a.ask("migrate", "w", {"to": "b"}) is True

    after = b.ask("stats", "w")
    for key in ("bodies", "tick", "epoch", "contacts", "history", "durable", "idle_ttl"):
        assert after.get(key) == before.get(key)
    assert b.ask("dump", "w") == dump
    assert b.ask("get", "w", {"id": 1, "at": 1})["pos"] == [1, 0]
    assert a.ask("worlds") == [] and a.outcome("stats", "w") == "moved"

    for source, target in [(b, b), (b, a), (a, b)] * 3:
        assert source.insist("migrate", "w", {"to": target.name}) is True
    assert_tidy(cluster, copies=int(after["durable"]))
    if after["durable"]:
        b.interrupt()
        b.start()
    assert cluster.owner("w") is b and b.ask("dump", "w") == dump


def test_a_world_larger_than_a_message_moves(cluster):
    a, b = cluster.start(2, "--max-message", "64K")
    world = a.connect(TOKEN).create("w")
    for first in range(0, 2000, 50):
        world.insert_many(bodies=[{"id": n, "data": f"{n:1000}"} for n in range(first, first + 50)])
    with fails("too_large"):
        world.dump()
    assert world.migrate(to="b") is True
    assert b.ask("stats", "w")["bodies"] == 2000
    assert b.ask("get", "w", {"id": 1999})["data"] == f"{1999:1000}"


def test_worlds_that_move_share_their_shapes_again(cluster):
    a, b = cluster.start(2)
    side = 1000
    heights = f32([0]) * side**2
    terrain = {"type": "heightfield", "size": [side] * 2, "cell": [1, 1], "heights": heights}
    client = a.connect(TOKEN)
    client.create("0", dims=3).insert(id=1, shape=terrain, static=True)
    for name in "123456":
        client.create(name, **{"from": "0"})
    for name in "0123456":
        assert client.world(name).migrate(to="b") is True
    assert b.ask("raycast", "6", {"origin": [5.5, 3, 5.25], "dir": [0, -1, 0]})["t"] == 3
    wait_for(lambda: b.ask("info")["memory"] < 2 * len(heights), "one copy of the terrain")


def test_a_refused_migration_changes_nothing(cluster):
    a = cluster.add()
    cluster.add(disk=False)
    fill(cluster.add("--max-worlds", 1), "other")
    cluster.add().insist("drain")
    cluster.add().kill()
    dump = fill(a, "w", durable=True)
    for to, code, cause in [
        ("nobody", "bad_args", "no live node"),
        ("", "bad_args", "no live node"),
        ("b", "bad_args", "--data-dir"),
        ("c", "too_large", "worlds"),
        ("d", "bad_args", "draining"),
        ("e", "unavailable", "does not answer"),
    ]:
        with fails(code, cause):
            a.ask("migrate", "w", {"to": to})
        assert a.ask("dump", "w") == dump


def test_adopt_takes_no_world_that_is_not_on_offer(cluster):
    a, b = cluster.start(2)
    dump = fill(a, "w")
    offer = {"chunk": dump, "size": len(dump), "owner": "0" * 32, "term": 5, "claim": 5, "epoch": 1}
    for change, code in [
        ({}, "unavailable"),
        ({"durable": True}, "unavailable"),
        ({"owner": "a"}, "bad_args"),
        ({"chunk": dump[::-1]}, "bad_args"),
        ({"offset": 3}, "bad_args"),
    ]:
        assert b.outcome("adopt", "w", offer | change) == code
    assert cluster.owner("w") is a and b.ask("worlds") == []
    assert_tidy(cluster, copies=0)


def test_two_nodes_can_send_each_other_many_worlds_at_once(cluster):
    a, b = cluster.start(2)
    moves = [(f"{s.name}{n}", s, t) for n in range(20) for s, t in [(a, b), (b, a)]]
    for name, source, _ in moves:
        source.insist("create", name)
    with ThreadPoolExecutor(len(moves)) as pool:
        assert all(pool.map(lambda m: m[1].insist("migrate", m[0], {"to": m[2].name}), moves))
    assert {name[0] for name in a.ask("worlds")} == {"b"} and len(b.ask("worlds")) == 20


@pytest.mark.parametrize("step", STEPS)
def test_killing_the_receiver_leaves_a_durable_world_whole(cluster, step):
    a, b = cluster.add(), cluster.add(gated=True)
    dump = fill(a, "w", durable=True)
    trap, error = begin_migration(a, b, step)
    b.kill()
    assert error()["code"] == "unavailable"
    if step != "after-the-swap":
        a.insist("insert", "w", {"id": 99})
        dump = a.ask("dump", "w")
    trap.open()  # a swap that comes this late must not count
    cluster.expire(b)
    b.start()

    owner = cluster.owner("w")
    assert owner is (b if step == "after-the-swap" else a)
    assert owner.ask("dump", "w") == dump
    assert_tidy(cluster, copies=1)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("victims", ["sender", "both"])
def test_killing_the_sender_leaves_a_durable_world_whole(cluster, step, victims):
    a, b = cluster.add(), cluster.add(gated=True)
    dump = fill(a, "w", durable=True)
    trap, _ = begin_migration(a, b, step)
    killed = [a, b] if victims == "both" else [a]
    for node in killed:
        node.kill()
    trap.open()
    for node in killed:
        cluster.expire(node)
        node.start()
    assert cluster.owner("w").ask("dump", "w") == dump
    assert_tidy(cluster, copies=1)


@pytest.mark.parametrize("step", ["before-the-swap", "after-the-swap"])
@pytest.mark.parametrize("victim", ["sender", "receiver"])
def test_a_volatile_world_survives_unless_its_owner_is_killed(cluster, step, victim):
    a, b = cluster.add(), cluster.add(gated=True)
    dump = fill(a, "w")
    trap, error = begin_migration(a, b, step)
    killed, survivor = (a, b) if victim == "sender" else (b, a)
    killed.kill()
    if killed is b:
        assert error()["code"] == "unavailable"
    cluster.expire(killed)
    trap.open()
    if survivor is (a if step == "before-the-swap" else b):
        assert survivor.insist("dump", "w") == dump
    else:
        survivor.await_outcome("unknown_world", "stats", "w")


@pytest.mark.parametrize("step", ["before-the-swap", "after-the-swap"])
def test_a_spare_copy_does_not_bring_a_dropped_world_back(cluster, step):
    a, b = cluster.add(), cluster.add(gated=True)
    fill(a, "w", durable=True)
    trap, error = begin_migration(a, b, step)
    holder, owner = (b, a) if step == "before-the-swap" else (a, b)
    holder.kill()
    if holder is b:
        error()
    trap.open()
    owner.insist("drop", "w")
    assert files_of(cluster, holder)
    cluster.expire(holder)
    holder.start()
    holder.await_outcome("unknown_world", "stats", "w")
    assert_tidy(cluster, copies=0)


@EITHER_KIND
def test_a_swap_whose_answer_is_lost_still_counts(cluster, durable):
    a, b = cluster.add(gated=True), cluster.add(gated=True)
    dump = fill(a, "w", durable=durable)
    trap, error = begin_migration(a, b, "after-the-swap")
    a.gate.shut = b.gate.shut = True
    trap.open(answer_is_lost=True)
    assert error()["code"] == "unavailable"
    assert a.outcome("tick", "w") == b.outcome("tick", "w") == "unavailable"

    a.gate.shut = b.gate.shut = False
    a.await_outcome("moved", "tick", "w")
    assert b.insist("dump", "w") == dump
    assert_tidy(cluster, copies=int(durable))


def test_a_drained_node_takes_no_new_world(cluster):
    a = cluster.add()
    fill(a, "match")
    with fails("unavailable", "no other node"):
        a.ask("drain")
    fill(a, "town", durable=True)

    b = cluster.add(disk=False)
    with fails("unavailable", "1 remain"):
        a.ask("drain")
    assert (a.ask("worlds"), b.ask("worlds")) == (["town"], ["match"])
    c = cluster.add()
    assert a.insist("drain") == 1 and a.insist("drain") == 0
    assert [node["draining"] for node in b.insist("nodes")] == [True, False, False]
    with fails("moved", "draining") as caught:
        a.insist("create", "new", {"durable": True})
    assert caught.value.error["address"] == c.address
    a.stop()
    assert_tidy(cluster, copies=1)


def test_a_create_that_is_being_referred_does_not_hold_back_a_drain(cluster):
    a, _ = cluster.add(gated=True), cluster.add()
    assert a.insist("drain") == 0
    trap = a.gate.trap(reads("/worlds/"), before=True)
    client = a.connect(TOKEN)
    asked = client.send("create", "new")
    trap.wait()
    assert a.ask("drain") == 0
    trap.open()
    assert client.response(asked)[0]["code"] in ("moved", "unavailable")


def test_a_world_can_leave_a_full_disk(cluster):
    a, b = cluster.start(2)
    fill(a, "w", 2000, durable=True)
    (path,) = files_of(cluster, a)
    resource.prlimit(a.pid, resource.RLIMIT_FSIZE, (4096, 4096))
    assert path.stat().st_size > 4096 and a.outcome("tick", "w") == "storage"
    dump = a.ask("dump", "w")
    assert a.insist("migrate", "w", {"to": "b"}) is True
    assert b.ask("dump", "w") == dump and b.outcome("tick", "w") == "ok"
    assert_tidy(cluster, copies=1)


def test_a_world_that_comes_and_goes_during_a_look_up_is_not_called_unknown(cluster):
    a, b = cluster.add(), cluster.add(gated=True)
    fill(a, "w")
    question = b.gate.trap(reads("/worlds/w"), before=True)
    client = b.connect(TOKEN)
    asked = client.send("stats", "w")
    question.wait()
    a.insist("migrate", "w", {"to": "b"})
    answer = question.open_but_hold_answer()
    b.insist("migrate", "w", {"to": "a"})
    answer.open()
    assert client.response(asked)[0]["code"] in ("moved", "unavailable")


def test_a_world_that_fits_nowhere_does_not_hold_back_a_drain(cluster):
    a, b = cluster.add(), cluster.add("--max-memory", "4M")
    fill(a, "large", 30000)
    fill(a, "small")
    with fails("unavailable", "1 remain", "memory"):
        a.ask("drain")
    assert cluster.owner("large") is a and cluster.owner("small") is b


class Match:
    """Game code at 60 Hz: each frame adds a body, ticks, and looks two ticks back."""

    def __init__(self, addresses, name, over):
        self.addresses, self.name, self.over = addresses, name, over
        self.frames = 0
        self.expired = 0

    def play(self):
        with carom.connect(self.addresses, token=TOKEN, timeout=60) as client:
            world = client.world(self.name)
            start = time.monotonic()
            while not self.over.wait(start + self.frames / 60 - time.monotonic()):
                with world.batch() as frame:
                    inserted = frame.insert(1000 + self.frames)
                    closed = frame.tick()
                self.frames += 1
                assert inserted.result() == 1 and closed.result().tick == self.frames + 1
                try:
                    assert len(world.events(max(self.frames - 1, 0))) == 2
                except carom.Error as error:
                    assert error.code == "expired"
                    self.expired += 1


def test_draining_under_play_loses_no_write_and_shows_no_error(cluster):
    a, b, c = cluster.start(3)
    over = threading.Event()
    matches = [Match(cluster.addresses, f"match-{n}", over) for n in range(6)]
    for number, match in enumerate(matches):
        fill(a, match.name, 200, history=8, durable=number % 2 == 0)

    def play_on(games):
        marks = [match.frames + 20 for match in matches]
        wait_for(lambda: all(g.done() or m.frames >= n for g, m, n in zip(games, matches, marks)))

    with ThreadPoolExecutor(len(matches)) as pool:
        games = [pool.submit(match.play) for match in matches]
        try:
            play_on(games)
            assert a.ask("drain") == len(matches)
            play_on(games)
            a.stop()
            play_on(games)
        finally:
            over.set()
    for game, match in zip(games, matches):
        game.result()
        stats = cluster.owner(match.name).ask("stats", match.name)
        assert (stats["bodies"], stats["tick"]) == (200 + match.frames, 1 + match.frames)
        assert match.expired <= 2
    assert b.ask("worlds") and c.ask("worlds")
