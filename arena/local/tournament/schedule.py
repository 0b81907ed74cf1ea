"""Which of a tournament's games is played next. Every change of its state is written to its journal first."""

import itertools
from collections.abc import Collection, Mapping

import msgspec
from msgspec import Struct

from arena.local.game import Failure
from arena.local.game_loop import DueGame, GameLoop
from arena.local.journal import Note
from arena.local.saved_game import SavedGame
from arena.local.tournament.supply import BotSupply, LoadFailure
from arena.model import Reason, SetupError
from arena.tournaments import GameKey, Outcome, Round, Seed, Tournament, TournamentTerms


class _Plan(Struct, tag="plan"):
    round: Round
    failures: dict[Seed, str] = {}
    """In the first round, why each bot that takes no part cannot play."""


class _Forfeit(Struct, tag="forfeit"):
    key: tuple[int, ...]
    outcome: str


class TournamentSchedule:
    """A local tournament, which carries on from what its folder holds."""

    def __init__(self, terms: TournamentTerms, supply: BotSupply, loop: GameLoop) -> None:
        self.supply, self.loop, folder = supply, loop, loop.folder
        self.playing: list[GameKey] = []
        notes = [msgspec.json.decode(note.value, type=_Plan | _Forfeit) for note in folder.earlier_notes]
        plans = [note for note in notes if isinstance(note, _Plan)]
        self.failures = plans[0].failures if plans else {}
        outcomes = {
            GameKey.from_flat(note.key): Outcome.from_marks(note.outcome)
            for note in notes
            if isinstance(note, _Forfeit)
        }
        if plans:
            outcomes |= _double_forfeits(terms, plans[0])
        for saved in folder.earlier_games:
            if outcome := _outcome_of(saved):
                outcomes[GameKey.from_flat(saved.key)] = outcome
        self.tournament = Tournament(
            terms, [plan.round for plan in plans], outcomes, (), sorted(self.failures)
        )
        played = {saved.number for saved in folder.earlier_games}
        self._numbers = (number for number in itertools.count(1) if number not in played)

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

    async def play(self) -> None:
        await self.loop.run(self._next_game, lambda: self.tournament.is_over, self.supply.parallel)

    def _next_game(self) -> DueGame | None:
        while self.tournament.needs_round and not self.tournament.is_over:
            self.plan_round()
        if self.tournament.is_over or (key := self._next_key()) is None:
            return None
        self.playing.append(key)
        return self._play(key)

    def _next_key(self) -> GameKey | None:
        """A due game, between bots that are loaded if possible, since loading may take longer than a game."""
        tournament, busy = self.tournament, set[Seed]()
        if tournament.terms.system == "knockout" and self.loop.chance.is_given:
            # A pairing stops once it is decided, so with games side by side its length depends on timing.
            busy = {seed for key in self.playing for seed in key.lineup}
        for seeds in (self.supply.loaded, range(tournament.terms.entrants)):
            if keys := tournament.start_games({seed: 2 for seed in seeds if seed not in busy}, 1):
                return keys[0]
        return None

    async def _play(self, key: GameKey) -> None:
        absent = {key.lineup[side] for side in self.tournament.absent_from(key)}
        try:
            while key.is_playable_without(absent):
                try:
                    return await self._play_without(key, absent)
                except LoadFailure as failure:
                    name, what = self.supply.specs[failure.seed].name, "forfeits a game, as it did not load"
                    self.loop.report("", Failure(name, what, (str(failure),)))
                    absent.add(failure.seed)
            outcome = key.forfeit_by(*absent)
            self._note(_Forfeit(key.flat, outcome.marks))
            self.tournament.record(key, outcome)
        finally:
            self.playing.remove(key)

    async def _play_without(self, key: GameKey, absent: Collection[Seed]) -> None:
        present = [seed for seed in key.lineup if seed not in absent]
        async with self.supply.lend(present) as lent:
            by_seed = dict(zip(present, lent, strict=True))
            bots = [by_seed.get(seed) or self.supply.specs[seed] for seed in key.lineup]
            number, opening = next(self._numbers), self.tournament.opening(key)
            await self.loop.play(number, bots, opening, self._count, key.flat, self.supply.discard)

    def _count(self, saved: SavedGame) -> None:
        if outcome := _outcome_of(saved):
            self.tournament.record(GameKey.from_flat(saved.key), outcome)
        if saved.ending.reason == Reason.SERVER_ERROR:
            raise SetupError(f"The game's rules failed in game {saved.number}, so play has stopped.")

    def _note(self, note: _Plan | _Forfeit) -> None:
        self.loop.folder.note(Note(msgspec.Raw(msgspec.json.encode(note))))


def _double_forfeits(terms: TournamentTerms, first: _Plan) -> dict[GameKey, Outcome]:
    """The games among bots that all failed, which would otherwise be won by the one withdrawn later."""
    return Tournament(terms, [first.round]).forfeits(first.failures, ())


def _outcome_of(saved: SavedGame) -> Outcome | None:
    """None if the game's rules failed, so that it is still due."""
    if saved.ending.reason == Reason.ABORTED:
        key = GameKey.from_flat(saved.key)
        return key.forfeit_by(*key.lineup)
    return Outcome.of_ending(saved.ending, saved.absent)
