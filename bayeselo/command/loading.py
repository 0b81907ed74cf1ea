"""Reads files for the command, and says what was left out."""

from collections.abc import Sequence

from bayeselo.command.terminal import counted, progress_line, tell
from bayeselo.readers.files import read
from bayeselo.results import Results

_MOST_PROBLEMS_SHOWN = 10


def load(paths: Sequence[str], encoding: str | None) -> Results[str]:
    shown: list[str] = []
    problems = 0

    def note(problem: str) -> None:
        nonlocal problems
        problems += 1
        if problems <= _MOST_PROBLEMS_SHOWN:
            shown.append(problem)

    with progress_line() as progress:
        results = read(*paths, encoding=encoding, warn=note, progress=progress)
    for problem in shown:
        tell(problem)
    if problems > len(shown):
        tell(f"and {problems - len(shown):,} more like these")
    if results.unfinished:
        tell(f"skipped {counted(results.unfinished, 'unfinished game')}")
    if results.self_play:
        tell(f"skipped {counted(results.self_play, 'game')} with the same name on both sides")
    return results
