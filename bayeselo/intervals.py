"""Confidence intervals, by any of the three methods."""

from typing import Any

import numpy as np

from bayeselo import covariance, exact
from bayeselo.arrays import Floats
from bayeselo.fitting import Fit
from bayeselo.laplacian import Laplacian
from bayeselo.settings import Intervals


def margins(fit: Fit[Any], method: Intervals, confidence: float) -> tuple[Floats, Floats]:
    """How many Elo each player's interval reaches above and below the rating."""
    strengths, model = fit.estimate.strengths, fit.estimate.model
    plus, minus = np.empty((2, len(strengths)))
    for members, likelihood in fit.likelihood.by_group():
        is_held = fit.held is not None and bool(fit.held.linked[members[0]])
        if is_held and method == "covariance":
            continue
        hessian = Laplacian(likelihood.pairs, likelihood.slopes(strengths[members], model).curvature)
        if method == "exact":
            plus[members], minus[members] = exact.margins(
                likelihood,
                strengths[members],
                model,
                hessian.diagonal**-0.5,
                confidence,
                keeps_mean=not is_held,
            )
        else:
            variances = covariance.variances(hessian) if method == "covariance" else 1 / hessian.diagonal
            plus[members] = minus[members] = _normal_quantile(confidence) * np.sqrt(variances)
    if held := fit.held:
        if method == "covariance":
            deviations = np.sqrt(held.variances(fit.hessian.weights)[held.linked])
            plus[held.linked] = minus[held.linked] = _normal_quantile(confidence) * deviations
        plus[held.anchors] = minus[held.anchors] = 0
    return plus * model.elo_per_strength, minus * model.elo_per_strength


def _normal_quantile(confidence: float) -> float:
    from statistics import NormalDist

    return -NormalDist().inv_cdf((1 - confidence) / 2)
