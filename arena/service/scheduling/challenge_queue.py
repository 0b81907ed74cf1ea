"""The source of the challenges that wait for their opponents to have room."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from arena.matchmaking.allocation import DueGame
from arena.matchmaking.capacity import Capacity, Place, share_of
from arena.model import Origin
from arena.service.context import LeagueContext
from arena.service.play.live_game import LiveGame
from arena.service.play.players import Player, Players, Slot
from arena.service.scheduling.ladder import Ladder
from arena.service.scheduling.seating import Seating


def _is_coming(player: Player) -> bool:
    """Whether a game with stakes keeps it busy. Nobody waits for a player who may simply stay away."""
    return player.takes_games and any(each.game.scheduled.origin.has_stakes for each in player.slots.values())


@dataclass(eq=False)
class ChallengeQueue:
    """Offers each challenge to all its opponents at once, so that no two challenges wait for each other.

    Challenges and ranked games take turns, so that neither can shut the other out. So a league has one queue
    before the ladder, for the players whose turn it is, and one after it, for the room that is left.
    """

    origin = Origin.CHALLENGE

    _context: LeagueContext
    _players: Players
    _seating: Seating
    _ladder: Ladder
    is_first: bool
    _challenged: dict[Player, None] = field(default_factory=dict)

    def follow(self, players: Collection[Player]) -> None:
        challenged = (*self._challenged, *players)
        self._challenged = dict.fromkeys(player for player in challenged if player.challenges)

    def due_games(self, capacity: Capacity) -> Iterator[DueGame[list[Slot]]]:
        waiting: dict[LiveGame, list[Slot]] = {}
        for player in self._challenged if self._context.starts_games else ():
            for slot in player.challenges:
                waiting.setdefault(slot.game, []).append(slot)
        for game, slots in sorted(waiting.items(), key=lambda each: each[0].number):
            if game.referee.ending or not all(map(self._may_offer, slots)):
                continue
            lineup = game.scheduled.entrants
            free = [slot for slot in slots if capacity.free_slots(lineup[slot.side], self.origin)]
            busy = [self._player_of(slot) for slot in slots if slot not in free]
            if not busy or (free and self.is_first and all(map(_is_coming, busy))):
                for slot in free if busy else ():
                    slot.was_kept = True
                seated = {*lineup} - {lineup[slot.side] for slot in slots}
                yield DueGame(lineup, self.origin, game.terms, slots, seated)
            elif not self.is_first:
                for slot in free:
                    # The ladder has had its turn, and had no game for this player.
                    self._player_of(slot).was_last_challenged = False

    def start(self, due: DueGame[list[Slot]], places: Sequence[Place]) -> None:
        for slot in due.subject:
            self._player_of(slot).challenges.remove(slot)
            if not slot.game.scheduled.code[slot.side]:
                self._seating.offer(slot)
        if places:
            self._seating.host(slot.game, places, self._context.league.hosting, slot.challenger)

    def _player_of(self, slot: Slot) -> Player:
        return self._players.behind(slot.game.entrant(slot.side))

    def _may_offer(self, slot: Slot) -> bool:
        assert slot.challenger is not None
        player, sender = self._player_of(slot), slot.game.entrant(slot.challenger).account
        if not (client := player.client) or (self.is_first and player.was_last_challenged):
            return False
        if slot.game.scheduled.code[slot.side]:
            return not self.is_first or self._ladder.is_within_share(player, sender)
        held = sum(each.is_challenged for each in player.slots.values())
        is_full = player.hosted or (client.ranked and held >= share_of(client.max_games))
        return not is_full and self._ladder.is_within_share(player, sender)
