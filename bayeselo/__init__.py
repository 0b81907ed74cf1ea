"""Bayesian Elo ratings, after Rémi Coulom's BayesElo.

>>> import bayeselo
>>> ratings = bayeselo.rate([("Ada", "Bo", "1-0", 3), ("Bo", "Ada", "1/2-1/2")])
>>> [(player.name, round(player.elo)) for player in ratings.players]
[('Ada', 73), ('Bo', -73)]
"""

from importlib import import_module
from typing import TYPE_CHECKING

from bayeselo.errors import NoFiniteMaximum, UnreadableInput

__all__ = [
    "Fit",
    "NoFiniteMaximum",
    "Player",
    "Prediction",
    "Ranking",
    "Ratings",
    "Results",
    "UnreadableInput",
    "fit",
    "rate",
    "read",
]

if TYPE_CHECKING:
    from bayeselo.fitting import Fit, fit
    from bayeselo.model import Prediction
    from bayeselo.rankings import Ranking
    from bayeselo.ratings import Player, Ratings, rate
    from bayeselo.readers.files import read
    from bayeselo.results import Results
else:
    # Imported on first use, so that the command can answer --help, and set NumPy up, before NumPy loads.
    _HOMES = {
        "Fit": "fitting",
        "fit": "fitting",
        "Prediction": "model",
        "Player": "ratings",
        "Ranking": "rankings",
        "Ratings": "ratings",
        "rate": "ratings",
        "read": "readers.files",
        "Results": "results",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'bayeselo' has no attribute {name!r}")
        return getattr(import_module(f"bayeselo.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
