"""A batch gathers what play writes into one transaction."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Table, bindparam

from arena.matchmaking import Conduct
from arena.model import Account, Ending, Entrant, Json, ScheduledGame
from arena.ratings import Estimate, Source, State
from arena.referee import Event
from arena.store.packing import pack
from arena.store.rows import add_rows, entrant_columns
from arena.store.schema.tables import BOTS, EVENTS, GAMES, LOGS, SAMPLES, SEATS


@dataclass(frozen=True, slots=True)
class BotRecord:
    account: Account
    version: int
    ranked: bool
    max_games: int
    conduct: Conduct


def _of_game(table: Table, number: str = "match_number") -> ColumnElement[bool]:
    return (table.c.league == bindparam("in_league")) & (table.c[number] == bindparam("of_game"))


_DROP_BOT = BOTS.delete().filter_by(league=bindparam("league"), account_id=bindparam("account_id"))
_ADD_BOT = BOTS.insert()
_ADD_GAME = GAMES.insert()
_ADD_SEAT = SEATS.insert()
_DROP_EVENTS = EVENTS.delete().where(_of_game(EVENTS))
_END_GAME = GAMES.update().where(_of_game(GAMES, "number"))
_SCORE_SEAT = SEATS.update().where(_of_game(SEATS), SEATS.c.position == bindparam("at_position"))
_ADD_SAMPLE = SAMPLES.insert()
_BEFORE_EVENTS = (_ADD_GAME, _ADD_SEAT)
_AFTER_EVENTS = (_DROP_EVENTS, _END_GAME, _SCORE_SEAT, _ADD_SAMPLE)
_EVENT_COLUMNS = ("league", "match_number", "number", "verb", "position", "action", "seconds", "digest")
_EVENTS_AT_ONCE = 64


def seat_row(league: str, number: int, position: int, entrant: Entrant) -> Json:
    return {"league": league, "match_number": number, "position": position, **entrant_columns(entrant)}


class Batch:
    """The rows of one commit, gathered so that each kind takes one statement."""

    def __init__(self) -> None:
        self._rows: dict[Executable, list[Mapping[str, Any]]] = defaultdict(list)
        self._events: list[object] = []
        self._bots: dict[Account, Json] = {}
        self._work: list[Callable[[Connection], None]] = []

    def save_bot(self, league: str, bot: BotRecord) -> None:
        self._bots[bot.account] = {
            "league": league,
            "account_id": bot.account.id,
            "version": bot.version,
            "ranked": bot.ranked,
            "max_games": bot.max_games,
            **asdict(bot.conduct),
        }

    def add_game(self, scheduled: ScheduledGame, game: str, terms: Json) -> None:
        self._rows[_ADD_GAME].append(
            {
                "league": scheduled.league,
                "number": scheduled.number,
                "game": game,
                "terms": terms,
                "origin": str(scheduled.origin),
                "scheduled_at": scheduled.scheduled_at,
                "source": str(Source.REFEREED),
                "state": str(State.CONFIRMED),
            }
        )
        self._rows[_ADD_SEAT].extend(
            seat_row(scheduled.league, scheduled.number, position, entrant)
            | {"code": scheduled.code[position]}
            for position, entrant in enumerate(scheduled.entrants)
        )

    def add_event(self, scheduled: ScheduledGame, number: int, event: Event) -> None:
        verb, side, action, seconds, digest = event
        position = None if side is None else int(side)
        key = scheduled.league, scheduled.number, number
        self._events += (*key, str(verb), position, action, seconds, digest)

    def end_game(self, scheduled: ScheduledGame, ending: Ending, at: float) -> None:
        key = {"in_league": scheduled.league, "of_game": scheduled.number}
        ended = {**key, "ended_at": at, "reason": str(ending.reason)}
        self._rows[_END_GAME].append(ended)
        self._rows[_SCORE_SEAT].extend(
            {
                **ended,
                "at_position": int(side),
                "score": ending.score(side),
                "place": ending.places[side] if ending.is_result else None,
                "points": ending.own_points(side),
                "out": side in ending.out,
                "reason": str(ending.out.get(side, ending.reason)),
            }
            for side in scheduled.sides
        )

    def pack_log(self, scheduled: ScheduledGame, events: Sequence[Event]) -> None:
        self._rows[_DROP_EVENTS].append({"in_league": scheduled.league, "of_game": scheduled.number})
        row = {"league": scheduled.league, "match_number": scheduled.number}
        # In the journal's thread, since a program's log may take a second to pack.
        self.add_work(lambda connection: add_rows(connection, LOGS, [{"packed": pack(events)}], **row))

    def add_sample(self, league: str, entrant: Entrant, at: float, estimate: Estimate) -> None:
        figures = {name: getattr(estimate, name) for name in ("games", "rating", "bound")}
        figures |= {"elo": estimate.centre, "by_points": estimate.mean is not None}
        self._rows[_ADD_SAMPLE].append({"league": league, "at": at, **entrant_columns(entrant), **figures})

    def add_work(self, work: Callable[[Connection], None]) -> None:
        """Any other write. It runs last, in the journal's thread, and again if the commit is retried."""
        self._work.append(work)

    def execute(self, connection: Connection) -> None:
        if bots := list(self._bots.values()):
            connection.execute(_DROP_BOT, bots)
            connection.execute(_ADD_BOT, bots)
        self._execute(connection, _BEFORE_EVENTS)
        self._insert_events(connection)
        self._execute(connection, _AFTER_EVENTS)
        for work in self._work:
            work(connection)

    def _execute(self, connection: Connection, statements: Sequence[Executable]) -> None:
        for statement in statements:
            if rows := self._rows.get(statement):
                connection.execute(statement, rows)

    def _insert_events(self, connection: Connection) -> None:
        """Insert many rows a statement: sqlite3 hands the GIL over for each, and has to win it back."""
        width = len(_EVENT_COLUMNS)
        row = f"({', '.join(['?' if connection.dialect.paramstyle == 'qmark' else '%s'] * width)})"
        for start in range(0, len(self._events), width * _EVENTS_AT_ONCE):
            values = tuple(self._events[start : start + width * _EVENTS_AT_ONCE])
            rows = ", ".join([row] * (len(values) // width))
            connection.exec_driver_sql(
                f"INSERT INTO events ({', '.join(_EVENT_COLUMNS)}) VALUES {rows}", values
            )
