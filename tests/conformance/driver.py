"""The Python client's driver, for `blocking` or `asyncio`. README.md says what a driver does."""

import asyncio
import sys

import carom


def call(target, kind, id):
    """Makes the call, and gives with it what finds the id in its result."""
    if kind == "query":
        return target.query(id=id), lambda ids: ids[0]
    if kind == "remove":
        return target.remove(id), int
    if kind in ("sweep", "apply"):
        return target.sweep_many([id], [(1, 0)], apply=kind == "apply"), lambda hits: hits.ids[0]
    return target.create(history=id, from_="level" if kind == "copy" else None), lambda _: id


def start(caller, words):
    """What to wait for, what has the outcome, and how to read it, for each call."""
    for kind, world, id in zip(*[iter(words)] * 3):
        if kind.startswith("batch:"):
            batch = caller.world(world).batch()
            op, read = call(batch, kind.removeprefix("batch:"), int(id))
            yield batch.run(), op, read
        else:
            made, read = call(caller.world(world), kind, int(id))
            yield made, made, read


def outcome(done, read):
    error = done.exception()
    return error.code + "?" * error.outcome_unknown if error else read(done.result())


async def drive(blocking):
    client = None
    for line in sys.stdin:
        first, *rest = words = line.split()
        if first == "connect":
            if client:
                client.close() if blocking else await client.close()
            options = {"timeout": int(rest[1]) / 1000, "token": (*rest, None)[2]}
            try:
                if blocking:
                    client = carom.connect(rest[0], **options)
                else:
                    client = await carom.connect_async(rest[0], **options)
                print("ok", flush=True)
            except carom.Error as error:
                client = None
                print(error.code, flush=True)
            continue
        if blocking:
            with client.pipeline(check=False) as pipeline:
                calls = list(start(pipeline, words))
        else:
            calls = list(start(client, words))
            await asyncio.gather(*(made for made, _, _ in calls), return_exceptions=True)
        print(*(outcome(done, read) for _, done, read in calls), flush=True)


asyncio.run(drive(sys.argv[1] == "blocking"))
