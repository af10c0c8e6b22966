"""Lost connections, silence and nonsense, from a mock."""

import asyncio

import msgpack
import pytest
from mock_node import HANG_UP, SILENCE, Raw, Refusal, in_turn

import carom


def test_a_read_is_repeated_on_a_new_connection_with_the_token(connect, start_node):
    node = start_node(in_turn(HANG_UP, HANG_UP, [7]))
    assert connect(node.address, token="t").world("w").query(point=(0, 0)) == [7]
    assert node.methods == ["query"] * 3
    assert node.tokens == ["t"] * 3


def test_a_write_is_never_repeated(connect, start_node):
    node = start_node(in_turn(HANG_UP))
    world = connect(node.address).world("w")
    with pytest.raises(carom.Disconnected, match="may or may not") as caught:
        world.remove(1)
    assert caught.value.outcome_unknown
    assert world.move(1, (0, 0)) == 1
    assert node.methods == ["remove", "move"]


def test_a_read_is_not_repeated_after_a_later_write(connect, start_node):
    node = start_node(in_turn(SILENCE, HANG_UP))
    read, write = connect(node.address).together(
        lambda c: c.world("w").stats(), lambda c: c.world("w").remove(1)
    )
    assert isinstance(read, carom.Disconnected) and not read.outcome_unknown
    assert isinstance(write, carom.Disconnected) and write.outcome_unknown
    assert node.methods == ["stats", "remove"]


def test_a_batch_is_repeated_only_if_no_op_writes(start_node):
    node = start_node(in_turn(HANG_UP, [[None, [7]]], HANG_UP))
    with carom.connect(node.address) as client:
        with client.world("w").batch() as batch:
            found = batch.query(point=(0, 0))
        assert found.result() == [7]
        with pytest.raises(carom.Disconnected), client.world("w").batch() as batch:
            ticked = batch.tick()
    assert ticked.exception().outcome_unknown
    assert len(node.seen) == 3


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


def test_connecting_tries_each_address_once(connect, start_node):
    dead, live = start_node(), start_node()
    dead.die()
    with pytest.raises(carom.Unreachable, match=dead.address):
        connect(dead.address)
    assert connect(f"{dead.address}, {live.address}").ping() == "pong"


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


def test_an_error_with_no_id_belongs_to_the_oldest_call(connect, start_node):
    notice = Raw(msgpack.packb([2, "error", [Refusal("too_large")]]))
    world = connect(start_node(in_turn(notice)).address).world("w")
    with pytest.raises(carom.TooLarge):
        world.remove(1)
    assert world.remove(1) == 1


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


@pytest.mark.parametrize("address", ["", "a:b", "a:0", "a:65536", "unix:", "tcp://a", "::1", []])
def test_a_bad_address_is_named(address):
    with pytest.raises(ValueError, match="address"):
        carom.connect(address)
