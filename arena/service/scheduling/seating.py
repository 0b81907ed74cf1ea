"""Gives a game's sides their slots and cores, and frees them when it ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from arena.hosting.settings import Hosting
from arena.matchmaking import PairHistory
from arena.matchmaking.allocation import DueGame
from arena.matchmaking.capacity import Place
from arena.model import SIDES, Kind, Origin, Side
from arena.referee import Opening, Verb
from arena.service.context import LeagueContext
from arena.service.hosting.hosted_games import HostedGames
from arena.service.play.live_game import LiveGame
from arena.service.play.live_games import LiveGames
from arena.service.play.players import Player, Players, Slot
from arena.service.timekeeper import Alarm


@dataclass(eq=False)
class Seating:
    """Seats players in games. A hosted side is in no player's `slots`, out of any client's reach."""

    _context: LeagueContext
    _players: Players
    _games: LiveGames
    _hosted: HostedGames
    _pairs: PairHistory

    def start(
        self, due: DueGame[Any], places: Sequence[Place], opening: Opening, hosting: Hosting
    ) -> LiveGame:
        """Make the game, offer it to its clients, and run its hosted bots."""
        assert due.origin is not None
        game = self._games.open(due.lineup, due.origin, due.terms, opening)
        self._count_pair(game)
        for side in SIDES:
            if not game.scheduled.code[side]:
                self.offer(Slot(game, side))
        if places:
            self.host(game, places, hosting)
        return game

    def offer(self, slot: Slot) -> None:
        player = self._players.behind(slot.game.entrant(slot.side))
        player.was_last_challenged = slot.is_challenged
        slot.game.expect(slot.side, slot.game.referee.timing.take_seconds)
        player.hold(slot, player.client)
        self._players.mark(player)

    def host(self, game: LiveGame, places: Sequence[Place], hosting: Hosting) -> None:
        for side in self._hosted.add(game, places, hosting).sides:
            player = self._players.behind(game.entrant(side))
            player.was_last_challenged = game.scheduled.origin is Origin.CHALLENGE
            player.hosted_games[game.number] = game.scheduled.origin
            self._players.mark(player)

    def queue_challenge(self, game: LiveGame, side: Side) -> None:
        """Have the challenged side offered the game when it next has room."""
        player = self._players.behind(game.entrant(side))
        player.challenges.append(Slot(game, side, is_challenged=True))
        game.expect(side, self._context.league.schedule.challenge_seconds)
        self._players.mark(player)

    def resume(self, game: LiveGame) -> None:
        """Seat the players of a game that was running when the server stopped."""
        self._count_pair(game)
        timing, is_challenge = game.referee.timing, game.scheduled.origin is Origin.CHALLENGE
        takers = {each.side: each.verb for each in game.referee.log if each.verb in (Verb.TAKE, Verb.ACCEPT)}
        for side, player in zip(SIDES, self._players_of(game), strict=True):
            if is_challenge and side not in takers:
                self.queue_challenge(game, side)
            elif game.scheduled.code[side]:
                game.when_stored(game.interrupt)  # Its process is gone.
            else:
                # The sender of a challenge is the first to take it up.
                slot = Slot(game, side, is_challenged=is_challenge and side is not next(iter(takers)))
                player.hold(slot, player.poller if takers.get(side) is Verb.ACCEPT else None)
                game.expect(side, timing.ready_seconds if side in takers else timing.take_seconds)

    def vacate(self, game: LiveGame) -> None:
        """Free the slots of a game that has ended."""
        ending, number, origin = game.referee.ending, game.number, game.scheduled.origin
        assert ending is not None
        if origin.is_rated:
            self._pairs.end(game.scheduled, counts=ending.is_result)
        self._hosted.remove(game)
        for side, player in zip(SIDES, self._players_of(game), strict=True):
            self._players.mark(player)
            player.hosted_games.pop(number, None)
            player.challenges[:] = [slot for slot in player.challenges if slot.game is not game]
            if (slot := player.slots.get(number)) is None:
                continue
            if player.kind is Kind.BOT and slot.client is player.poller and ending.is_result:
                # Its process is busy with the game until it says otherwise.
                alarm = Alarm(self._context.timekeeper, partial(self._players.release, player, number))
                alarm.set_after(self._context.league.schedule.finish_seconds)
                continue
            del player.slots[number]
            was_let_down = (
                origin is Origin.LADDER and not ending.is_result and side not in game.referee.at_fault
            )
            if player.kind is Kind.HUMAN and was_let_down and slot.client:
                slot.client.ranked = True

    def _count_pair(self, game: LiveGame) -> None:
        if game.scheduled.origin.is_rated:
            self._pairs.begin(game.scheduled)

    def _players_of(self, game: LiveGame) -> list[Player]:
        return [self._players.behind(entrant) for entrant in game.scheduled.entrants]
