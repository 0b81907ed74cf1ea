"""Gives each cell of a table its column's heading, which a phone shows in place of the row of headings."""

import re
from collections.abc import Sequence

from markupsafe import Markup, escape

# Users' text is escaped by now, so only a template can have written these.
_CELL = re.compile(r"<t[dh]\b")


def labelled(rows: Markup, headings: Sequence[str]) -> Markup:
    def label(row: str) -> str:
        remaining = iter(headings)
        return _CELL.sub(lambda cell: f'{cell[0]} data-label="{escape(next(remaining, ""))}"', row)

    return Markup("</tr>".join(map(label, str(rows).split("</tr>"))))
