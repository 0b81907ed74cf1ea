"""Reads files for the command, and says what was left out."""

from argparse import Namespace
from collections.abc import Sequence

from bayeselo.command.terminal import counted, progress_line, tell
from bayeselo.readers.files import read
from bayeselo.readers.vocabulary import chosen_columns
from bayeselo.results import Results

_MOST_PROBLEMS_SHOWN = 10


def load(paths: Sequence[str], options: Namespace) -> Results[str]:
    shown: list[str] = []
    hidden = 0

    def note(problem: str) -> None:
        nonlocal hidden
        # A player who was taken for a bye must not vanish among the lines about damaged games.
        if len(shown) < _MOST_PROBLEMS_SHOWN or "--not-a-bye" in problem:
            shown.append(problem)
        else:
            hidden += 1

    readings: list[str] = []
    with progress_line() as progress:
        results = read(
            *paths,
            encoding=options.encoding,
            warn=note,
            progress=progress,
            not_byes=options.not_a_bye,
            columns=chosen_columns(options.column),
            explain=readings.append,
        )
    for message in (*readings, *shown):
        tell(message)
    if hidden:
        tell(f"and {hidden:,} more like these")
    if results.unfinished:
        tell(f"skipped {counted(results.unfinished, 'unfinished game')}")
    if results.self_play:
        tell(f"skipped {counted(results.self_play, 'game')} with the same name on both sides")
    return results
