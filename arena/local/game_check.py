"""`arena check-game`: plays a game at random, and says what keeps it from being hosted."""

import time
import traceback

from arena.games.conformance import ConformanceError, check_game
from arena.games.determinism import check_determinism
from arena.games.programs import ProgramGame
from arena.leagues.league import League
from arena.local.terms import league_for
from arena.model import Json, SetupError
from arena.programs.launching import Launch, ProgramError
from arena.programs.trial import ProgramTrial
from arena_client.terminal import say
from bayeselo.command.terminal import counted

_MOST_STEPS = 5000
_CLOCK_TICK = 1.1
"""A game is replayed at least this much later, lest it be seeded by the time in seconds."""


def check(settings: Json, games: int) -> bool:
    """Says what it finds, and returns whether the game can be hosted."""
    try:
        league = league_for(settings, {}, for_play=True)
        game = league.game
        hidden = "nothing hidden" if game.perfect_information else "hidden information"
        _say(f"{game.title}: {counted(league.sides, 'side')}, {hidden}, rated by {league.rules}.")
        if isinstance(game, ProgramGame) and league.program:
            _check_program(league, game, league.program, games)
        else:
            _check_class(league, games)
    except SetupError as error:
        problem = str(error)
    except ProgramError as error:
        problem = f"the game's program {error}"
    else:
        _say("It can be hosted.")
        return True
    _say("It cannot be hosted.", f"{problem[0].upper()}{problem[1:].rstrip('.')}.")
    return False


def _check_program(league: League, game: ProgramGame, launch: Launch, games: int) -> None:
    limits, warnings = league.timing, dict[str, str]()
    trials = [ProgramTrial(game, launch, limits.step_seconds, number) for number in range(games)]
    for trial in trials:
        trial.play(min(limits.max_steps, _MOST_STEPS), with_rubbish=True)
        warnings = trial.warnings | warnings
    time.sleep(_CLOCK_TICK)
    for trial in trials:
        trial.replay()
    steps, size = sum(trial.steps for trial in trials), sum(trial.size for trial in trials)
    _say(
        f"Played {counted(games, 'random game')}, and each again in a new process.",
        f"On average a game has {steps / games:,.0f} steps, and {size / games / 1000:,.1f} kB of replies.",
        f"The slowest step took {max(trial.slowest_step for trial in trials) * 1000:,.0f} ms.",
        *(f"Warning: {warning}" for warning in warnings.values()),
    )


def _check_class(league: League, games: int) -> None:
    try:
        check_game(league.game, games=games, max_actions=min(league.timing.max_steps, 20_000))
        check_determinism(league.game_name, league.game, even_built_in=True)
    except (ConformanceError, ValueError) as error:
        cause: BaseException = error
        while isinstance(cause, ConformanceError) and cause.__cause__:
            cause = cause.__cause__
        where = [] if isinstance(cause, type(error)) else traceback.format_exception(cause, limit=-3)
        raise SetupError("".join([f"{error}\n" if where else str(error), *where]).strip()) from error
    _say(f"Played {counted(games, 'random game')}, and replayed them here and some in new processes.")


def _say(*texts: str) -> None:
    for line in "\n".join(texts).splitlines():
        say(line)
