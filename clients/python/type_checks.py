"""Never run: `./dev lint` has mypy check it. A line with an ignore must be an error."""

import asyncio

import numpy as np
from typing_extensions import assert_type

import carom


def blocking(client: carom.Client) -> None:
    world = client.world("w")
    assert_type(client.worlds(), list[str])
    assert_type(world.raycast((0, 0), np.zeros(2)), carom.RayHit | None)
    assert_type(world.list(), list[carom.StoredBody])
    assert_type(world.move_many(np.arange(2), [(0, 1), (2, 3)]), int)
    assert_type(client.pipeline().world("w").dump(), carom.Pending[bytes])
    with world.batch() as batch:
        assert_type(batch.tick(), carom.Pending[carom.Tick])
        batch.drop()  # type: ignore[attr-defined]
    world.move("1")  # type: ignore[arg-type]
    world.move(1, place=(0, 0))  # type: ignore[call-arg]


def annotated(world: carom.World, pipeline: carom.Pipeline) -> None:
    batch: carom.Batch = world.batch()
    assert_type(batch.run(), None)
    piped: carom.PipelinedBatch = pipeline.world("w").batch()
    assert_type(piped.run(), carom.Pending[None])


async def awaiting() -> None:
    world = (await carom.connect_async()).world("w")
    assert_type(world.tick(), carom.Reply[carom.Tick])
    assert_type(await asyncio.create_task(world.tick()), carom.Tick)
    async with world.batch() as batch:
        assert_type(batch.raycast_all((0, 0), to=(1, 1)).result(), list[carom.RayHit])
