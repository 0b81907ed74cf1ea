"""The covariance of one group's mean-centred strengths: the pseudo-inverse of the negative Hessian."""

import numpy as np

from bayeselo.arrays import Floats
from bayeselo.laplacian import LARGEST_DENSE, Laplacian

LARGEST_EXACT = 2000

_BATCH = 32
_LARGEST_BASIS = 256
_RESIDUAL = 1e-3
# A variance within 8% is a width within about 4%, which leaves room for inexact solves.
_ALLOWED_ERROR = 0.08
_STANDARD_ERRORS = 4.5


def variances(hessian: Laplacian) -> Floats:
    """The diagonal. Above `LARGEST_EXACT` players its square root is an estimate within 5%."""
    players = hessian.pairs.players
    if players > LARGEST_EXACT:
        return estimated_variances(hessian)
    if players <= LARGEST_DENSE:
        lifted = np.linalg.inv(hessian.lifted()).diagonal()
    else:
        from scipy.linalg import cholesky
        from scipy.linalg.lapack import dtrtri

        inverse_factor, _ = dtrtri(cholesky(hessian.lifted().T, overwrite_a=True), overwrite_c=True)
        lifted = np.einsum("ij,ij->i", inverse_factor, inverse_factor)
    return lifted - 1 / (hessian.lift * players**2)


def estimated_variances(hessian: Laplacian) -> Floats:
    """Sampled from the posterior, with as little as possible left to chance.

    A player's variance is that with known opponents, which is exact, plus the variance of the opponents'
    weighted mean (Sidén et al., "Efficient covariance approximations for large sparse precision matrices").
    The first samples show the directions in which the whole pool sways; the variance along those is exact
    too. Only the rest is averaged. Players for whom that stays too noisy are solved for one by one.
    """
    players = hessian.pairs.players
    sampler = _Sampler(hessian)
    known = (1 - 2 / players) / hessian.diagonal
    basis = np.empty((players, 0))
    squares, samples = np.zeros(players), 0
    while True:
        batch = sampler.draw()
        batch -= basis @ (basis.T @ hessian.times(batch))
        squares += np.square(_opponents_mean(hessian, batch)).sum(axis=1)
        samples += _BATCH
        sampled = squares / samples
        estimate = known + sampled
        noisy = np.flatnonzero(_STANDARD_ERRORS * np.sqrt(2 / samples) * sampled > _ALLOWED_ERROR * estimate)
        if len(noisy) <= samples + basis.shape[1]:
            break
        if basis.shape[1] < _LARGEST_BASIS:
            directions = _orthonormal(hessian, batch)
            basis = np.hstack([basis, directions])
            known += np.square(_opponents_mean(hessian, directions)).sum(axis=1)
            squares, samples = np.zeros(players), 0
    for start in range(0, len(noisy), _BATCH):
        chosen = noisy[start : start + _BATCH]
        units = np.zeros((players, len(chosen)))
        units[chosen, np.arange(len(chosen))] = 1
        estimate[chosen] = hessian.solve(units, _RESIDUAL)[chosen].diagonal()
    return estimate


class _Sampler:
    """Draws strengths whose covariance is the pseudo-inverse, the same ones on every run."""

    def __init__(self, hessian: Laplacian) -> None:
        self._hessian = hessian
        self._roots = np.sqrt(hessian.weights)
        self._random = np.random.default_rng(0)

    def draw(self) -> Floats:
        columns = []
        for _ in range(_BATCH):
            pushes = self._roots * (self._random.integers(0, 2, len(self._roots), np.int8) * 2 - 1)
            columns.append(self._hessian.pairs.sum_by_player(pushes, -pushes))
        return self._hessian.solve(np.column_stack(columns), _RESIDUAL)


def _opponents_mean(hessian: Laplacian, columns: Floats) -> Floats:
    return columns - hessian.times(columns) / hessian.diagonal[:, None]


def _orthonormal(hessian: Laplacian, columns: Floats) -> Floats:
    """Orthonormal under the Hessian, so that each direction adds its own square to the covariance."""
    energies, rotation = np.linalg.eigh(columns.T @ hessian.times(columns))
    directions: Floats = columns @ (rotation / np.sqrt(energies))
    return directions
