"""Names that differ only in letter case, character width, spacing or punctuation."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

# Punctuation, spaces, and characters with no width.
_GAPS = ("P", "Z", "Cf")
_GAPS_IN_ASCII = bytes(
    ord(" ") if unicodedata.category(chr(code)).startswith(_GAPS) else code for code in range(256)
)
# Between digits a gap matters: version 1.1 is not version 11.
_IDLE_GAP = re.compile(r" (?:(?<!\d ) *| *+(?!\d))")


def letters(name: str) -> str:
    """A key that is the same for names that look alike. It is empty for a name of punctuation alone."""
    if name.isascii():
        plain = name.lower().encode().translate(_GAPS_IN_ASCII).decode()
    else:
        folded = unicodedata.normalize("NFKC", name).casefold()
        plain = "".join(" " if unicodedata.category(each).startswith(_GAPS) else each for each in folded)
    return _IDLE_GAP.sub("", plain) if " " in plain else plain


def lookalikes(names: Iterable[str]) -> list[list[str]]:
    """The groups of two or more names that look alike, in order of appearance."""
    groups = defaultdict(list)
    for name in dict.fromkeys(names):
        groups[letters(name) or name].append(name)
    return [group for group in groups.values() if len(group) > 1]
