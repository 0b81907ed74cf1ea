"""The measurements that are taken as things happen. Those that can be read off at a scrape are not here."""

from functools import cache

from prometheus_client import Counter, Histogram

from arena.store.journal import QUICK_BUCKETS

_SLOW = (0.1, 1, 5, 15, 60, 300, 900, 3600, 14400)

GAMES = Counter("arena_games", "Games that have ended", ["league", "reason"])
RUNNER_FAILURES = Counter("arena_runner_failures", "Runners that failed while they had jobs", ["league"])
WAIT_SECONDS = Histogram("arena_wait_seconds", "From a free slot to a ranked game", ["league"], buckets=_SLOW)
_ACTION_SECONDS = Histogram(
    "arena_action_seconds", "From an action to its being stored", ["league"], buckets=QUICK_BUCKETS
)
LOOP_LAG_SECONDS = Histogram("arena_loop_lag_seconds", "How late a timer fires", buckets=QUICK_BUCKETS)
REFIT_SECONDS = Histogram(
    "arena_refit_seconds", "Working out the standings", ["league"], buckets=QUICK_BUCKETS
)


@cache
def action_seconds(league: str) -> Histogram:
    """Cached, since looking up a label costs more than the measuring."""
    return _ACTION_SECONDS.labels(league)
