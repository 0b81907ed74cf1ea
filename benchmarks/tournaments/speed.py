"""What large tournaments cost the thread that runs the games, and how long their slow work takes."""

import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from arena.tournaments import Outcome, Tournament, TournamentTerms

MOST_GAMES = 70_800
CASES = (
    TournamentTerms("round-robin", 60, games=40),
    TournamentTerms("round-robin", 1000),
    TournamentTerms("gauntlet", 1000),
    TournamentTerms("swiss", 1000),
    TournamentTerms("knockout", 1000),
    TournamentTerms("adaptive", 1000, budget=40_000),
)


def measure(terms: TournamentTerms, pool: ThreadPoolExecutor) -> dict[str, list[float]]:
    rng, times = random.Random(1), defaultdict(list)
    elo = [rng.gauss(0, 300) for _ in range(terms.entrants)]

    def timed(name, call, *arguments):
        start = time.thread_time()
        answer = call(*arguments)
        times[name].append(time.thread_time() - start)
        return answer

    def in_thread(name, call):
        work = pool.submit(timed, name, call)
        while not work.done():
            start = time.perf_counter()
            time.sleep(0.001)
            times["a 1 ms sleep beside slow work"].append(time.perf_counter() - start)
        return work.result()

    tournament = Tournament(terms)
    free, running, rounds, outcomes = dict.fromkeys(range(terms.entrants), 2), [], [], {}
    while not tournament.is_over and len(outcomes) < MOST_GAMES:
        if tournament.needs_round:
            rounds.append(in_thread("next_round", timed("snapshot", tournament.snapshot).next_round))
            timed("add_round", tournament.add_round, rounds[-1])
        for key in timed("start_games", tournament.start_games, free):
            running.append(key)
            free[key.lineup[0]] -= 1
            free[key.lineup[1]] -= 1
        key = running.pop(rng.randrange(len(running)))
        chance = 1 / (1 + 10 ** ((elo[key.lineup[1]] - elo[key.lineup[0]]) / 400))
        outcomes[key] = Outcome.of_scores((1, 0) if rng.random() < chance else (0, 1))
        timed("record", tournament.record, key, outcomes[key])
        free[key.lineup[0]] += 1
        free[key.lineup[1]] += 1
    in_thread("standings", timed("snapshot", tournament.snapshot).standings)
    in_thread("restore", lambda: Tournament(terms, rounds, outcomes, running))
    return times


def main() -> None:
    with ThreadPoolExecutor(1) as pool:
        for terms in CASES:
            print(f"{terms.system}, {terms.entrants} entrants: median, p99 and most, in ms", flush=True)
            for name, times in measure(terms, pool).items():
                figures = 1000 * np.quantile(times, [0.5, 0.99, 1])
                print(f"  {name:32}" + "".join(f"{figure:9.2f}" for figure in figures))


if __name__ == "__main__":
    main()
