"""Sends challenges: unrated games against an opponent whom the sender names."""

import random

from arena.league import Terms
from arena.matchmaking import Pairing
from arena.model import MAX_SLOTS, SIDES, Kind, Origin, Refusal, Side, Suspended
from arena.service.context import LeagueContext
from arena.service.play.live_game import LiveGame
from arena.service.play.players import Client, Player, Players
from arena.service.play.scheduler import Scheduler

MAX_OPEN_CHALLENGES = 8


class Challenges:
    def __init__(self, context: LeagueContext, players: Players, scheduler: Scheduler) -> None:
        self._context = context
        self._players = players
        self._scheduler = scheduler

    def send(
        self, sender: Player, client: Client, opponent_name: str, side: Side | None, kind: Kind | None = None
    ) -> LiveGame:
        if self._scheduler.is_paused:
            raise Refusal("challenge_refused", "An admin has paused this league.")
        if why := self._context.league.why_closed(self._context.timekeeper.now()):
            raise Refusal("challenge_refused", why)
        if sender.is_suspended:
            raise Suspended
        opponent = self._players.present(opponent_name, kind)
        if opponent is None:
            raise Refusal("challenge_refused", f"{opponent_name[:40]!r} is not connected to this league.")
        if opponent.account == sender.account:
            raise Refusal("challenge_refused", "An account cannot challenge itself.")
        is_at_a_page = sender.kind is Kind.HUMAN and client.connection
        if is_at_a_page and (game := self._same_game(sender, client, opponent, side)):
            return game
        kept = self._scheduler.first_claim.slots_kept(sender)
        if kept and sender.free_slots <= kept and client is sender.client:
            raise Refusal("challenge_refused", "A tournament is waiting for your next free slot.")
        if len(sender.slots) >= MAX_SLOTS:
            raise Refusal("challenge_refused", f"You are playing {MAX_SLOTS} games already.")
        sent = [slot for slot in sender.slots.values() if slot.is_sent]
        if sum(not slot.game.referee.taken[slot.side.other] for slot in sent) >= MAX_OPEN_CHALLENGES:
            raise Refusal(
                "challenge_refused", f"{MAX_OPEN_CHALLENGES} of your challenges are still unanswered."
            )
        side = random.choice(SIDES) if side is None else side
        seated = {side: sender.entrant, side.other: opponent.entrant}
        pairing, opening = Pairing(seated[Side.FIRST], seated[Side.SECOND]), random.randrange(2**32)
        game = self._scheduler.start(
            pairing, Origin.CHALLENGE, self._context.league.terms, opening, (side, client)
        )
        self._scheduler.consider(sender, opponent)
        return game

    def offer_again(self, game: LiveGame) -> None:
        """Offer a challenge that was interrupted to its sender, with the same sides and opening."""
        if self._scheduler.is_paused or self._context.league.why_closed(self._context.timekeeper.now()):
            return
        pairing, terms = Pairing(*game.scheduled.entrants), Terms(game.referee.game, game.referee.timing)
        self._scheduler.start(pairing, Origin.CHALLENGE, terms, game.referee.opening)

    def withdraw(self, game: LiveGame, side: Side) -> None:
        """Call off a challenge, or any game of a person's. Once it has begun this does nothing."""
        if game.scheduled.origin is Origin.CHALLENGE:
            game.call_off()
        elif side not in game.referee.people:
            raise Refusal("challenge_refused", "Only a challenge can be withdrawn.")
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
            if (
                is_asked_for
                and is_full
                and not slot.game.scheduled.origin.has_stakes
                and slot.client is client
            ):
                return slot.game
            if is_asked_for and slot.is_open_challenge:
                # Each has challenged the other.
                if slot in person.challenges:
                    person.challenges.remove(slot)
                slot.game.take(slot.side)
                person.hold(slot, client)
                self._scheduler.consider(person)
                return slot.game
        if is_full:
            raise Refusal("challenge_refused", "You are in a game already. Finish it first.")
        for slot in slots:
            if slot.is_open_challenge and slot.client:
                slot.game.resign(slot.side)
        return None
