"""How often a bot comes first on the ladder and in equal games, by when and how often it was submitted."""

import argparse
import random
from itertools import permutations

from arena.hosting.settings import Hosting
from arena.model import Account, Entrant, Kind
from arena.ratings import Constants, Counted
from arena.ratings.bayes import BayesElo
from arena.tournaments import Outcome, Tournament, TournamentTerms
from arena.tournaments.estimates import estimates_of
from arena.tournaments.system import merits_by_rating

RULES = BayesElo()
OTHERS, STEP, GAP, VERSIONS, RUSH_GAMES = 11, 20, 50, 30, 40
SUBJECT = OTHERS
CASES = {
    "ahead, early": (GAP, "early"),
    "ahead, last": (GAP, "last"),
    "behind, early": (-GAP, "early"),
    "behind, resubmits": (-GAP, "resubmits"),
}


class Season:
    """The others are 20 Elo apart from 0 down, and have played their rush on the ladder."""

    def __init__(self, strength: float, rng: random.Random) -> None:
        self._rng = rng
        self._strengths = [*(-STEP * place for place in range(OTHERS)), strength]
        self._bots = [Entrant(Account(number, str(number)), Kind.BOT, 1) for number in range(OTHERS + 1)]
        self._book = RULES.open_book(Constants(advantage=0, drawelo=0.01))
        for first, second in permutations(range(OTHERS), 2):
            self._play_on_ladder(first, second, RUSH_GAMES // 2)

    def submit(self, when: str) -> None:
        """Early, it plays its whole rush. Otherwise each version has just the games that list it."""
        if when == "early":
            for other in range(OTHERS):
                self._play_on_ladder(SUBJECT, other, RUSH_GAMES)
            return
        for version in range(1, VERSIONS + 1 if when == "resubmits" else 2):
            self._bots[SUBJECT] = self._bots[SUBJECT]._replace(version=version)
            for other in self._rng.sample(range(OTHERS), RULES.games_to_list):
                self._play_on_ladder(SUBJECT, other, 1)
            if self.ladder()[0] == SUBJECT:
                return

    def ladder(self) -> list[int]:
        return [row.entrant.account.id for row in self._book.standings(0).tables[0].rows]

    def winners_of_equal_games(self) -> list[int]:
        """The server draws the seeds by lot. Here they are the ladder's, in case seeds should matter."""
        seeds, lot = self.ladder(), self._rng.getrandbits(30)
        tournament = Tournament(TournamentTerms("equal", len(seeds), Hosting().deadline_games, lot=lot))
        tournament.add_round(planned := tournament.snapshot().next_round())
        for key in (key for pairing in planned.pairings() for key in pairing.game_keys()):
            won = self._wins(seeds[key.lineup[0]], seeds[key.lineup[1]], 1)
            tournament.record(key, Outcome.of_scores((won, 1 - won)))
        crosstable = tournament.snapshot().crosstable
        orders = [each.order for each in merits_by_rating(estimates_of(crosstable))]
        return [bot for bot, order in zip(seeds, orders, strict=True) if order == max(orders)]

    def _wins(self, first: int, second: int, games: int) -> int:
        chance = 1 / (1 + 10 ** ((self._strengths[second] - self._strengths[first]) / 400))
        return sum(self._rng.random() < chance for _ in range(games))

    def _play_on_ladder(self, first: int, second: int, games: int) -> None:
        wins, pair = self._wins(first, second, games), (self._bots[first], self._bots[second])
        self._book.add_counts([Counted(*pair, 1, wins), Counted(*pair, 0, games - wins)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seasons", type=int, default=400)
    seasons = parser.parse_args().seasons
    for name, (strength, when) in CASES.items():
        on_ladder = in_tournament = 0.0
        for number in range(seasons):
            season = Season(strength, random.Random(f"{name} {number}"))
            season.submit(when)
            on_ladder += season.ladder()[0] == SUBJECT
            winners = season.winners_of_equal_games()
            in_tournament += (SUBJECT in winners) / len(winners)
        print(
            f"{name}: ladder {on_ladder / seasons:.1%}, equal games {in_tournament / seasons:.1%}", flush=True
        )


if __name__ == "__main__":
    main()
