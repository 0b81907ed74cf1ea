"""The tournaments of a run. These block."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations

import requests

from arena.model import Json
from tests.hosted import admin
from tests.processes import ArenaServer


class RoundRobins:
    def __init__(self, node: ArenaServer) -> None:
        self.due: Counter[tuple[str, ...]] = Counter()
        """The games of them all, by White's and Black's names."""
        self._node = node
        self._names: list[str] = []

    def schedule(self, entrants: Sequence[str], games: int = 2) -> None:
        self._names.append(name := f"cup{len(self._names) + 1}")
        terms = ["--system", "round-robin", "--games", str(games), "--entrants", ",".join(entrants)]
        admin(
            self._node, "tournament", name, "--league", "rbc", *terms, "--start", "now", "--reason", "A test"
        )
        self.due.update(dict.fromkeys(permutations(entrants, 2), games // 2))

    def are_finished(self) -> bool:
        return all(each.get("state") == "finished" for each in self.published())

    def counted(self) -> Counter[str]:
        """Each entrant's games in the standings."""
        rows = (row for each in self.published() for row in each["standings"])
        return sum((Counter({row["name"]: row["games"]}) for row in rows), Counter())

    def published(self) -> list[Json]:
        url = f"{self._node.url}/api/v1/leagues/rbc/tournaments"
        return [requests.get(f"{url}/{name}", timeout=60).json() for name in self._names]
