"""Bayesian Elo ratings, after Rémi Coulom's BayesElo.

>>> import bayeselo
>>> ratings = bayeselo.rate([("Ada", "Bo", "1-0", 3), ("Bo", "Ada", "1/2-1/2")])
>>> [(player.name, round(player.elo)) for player in ratings.players]
[('Ada', 73), ('Bo', -73)]
"""

from bayeselo.errors import NoFiniteMaximum, UnreadableInput
from bayeselo.fitting import Fit, fit
from bayeselo.model import Prediction
from bayeselo.ratings import Player, Ratings, rate
from bayeselo.results import Results

__all__ = [
    "Fit",
    "NoFiniteMaximum",
    "Player",
    "Prediction",
    "Ratings",
    "Results",
    "UnreadableInput",
    "fit",
    "rate",
]
