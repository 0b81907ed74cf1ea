"""What travels on the play socket."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from arena.games import public_settings
from arena.model import MAX_SLOTS, Entrant, Json, Kind, Side
from arena.referee import Step
from arena.service.status import Status
from arena.service.table import Table

Slots = Annotated[int, Meta(ge=0, le=MAX_SLOTS)]
Number = Annotated[int, Meta(ge=0, lt=10**9)]


class Message(Struct, tag=str.lower):
    pass


class Hello(Message):
    kind: Kind = Kind.BOT
    ranked: bool = False
    max_games: Slots = 1
    new_version: bool = False
    since: float | None = None
    games: Annotated[frozenset[Number], Meta(max_length=2 * MAX_SLOTS)] = frozenset()


class Mode(Message):
    ranked: bool
    max_games: Slots


class Challenge(Message):
    opponent: str
    side: str | None = None


class AboutGame(Message):
    game: Number


class Take(AboutGame):
    pass


class Ready(AboutGame):
    pass


class Act(AboutGame):
    number: Number
    action: str


class Resign(AboutGame):
    crashed: bool = False


FROM_CLIENT: msgspec.json.Decoder[Message] = msgspec.json.Decoder(
    Hello | Mode | Challenge | Take | Ready | Act | Resign
)


def status_message(status: Status) -> Json:
    return {"type": "status", **msgspec.to_builtins(status)}


def offer_message(table: Table, side: Side) -> Json:
    offer: Json = {"type": "offer", "game": table.match.number, "ranked": table.match.ranked}
    if is_human(table, side) and not table.match.ranked:
        offer["challenger"] = _entrant(table.entrant(side.other))
    return offer


def start_message(table: Table, side: Side) -> Json:
    referee = table.referee
    control = referee.clock.control
    return {
        "type": "start",
        "game": table.match.number,
        "ranked": table.match.ranked,
        "side": referee.game.side_names[side],
        "opponent": _entrant(table.entrant(side.other)),
        "clock": control and control._asdict(),
        "settings": public_settings(referee.game),
        "steps": [step._asdict() for step in referee.steps[side]],
    }


def turn_message(table: Table, side: Side) -> Json:
    referee = table.referee
    prompt = referee.prompt()
    return {
        "type": "turn",
        "game": table.match.number,
        "number": len(referee.steps[side]),
        "observation": prompt.observation,
        "actions": prompt.actions,
        **_clocks_and_text(table, side),
    }


def wait_message(table: Table, side: Side) -> Json:
    return {"type": "wait", "game": table.match.number, **_clocks_and_text(table, side)}


def result_message(table: Table, step: Step) -> Json:
    game = table.match.number
    return {
        "type": "result",
        "game": game,
        "number": step.number,
        "action": step.action,
        "result": step.result,
    }


def end_message(table: Table, side: Side) -> Json:
    ending, names = table.referee.ending, table.referee.game.side_names
    assert ending is not None
    return {
        "type": "end",
        "game": table.match.number,
        "score": ending.score(side),
        "winner": None if ending.winner is None else names[ending.winner],
        "reason": ending.reason,
        "actions": [
            (names[actor], action) for actor, action, _ in table.referee.actions if actor is not None
        ],
    }


def is_human(table: Table, side: Side) -> bool:
    return table.entrant(side).kind is Kind.HUMAN


def _entrant(entrant: Entrant) -> Json:
    return {"name": entrant.account.name, "kind": entrant.kind, "version": entrant.version}


def _clocks_and_text(table: Table, side: Side) -> Json:
    referee = table.referee
    fields: Json = {"seconds_left": table.seconds_left(side) if referee.clock.control else None}
    if referee.game.perfect_information:
        if referee.clock.control:
            fields["opponent_seconds_left"] = table.seconds_left(side.other)
        if is_human(table, side):
            fields["text"] = referee.state.render()
    return fields
