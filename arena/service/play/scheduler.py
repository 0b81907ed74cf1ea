"""Fills slots with ranked games and challenges, and frees them again."""

import math
from collections.abc import Callable, Collection
from functools import partial

import trio

from arena.league import Terms
from arena.matchmaking import (
    NO_STRENGTHS,
    PairHistory,
    Pairing,
    Seeker,
    Strength,
    Strengths,
    Ties,
    held_by,
    next_due,
    next_rematch,
    pair,
    pair_one,
    released,
)
from arena.metrics import WAIT_SECONDS
from arena.model import SIDES, Account, Entrant, Kind, Origin, Side
from arena.ratings import Standings
from arena.referee import Opening, Verb
from arena.service.admin.audit_log import transact
from arena.service.context import LeagueContext
from arena.service.play.first_claim import FirstClaim
from arena.service.play.hosted_play import HostedPlay
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.play.players import Client, Player, Players, Slot
from arena.service.timekeeper import Alarm, Flag
from arena.store.teams import read_ties


class Scheduler:
    """Decides who plays whom.

    After each call no allowed pairing is left unmade, so the next need only look at who changed.
    """

    def __init__(
        self,
        context: LeagueContext,
        players: Players,
        games: LiveGames,
        pairs: PairHistory,
        has_changed: Flag,
        first_claim: Callable[[], FirstClaim],
        hosted: Callable[[], HostedPlay],
    ) -> None:
        """The last two start their games through the scheduler, so they are made after it."""
        self._first_claim = first_claim
        self._hosted = hosted
        self.is_paused = False
        self._strengths = NO_STRENGTHS
        self._is_pairing = False
        self._is_open = False
        self._context = context
        self._timekeeper = context.timekeeper
        self._engine = context.engine
        self._reading_ties = trio.Lock()
        self._players = players
        self._games = games
        self._pairs = pairs
        self._has_changed = has_changed
        self._seekers: dict[Player, Seeker] = {}
        self._hosted_seekers: dict[Player, Seeker] = {}
        """They are paired only when `hosted` has a slot for them."""
        self._kept: Player | None = None
        """One of its slots waits for a hosted opponent."""
        self._present: dict[Player, Entrant] = {}
        """Those who can be given ranked games, now or when a slot is free."""
        self._due: dict[Player, float] = {}
        """The date on which each player's pause ends, or its next rematch falls due."""
        self._alarm = Alarm(context.timekeeper, self._consider_those_due)

    @property
    def first_claim(self) -> FirstClaim:
        return self._first_claim()

    @property
    def hosted(self) -> HostedPlay:
        return self._hosted()

    @property
    def ties(self) -> Ties:
        return self._pairs.ties

    def set_pairing(self, *, is_on: bool) -> None:
        """Turn the starting of ranked games on or off. It is off until the pairs' history has been read."""
        self._is_pairing = is_on
        self.reconsider()

    def set_paused(self, *, is_paused: bool) -> None:
        """Pause or resume the league. No game is offered until it is known that the league is not paused."""
        self.is_paused, self._is_open = is_paused, not is_paused
        self.reconsider()

    async def follow_teams(self) -> None:
        """Find out which accounts share a person."""
        async with self._reading_ties:
            ties = Ties(await transact(self._engine, read_ties))
            if any(ties[account] != self._pairs.ties[account] for account in {*ties, *self._pairs.ties}):
                self._pairs.ties = ties
                self.reconsider()

    def use_ratings(self, standings: Standings) -> None:
        """Choose opponents by these ratings from now on."""
        known = standings.estimates.items()
        self._strengths = Strengths({who: Strength.from_bound(each.elo, each.bound) for who, each in known})

    def reconsider(self) -> None:
        """Look at everyone afresh, as is needed when the system's clock has been set."""
        now = self._timekeeper.now()
        for player, seeker in self._seekers.items():
            self._seekers[player] = seeker._replace(waiting_since=min(seeker.waiting_since, now))
        had_client = {player for player in self._players if player.client}
        self.hosted.refresh(list(self._players))
        self.consider(*(player for player in self._players if player.client or player in had_client))

    def consider(self, *players: Player) -> None:
        """Start whatever games a change to these players has made possible."""
        now, schedule = self._timekeeper.now(), self._context.league.schedule
        is_open = self._is_pairing and self._starts_games()
        self.hosted.refresh(players)
        self.hosted.start_urgent()
        players = tuple(dict.fromkeys([*players, *self.first_claim.start_games(players, is_open=is_open)]))
        was_present = [player for player in players if player in self._present]
        for player in players:
            player.conduct = player.conduct.capped(schedule, now)
            # Challenges and ranked games take turns, so that neither can shut the other out.
            if not player.was_last_challenged:
                self._offer_challenge(player)
            self._list(player, now)
        was_kept, self._kept = self._kept, self.hosted.start_games(is_open=is_open)
        if was_kept and was_kept is not self._kept:
            players = (*players, was_kept)
        changed = dict.fromkeys(player.entrant for player in players)
        seekers, present = self._seekers.values(), self._present.values()
        if not all(player in self._present for player in was_present):
            changed |= dict.fromkeys(released(seekers, self._pairs, schedule, now, present))
        while changed:
            pairings = pair(self._unkept(), self._pairs, schedule, now, changed, self._strengths, present)
            for pairing in pairings:
                self.start_ranked(pairing)
            paired = dict.fromkeys(
                self._players.behind(entrant) for pairing in pairings for entrant in pairing
            )
            still_free = [self._seekers[player] for player in paired if player in self._seekers]
            changed = dict.fromkeys(released(still_free, self._pairs, schedule, now, present))
        for player in players:
            while self._offer_challenge(player):
                self._list(player, now)
            self._due[player] = self._next_due(player, now)
        self._alarm.set_for_date(min(self._due.values(), default=math.inf))
        self._has_changed.set()

    def relist(self, player: Player) -> None:
        """Take up its new version, and start nothing. Call `consider` for it soon."""
        self._list(player, self._timekeeper.now())

    def available(self) -> list[Player]:
        """Those who could begin a ranked game now, if runners had room for the hosted ones."""
        return [*self._hosted_seekers, *self._seekers]

    def best_pairing(self, player: Player, others: Collection[Player]) -> Pairing | None:
        """All of them must be `available`."""
        seeker, *rest = (self._hosted_seekers.get(each) or self._seekers[each] for each in (player, *others))
        schedule, now = self._context.league.schedule, self._timekeeper.now()
        return pair_one(seeker, rest, self._pairs, schedule, now, self._strengths, self._present.values())

    def next_rematch(self, player: Player, others: Collection[Player]) -> float:
        entrants, now = (other.entrant for other in others), self._timekeeper.now()
        return next_rematch(player.entrant, entrants, self._pairs, self._context.league.schedule, now)

    def start(
        self,
        pairing: Pairing,
        origin: Origin,
        terms: Terms,
        opening: Opening,
        challenger: tuple[Side, Client] | None = None,
    ) -> LiveGame:
        """Start a game, and offer it to both sides. Call `consider` for them afterwards.

        A challenger has taken the game up already, and its opponent is offered it at the next free slot.
        """
        game = self._games.open(pairing, origin, terms, opening)
        if origin.counts_toward_rush:
            self._pairs.begin(game.scheduled)
        for side in SIDES:
            player = self._players.behind(game.entrant(side))
            if game.scheduled.code[side]:
                continue
            if challenger is None:
                self._offer(player, Slot(game, side))
            elif side is challenger[0]:
                game.take(side, polls=challenger[1].connection is None)
                player.hold(Slot(game, side), challenger[1])
            else:
                self._queue_challenge(game, side)
        if any(game.scheduled.code):
            self.hosted.add(game)
        return game

    def resume(self, game: LiveGame) -> None:
        """Seat the players of a game that was running when the server stopped."""
        if game.scheduled.origin.counts_toward_rush:
            self._pairs.begin(game.scheduled)
        timing, is_challenge = game.referee.timing, game.scheduled.origin is Origin.CHALLENGE
        takers = {
            event.side: event.verb for event in game.referee.log if event.verb in (Verb.TAKE, Verb.ACCEPT)
        }
        for side in SIDES:
            player = self._players.behind(game.entrant(side))
            if game.scheduled.code[side]:
                continue
            if side in takers or not is_challenge:
                # The sender of a challenge is the first to take it up.
                is_challenged = is_challenge and side is not next(iter(takers))
                player.hold(
                    Slot(game, side, is_challenged),
                    player.poller if takers.get(side) is Verb.ACCEPT else None,
                )
                game.expect(side, timing.ready_seconds if side in takers else timing.take_seconds)
            else:
                self._queue_challenge(game, side)
        if any(game.scheduled.code):
            self.hosted.add(game)

    def vacate(self, game: LiveGame) -> None:
        """Free the slots of a game that has ended, and fill them again."""
        ending, number, origin = game.referee.ending, game.number, game.scheduled.origin
        assert ending is not None
        if origin.counts_toward_rush:
            self._pairs.end(game.scheduled, counts=ending.is_result)
        self.hosted.remove(game)
        players = [self._players.behind(entrant) for entrant in game.scheduled.entrants]
        for side, player in zip(SIDES, players, strict=True):
            player.challenges[:] = [slot for slot in player.challenges if slot.game is not game]
            if (slot := player.slots.get(number)) is None:
                continue
            if player.kind is Kind.BOT and slot.client is player.poller and ending.is_result:
                # Its process is busy with the game until it says otherwise.
                alarm = Alarm(self._timekeeper, partial(self.release, player, number))
                alarm.set_after(self._context.league.schedule.finish_seconds)
                continue
            del player.slots[number]
            was_let_down = (
                origin is Origin.LADDER and not ending.is_result and side not in game.referee.at_fault
            )
            if player.kind is Kind.HUMAN and was_let_down and slot.client:
                slot.client.ranked = True
        self.consider(*players)

    def release(self, player: Player, number: int) -> None:
        if player.slots.pop(number, None):
            self.consider(player)

    def _unkept(self) -> Collection[Seeker]:
        """The queue without the slot that waits for a hosted opponent."""
        if self._kept not in self._seekers:
            return self._seekers.values()
        kept = self._seekers[self._kept]
        rest = [kept._replace(free_slots=kept.free_slots - 1)] if kept.free_slots > 1 else []
        return [each for each in self._seekers.values() if each is not kept] + rest

    def _starts_games(self) -> bool:
        return self._is_open and not self._context.league.why_closed(self._timekeeper.now())

    def _list(self, player: Player, now: float) -> None:
        """Bring the player's place in the queue up to date."""
        client, free_slots = player.client, player.free_ranked_slots
        free_slots = max(0, free_slots - self.first_claim.slots_kept(player))
        is_on = self._is_pairing and self._starts_games()
        if is_on and client and client.ranked and client.max_games and not player.conduct.is_paused(now):
            self._present[player] = player.entrant
        else:
            self._present.pop(player, None)
        queue, other = self._queues(player)
        other.pop(player, None)
        if free_slots and player in self._present:
            listed = queue.get(player)
            since = listed.waiting_since if listed else now
            queue[player] = Seeker(player.entrant, free_slots, since, player.share, player.slots_held)
        else:
            queue.pop(player, None)

    def _queues(self, player: Player) -> tuple[dict[Player, Seeker], dict[Player, Seeker]]:
        """The queue that the player belongs in, and the other."""
        return (
            (self._hosted_seekers, self._seekers) if player.hosted else (self._seekers, self._hosted_seekers)
        )

    def start_ranked(self, pairing: Pairing) -> None:
        now = self._timekeeper.now()
        self.start(pairing, Origin.LADDER, self._context.league.terms, self._pairs.next_opening(*pairing))
        for player in map(self._players.behind, pairing):
            if player.kind is Kind.HUMAN and player.client:
                player.client.ranked = False
            WAIT_SECONDS.labels(self._context.league.name).observe(
                now - self._queues(player)[0].pop(player).waiting_since
            )
            self._list(player, now)

    def _queue_challenge(self, game: LiveGame, side: Side) -> None:
        self._players.behind(game.entrant(side)).challenges.append(Slot(game, side, is_challenged=True))
        game.expect(side, self._context.league.schedule.challenge_seconds)

    def _offer_challenge(self, player: Player) -> bool:
        client = player.client
        if not (player.challenges and player.free_slots and client and self._starts_games()):
            return False
        if player.hosted or player.free_slots <= self.first_claim.slots_kept(player):
            return False
        # A rival's challenges never hold more than half of a ranked bot's slots.
        held = sum(slot.is_challenged for slot in player.slots.values())
        if client.ranked and held >= max(1, client.max_games // 2):
            return False
        for slot in player.challenges:
            if self._has_room(player, slot.opponent.account):
                player.challenges.remove(slot)
                self._offer(player, slot)
                return True
        return False

    def _has_room(self, player: Player, account: Account) -> bool:
        """Whether the account is within its share, which its challenges and ranked games make up."""
        tied = self._pairs.ties[account]
        if player not in self._present or held_by(tied, player.slots_held) < player.share:
            return True
        others = (entrant for entrant in self._present.values() if entrant.account not in tied)
        now = self._timekeeper.now()
        return next_due(player.entrant, others, self._pairs, self._context.league.schedule, now) != now

    def _offer(self, player: Player, slot: Slot) -> None:
        player.was_last_challenged = slot.is_challenged
        slot.game.expect(slot.side, slot.game.referee.timing.take_seconds)
        player.hold(slot, player.client)

    def _next_due(self, player: Player, now: float) -> float:
        if player.conduct.is_paused(now):
            return player.conduct.paused_until or now
        return self.next_rematch(player, self._seekers if player in self._seekers else ())

    def _consider_those_due(self) -> None:
        """Consider them all together, so that the longest wait is still served first."""
        now = self._timekeeper.now()
        self.consider(*(player for player, due in self._due.items() if due <= now))
