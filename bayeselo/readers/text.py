"""Names and results as people write them."""

import re
import unicodedata
from collections.abc import Sequence

from bayeselo.errors import UnreadableInput
from bayeselo.readers.vocabulary import NO, YES
from bayeselo.results import BLACK_WINS, DRAW, OUTCOMES, UNFINISHED, WHITE_WINS

QUOTE = rb'(?:"|\xe2\x80[\x9c-\x9e]|[\x84\x93\x94])'
"""A pattern for one that is straight, or curly as a word processor leaves it, in either encoding."""

MOST_EXAMPLES = 5
_LONGEST_RESULT = 100
_DASHES = re.compile("[:\u2010-\u2015\u2212]")
_HALF = re.compile(r"(?<![\d.])1 ?[/\u2044] ?2(?![\d.])")
_AND_A_HALF = re.compile(r"(?<=\d)(?: ?½| 1/2(?!\d))")
_SCORES = re.compile(r"(?!01$)([0-9]*\.?[0-9]+(?:e[-+][0-9]{2})?)(?:-([0-9]*\.?[0-9]+))?")
# Spreadsheets keep a result from turning into a date as '1-0 or ="1-0". "0 1" is not the number 01.
_PADDING = re.compile(r"""^=(?=")|["']|(?<!\d)\s|\s(?!\d)""")
_SPELLINGS = {
    "white": WHITE_WINS,
    "black": BLACK_WINS,
    **dict.fromkeys(["=", "=-=", "draw"], DRAW),
    **dict.fromkeys(["*", "", "?", "-"], UNFINISHED),
    # Forfeits, which are not rated.
    **dict.fromkeys(["+/-", "-/+", "-/-", "+--", "--+", "---", "0-0"], UNFINISHED),
}


def decoded(raw: bytes) -> str:
    """The bytes as text: UTF-8, which most programs write, or PGN's Latin-1. No byte is lost."""
    if raw.isascii():
        return raw.decode()
    # Importing it would add a third to the time that a small file takes.
    from ftfy import guess_bytes

    return guess_bytes(raw)[0]


def tidied(text: str) -> str:
    """One spelling for text that looks the same."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\u200b", ""))
    return " ".join(text.split())


def outcome(result: str) -> int | None:
    """The outcome that a result stands for, or None if it is no known way to write one."""
    if len(result) > _LONGEST_RESULT:
        return None
    spelling = plain_result(result)
    if spelling in _SPELLINGS:
        return _SPELLINGS[spelling]
    scores = _SCORES.fullmatch(spelling)
    if scores is None or (scores[2] and float(scores[1]) + float(scores[2]) != 1):
        return None
    return OUTCOMES.get(float(scores[1]))


def plain_result(result: str) -> str:
    """A result or a score in one spelling: lower case, with a hyphen, decimal points and no spaces."""
    return _DASHES.sub("-", _PADDING.sub("", with_halves(tidied(result)).lower())).replace(",", ".")


def with_halves(score: str) -> str:
    """The text with plain digits, and with 2½ as 2.5."""
    return _HALF.sub("0.5", unicodedata.normalize("NFKC", _AND_A_HALF.sub(".5", score)))


def is_yes(field: str, cell: str) -> bool:
    answer = cell.casefold()
    if answer not in YES and answer not in NO:
        raise UnreadableInput(
            f"{field} is {quoted(cell)}: write yes or no, or ignore it with --column {field}="
        )
    return answer in YES


def some(examples: Sequence[object], most: int = MOST_EXAMPLES) -> str:
    """The first few examples, and how many more there are."""
    more = len(examples) - most
    return ", ".join(map(str, examples[:most])) + (f" and {more:,} more" if more > 0 else "")


def quoted(text: str) -> str:
    """The text in quotes, and shortened, for a message."""
    text = tidied(text)
    return repr(text if len(text) <= 40 else text[:40] + "…")
