"""A local tournament's state, every change of which is written to its journal first."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from arena.local.journal import Note
from arena.local.replays import GamesFolder
from arena.local.saved_game import SavedGame
from arena.model import Reason, Side
from arena.tournaments import GameKey, Outcome, Round, Seed, Tournament, TournamentTerms


class _Plan(Struct, tag="plan"):
    round: Round
    failures: dict[Seed, str] = {}
    """In the first round, why each bot that takes no part cannot play."""


class _Forfeit(Struct, tag="forfeit"):
    key: GameKey
    outcome: Outcome


class TournamentProgress:
    def __init__(self, terms: TournamentTerms, folder: GamesFolder) -> None:
        self._folder = folder
        notes = [msgspec.json.decode(note.value, type=_Plan | _Forfeit) for note in folder.earlier_notes]
        plans = [note for note in notes if isinstance(note, _Plan)]
        self.failures = plans[0].failures if plans else {}
        outcomes = {note.key: note.outcome for note in notes if isinstance(note, _Forfeit)}
        if plans:
            outcomes |= _double_forfeits(terms, plans[0])
        for saved in folder.earlier_games:
            if outcome := _outcome_of(saved):
                outcomes[GameKey(*saved.key)] = outcome
        self.tournament = Tournament(
            terms, [plan.round for plan in plans], outcomes, (), sorted(self.failures)
        )
        self._numbers = {saved.number for saved in folder.earlier_games}
        self._next_number = 1

    def plan_round(self, failures: Mapping[Seed, str] | None = None) -> None:
        """Bots that failed are withdrawn only once they are in the first plan, so that they forfeit it."""
        if self.tournament.terms.system == "swiss":
            # There, the forfeits would be free points for whoever was drawn against them.
            for seed in sorted(failures or ()):
                self.tournament.withdraw(seed)
        plan = _Plan(self.tournament.snapshot().next_round(), dict(failures or {}))
        self._note(plan)
        self.tournament.add_round(plan.round)
        self.failures |= plan.failures
        if plan.failures:
            for key, outcome in _double_forfeits(self.tournament.terms, plan).items():
                self.tournament.record(key, outcome)
        for seed in sorted(plan.failures):
            self.tournament.withdraw(seed)

    def take_number(self) -> int:
        """The lowest that no game has."""
        while self._next_number in self._numbers:
            self._next_number += 1
        self._numbers.add(self._next_number)
        return self._next_number

    def count(self, saved: SavedGame) -> None:
        """Takes a game that is in the journal."""
        if outcome := _outcome_of(saved):
            self.tournament.record(GameKey(*saved.key), outcome)

    def forfeit(self, key: GameKey, seed: Seed) -> None:
        self._note(_Forfeit(key, key.forfeit_by(seed)))
        self.tournament.record(key, key.forfeit_by(seed))

    def _note(self, note: _Plan | _Forfeit) -> None:
        self._folder.note(Note(msgspec.Raw(msgspec.json.encode(note))))


def _double_forfeits(terms: TournamentTerms, first: _Plan) -> dict[GameKey, Outcome]:
    """The games between two bots that failed, which would otherwise be won by the one withdrawn later."""
    return Tournament(terms, [first.round]).forfeits(first.failures, ())


def _outcome_of(saved: SavedGame) -> Outcome | None:
    """None if the game's rules failed, so that it is still due."""
    if (score := saved.ending.score(Side.FIRST)) is not None:
        return Outcome.of_score(score)
    return Outcome.BOTH_FORFEIT if saved.ending.reason == Reason.ABORTED else None
