"""Everything that has happened in a tournament."""

from dataclasses import dataclass, field

from arena.tournaments.games import GameKey, Outcome
from arena.tournaments.rounds import Round
from arena.tournaments.terms import Seed, TournamentTerms


@dataclass(frozen=True)
class History:
    terms: TournamentTerms
    rounds: list[Round] = field(default_factory=list)
    outcomes: dict[GameKey, Outcome] = field(default_factory=dict)
    running: set[GameKey] = field(default_factory=set)
    withdrawn: list[Seed] = field(default_factory=list)
    """In the order in which they left."""
    is_finished: bool = False
    """Whether no more will be played, even if games are still due."""

    def copy(self, *, is_finished: bool = False) -> "History":
        parts = [*self.rounds], self.outcomes.copy(), self.running.copy(), [*self.withdrawn]
        return History(self.terms, *parts, is_finished)

    @property
    def remaining(self) -> list[Seed]:
        """The entrants that have not withdrawn."""
        return sorted(set(range(self.terms.entrants)).difference(self.withdrawn))

    @property
    def fully_planned(self) -> bool:
        return bool(self.rounds) and self.rounds[-1].last

    def is_taken(self, key: GameKey) -> bool:
        return key in self.outcomes or key in self.running

    def outcome_of(self, key: GameKey) -> Outcome | None:
        """The game's outcome, which is a forfeit if withdrawals left too few to begin it."""
        if self.is_taken(key) or key.is_playable_without(self.withdrawn):
            return self.outcomes.get(key)
        # The last to leave had won it by then.
        gone = sorted(set(key.lineup).intersection(self.withdrawn), key=self.withdrawn.index)
        return key.forfeit_by(*gone[: max(1, len(key.lineup) - 1)])

    def settled(self) -> dict[GameKey, Outcome]:
        """The outcomes, and as forfeits the planned games that a withdrawal left unplayed."""
        pairings = (
            each for seed in self.withdrawn for planned in self.rounds for each in planned.pairings_of(seed)
        )
        keys = (key for pairing in pairings for key in pairing.game_keys())
        return self.outcomes | {key: outcome for key in keys if (outcome := self.outcome_of(key))}

    def unsettled(self) -> int:
        """How many games of the planned rounds are running or still to begin."""
        return sum(planned.games for planned in self.rounds) - len(self.settled())
