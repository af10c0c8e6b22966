"""Lost connections, silence and nonsense, from a mock."""

import asyncio
import socket

import msgpack
import pytest
from mock_node import HANG_UP, SILENCE, Raw, Refusal, in_turn

import carom


def test_without_retry_a_read_fails(connect, start_node):
    owner = start_node()
    node = start_node(in_turn(HANG_UP, Refusal("moved", address=owner.address)))
    world = connect(node.address, retry=False).world("w")
    with pytest.raises(carom.Disconnected):
        world.stats()
    with pytest.raises(carom.Moved) as caught:
        world.stats()
    assert caught.value.address == owner.address and not owner.tokens


@pytest.mark.parametrize("method, in_doubt", [("stats", False), ("clear", True)])
def test_timeout(connect, start_node, method, in_doubt):
    node = start_node(lambda asked, *_: SILENCE if asked == method else 1)
    client = connect(node.address)
    inner = getattr(client, "inner", client)
    inner.timeout = 0.2
    with pytest.raises(TimeoutError) as caught:
        getattr(client.world("w"), method)()
    assert caught.value.outcome_unknown == in_doubt
    inner.timeout = None
    assert client.world("w").remove(1) == 1
    assert node.methods.count(method) <= 1


def test_a_write_that_never_left_is_in_no_doubt(connect, start_node):
    node = start_node(in_turn(HANG_UP))
    client = connect(node.address, retry=False)
    with pytest.raises(carom.Disconnected):
        client.info()
    node.die()
    with pytest.raises(carom.Unreachable) as caught:
        client.world("w").tick()
    assert not caught.value.outcome_unknown


@pytest.mark.parametrize(
    "reply", [Raw(b"\xc1"), Raw(b"HTTP/1.1 400"), Raw(msgpack.packb([1, 999, None, 1])), {}, 5]
)
def test_nonsense_is_a_bad_reply(connect, start_node, reply):
    world = connect(start_node(in_turn(reply)).address).world("w")
    with pytest.raises(carom.BadReply) as caught:
        world.tick()
    assert caught.value.outcome_unknown
    assert world.remove(1) == 1


def test_a_newer_server_may_add_keys_and_codes(connect, start_node):
    node = start_node(in_turn({"tick": 1, "pairs": b"", "new": 1}, Refusal("novel")))
    world = connect(node.address).world("w")
    assert world.touching().tick == 1
    with pytest.raises(carom.ServerError) as caught:
        world.tick()
    assert caught.value.code == "novel"


def test_a_dump_starts_over_on_a_new_connection(connect, start_node):
    pieces = [{"size": 4, "chunk": chunk} for chunk in (b"ab", b"AB", b"CD")]
    node = start_node(in_turn(pieces[0], HANG_UP, *pieces[1:]))
    assert connect(node.address).world("w").dump() == b"ABCD"
    assert [args["offset"] for _, _, args in node.seen] == [0, 2, 0, 2]


def test_a_dump_waits_for_an_earlier_call_that_is_repeated(connect, start_node):
    node = start_node(in_turn(HANG_UP, 1, {"size": 2, "chunk": b"ab"}))
    calls = [lambda c: c.world("w").stats(), lambda c: c.world("w").dump()]
    assert connect(node.address).together(*calls) == [1, b"ab"]


def test_cancelling_and_closing(start_node):
    node = start_node(in_turn(1, 2, SILENCE))

    async def main():
        client = await carom.connect_async(node.address)
        world = client.world("w")
        world.remove(1).cancel()
        assert await world.remove(2) == 2
        unanswered = world.remove(3)
        await client.close()
        for call in (unanswered, world.stats()):
            with pytest.raises(carom.Closed):
                await call

    asyncio.run(main())


def test_calls_make_tasks_and_are_still_queued_as_they_are_made(start_node):
    node = start_node(in_turn(1, 2, Refusal("unknown_id"), [[None, 4]], SILENCE, SILENCE))

    async def main():
        async with carom.connect_async(node.address) as client:
            world = client.world("w")
            first, second, third = (world.remove(id) for id in (1, 2, 3))
            assert await asyncio.create_task(second) == 2
            assert first.result() == await asyncio.create_task(first) == 1
            with pytest.raises(carom.UnknownId):
                await asyncio.create_task(third)
            batch = world.batch()
            op = batch.remove(4)
            await asyncio.create_task(batch.run())
            assert op.result() == 4
            for started in (False, True):
                task = asyncio.create_task(call := world.remove(5))
                if started:
                    await asyncio.sleep(0)
                task.cancel()
                await asyncio.wait([task])
                assert task.cancelled() and call.cancelled()

    asyncio.run(main(), debug=True)


def test_sockets_have_keepalive(connect, start_node, monkeypatch):
    options, set_option = [], socket.socket.setsockopt

    def noting(self, *option):
        options.append(option)
        set_option(self, *option)

    monkeypatch.setattr(socket.socket, "setsockopt", noting)
    connect(start_node().address)
    assert (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1) in options


@pytest.mark.parametrize("address", ["", "a:b", "a:0", "a:65536", "unix:", "tcp://a", "::1", []])
def test_a_bad_address_is_named(address):
    with pytest.raises(ValueError, match="address"):
        carom.connect(address)
