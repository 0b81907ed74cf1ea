"""Which column holds what, in a file that has a place for each player."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, count, takewhile

from bayeselo.errors import UnreadableInput
from bayeselo.readers import vocabulary as words
from bayeselo.readers.header import Columns
from bayeselo.readers.headings import HeadingSearch, NearlyAHeader
from bayeselo.readers.text import quoted
from bayeselo.readers.vocabulary import key
from bayeselo.results import Seating

_SEAT_FIELD = re.compile(rf"(?:{'|'.join(words.SEAT_FIELDS)})(?:[1-9][0-9]{{0,2}})?")
_PLACE_NOUNS = [*words.PLACE_NOUNS, *words.PERHAPS_PLACE_NOUNS]


def asks_for_places(chosen: Mapping[str, str]) -> bool:
    """Whether the user named a column that only such a file has."""
    return any(re.fullmatch(r"gameid|player|place\d*", key(field)) for field in chosen)


def find_ranking_columns(
    header: Sequence[str], chosen: Mapping[str, str], wanted: Collection[str]
) -> Columns | None:
    """As `find_columns`, for a row that is one player of a game, or a game of player1, player2 and so on.

    The first kind has the field `player`, and `game_id` or else `game_id1`... that tell its games apart.
    In the second, `place1` is missing if the columns themselves are the places.
    """
    if not asks_for_places(chosen) and not {"player1", "white", "winner"}.isdisjoint(map(key, chosen)):
        return None
    return _RankingSearch(header, chosen).columns(wanted)


def _marks(seat: int) -> list[str]:
    return [str(seat), *"abcdefghijklmnop"[seat - 1 : seat]]


def _player_headings(marks: Sequence[str]) -> list[list[str]]:
    """The ways to head a player, the surest first. Beside a driver, a team or a bot is something else."""
    last = ["name", "bot", "team", *(["p", "seat"] if marks[0] else [])]
    tiers = [
        ["player"],
        [noun for noun in words.RANKED_NOUNS if noun not in last],
        *([noun] for noun in last),
    ]
    return [
        [noun + form for noun in tier for mark in marks for form in (mark + end, end + mark)]
        for tier in tiers
        for end in ("", "name", "id")
    ]


def _numbered(nouns: Iterable[str], number: int) -> list[str]:
    """The ways to head the noun of one seat: "place 2", "P2 place", "Player B place"."""
    owners = [owner + mark for mark in _marks(number) for owner in ("", "p", "player", "team", "seat", "bot")]
    return [form for noun in nouns for owner in owners for form in (noun + owner, owner + noun)]


def _ordinal(number: int) -> list[str]:
    """The ways to head the column that names who took this place."""
    suffix = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    marks = [f"{number}{suffix}", *words.ORDINALS[number - 1 : number]]
    forms = [mark + noun for mark in marks for noun in ("", "place")] + [f"place{number}", f"rank{number}"]
    return forms + {1: ["winner", "gold"], 2: ["runnerup", "silver"], 3: ["bronze"]}.get(number, [])


class _RankingSearch(HeadingSearch):
    def __init__(self, header: Sequence[str], chosen: Mapping[str, str]) -> None:
        seat_fields = [field for field in map(key, chosen) if _SEAT_FIELD.fullmatch(field)]
        fields = ["game_id", "player", "place", *seat_fields, *words.RANKING_FIELDS]
        super().__init__(header, chosen, list(dict.fromkeys(fields)))

    def columns(self, wanted: Collection[str]) -> Columns | None:
        if sum(map(bool, self._keys)) < 2:
            return None
        if missing := self._missing_chosen():
            if asks_for_places(self._chosen):
                raise NearlyAHeader(f"the header has no column {quoted(missing[0])}, which --column names")
            return None
        is_by_player = False
        if not (self._take_seats() or (is_by_player := self._take_player()) or self._take_ordinals()):
            if asks_for_places(self._chosen):
                raise NearlyAHeader(
                    "name a player and a place: --column player=HEADING --column place=HEADING"
                )
            return None
        # Beside a runner, a time is how long they took.
        self._take_first("played_at", ["playedat", *words.HEADINGS["played_at"][:-1], "day"])
        for field in words.RANKING_FIELDS:
            if field != "played_at" and not (is_by_player and field in ("time", "game", "count")):
                self._place(field)
        game_ids = self._game_ids() if is_by_player else {}
        unwanted = set(words.RANKING_FIELDS) - set(wanted)
        positions = game_ids | {field: place for field, place in self._found.items() if field not in unwanted}
        return Columns(positions, self._header, Seating.SIDES, ("", ""), set(self._chosen), has_places=True)

    def _take_player(self) -> bool:
        tiers = _player_headings([""])
        if not (self._has("player", chain(*tiers)) and self._has("place", _PLACE_NOUNS)):
            return False
        for headings in tiers:
            self._take("player", headings)
        self._take_place("", words.PLACE_NOUNS, words.PERHAPS_PLACE_NOUNS)
        self._take("bot", ["bot", "isbot"])
        self._take("faction", ["faction"])
        return True

    def _take_seats(self) -> bool:
        def is_seated(seat: int) -> bool:
            return self._has(f"player{seat}", chain(*_player_headings(_marks(seat))))

        if not is_seated(2) or not self._has("place1", _numbered(_PLACE_NOUNS, 1) + self._twice()):
            return False
        repeated = [place for place, heading in enumerate(self._keys) if heading in self._twice()]
        seats = list(takewhile(is_seated, count(1)))
        for seat in seats:
            for headings in _player_headings(_marks(seat)):
                self._take(f"player{seat}", headings)
            if len(repeated) == len(seats):
                self._found.setdefault(f"place{seat}", repeated[seat - 1])
            nouns = words.PLACE_NOUNS, words.PERHAPS_PLACE_NOUNS
            self._take_place(str(seat), *(_numbered(each, seat) for each in nouns))
            for field in (f"bot{seat}", f"faction{seat}"):
                self._take(field, [field])
            if f"place{seat}" not in self._found:
                raise NearlyAHeader(
                    f"no column has the place of {quoted(self._header[self._found[f'player{seat}']])}: "
                    f"name it with --column place{seat}=HEADING"
                )
        if beyond := next(
            (each for each in _numbered(_PLACE_NOUNS, len(seats) + 1) if each in self._keys), None
        ):
            raise NearlyAHeader(
                f"no column has the player whose place is {self._shown(beyond)}: "
                f"name it with --column player{len(seats) + 1}=HEADING"
            )
        return bool(seats)

    def _take_ordinals(self) -> bool:
        places = list(takewhile(lambda place: self._has(f"player{place}", _ordinal(place)), count(1)))
        # "First" and "second" alone may as well say who moved first.
        if len(places) < 3:
            return False
        for place in places:
            self._take(f"player{place}", _ordinal(place))
        for heading in ("last", "lastplace", "dnf", *_ordinal(len(places) + 2)):
            if heading in self._keys:
                raise UnreadableInput(
                    f"the column {self._shown(heading)} does not follow on from the other places: "
                    "head them 1st, 2nd, 3rd and so on, or give each player a column for the place"
                )
        return True

    def _take_place(self, seat: str, sure: Collection[str], unsure: Collection[str]) -> None:
        """A position may be a seat, and a rank a standing. So with these, any points are read as a check."""
        self._take(f"place{seat}", sure)
        if f"place{seat}" not in self._found:
            self._take(f"place{seat}", unsure)
            nouns = ("score", *words.POINT_NOUNS)
            headings = _numbered(nouns, int(seat)) if seat else nouns
            if found := [place for place, heading in enumerate(self._keys) if heading in headings]:
                self._found[f"points{seat}"] = found[0]

    def _game_ids(self) -> dict[str, int]:
        """A game's own id if there is one, and otherwise all that may tell games apart."""
        self._take_first("game_id", words.GAME_IDS)
        if "game_id" in self._found:
            self._place("game")
            return {}
        forms = {noun + end for noun in words.GAME_NOUNS for end in ("", "no", "nr", "number", "name", "id")}
        places = [place for place, heading in enumerate(self._keys) if heading in forms]
        places = [place for place in places if place not in self._found.values()]
        places += [self._found[field] for field in ("played_at", "tournament") if field in self._found]
        places = places or [place for place, heading in enumerate(self._keys) if heading == "id"]
        if not places:
            raise NearlyAHeader(
                "the header has a player and a place, but nothing that says which game a row is of: "
                "name that column with --column game_id=HEADING"
            )
        return {f"game_id{number}": place for number, place in enumerate(places, 1)}

    def _take_first(self, field: str, tiers: Iterable[str]) -> None:
        for headings in tiers:
            self._take(field, headings.split())

    def _has(self, field: str, headings: Iterable[str]) -> bool:
        return field in self._found or not set(self._keys).isdisjoint(headings)

    def _twice(self) -> list[str]:
        """The headings of a place that stand beside each player, with no number."""
        return [noun for noun in _PLACE_NOUNS if self._keys.count(noun) > 1]
