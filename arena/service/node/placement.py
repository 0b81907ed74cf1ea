"""Which node should own each league. Every node works out the same answer from the same survey."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from arena.store.coordination import Peer


def place(nodes: Sequence[Peer], owners: Mapping[str, int | None]) -> dict[str, int]:
    """Each league's node. A league stays where it is unless moving it makes the loads more even."""
    able: dict[str, list[int]] = defaultdict(list)
    for node in nodes:
        for league in node.leagues:
            able[league].append(node.id)
    leagues = sorted(able)
    placed = {league: node for league in leagues for node in able[league] if node == owners.get(league)}
    load = Counter(placed.values())
    for league in sorted(leagues, key=lambda league: league in placed):
        idlest = min(able[league], key=lambda node: (load[node], node))
        if league in placed:
            if load[placed[league]] - load[idlest] < 2:
                continue
            load[placed[league]] -= 1
        placed[league] = idlest
        load[idlest] += 1
    return placed
