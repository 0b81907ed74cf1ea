"""Reads a book of any size as its openings are needed, and passes over those that cannot be played."""

import codecs
import random
import re
from array import array
from collections.abc import Callable, Iterator
from itertools import accumulate, count, pairwise
from pathlib import Path
from typing import BinaryIO

from arena.games.chess.book import Opening, is_pgn, parse_book, refusing_unreadable
from bayeselo.errors import BadLine

_MOST_BAD_AT_FIRST = 100
"""A file that starts with this many bad lines is no book, or a book of another game."""
_TAG = re.compile(rb'\s*\[\s*\w+\s*"')
_MOVE_ONE = re.compile(rb"\s*1\.(?!\s*\.)")
_RESULTS = (b"*", b"1-0", b"0-1", b"1/2-1/2")

_Place = tuple[int, int]
"""A byte's offset in the file, and the number of lines before it."""


def stream_book(
    path: Path, shuffler: random.Random | None, pass_over: Callable[[str], None], *, chess960: bool
) -> Iterator[Opening]:
    """Each opening once, in the file's order unless there is a shuffler. Raises ValueError if it has none."""
    good = bad = 0
    with refusing_unreadable(path), path.open("rb") as scanned, path.open("rb") as file:
        line_starts = zip(accumulate(map(len, scanned), initial=0), count())
        places = _game_starts(scanned) if is_pgn(path) else line_starts
        for (start, lines_before), (end, _) in _shuffled(places, shuffler) if shuffler else pairwise(places):
            file.seek(start)
            found = list(parse_book(path, file.read(end - start), chess960=chess960))
            if shuffler:
                shuffler.shuffle(found)
            for opening in found:
                if not isinstance(opening, BadLine):
                    good += 1
                    yield opening
                    continue
                bad += 1
                pass_over(f"Passed over line {lines_before + opening.line} of {path}: {opening.cause}.")
                if bad >= _MOST_BAD_AT_FIRST and not good:
                    raise ValueError(f"the first {bad} openings of the book {path} cannot be played.")
    if not good:
        raise ValueError(f"the book {path} holds no openings{' that can be played' if bad else ''}.")


def _game_starts(file: BinaryIO) -> Iterator[_Place]:
    """The starts of the lines at which a game surely begins, and the end of the file."""
    offset = brackets = 0
    has_moves = has_result = False
    yield 0, 0
    for number, line in enumerate(file):
        if text := line.removeprefix(codecs.BOM_UTF8).strip():
            is_tag = _TAG.match(text) is not None
            # Within a comment or a variation only a result ends a game, lest one left open take the rest.
            is_free = brackets <= 0 or has_result or text.startswith(b"[Event ")
            if has_moves and is_free and (is_tag or _MOVE_ONE.match(text) or (has_result and brackets <= 0)):
                yield offset, number
                has_moves, brackets = False, 0
            if not (is_tag and text.endswith(b"]")) and not text.startswith((b"%", b";")):
                # A comment between a game's tags and its moves must not part them.
                has_moves |= brackets <= 0 and not _is_only_comment(text)
                has_result = text.endswith(_RESULTS)
                brackets += text.count(b"{") + text.count(b"(") - text.count(b"}") - text.count(b")")
        offset += len(line)
    yield offset, 0


def _is_only_comment(line: bytes) -> bool:
    return line.startswith(b"{") and not line.partition(b"}")[2]


def _shuffled(places: Iterator[_Place], shuffler: random.Random) -> Iterator[tuple[_Place, _Place]]:
    """Each stretch between two places. It is Fisher and Yates's shuffle, done only as far as it is read."""
    offsets, lines = array("q"), array("q")
    for offset, line in places:
        offsets.append(offset)
        lines.append(line)
    moved: dict[int, int] = {}
    for last in reversed(range(len(offsets) - 1)):
        drawn = shuffler.randint(0, last)
        chosen, moved[drawn] = moved.get(drawn, drawn), moved.get(last, last)
        yield (offsets[chosen], lines[chosen]), (offsets[chosen + 1], lines[chosen + 1])
