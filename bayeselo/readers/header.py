"""Which column of a results file holds what."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from bayeselo.errors import UnreadableInput
from bayeselo.readers import text, unplayed
from bayeselo.readers import vocabulary as words
from bayeselo.readers.headings import HeadingSearch, NearlyAHeader, option
from bayeselo.readers.text import quoted
from bayeselo.readers.vocabulary import key
from bayeselo.results import Seating

NEEDS = (
    "two sides (such as white and black, or player1 and player2) with a result, a winner or scores, "
    "or else a winner and a loser, or a place for each player (game, player, place). "
    "Name other headings as --column player1=HEADING, and so on"
)
DECIDING = ("result", "winner", "loser", "score", "score1", "score2", "won1", "won2", "tie")
_SCORES, _WON = ("score1", "score2"), ("won1", "won2")
_Pair = tuple[str, str]


class Columns(NamedTuple):
    positions: dict[str, int]
    """By field. In a file of winners and losers, these two are player1 and player2."""
    header: Sequence[str]
    seating: Seating
    marks: _Pair
    """What tells the sides' headings apart, such as "home" and "away"."""
    chosen: Collection[str] = ()
    """The fields that the user placed."""
    is_standard: bool = False
    """Whether the header is white,black,result or played_at,player1,player2 with result or winner."""
    is_numbered: bool = False
    """Whether the file has no header, so that the line is its first game and the headings are #1, #2..."""
    has_places: bool = False
    """Whether the file has a place for each player, in place of two sides and a result."""

    def heading(self, field: str) -> str:
        return quoted(self.header[self.positions[field]])

    def option(self, field: str, column_of: str) -> str:
        """The option that reads one field's column as another field."""
        return option(field, self.header, self.positions[column_of])

    @property
    def says_who_moved_first(self) -> bool:
        """Whether the sides are White and Black, Arena's own, or the user's choice."""
        is_settled = self.is_standard or self.seating is Seating.COLOURS or "player1" in self.chosen
        return is_settled and self.seating is not Seating.WINNER_FIRST

    def reading(self) -> str | None:
        """How the columns were understood, unless each is headed by the name of its field."""
        names = {Seating.COLOURS: ("white", "black"), Seating.WINNER_FIRST: ("winner", "loser")}
        sides = dict(zip(("player1", "player2"), names.get(self.seating, ()), strict=False))
        sides |= {field: "game_id" for field in self.positions if field.startswith("game_id")}
        fields = sorted(self.positions, key=self.positions.__getitem__)
        if self.is_standard and not self.chosen:
            return None
        return ", ".join(f"{self.heading(field)} as {sides.get(field, field)}" for field in fields)


def find_columns(header: Sequence[str], chosen: Mapping[str, str], wanted: Collection[str]) -> Columns | None:
    """The wanted fields' columns, or None if the line is nothing like a header.

    `chosen` has headings by field: "#3" is the third column, and "" is none. Raises `NearlyAHeader`, or
    `UnreadableInput` if the header could be read in two ways.
    """
    return _Search(header, chosen).columns(wanted)


@cache
def _sides() -> dict[str, list[tuple[str, _Pair]]]:
    """For each heading of a first side, those that the second may have, with their marks."""
    sides: dict[str, list[tuple[str, _Pair]]] = {}
    for marks in words.MARKS:
        for one, other in dict(zip(*map(words.side_headings, marks), strict=True)).items():
            # Columns headed 1 and 2 are more often rounds or odds.
            if not one.isdigit():
                sides.setdefault(one, []).append((other, marks))
    return sides


