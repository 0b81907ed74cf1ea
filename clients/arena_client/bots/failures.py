"""Describes a bot's exception in terms of the bot's own code."""

import importlib
import traceback
from pathlib import Path

_LIBRARY = Path(__file__).parents[1]
_HOUSE_BOTS = _LIBRARY / "house"
_IMPORT_MACHINERY = Path(importlib.__file__).parent


def traceback_lines(error: BaseException) -> list[str]:
    report = traceback.TracebackException.from_exception(error)
    report.stack = traceback.StackSummary.from_list(_bot_frames(error))
    return "".join(report.format()).splitlines()


def one_line(error: BaseException) -> str:
    """The error, and the place in the bot's folder that came nearest to it."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{type(error).__name__}: {error.msg} ({error.filename}, line {error.lineno})"
    summary = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    frames = _bot_frames(error)
    if not frames:
        return summary
    folder = Path(frames[0].filename).parent
    place = next(frame for frame in reversed(frames) if Path(frame.filename).parent == folder)
    return f"{summary} ({place.filename}, line {place.lineno})"


def _bot_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [frame for frame in traceback.extract_tb(error.__traceback__) if not _is_ours(frame.filename)]


def _is_ours(filename: str) -> bool:
    path = Path(filename)
    if filename.startswith("<frozen importlib") or path.is_relative_to(_IMPORT_MACHINERY):
        return True
    return path.is_relative_to(_LIBRARY) and not path.is_relative_to(_HOUSE_BOTS)
