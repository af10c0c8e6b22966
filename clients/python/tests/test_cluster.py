"""Node lists, against mocks."""

import pytest
from mock_node import Refusal, in_turn


def removals(count):
    return [lambda c, n=n: c.world("w").remove(n) for n in range(count)]


def ids_seen(node):
    return [args["id"] for _, _, args in node.seen]


def test_a_pipeline_keeps_its_order_through_a_move(connect, start_node):
    owner = start_node(lambda method, world, args: args["id"])
    other = start_node(in_turn(*range(20), then=Refusal("moved", address=owner.address)))
    assert connect(other.address).together(*removals(500)) == list(range(500))
    assert ids_seen(owner) == list(range(20, 500))


def test_a_dead_owner_is_passed_over(connect, start_node):
    first, second = start_node(), start_node()
    world = connect([first.address, second.address]).world("w")
    world.remove(1)
    first.die()
    assert world.stats() == 1
    assert second.methods == ["stats"]


@pytest.fixture
def cluster(start_node):
    def answer(method, *_):
        return reports if method == "nodes" else True

    nodes = [start_node(answer) for _ in range(4)]
    reports = [
        {"name": "n", "address": node.address, "worlds": 1, "load": load, "draining": load == 0}
        for node, load in zip(nodes, (0.9, 0.01, 0.01, 0))
    ]
    return nodes


def test_new_worlds_spread_over_the_light_nodes(connect, cluster):
    client = connect([node.address for node in cluster[:2]])
    creates = [lambda c, n=n: c.world(f"w{n}").create() for n in range(4)]
    assert client.together(*creates, lambda c: c.world("w1").clear()) == [True] * 5
    assert [node.methods.count("create") for node in cluster] == [0, 2, 2, 0]
    assert cluster[0].methods == ["nodes"]
    assert [method for method, world, _ in cluster[2].seen if world == "w1"] == ["create", "clear"]


def test_a_copy_is_made_beside_its_original(connect, cluster):
    cluster[0].answer = in_turn(then=Refusal("moved", address=cluster[3].address))
    assert connect([node.address for node in cluster]).world("copy").create(from_="level")
    assert cluster[3].seen[-1] == ("create", "copy", {"from": "level"})


def test_drain_needs_one_address(connect, cluster):
    with pytest.raises(ValueError, match="one node"):
        connect([node.address for node in cluster]).drain()
    assert not any(node.seen for node in cluster)
