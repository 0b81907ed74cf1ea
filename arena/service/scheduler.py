"""Fills slots with ranked games and challenges, and frees them again."""

import math
import random
from collections.abc import Callable
from functools import partial

from arena.accounts.suspended import Suspended
from arena.league import League
from arena.matchmaking import NO_ESTIMATES, PairHistory, Pairing, Seeker, next_due, pair
from arena.metrics import WAIT_SECONDS
from arena.model import MAX_SLOTS, SIDES, Kind, Refusal, Side
from arena.referee import Verb
from arena.service.players import Client, Player, Roster, Slot
from arena.service.table import Table
from arena.service.tables import Tables
from arena.service.timekeeper import Alarm, Timekeeper

MAX_OPEN_CHALLENGES = 8


class Scheduler:
    """After each call no allowed pairing is left unmade, so the next need only look at who changed."""

    def __init__(
        self,
        league: League,
        roster: Roster,
        tables: Tables,
        pairs: PairHistory,
        timekeeper: Timekeeper,
        on_change: Callable[[], None],
    ) -> None:
        self.estimates = NO_ESTIMATES
        self.is_paused = False
        self._is_pairing = False
        self._is_open = False
        self._league = league
        self._roster = roster
        self._tables = tables
        self._pairs = pairs
        self._timekeeper = timekeeper
        self._on_change = on_change
        self._seekers: dict[Player, Seeker] = {}
        self._alarms: dict[Player, Alarm] = {}

    def set_pairing(self, *, is_on: bool) -> None:
        """Ranked games start only while this is on. It is off until the pairs' history has been read."""
        self._is_pairing = is_on
        self.consider(*(player for player in self._roster if player.client))

    def set_paused(self, *, is_paused: bool) -> None:
        """By the organiser. No game is offered until it is known that the league is not paused."""
        self.is_paused, self._is_open = is_paused, not is_paused
        self.consider(*(player for player in self._roster if player.client))

    def consider(self, *players: Player) -> None:
        """Start whatever games a change to these players has made possible."""
        now = self._timekeeper.now()
        for player in players:
            # Challenges and ranked games take turns, so that neither can shut the other out.
            if not player.was_last_challenged:
                self._offer_challenge(player)
            self._list(player, now)
        changed = dict.fromkeys(player.entrant for player in players)
        for pairing in pair(
            self._seekers.values(), self._pairs, self._league.schedule, now, changed, self.estimates
        ):
            self._start(pairing, now)
        for player in players:
            while self._offer_challenge(player):
                self._list(player, now)
            self._set_alarm(player, now)
        self._on_change()

    def challenge(
        self, sender: Player, client: Client, opponent_name: str, side: Side, kind: Kind | None = None
    ) -> Table:
        """An unranked game. The sender has taken it up; the opponent gets it at its next free slot."""
        if self.is_paused:
            raise Refusal("challenge_refused", "The organiser has paused this league.")
        if sender.is_suspended:
            raise Suspended
        opponent = self._roster.present(opponent_name, kind)
        if opponent is None:
            raise Refusal("challenge_refused", f"{opponent_name[:40]!r} is not connected to this league.")
        if opponent.account == sender.account:
            raise Refusal("challenge_refused", "An account cannot challenge itself.")
        if len(sender.slots) >= MAX_SLOTS:
            raise Refusal("challenge_refused", f"You are playing {MAX_SLOTS} games already.")
        waiting = [slot for slot in sender.slots.values() if not slot.table.referee.taken[slot.side.other]]
        if sum(not slot.table.match.ranked for slot in waiting) >= MAX_OPEN_CHALLENGES:
            raise Refusal(
                "challenge_refused", f"{MAX_OPEN_CHALLENGES} of your challenges are still unanswered."
            )
        seated = {side: sender.entrant, side.other: opponent.entrant}
        opening = random.randrange(2**32)
        table = self._tables.open(seated[Side.FIRST], seated[Side.SECOND], ranked=False, opening=opening)
        table.take(side, polls=client.connection is None)
        sender.hold(Slot(table, side), client)
        self._queue_challenge(table, side.other)
        self.consider(sender, opponent)
        return table

    def resume(self, table: Table) -> None:
        """Seat the players of a game that was running when the server stopped."""
        if table.match.ranked:
            self._pairs.begin(table.match)
        timing = table.referee.timing
        takers = {
            event.side: event.verb for event in table.referee.log if event.verb in (Verb.TAKE, Verb.ACCEPT)
        }
        for side in SIDES:
            player = self._roster.behind(table.entrant(side))
            if side in takers or table.match.ranked:
                # The sender of a challenge is the first to take it up.
                is_challenged = not table.match.ranked and side is not next(iter(takers))
                player.hold(
                    Slot(table, side, is_challenged),
                    player.poller if takers.get(side) is Verb.ACCEPT else None,
                )
                table.expect(side, timing.ready_seconds if side in takers else timing.take_seconds)
            else:
                self._queue_challenge(table, side)

    def vacate(self, table: Table) -> None:
        """Free the slots of a game that has ended."""
        ending, number = table.referee.ending, table.match.number
        assert ending is not None
        players = [self._roster.behind(entrant) for entrant in table.match.entrants]
        for side, player in zip(SIDES, players, strict=True):
            player.challenges[:] = [slot for slot in player.challenges if slot.table is not table]
            if (slot := player.slots.get(number)) is None:
                continue
            if player.kind is Kind.BOT and slot.client is player.poller and ending.is_result:
                # Its process is busy with the game until it says otherwise.
                alarm = Alarm(self._timekeeper, partial(self.release, player, number))
                alarm.set(self._timekeeper.now() + self._league.schedule.finish_seconds)
                continue
            del player.slots[number]
            was_let_down = table.match.ranked and not ending.is_result and side not in table.referee.at_fault
            if player.kind is Kind.HUMAN and was_let_down and slot.client:
                slot.client.ranked = True
        self.consider(*players)

    def release(self, player: Player, number: int) -> None:
        if player.slots.pop(number, None):
            self.consider(player)

    def _list(self, player: Player, now: float) -> None:
        """Bring the player's place in the queue up to date."""
        free_slots = player.free_ranked_slots
        is_on = self._is_pairing and self._is_open
        if is_on and player.is_ranked and free_slots and not player.conduct.is_paused(now):
            listed = self._seekers.get(player)
            self._seekers[player] = Seeker(
                player.entrant, free_slots, listed.waiting_since if listed else now
            )
        else:
            self._seekers.pop(player, None)

    def _start(self, pairing: Pairing, now: float) -> None:
        table = self._tables.open(*pairing, ranked=True, opening=self._pairs.next_opening(*pairing))
        self._pairs.begin(table.match)
        for side in SIDES:
            player = self._roster.behind(table.entrant(side))
            self._offer(player, Slot(table, side))
            if player.kind is Kind.HUMAN and player.client:
                player.client.ranked = False
            WAIT_SECONDS.labels(self._league.name).observe(now - self._seekers.pop(player).waiting_since)
            self._list(player, now)

    def _queue_challenge(self, table: Table, side: Side) -> None:
        self._roster.behind(table.entrant(side)).challenges.append(Slot(table, side, is_challenged=True))
        table.expect(side, self._league.schedule.challenge_seconds)

    def _offer_challenge(self, player: Player) -> bool:
        client = player.client
        if not (self._is_open and player.challenges and player.free_slots and client):
            return False
        # A rival's challenges never hold more than half of a ranked bot's slots.
        held = sum(slot.is_challenged for slot in player.slots.values())
        if client.ranked and held >= max(1, client.max_games // 2):
            return False
        self._offer(player, player.challenges.pop(0))
        return True

    def _offer(self, player: Player, slot: Slot) -> None:
        player.was_last_challenged = slot.is_challenged
        slot.table.expect(slot.side, self._league.timing.take_seconds)
        player.hold(slot, player.client)

    def _set_alarm(self, player: Player, now: float) -> None:
        due = None
        if player.conduct.is_paused(now):
            due = player.conduct.paused_until
        elif player in self._seekers:
            others = (seeker.entrant for seeker in self._seekers.values())
            due = next_due(player.entrant, others, self._pairs, self._league.schedule, now)
        if player not in self._alarms:
            self._alarms[player] = Alarm(self._timekeeper, partial(self.consider, player))
        self._alarms[player].set(math.inf if due is None else due)
