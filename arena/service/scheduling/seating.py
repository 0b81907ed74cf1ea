"""Gives a game's sides their slots and cores, and frees them when it is over for each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any

from arena.hosting.settings import Hosting
from arena.matchmaking import PairHistory
from arena.matchmaking.allocation import DueGame
from arena.matchmaking.capacity import Place
from arena.model import Account, Entrant, Kind, Origin, Side
from arena.referee import Opening, Terms, Verb
from arena.service.context import LeagueContext
from arena.service.hosting.hosted_games import HostedGames
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.play.players import Players, Slot
from arena.service.timekeeper import Alarm


def sender_of(challenge: LiveGame) -> Side:
    """The sender of a challenge is the first client to take it up."""
    takers = (each.side for each in challenge.referee.log if each.verb in (Verb.TAKE, Verb.ACCEPT))
    sides = (side for side in chain(takers, challenge.scheduled.sides) if side is not None)
    return next(side for side in sides if not challenge.scheduled.code[side])


@dataclass(eq=False)
class Seating:
    """Seats players in games. A hosted side is in no player's `slots`, out of any client's reach."""

    _context: LeagueContext
    _players: Players
    _games: LiveGames
    _hosted: HostedGames
    _pairs: PairHistory
    _seated: dict[LiveGame, set[Side]] = field(default_factory=dict)
    """The sides of each running game that have yet to leave it."""
    _offered: set[LiveGame] = field(default_factory=set)
    """The running games that have been given room. A challenge waits for it."""

    @property
    def free_games(self) -> float:
        """How many more games `max_programs` allows."""
        if (most := self._context.league.max_programs) is None:
            return math.inf
        return most - sum(game in self._offered or game.referee.started for game in self._seated)

    def deserted_by(self, account: Account) -> int:
        """How many of the account's games the referee is still playing to the end, for want of any player."""
        deserted = (game for game, sides in self._seated.items() if not sides)
        return sum(game.side_of(account) is not None for game in deserted)

    def start(
        self,
        due: DueGame[Any],
        places: Sequence[Place],
        opening: Opening,
        hosting: Hosting,
        seed: int | None = None,
    ) -> LiveGame:
        """Make the game, offer it to its clients, and run its hosted bots."""
        assert due.origin is not None
        game = self._games.open(due.lineup, due.origin, due.terms, opening, seed, due.absent)
        self._follow(game)
        for side in game.scheduled.sides:
            if not (game.scheduled.code[side] or side in due.absent):
                self.offer(Slot(game, side))
        if places:
            self.host(game, places, hosting)
        return game

    def open_challenge(
        self, lineup: Sequence[Entrant], terms: Terms, opening: Opening, sender: Side
    ) -> LiveGame:
        """Make the game, to be offered to the challenged sides when they all have room."""
        game = self._games.open(lineup, Origin.CHALLENGE, terms, opening)
        self._follow(game)
        for side in game.scheduled.sides:
            if side is not sender:
                self._queue(Slot(game, side, sender))
        return game

    def offer(self, slot: Slot) -> None:
        player = self._players.behind(slot.game.entrant(slot.side))
        player.was_last_challenged = slot.is_challenged
        self._offered.add(slot.game)
        slot.game.expect(slot.side, slot.game.referee.timing.take_seconds)
        player.hold(slot, player.client)
        self._players.mark(player)

    def host(
        self, game: LiveGame, places: Sequence[Place], hosting: Hosting, sender: Side | None = None
    ) -> None:
        self._offered.add(game)
        for side in self._hosted.add(game, places, hosting, sender).sides:
            player = self._players.behind(game.entrant(side))
            player.was_last_challenged = game.scheduled.origin is Origin.CHALLENGE
            player.hosted_games[game.number] = game.scheduled.origin
            self._players.mark(player)

    def resume(self, game: LiveGame) -> None:
        """Seat the players of a game that was running when the server stopped."""
        self._follow(game)
        timing = game.referee.timing
        sender = sender_of(game) if game.scheduled.origin is Origin.CHALLENGE else None
        takers = {each.side: each.verb for each in game.referee.log if each.verb in (Verb.TAKE, Verb.ACCEPT)}
        for side in sorted(self._seated[game]):
            slot = Slot(game, side, None if side is sender else sender)
            if slot.is_challenged and side not in takers:
                self._queue(slot)
            elif game.scheduled.code[side]:
                game.when_stored(game.interrupt)  # Its process is gone.
            else:
                player = self._players.behind(game.entrant(side))
                player.hold(slot, player.poller if takers.get(side) is Verb.ACCEPT else None)
                game.expect(side, timing.ready_seconds if side in takers else timing.take_seconds)

    def vacate(self, game: LiveGame) -> None:
        """Free the slots of a game that has ended."""
        assert game.referee.ending is not None
        if game.scheduled.origin.is_rated:
            self._pairs.end(game.scheduled, counts=game.referee.ending.is_result)
        self._hosted.remove(game)
        self._offered.discard(game)
        for side in sorted(self._seated.pop(game)):
            self._leave(game, side)
        # Those who left earlier may have this game to play again, if it has no result.
        self._players.mark(*map(self._players.behind, game.scheduled.entrants))

    def _follow(self, game: LiveGame) -> None:
        if game.scheduled.origin.is_rated:
            self._pairs.begin(game.scheduled)
        self._seated[game] = {*game.scheduled.sides} - game.referee.out.keys()
        game.watchers.append(partial(self._free_sides_out, game.number))

    def _free_sides_out(self, number: int) -> None:
        """It takes a number, or a finished game would be a cycle, and stay until a full collection."""
        if (game := self._games.running.get(number)) and game.referee.out and not game.referee.ending:
            for side in sorted(self._seated[game] & game.referee.out.keys()):
                self._seated[game].remove(side)
                self._hosted.release(game, side)
                self._leave(game, side)

    def _queue(self, slot: Slot) -> None:
        player = self._players.behind(slot.game.entrant(slot.side))
        player.challenges.append(slot)
        slot.game.expect(slot.side, self._context.league.schedule.challenge_seconds)
        self._players.mark(player)

    def _leave(self, game: LiveGame, side: Side) -> None:
        """Judge a side for which the game is over, and free its slot."""
        ending, number, origin = game.referee.ending, game.number, game.scheduled.origin
        player, is_void = self._players.behind(game.entrant(side)), bool(ending and not ending.is_result)
        self._players.note_stall(game, side)
        if origin.is_rated:
            self._players.judge_conduct(game, side)
        self._players.mark(player)
        player.hosted_games.pop(number, None)
        # A challenge that kept a slot and never began has had its turn.
        player.was_last_challenged |= any(slot.was_kept for slot in player.challenges if slot.game is game)
        player.challenges[:] = [slot for slot in player.challenges if slot.game is not game]
        if (slot := player.slots.get(number)) is None:
            return
        if player.kind is Kind.BOT and slot.client is player.poller and not is_void:
            # Its process is busy with the game until it says otherwise.
            alarm = Alarm(self._context.timekeeper, partial(self._players.release, player, number))
            alarm.set_after(self._context.league.schedule.finish_seconds)
            return
        del player.slots[number]
        was_let_down = origin is Origin.LADDER and is_void and side not in game.referee.at_fault
        if player.kind is Kind.HUMAN and was_let_down and slot.client:
            slot.client.ranked = True
