"""A finished game, as a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import msgspec

from arena.games.protocol import Dealt, Game, State, WithFileFormat
from arena.model import SIDES, Ending, Json, ScheduledGame, Side
from arena.model.time_control import parse_clock
from arena.model.times import as_datetime


class Played(NamedTuple):
    side: Side | None
    """None for what the server dealt."""
    action: str
    seconds: float

    def apply_to(self, state: State) -> Json:
        if self.side is not None:
            return state.apply(self.action)
        assert isinstance(state, Dealt)
        state.deal(self.action)
        return {}


class Evaluation(msgspec.Struct, frozen=True):
    """What an engine made of the position as it moved, from its own point of view."""

    depth: int
    cp: int | None = None
    """Its lead in hundredths of a pawn, unless it sees a mate."""
    mate: int | None = None
    """The moves until it mates, or below 0 until it is mated."""


@dataclass(frozen=True, slots=True)
class Record:
    match: ScheduledGame
    clock: str
    """As a league's config gives it."""
    actions: Sequence[Played]
    ending: Ending
    is_void: bool = False
    """An admin has voided it since. Its file must say so, and give no result."""
    odds: tuple[str, ...] = ()
    """Each side's clock, if they differ."""
    evaluations: Mapping[int, Evaluation] = field(default_factory=dict)
    """By the place of the action in `actions`."""
    digest: int | None = None
    """The referee's checksum of what was played."""
    warning: str = ""
    """Why it cannot be replayed. Its file is then its bare log, which needs no rules."""


@dataclass(frozen=True)
class ReadGame:
    """What a game's file says. Nothing in it has been checked against the rules."""

    names: tuple[str, ...]
    actions: Sequence[Played]
    ending: Ending
    clocks: tuple[str | None, ...] = (None, None)
    """By side, where the file has them."""
    settings: Json = field(default_factory=dict)
    digest: int | None = None


class _LoggedAction(msgspec.Struct):
    side: str | None
    action: str
    seconds: float


class _Log(msgspec.Struct):
    clock: str | dict[str, str]
    players: dict[str, str]
    winner: str | None
    reason: str
    actions: list[_LoggedAction]
    digest: int | None = None


class GameFile(NamedTuple):
    name: str
    text: str


def write_file(game: Game, record: Record) -> GameFile:
    """A game's file, in the game's own format if it has one, and otherwise its log in JSON."""
    scheduled, ending = record.match, record.ending
    stem = f"{scheduled.league}-{scheduled.number}{'-void' if record.is_void else ''}"
    if isinstance(game, WithFileFormat) and not record.warning:
        text = game.write_file(record)
        # A format that ignores `is_void` would pass the game off as one that stands.
        if not record.is_void or text != game.write_file(replace(record, is_void=False)):
            return GameFile(stem + game.file_suffix, text)
    names = game.side_names
    log: Json = {
        "game": game.title,
        "scheduled_at": as_datetime(scheduled.scheduled_at),
        "clock": dict(zip(names, record.odds, strict=True)) if record.odds else record.clock,
        "players": {names[side]: scheduled.entrants[side].account.name for side in SIDES},
        "winner": None if ending.winner is None else names[ending.winner],
        "reason": ending.reason,
        "actions": [
            {"side": None if side is None else names[side], "action": action, "seconds": round(seconds, 3)}
            for side, action, seconds in record.actions
        ],
    }
    if record.digest is not None:
        log["digest"] = record.digest
    if record.warning:
        log = {"warning": record.warning} | log
    if any(scheduled.code):
        log["code"] = {names[side]: scheduled.code[side] for side in SIDES}
    if record.is_void:
        log |= {"winner": None, "reason": "void", "state": "voided"}
    return GameFile(stem + ".json", msgspec.json.encode(log).decode())


def read_log(text: str) -> ReadGame:
    """Reads what `write_file` writes for a game with no format of its own. Raises ValueError."""
    log = msgspec.json.decode(text, type=_Log)
    clocks = (log.clock,) * 2 if isinstance(log.clock, str) else tuple(log.clock.values())
    sides: dict[str | None, Side | None] = {None: None, **dict(zip(log.players, SIDES, strict=False))}
    if not (
        len(log.players) == len(clocks) == 2
        and sides.keys() >= {log.winner, *(each.side for each in log.actions)}
    ):
        raise ValueError("its sides are not those of its two players")
    for clock in clocks:
        parse_clock(clock)
    actions = [Played(sides[each.side], each.action, each.seconds) for each in log.actions]
    return ReadGame(
        tuple(log.players.values()), actions, Ending(log.reason, sides[log.winner]), clocks, digest=log.digest
    )
