"""Newton's method on the log-likelihood, which is concave."""

import math

import numpy as np
from numpy.typing import NDArray

from bayeselo.arrays import Floats
from bayeselo.estimate import Estimate
from bayeselo.finite import refuse_runaway
from bayeselo.laplacian import Laplacian
from bayeselo.likelihood import SHIFT_PER_CONSTANT, Likelihood
from bayeselo.model import ELO_PER_UNIT, Model
from bayeselo.settings import Settings

_MOST_STEPS = 200
_LAST_STEP = 0.01 / ELO_PER_UNIT


def maximise(likelihood: Likelihood, start: Estimate, settings: Settings) -> Estimate:
    strengths, model = start.strengths, start.model
    fitted = np.array([settings.fits_advantage, settings.fits_drawelo])
    limit = settings.max_iterations or _MOST_STEPS
    for iteration in range(1, limit + 1):
        if fitted.any():
            step, constants_step = _joint_step(likelihood, strengths, model, fitted)
        else:
            slopes = likelihood.slopes(strengths, model)
            hessian = Laplacian(likelihood.pairs, slopes.curvature)
            step, constants_step = hessian.solve(slopes.gradient[:, None], 1e-3)[:, 0], np.zeros(2)
        fraction = _safe_fraction(likelihood, model, step, constants_step)
        strengths = strengths + fraction * step
        advantage_step, draw_step = (fraction * constants_step).tolist()
        model = Model(model.advantage + advantage_step, model.draw + draw_step)
        refuse_runaway(model)
        if fraction == 1 and max(np.abs(step).max(), np.abs(constants_step).max()) < _LAST_STEP:
            return Estimate(strengths, model, iteration, converged=True)
    return Estimate(strengths, model, limit)


def _safe_fraction(likelihood: Likelihood, model: Model, step: Floats, constants_step: Floats) -> float:
    """How much of the step to take.

    A contest's curvature changes by at most a factor e^s when its gap moves by s. So the likelihood is
    sure to rise if no gap moves by more than ln(1 + 2s), and there is no need for a line search.
    """
    constants_move = float(np.abs(constants_step).sum())
    fraction = 1.0
    if np.ptp(step) + constants_move > 1:
        move = float(np.abs(likelihood.pairs.gaps(step)).max()) + constants_move
        fraction = min(1.0, math.log1p(2 * move) / move)
    if fraction * constants_step[1] < -model.draw / 2:
        fraction = -model.draw / 2 / float(constants_step[1])
    return fraction


def _joint_step(
    likelihood: Likelihood, strengths: Floats, model: Model, fitted: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """The step in the strengths and in the two constants, which a Schur complement eliminates."""
    pairs, weights = likelihood.pairs, likelihood.weights
    chances = likelihood.chances(strengths, model)
    surplus = weights * chances
    curvature = surplus * (1 - chances)
    surplus[2:] -= weights[2:]

    signs = SHIFT_PER_CONSTANT[fitted]
    gradient = signs @ surplus.sum(axis=1)
    corner = signs * curvature.sum(axis=1) @ signs.T
    if fitted[1]:
        # Each draw also carries the factor exp(2 draw) - 1.
        gradient[-1] -= 2 * likelihood.draws / math.expm1(-2 * model.draw)
        corner[-1, -1] += likelihood.draws / math.sinh(model.draw) ** 2

    by_pair = [surplus.sum(axis=0), *signs @ curvature]
    targets = np.column_stack([pairs.sum_by_player(values, -values) for values in by_pair])
    solutions = Laplacian(pairs, curvature.sum(axis=0)).solve(targets, 1e-6)
    border = targets[:, 1:].T
    constants_step = np.zeros(2)
    constants_step[fitted] = np.linalg.solve(
        corner - border @ solutions[:, 1:], gradient - border @ solutions[:, 0]
    )
    return solutions[:, 0] - solutions[:, 1:] @ constants_step[fitted], constants_step
