"""The covariance of one group's mean-centred strengths: the pseudo-inverse of the negative Hessian."""

import numpy as np

from bayeselo.arrays import Floats
from bayeselo.laplacian import LARGEST_DENSE, Laplacian

LARGEST_EXACT = 2000


def variances(hessian: Laplacian) -> Floats:
    """The diagonal. Above `LARGEST_EXACT` players its square root is an estimate within 5%."""
    players = hessian.pairs.players
    if players > LARGEST_EXACT:
        from bayeselo.approximation import estimated_variances

        return estimated_variances(hessian)
    if players <= LARGEST_DENSE:
        lifted = np.linalg.inv(hessian.lifted()).diagonal()
    else:
        from scipy.linalg import cholesky
        from scipy.linalg.lapack import dtrtri

        inverse_factor, _ = dtrtri(cholesky(hessian.lifted().T, overwrite_a=True), overwrite_c=True)
        lifted = np.einsum("ij,ij->i", inverse_factor, inverse_factor)
    return lifted - 1 / (hessian.lift * players**2)
