"""About how long a tournament's games will take."""

import math
from collections.abc import Sequence

from arena.referee import Timing
from arena.tournaments import TournamentTerms, game_count

_TURNS_IN_A_GAME = 40


def game_seconds(measured: float | None, timing: Timing) -> float | None:
    """As long as games have taken, but no longer than both sides' clocks allow."""
    control = timing.control
    allowed = control and 2 * (control.seconds + sum(map(control.earned_by, range(1, _TURNS_IN_A_GAME + 1))))
    return min((each for each in (measured, allowed) if each is not None), default=None)


def games_in_a_row(terms: TournamentTerms, slots: Sequence[int], hosted: int, runner_slots: int) -> float:
    """How many games' time it takes, given each entrant's slots by seed, and how many share the runners'."""
    games = game_count(terms).least
    on_runners = 2 * games * hosted / terms.entrants / max(2, runner_slots)
    return max(_of_the_busiest(terms, games, slots), on_runners)


def _of_the_busiest(terms: TournamentTerms, games: int, slots: Sequence[int]) -> float:
    entrants, pairing = terms.entrants, math.ceil(terms.games / min(slots))
    match terms.system:
        case "gauntlet":
            return max(pairing, games / min(slots[0], sum(slots[1:])))
        case "swiss":
            return pairing * games / (terms.games * (entrants // 2))
        case "knockout":
            return pairing * (entrants - 1).bit_length()
    at_once = min(sum(slots) // 2, sum(slots) - max(slots))
    return max(1, games / at_once, 2 * games / entrants / min(slots))


def roughly(seconds: float) -> str:
    """A span of time, no more exactly than an estimate deserves."""
    for unit, size, below in (("s", 1, 90), ("min", 60, 90), ("h", 3600, 48)):
        if seconds < size * below:
            return f"{max(1, round(seconds / size))} {unit}"
    return f"{round(seconds / 86400):,} days"
