"""A tally in words."""

import math
from collections import Counter

from arena.local.elo import CONFIDENCE, PAIR_SCORES, PAIRS_FOR_AN_INTERVAL, EloDifference, estimate
from arena.local.tally import MatchTally
from arena.model import Reason
from bayeselo.command.terminal import counted

_FORFEITS = (Reason.CRASH, Reason.TIME, Reason.NO_SHOW)
_HEADINGS = {1.0: "B lost by", 0.0: "A lost by", 0.5: "Drawn by", None: "No result"}


def progress_line(tally: MatchTally, games: int) -> str:
    scores = tally.scores
    line = f"{scores.total()}/{games}  +{scores[1]} ={scores[0.5]} -{scores[0]}"
    if tally.sample.pairs:
        found = estimate(tally.sample.pairs)
        line += f"  Elo {round(found.elo):+}" + (f" ({_interval(found)})" if _has_interval(tally) else "")
    return f"{line}  {_ratio(tally, *tally.sprt.limits)}" if tally.sprt else line


def summary_lines(tally: MatchTally, *, takes_book: bool = False) -> list[str]:
    rows = [("Score", _score(tally)), *_estimates(tally), *_causes(tally)]
    if sprt := tally.sprt:
        undecided = f"undecided, {'different' if tally.sample.repeats else 'more'} games are needed"
        verdict = sprt.conclusion(tally.verdict) if tally.verdict else undecided
        rows.append(("SPRT", f"{verdict}; {_ratio(tally, *sprt.limits)}"))
    return [f"{heading + ':':<13}{text}" for heading, text in rows] + _cautions(tally, takes_book)


def _score(tally: MatchTally) -> str:
    won, drawn, lost = (tally.scores[score] for score in (1, 0.5, 0))
    if not (games := won + drawn + lost):
        return "no game has a result"
    share = (won + drawn / 2) / games
    return f"A won {won}, drew {drawn} and lost {lost} of {counted(games, 'game')} ({share:.1%})"


def _estimates(tally: MatchTally) -> list[tuple[str, str]]:
    if not (pairs := tally.sample.pairs):
        return [("Elo", "unknown until a colour pair is complete")]
    found = estimate(pairs)
    spread = ", ".join(str(pairs[score]) for score in PAIR_SCORES)
    spread += " in which A scored 0, 0.5, 1, 1.5, 2"
    paired = 2 * (pairs.total() + tally.sample.repeats)
    if unpaired := tally.scores.total() - tally.scores[None] - paired:
        spread += f"; the Elo leaves out {counted(unpaired, 'unpaired game')}"
    if not _has_interval(tally):
        return [("Pairs", spread), ("Elo", f"{round(found.elo):+} for A (logistic Elo)")]
    return [
        ("Pairs", spread),
        ("Elo", f"{round(found.elo):+} for A, {CONFIDENCE:.0%} interval {_interval(found)} (logistic Elo)"),
        ("LOS", f"{_likelihood(found.superiority)} (likelihood of superiority: that A is the stronger)"),
    ]


def _has_interval(tally: MatchTally) -> bool:
    """With few pairs, or if the results choose when to stop, a 95% interval would miss too often."""
    return not tally.sprt and tally.sample.pairs.total() >= PAIRS_FOR_AN_INTERVAL


def _interval(found: EloDifference) -> str:
    if math.isinf(found.low):
        return f"{round(found.high):+} or less"
    if math.isinf(found.high):
        return f"{round(found.low):+} or more"
    return f"{round(found.low):+} to {round(found.high):+}"


def _likelihood(chance: float) -> str:
    if chance > 0.999:
        return "over 99.9%"
    return "under 0.1%" if chance < 0.001 else f"{chance:.1%}"


def _causes(tally: MatchTally) -> list[tuple[str, str]]:
    rows = []
    for score, heading in _HEADINGS.items():
        reasons = Counter(each.reason for n, each in tally.endings.items() if tally.score_of_a(n) == score)
        if reasons:
            causes = (f"{reason.replace('_', ' ')} {count}" for reason, count in reasons.most_common())
            rows.append((heading, ", ".join(causes)))
    return rows


def _ratio(tally: MatchTally, lower: float, upper: float) -> str:
    return f"LLR {tally.log_likelihood_ratio:.2f} ({lower:.2f} to {upper:.2f})"


def _cautions(tally: MatchTally, takes_book: bool) -> list[str]:
    cautions = []
    if forfeits := sum(each.is_result and each.reason in _FORFEITS for each in tally.endings.values()):
        cautions.append(
            f"These figures include {counted(forfeits, 'game')} ended by a crash or by the clock."
        )
    if repeats := tally.sample.repeats:
        cautions.append(
            f"The bots never varied their play, so {counted(2 * repeats, 'repeated game')} are no evidence: "
            f"the Elo and what follows from it rest on {counted(2 * tally.sample.pairs.total(), 'game')}."
        )
    if repeats and not tally.verdict:
        book = "give --book a file with more openings, or " if takes_book else ""
        cautions.append(f"To learn more, {book}have a bot choose at random among its best actions.")
    return cautions