class _Search(HeadingSearch):
    def __init__(self, header: Sequence[str], chosen: Mapping[str, str]) -> None:
        super().__init__(header, chosen, words.FIELDS)
        self._chose_colours = "white" in map(key, chosen)
        for pair in (_SCORES, _WON):
            if "" in map(self._chosen.get, pair):
                self._chosen |= dict.fromkeys(pair, "")

    def columns(self, wanted: Collection[str]) -> Columns | None:
        if not self._place_chosen():
            return None
        if is_numbered := self._is_first_game():
            self._header = [f"#{number}" for number in range(1, len(self._header) + 1)]
            self._keys = [""] * len(self._header)
        keys, found = set(self._keys), self._found
        is_chess = keys >= {"white", "black", "result"}
        is_ladder = keys >= {"playedat", "player1", "player2"} and not keys.isdisjoint(["result", "winner"])
        marks = self._place_sides(is_chess, is_ladder)
        is_chess, is_ladder = is_chess and marks == words.COLOURS[0], is_ladder and marks == words.NUMBERS[0]
        # Beside a standard header, other columns are the user's own, whatever they are called.
        is_standard = is_chess or is_ladder
        for field in ("winner", "loser"):
            if field == "winner" or not is_standard:
                self._place(field, by_other_names=not is_standard)
        if marks is None:
            if not found.keys() >= {"winner", "loser"}:
                return self._refuse_if_near()
            found["player1"], found["player2"] = found.pop("winner"), found.pop("loser")
        self._place("result", by_other_names=not is_standard)
        if not is_standard or not found.keys().isdisjoint(_SCORES + _WON):
            self._place_scores(marks)
        if not is_standard:
            self._place("score")
            # Scores show a draw themselves, and beside them "Draw" is more often the odds.
            if marks is None or found.keys().isdisjoint(["score", "score1"]):
                self._place("tie")
        if is_chess:
            self._take("count", ["count", "games"])
        for field in wanted:
            if field not in (*DECIDING, "unplayed") and not (is_ladder and field in ("count", "time")):
                self._place(field, by_other_names=not is_ladder)
        self._refuse_what_is_not_understood(marks, is_standard)
        has_colours = marks in words.COLOURS or self._chose_colours
        seating = Seating.WINNER_FIRST if marks is None else Seating.COLOURS if has_colours else Seating.SIDES
        positions = {field: place for field, place in found.items() if field in wanted}
        chosen = set(self._chosen)
        return Columns(positions, self._header, seating, marks or ("", ""), chosen, is_standard, is_numbered)

    def _is_first_game(self) -> bool:
        """Whether the user numbered the columns, and what the line has in them is no heading."""
        found = self._found
        has_sides = found.keys() >= {"player1", "player2"} or found.keys() >= {"winner", "loser"}
        if not has_sides or any(heading[:1] not in ("", "#") for heading in self._chosen.values()):
            return False
        sides = ("player1", "player2") if "player1" in found else ("winner", "loser")
        names = {self._keys[found[side]] for side in sides}
        deciding = [self._header[found[field]] for field in DECIDING if field in found and field not in sides]
        if not deciding:
            known = " ".join(["winner", *words.HEADINGS["winner"]]).split()
            return "winner" in sides and names.isdisjoint(known)
        values = names | words.WINS | words.LOSSES | words.SHORT_DRAWS | words.YES | words.NO | words.NOTHING
        return any(
            not cell[:1].isalpha() or key(cell) in values | words.DRAWS or unplayed.is_mentioned(cell)
            for cell in deciding
        ) or all(text.outcome(cell) is not None for cell in deciding)

    def _refuse_what_is_not_understood(self, marks: _Pair | None, is_standard: bool) -> None:
        """Refuses an unread column whose heading suggests a field that nothing else fills."""
        found = self._found
        is_decided = marks is None or not found.keys().isdisjoint(set(DECIDING) - {"tie"})
        has_winner = is_standard or not found.keys().isdisjoint(["winner", *_WON])
        has_draws = is_standard or not found.keys().isdisjoint(["result", "score", "score1", "winner"])
        filled = {*found, *self._chosen}
        filled |= {"winner", "result"} if has_winner else {"winner"} if marks is None else set()
        filled |= {"tie"} if has_draws else set()
        for place, heading in enumerate(self._header):
            if place in found.values():
                continue
            said = set(words.words_in(heading[:100]))
            hinted = [
                field for field in words.HINTS if said & words.HINTS[field] and not said & words.MEASURES
            ]
            hinted += ["count"] * (self._keys[place] in words.PERHAPS_COUNTS)
            if field := next((field for field in hinted if field not in filled), None):
                advice = f"read it with {option(field, self._header, place)}"
                if field == "winner":
                    advice += (
                        f" if it names the winner, with {option('won1', self._header, place)} "
                        "if 1 means that the first side won, "
                        f"or with {option('won2', self._header, place)} if it means the second"
                    )
                raise (UnreadableInput if is_decided else NearlyAHeader)(
                    f"the column {quoted(heading)} could change the results, and is not understood: "
                    f"{advice}, or ignore it with --column {field}="
                )
        if not is_decided:
            advice = "name one, as in --column result=HEADING"
            if points := self._headed(words.POINT_NOUNS, marks):
                places = [self._keys.index(heading) for heading in points[0]]
                options = " ".join(map(option, _SCORES, [self._header] * 2, places))
                advice += f", or say {options} if those are the game's score and not a ladder's points"
            raise NearlyAHeader(f"the header has no column result, winner or score: {advice}")

    def _place_chosen(self) -> bool:
        if self._chosen and sum(map(bool, self._header)) < 2:
            return False
        missing = self._missing_chosen()
        if missing and (self._found or any(self._side_pairs()) or "winner" in self._keys):
            raise NearlyAHeader(f"the header has no column {quoted(missing[0])}, which --column names")
        return not missing

    def _place_sides(self, is_chess: bool, is_ladder: bool) -> _Pair | None:
        pairs = list(self._side_pairs())
        if placed := [field for field in ("player1", "player2") if field in self._found]:
            for *headings, marks in pairs:
                sides = dict(zip(("player1", "player2"), headings, strict=True))
                if all(self._keys[self._found[field]] == sides[field] for field in placed):
                    self._take_pair(("player1", "player2"), [(headings[0], headings[1])])
                    return marks
            self._place("player1")
            self._place("player2")
            if not self._found.keys() >= {"player1", "player2"}:
                raise NearlyAHeader("name both sides: --column player1=HEADING --column player2=HEADING")
            return ("", "")
        if self._chosen.keys() >= {"winner", "loser"} or not pairs:
            return None
        standard = [("white", "black")] * is_chess + [("player1", "player2")] * is_ladder
        pairs = (
            [pair for pair in pairs if pair[:2] in standard]
            # Beside the players, "team 1" is their club, and "white id" says nothing new.
            or [pair for pair in pairs if "player" in pair[0] or pair[2] in words.COLOURS]
            or [pair for pair in pairs if not pair[0].endswith("id")]
            or pairs
        )
        one, other, marks = pairs[0]
        if len(pairs) > 1:
            raise UnreadableInput(
                f"both {self._shown(one)} and {self._shown(pairs[1][0])} could be the first side: "
                "choose with --column player1=HEADING"
            )
        may_have_more = marks == words.NUMBERS[0] and (not is_ladder or "place3" in self._keys)
        if may_have_more and one.replace("1", "3") in self._keys:
            raise UnreadableInput(
                f"the column {self._shown(one.replace('1', '3'))} suggests games of more than two players: "
                "give each a place, as place1, place2 and so on, or "
                "if only two count, name them with --column player1=HEADING --column player2=HEADING"
            )
        self._take_pair(("player1", "player2"), [(one, other)])
        return marks

    def _side_pairs(self) -> Iterator[tuple[str, str, _Pair]]:
        present = dict.fromkeys(self._keys)
        for heading in present:
            for suffix in ("", "name", "id"):
                stem = heading.removesuffix(suffix)
                partners = _sides().get(stem, []) if stem + suffix == heading else []
                if found := [
                    (other + suffix, marks) for other, marks in partners if other + suffix in present
                ]:
                    yield heading, *found[0]
                    break

    def _headed(self, nouns: Iterable[str], marks: _Pair | None) -> list[_Pair]:
        """The pairs of headings that give each side one of the nouns, as "home goals" and "away goals"."""
        first, second = self._found["player1"], self._found["player2"]
        sides = [(self._keys[first], self._keys[second]), *([marks] if marks and marks[0] else [])]
        if marks in words.NUMBERS:
            sides.append((f"p{marks[0]}", f"p{marks[1]}"))
        if marks is not None and first < second:
            sides.append(("1", "2"))
        if "score3" in self._keys:
            # The numbers are those of sets or rounds.
            sides = [pair for pair in sides if pair != ("1", "2")]
        forms = [form for noun in nouns for form in (noun + "{}", "{}" + noun)]
        pairs = [(form.format(one), form.format(other)) for form in forms for one, other in sides]
        return [pair for pair in pairs if pair[0] in self._keys and pair[1] in self._keys]

    def _place_scores(self, marks: _Pair | None) -> None:
        first, second = self._found["player1"], self._found["player2"]
        others = words.WINNERS_SCORES if marks is None else words.VENUE_SCORES * (marks in words.VENUES)
        self._take_pair(_SCORES, [*self._headed(words.SCORE_NOUNS, marks), *others])
        twice = [place for place, heading in enumerate(self._keys) if heading == "score"]
        if len(twice) == 2 and first < second and "score1" not in self._found | self._chosen:
            self._found["score1"], self._found["score2"] = twice
        if marks is not None and self._found.keys().isdisjoint(["result", "winner", "loser"]):
            self._take_pair(_WON, self._headed(["winner", "won", "win"], marks))
        if ("score1" in self._found) != ("score2" in self._found):
            raise UnreadableInput("name both score1 and score2 with --column")

    def _take_pair(self, fields: _Pair, choices: Iterable[_Pair]) -> None:
        present = [pair for pair in choices if pair[0] in self._keys and pair[1] in self._keys]
        for side, field in enumerate(fields):
            self._take(field, [pair[side] for pair in present])

    def _refuse_if_near(self) -> Columns | None:
        if sum(map(bool, self._keys)) > 1 and (self._found or {"result", "score"} & set(self._keys)):
            raise NearlyAHeader(
                "the header does not name two sides: say --column player1=HEADING --column player2=HEADING, "
                "or --column winner=HEADING --column loser=HEADING"
            )
        return None
