"""Names that look alike."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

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


def likeliest(misspelt: str, names: Sequence[str]) -> str | None:
    """The name that is most like the text, if it is near and no other is as near."""
    from difflib import SequenceMatcher

    written, nearness = letters(misspelt[:100]), {}
    for name in names:
        is_part = written in map(letters, name.split())
        nearness[name] = 0.9 if is_part else SequenceMatcher(None, written, letters(name[:100])).ratio()
    best = [name for name in names if nearness[name] == max(0.5, *nearness.values())]
    return best[0] if len(best) == 1 else None


def lookalikes(names: Iterable[str]) -> list[list[str]]:
    """The groups of two or more names that look alike, in order of appearance."""
    groups = defaultdict(list)
    for name in dict.fromkeys(names):
        groups[letters(name) or name].append(name)
    return [group for group in groups.values() if len(group) > 1]
