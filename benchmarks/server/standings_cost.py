"""CPU for the standings after one result, in a class of 100 bots with 10 versions each and with 100.

It covers what the server does for a result: the fit, the table, and the ratings that pairing uses.
"""

import argparse
import os
import random
import time
from collections import Counter
from collections.abc import Iterator
from statistics import median

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As in the server.

from arena.matchmaking.information import Strength, Strengths
from arena.model import Account, Entrant, Kind
from arena.ratings import Constants, Counted, rule_set_class

BOTS, RESULTS = 100, 9


class Term:
    """Bots that improve, and are replaced at random moments. The house bots never are."""

    def __init__(self, versions: int, house_bots: int) -> None:
        self._dice = random.Random(1)
        self.current = [
            Entrant(Account(each, f"bot{each}"), Kind.BOT, 1) for each in range(BOTS + house_bots)
        ]
        self._elo = {bot: self._dice.gauss(0, 200) for bot in self.current}
        self._uploads = self._dice.sample(list(range(BOTS)) * (versions - 1), BOTS * (versions - 1))

    def past(self, games_a_version: int, *, is_mixed: bool) -> list[Counted]:
        games = Counter(self._games(games_a_version // 2))
        if is_mixed:
            everyone = list(self._elo)
            games = Counter(self.game(everyone) for _ in range(games.total()))
        # The server reads its totals in the order of the players, not of time.
        return [Counted(*game, count) for game, count in sorted(games.items())]

    def game(self, field: list[Entrant]) -> tuple[Entrant, Entrant, float]:
        first, second = self._dice.sample(field, 2)
        luck = self._dice.random() - 1 / (1 + 10 ** ((self._elo[second] - self._elo[first] - 30) / 400))
        return first, second, 0.5 if abs(luck) < 0.02 else float(luck < 0)

    def upload(self, bot: int) -> None:
        old = self.current[bot]
        new = self.current[bot] = old._replace(version=old.version + 1)
        self._elo[new] = self._elo[old] + self._dice.gauss(3, 20)

    def _games(self, between_uploads: int) -> Iterator[tuple[Entrant, Entrant, float]]:
        for bot in self._uploads:
            yield from (self.game(self.current) for _ in range(between_uploads))
            self.upload(bot)
        yield from (self.game(self.current) for _ in range(between_uploads * BOTS))


def seconds_for_a_result(versions: int, options: argparse.Namespace) -> float:
    term, book = (
        Term(versions, options.house_bots),
        rule_set_class("bayeselo")().open_book(Constants(0, 0.01)),
    )
    book.add_counts(term.past(options.games, is_mixed=options.mixed))
    book.standings(0)
    times = []
    for number in range(RESULTS):
        if number % 3 == 0:
            term.upload(number)
        book.add_counts([Counted(*term.game(term.current[number : number + 2]), 1)])
        began = time.process_time()
        standings = book.standings(0, {bot.account: bot.version for bot in term.current})
        known = standings.estimates.items()
        Strengths({who: Strength.from_bound(each.elo, each.bound) for who, each in known})
        times.append(time.process_time() - began)
    print(f"{len(standings.groups):,} entrants: median {median(times):.3f} s, worst {max(times):.3f} s")
    return median(times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=40, help="the games that a version plays, on average")
    parser.add_argument("--mixed", action="store_true", help="let any two versions meet, whatever their age")
    parser.add_argument("--house-bots", type=int, default=0, help="further bots, which keep one version")
    options = parser.parse_args()
    small, large = (seconds_for_a_result(each, options) for each in (10, 100))
    print(f"{large / small:.1f}× the cost")
