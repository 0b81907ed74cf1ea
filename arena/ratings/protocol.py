"""All that the rest of Arena knows of a rule set."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol, runtime_checkable

from arena.model import Account, Entrant
from arena.ratings.reporting import Reporting
from arena.ratings.results import Constants, Counted, Facts, Result
from arena.ratings.standings import Estimate, Standings
from arena.ratings.verdicts import Curve, Verdict


class Rule(NamedTuple):
    topic: str
    text: str


class Book(Protocol):
    """One league's ratings. Use it from one thread at a time.

    Telling it things is cheap, in any order. The work is done by the next question.
    """

    def add(self, result: Result) -> None:
        """Adds a result with a new number, in any state."""

    def replace(self, old: Result, new: Result) -> None:
        """Applies a confirmation, void or correction. `old` is the result as this book last had it."""

    def set_facts(self, facts: Facts) -> None:
        """Replaces all the league's seasons and tournaments."""

    def standings(self, as_of: float, versions: Mapping[Account, int] | None = None) -> Standings:
        """The standings at a moment. A bot's version is the one in `versions`, or else its latest to play."""

    def verdict(self, result: Result, as_of: float) -> Verdict:
        """What a result that the book has did to the ratings, or why it did nothing."""

    def history(self, entrant: Entrant, as_of: float) -> tuple[Curve, ...]:
        """A curve for each row that the account's bot or human has had."""


@runtime_checkable
class FittedBook(Book, Protocol):
    """A book that rates totals, and remembers no single game and no time.

    So its standings cover all that it was told, whatever `as_of`, and it has no history to give.
    """

    def add_counts(self, counts: Iterable[Counted]) -> None:
        """Adds games by their totals, as if one by one. Any of them can be replaced later."""

    def estimates(self, entrants: Iterable[Entrant]) -> dict[Entrant, Estimate]:
        """The estimates of those that have played, whether current or not, best first."""

    def superiority(self, entrant: Entrant, other: Entrant) -> float | None:
        """The likelihood that `entrant` is the stronger. None if no chain of games links the two."""


class RuleSet(Protocol):
    """A way to rate a league: a frozen msgspec Struct whose fields are its league settings.

    It raises ValueError when it is made, if they contradict each other. It may also have `most_sides`, if it
    rates refereed games of more than two, and `by_points`, if it rates their points and so solo games too.
    """

    @property
    def fitted(self) -> bool:
        """Whether its book is a `FittedBook`."""

    @property
    def rates_versions(self) -> bool:
        """Whether each version of a bot is rated apart. If not, the bot keeps one rating through them all."""

    @property
    def reporting(self) -> Reporting: ...

    def describe(self) -> tuple[Rule, ...]:
        """The rules in plain words, with this league's numbers."""

    def open_book(self, constants: Constants | None = None) -> Book:
        """An empty book. `constants` is None in a league with no refereed game."""
