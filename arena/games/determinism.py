"""The check that a game draws no random numbers of its own, so that its logs replay.

Run as a program, it plays the trial games of the game on its standard input, and prints their checksum.
"""

import itertools
import os
import random
import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from typing import Any

import msgspec

from arena.games import Dealt, Game, game_class
from arena.games.conformance import play_step, random_play
from arena.games.protocol import WithPicture, opening_of
from arena.games.steps import Playback

_ACTIONS = 400
_PROCESSES = 8
"""Even a set of two has one order in all of them for fewer than one game in 100."""
_SECONDS = 120
_CLOCK_SHIFT = 40_000_007
"""The seconds between the processes' clocks. It changes every part of the date and time."""
_UNUSUAL_SEED = 918_273_645
_DREW = "drew"
_ADVICE = (
    "the game draws its own random numbers, so its games could not be replayed: {}. "
    "Let Arena draw them, through chance() and deal() on the state, or make a generator from the seed that "
    "needs_seed asks for. Use neither the global generators of random and NumPy nor the clock, "
    "and sort a set before you go through it."
)


def check_determinism(name: str, game: Game, *, even_built_in: bool = False) -> None:
    """Raise ValueError unless the same actions give the same game, in this process and in others."""
    if type(game).__module__.startswith(f"{__package__}.") and not even_built_in:
        return  # The tests check the built-in games, and a short match cannot spare the time.
    if _checksum(game) != _checksum(game):
        raise ValueError(_ADVICE.format("the same actions gave two different games"))
    _compare_processes(msgspec.json.encode([name, game]))


@cache
def _compare_processes(request: bytes) -> None:
    with ThreadPoolExecutor(_PROCESSES) as pool:
        answers = set(pool.map(partial(_ask_process, request), range(1, _PROCESSES + 1)))
    if _DREW in answers:
        raise ValueError(_ADVICE.format("it uses the global generator of random or of NumPy"))
    if len(answers) > 1:
        raise ValueError(_ADVICE.format("the same actions gave another game in another process"))


def _ask_process(request: bytes, number: int) -> str:
    # Each has a fixed order of sets, so that a game is not accepted on one day and refused on the next.
    variables = os.environ | {"PYTHONHASHSEED": str(number), "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-m", __name__, str(number * _CLOCK_SHIFT)]
    try:
        trial = subprocess.run(
            command, input=request, env=variables, capture_output=True, timeout=_SECONDS, check=True
        )
    except subprocess.TimeoutExpired:
        raise ValueError(f"{_ACTIONS} actions of trial games took over {_SECONDS} s.") from None
    except subprocess.CalledProcessError as error:
        why = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(f"a trial game failed in a process of its own: {why[:300]}") from None
    return trial.stdout.decode(errors="replace").rpartition("checksum=")[2].split()[0]


def _checksum(game: Game) -> int:
    games = (_shown_in_game(game, number) for number in range(_ACTIONS))
    return zlib.crc32(b"".join(itertools.islice(itertools.chain.from_iterable(games), _ACTIONS)))


def _shown_in_game(game: Game, number: int) -> Iterator[bytes]:
    """Plays one game at random, and yields what the rules show before and after each step."""
    # Any other fault in the rules ends only the games that meet it, so it is no reason to refuse a league.
    with suppress(Exception):
        state, opening = game.new_state(), opening_of(game, number)
        playback = Playback(state)
        for step, prompts in random_play(playback, len(game.side_names), opening, random.Random(number)):
            odds = list(state.chance().items()) if isinstance(state, Dealt) else []
            before = msgspec.json.encode([[*prompts.items()], odds, [*step.items()]])
            results = [*play_step(playback, step).items()]
            picture = state.picture() if isinstance(state, WithPicture) else None
            yield before + msgspec.json.encode([results, state.render(), picture, state.ending])


def _uses_global_generators(game: Game) -> bool:
    """Call it after other trial games, which import whatever the game imports only in play."""
    generators: list[Any] = [random, sys.modules["numpy"].random] if "numpy" in sys.modules else [random]

    def next_draws(play: Callable[[], object]) -> list[float]:
        for generator in generators:
            generator.seed(_UNUSUAL_SEED)
        play()
        return [generator.random() for generator in generators]

    return next_draws(lambda: None) != next_draws(partial(_checksum, game))


def main() -> None:
    shift, seconds, nanoseconds = int(sys.argv[1]), time.time, time.time_ns
    time.time, time.time_ns = lambda: seconds() + shift, lambda: nanoseconds() + shift * 10**9
    name, settings = msgspec.json.decode(sys.stdin.buffer.read())
    game = msgspec.convert(settings, game_class(name))
    checksum = _checksum(game)
    print(f"checksum={_DREW if _uses_global_generators(game) else checksum}")


if __name__ == "__main__":
    main()
