"""Checking each tournament's games against its plan, and its standings against its games."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from sqlalchemy import Engine

from arena.model import Json
from arena.store.inspection import TournamentGame, tournament_games
from arena.store.tournaments import StoredTournament, TournamentRecord, TournamentState, read_tournaments
from arena.tournaments import GameKey, Snapshot, Standing, Tournament

_PAUSES_SECONDS = (0.5, 2)
_FIGURES = ("rank", "points", "games", "wins", "draws", "losses", "forfeits")

Published = Callable[[str], Json]
"""Asks a running server for a tournament, by its name."""


def check_tournaments(engine: Engine, league: str, published: Published | None) -> tuple[int, list[str]]:
    """How many tournaments the league has, and what is wrong with them."""
    count, problems = _check(engine, league, published)
    # Play goes on between two reads. Damage is what stays the same.
    for pause in _PAUSES_SECONDS if published else ():
        if problems:
            time.sleep(pause)
            again = set(_check(engine, league, published)[1])
            problems = [problem for problem in problems if problem in again]
    return count, problems


def _check(engine: Engine, league: str, published: Published | None) -> tuple[int, list[str]]:
    games: defaultdict[str | None, list[TournamentGame]] = defaultdict(list)
    for game in tournament_games(engine, league):
        games[game.tournament].append(game)
    problems = [f"game {game.number} is marked as a tournament's, but is in none" for game in games[None]]
    tournaments = read_tournaments(engine, league)
    for stored in tournaments:
        name = stored.record.name
        problems += (f"tournament {name}: {each}" for each in _problems(stored, games[name], published))
    return len(tournaments), problems


def _problems(
    stored: StoredTournament, games: Sequence[TournamentGame], published: Published | None
) -> Iterator[str]:
    record = stored.record
    if record.terms is None:
        if games or stored.forfeits or record.state in (TournamentState.RUNNING, TournamentState.FINISHED):
            yield "it has begun, but has no terms"
        return
    if len({(each.account.id, each.kind) for each in record.entrants}) != record.terms.entrants:
        yield f"it does not have the {record.terms.entrants} different entrants that its terms say"
        return
    seeds = range(record.terms.entrants)
    keys = [*(game.key for game in games if game.key), *stored.forfeits]
    if any(seed not in seeds for key in keys for seed in key.lineup):
        yield "it has a game of an entrant that is not in it"
        return
    tournament = Tournament(
        record.terms,
        stored.rounds,
        stored.outcomes,
        [each.key for each in stored.unfinished.values()],
        record.withdrawn,
    )
    snapshot = tournament.snapshot(is_finished=record.state is TournamentState.FINISHED)
    yield from _wrong_seats(record, games)
    yield from _wrong_absences(stored, games)
    yield from _unplanned(stored, games, snapshot)
    yield from _repeated(stored)
    if record.state is TournamentState.FINISHED and not (tournament.is_over or _is_cut_short(record, games)):
        yield f"it is finished, but lacks at least {max(1, snapshot.games_left().least):,} of its games"
    if published:
        yield from _other_standings(record, snapshot.standings(), published(record.name))


def _is_cut_short(record: TournamentRecord, games: Sequence[TournamentGame]) -> bool:
    """Whether its time ran out before its last game, or before a voided one could be played again."""
    is_time_up = record.finish_by is not None and record.finish_by <= max(time.time(), record.ended_at or 0)
    return is_time_up and (bool(record.note) or any(game.is_voided for game in games))


def _wrong_seats(record: TournamentRecord, games: Sequence[TournamentGame]) -> Iterator[str]:
    # An earlier release, which stored no cut-off, replayed a voided game with a bot's newer version.
    voided = (game.number for game in games if game.is_voided and record.cut_off_at is None)
    first_void = min(voided, default=math.inf)
    for game in games:
        assert game.key is not None
        due = [record.entrants[seed] for seed in game.key.lineup]
        players = [(each.account.id, each.kind) for each in due]
        seated = [(seat.account.id, seat.kind) for seat in game.seats]
        if not game.is_marked:
            yield f"game {game.number} is not marked as a tournament's"
        if seated != players and sorted(seated) == sorted(players):
            yield f"game {game.number} has the wrong {'colours' if len(due) == 2 else 'sides'}"
        elif seated != players:
            yield f"game {game.number} is not between {' and '.join(each.account.name for each in due)}"
        else:
            for entrant, seat in zip(due, game.seats, strict=True):
                has_moved_on = game.number > first_void and seat.version > entrant.version
                if seat.version != entrant.version and not has_moved_on:
                    yield (
                        f"{entrant.account.name} played game {game.number} as version {seat.version},"
                        f" but was locked at version {entrant.version}"
                    )


def _wrong_absences(stored: StoredTournament, games: Sequence[TournamentGame]) -> Iterator[str]:
    absent = {game.number: game.outcome.absent for game in stored.played}
    for game in games:
        if not game.no_shows.issuperset(absent.get(game.number, ())):
            yield f"game {game.number} counts as forfeited by a side that played it"


def _unplanned(
    stored: StoredTournament, games: Sequence[TournamentGame], snapshot: Snapshot
) -> Iterator[str]:
    pairings = [pairing for planned in stored.rounds for pairing in planned.pairings()]
    if bracket := snapshot.bracket():
        if any(game.is_voided for game in games):
            return  # A replay may have had another winner, which leaves later games outside the bracket.
        pairings += (pairing for heat in bracket for pairing in heat.pairings)
    plan = {(pairing.round, pairing.seeds): pairing for pairing in pairings}

    def is_planned(key: GameKey) -> bool:
        pairing = plan.get((key.round, key.seeds))
        return pairing is not None and pairing.has(key)

    for game in games:
        if game.key and not is_planned(game.key):
            yield f"game {game.number} is not in its plan"
    for key in stored.forfeits:
        if not is_planned(key):
            yield f"the forfeit of {_described(stored.record, key)} is not in its plan"


def _repeated(stored: StoredTournament) -> Iterator[str]:
    """The games that were played twice. One that was voided, or had no result, is rightly begun again."""
    settled_by = dict.fromkeys(stored.forfeits, "a forfeit")
    running = [(number, game.key) for number, game in stored.unfinished.items()]
    for number, key in sorted([*(game[:2] for game in stored.played), *running]):
        if key in settled_by:
            yield f"game {number} repeats {settled_by[key]}: both are {_described(stored.record, key)}"
        settled_by.setdefault(key, f"game {number}")


def _other_standings(record: TournamentRecord, rebuilt: Sequence[Standing], shown: Json) -> Iterator[str]:
    rows = {row["seed"]: row for row in shown["standings"]}
    # While it runs, the two can be compared only if they are of the same moment.
    if record.state is TournamentState.RUNNING and any(
        sum(getattr(each, count) for each in rebuilt) != sum(row[count] for row in rows.values())
        for count in ("games", "forfeits")
    ):
        return
    for standing in rebuilt:
        name, row = record.entrants[standing.seed].account.name, rows.get(standing.seed)
        if row is None:
            yield f"{name} is not in the standings that the server publishes"
        elif wrong := [each for each in _FIGURES if not math.isclose(getattr(standing, each), row[each])]:
            ours = ", ".join(f"{each} {getattr(standing, each):g}" for each in wrong)
            theirs = ", ".join(f"{each} {row[each]:g}" for each in wrong)
            yield f"{name}: the games give {ours}, but the server publishes {theirs}"


def _described(record: TournamentRecord, key: GameKey) -> str:
    lineup = " against ".join(record.entrants[seed].account.name for seed in key.lineup)
    return f"game {key.number + 1} of {lineup} in round {key.round}"
