"""The tournaments that the server runs. These block, so call them in a thread."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Engine, func, select

from arena.model import Entrant, Json
from arena.ratings import Source, State
from arena.referee import Terms, Timing
from arena.store.cut_offs import plan_cut_off
from arena.store.rows import add_rows, fetch
from arena.store.schema.tables import (
    GAMES,
    SCHEDULED_TOURNAMENTS,
    SEATS,
    TOURNAMENT_FILES,
    TOURNAMENT_FORFEITS,
    TOURNAMENT_GAMES,
    TOURNAMENT_ROUNDS,
)
from arena.tournaments import GameKey, Outcome, Round, Seed, TournamentTerms
from arena.tournaments.status import Entry
from arena.tournaments.status import TournamentState as TournamentState

_RECENT_GAMES = 200
KEY_COLUMNS = ("round", "first", "second", "others", "number")


class TournamentPlan(Struct, frozen=True, kw_only=True):
    """What the admin asked for."""

    system: str
    games: int = 2
    rounds: int | None = None
    budget: int | None = None
    places: int | Literal["all"] = 3
    named: tuple[Entrant, ...] = ()
    top: int | None = None
    qualifier: str = ""
    """The tournament whose `top` enter. Without one, the ladder's do."""
    everyone: bool = False
    """Whether every bot of the league enters, as after a deadline."""
    humans: bool = False
    absence_seconds: float = 600
    timing: Json = {}
    """The settings of the clock that are not the league's."""
    files: dict[str, str] = {}
    """The names of its own files, by setting. An empty name takes the league's file away."""

    @property
    def entry(self) -> Entry:
        if self.everyone or self.named:
            return "everyone" if self.everyone else "named"
        return "sign-up" if self.top is None else "top"

    @property
    def takes_sign_ups(self) -> bool:
        return self.entry == "sign-up"

    def terms(self, of_games: Terms, entrants: int, lot: int = 0) -> TournamentTerms:
        own = self.system, entrants, self.games, self.rounds, self.budget, self.places, lot
        return TournamentTerms(*own, sides=len(of_games.game.side_names), by_points=of_games.by_points)


class TournamentRecord(Struct, frozen=True, kw_only=True):
    name: str
    plan: TournamentPlan
    starts_at: float
    cut_off_at: float | None = None
    """None until the start if it follows a qualifier, and in what an earlier release stored."""
    for_deadline: bool = False
    """Whether it decides the frozen standings of a deadline at its start."""
    finish_by: float | None = None
    state: TournamentState = TournamentState.UPCOMING
    is_paused: bool = False
    entrants: tuple[Entrant, ...] = ()
    """From the start they are in order of seed, with their versions of the cut-off."""
    barred: tuple[int, ...] = ()
    """The ids of the accounts that an admin took out before the start."""
    left_out: tuple[str, ...] = ()
    """A sentence for each that had a place, but could not enter when the draw was made."""
    terms: TournamentTerms | None = None
    """Set at the start, as are `timing` and `started_at`."""
    timing: Timing | None = None
    secret: str = ""
    """The chance in games among hosted bots follows from it, so nothing may show it."""
    started_at: float | None = None
    ended_at: float | None = None
    withdrawn: tuple[Seed, ...] = ()
    note: str = ""
    """Why it was cancelled or ended early, as a sentence."""

    @property
    def cut_off(self) -> float:
        """The moment that fixes its entrants, their code and the settings: the start of its chain."""
        return self.cut_off_at or self.started_at or self.starts_at


class BegunGame(NamedTuple):
    key: GameKey
    absent: tuple[int, ...] = ()
    """The sides that it is played without."""


class PlayedGame(NamedTuple):
    number: int
    key: GameKey
    outcome: Outcome


@dataclass(frozen=True)
class StoredTournament:
    record: TournamentRecord
    rounds: list[Round] = field(default_factory=list)
    played: list[PlayedGame] = field(default_factory=list)
    """Those with a result that stands, by number."""
    unfinished: dict[int, BegunGame] = field(default_factory=dict)
    forfeits: dict[GameKey, Outcome] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def outcomes(self) -> dict[GameKey, Outcome]:
        return self.forfeits | {game.key: game.outcome for game in self.played}


def read_tournaments(engine: Engine, league: str) -> list[StoredTournament]:
    """In the order of their starts."""
    with engine.connect() as connection:
        rows = connection.scalars(select(SCHEDULED_TOURNAMENTS.c.record).filter_by(league=league))
        records = sorted(msgspec.convert(rows.all(), list[TournamentRecord]), key=lambda each: each.starts_at)
        return [_read_parts(connection, league, record) for record in records]


