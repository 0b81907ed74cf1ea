"""Holds a league's tournaments, and takes each from its start to its end."""

import math
import secrets
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial

import structlog
import trio
from msgspec.structs import replace

from arena.model import Account, Kind, Refusal, SetupError
from arena.service.context import LeagueContext
from arena.service.hosting.submissions import Submissions
from arena.service.node.league_builder import LeagueBuilder
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.play.players import Player, Players
from arena.service.play.scheduler import Scheduler
from arena.service.timekeeper import Alarm, Flag
from arena.service.tournaments.entry import TournamentEntry
from arena.service.tournaments.live_tournament import LiveTournament
from arena.service.tournaments.play import TournamentPlay, outcome_of
from arena.service.tournaments.settings import own_game
from arena.store.tournaments import StoredTournament, TournamentRecord, TournamentState, read_tournaments
from arena.tournaments import Seed

log = structlog.get_logger()

_RETRY_SECONDS = 5
_STALL_SECONDS = 1.5


class TournamentDirector:
    """To the scheduler it is the `FirstClaim` on slots, and to submissions their `CodeLocks`."""

    def __init__(
        self,
        context: LeagueContext,
        players: Players,
        games: LiveGames,
        scheduler: Scheduler,
        entry: TournamentEntry,
        submissions: Submissions,
        has_changed: Flag,
    ) -> None:
        self.turn = trio.Lock()
        """Held from judging a change of entrants or terms until it is made."""
        self.plays: dict[LiveTournament, TournamentPlay] = {}
        """The running ones. The earliest gets a slot first."""
        self.loaded = trio.Event()
        self.has_news = Flag()
        """Set when what an entrant is told may have changed."""
        self._context = context
        self._players = players
        self._games = games
        self._scheduler = scheduler
        self._entry = entry
        self._submissions = submissions
        self._due_since: dict[LiveTournament, float] = {}
        """When each fell due that waits to start. The submissions that had come by then count."""
        self._is_running = False
        self.has_changed = has_changed
        self._tournaments: dict[str, LiveTournament] = {}
        self._cleanup = ExitStack()
        self._builder = LeagueBuilder(self._cleanup)
        self._has_work = Flag()
        self._alarm = Alarm(context.timekeeper, scheduler.consider)
        self._is_open = False
        self._reconnect_until = 0.0
        self._overdue: set[LiveTournament] = set()
        """Those whose start came while the server was down. Their entrants get time to reconnect."""
        self._ended_early: list[LiveGame] = []
        """The games that ended before the tournaments were read."""

    def __iter__(self) -> Iterator[LiveTournament]:
        return iter(self._tournaments.values())

    def find(self, name: str) -> LiveTournament | None:
        return self._tournaments.get(name.casefold())

    def named(self, name: str) -> LiveTournament:
        if (tournament := self.find(name)) is None:
            raise Refusal("not_found", f"{self._context.league.name} has no tournament called {name[:60]!r}.")
        return tournament

    def qualifier_of(self, record: TournamentRecord) -> LiveTournament | None:
        return self.find(record.plan.qualifier)

    def holding(self, number: int) -> LiveTournament | None:
        """The tournament in which the game with that number counts."""
        return next((each for each in self if number in each.played), None)

    async def load(self) -> None:
        if self.loaded.is_set():
            return
        stored = await self._context.read(read_tournaments)
        for tournament in await trio.to_thread.run_sync(list, map(self._restore, stored)):
            self.add(tournament)
        self.loaded.set()
        while self._ended_early:
            self.game_ended(self._ended_early.pop())

    async def prepare(self, record: TournamentRecord, files: Mapping[str, bytes]) -> LiveTournament:
        """A new tournament, yet to be stored and added. Refuses files that cannot be used."""
        build = partial(own_game, self._builder, self._context.league, record.plan.files, files)
        try:
            game = await trio.to_thread.run_sync(build)
        except SetupError as error:
            raise Refusal("invalid", str(error)) from error
        return LiveTournament(self._context, StoredTournament(record, files=files), game, self.has_changed)

    def add(self, tournament: LiveTournament) -> None:
        self._tournaments[tournament.record.name.casefold()] = tournament
        self._follow_state(tournament)

    def changed(self, tournament: LiveTournament) -> None:
        """Call it after changing a tournament's record."""
        self._follow_state(tournament)
        self._scheduler.consider()
        self._scheduler.consider(*map(self._players.behind, tournament.record.entrants))

    def call_off(self, tournament: LiveTournament, seed: Seed | None = None) -> None:
        """Take back the offers of a tournament, or of one entrant. Games that have begun are played out."""
        for number, key in tournament.unfinished.items():
            if seed in (None, key.first, key.second) and (game := self._games.running.get(number)):
                game.when_stored(game.call_off)

    def game_ended(self, game: LiveGame) -> None:
        if not self.loaded.is_set():
            self._ended_early.append(game)
        for tournament in self:
            if key := tournament.unfinished.get(game.number):
                tournament.note_ended(game.number, outcome_of(game))
                if play := self.plays.get(tournament):
                    play.game_ended(game, key)

    def check_voidable(self, numbers: Sequence[int]) -> None:
        """Refuse to void a game whose tournament has not yet counted it."""
        for number in numbers:
            # Its ending may be on disk a moment before its tournament hears of it.
            if self.holding(number) is None:
                raise Refusal("conflict", f"Game {number} is only just ending. Try again.")

    def reopened_by(self, numbers: Sequence[int]) -> list[LiveTournament]:
        """The finished tournaments in which these games would be played again if they were voided."""
        finished = (each for each in self if each.record.state is TournamentState.FINISHED)
        return [each for each in finished if not (each.is_time_up or each.played.keys().isdisjoint(numbers))]

    def play_again(self, numbers: Sequence[int]) -> None:
        """Take games that have been voided out of their tournaments, which reopens one that had finished."""
        touched, reopened = set(), self.reopened_by(numbers)
        for number in numbers:
            if tournament := self.holding(number):
                tournament.note_voided(number)
                touched.add(tournament)
        for tournament in touched:
            if tournament in reopened:
                # Its entrants have gone home, and would forfeit to whoever had stayed.
                tournament.change(state=TournamentState.RUNNING, ended_at=None, is_paused=True)
            self.changed(tournament)

    def stall(self, since: float) -> None:
        """Nobody could connect from then until now, and perhaps nobody can until this is next called."""
        until = trio.current_time() + _STALL_SECONDS
        for play in self.plays.values():
            play.attendance.excuse(since, until)

    def why_locked(self, player: Player) -> str | None:
        """A bot with no version yet may start its first, which is the one that it is entered with."""
        if player.version and (tournament := self._locking(player.account, player.kind)):
            is_hosted = self._submissions.behind(player.entrant)
            return (
                f"Version {player.version} of {player.account.name} is locked until its last game in the"
                f" tournament {tournament.record.name}."
            ) + ("" if is_hosted else " Connect it again, and not as a new version.")
        return None

    def why_code_locked(self, account: Account) -> str | None:
        if tournament := self._locking(account, Kind.BOT):
            return (
                f"The bot of {account.name} is locked until its last game in the tournament"
                f" {tournament.record.name}. Submit again after that."
            )
        return None

    def awaits_checks(self, tournament: LiveTournament) -> bool:
        """Whether it is due, and submissions that came in time have yet to be checked."""
        since = self._due_since.get(tournament)
        return since is not None and self._submissions.is_checking(since)

    def is_too_late(self, received_at: float) -> bool:
        return not self._is_running or any(since < received_at for since in self._due_since.values())

    def _locking(self, account: Account, kind: Kind) -> LiveTournament | None:
        for tournament in self.plays:
            seed = tournament.seeds.get((account, kind))
            if seed is not None and tournament.history and tournament.history.may_yet_play(seed):
                return tournament
        return None

    # The scheduler's questions

    def slots_kept(self, player: Player) -> int:
        return max((play.slots_kept(player) for play in self.plays.values()), default=0)

    def start_games(self, players: Collection[Player], *, is_open: bool) -> list[Player]:
        is_news, self._is_open = not players or is_open != self._is_open, is_open
        changed: list[Player] = []
        for tournament, play in list(self.plays.items()):
            if play.look_at([*players, *changed]) or is_news:
                moved = play.advance(is_open=is_open)
                for other in self.plays.values():
                    other.look_at(moved)
                changed += moved
                self._finish_if_over(tournament)
        self._note_those_due()
        if any(map(self._work_for, self)) or self._submissions.releasable():
            self._has_work.set()
        self._alarm.set(self._next_change())
        return changed

    # Work that takes a while

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        """Call it once the league's ratings are known."""
        self._reconnect_until = self._context.timekeeper.steady() + self._context.league.timing.resume_seconds
        for play in self.plays.values():
            play.attendance.excuse(0, self._reconnect_until)
        loaded_at = self._context.timekeeper.now()
        self._overdue = {each for each in self if each.is_upcoming and each.record.starts_at <= loaded_at}
        self._is_running = True
        self._submissions.listen(self._follow_checks)
        with self._cleanup:
            self._scheduler.consider()
            task_status.started()
            while True:
                await self._has_work.wait()
                try:
                    await self.catch_up()
                except Exception:
                    log.exception("a tournament could not go on; retrying", league=self._context.league.name)
                    await trio.sleep(_RETRY_SECONDS)
                    self._has_work.set()

    async def catch_up(self) -> None:
        """Start the tournaments that are due, and plan the rounds that are awaited."""
        async with self.turn:
            self._note_those_due()
            for since in list(self._due_since.values()):
                self._submissions.skip_older_checks(since)
            for tournament in list(self):
                while work := self._work_for(tournament):
                    await work()
                    self.changed(tournament)
            self._submissions.release_held()

    def _follow_checks(self, _account: Account) -> None:
        if self._due_since:
            self._has_work.set()

    def _note_those_due(self) -> None:
        now, before, self._due_since = self._context.timekeeper.now(), self._due_since, {}
        is_closed = self._scheduler.is_paused or self._context.league.why_closed(now)
        for tournament in self if self._is_running and not is_closed else ():
            record = tournament.record
            if not tournament.is_upcoming or record.is_paused or now < record.starts_at:
                continue
            qualifier = self.qualifier_of(record)
            if qualifier is None or qualifier.record.state is TournamentState.FINISHED:
                planned = max(record.starts_at, (qualifier and qualifier.record.ended_at) or 0)
                self._due_since[tournament] = before.get(
                    tournament, planned if tournament in self._overdue else now
                )
        if self._due_since.keys() - before.keys():
            self._has_work.set()

    def _work_for(self, tournament: LiveTournament) -> Callable[[], Awaitable[object]] | None:
        record, history = tournament.record, tournament.history
        if tournament.is_running and history and history.needs_round and not tournament.is_time_up:
            return tournament.plan_round
        if not tournament.is_upcoming:
            return None
        qualifier = self.qualifier_of(record)
        state = qualifier.record.state if qualifier else TournamentState.FINISHED
        if state is TournamentState.CANCELLED:
            return partial(self._give_up, tournament, f"Its qualifier {record.plan.qualifier} was cancelled.")
        if tournament.is_time_up:
            return partial(self._give_up, tournament, "Its time to finish by came before it could start.")
        is_due = tournament in self._due_since and not self.awaits_checks(tournament)
        return partial(self._start, tournament) if is_due and self._is_open else None

    async def _start(self, tournament: LiveTournament) -> None:
        record, lot = tournament.record, secrets.randbits(30)
        if left_out := await self._entry.left_out(record, self.qualifier_of(record)):
            tournament.change(left_out=left_out)
        try:
            entrants, terms = await self._entry.draw(record, self.qualifier_of(record), lot)
        except Refusal as refusal:
            await self._give_up(tournament, f"It could not start. {refusal}")
            return
        tournament.change(
            state=TournamentState.RUNNING,
            entrants=entrants,
            terms=terms,
            timing=replace(self._context.league.timing, **record.plan.timing),
            started_at=self._context.timekeeper.now(),
        )
        self._follow_state(tournament)
        if tournament in self._overdue:
            self.plays[tournament].attendance.excuse(0, self._reconnect_until)
        log.info("tournament started", league=self._context.league.name, tournament=record.name)

    async def _give_up(self, tournament: LiveTournament, why: str) -> None:
        name = tournament.record.name
        log.warning("tournament cancelled", league=self._context.league.name, tournament=name, cause=why)
        tournament.end(TournamentState.CANCELLED, why)

    def _finish_if_over(self, tournament: LiveTournament) -> None:
        assert tournament.history
        if tournament.history.is_over:
            tournament.end(TournamentState.FINISHED)
        elif tournament.is_time_up and not (tournament.unfinished or self.plays[tournament].is_forfeiting):
            tournament.end(TournamentState.FINISHED, "Its time ran out before all of its games were played.")
        else:
            return
        log.info("tournament over", league=self._context.league.name, tournament=tournament.record.name)
        self._follow_state(tournament)

    def _follow_state(self, tournament: LiveTournament) -> None:
        if not tournament.is_running:
            self.plays.pop(tournament, None)
        elif tournament not in self.plays:
            parts = self._players, self._games, self._scheduler
            self.plays[tournament] = TournamentPlay(self._context, tournament, *parts)
        self.has_news.set()

    def _next_change(self) -> float:
        timekeeper = self._context.timekeeper
        records, now = [each.record for each in self if each.is_upcoming or each.is_running], timekeeper.now()
        dates = [at for each in records for at in (each.starts_at, each.finish_by) if at and at > now]
        times = [*map(timekeeper.steady_at, dates), *(play.changes_at for play in self.plays.values())]
        return min(times, default=math.inf)

    def _restore(self, stored: StoredTournament) -> LiveTournament:
        record, league = stored.record, self._context.league
        try:
            game = own_game(self._builder, league, record.plan.files, stored.files)
        except SetupError as error:
            log.error("a tournament's files cannot be used", league=league.name, cause=str(error))
            game = None
        return LiveTournament(self._context, stored, game, self.has_changed)
