"""How well games of 3, 4 and 8 sides are rated: the coverage of intervals, and the order beside two peers.

Each bot performs at its skill plus noise, and places follow from the performances. A bot's true Elo is what
BayesElo gives it from very many games of two, between all pairs.
"""

import argparse
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import trueskill
from openskill.models import PlackettLuce

import bayeselo
from arena.model import Account, Entrant, Kind, places_by, score_of
from arena.ratings import Constants, Result, Seat
from arena.ratings.bayes import BayesElo
from bayeselo import Ranking
from bayeselo.arrays import Floats

BOTS, GAMES_EACH, SKILL_SPREAD = 30, 100, 0.7
SAMPLES_FOR_TRUTH = 20_000
ENTRANTS = [Entrant(Account(bot, str(bot)), Kind.BOT) for bot in range(BOTS)]

Noise = Callable[[np.random.Generator, Floats], Floats]
NOISES: dict[str, Noise] = {
    "normal": lambda rng, skills: rng.normal(skills),
    "Gumbel": lambda rng, skills: rng.gumbel(skills, 0.78),
    "heavy tails": lambda rng, skills: skills + rng.standard_t(3, skills.shape),
    "normal, with ties": lambda rng, skills: rng.normal(skills).round(),
}


class Trial(NamedTuple):
    skills: Floats
    true_elo: Floats
    games: list[Ranking[int]]


def trials(sides: int, noise: Noise, count: int, seed: int) -> Iterator[Trial]:
    rng = np.random.default_rng([seed, sides])
    for _ in range(count):
        skills, played, games = rng.normal(0, SKILL_SPREAD, BOTS), np.zeros(BOTS), []
        while played.min() < GAMES_EACH:
            lineup = rng.permutation(np.argsort(played + rng.random(BOTS))[:sides])
            played[lineup] += 1
            games.append(Ranking(lineup.tolist(), places_by(noise(rng, skills[lineup]).tolist())))
        yield Trial(skills, true_elo(noise(rng, np.tile(skills[:, None], SAMPLES_FOR_TRUTH))), games)


def true_elo(performances: Floats) -> Floats:
    games = [
        (one, other, score, int(np.count_nonzero(compare(performances[one], performances[other]))))
        for one, other in combinations(range(BOTS), 2)
        for score, compare in ((1, np.greater), (0.5, np.equal), (0, np.less))
    ]
    elo = bayeselo.fit(games, advantage=0, drawelo="auto").elo
    return np.array([elo[bot] for bot in range(BOTS)])


def covered_by_library(trial: Trial) -> float:
    rows = bayeselo.rate(trial.games)
    return sum(-row.minus <= trial.true_elo[row.name] - row.elo <= row.plus for row in rows) / BOTS


def in_league(trial: Trial) -> tuple[Floats, Floats]:
    """Each bot's Elo and bound, as a league of refereed games publishes them."""
    book = BayesElo(mean_rating=0).open_book(Constants(0, 0))
    for number, game in enumerate(trial.games):
        places = [int(place) for place in game.places]
        seats = zip(game.players, places, strict=True)
        book.add(
            Result(number, 0, tuple(Seat(ENTRANTS[bot], score_of(at, places), "", at) for bot, at in seats))
        )
    found = book.estimates(ENTRANTS)
    return np.array([found[each].elo for each in ENTRANTS]), np.array(
        [found[each].bound for each in ENTRANTS]
    )


def by_trueskill(games: list[Ranking[int]]) -> Floats:
    # The peers are told that skills do not drift, and TrueSkill is told how common ties are.
    ties = np.mean([one == other for game in games for one, other in combinations(game.places, 2)])
    model = trueskill.TrueSkill(tau=0, draw_probability=float(ties))
    ratings = [model.create_rating() for _ in range(BOTS)]
    for game in games:
        after = model.rate([(ratings[bot],) for bot in game.players], game.places)
        for bot, (rating,) in zip(game.players, after, strict=True):
            ratings[bot] = rating
    return np.array([rating.mu for rating in ratings])


def by_openskill(games: list[Ranking[int]]) -> Floats:
    model = PlackettLuce(tau=0)
    ratings = [model.rating() for _ in range(BOTS)]
    for game in games:
        after = model.rate([[ratings[bot]] for bot in game.players], ranks=list(game.places))
        for bot, (rating,) in zip(game.players, after, strict=True):
            ratings[bot] = rating
    return np.array([rating.mu for rating in ratings])


def misordered(ratings: Floats, skills: Floats) -> float:
    opposed = np.subtract.outer(ratings, ratings) * np.subtract.outer(skills, skills) < 0
    return float(opposed.sum() / (BOTS * (BOTS - 1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100, help="leagues for each line")
    parser.add_argument("--peer-trials", type=int, default=25, help="how many of them the peers rate too")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("Percentages. A difference is ours less the peer's, ± two standard errors.")
    print(
        "sides | noise | covered: library | league | wrong order: ours | TrueSkill | OpenSkill | differences"
    )
    for sides in (3, 4, 8):
        for name, noise in NOISES.items():
            covered, wrong = [], []
            for trial in trials(sides, noise, options.trials, options.seed):
                elo, bounds = in_league(trial)
                covered.append([covered_by_library(trial), np.mean(np.abs(elo - trial.true_elo) <= bounds)])
                if len(wrong) < options.peer_trials:
                    ratings = elo, by_trueskill(trial.games), by_openskill(trial.games)
                    wrong.append([misordered(each, trial.skills) for each in ratings])
            shares = [f"{100 * share:.1f}" for share in (*np.mean(covered, 0), *np.mean(wrong, 0))]
            gaps = 100 * (np.array(wrong)[:, :1] - np.array(wrong)[:, 1:]).T
            spreads = [f"{gap.mean():+.2f} ± {2 * gap.std(ddof=1) / len(gap) ** 0.5:.2f}" for gap in gaps]
            print(sides, name, *shares, *spreads, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