def _read_parts(connection: Connection, league: str, record: TournamentRecord) -> StoredTournament:
    own = {"league": league, "tournament": record.name}
    plans = connection.scalars(select(TOURNAMENT_ROUNDS.c.plan).filter_by(**own).order_by("number")).all()
    files = connection.execute(select(*TOURNAMENT_FILES.c["setting", "content"]).filter_by(**own))
    stored = StoredTournament(
        record, msgspec.convert(plans, list[Round]), files={row.setting: row.content for row in files}
    )
    forfeits = select(*TOURNAMENT_FORFEITS.c[(*KEY_COLUMNS, "outcome")]).filter_by(**own)
    for *key, marks in connection.execute(forfeits):
        stored.forfeits[key_in(*key)] = Outcome.from_marks(marks)
    games = select(*TOURNAMENT_GAMES.c[("match_number", *KEY_COLUMNS, "absent")]).filter_by(**own)
    games = games.add_columns(GAMES.c.ended_at, *SEATS.c["score", "points"])
    games = games.select_from(TOURNAMENT_GAMES.join(GAMES).join(SEATS)).where(
        GAMES.c.state == State.CONFIRMED
    )
    rows = connection.execute(games.order_by(*GAMES.c["ended_at", "number"], SEATS.c.position))
    for (number, *key, absent, ended_at), seats in groupby(rows, lambda row: row[:-2]):
        scores, points = zip(*(seat[-2:] for seat in seats), strict=True)
        if None not in scores:
            outcome = Outcome.of_scores(scores, () if None in points else points, _numbers(absent))
            stored.played.append(PlayedGame(number, key_in(*key), outcome))
        elif ended_at is None:
            stored.unfinished[number] = BegunGame(key_in(*key), _numbers(absent))
    return stored


def key_in(round_number: int, first: Seed, second: Seed, others: str, number: int) -> GameKey:
    """The key that a row has in its `KEY_COLUMNS`."""
    return GameKey(round_number, (first, second, *_numbers(others)) if second >= 0 else (first,), number)


def _columns_of(key: GameKey) -> Json:
    first, second, *_ = *key.lineup, -1
    return dict(zip(KEY_COLUMNS, (key.round, first, second, _text(key.lineup[2:]), key.number), strict=True))


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split()))


def _text(numbers: Iterable[int]) -> str:
    return " ".join(map(str, numbers))


def mean_game_seconds(engine: Engine, league: str) -> float | None:
    """How long the league's latest games took, from offer to result."""
    seconds = (GAMES.c.ended_at - GAMES.c.scheduled_at).label("seconds")
    latest = select(seconds).select_from(GAMES.join(SEATS)).where(GAMES.c.league == league)
    latest = latest.where(
        GAMES.c.source == Source.REFEREED, SEATS.c.position == 0, SEATS.c.score.is_not(None)
    )
    recent = latest.order_by(GAMES.c.number.desc()).limit(_RECENT_GAMES).subquery()
    mean: float | None = fetch(engine, select(func.avg(recent.c.seconds)))[0][0]
    return mean


def add_tournament(connection: Connection, league: str, new: StoredTournament) -> None:
    record = new.record
    row = {"league": league, "name": record.name, "record": msgspec.to_builtins(record)}
    connection.execute(SCHEDULED_TOURNAMENTS.insert(), row)
    plan_cut_off(connection, league, record.cut_off)
    files = ({"setting": setting, "content": content} for setting, content in new.files.items())
    add_rows(connection, TOURNAMENT_FILES, files, league=league, tournament=record.name)


def save_tournament(connection: Connection, league: str, record: TournamentRecord) -> None:
    own = SCHEDULED_TOURNAMENTS.update().filter_by(league=league, name=record.name)
    connection.execute(own.values(record=msgspec.to_builtins(record)))
    plan_cut_off(connection, league, record.cut_off)


def add_round(connection: Connection, league: str, tournament: str, planned: Round) -> None:
    row = {"league": league, "tournament": tournament, "number": planned.number}
    connection.execute(TOURNAMENT_ROUNDS.insert(), {**row, "plan": msgspec.to_builtins(planned)})


def add_games(connection: Connection, league: str, tournament: str, games: Mapping[int, BegunGame]) -> None:
    rows = (
        {"match_number": number, "absent": _text(absent), **_columns_of(key)}
        for number, (key, absent) in games.items()
    )
    add_rows(connection, TOURNAMENT_GAMES, rows, league=league, tournament=tournament)


def add_forfeits(
    connection: Connection, league: str, tournament: str, forfeits: Mapping[GameKey, Outcome]
) -> None:
    rows = ({**_columns_of(key), "outcome": outcome.marks} for key, outcome in forfeits.items())
    add_rows(connection, TOURNAMENT_FORFEITS, rows, league=league, tournament=tournament)
