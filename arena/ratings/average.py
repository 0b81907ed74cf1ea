"""The `average` rule set: each entrant's mean points over all ranked games, less a margin for doubt."""

from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from arena.model import MAX_SIDES
from arena.ratings.fitted import BoundWeight, Confidence, describe_listing
from arena.ratings.protocol import Rule
from arena.ratings.reporting import Reporting
from arena.ratings.results import Constants
from arena.setting_types import PositiveCount

if TYPE_CHECKING:
    from arena.ratings.average_book import AverageBook


class Average(Struct, frozen=True):
    games_to_list: PositiveCount = 10
    """The games that an entrant needs to appear on the leaderboard."""
    bound_weight: BoundWeight = 0.2
    """The share of the bound that is subtracted from the mean to give the rating."""
    confidence: Confidence = 0.95
    """The probability that an entrant's interval contains its true mean."""

    fitted: ClassVar[bool] = True
    rates_versions: ClassVar[bool] = True
    by_points: ClassVar[bool] = True
    most_sides: ClassVar[int] = MAX_SIDES

    @property
    def reporting(self) -> Reporting:
        return Reporting()

    def open_book(self, constants: Constants | None = None) -> "AverageBook":
        # It needs NumPy, which a local match would import only to check its settings.
        from arena.ratings.average_book import AverageBook

        return AverageBook(self)

    def describe(self) -> tuple[Rule, ...]:
        texts = {
            "Mean": "An entrant's points for a game, over all its ranked games, allowing for any others "
            "that it played with and the sides that it had. Places and the order of the games are ignored.",
            **describe_listing("Mean", self.bound_weight, self.confidence, self.games_to_list),
        }
        return tuple(Rule(topic, text) for topic, text in texts.items())
