"""Times one library's fit of one pool, and prints CPU seconds by measure as JSON.

Arguments: the library, the pool, and a limit in CPU seconds.
Each library starts from the games in memory, in the form that it takes.
"""

import json
import signal
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from pools import SHAPES, Pool, simulate

import bayeselo


def seconds(work: Callable[[], object]) -> float:
    """One run if it takes over a second, or else the median of the runs that fill another."""
    # The timer ends this process at the limit. It also coarsens the clock, so it guards the first run only.
    signal.setitimer(signal.ITIMER_PROF, float(sys.argv[3]))
    first = once(work)
    signal.setitimer(signal.ITIMER_PROF, 0)
    times = [first] if first > 1 else []
    while sum(times) < 1 and len(times) < 50:
        times.append(once(work))
    return statistics.median(times)


def once(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def ours(pool: Pool) -> dict[str, float]:
    count = partial(bayeselo.Results.from_arrays, pool.white, pool.black, pool.score)
    games = list(zip(pool.white.tolist(), pool.black.tolist(), pool.score.tolist(), strict=True))
    fit, upcoming = bayeselo.fit(games[:-7]), games[-7:]
    return {
        "arrays": seconds(lambda: bayeselo.fit(count())),
        "tuples": seconds(lambda: bayeselo.fit(games)),
        "counted": seconds(lambda: bayeselo.fit(fit.results)),
        "update": statistics.median(seconds(partial(fit.updated, [game])) for game in upcoming),
    }


def evalica(pool: Pool) -> dict[str, float]:
    from evalica import Winner, bradley_terry

    winner = {1.0: Winner.X, 0.5: Winner.Draw, 0.0: Winner.Y}
    games = pool.white.tolist(), pool.black.tolist(), [winner[score] for score in pool.score.tolist()]
    return {"fit": seconds(lambda: bradley_terry(*games))}


def choix(pool: Pool) -> dict[str, float]:
    """It has no draws, so a draw is a win for each side, as it is in our model."""
    from choix import ilsr_pairwise

    pairs = np.column_stack([pool.white, pool.black])
    wins = [tuple(pair) for pair in np.vstack([pairs[pool.score > 0], pairs[pool.score < 1, ::-1]]).tolist()]
    return {"fit": seconds(lambda: ilsr_pairwise(pool.players, wins))}


if __name__ == "__main__":
    library = {"bayeselo": ours, "evalica": evalica, "choix": choix}[sys.argv[1]]
    print(json.dumps(library(simulate(SHAPES[sys.argv[2]]))))
