"""A long request holds up only its own connection and its own world."""

import select
import time

import pytest
from harness import f32, u32, wait_for

BALL = {"type": "circle", "radius": 1}
EVERYWHERE = ["query", {"box": [[-9, -9], [9, 9]], "limit": 1}]


@pytest.fixture
def one_loop(start_server):
    """It is killed at the end, since its requests would run for minutes."""
    server = start_server("--threads", 1, "--max-work", "1000G", "--max-pairs", 2**28)
    yield server
    server.kill()


def piled_world(client, name, count=2000, **settings):
    world = client.create(name, **settings)
    world.insert_many(bodies=[{"id": n, "shape": BALL} for n in range(count)])
    return world


def start_endless_batch(world, watcher):
    """Returns once it runs, which the memory for its reply shows."""
    before = watcher.call("info")["memory"]
    world.client.send("batch", world.name, {"ops": [["tick"]] * 100_000})
    wait_for(lambda: watcher.call("info")["memory"] > before + (16 << 20), "the batch to start")


def is_answered(client):
    return bool(select.select([client.socket], [], [], 0)[0])


def test_matches_and_new_clients_are_served_beside_endless_batches(one_loop):
    match = piled_world(one_loop.connect(), "match", 10)
    hogs = [piled_world(one_loop.connect(), f"hog-{n}") for n in range(2)]
    for hog in hogs:
        start_endless_batch(hog, match.client)
    assert [match.tick()["tick"] for _ in range(50)] == list(range(1, 51))
    assert one_loop.connect().create("new").insert(id=1) == 1
    assert not any(is_answered(hog.client) for hog in hogs)


def test_a_client_that_comes_during_a_lone_clients_request_is_served(one_loop):
    hog = piled_world(one_loop.connect(), "hog")
    time.sleep(0.3)  # for the watchdog to fall asleep
    hog.client.send("batch", "hog", {"ops": [["tick"]] * 100_000})
    time.sleep(0.1)
    assert one_loop.connect().call("ping") == "pong"


def test_a_large_mesh_is_built_while_a_match_goes_on(one_loop):
    match = piled_world(one_loop.connect(), "match", 10)
    level, count = one_loop.connect().create("level", dims=3), 300_000
    vertices = f32([n, n % 7, n % 2] for n in range(1002))
    indices = u32(n + corner for n in range(1000) for corner in range(3)) * (count // 1000)
    mesh = {"type": "mesh", "vertices": vertices, "indices": indices}
    ops = [["insert", {"id": 1, "shape": mesh, "replace": True}], ["remove", {"id": 1}]]
    level.client.send("batch", "level", {"ops": ops * 15})
    for _ in range(20):
        match.tick()
    assert not is_answered(level.client)


def test_a_long_batch_is_atomic_and_keeps_its_place_in_the_pipeline(start_server):
    server = start_server("--threads", 1, "--max-work", "1000G")
    world, watcher = piled_world(server.connect(), "w"), server.connect()
    watcher.create("other")
    ops = [["insert", {"id": 9999}], *[EVERYWHERE] * 5000, ["remove", {"id": 9999}]]
    sent = [world.client.send("batch", "w", {"ops": ops}), world.client.send("tick", "other")]
    while not is_answered(world.client):
        assert watcher.call("stats", "w")["bodies"] == 2000
    results, tick = map(world.client.result, sent)
    assert [error for error, _ in results] == [None] * 5002 and tick["tick"] == 1


@pytest.mark.parametrize("waits_for_lock", [False, True])
def test_a_world_that_is_served_or_next_does_not_expire(one_loop, waits_for_lock):
    watcher = one_loop.connect()
    piled_world(watcher, "pile")
    hog = one_loop.connect().create("hog", idle_ttl=1.5, **{"from": "pile"})
    start_endless_batch(hog, watcher)
    for name in "next", "forgotten":
        watcher.create(name, idle_ttl=1.5)
    client = one_loop.connect() if waits_for_lock else hog.client
    if waits_for_lock:
        client.send("stats", "hog")
    client.send("stats", "next")
    wait_for(lambda: "forgotten" not in watcher.call("worlds"), "the idle world to go")
    assert watcher.call("worlds") == ["hog", "next", "pile"]


def test_many_requests_that_block_leave_room_for_a_create(one_loop):
    """Each waits in the pool for a world of its own, which a batch is holding."""
    watcher = one_loop.connect()
    piled_world(watcher, "pile", 400)
    for n in range(20):
        watcher.create(f"w{n}", **{"from": "pile"})
    clients = [(one_loop.connect(), one_loop.connect()) for _ in range(20)]
    for n, (hog, _) in enumerate(clients):
        hog.send("batch", f"w{n}", {"ops": [["move", {"id": 0, "angle": 1}], *[["pairs"]] * 20000]})
    time.sleep(0.3)
    for n, (_, waiting) in enumerate(clients):
        waiting.send("dump", f"w{n}")
    time.sleep(0.1)
    watcher.socket.settimeout(15)
    assert watcher.create("empty").stats()["bodies"] == 0
