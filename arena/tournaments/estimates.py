"""Chooses the fit that a tournament's terms call for."""

from arena.tournaments.certainty import Estimates
from arena.tournaments.crosstable import Crosstable
from arena.tournaments.elo_estimates import EloEstimates
from arena.tournaments.mean_estimates import MeanEstimates


def estimates_of(crosstable: Crosstable) -> Estimates:
    return MeanEstimates(crosstable) if crosstable.terms.by_points else EloEstimates(crosstable)
