"""Who won a row's game. Each cell allows some outcomes, and together they must leave exactly one."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from bayeselo.errors import UnreadableInput
from bayeselo.likeness import likeliest
from bayeselo.readers import text
from bayeselo.readers import vocabulary as words
from bayeselo.readers.header import DECIDING, Columns
from bayeselo.readers.text import quoted
from bayeselo.readers.vocabulary import key
from bayeselo.results import BLACK_WINS, DRAW, UNFINISHED, WHITE_WINS, Seating

_FIRST, _SECOND = WHITE_WINS, BLACK_WINS
_Names = tuple[str, str]
_LONGEST_SCORE = 100
_LEAVE_THE_WIN = words.WINS | words.NOTHING | {"ret", "retired", "unk", "unknown"}
# What spreadsheets make of 1-0, 3-1, 3:1 and 21:19. Patterns, since most files never need them compiled.
_DATE = (
    r"\d+[-/.:]\d+[-/.:]\d+.*|\d+[-/. ]+[^\W\d]{3,4}\b.*|[^\W\d]{3,4}[-/. ]+\d+|\d{5}|0?1[-/.](20)?00"
    r"|\d\d?[-/.](19|20)\d\d|(19|20)\d\d[-/.]\d\d?|0\d[-/.]\d+\.?|\d+[-/.]0\d\.?"
)
_NUMBER = r"-?(?:\d{1,9}(?:[.,]\d+)?|[.,]\d+)(?:[eE][-+]?\d\d?)?"
_TWO_SCORES = r"(\d{1,4}(?:\.\d)?)-(\d{1,4}(?:\.\d)?)"


class Outcomes:
    """Reads the rows of one file. Call `finish` after the last. Both raise `UnreadableInput`."""

    def __init__(self, columns: Columns) -> None:
        self.fields = [field for field in DECIDING if field in columns.positions]
        self.has_scores = False
        """Whether some row had a score such as 3-1."""
        self._columns = columns
        self._won = [field for field in ("won1", "won2") if field in self.fields]
        self._has_goalless = False
        self._ways: dict[str, dict[str, str]] = {field: {} for field in self.fields}
        """For each column, whether it first gave a name or a side, with that cell."""
        self._words_as_names: set[str] = set()
        self._words_as_draws: set[str] = set()
        self._side_numbers: set[str] = set()
        self._first_names: _Names | None = None
        self._first_names_recur = False

    def plain(self, result: str) -> int | None:
        """The outcome, if this cell of the result column settles it whoever played."""
        columns = self._columns
        if self.fields != ["result"] or columns.seating is Seating.WINNER_FIRST:
            return None
        if not columns.is_standard and (any(map(str.isalpha, result)) or self._is_reversed(True)):
            return None
        if self._colour_column:
            return None
        is_goalless = columns.seating is not Seating.COLOURS and _scores(result) == (0, 0)
        return None if is_goalless else text.outcome(result)

    def read(self, names: _Names, cells: Mapping[str, str], *, may_be_open: bool = False) -> int:
        """The outcome from the first side, or `UNFINISHED`. Names and cells are tidy."""
        if self._columns.seating is Seating.WINNER_FIRST:
            self._first_names_recur |= not set(names).isdisjoint(self._first_names or ())
            self._first_names = self._first_names or names
            return self._of_winner_and_loser(names, cells)
        said = {field: allowed for field, allowed in self._evidence(names, cells) if allowed}
        if not said:
            for field in ("result", "score"):
                if _is_date(cells.get(field, "")):
                    raise UnreadableInput(
                        f"the {field} {quoted(cells[field])} looks like one that a spreadsheet "
                        "turned into a date: format the column as text and type it again, "
                        "or add a winner column"
                    )
            if self._has_negative_score(cells):
                options = " ".join(self._columns.option(field, field) for field in ("score1", "score2"))
                raise UnreadableInput(
                    f"{self._described('score1', cells)} may stand for no score: name the column that "
                    f"says who won with --column winner=HEADING, or say {options} if the higher number wins"
                )
            if not may_be_open and set(self.fields) <= {"winner", "loser"}:
                raise UnreadableInput("the game has no result or winner: write a name, or draw")
            return UNFINISHED
        left = set.intersection(*said.values())
        if len(left) == 1:
            return left.pop()
        described = [self._described(field, cells) for field in said]
        if left:
            field = next(iter(said))
            remedy = "add a result column"
            if key(cells[field]) != "draw":
                remedy += f", or say {self._columns.option('winner', field)} if it is always the player"
            raise UnreadableInput(f"{described[0]} may be the player or a draw: {remedy}")
        options = " or ".join(f"--column {field}=" for field in said)
        raise UnreadableInput(
            f"{' and '.join(described)} disagree: correct the row, or ignore one with {options}"
        )

    def finish(self) -> None:
        if self._has_goalless and not self.has_scores:
            raise UnreadableInput(
                "0-0 may be a draw or a game that was not played: write 1/2-1/2 or delete the row, "
                f"or say {self._columns.option('score', 'result')} if the column holds scores"
            )
        if self._side_numbers == {"1"} and self.fields == ["winner"] and not self._columns.is_standard:
            raise UnreadableInput(f"the winner is never 2, so 1 may be either side: {self._ones_and_zeros()}")
        if self._columns.is_numbered and self._first_names and not (self.fields or self._first_names_recur):
            raise UnreadableInput(
                f"{' and '.join(map(quoted, self._first_names))} may be headings or players: "
                "begin the file with a line of the headings winner and loser, in place of any others"
            )
        if both := self._words_as_names & self._words_as_draws:
            raise UnreadableInput(
                f"the winner {quoted(min(both))} is both a player and a draw: write draws as 'draw'"
            )

    def _evidence(self, names: _Names, cells: Mapping[str, str]) -> Iterator[tuple[str, set[int]]]:
        for field in self.fields:
            if field in ("result", "score"):
                yield field, self._result(field, cells[field], names)
            elif field == "winner":
                yield field, self._winner(cells, names)
            elif field == "loser":
                yield field, {_SECOND - each for each in self._named(field, cells[field], names)}
            elif field == "score1":
                yield field, self._two_scores(cells)
            elif field in self._won[:1]:
                yield field, self._marked(cells)
            elif field == "tie" and not self._won:
                yield field, {DRAW} if self._is_yes(field, cells) else set()

    def _winner(self, cells: Mapping[str, str], names: _Names) -> set[int]:
        """Beside white,black,result it stands in for a lost result, and otherwise may only cast doubt."""
        columns, cell, result = self._columns, cells["winner"], cells.get("result")
        is_aside = columns.is_standard and columns.seating is Seating.COLOURS and not columns.chosen
        if not (is_aside and result) or (outcome := text.outcome(result)) is None:
            return self._named("winner", cell, names)
        is_a_name = not key(cell).isdigit() and key(cell) not in words.DRAWS
        return self._by_name(cell, names) if is_a_name and outcome != UNFINISHED else set()

    def _result(self, field: str, cell: str, names: _Names) -> set[int]:
        columns, word = self._columns, key(cell)
        scores, outcome = _scores(cell), text.outcome(cell)
        is_game_result = field == "result" and columns.seating is Seating.COLOURS
        if scores and not is_game_result and (outcome in (None, UNFINISHED)) and not _is_date(cell):
            outcome = _higher(*scores)
            self.has_scores |= scores != (0, 0)
            self._has_goalless |= (
                scores == (0, 0) and self.fields == ["result"] and columns.marks not in words.VENUES
            )
        elif word.isalpha() and not columns.is_standard:
            outcome = None
        if outcome is None and _is_date(cell) and not self._by_name(cell, names):
            return set()
        if outcome is None and word in words.WINS | words.LOSSES and not self._by_name(cell, names):
            outcome = _FIRST if word in words.WINS else _SECOND
        is_from_white = field == "result" and word not in (words.WINS | words.LOSSES) - {"w"}
        if outcome in (_FIRST, _SECOND) and self._is_reversed(is_from_white):
            raise UnreadableInput(
                f"{quoted(cell)} may be from either side, as {columns.heading('player2')} comes before "
                f"{columns.heading('player1')}: name the side that it gives first, with "
                f"{columns.option('player1', 'player1')} {columns.option('player2', 'player2')} "
                f"or {columns.option('player1', 'player2')} {columns.option('player2', 'player1')}"
            )
        if outcome in (_FIRST, _SECOND) and scores and sum(scores) == 1 and self._colour_column:
            raise UnreadableInput(
                f"beside the column {quoted(self._colour_column)}, {quoted(cell)} may begin with White's "
                f"score or that of {columns.heading('player1')}: head the players White and Black, or say "
                f"{columns.option('player1', 'player1')} if it is the latter"
            )
        if outcome is not None:
            return {outcome} - {UNFINISHED}
        if scores:
            raise UnreadableInput(
                f"{quoted(cell)} is not a result of one game: write 1-0, 0-1 or 1/2-1/2, "
                f"or say {columns.option('score', field)} if the higher score wins"
            )
        # A number in this column is a score, even if some player is known by it.
        return self._named(field, cell, ("", "") if word.isdigit() else names)

    def _named(self, field: str, cell: str, names: _Names) -> set[int]:
        """The outcomes that a cell allows which names a player, a side or a draw."""
        columns, word = self._columns, key(cell)
        by_name = self._by_name(cell, names)
        is_result = field in ("result", "score")
        by_side = {side for side in (_FIRST, _SECOND) if word in self._side_words[side]}
        # As a result, 1 is a score. And -1 is no side's number.
        by_side = set() if word.isdigit() and (is_result or word != cell) else by_side
        is_draw = word in words.DRAWS or (
            word in words.SHORT_DRAWS if is_result else text.outcome(cell) == DRAW
        )
        if field in columns.chosen and is_result and (by_side or is_draw):
            by_name = set()
        if is_draw and by_name:
            if not (field in columns.chosen or columns.is_standard) or word == "draw":
                return by_name | {DRAW}
            self._words_as_names.add(word)
        elif is_draw:
            self._words_as_draws.add(word)
            return {DRAW}
        if (
            by_name
            and by_side
            and by_name != by_side
            and not (field in columns.chosen or columns.is_standard)
        ):
            raise UnreadableInput(
                f"the {field} {quoted(cell)} is the name of one player and the side of the other: say "
                f"{columns.option('winner', field)} for names, or {columns.option('result', field)} for sides"
            )
        if by_side and word.isdigit():
            self._side_numbers.add(word)
        if by_name != by_side:
            self._note_way(field, "name" if by_name else "side", cell)
        if by_name or by_side or (word in words.NOTHING and (not cell or cell.isascii())):
            return by_name or by_side
        if is_result:
            remedy = "name the right column with --column result=HEADING or --column winner=HEADING"
            if len(self.fields) > 1:
                remedy = f"ignore the column with --column {field}="
            raise UnreadableInput(f"{quoted(cell)} is not a result: write 1-0, 0-1 or 1/2-1/2, or {remedy}")
        if field == "winner" and cell in ("0", "1", "0.0", "1.0"):
            raise UnreadableInput(f"the winner {quoted(cell)} may be either side: {self._ones_and_zeros()}")
        remedy = f"write {quoted(names[0])}, {quoted(names[1])} or 'draw'"
        if likely := likeliest(cell, names):
            remedy = f"if {quoted(likely)} is meant, spell the two alike"
        if text.outcome(cell) is not None or word in words.WINS | words.LOSSES:
            remedy += f", or say {columns.option('result', field)} if this is the first side's result"
        raise UnreadableInput(f"the {field} {quoted(cell)} is neither of the players: {remedy}")

    def _ones_and_zeros(self) -> str:
        return (
            f"say {self._columns.option('won1', 'winner')} if 1 means that the first side won, "
            f"or {self._columns.option('won2', 'winner')} if it means the second"
        )

    def _by_name(self, cell: str, names: _Names) -> set[int]:
        seats = list(zip((_FIRST, _SECOND), names, strict=True)) if cell else []
        found = [side for side, name in seats if name == cell]
        found = found or [side for side, name in seats if name.casefold() == cell.casefold()]
        # A game with the same name on both sides is dealt with by the caller.
        return set(found[:1]) if len(found) == 1 or names[0] == names[1] else set()

    def _note_way(self, field: str, way: str, cell: str) -> None:
        ways = self._ways[field]
        if not ways:
            ways[way] = cell
        elif way not in ways:
            examples = ways | {way: cell}
            raise UnreadableInput(
                f"the column {self._columns.heading(field)} holds both names, such as "
                f"{quoted(examples['name'])}, and sides, such as {quoted(examples['side'])}: "
                "write them all in one way"
            )

    @cached_property
    def _side_words(self) -> dict[int, set[str]]:
        columns, found = self._columns, {}
        for side, field, mark in zip((_FIRST, _SECOND), ("player1", "player2"), columns.marks, strict=True):
            ways = {
                key(columns.header[columns.positions[field]]),
                *(words.side_headings(mark) if mark else ()),
            }
            if columns.marks in (words.COLOURS[0], words.VENUES[0]):
                ways.add(mark[0])
            found[side] = {way + verb for way in ways for verb in ("", "win", "wins", "won", "vote")}
        shared = found[_FIRST] & found[_SECOND]
        return {side: ways - shared for side, ways in found.items()}

    @cached_property
    def _colour_column(self) -> str | None:
        """The heading of a column that says which of two other sides was White, if nothing else decides."""
        columns = self._columns
        if columns.says_who_moved_first or len(self.fields) > 1:
            return None
        return next((heading for heading in columns.header if key(heading) in words.WHO_WAS_WHITE), None)

    def _is_reversed(self, is_from_white: bool) -> bool:
        """Whether a score could as well follow the order of the columns as that of the sides."""
        columns = self._columns
        has_convention = is_from_white if columns.marks in words.COLOURS else columns.is_standard
        is_in_order = columns.positions["player1"] < columns.positions["player2"]
        return not (is_in_order or has_convention or "player1" in columns.chosen)

    def _two_scores(self, cells: Mapping[str, str]) -> set[int]:
        fields = ("score1", "score2")
        if all(key(cells[field]) in words.NOTHING for field in fields) or self._has_negative_score(cells):
            return set()
        scores = [text.with_halves(cells[field]) for field in fields]
        for field, score in zip(fields, scores, strict=True):
            if not re.fullmatch(_NUMBER, score) or re.fullmatch(r"[1-9]\d{0,2},\d{3}", score):
                raise UnreadableInput(
                    f"{self._columns.heading(field)} is {quoted(cells[field])}, which is not a plain number: "
                    f"correct it, or ignore the scores with --column {field}="
                )
        return {_higher(*(float(score.replace(",", ".")) for score in scores))}

    def _has_negative_score(self, cells: Mapping[str, str]) -> bool:
        """Programs write -1 or -2 where they have no score, so it is one only if the user names it."""
        is_found = "score1" in self.fields and "score1" not in self._columns.chosen
        return is_found and any(re.match(r"-[.,]?\d", cells[field]) for field in ("score1", "score2"))

    def _marked(self, cells: Mapping[str, str]) -> set[int]:
        columns = {_FIRST: "won1", _SECOND: "won2", DRAW: "tie"}
        marked = {outcome for outcome, field in columns.items() if self._is_yes(field, cells)}
        if not marked and len(self._won) == 1 and cells[self._won[0]] not in ("", "-"):
            return {_SECOND if self._won == ["won1"] else _FIRST}
        # Beside scores, such columns are empty for a draw, or for a game that is still to come.
        if len(marked) > 1 or not (marked or {"score", "score1"} & set(self.fields)):
            headings = ", ".join(
                self._columns.heading(field) for field in columns.values() if field in self.fields
            )
            raise UnreadableInput(f"exactly one of {headings} must be 1 or yes")
        return marked

    def _is_yes(self, field: str, cells: Mapping[str, str]) -> bool:
        return field in self.fields and text.is_yes(field, cells[field])

    def _of_winner_and_loser(self, names: _Names, cells: Mapping[str, str]) -> int:
        """Scores may be from either side here, or in sets, so they can only cast doubt on the win."""
        results = {field: cells[field] for field in ("result", "score") if field in self.fields}
        if self._is_yes("tie", cells) or any(
            key(cell) in words.DRAWS | words.SHORT_DRAWS or text.outcome(cell) == DRAW
            for cell in results.values()
        ):
            return DRAW
        if key(names[0]) in words.DRAWS and "winner" not in self._columns.chosen:
            raise UnreadableInput(
                f"the winner {quoted(names[0])} may be a player or a draw: name both players and "
                "mark the draw in a column headed tie, "
                f"or say {self._columns.option('winner', 'player1')} if it is a player"
            )
        for field, cell in results.items():
            if (
                key(cell).isalpha()
                and key(cell) not in _LEAVE_THE_WIN
                and self._by_name(cell, names) != {_FIRST}
            ):
                raise UnreadableInput(
                    f"the {field} {quoted(cell)} is not understood: correct or delete the row, "
                    f"or go by the winner alone with --column {field}="
                )
        doubts: list[str] = [
            field for field, cell in results.items() if (both := _scores(cell)) and both[0] == both[1]
        ]
        if "score1" in self.fields and self._two_scores(cells) - {_FIRST}:
            doubts.append("score1")
        if doubts:
            raise UnreadableInput(
                f"the winner {quoted(names[0])} and {self._described(doubts[0], cells)} disagree: "
                f"mark a draw in a column headed tie, or ignore the score with --column {doubts[0]}="
            )
        return _FIRST

    def _described(self, field: str, cells: Mapping[str, str]) -> str:
        if field == "score1":
            return f"the scores {quoted(cells['score1'])} to {quoted(cells['score2'])}"
        return f"the {field} {quoted(cells[field])}"


def ending(cell: str) -> str:
    """How a game ended, as `key` leaves it. Raises `UnreadableInput`."""
    word = key(cell) or "played"
    if word not in words.RATED_ENDINGS | words.UNRATED_ENDINGS:
        raise UnreadableInput(
            f"{quoted(cell)} is not an ending: write played, abandon, void, no-contest or disputed, "
            "or ignore the column with --column ending="
        )
    return word


def _scores(cell: str) -> tuple[float, float] | None:
    found = len(cell) <= _LONGEST_SCORE and re.fullmatch(_TWO_SCORES, text.plain_result(cell))
    return (float(found[1]), float(found[2])) if found else None


def _higher(first: float, second: float) -> int:
    return _FIRST if first > second else _SECOND if second > first else DRAW


def _is_date(cell: str) -> bool:
    return bool(re.fullmatch(_DATE, cell[:_LONGEST_SCORE]))
