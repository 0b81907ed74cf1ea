"""Gives out the runners' slots: to parked bots, checks, tournaments, and then the rest."""

import math
from collections.abc import Collection

import trio

from arena.matchmaking import Pairing
from arena.model import MAX_SLOTS, SIDES, Account, Entrant, Kind, Origin
from arena.runner_messages import HEARTBEAT_SECONDS
from arena.service.context import LeagueContext
from arena.service.hosting.check_queue import CheckQueue
from arena.service.hosting.fair_shares import TWICE
from arena.service.hosting.hosted_games import HostedGames
from arena.service.hosting.hosted_ladder import DueGame, HostedLadder
from arena.service.hosting.kept_slot import KeptSlot
from arena.service.hosting.runner import Core, Place
from arena.service.hosting.runner_pool import RunnerPool
from arena.service.hosting.submissions import Submissions
from arena.service.listeners import call_safely
from arena.service.play.live_game import LiveGame
from arena.service.play.players import Client, Player, Players
from arena.service.play.scheduler import Scheduler
from arena.service.timekeeper import Alarm, Flag

_HOSTED = Client(ranked=True, max_games=MAX_SLOTS)
_MOST_OVERTAKING = 8
"""How many games with one hosted side may use a lone free slot while a game with two waits."""


class SlotDispatcher:
    """To the scheduler it is the `HostedPlay`."""

    def __init__(
        self, context: LeagueContext, players: Players, scheduler: Scheduler, submissions: Submissions
    ) -> None:
        self.pool = RunnerPool(context, submissions, scheduler.consider)
        self.games = HostedGames(context, self.pool, submissions)
        self.checks = CheckQueue(context, self.pool, submissions)
        self.ladder = HostedLadder(context, scheduler, self.games)
        self.is_waiting = False
        """Whether any work is waiting for a slot."""
        self._context = context
        self._players = players
        self._scheduler = scheduler
        self._submissions = submissions
        self._hosted: set[Player] = set()
        self._overtaken = 0
        self._kept = KeptSlot(context.timekeeper, scheduler.consider)
        self._has_work = Flag()
        self._alarm = Alarm(context.timekeeper, scheduler.consider)
        self._news: set[Account] = set()
        self._news_alarm = Alarm(context.timekeeper, self._follow_news)
        submissions.listen(self._note_news)
        self.refresh(list(players))

    async def keep_watch(self) -> None:
        while True:
            while not (self.pool.runners or self.games):
                await self._has_work.wait()
            await trio.sleep(HEARTBEAT_SECONDS)
            if not self._context.timekeeper.is_stopped:
                call_safely(self._look)

    def _look(self) -> None:
        self.pool.look_for_silence()
        if self.is_waiting:
            self.games.park_those_kept_waiting()
        has_room = any(not core.jobs for core in self.pool.cores())
        if (has_room and (self.is_waiting or self.checks.next())) or any(self.games.waiting_to_wake()):
            self._scheduler.consider()

    def _note_news(self, account: Account) -> None:
        # The scheduler is not called at once, as the news may come from within it.
        player = self._players.player(account, Kind.BOT)
        self.refresh([player])
        self._scheduler.relist(player)
        self._news.add(account)
        self._news_alarm.set_after(0)

    def _follow_news(self) -> None:
        news, self._news = self._news, set()
        self._scheduler.consider(*(self._players.player(account, Kind.BOT) for account in news))

    # The scheduler's questions

    def refresh(self, players: Collection[Player]) -> None:
        for player in players:
            if player.kind is Kind.BOT:
                player.hosted = _HOSTED if self._submissions.current(player.account) else None
                (self._hosted.add if player.hosted else self._hosted.discard)(player)
        self.ladder.look_again_at(players)

    def start_urgent(self) -> None:
        self.checks.make_room()
        self.games.wake_parked()
        if not self.checks.gives_way:
            self._start_checks()

    def has_room(self, entrants: Collection[Entrant]) -> bool:
        bots = sum(bool(self._submissions.behind(each)) for each in entrants)
        return not bots or self._find(bots) is not None

    def add(self, game: LiveGame) -> None:
        scheduled = game.scheduled
        sides = [side for side in SIDES if scheduled.code[side]]
        if scheduled.origin is Origin.CHALLENGE and not game.referee.taken[sides[0]]:
            game.expect(sides[0], self._context.league.schedule.challenge_seconds)
            self.ladder.add_challenge(game, sides[0])
        else:
            self._seat(game)

    def remove(self, game: LiveGame) -> None:
        self.ladder.challenges.pop(game, None)
        self.games.remove(game)

    def start_games(self, *, is_open: bool) -> Player | None:
        if not (self.pool.runners or self._hosted or self.is_waiting):
            self._note_waiting(is_waiting=bool(self.checks.waiting()))
            self._kept.release()
            return None
        # A tournament's next game may be only a moment away, so room is kept for it.
        is_claimed = any(map(self._scheduler.first_claim.slots_kept, self._hosted))
        due = self._next_game() if is_open else None
        while due:
            if self._fits(due, is_claimed=is_claimed):
                self._overtaken = 0
            elif (lone := self._overtaking(due)) and self._fits(lone, is_claimed=is_claimed):
                due, self._overtaken = lone, self._overtaken + 1
            else:
                break
            if not self._kept.player and (better := self.ladder.better_without_runner(due)):
                self._scheduler.start_ranked(better)
            else:
                self._start(due)
            if not self.checks.gives_way:
                self._start_checks()
            due = self._next_game()
        is_short = self.pool.find(2) is None if is_claimed else due is not None
        if not (is_short and self.pool.slots):
            self._start_checks()
        is_wanted = is_short or due is not None
        is_urgent = self.checks.next() is not None or any(self.games.waiting_to_wake())
        self._note_waiting(is_waiting=is_wanted or is_urgent)
        self._alarm.set_for_date(self.ladder.changes_at if is_open else math.inf)
        is_next = self.pool.slots and not is_claimed
        self._kept.keep_for(self._worth_keeping(due) if due and is_next else None)
        return self._kept.player

    def _worth_keeping(self, due: DueGame) -> Player | None:
        """The game's remote bot, unless a person is waiting to play it."""
        if not (due.remote and due.remote.kind is Kind.BOT):
            return None
        people = [each for each in self._scheduler.available() if each.kind is Kind.HUMAN]
        return None if self._scheduler.best_pairing(due.remote, people) else due.remote

    def _note_waiting(self, *, is_waiting: bool) -> None:
        self.is_waiting = is_waiting
        self.pool.tell_needs(is_waiting=is_waiting)
        if self.pool.runners:
            self._has_work.set()

    def _start_checks(self) -> None:
        while (places := self.pool.find(1)) and (check := self.checks.next()):
            check.run(places[0])

    def _next_game(self) -> DueGame | None:
        return self.ladder.next((1, 2)) if self._hosted or self.ladder.challenges else None

    def _overtaking(self, due: DueGame) -> DueGame | None:
        if due.bots > 1 and self._overtaken < _MOST_OVERTAKING and self._find(1):
            lone = self.ladder.next((1,))
            return lone if lone and lone.used <= due.used + TWICE else None
        if due.bots == 1 and self.pool.find(2):
            # The free cores have parked bots, and so are only for games between hosted bots.
            return self.ladder.next((2,))
        return None

    def _fits(self, due: DueGame, *, is_claimed: bool) -> bool:
        kept: list[Core] = []
        if is_claimed:
            if (places := self.pool.find(2)) is None:
                return False
            kept = [core for place in places for core in place.cores]
        return self._find(due.bots, kept) is not None

    def _find(self, bots: int, kept: Collection[Core] = ()) -> list[Place] | None:
        """A core can park only one bot, so it takes no second game against a person or a remote bot."""
        parked = [core for core in self.pool.cores() if core.parked] if bots == 1 else []
        return self.pool.find(bots, [*kept, *parked])

    def _start(self, due: DueGame) -> None:
        self._kept.release()
        if isinstance(due.game, Pairing):
            self._scheduler.start_ranked(due.game)
        else:
            del self.ladder.challenges[due.game]
            self._seat(due.game)

    def _seat(self, game: LiveGame) -> None:
        """Give a game its places. Only one from before a restart finds none, and its bots are gone."""
        if (places := self._find(sum(map(bool, game.scheduled.code)))) is None:
            game.when_stored(game.interrupt)
            return
        self.games.add(game, places)
        self.checks.game_began()
        self._has_work.set()
