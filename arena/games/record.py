"""A finished game, as a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import msgspec

from arena.games.programs import ProgramGame
from arena.games.protocol import Game, WithFileFormat
from arena.model import MAX_SIDES, Ending, Json, ScheduledGame, Side, sides_of
from arena.model.time_control import parse_clock
from arena.model.times import as_datetime


class Played(NamedTuple):
    side: Side | None
    """None for what the server dealt."""
    action: str
    seconds: float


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


class _LoggedProgram(msgspec.Struct):
    """All that a game needs to be shown without its program."""

    game: str
    settings: Json
    described: Json


class _Log(msgspec.Struct):
    clock: str | dict[str, str]
    players: dict[str, str]
    winner: str | None
    reason: str
    actions: list[_LoggedAction]
    digest: int | None = None
    points: list[float] = []
    places: list[int] = []
    out: dict[str, str] = {}
    program: _LoggedProgram | None = None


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
        "players": {names[side]: scheduled.entrants[side].account.name for side in scheduled.sides},
        "winner": None if ending.winner is None else names[ending.winner],
        "reason": ending.reason,
        "actions": [
            {"side": None if side is None else names[side], "action": action, "seconds": round(seconds, 3)}
            for side, action, seconds in record.actions
        ],
    }
    if ending.is_result and not record.is_void:
        log |= {"points": ending.points, "places": ending.places}
        log |= {"out": {names[side]: reason for side, reason in ending.out.items()}} if ending.out else {}
    if isinstance(game, ProgramGame):
        log["program"] = _LoggedProgram(game.name, game.settings, msgspec.to_builtins(game.described))
    if record.digest is not None:
        log["digest"] = record.digest
    if record.warning:
        log = {"warning": record.warning} | log
    if any(scheduled.code):
        log["code"] = {names[side]: scheduled.code[side] for side in scheduled.sides}
    if record.is_void:
        log |= {"winner": None, "reason": "void", "state": "voided"}
    return GameFile(stem + ".json", msgspec.json.encode(log).decode())


def read_log(text: str) -> ReadGame:
    """Reads what `write_file` writes for a game with no format of its own. Raises ValueError."""
    log = msgspec.json.decode(text, type=_Log)
    count = len(log.players)
    clocks = (log.clock,) * count if isinstance(log.clock, str) else tuple(log.clock.values())
    named = {log.winner, *log.out, *(each.side for each in log.actions)} - {None}
    counts = {count, len(clocks), len(log.points) or count, len(log.places) or count}
    if not (1 <= count <= MAX_SIDES and len(counts) == 1 and log.players.keys() >= named):
        raise ValueError("its sides are not those of its players")
    for clock in clocks:
        parse_clock(clock)
    sides: dict[str | None, Side] = dict(zip(log.players, sides_of(count), strict=True))
    actions = [Played(sides.get(each.side), each.action, each.seconds) for each in log.actions]
    out = {sides[name]: reason for name, reason in log.out.items()}
    ending = Ending(log.reason, sides.get(log.winner), log.points, log.places, out).among(count)
    settings = msgspec.structs.asdict(log.program) if log.program else {}
    return ReadGame(tuple(log.players.values()), actions, ending, clocks, settings, log.digest)
