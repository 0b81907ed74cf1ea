"""Names and results as people write them."""

import re
import unicodedata

from bayeselo.results import BLACK_WINS, DRAW, UNFINISHED, WHITE_WINS

# The PGN standard says Latin-1, most programs write UTF-8, and merged archives hold both. So text is
# decoded as UTF-8 with "surrogateescape", and the bytes left over are Windows' superset of Latin-1.
_LEFT_OVER = dict(enumerate(bytes(range(0x80, 0x100)).decode("cp1252", "replace"), start=0xDC80))

_DASHES = re.compile("[:\u2010-\u2015\u2212]")
_HALVES = re.compile(r"1/2|½|0?[.,]50*")
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,]0+(?!\d)")
# Spreadsheets keep a result from turning into a date as '1-0 or ="1-0".
_PADDING = re.compile(r"""^=(?=")|["'\s]""")
_SPELLINGS = {
    **dict.fromkeys(["1-0", "1", "white"], WHITE_WINS),
    **dict.fromkeys(["0-1", "0", "black"], BLACK_WINS),
    **dict.fromkeys(["½-½", "½", "=", "=-=", "draw"], DRAW),
    # The last row is how arbiters mark forfeits, which are not rated.
    **dict.fromkeys(["*", "", "?", "-"], UNFINISHED),
    **dict.fromkeys(["+/-", "-/+", "-/-", "+--", "--+", "---", "0-0"], UNFINISHED),
}


def decoded(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


def tidied(text: str) -> str:
    """One spelling for text that looks the same."""
    return " ".join(unicodedata.normalize("NFC", text.translate(_LEFT_OVER)).replace("\ufeff", "").split())


def outcome(result: str) -> int | None:
    """None if the text is no known way to write a result."""
    spelling = _DASHES.sub("-", _PADDING.sub("", tidied(result).lower()))
    return _SPELLINGS.get(_ZERO_DECIMALS.sub("", _HALVES.sub("½", spelling)))


def quoted(text: str) -> str:
    """For a message."""
    text = tidied(text)
    return repr(text if len(text) <= 40 else text[:40] + "…")
