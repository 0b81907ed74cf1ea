"""Rows that give a result, though no game was played: walkovers, forfeits and cancelled games."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from bayeselo.errors import UnreadableInput
from bayeselo.readers import vocabulary as words
from bayeselo.readers.text import plain_result, quoted

if TYPE_CHECKING:
    from bayeselo.readers.header import Columns

# A game that was lost on time was played, though chess programs call that a forfeit.
_DOUBTFUL_WORD = (
    r"(?:walk ?overs?|w o|(?<!time )forfeit(?:ed|s)?(?! on time)|no ?show|kampflos|forfait"
    r"|unplayed|not played|cancell?ed|annulled|void(?:ed)?|no result|no contest)"
)
# In a longer remark, such as "postponed from Tuesday", the last two cast no doubt on a result.
_WORD = rf"(?:{_DOUBTFUL_WORD}|bye|postponed)"
_STATEMENT = rf"(?:(?:win|won|loss|lost|double) )?(?:by )?{_WORD}(?: (?:win|loss))?|wo|ff"
# Beside a game's score, as in "2-1 DEF", these say that it was begun.
_SHORT_FORMS = frozenset(["wo", "ff", "def", "default"])
_SIGNS = frozenset(["+/-", "-/+", "-/-", "+--", "--+"])
_RESULT_FIELDS = ("result", "score", "score1", "score2", "winner", "ending")
_REMARKS = frozenset(["status", "termination", "comment", "comments", "note", "notes", "remark", "remarks"])


def _has_word(text: str, word: str = _WORD) -> bool:
    return bool(re.search(rf"\b{word}\b", " ".join(words.words_in(text))))


@lru_cache(maxsize=4096)
def is_mentioned(cell: str) -> bool:
    """Whether a cell has any word or sign for a game that was not played."""
    said = " ".join(words.words_in(cell))
    if not said:
        return plain_result(cell) in _SIGNS
    return words.key(cell) in _SHORT_FORMS or said in ("wo", "ff") or _has_word(cell)


def described(sign: str, names: tuple[str, str]) -> str:
    return f"{quoted(sign)} between {quoted(names[0])} and {quoted(names[1])}"


class Unplayed:
    """Finds such rows by their results, by a column of remarks, or by a yes under a heading like Forfeit."""

    def __init__(self, columns: "Columns") -> None:
        header, positions = columns.header, columns.positions
        unread = [place for place in range(len(header)) if place not in positions.values()]
        self._header, self._ending = header, positions.get("ending")
        self._results = [positions[field] for field in _RESULT_FIELDS if field in positions]
        # Ignoring the scores must not turn a walkover into a game.
        self._results += [place for place in unread if words.key(header[place]) in ("result", "score")]
        self._remarks = [place for place in unread if _REMARKS & set(words.words_in(header[place]))]
        self._flags = [place for place in unread if _has_word(header[place])]
        if "unplayed" in columns.chosen:
            self._remarks, self._flags = [], [positions["unplayed"]] if "unplayed" in positions else []
        self.places = sorted({*self._results, *self._remarks, *self._flags})
        """The columns that `sign` reads."""

    def sign(self, cells: Sequence[str], names: tuple[str, str]) -> str | None:
        """What shows that no game was played, given the tidy cells at `places`. Raises `UnreadableInput`."""
        row = dict(zip(self.places, cells, strict=True))
        if (
            self._ending is not None
            and words.key(row[self._ending]) in words.RATED_ENDINGS | words.UNRATED_ENDINGS
        ):
            return None
        for place in self._results:
            if is_mentioned(row[place]) and row[place].casefold() not in map(str.casefold, names):
                return row[place]
        for place in (*self._flags, *self._remarks):
            cell, is_flag = row[place], place in self._flags
            if is_flag and cell.casefold() in words.YES:
                return self._header[place]
            if re.fullmatch(_STATEMENT, " ".join(words.words_in(cell))):
                return cell
            is_no = cell.casefold() in words.NO | words.NOTHING
            if not is_no and (is_flag or _has_word(cell, _DOUBTFUL_WORD)):
                raise UnreadableInput(
                    f"{quoted(cell)} under {quoted(self._header[place])} may mean that no game was played: "
                    "if so, write just 'walkover' there, and if not, ignore it with --column unplayed="
                )
        return None
