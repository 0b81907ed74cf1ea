"""Newton's method on the log-likelihood, which is concave."""

import math
from dataclasses import dataclass

import numpy as np

from bayeselo.anchors import HeldPlayers
from bayeselo.arrays import Floats
from bayeselo.errors import NoFiniteMaximum
from bayeselo.finite import refuse_runaway
from bayeselo.laplacian import Laplacian
from bayeselo.likelihood import SHIFT_PER_CONSTANT, Estimate, Likelihood
from bayeselo.model import ELO_PER_UNIT, Model
from bayeselo.settings import Settings

_MOST_STEPS = 200
# A step of s leaves an error of about s squared: here a thousandth of an Elo.
_LAST_STEP = 0.4 / ELO_PER_UNIT
_LAST_IMBALANCE = 1e-4
# That does not hold for a drawelo near zero.
_LAST_JOINT_STEP = 0.005 / ELO_PER_UNIT


@dataclass(frozen=True, eq=False)
class _Step:
    strengths: Floats
    advantage: float
    draw: float
    is_last: bool


def maximise(
    likelihood: Likelihood, start: Estimate, settings: Settings, similar: Laplacian | None = None
) -> Estimate:
    strengths, model = start.strengths, start.model
    stepper = _Stepper(likelihood, settings, similar)
    limit = settings.max_iterations or _MOST_STEPS
    for iteration in range(1, limit + 1):
        step = stepper.step(strengths, model)
        fraction = _safe_fraction(likelihood, model, step)
        strengths = strengths + fraction * step.strengths
        model = Model(model.advantage + fraction * step.advantage, model.draw + fraction * step.draw)
        refuse_runaway(model)
        if step.is_last and fraction == 1:
            return Estimate(strengths, model, iteration, converged=True)
    return Estimate(strengths, model, limit)


def maximise_around(held: HeldPlayers, likelihood: Likelihood, start: Estimate) -> Estimate:
    """The maximum with the anchors and the constants left as they are in `start`."""
    strengths, model = start.strengths, start.model
    for iteration in range(1, _MOST_STEPS + 1):
        slopes = likelihood.slopes(strengths, model)
        moves = held.solve(held.hessian(slopes.curvature), slopes.gradient[:, None])[:, 0]
        step = _Step(moves, 0.0, 0.0, bool(np.ptp(moves) < _LAST_STEP))
        strengths = strengths + _safe_fraction(likelihood, model, step) * moves
        if step.is_last:
            return Estimate(strengths, model, start.iterations + iteration, start.converged)
    return Estimate(strengths, model, start.iterations + _MOST_STEPS)


def _safe_fraction(likelihood: Likelihood, model: Model, step: _Step) -> float:
    """How much of the step to take.

    A contest's curvature changes by at most a factor e^s when its gap moves by s. So the likelihood is
    sure to rise if no gap moves by more than ln(1 + 2s), and there is no need for a line search.
    """
    constants_move = abs(step.advantage) + abs(step.draw)
    fraction = 1.0
    if np.ptp(step.strengths) + constants_move > 1:
        move = float(np.abs(likelihood.pairs.gaps(step.strengths)).max()) + constants_move
        fraction = min(1.0, math.log1p(2 * move) / move)
    return -model.draw / 2 / step.draw if fraction * step.draw < -model.draw / 2 else fraction


class _Stepper:
    def __init__(self, likelihood: Likelihood, settings: Settings, similar: Laplacian | None) -> None:
        self._similar = similar
        self._likelihood = likelihood
        self._fitted = np.array([settings.fits_advantage, settings.fits_drawelo])
        self._last_hessian: Laplacian | None = None

    def step(self, strengths: Floats, model: Model) -> _Step:
        if self._fitted.any():
            return self._joint_step(strengths, model)
        slopes = self._likelihood.slopes(strengths, model)
        hessian = self._hessian(slopes.curvature)
        step = hessian.solve(slopes.gradient[:, None], 1e-2)[:, 0]
        if np.ptp(step) < _LAST_STEP:
            step = hessian.refined(slopes.gradient, step, _LAST_IMBALANCE)
        return _Step(step, 0.0, 0.0, bool(np.ptp(step) < _LAST_STEP))

    def _joint_step(self, strengths: Floats, model: Model) -> _Step:
        """A step in strengths and constants. A Schur complement leaves a system in the constants alone."""
        likelihood, pairs = self._likelihood, self._likelihood.pairs
        chances = likelihood.chances(strengths, model)
        surplus = likelihood.weights * chances
        curvature = surplus * (1 - chances)
        surplus[2:] -= likelihood.weights[2:]

        signs = SHIFT_PER_CONSTANT[self._fitted]
        gradient = signs @ surplus.sum(axis=1)
        corner = signs * curvature.sum(axis=1) @ signs.T
        if self._fitted[1]:
            # Each draw also carries the factor exp(2 draw) - 1.
            gradient[-1] -= 2 * likelihood.draws / math.expm1(-2 * model.draw)
            corner[-1, -1] += likelihood.draws / math.sinh(model.draw) ** 2

        by_pair = [surplus.sum(axis=0), *signs @ curvature]
        targets = np.column_stack([pairs.sum_by_player(values, -values) for values in by_pair])
        solutions = self._hessian(curvature.sum(axis=0)).solve(targets, 1e-6)
        border = targets[:, 1:].T
        constants = np.zeros(2)
        schur = corner - border @ solutions[:, 1:]
        if not np.linalg.eigvalsh(schur)[0] > 1e-13 * corner.diagonal().min():
            raise NoFiniteMaximum("advantage or drawelo cannot be fitted: the games do not settle it")
        constants[self._fitted] = np.linalg.solve(schur, gradient - border @ solutions[:, 0])
        step = solutions[:, 0] - solutions[:, 1:] @ constants[self._fitted]
        is_last = max(np.abs(step).max(), np.abs(constants).max()) < _LAST_JOINT_STEP
        return _Step(step, float(constants[0]), float(constants[1]), bool(is_last))

    def _hessian(self, curvature: Floats) -> Laplacian:
        last = self._last_hessian
        self._last_hessian = (
            last.reweighted(curvature)
            if last
            else Laplacian(self._likelihood.pairs, curvature, self._similar)
        )
        return self._last_hessian
