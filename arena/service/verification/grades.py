"""Checks the games from which grades follow."""

from collections.abc import Iterator

from sqlalchemy import Engine

from arena.accounts.fields import BASELINE_PREFIX
from arena.model import Origin
from arena.store.grades import read_baseline_games, read_baseline_numbers
from arena.store.leagues import read_game
from arena.store.submissions import read_submissions


def check_baseline_games(engine: Engine, league: str) -> Iterator[str]:
    """Each must have its one place in a series, its side, and code that had been accepted."""
    with engine.connect() as connection:
        unclaimed = set(read_baseline_numbers(connection, league))
        games = list(read_baseline_games(connection, league))
        code = {each.entrant: each.sha256 for each in read_submissions(connection, league) if each.version}
    counted: dict[object, int] = {}
    for key, (number, ordinal, side, score, _) in games:
        unclaimed.discard(number)
        stored = read_game(engine, league, number)
        if stored is None or (scheduled := stored.scheduled).origin is not Origin.BASELINE:
            yield f"game {number}: it counts against a baseline, but was not played as such"
            continue
        rivals = {each for at, each in enumerate(scheduled.entrants) if at != side}
        if len(rivals) != 1 or not rivals.pop().account.name.startswith(BASELINE_PREFIX):
            yield f"game {number}: its other sides are not one baseline"
        if side != ordinal % len(scheduled.sides):
            yield f"game {number}: it is played from the wrong side for its place in the series"
        if scheduled.code != tuple(map(code.get, scheduled.entrants)):
            yield f"game {number}: it was not played by the code that was submitted"
        if key.deadline is not None and scheduled.scheduled_at < key.deadline:
            yield f"game {number}: it is graded, but began before its deadline"
        if score is not None and (first := counted.setdefault((key, ordinal), number)) != number:
            yield f"game {number}: it has the same place in its series as game {first}"
    for number in sorted(unclaimed):
        yield f"game {number}: it is against a baseline, but in no series"
