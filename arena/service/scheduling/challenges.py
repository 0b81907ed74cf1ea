"""Challenges: unrated games against an opponent whom the sender names."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from arena.matchmaking.allocation import DueGame
from arena.matchmaking.capacity import Capacity, Place, share_of
from arena.model import MAX_SLOTS, SIDES, Kind, Origin, Refusal, Side, Suspended
from arena.service.context import LeagueContext
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.play.players import Client, Player, Players, Slot
from arena.service.scheduling.ladder import Ladder
from arena.service.scheduling.seating import Seating

MAX_OPEN_CHALLENGES = 8


@dataclass(eq=False)
class ChallengeQueue:
    """The source of the challenges that wait for their opponents to have room.

    Challenges and ranked games take turns, so that neither can shut the other out. So a league has one queue
    before the ladder, for the players whose turn it is, and one after it, for the room that is left.
    """

    origin = Origin.CHALLENGE

    _context: LeagueContext
    _seating: Seating
    _ladder: Ladder
    is_first: bool
    _challenged: dict[Player, None] = field(default_factory=dict)

    def follow(self, players: Collection[Player]) -> None:
        challenged = (*self._challenged, *players)
        self._challenged = dict.fromkeys(player for player in challenged if player.challenges)

    def due_games(self, capacity: Capacity) -> Iterator[DueGame[tuple[Player, Slot]]]:
        for player in self._challenged if self._context.starts_games else ():
            for slot in list(player.challenges):
                lineup, terms = slot.game.scheduled.entrants, slot.game.terms
                if self._may_offer(player, slot) and capacity.free_slots(lineup[slot.side], self.origin):
                    yield DueGame(lineup, self.origin, terms, (player, slot), seated=[slot.opponent])

    def start(self, due: DueGame[tuple[Player, Slot]], places: Sequence[Place]) -> None:
        player, slot = due.subject
        player.challenges.remove(slot)
        if places:
            self._seating.host(slot.game, places, self._context.league.hosting)
        else:
            self._seating.offer(slot)

    def _may_offer(self, player: Player, slot: Slot) -> bool:
        client, sender = player.client, slot.opponent.account
        if not client or slot.game.referee.ending or (self.is_first and player.was_last_challenged):
            return False
        if slot.game.scheduled.code[slot.side]:
            return not self.is_first or self._ladder.is_within_share(player, sender)
        held = sum(each.is_challenged for each in player.slots.values())
        is_full = player.hosted or (client.ranked and held >= share_of(client.max_games))
        return not is_full and self._ladder.is_within_share(player, sender)


@dataclass(eq=False)
class Challenges:
    """Sends and withdraws challenges."""

    _context: LeagueContext
    _players: Players
    _games: LiveGames
    _seating: Seating
    _capacity: Capacity

    def send(
        self, sender: Player, client: Client, named: Sequence[tuple[str, Kind | None]], side: Side | None
    ) -> LiveGame:
        if len(named) != 1:
            raise _refused("Name one opponent.")
        [(opponent_name, kind)] = named
        if self._context.is_paused:
            raise _refused("An admin has paused this league.")
        if why := self._context.league.why_closed(self._context.timekeeper.now()):
            raise _refused(why)
        if sender.is_suspended:
            raise Suspended
        opponent = self._players.present(opponent_name, kind)
        if opponent is None:
            raise _refused(f"{opponent_name[:40]!r} is not connected to this league.")
        if opponent.account == sender.account:
            raise _refused("An account cannot challenge itself.")
        is_at_a_page = sender.kind is Kind.HUMAN and client.connection
        if is_at_a_page and (game := self._same_game(sender, client, opponent, side)):
            return game
        if self._players.limited_by(sender.account):
            raise _refused("You keep losing on time, so you get one game at a time.")
        kept = self._capacity.kept_slots[sender.account, sender.kind]
        if kept and sender.free_slots <= kept and client is sender.client:
            raise _refused("A tournament is waiting for your next free slot.")
        if len(sender.slots) >= MAX_SLOTS:
            raise _refused(f"You are playing {MAX_SLOTS} games already.")
        sent = [slot for slot in sender.slots.values() if slot.is_sent]
        if sum(not slot.game.referee.taken[slot.side.other] for slot in sent) >= MAX_OPEN_CHALLENGES:
            raise _refused(f"{MAX_OPEN_CHALLENGES} of your challenges are still unanswered.")
        side = random.choice(SIDES) if side is None else side
        seated = {side: sender.entrant, side.other: opponent.entrant}
        lineup, terms = [seated[each] for each in SIDES], self._context.league.terms
        game = self._games.open(lineup, Origin.CHALLENGE, terms, random.randrange(2**32))
        game.take(side, polls=client.connection is None)
        sender.hold(Slot(game, side), client)
        self._players.mark(sender)
        self._seating.queue_challenge(game, side.other)
        return game

    def offer_again(self, game: LiveGame) -> None:
        """Offer a challenge that was interrupted to its sender, with the same sides and opening."""
        if self._context.is_paused or self._context.league.why_closed(self._context.timekeeper.now()):
            return
        again = self._games.open(game.scheduled.entrants, Origin.CHALLENGE, game.terms, game.referee.opening)
        for side in SIDES:
            if again.scheduled.code[side]:
                self._seating.queue_challenge(again, side)
            else:
                self._seating.offer(Slot(again, side))

    def withdraw(self, game: LiveGame, side: Side) -> None:
        """Call off a challenge, or any game of a person's. Once it has begun this does nothing."""
        if game.scheduled.origin is Origin.CHALLENGE:
            game.call_off()
        elif side not in game.referee.people:
            raise _refused("Only a challenge can be withdrawn.")
        elif not game.referee.started:
            game.resign(side)

    def _same_game(
        self, person: Player, client: Client, opponent: Player, side: Side | None
    ) -> LiveGame | None:
        """The game that a person's challenge asks for, if it is there already. Otherwise room is made for it.

        A page shows one game, and a second would be lost unseen.
        """
        slots = [slot for slot in person.slots.values() if slot.client is not person.poller]
        slots = [slot for slot in (*slots, *person.challenges) if not slot.game.referee.ending]
        games = [slot for slot in slots if not slot.is_open_challenge]
        is_full = len(games) >= max(1, client.max_games)
        for slot in games if is_full else slots:
            is_asked_for = slot.opponent[:2] == opponent.entrant[:2] and side in (None, slot.side)
            is_own_challenge = slot.client is client and not slot.game.scheduled.origin.has_stakes
            if is_asked_for and is_full and is_own_challenge:
                return slot.game
            if is_asked_for and slot.is_open_challenge:
                # Each has challenged the other.
                if slot in person.challenges:
                    person.challenges.remove(slot)
                slot.game.take(slot.side)
                person.hold(slot, client)
                self._players.mark(person)
                return slot.game
        if is_full:
            raise _refused("You are in a game already. Finish it first.")
        for slot in slots:
            if slot.is_open_challenge and slot.client:
                slot.game.resign(slot.side)
        return None


def _refused(why: str) -> Refusal:
    return Refusal("challenge_refused", why)
