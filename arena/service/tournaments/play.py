"""Gives a running tournament's games to its entrants, and forfeits those of the absent."""

import math
from collections.abc import Collection, Iterator
from functools import partial

from arena.league import Terms
from arena.matchmaking import Pairing
from arena.model import MAX_SLOTS, SIDES, Origin, Side
from arena.service.context import LeagueContext
from arena.service.hosting.submissions import Submissions
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.play.players import Player, Players
from arena.service.play.scheduler import Scheduler
from arena.service.tournaments.attendance import Attendance
from arena.service.tournaments.live_tournament import LiveTournament
from arena.tournaments import GameKey, Outcome, Seed

# Running games wait while these are started, or forfeited.
_GAMES_AT_ONCE = 25
_FORFEITS_AT_ONCE = 200
_BACKLOG_REST_SECONDS = 0.04
_BACKLOG_GAMES = 4
"""Each game brings a burst of messages, so the rest of a large round starts this many at a time."""


class TournamentPlay:
    def __init__(
        self,
        context: LeagueContext,
        tournament: LiveTournament,
        players: Players,
        games: LiveGames,
        scheduler: Scheduler,
        submissions: Submissions,
    ) -> None:
        assert tournament.history
        self.attendance = Attendance(tournament.record.plan.absence_seconds, tournament.history.round_of)
        self.changes_at = math.inf
        """When `advance` next has something to do, by the steady clock."""
        self.is_forfeiting = False
        """Whether its time is up, and more forfeits may be owed before it finishes."""
        record = tournament.record
        self.hosted = {
            seed
            for seed, entrant in enumerate(record.entrants)
            if submissions.was_submitted(entrant, record.cut_off)
        }
        """Those that play with the code of the cut-off, whatever their accounts have done since."""
        self._context = context
        self._tournament = tournament
        self._history = tournament.history
        self._players = players
        self._entrants = [players.behind(entrant) for entrant in tournament.record.entrants]
        self._games = games
        self._scheduler = scheduler
        self._free: dict[Seed, int] = {}
        """The free slots of each entrant that is connected."""
        self._trials: dict[int, GameKey] = {}
        """The offers to entrants that let their last game fall. They hold off no forfeit."""
        self._waiting: set[Seed] = set()
        self._late: dict[Seed, int] = {}
        """Those that were awaited when its time ran out, with the round of each."""
        self._kept_slots = 1
        self._backlog_at: float | None = None
        """When more games may start, if some had to wait."""
        self.look_at(self._entrants)

    def slots_kept(self, player: Player) -> int:
        """Without one kept free, two entrants might never be free at the same moment."""
        seed = self._seed_of(player)
        is_kept = seed in self._waiting and (seed in self.hosted) == bool(player.hosted)
        return self._kept_slots if is_kept else 0

    def look_at(self, players: Collection[Player]) -> bool:
        """Note a change to these players. Returns whether any is an entrant."""
        seeds = [seed for seed in map(self._seed_of, players) if seed is not None]
        for seed in seeds:
            player = self._entrants[seed]
            if seed in self.hosted and not player.is_suspended:
                self._free[seed] = MAX_SLOTS
            elif self._is_connected(seed):
                self._free[seed] = player.free_ranked_slots
            else:
                self._free.pop(seed, None)
        return bool(seeds)

    def advance(self, *, is_open: bool) -> list[Player]:
        """Start and forfeit what is due. Returns the players whose slots, free or kept, have changed."""
        tournament, now = self._tournament, self._context.timekeeper.steady()
        waiting, kept_slots, started = self._waiting, self._kept_slots, []
        self.attendance.count(now)
        self._late = self._late | self.attendance.unexcused(now) if tournament.is_time_up else {}
        self.is_forfeiting = self._forfeit_late()
        if is_open and not (tournament.record.is_paused or tournament.is_time_up):
            if self._backlog_at is not None and now < self._backlog_at - _BACKLOG_REST_SECONDS / 10:
                self.changes_at = self._backlog_at
                return []
            started = self._start_games(now)
            has_forfeited = self._wait_for_absent(now)
            is_behind = has_forfeited or self._backlog_at is not None
            is_planning = self._history.needs_round
            self._waiting = set(self._free) if is_planning else self._history.paired_among(self._free)
            self._kept_slots = MAX_SLOTS if is_behind or is_planning else 1
            self.changes_at = now + _BACKLOG_REST_SECONDS if is_behind else self.attendance.changes_at(now)
        else:
            self.attendance.wait_for((), now)
            self._waiting, self._backlog_at = set(), None
            self.changes_at = now + _BACKLOG_REST_SECONDS if self.is_forfeiting else math.inf
        seeds = waiting ^ self._waiting if kept_slots == self._kept_slots else waiting | self._waiting
        seeds |= {seed for key in started for seed in _sides(key)}
        return [self._entrants[seed] for seed in seeds]

    def game_ended(self, game: LiveGame, key: GameKey) -> None:
        ending, at_fault = game.referee.ending, game.referee.at_fault
        assert ending is not None
        self._trials.pop(game.number, None)
        now = self._context.timekeeper.steady()
        self.attendance.count(now)
        for side, seed in zip(SIDES, _sides(key), strict=True):
            if ending.is_result or game.was_interrupted or (at_fault and side not in at_fault):
                self.attendance.lapses.pop(seed, None)
            else:
                self.attendance.note_lapse(seed, now, is_own_fault=side in at_fault)

    def _seed_of(self, player: Player) -> Seed | None:
        return self._tournament.seeds.get((player.account, player.kind))

    def _is_connected(self, seed: Seed) -> bool:
        """Whether a client is there to play as the entrant. One of another version is not."""
        player = self._entrants[seed]
        is_same = player.can_connect_as(self._tournament.record.entrants[seed])
        return is_same and player.takes_games and not self._keeps_itself_busy(player)

    def _keeps_itself_busy(self, player: Player) -> bool:
        """That is absence, or an entrant could hold a round up for ever with challenges of its own."""
        games = [slot.game.scheduled for slot in player.slots.values() if slot.is_sent]
        return (
            not player.free_slots
            and any(game.scheduled_at > (self._tournament.record.started_at or 0) for game in games)
            and all(slot.game.scheduled.origin is not Origin.TOURNAMENT for slot in player.slots.values())
        )

    def _start_games(self, now: float) -> list[GameKey]:
        free = self._free.copy()
        for seed in self.attendance.lapses.keys() & free.keys():
            free[seed] = min(free[seed], self.attendance.may_be_offered(seed, now))
        limit = _GAMES_AT_ONCE if self._backlog_at is None else _BACKLOG_GAMES
        started = {self._start(key).number: key for key in self._choose(free, limit)}
        self._backlog_at = now + _BACKLOG_REST_SECONDS if len(started) == limit else None
        if started:
            self._tournament.note_started(started)
        return list(started.values())

    def _choose(self, free: dict[Seed, int], limit: int) -> Iterator[GameKey]:
        """Hosted bots share the runners' slots, so each game must be started before the next is taken."""
        hosted = [seed for seed in free if seed in self.hosted]
        while hosted and limit and (keys := self._history.start_games(free, 1)):
            seeds = _sides(keys[0])
            if not self._scheduler.hosted.has_room(self._pairing(keys[0])):
                self._history.release(keys[0])
                break
            yield keys[0]
            limit -= 1
            for seed in seeds:
                free[seed] -= 1
        yield from self._history.start_games(free | dict.fromkeys(hosted, 0), limit)

    def _pairing(self, key: GameKey) -> Pairing:
        return Pairing(*(self._tournament.record.entrants[seed] for seed in _sides(key)))

    def _start(self, key: GameKey) -> LiveGame:
        record, players = self._tournament.record, [self._entrants[seed] for seed in _sides(key)]
        assert record.timing
        for seed, player in zip(_sides(key), players, strict=True):
            # A bot that was never ranked has no version yet.
            player.version = max(player.version, record.entrants[seed].version)
            self._players.save(player)
        terms = Terms(self._tournament.own_game or self._context.league.game, record.timing)
        game = self._scheduler.start(self._pairing(key), Origin.TOURNAMENT, terms, self._history.opening(key))
        self.look_at(players)
        if lapses := [self.attendance.lapses[seed] for seed in self.attendance.lapses.keys() & _sides(key)]:
            for lapse in lapses:
                lapse.is_offered = True
            self._trials[game.number] = key
            game.watchers.append(partial(self._follow_trial, game.number))
        return game

    def _follow_trial(self, number: int) -> None:
        game = self._games.running.get(number)
        if game and number in self._trials and game.referee.started:
            seeds = _sides(self._trials.pop(number))
            for seed in seeds if game.referee.ending is None else ():
                self.attendance.lapses.pop(seed, None)
            self._scheduler.consider(*(self._entrants[seed] for seed in seeds))

    def _forfeit_late(self) -> bool:
        """Forfeits the games of those who are absent at the finish, so that staying away gains nothing.

        Returns whether any was forfeited.
        """
        if not self._late:
            return False
        everyone = range(len(self._entrants))
        if forfeits := self._history.forfeits(self._late, everyone, _FORFEITS_AT_ONCE, self._late):
            self._tournament.forfeit(forfeits)
        return bool(forfeits)

    def _wait_for_absent(self, now: float) -> bool:
        """Returns whether any game was forfeited."""
        present = self._free.keys() - self.attendance.shirkers(now)
        self.attendance.wait_for(self._history.awaited(present, self._trials.values()), now)
        if not (overdue := self.attendance.overdue()):
            return False
        for number, key in self._trials.items():
            for side, seed in zip(SIDES, _sides(key), strict=True):
                if seed in overdue and (game := self._games.running.get(number)):
                    game.when_stored(partial(_call_off_unless_taken, game, side))
        if self._trials or not (forfeits := self._history.forfeits(overdue, present, _FORFEITS_AT_ONCE)):
            return False
        losers = overdue & {seed for key in forfeits for seed in _sides(key)}
        opponents = {seed: set(self._history.opponents(seed)) for seed in losers}
        self._tournament.forfeit(forfeits)
        for seed in losers:
            # It has its full time again in the next round.
            if opponents[seed].isdisjoint(self._history.opponents(seed)):
                self.attendance.start_afresh(seed)
        self.attendance.wait_for((), now)
        return True


def outcome_of(game: LiveGame) -> Outcome | None:
    assert game.referee.ending is not None
    score = game.referee.ending.score(Side.FIRST)
    return None if score is None else Outcome.of_score(score)


def _sides(key: GameKey) -> tuple[Seed, Seed]:
    return key.first, key.second


def _call_off_unless_taken(game: LiveGame, side: Side) -> None:
    if not game.referee.taken[side]:
        game.call_off()
