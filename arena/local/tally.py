"""The results so far of a match that one of two bots wins. A has the first side in the odd games."""

from collections import Counter
from typing import TYPE_CHECKING

from arena.local.rotation import rotation_of
from arena.local.saved_game import Opening, SavedGame
from arena.model import Ending, Side

if TYPE_CHECKING:
    from arena.local.sprt import Sprt, SprtVerdict  # It imports SciPy, which takes longer than a quick match.


def side_of_a(number: int) -> Side:
    return Side((number - 1) % 2)


def pair_of(number: int) -> int:
    """The number of a game's pair, from 0."""
    return rotation_of(number, 2)


class PairSample:
    """The colour pairs that are evidence."""

    def __init__(self) -> None:
        self.pairs: Counter[float] = Counter()
        self.openings: set[Opening] = set()
        self.repeats = 0
        """The pairs that were left out."""


class MatchTally:
    """A match's results, in the order that they end. Until play is seen to vary, an opening counts once."""

    def __init__(self, sprt: "Sprt | None") -> None:
        self.sprt = sprt
        self.endings: dict[int, Ending] = {}
        self.scores: Counter[float | None] = Counter()
        self.sample = PairSample()
        self.log_likelihood_ratio = 0.0
        self.verdict: SprtVerdict | None = None
        self._has_varied = False
        self._longest_play: dict[tuple[Opening, Side], str] = {}
        self._openings: dict[int, Opening] = {}
        self._tested = PairSample()
        self._next_to_test = 0

    def score_of_a(self, number: int) -> float | None:
        return self.endings[number].score(side_of_a(number))

    def points_of_a(self) -> list[float]:
        return [each.points[side_of_a(number)] for number, each in self.endings.items() if each.is_result]

    def add(self, game: SavedGame) -> None:
        if self.verdict:
            return
        self.endings[game.number] = game.ending
        self.scores[self.score_of_a(game.number)] += 1
        self._openings[pair_of(game.number)] = game.opening
        self._has_varied = self._has_varied or self._varies(game)
        self._add_pair(self.sample, pair_of(game.number))
        if self._has_varied and self.sample.repeats:
            # The repeats came by chance, and without them the likeliest games would be slighted.
            self.sample, self._tested, self._next_to_test = PairSample(), PairSample(), 0
            for pair in self._openings:
                self._add_pair(self.sample, pair)
        # In the order of their start. Otherwise the test would hear of quick wins before slow losses.
        while self.sprt and not self.verdict and len(self._scores_in(self._next_to_test)) == 2:
            self._test_next_pair(self.sprt)

    def _varies(self, game: SavedGame) -> bool:
        """Whether it shows that an opening and colours leave the game open, as any chance in it does."""
        start, rest = (game.opening, side_of_a(game.number)), game.actions[game.opening_length :]
        play = "".join(f"{played.action}\n" for played in rest)
        shorter, longer = sorted([play, self._longest_play.get(start, "")], key=len)
        self._longest_play[start] = longer
        # A game that a crash or the clock cut short has not differed.
        return any(played.side is None for played in rest) or not longer.startswith(shorter)

    def _add_pair(self, sample: PairSample, pair: int) -> None:
        scores = [score for score in self._scores_in(pair) if score is not None]
        if len(scores) < 2:
            return
        if self._openings[pair] in sample.openings and not self._has_varied:
            sample.repeats += 1
        else:
            sample.openings.add(self._openings[pair])
            sample.pairs[sum(scores) / 2] += 1

    def _test_next_pair(self, sprt: "Sprt") -> None:
        self._add_pair(self._tested, self._next_to_test)
        self.log_likelihood_ratio = sprt.log_likelihood_ratio(self._tested.pairs)
        self.verdict = sprt.verdict(self.log_likelihood_ratio)
        self._next_to_test += 1
        if self.verdict:
            # Of the later games only the short ones have ended, so none of them counts.
            self.endings = {n: each for n, each in self.endings.items() if pair_of(n) < self._next_to_test}
            self.scores = Counter(map(self.score_of_a, self.endings))
            self.sample = self._tested

    def _scores_in(self, pair: int) -> list[float | None]:
        return [self.score_of_a(number) for number in (2 * pair + 1, 2 * pair + 2) if number in self.endings]
