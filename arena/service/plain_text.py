"""Checks the short texts that users write, such as notes and reasons."""

import re

from arena.model import Refusal

LONGEST_NOTE = 500
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain_text(what: str, text: str, longest: int = LONGEST_NOTE) -> str:
    """The text as one line. Raises `Refusal` if it is too long or unprintable."""
    line = " ".join(text.split())
    if len(line) > longest or _UNPRINTABLE.search(line):
        raise Refusal("invalid", f"The {what} must be plain text of at most {longest:,} characters.")
    return line
