"""How near a round robin at 60 games a pair, with uneven game lengths, ends to the bound of its slots."""

import argparse
import heapq
import random
from collections import Counter
from statistics import fmean

from arena.tournaments import GameKey, Outcome, Tournament, TournamentTerms

GAMES, RUNS = 60, 5
SLOTS = {
    "1 slot each": lambda rng: 1,
    "2 slots each": lambda rng: 2,
    "4 slots each": lambda rng: 4,
    "1 to 8 slots": lambda rng: rng.choice([1, 2, 4, 8]),
}
PACES = {"like paces": 0.0, "paces that differ about tenfold": 0.65}


def simulate(slots: list[int], paces: list[float], rng: random.Random) -> tuple[float, int, int]:
    """The time taken over the bound, and the fewest and most games of a pair at halfway."""
    bots = len(slots)
    tournament = Tournament(TournamentTerms("round-robin", bots, games=GAMES))
    tournament.add_round(tournament.snapshot().next_round())
    free, busy, now = dict(enumerate(slots)), [0.0] * bots, 0.0
    running: list[tuple[float, GameKey]] = []
    met: Counter[frozenset[int]] = Counter()
    pairs = bots * (bots - 1) // 2
    for finished in range(1, pairs * GAMES + 1):
        for key in tournament.start_games(free):
            length = (paces[key.lineup[0]] + paces[key.lineup[1]]) * rng.lognormvariate(0, 0.7)
            heapq.heappush(running, (now + length, key))
            for seed in key.lineup:
                free[seed] -= 1
                busy[seed] += length
        now, key = heapq.heappop(running)
        tournament.record(key, Outcome.of_scores((0.5, 0.5)))
        free[key.lineup[0]] += 1
        free[key.lineup[1]] += 1
        met[frozenset(key.lineup)] += 1
        if finished == pairs * GAMES // 2:
            halfway = min(met.values()) if len(met) == pairs else 0, max(met.values())
    assert tournament.is_over
    assert set(met.values()) == {GAMES}
    # No schedule can end before the bot with the most playing time for each of its slots.
    return now / max(time / count for time, count in zip(busy, slots, strict=True)), *halfway


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=18)
    bots = parser.parse_args().bots
    for slot_name, draw_slots in SLOTS.items():
        for pace_name, spread in PACES.items():
            runs = []
            for rng in map(random.Random, range(RUNS)):
                slots = [draw_slots(rng) for _ in range(bots)]
                runs.append(simulate(slots, [rng.lognormvariate(0, spread) for _ in range(bots)], rng))
            ratios, fewest, most = zip(*runs, strict=True)
            print(
                f"{slot_name}, {pace_name}: {fmean(ratios):.3f}× the bound, at worst {max(ratios):.3f}×; "
                f"at halfway a pair has {min(fewest)} to {max(most)} games"
            )


if __name__ == "__main__":
    main()
