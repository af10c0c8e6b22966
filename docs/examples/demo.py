"""A tour of Carom on a small Tiled level, against a server of its own. Run it as `./dev demo`."""

import argparse
import json
import math
import os
import random
import re
import signal
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgpack

LEVEL = Path(__file__).with_name("level.tmx")
PROGRAMS = Path(os.environ.get("CAROM_BIN", "build/bin"))
WORLD = "courtyard"
RATE = 60

# Layers. An imported level is on the first.
WALL, WALKER, BULLET, SIGHT = 1, 2, 4, 8
HERO, HERO_SIGHT, FIRST_WALKER, FIRST_BULLET = 1, 2, 100, 1000
WALK_SPEED = 90  # pixels a second
WALKERS, BULLETS, BULLET_TICKS = 60, 120, 30


class Connection:
    """MessagePack-RPC needs no more than this."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=30)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.replies = msgpack.Unpacker()

    def call(self, method: str, **args: Any) -> Any:
        self.socket.sendall(msgpack.packb([0, 1, method, [WORLD, args]]))
        while (reply := next(self.replies, None)) is None:
            received = self.socket.recv(1 << 16)
            if not received:
                sys.exit("demo: the server closed the connection")
            self.replies.feed(received)
        return checked(*reply[2:])

    def batch(self, *ops: tuple[str, dict[str, Any]]) -> list[Any]:
        return [checked(*outcome) for outcome in self.call("batch", ops=ops)]

    def show(self, purpose: str, method: str, **args: Any) -> None:
        answer = readable(self.call(method, **args))
        print(f"\n  # {purpose}\n  {method} {json.dumps(args)}\n  -> {json.dumps(answer)}")


def checked(error: Any, result: Any) -> Any:
    if error:
        sys.exit(f"demo: {error['code']}: {error['message']}")
    return result


def unpack(column: bytes, kind: str) -> list[Any]:
    return [number for (number,) in struct.iter_unpack("<" + kind, column)]


def readable(value: Any, key: str = "") -> Any:
    """An answer with its reals rounded, its columns as lists, and empty columns left out."""
    if isinstance(value, bytes):
        return readable(unpack(value, "f" if key == "crossed_t" else "I"))
    if isinstance(value, dict):
        return {name: readable(item, name) for name, item in value.items() if item != b""}
    if isinstance(value, list):
        return [readable(item) for item in value]
    return round(value, 2) + 0.0 if isinstance(value, float) else value


@contextmanager
def serve(flags: list[str]) -> Iterator[dict[str, int]]:
    """Runs a server on a free port. Gives the ports in its log, as "listening" and "http"."""
    command = [str(PROGRAMS / "carom-server"), "--port", "0", *flags]
    with tempfile.TemporaryFile("a+") as log, subprocess.Popen(command, stderr=log) as server:
        try:
            ports: dict[str, int] = {}
            while "listening" not in ports:
                time.sleep(0.01)
                ended = server.poll() is not None
                log.seek(0)
                text = log.read()
                if ended:
                    sys.exit(f"demo: the server did not start\n{text}")
                ports = {
                    kind: int(port) for kind, port in re.findall(r"(\w+) on [\d.]+:(\d+)\D", text)
                }
            yield ports
        finally:
            server.terminate()


def circle(radius: float) -> dict[str, Any]:
    return {"type": "circle", "radius": radius}


def show_verbs(server: Connection) -> None:
    print("\nThe six verbs")
    show = server.show
    show("a hero", "insert", id=HERO, shape=circle(6), pos=[320, 112], layer=WALKER)
    show("and a crate", "insert", id=9, shape={"type": "box", "half": [8, 8]}, pos=[320, 180])
    show("the hero steps south", "move", id=HERO, pos=[320, 150])
    show("what is in this area?", "query", box=[[300, 130], [340, 200]], sort=True)
    shot = {"origin": [320, 150], "dir": [0, 1], "exclude": [HERO]}
    show("a shot south hits the crate", "raycast", **shot)
    show("a click 2 pixels beside the crate picks it", "hittest", point=[330, 180], tolerance=3)
    show("the crate breaks", "remove", id=9)
    show("the same shot now reaches the fountain", "raycast", **shot)


def show_movement_events_and_rewind(server: Connection) -> None:
    print("\nMovement, events and rewind")
    show = server.show
    show("a trigger", "insert", id=9, shape=circle(10), pos=[340, 80], sensor=True)
    show("close the first frame", "tick")
    show("the hero runs into a wall and slides along it", "slide", id=HERO, delta=[12, -120])
    show("two contacts begin: with the trigger and with the wall", "tick")
    shot = {"origin": [280, 150], "to": [360, 150]}
    show("a lagging player shoots where the hero was, and misses", "raycast", **shot)
    show("but hits at the tick that they saw", "raycast", **shot, at=1)
    server.call("remove", id=9)


class Match:
    """Walkers that bounce about the level and fire bullets. The hero walks with them."""

    def __init__(self, server: Connection) -> None:
        self.server = server
        self.random = random.Random(1)
        self.ticks = 0
        self.walkers = [HERO, *range(FIRST_WALKER, FIRST_WALKER + WALKERS - 1)]
        self.velocities = {walker: self.heading(WALK_SPEED) for walker in self.walkers}
        self.places: list[complex] = []
        self.bullets: dict[int, tuple[complex, complex]] = {}
        self.spent: list[int] = []
        for walker in self.walkers[1:]:
            server.call("insert", id=walker, shape=circle(6), pos=self.free_place(), layer=WALKER)
        sight = {"sensor": True, "margin": 10, "layer": SIGHT, "mask": WALKER}
        server.call("insert", id=HERO_SIGHT, parent=HERO, shape=circle(80), **sight)

    def heading(self, speed: float) -> complex:
        angle = self.random.uniform(0, math.tau)
        return complex(math.cos(angle), math.sin(angle)) * speed

    def free_place(self) -> list[float]:
        while True:
            place = [self.random.uniform(16, 624), self.random.uniform(16, 464)]
            if not self.server.call("query", shape=circle(7), pos=place):
                return place

    def fire(self) -> list[dict[str, Any]]:
        fired: list[dict[str, Any]] = []
        for _ in range(BULLETS // BULLET_TICKS if self.places else 0):
            bullet = FIRST_BULLET + (self.ticks * BULLETS + len(fired)) % 1_000_000
            place = self.random.choice(self.places)
            step = self.heading(8)
            self.bullets[bullet] = (place + step, step)
            body = {"id": bullet, "shape": circle(1.5), "pos": xy([place + step]), "fast": True}
            fired.append({**body, "ttl": BULLET_TICKS, "layer": BULLET, "mask": WALL | WALKER})
        return fired

    def tick(self) -> tuple[float, dict[str, Any]]:
        """Plays one frame in one round trip. Returns the seconds that took, and the events."""
        self.ticks += 1
        fired = self.fire()
        self.bullets = {id: (place + step, step) for id, (place, step) in self.bullets.items()}
        flight = {"ids": list(self.bullets), "pos": xy([at for at, _ in self.bullets.values()])}
        walk = {
            "ids": self.walkers,
            "velocities": xy(list(self.velocities.values())),
            "dt": 1 / RATE,
        }
        started = time.perf_counter()
        *_, slid, events = self.server.batch(
            ("remove_many", {"ids": self.spent}),
            ("insert_many", {"bodies": fired}),
            ("move_many", flight),
            ("slide_many", {**walk, "mask": WALL | WALKER}),
            ("tick", {}),
        )
        taken = time.perf_counter() - started

        self.places = [complex(*place) for place in struct.iter_unpack("<2f", slid["pos"])]
        for walker in unpack(slid["hits"], "I")[::2]:
            self.velocities[walker] = self.heading(WALK_SPEED)
        for bullet in unpack(events["expired"], "I"):
            del self.bullets[bullet]
        self.stop_bullets(unpack(events["begin"] + events["crossed"], "I"))
        return taken, events

    def stop_bullets(self, pairs: list[int]) -> None:
        """Those that met a wall are removed in the next frame."""
        met = (
            pair for pair in zip(pairs[::2], pairs[1::2]) if self.velocities.keys().isdisjoint(pair)
        )
        self.spent = sorted({id for pair in met for id in pair if id in self.bullets})
        for bullet in self.spent:
            del self.bullets[bullet]


def xy(points: list[complex]) -> list[float]:
    return [number for point in points for number in (point.real, point.imag)]


def play(match: Match, ticks: int) -> None:
    print(
        f"\n{ticks} ticks of {WALKERS} walkers and up to {BULLETS} bullets, one round trip each\n"
    )
    times, events = zip(*(match.tick() for _ in range(ticks)))
    began, ended, crossed = (
        sum(len(tick[key]) // 8 for tick in events) for key in ("begin", "end", "crossed")
    )
    print(f"  {began} contacts began, {ended} ended, and {crossed} were passed between ticks")
    median = statistics.median(times)
    print(f"  median tick, Python included: {median * 1e3:.2f} ms of a {1e3 / RATE:.1f} ms frame")


def watch(match: Match, http_port: int) -> None:
    print(f"\nWatch at http://127.0.0.1:{http_port}/ and press Ctrl-C to stop.", flush=True)
    while True:
        due = time.monotonic() + 1 / RATE
        match.tick()
        time.sleep(max(0, due - time.monotonic()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev demo", description=__doc__)
    parser.add_argument("--watch", action="store_true", help="keep playing, for the viewer")
    parser.add_argument(
        "--http-port", type=int, default=0, help="the viewer's port (default: a free one)"
    )
    options = parser.parse_args()
    # Settings meant for a real server, such as a token or a data folder, are not for this one.
    for name in [name for name in os.environ if name.startswith("CAROM_")]:
        del os.environ[name]

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    flags = ["--http-port", str(options.http_port)] if options.watch else []
    with suppress(KeyboardInterrupt), serve(flags) as ports:
        port = ports["listening"]
        server = Connection(port)
        print(f"Started carom-server on 127.0.0.1:{port}")
        # Small nodes give the viewer a quadtree worth a look, even on so small a level.
        server.call("create", history=2 * RATE, capacity=4)
        importer = [str(PROGRAMS / "carom-cli"), "--port", str(port), "import", WORLD, str(LEVEL)]
        subprocess.run(importer, check=True, stdout=subprocess.DEVNULL)
        print(f"Imported {LEVEL.name}: {server.call('stats')['bodies']} static bodies")
        show_verbs(server)
        show_movement_events_and_rewind(server)
        match = Match(server)
        play(match, 300)
        if options.watch:
            watch(match, ports["http"])
    print("\nStopped the server. `./dev serve` starts one for you to talk to.")


if __name__ == "__main__":
    main()
