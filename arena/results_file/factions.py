"""Factions as a file spells them, against those that a rule set lists."""

import unicodedata
from collections.abc import Collection

from arena.ratings.reporting import spelling


def listed_faction(name: str, listed: Collection[str]) -> str | None:
    """The one that the name means, whatever its letter case, width, spacing and punctuation."""
    if found := spelling(name, listed):
        return found
    alike = [faction for faction in listed if _letters(faction) == _letters(name) != ""]
    return alike[0] if len(alike) == 1 else None


def _letters(name: str) -> str:
    plain = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in plain if unicodedata.category(letter)[0] not in "PZC")
