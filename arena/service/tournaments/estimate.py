"""About how long a tournament's games will take."""

import math
from collections.abc import Sequence

from arena.referee import Timing
from arena.tournaments import TournamentTerms, game_count

_TURNS_IN_A_GAME = 40


def game_seconds(measured: float | None, timing: Timing, sides: int) -> float | None:
    """As long as games have taken, but no longer than all the sides' clocks allow."""
    control = timing.control
    turns = range(1, _TURNS_IN_A_GAME + 1)
    allowed = control and sides * (
        control.seconds + sum(control.earned_by(each) + control.delay for each in turns)
    )
    return min((each for each in (measured, allowed) if each is not None), default=None)


def games_in_a_row(terms: TournamentTerms, slots: Sequence[int], hosted: int, runner_slots: int) -> float:
    """How many games' time it takes, given each entrant's slots by seed, and how many share the runners'."""
    games = game_count(terms).least
    on_runners = terms.sides * games * hosted / terms.entrants / max(terms.sides, runner_slots)
    return max(_of_the_busiest(terms, games, slots), on_runners)


def _of_the_busiest(terms: TournamentTerms, games: int, slots: Sequence[int]) -> float:
    entrants, sides, pairing = terms.entrants, terms.sides, math.ceil(terms.games / min(slots))
    match terms.system:
        case "gauntlet" if sides > 1:
            return max(pairing, games / min(slots[0], sum(slots[1:]) // (sides - 1)))
        case "swiss":
            return pairing * games / (terms.games * (entrants // 2))
        case "knockout":
            rounds = (math.ceil(entrants / max(2, sides)) - 1).bit_length() + 1
            return math.ceil(max(terms.games, sides) / min(slots)) * rounds
    # However many slots the best provided have, each game needs the others too.
    fewest_first = sorted(slots)
    at_once = min(sum(fewest_first[: entrants - skipped]) // (sides - skipped) for skipped in range(sides))
    return max(1, games / at_once, sides * games / entrants / min(slots))


def roughly(seconds: float) -> str:
    """A span of time, no more exactly than an estimate deserves."""
    for unit, size, below in (("s", 1, 90), ("min", 60, 90), ("h", 3600, 48)):
        if seconds < size * below:
            return f"{max(1, round(seconds / size))} {unit}"
    return f"{round(seconds / 86400):,} days"
