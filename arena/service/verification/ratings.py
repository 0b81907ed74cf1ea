"""Rebuilding a league's ratings from its single results, to compare them with the server's."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby

from sqlalchemy import Engine

from arena.leagues.league import League
from arena.mean_points import decimals_for
from arena.model import Json
from arena.ratings import Result, Source, Standings, as_json
from arena.service.deadlines.frozen import book_of
from arena.service.standings.result_counter import enter_past
from arena.store.facts import read_facts
from arena.store.inspection import Mark, mark
from arena.store.leagues import read_bots
from arena.store.results import read_past, results_numbered
from bayeselo.covariance import LARGEST_EXACT

# A fit that starts from the last one stops at a slightly different point.
_TOLERANCE = 0.05
# In a large group each bound is an estimate, within 5%, that depends on the order of the entrants.
_ESTIMATED_BOUND_TOLERANCE = 0.1
_PAUSES_SECONDS = (0, 0.5, 2)


def check_ratings(engine: Engine, league: League, published: Callable[[], Json] | None) -> list[str]:
    """How the rebuilt ratings differ from the server's. `published` asks a running server for them."""
    # A running server may be a moment behind, or an admin may void a game between two reads.
    for pause in _PAUSES_SECONDS if published else (0,):
        if not (differences := _compare(engine, league, published, pause)):
            break
    return differences


def _compare(engine: Engine, league: League, published: Callable[[], Json] | None, pause: float) -> list[str]:
    settled = mark(engine, league.name)
    time.sleep(pause)
    shown, now = published() if published else None, time.time()
    later = _results_since(engine, league.name, settled)
    with engine.connect() as connection:
        versions = {bot.account: bot.version for bot in read_bots(connection, league.name)}
        facts = read_facts(connection, league.name)

    book = book_of(league, facts, [], read_past(engine, league.name, *settled, in_full=True).results)
    as_loaded = book_of(league, facts, [], [])
    rebuilt = book.standings(now, versions)
    # A server reads totals in place of single results where it can.
    enter_past(read_past(engine, league.name, *settled, in_full=not league.rates_totals), as_loaded)
    loaded = as_loaded.standings(now, versions)
    differences = list(_differences(rebuilt, dict(as_json(loaded)), "a server would load"))
    if shown is not None:
        # The server has heard of the later results in the order that they ended, up to some point.
        for results in _as_entered(later):
            if rebuilt.tables[0].games >= shown["tables"][0]["games"]:
                break
            for result in results:
                book.add(result)
            rebuilt = book.standings(now, versions)
        differences += _differences(rebuilt, shown, "the server publishes")
    return differences


def _results_since(engine: Engine, league: str, settled: Mark) -> list[Result]:
    numbers = [*settled.running, *range(settled.last_number + 1, mark(engine, league).last_number + 1)]
    return sorted(results_numbered(engine, league, numbers), key=lambda result: result.played_at)


def _as_entered(results: list[Result]) -> Iterator[list[Result]]:
    """The results as the server enters them: one at a time, but an import as a whole."""
    for source, run in groupby(results, lambda result: result.source):
        together = list(run)
        yield from [together] if source is Source.IMPORTED else ([result] for result in together)


def _differences(rebuilt: Standings, other: Json, source: str) -> Iterator[str]:
    ours, theirs = _entries(dict(as_json(rebuilt))), _entries(other)
    sizes = Counter(rebuilt.groups.values())
    for name, entry in ours.items():
        # Groups are numbered as they are met, so they are not compared.
        if sizes[entry.pop("group", None)] > LARGEST_EXACT and name in theirs and "elo" in entry:
            _accept_bound(entry, theirs[name]["bound"])
    for name in {**ours, **theirs}:
        if name not in theirs:
            yield f"{name} follows from the results, but is not in what {source}"
        elif name not in ours:
            yield f"{name} does not follow from the results, but is in what {source}"
        elif fields := _differing(ours[name], theirs[name]):
            expected, found = (_listed(entries[name], fields) for entries in (ours, theirs))
            yield f"{name}: the results give {expected}, but {source} {found}"


def _accept_bound(entry: Json, bound: float) -> None:
    """Take on the server's bound if it is near enough. The rating and the Elo are still compared closely."""
    if math.isclose(entry["bound"], bound, rel_tol=_ESTIMATED_BOUND_TOLERANCE):
        entry["rating"] = entry["elo"] - (entry["elo"] - entry["rating"]) * bound / entry["bound"]
        entry["bound"] = bound


def _entries(standings: Json) -> dict[str, Json]:
    entries = {}
    for table in standings["tables"]:
        entries[f"the table {table['name']}"] = {"games": table["games"]}
        for row in table["rows"]:
            # Entrants that are level may come in either order.
            fields = {key: value for key, value in row.items() if key != "rank"}
            entries[f"the {row['kind']} {row['name']} in the table {table['name']}"] = fields
    return entries


def _differing(ours: Json, theirs: Json) -> list[str]:
    # Points have any scale, and their fit is exact.
    tolerance = ours["bound"] / 1000 if "mean" in ours else _TOLERANCE

    def is_same(one: object, other: object) -> bool:
        if isinstance(one, float) and isinstance(other, float):
            return math.isclose(one, other, abs_tol=tolerance)
        return one == other

    return [key for key in ours if not is_same(ours[key], theirs.get(key))]


def _listed(entry: Json, fields: list[str]) -> str:
    decimals = 2 + decimals_for(entry["bound"]) if "mean" in entry else 2
    values = (
        round(value, decimals) if isinstance(value, float) else value for value in map(entry.get, fields)
    )
    return ", ".join(f"{field} {value}" for field, value in zip(fields, values, strict=True))
