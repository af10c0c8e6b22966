"""A runner climbs a step, jumps a pit and collects coins: one batch a frame.

Usage: python platformer.py [ADDRESS]
"""

import sys
import uuid

import carom
from carom.shapes import box, capsule, circle

SOLID, HERO, COIN = 1, 2, 4
PLAYER, COINS = 1, (100, 101, 102)
RUN, JUMP, GRAVITY = 0.15, 0.36, 0.02  # units and frames; y is up


def build(world: carom.World) -> None:
    floors = [((5, -0.5), (5, 0.5)), ((6, 0.1), (1, 0.1)), ((19, -0.5), (6, 0.5))]
    world.insert_many(
        {"id": 10 + n, "pos": pos, "shape": box(half), "static": True, "layer": SOLID}
        for n, (pos, half) in enumerate(floors)
    )
    for coin, pos in zip(COINS, [(6, 1), (12, 3.8), (22, 1)]):
        world.insert(coin, circle(0.4), pos=pos, sensor=True, layer=COIN, mask=HERO)
    world.insert(PLAYER, capsule((0, -0.4), (0, 0.4), 0.4), pos=(1, 1), layer=HERO)


def play(world: carom.World) -> int:
    rise, collected = 0.0, 0
    taken: list[int] = []
    for _ in range(600):
        rise -= GRAVITY
        with world.batch() as frame:
            frame.remove_many(taken)
            moving = frame.slide(PLAYER, (RUN, rise), up=(0, 1), step_height=0.3, snap=0.3)
            closing = frame.tick()
        moved, tick = moving.result(), closing.result()

        taken = [b for a, b in carom.rows(tick.begin) if a == PLAYER and b in COINS]
        for coin in taken:
            collected += 1
            print(f"frame {tick.tick}: coin {coin}")
        x, y = moved.pos
        if collected == len(COINS) or y < -5:
            break
        if moved.ground:
            floor_ahead = world.raycast((x + 0.5, y), (0, -1), max_t=2, mask=SOLID)
            rise = 0 if floor_ahead else JUMP
    return collected


def main() -> None:
    with carom.connect(*sys.argv[1:2]) as client:
        world = client.world(f"platformer-{uuid.uuid4()}")
        world.create(idle_ttl=60)
        try:
            build(world)
            print(f"collected {play(world)} of {len(COINS)} coins")
        finally:
            world.drop()


if __name__ == "__main__":
    main()
