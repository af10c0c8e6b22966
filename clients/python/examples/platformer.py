"""A runner climbs a step, jumps a pit, takes a lift and collects coins: one batch a frame.

Usage: python platformer.py [ADDRESS]
"""

import sys
import uuid

import carom
from carom.shapes import box, capsule, circle

SOLID, HERO, COIN = 1, 2, 4
PLAYER, LIFT, COINS = 1, 2, (100, 101, 102)
DT, RUN, JUMP, GRAVITY, LIFT_SPEED = 1 / 60, 9, 21.6, 72, 3  # units and seconds
UP = (0, 1)


def build(world: carom.World) -> None:
    floors = [((5, -0.5), (5, 0.5)), ((6, 0.1), (1, 0.1)), ((19, -0.5), (6, 0.5))]
    world.insert_many(
        {"id": 10 + n, "pos": pos, "shape": box(half), "static": True, "layer": SOLID}
        for n, (pos, half) in enumerate(floors)
    )
    world.insert(LIFT, box((2, 0.5)), pos=(27, -0.5), layer=SOLID)
    for coin, pos in zip(COINS, [(6, 1), (12, 3.8), (25.5, 7)]):
        world.insert(coin, circle(0.4), pos=pos, sensor=True, layer=COIN, mask=HERO)
    world.insert(PLAYER, capsule((0, -0.4), (0, 0.4), 0.4), pos=(1, 1), layer=HERO)


def play(world: carom.World) -> int:
    run, rise, lift_y, collected = RUN, 0.0, -0.5, 0
    taken: list[int] = []
    for _ in range(600):
        velocity = (run, rise - GRAVITY * DT)
        with world.batch() as frame:
            frame.remove_many(taken)
            frame.push(LIFT, (27, lift_y), up=UP)
            moving = frame.slide(PLAYER, velocity=velocity, dt=DT, up=UP, step_height=0.3, snap=0.3)
            closing = frame.tick()
        moved, tick = moving.result(), closing.result()

        taken = [b for a, b in carom.rows(tick.begin) if a == PLAYER and b in COINS]
        for coin in taken:
            collected += 1
            print(f"frame {tick.tick}: coin {coin}")
        x, y = moved.pos
        if collected == len(COINS) or y < -5:
            break
        rise = moved.velocity[1] if moved.velocity else 0
        if moved.ground and moved.ground.id == LIFT:
            run = 0
            lift_y += LIFT_SPEED * DT
        elif moved.ground and not world.raycast((x + 0.5, y), (0, -1), max_t=2, mask=SOLID):
            rise = JUMP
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
