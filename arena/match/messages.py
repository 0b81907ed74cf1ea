"""What a bot's process is told: the play socket's messages, so that it cannot tell a match from a server."""

from arena.games import public_settings
from arena.model import Json, Match, Side
from arena.referee import Referee, Step


def start_message(match: Match, referee: Referee, side: Side) -> Json:
    opponent, control = match.entrants[side.other], referee.clock.control
    return {
        "type": "start",
        "game": match.number,
        "ranked": match.ranked,
        "side": referee.game.side_names[side],
        "opponent": {"name": opponent.account.name, "kind": opponent.kind, "version": opponent.version},
        "clock": control and control._asdict(),
        "settings": public_settings(referee.game),
        "steps": [],
    }


def turn_message(match: Match, referee: Referee, side: Side, now: float) -> Json:
    prompt, clock = referee.prompt(), referee.clock
    turn: Json = {
        "type": "turn",
        "game": match.number,
        "number": len(referee.steps[side]),
        "observation": prompt.observation,
        "actions": prompt.actions,
        "seconds_left": clock.seconds_left(side, now) if clock.control else None,
    }
    if clock.control and referee.game.perfect_information:
        turn["opponent_seconds_left"] = clock.seconds_left(side.other, now)
    return turn


def result_message(match: Match, step: Step) -> Json:
    return {
        "type": "result",
        "game": match.number,
        "number": step.number,
        "action": step.action,
        "result": step.result,
    }


def end_message(match: Match, referee: Referee, side: Side) -> Json:
    ending, names = referee.ending, referee.game.side_names
    assert ending is not None
    return {
        "type": "end",
        "game": match.number,
        "score": ending.score(side),
        "winner": None if ending.winner is None else names[ending.winner],
        "reason": ending.reason,
        "actions": [(names[actor], action) for actor, action, _ in referee.actions if actor is not None],
    }
