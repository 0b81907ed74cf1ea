"""The games that hosted bots get after a deadline, so that a last-minute submission is rated too."""

import math
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from arena.matchmaking.pairing import Pairing
from arena.matchmaking.ties import Ties
from arena.model import Entrant


class DeadlineQuota:
    """Their code is fixed, so a later game between them is as good as one that was in time."""

    def __init__(self, games: Mapping[Entrant, int], wanted: int, ties: Ties) -> None:
        """`games` has each hosted version that was current at the deadline, with its games by then."""
        self._short = {bot: wanted - played for bot, played in games.items()}
        self._ties = ties
        self._met: Counter[Pairing] = Counter()
        self._surplus: Counter[Entrant] = Counter()

    def admit(self, game: Pairing) -> bool:
        """Whether the next game after the deadline counts. Ask in the order in which they were scheduled."""
        first, second = game
        if not (first in self._short and second in self._short) or self._are_tied(first, second):
            return False
        if self._short[first] <= 0 and self._short[second] <= 0:
            return False
        self._met[game] += 1
        for bot, lead in ((first, 1), (second, -1)):
            self._short[bot] -= 1
            self._surplus[bot] += lead
        return True

    def least_left(self, playing: Collection[Entrant]) -> int:
        """How many more games these bots need, at the least."""
        short = [self._short[bot] for bot in self._waiting(playing)]
        return max([math.ceil(sum(short) / 2), *short])

    def plan(self, playing: Collection[Entrant]) -> Iterator[Pairing]:
        """Those games, in which each meets as many opponents as it can, twice each. They are admitted."""
        while waiting := self._waiting(playing):
            bot = max(waiting, key=lambda each: (self._short[each], each))
            others = (each for each in playing if not self._are_tied(bot, each))
            other = min(others, key=lambda each: self._unfitness(bot, each))
            both = Pairing(bot, other), Pairing(other, bot)
            game = min(both, key=lambda each: (self._met[each], self._surplus[each.first]))
            self.admit(game)
            yield game

    def _waiting(self, playing: Collection[Entrant]) -> list[Entrant]:
        short = (bot for bot in playing if self._short[bot] > 0)
        return [bot for bot in short if not all(self._are_tied(bot, other) for other in playing)]

    def _unfitness(self, bot: Entrant, other: Entrant) -> tuple[int, ...]:
        rounds, is_half_played = divmod(self._met[Pairing(bot, other)] + self._met[Pairing(other, bot)], 2)
        lot = zlib.crc32(f"{bot.account.id}:{other.account.id}".encode())
        return rounds, -is_half_played, self._short[other] <= 0, lot

    def _are_tied(self, one: Entrant, other: Entrant) -> bool:
        return other.account in self._ties[one.account]
