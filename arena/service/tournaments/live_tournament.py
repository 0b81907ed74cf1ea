"""One tournament: its record and its history, tied to the journal.

Each change is made in memory and added to the journal's next batch in one step. So whatever follows from it,
such as a game, is stored no sooner than it is.
"""

import time
from collections.abc import Callable, Mapping
from functools import partial

import trio
from msgspec.structs import replace
from sqlalchemy import Connection

from arena.model import Account, Ending, Entrant, Kind
from arena.service.context import LeagueContext
from arena.service.members.cut_off import CutOff
from arena.service.timekeeper import Alarm, Flag
from arena.service.tournaments.slow_work import away_from_play
from arena.service.tournaments.views import TournamentResults
from arena.store import tournaments as store
from arena.store.tournaments import BegunGame, PlayedGame, StoredTournament, TournamentRecord, TournamentState
from arena.tournaments import GameKey, Outcome, Seed, Tournament

# However many watch a running tournament, its standings take a tenth of the time at most.
_REST_PER_SECOND_OF_WORK = 9
_QUICK_SECONDS = 0.05


class LiveTournament:
    def __init__(self, context: LeagueContext, stored: StoredTournament, has_changed: Flag) -> None:
        """Restoring a long history is slow, so do that in a thread."""
        self.record = record = stored.record
        self.cut_off: CutOff | None = None
        """Read once it has passed. Its league's game has the tournament's files."""
        self.files = stored.files
        self.played = {game.number: game for game in stored.played}
        self.unfinished = stored.unfinished
        self.history: Tournament | None = None
        """None until the start."""
        if record.terms:
            running = (game.key for game in stored.unfinished.values())
            self.history = Tournament(record.terms, stored.rounds, stored.outcomes, running, record.withdrawn)
        self.seeds = _seeds(record)
        self._context = context
        self._has_changed = has_changed
        self._revision = 0
        self._results: tuple[int, TournamentResults] | None = None
        self._rest_until = 0.0
        self._working = trio.Lock()
        # Whoever was given old results during a rest has to look again.
        self._rested = Alarm(context.timekeeper, has_changed.set)

    @property
    def is_upcoming(self) -> bool:
        return self.record.state is TournamentState.UPCOMING

    @property
    def is_running(self) -> bool:
        return self.record.state is TournamentState.RUNNING

    @property
    def is_time_up(self) -> bool:
        return self.record.finish_by is not None and self.record.finish_by <= self._context.timekeeper.now()

    @property
    def is_past_cut_off(self) -> bool:
        return self.record.cut_off <= self._context.timekeeper.now()

    @property
    def final_results(self) -> TournamentResults | None:
        """Those of a finished tournament, once `results` has worked them out."""
        if self.record.state is TournamentState.FINISHED and self._results:
            return self._results[1] if self._results[0] == self._revision else None
        return None

    def entrant_of(self, account: Account) -> Entrant | None:
        seeds = (self.seeds.get((account, kind)) for kind in Kind)
        return next((self.record.entrants[seed] for seed in seeds if seed is not None), None)

    def may_enter(self, account: Account, kind: Kind = Kind.BOT) -> bool:
        """Whether the draw of a tournament with no qualifier may take the account's bot or human."""
        plan, is_entered = self.record.plan, (account, kind) in self.seeds
        if account.id in self.record.barred or (self.cut_off and not self.cut_off.is_in(account)):
            return False
        return is_entered or plan.everyone or plan.top is not None

    def change(self, **fields: object) -> None:
        self.record = record = replace(self.record, **fields)
        if self.cut_off and self.cut_off.at != record.cut_off:
            self.cut_off = None
        if "entrants" in fields:
            self.seeds = _seeds(record)
        if record.terms and not self.history:
            self.history = Tournament(record.terms)
        league = self._context.league.name
        self._context.journal.batch().add_work(partial(store.save_tournament, league=league, record=record))

    def end(self, state: TournamentState, note: str = "") -> None:
        self._revision += 1  # The end decides a knockout's open pairings.
        self.change(state=state, note=note, is_paused=False, ended_at=self._context.timekeeper.now())

    async def plan_round(self) -> None:
        """Plan the next round, unless something happens meanwhile."""
        assert self.history
        revision = self._revision
        planned = await away_from_play(self.history.snapshot().next_round, len(self.record.entrants))
        if revision == self._revision and self.is_running:
            self._changing().add_round(planned)
            self._write(partial(store.add_round, planned=planned))

    def note_started(self, games: Mapping[int, BegunGame]) -> None:
        self.unfinished |= games
        self._write(partial(store.add_games, games=games))

    def note_ended(self, number: int, ending: Ending) -> None:
        """A game without a result is due again."""
        key, absent = self.unfinished.pop(number)
        if (outcome := Outcome.of_ending(ending, absent)) is None:
            self._changing().release(key)
        else:
            self._changing().record(key, outcome)
            self.played[number] = PlayedGame(number, key, outcome)

    def note_voided(self, number: int) -> None:
        self._changing().release(self.played.pop(number).key)

    def forfeit(self, forfeits: Mapping[GameKey, Outcome]) -> None:
        history = self._changing()
        for key, outcome in forfeits.items():
            history.record(key, outcome)
        self._write(partial(store.add_forfeits, forfeits=forfeits))

    def withdraw(self, seed: Seed) -> None:
        self._changing().withdraw(seed)
        self.change(withdrawn=(*self.record.withdrawn, seed))

    async def results(self) -> TournamentResults | None:
        """None until the start. While a large tournament runs they may be a moment behind."""
        if self.history is None:
            return None
        async with self._working:
            if self.is_running and self._results and trio.current_time() < self._rest_until:
                return self._results[1]
            while not self._results or self._results[0] != self._revision:
                revision, began = self._revision, time.perf_counter()
                snapshot = self.history.snapshot(is_finished=self.record.state is TournamentState.FINISHED)
                record, games = self.record, list(self.played.values())
                standings = await away_from_play(snapshot.standings, len(record.entrants))
                work = partial(TournamentResults, record, snapshot, standings, games)
                self._results = revision, await trio.to_thread.run_sync(work, abandon_on_cancel=True)
                if (seconds := time.perf_counter() - began) > _QUICK_SECONDS:
                    self._rest_until = trio.current_time() + _REST_PER_SECOND_OF_WORK * seconds
                    self._rested.set(self._rest_until)
                if self.is_running:
                    break
            return self._results[1]

    def _changing(self) -> Tournament:
        assert self.history
        self._revision += 1
        self._has_changed.set()
        return self.history

    def _write(self, work: Callable[[Connection, str, str], None]) -> None:
        names = self._context.league.name, self.record.name
        self._context.journal.batch().add_work(lambda connection: work(connection, *names))


def _seeds(record: TournamentRecord) -> dict[tuple[Account, Kind], Seed]:
    return {entrant[:2]: seed for seed, entrant in enumerate(record.entrants)}
