"""How often a tournament of bots of normal strengths finds the true order, and how well it knows that."""

import argparse
import math
from collections import Counter
from itertools import combinations

import numpy as np

from arena.tournaments import Outcome, Round, Snapshot, Standing, TournamentTerms
from arena.tournaments.history import History
from arena.tournaments.systems import system_for
from bayeselo.model import ELO_PER_UNIT, Model

CYCLE_EDGE = 200
DRAWELO = 200
BANDS = (0, 0.05, 0.2, 0.4, 0.6, 0.8, 0.95, 1.001)
OUTCOMES = tuple(Outcome.of_scores((score, 1 - score)) for score in (1, 0.5, 0))


def chances(elo: np.ndarray, case: str) -> tuple[np.ndarray, np.ndarray]:
    """The first side's chances to win and to lose, for every pair."""
    lead = elo[:, None] - elo
    if case == "cycle":
        # Each of the best three has an edge over one of the others, and the best is prey to the second.
        top = np.argsort(-elo)[2::-1]
        lead[top, np.roll(top, -1)] += CYCLE_EDGE
        lead[np.roll(top, -1), top] -= CYCLE_EDGE
    advantage, drawelo = (33, DRAWELO) if case == "draws" else (0, 0)
    return 1 / (1 + 10 ** ((drawelo - lead - advantage) / 400)), 1 / (
        1 + 10 ** ((drawelo + lead + advantage) / 400)
    )


def play(terms: TournamentTerms, elo: np.ndarray, case: str, rng: np.random.Generator) -> Snapshot:
    """Plays whole rounds at once, since the order of a round's games does not matter here."""
    wins, losses = (each.tolist() for each in chances(elo, case))
    system, history = system_for(terms), History(terms)
    while not history.fully_planned:
        planned: Round = system.plan(history)
        history.rounds.append(planned)
        keys = [key for pairing in planned.pairings() for key in pairing.game_keys()]
        for key, luck in zip(keys, rng.random(len(keys)).tolist(), strict=True):
            win, loss = wins[key.lineup[0]][key.lineup[1]], losses[key.lineup[0]][key.lineup[1]]
            history.outcomes[key] = OUTCOMES[(luck >= win) + (luck >= 1 - loss)]
    return Snapshot(system, history)


def share(hits: int, runs: int) -> str:
    return f"{hits / runs:.1%} ±{196 * math.sqrt(hits * (runs - hits) / runs**3):.1f}"


def print_calibration(stated: list[tuple[float, bool]]) -> None:
    probability, came_true = np.array(stated).T
    bands = np.digitize(probability, BANDS)
    for band in np.unique(bands):
        chosen = bands == band
        count = int(chosen.sum())
        stated_mean, hits = probability[chosen].mean(), came_true[chosen].sum()
        print(f"  stated {stated_mean:6.1%}, true {share(hits, count)} of {count}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--case", choices=["plain", "draws", "cycle"], default="plain")
    parser.add_argument("--bots", type=int, default=60)
    parser.add_argument("--spread", type=float, default=300, help="the standard deviation of their Elo")
    parser.add_argument("--budget", type=int, default=7080)
    parser.add_argument("--all-places", action="store_true")
    parser.add_argument("--round-robin", type=int, metavar="GAMES", help="play this instead, at GAMES a pair")
    options = parser.parse_args()
    hits: Counter[str] = Counter()
    stated, leaders, margins = [], [], []
    for run in range(options.runs):
        rng = np.random.default_rng([options.seed, run])
        elo = rng.normal(0, options.spread, options.bots)
        terms = TournamentTerms(
            "adaptive",
            options.bots,
            budget=options.budget,
            places="all" if options.all_places else 3,
            lot=run,
        )
        if options.round_robin:
            terms = TournamentTerms("round-robin", options.bots, games=options.round_robin)
        snapshot = play(terms, elo, options.case, rng)
        table: list[Standing] = snapshot.standings()
        shown = (elo - elo.mean()) * Model(0, DRAWELO / ELO_PER_UNIT if options.case == "draws" else 0).scale
        truth = np.argsort(-elo).tolist()
        hits["strongest"] += table[0].seed == truth[0]
        hits["three"] += [row.seed for row in table[:3]] == truth[:3]
        meetings = [
            snapshot.crosstable.games[one.seed, other.seed] for one, other in combinations(table[:3], 2)
        ]
        hits["level"] += max(meetings) - min(meetings) <= 2
        for row in table:
            stated.append((row.strongest, row.seed == truth[0]))
            hits["places"] += row.best_place <= truth.index(row.seed) + 1 <= row.worst_place
        hits["elos"] += sum(abs(row.elo - shown[row.seed]) <= row.margin for row in table)
        leaders.append(table[0].strongest)
        margins.append(np.quantile([row.margin for row in table], [0.5, 1]))
    runs = options.runs
    print(f"{terms.system}, {snapshot.games_played:,} games, {options.case}, {runs} runs")
    print(f"  the strongest {share(hits['strongest'], runs)} (stated {np.mean(leaders):.1%})")
    print(f"  the first three in order {share(hits['three'], runs)}")
    print(f"  the first three met equally often {hits['level'] / runs:.1%}")
    print(f"  true place within the range {hits['places'] / runs / options.bots:.1%}")
    print(f"  true Elo within the interval {hits['elos'] / runs / options.bots:.1%}")
    print("  median and widest interval ±{:.0f} and ±{:.0f}".format(*np.mean(margins, axis=0)))
    print_calibration(stated)


if __name__ == "__main__":
    main()
