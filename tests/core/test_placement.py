from arena.service.node.placement import place
from arena.store.coordination import Peer


def node(number, leagues="abcd"):
    return Peer(number, "", list(leagues), "")


def test_leagues_are_spread_with_as_few_moves_as_possible():
    placed = place([node(1), node(2)], dict.fromkeys("abcd", 1))
    assert sorted(placed.values()) == [1, 1, 2, 2]
    assert place([node(1), node(2)], placed) == placed
    assert place([node(1, "a"), node(2, "a")], {"a": 2}) == {"a": 2}


def test_a_dead_nodes_leagues_go_to_the_idlest():
    assert place([node(1), node(2)], {"a": 1, "b": 1, "c": 3, "d": 3}) == {"a": 1, "b": 1, "c": 2, "d": 2}


def test_a_node_gets_only_the_leagues_in_its_config():
    assert place([node(1, "abc"), node(2, "d")], {}) == {"a": 1, "b": 1, "c": 1, "d": 2}
