"""The winner of each pairing goes on.

The bracket is never stored, but follows from the games. So a pairing begins once its entrants are known,
and if a voided game's replay has another winner, the right entrant goes on after all.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from arena.tournaments.certainty import Estimates
from arena.tournaments.history import History
from arena.tournaments.rounds import Outcome, Pairing, Round
from arena.tournaments.system import Merit, System
from arena.tournaments.terms import GameCount, Seed, TournamentTerms, by_seed

EXTRA_GAMES = 10
"""The most that a tie adds, in colour pairs one after another."""


@dataclass(frozen=True)
class BracketPairing:
    round: int
    seeds: tuple[Seed | None, Seed | None]
    """Upper and lower in the drawing. None is an entrant that is not yet known, or a bye."""
    points: tuple[float, float] = (0, 0)
    games: int = 0
    """The most that it has as things stand, which a tie raises."""
    winner: Seed | None = None
    bye: bool = False
    walkover: bool = False
    """Whether a withdrawal decided it."""

    @property
    def loser(self) -> Seed | None:
        return None if self.winner is None else self.seeds[self.seeds[0] == self.winner]

    @property
    def pairing(self) -> Pairing | None:
        one, other = self.seeds
        if one is None or other is None:
            return None
        return Pairing(self.round, min(one, other), max(one, other), self.games, self.winner is not None)


@dataclass(frozen=True)
class Bracket:
    rounds: tuple[tuple[BracketPairing, ...], ...]
    """The winners of pairings 2k and 2k + 1 meet in pairing k of the next round."""
    third_place: BracketPairing | None
    """Its round is numbered one after the final's, though the two are played side by side."""

    def __iter__(self) -> Iterator[BracketPairing]:
        for pairings in self.rounds:
            yield from pairings
        if self.third_place:
            yield self.third_place

    def is_still_in(self, seed: Seed) -> bool:
        """Whether the entrant is in a pairing that is undecided, or waits in one for its opponent."""
        return any(seed in each.seeds and each.winner is None for each in self)


class Knockout(System):
    def __init__(self, terms: TournamentTerms) -> None:
        self._terms = terms
        self._depth = (terms.entrants - 1).bit_length()
        self._lines = [0]
        for _ in range(self._depth):
            self._lines = [each for seed in self._lines for each in (seed, 2 * len(self._lines) - 1 - seed)]
        self._line_of = {seed: line for line, seed in enumerate(self._lines)}
        self._known: dict[tuple[int, int], BracketPairing] = {}
        """By round and position, as `follow` last found them."""

    def bracket(self, history: History) -> Bracket:
        known: dict[tuple[int, int], BracketPairing] = {}
        rounds = []
        for number in range(1, self._depth + 1):
            positions = range(len(self._lines) >> number)
            known |= {(number, at): self._work_out(history, known, number, at) for at in positions}
            rounds.append(tuple(known[number, at] for at in positions))
        third = self._work_out(history, known, self._depth + 1, 0) if self._terms.entrants > 3 else None
        return Bracket(tuple(rounds), third)

    def games_left(self, history: History) -> GameCount:
        least = most = 0
        for each in self.bracket(history):
            if each.winner is None:
                games = each.games or self._terms.games
                unsettled = each.pairing.score(history.outcomes).unsettled if each.pairing else games
                least += min(unsettled, int((unsettled - abs(each.points[0] - each.points[1])) // 2) + 1)
                most += self._terms.games + EXTRA_GAMES - games + unsettled
        running = len(history.running)
        return GameCount(max(least, running), max(most, running))

    def plan(self, history: History) -> Round:
        return Round(1, (), last=True)

    def follow(self, history: History, seed: Seed) -> Iterator[Pairing]:
        # News of an entrant can change only what lies between its line and the final.
        for number in range(1, self._depth + 1 + (self._terms.entrants > 3)):
            at = self._line_of[seed] >> number
            before, now = self._known.get((number, at)), self._work_out(history, self._known, number, at)
            self._known[number, at] = now
            if before and before.pairing and before.seeds != now.seeds:
                yield before.pairing._replace(stopped=True)
            if now.pairing and now != before:
                yield now.pairing

    def merits(self, history: History, estimates: Estimates) -> list[Merit]:
        """The round reached, in which those who have not lost come first."""
        bracket = self.bracket(history)
        reached: dict[Seed | None, tuple[int, int]] = {}
        for pairings in bracket.rounds:
            for each in pairings:
                reached |= {seed: (each.round, 0 if seed == each.loser else 2) for seed in each.seeds}
        if bracket.third_place:
            reached[bracket.third_place.winner] = (self._depth - 1, 1)
        return [
            Merit(reached[seed], points, {"round": reached[seed][0]})
            for seed, points in enumerate(estimates.crosstable.points.sum(axis=1).tolist())
        ]

    def _work_out(
        self, history: History, known: dict[tuple[int, int], BracketPairing], number: int, at: int
    ) -> BracketPairing:
        one: Seed | None
        other: Seed | None
        if number == 1:
            one, other = self._lines[2 * at : 2 * at + 2]
            if other >= self._terms.entrants:
                return BracketPairing(number, (one, None), winner=one, bye=True)
        elif number > self._depth:
            semifinals = (known.get((self._depth - 1, side)) for side in (0, 1))
            one, other = (each.loser if each else None for each in semifinals)
        else:
            feeders = (known.get((number - 1, 2 * at + side)) for side in (0, 1))
            one, other = (each.winner if each else None for each in feeders)
        if one is None or other is None:
            return BracketPairing(number, (one, other))
        return self._judge(history, number, one, other)

    def _judge(self, history: History, number: int, one: Seed, other: Seed) -> BracketPairing:
        seeds = by_seed(one, other)
        for games in range(self._terms.games, self._terms.games + EXTRA_GAMES + 1, 2):
            pairing, scores, unsettled = Pairing(number, *seeds, games).score(history.outcomes)
            points = dict(zip(seeds, scores, strict=True))
            state = BracketPairing(number, (one, other), (points[one], points[other]), games)
            gone, lead = history.first_to_withdraw(seeds), abs(points[one] - points[other])
            if lead > unsettled or (lead and gone is None and history.is_finished):
                return replace(state, winner=max(points, key=points.__getitem__))
            if unsettled:
                if gone is None or not history.running.isdisjoint(pairing.game_keys()):
                    return state
                return replace(state, winner=other if gone == one else one, walkover=True)
            if history.outcomes[pairing.key(games - 1)] is Outcome.BOTH_FORFEIT:
                break  # More games would only make everyone wait for the two again.
        return replace(state, winner=min(seeds))
