"""How strong each entrant is, and how sure that is, from a fit of the games that were played."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.model import Json
from arena.tournaments.crosstable import Crosstable
from arena.tournaments.terms import Seed
from bayeselo.arrays import Floats, Ints


class Certainty(Struct, kw_only=True):
    """What the games say of one entrant, among those that have played. All is None until it has."""

    elo: float | None = None
    """The mean is 0."""
    mean: float | None = None
    """Its mean points, allowing for whom it met. A tournament by points has it in place of `elo`."""
    margin: float | None = None
    """Half the width of the 95% interval."""
    strongest: float | None = None
    """The probability that it is the strongest."""
    best_place: int | None = None
    worst_place: int | None = None
    """Its place by true strength is in this range with a probability of at least 95%."""

    @property
    def rating(self) -> float | None:
        return self.mean if self.elo is None else self.elo


class Estimates(ABC):
    """A fit, and the normal approximation around it. Arrays are by seed, and hold 0 for the unrated."""

    figure: str
    """The field of `Certainty` that its ratings are."""
    decimals: int
    """Ratings that agree so far are equal."""

    def __init__(self, crosstable: Crosstable, seeds: Ints, ratings: Floats) -> None:
        self.crosstable, self._seeds = crosstable, seeds
        self.rated: NDArray[np.bool] = np.isin(np.arange(crosstable.terms.entrants), seeds)
        self.ratings = self._by_seed(ratings)

    @abstractmethod
    def after_forfeits(self) -> Floats:
        """Each rating as it would be if the entrant had lost the games that it forfeited.

        Otherwise a leader could keep a lucky rating by staying away. The others gain nothing.
        """

    @abstractmethod
    def _find_factor(self) -> Floats:
        """Times its own transpose, this is the covariance of the rated entrants' ratings."""

    @abstractmethod
    def _sample(self, draws: int) -> tuple[Floats, Floats]:
        """A row of the rated entrants' true strengths for each draw, and their margins."""

    @cached_property
    def deviations(self) -> Floats:
        return self._by_seed(np.linalg.norm(self._factor, axis=1))

    def covariance(self, among: Ints) -> Floats:
        """Of the ratings of these rated entrants."""
        rows = np.zeros(len(self.rated), np.int64)
        rows[self._seeds] = np.arange(len(self._seeds))
        factor = self._factor[rows[among]]
        return factor @ factor.T

    def certainties(self) -> dict[Seed, Json]:
        """The fields of each rated entrant's `Certainty`."""
        if not len(self._seeds):
            return {}
        draws = min(10_000, max(2000, 240_000 // len(self._seeds)))
        strengths, margins = self._sample(draws)
        places = np.empty(strengths.shape, np.int32)
        np.put_along_axis(places, np.argsort(-strengths), np.arange(1, len(self._seeds) + 1), axis=1)
        strongest = (places == 1).mean(axis=0)
        # Tails of 2% leave room for the approximation, which is a little too sure where all are near equal.
        best, worst = np.sort(places, axis=0)[[int(0.02 * draws), int(0.98 * draws)]]
        names = self.figure, "margin", "strongest", "best_place", "worst_place"
        columns = self.ratings[self._seeds], margins, strongest, best, worst
        rows = zip(*(column.tolist() for column in columns), strict=True)
        figures = (dict(zip(names, row, strict=True)) for row in rows)
        return dict(zip(self._seeds.tolist(), figures, strict=True))

    @cached_property
    def _factor(self) -> Floats:
        return self._find_factor() if len(self._seeds) else np.zeros((0, 0))

    def _by_seed(self, values: Floats) -> Floats:
        spread = np.zeros(len(self.rated))
        spread[self._seeds] = values
        return spread
