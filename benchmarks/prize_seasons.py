"""How often a bot takes first prize in simulated seasons, with the server's own pairing, fit and places."""

import argparse
import random
from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

from arena.matchmaking import PairHistory, ScheduleSettings
from arena.matchmaking.information import Strength, Strengths
from arena.matchmaking.pairing import Matchmaker, Seeker
from arena.model import Account, Entrant, Kind
from arena.ratings import Constants, Counted
from arena.ratings.bayes import BayesElo
from arena.ratings.prizes import prize_places, with_prize_intervals

RULES, SCHEDULE = BayesElo(), ScheduleSettings()
GAP, VERSIONS, OTHERS = 50, 30, 11
SLOTS = 4  # The default of arena-bot.
ALL_GAMES = OTHERS * SCHEDULE.rush_games


class Field(NamedTuple):
    """The 11 other bots."""

    step: float
    """How far each one's true Elo is below that of the one before. The best is at 0."""
    hours: int = 0
    """For how long each pair has gone on after its rush."""


FIELDS = {"close": Field(20), "wide": Field(50), "old": Field(20, hours=7 * 24)}


class Season:
    """The field has played its games. Then one more bot comes, and nobody plays after it leaves."""

    def __init__(self, field: Field, strength: float, seed: int) -> None:
        self._random = random.Random(seed)
        self._field = [Entrant(Account(number, f"bot{number}"), Kind.BOT, 1) for number in range(OTHERS)]
        self._bot = Entrant(Account(OTHERS, "subject"), Kind.BOT, 1)
        self._strengths = {bot.account: -field.step * place for place, bot in enumerate(self._field)}
        self._strengths[self._bot.account] = strength
        self._history = PairHistory()
        self._book = RULES.open_book(Constants(advantage=0, drawelo=0.01))
        # In whatever order they are scheduled, each pair ends with the same games.
        for first, second in permutations(self._field, 2):
            self._play(first, second, (SCHEDULE.rush_games + field.hours) // 2)

    def play(self, slots: int) -> bool:
        """Fills the bot's slots once. False if the rush has no game left for it."""
        known = self._book.standings(0).estimates
        estimates = Strengths({bot: Strength.from_bound(each.elo, each.bound) for bot, each in known.items()})
        seekers = [Seeker(bot, slots, -self._random.uniform(1, 600)) for bot in self._field]
        seekers.append(Seeker(self._bot, slots, 0, share=max(1, slots // 2)))
        pairings = Matchmaker(self._history, SCHEDULE, 0, estimates, self._field).pair(seekers, [self._bot])
        for first, second in pairings:
            self._play(first, second, 1)
        return bool(pairings)

    def start_new_version(self) -> None:
        self._bot = self._bot._replace(version=self._bot.version + 1)

    def leads(self) -> bool:
        table = self._book.standings(0).tables[0]
        places = prize_places(with_prize_intervals(table, self._book, SCHEDULE.rush_games))
        return any(row.entrant == self._bot and place == 1 for row, place in places.items())

    def _play(self, first: Entrant, second: Entrant, games: int) -> None:
        chance = 1 / (1 + 10 ** ((self._strengths[second.account] - self._strengths[first.account]) / 400))
        wins = sum(self._random.random() < chance for _ in range(games))
        self._book.add_counts([Counted(first, second, 1, wins), Counted(first, second, 0, games - wins)])
        self._history.add_finished((first, second), games, 1, 0)


def rerolls(field: Field, seed: int) -> bool:
    """A bot that is 50 behind plays 10 games with each of 30 versions, and leaves if one leads."""
    season = Season(field, -GAP, seed)
    for _ in range(VERSIONS):
        for played in range(0, RULES.games_to_list, SLOTS):
            season.play(min(SLOTS, RULES.games_to_list - played))
        if season.leads():
            return True
        season.start_new_version()
    return False


def leaves_when_leading(field: Field, seed: int) -> bool:
    """A bot that is 50 behind looks at the prize places whenever its slots are free, for up to 440 games."""
    season = Season(field, -GAP, seed)
    while season.play(SLOTS):
        if season.leads():
            return True
    return False


def stays(field: Field, strength: float, seed: int, trials: int = 0) -> bool:
    """With all 440 games played their order does not matter, so they are scheduled together."""
    season = Season(field, strength, seed)
    for _ in range(trials):
        season.play(slots=RULES.games_to_list)
        season.start_new_version()
    season.play(slots=ALL_GAMES)
    return season.leads()


BOTS: dict[str, Callable[[Field, int], bool]] = {
    "rerolls": rerolls,
    "leaves": leaves_when_leading,
    "behind": lambda field, seed: stays(field, -GAP, seed),
    "ahead": lambda field, seed: stays(field, GAP, seed),
    "ahead-after-trials": lambda field, seed: stays(field, GAP, seed, VERSIONS - 1),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seasons", type=int, default=200)
    parser.add_argument("--bots", nargs="+", choices=BOTS, default=list(BOTS))
    parser.add_argument("--fields", nargs="+", choices=FIELDS, default=list(FIELDS))
    options = parser.parse_args()
    for name in options.fields:
        for bot in options.bots:
            wins = sum(BOTS[bot](FIELDS[name], seed) for seed in range(options.seasons))
            print(
                f"{name} field, {bot}: {wins} of {options.seasons}, {wins / options.seasons:.1%}", flush=True
            )


if __name__ == "__main__":
    main()
