"""Draws of the entrants' true strengths, given their games.

BayesElo's prior is virtual draws between opponents, so where entrants meet only their neighbours it can
stretch or squeeze the whole scale by more than its own intervals allow. Here the strengths come from one
normal distribution, whose spread the games decide. That holds however the pairs were chosen.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit, softmax

from arena.tournaments.crosstable import Crosstable
from bayeselo.arrays import Floats, Ints
from bayeselo.model import ELO_PER_UNIT, Model
from bayeselo.rankings import pair_weight

_USUAL_SPREAD = 300 / ELO_PER_UNIT
"""In the search for the mean, it counts for as much as one entrant whose strength is known."""
_SPREADS = np.linspace(5, 1000, 200)[:, None] / ELO_PER_UNIT
"""Those that are weighed. Where the stronger always wins, the games set no limit."""
_MOST_STEPS = 100
_TOLERANCE = 0.01


def draw_strengths(crosstable: Crosstable, seeds: Ints, model: Model, draws: int) -> Floats:
    """A row for each draw, in natural units and with a mean of 0. Each has a spread of its own."""
    information, evidence = _likelihood(crosstable, seeds, model)
    # Along these axes the strengths are independent, whatever the spread. Single precision halves the work.
    known, axes = linalg.eigh(information.astype(np.float32), driver="evd")
    evidence, variances = evidence @ axes, 1 / (known.clip(0) + _SPREADS**-2)
    log_likelihoods = (evidence**2 * variances + np.log(variances / _SPREADS**2)).sum(axis=1) / 2
    # This prior allows for a field that is all but level, yet takes no pair's small lead for no lead at all.
    ratios = _SPREADS[:, 0] / _USUAL_SPREAD
    chances = softmax(log_likelihoods + np.log(ratios / (1 + ratios**2)) / 2)
    # A fixed seed, so that the same games always show the same figures.
    dice = np.random.default_rng(0)
    drawn = dice.choice(variances, draws // 2, p=chances)
    means = (drawn * evidence).astype(np.float32) @ axes.T
    noise = (np.sqrt(drawn) * dice.standard_normal(drawn.shape)).astype(np.float32) @ axes.T
    strengths = np.concatenate([means + noise, means - noise])
    centred: Floats = strengths - strengths.mean(axis=1, keepdims=True)
    return centred


def _likelihood(crosstable: Crosstable, seeds: Ints, model: Model) -> tuple[Floats, Floats]:
    """The matrix A and the vector b for which b·x - x·Ax/2 is about the log-likelihood of the strengths x.

    It is taken around their mean, found by mean-field variational Bayes with MacKay's update of the spread.
    """
    # In Coulom's model a draw is as likely as a win for each side, times a constant.
    games = {score: counts[np.ix_(seeds, seeds)] for score, counts in crosstable.as_first.items()}
    draws = games[0.5]
    wins = np.array([games[1] + draws, (games[0] + draws).T])
    side, winner, loser = wins.nonzero()
    counts = wins[side, winner, loser] * pair_weight(crosstable.terms.sides)
    head_start = (1 - 2 * side) * model.advantage - model.draw
    identity = sparse.eye_array(len(seeds), format="csr")
    leads = identity[winner] - identity[loser]
    mean, doubts, variance = np.zeros(len(seeds)), np.zeros(len(seeds)), _USUAL_SPREAD**2
    for _ in range(_MOST_STEPS):
        # The chance of each result, averaged over the doubt about the winner's lead.
        softening = 1 / np.sqrt(1 + np.pi * (doubts[winner] + doubts[loser]) / 8)
        chances = expit(softening * (leads @ mean + head_start))
        information = leads.T @ (leads * (counts * softening * chances * (1 - chances))[:, None])
        evidence = leads.T @ (counts * (1 - chances)) + information @ mean
        step = sparse.linalg.cg(information + identity / variance, evidence, mean)[0] - mean
        mean = mean + step / max(1, abs(step).max())
        new_doubts = 1 / (information.diagonal() + 1 / variance)
        # A whole step would swing back and forth where one side has won every game.
        doubts += (new_doubts - doubts) / 3
        variance = (mean @ mean + _USUAL_SPREAD**2) / ((1 - new_doubts / variance).sum() + 1)
        variance = min(variance, _SPREADS.max() ** 2)
        if abs(step).max() < _TOLERANCE:
            break
    return information.toarray(), evidence
