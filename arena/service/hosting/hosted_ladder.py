"""Chooses the next ranked game or challenge that has a hosted side."""

import math
from collections.abc import Collection
from typing import NamedTuple

from arena.accounts.fields import is_the_servers
from arena.matchmaking import Pairing
from arena.model import SIDES, Account, Side
from arena.service.context import LeagueContext
from arena.service.hosting.fair_shares import TWICE
from arena.service.hosting.hosted_games import HostedGames
from arena.service.play.live_game import LiveGame
from arena.service.play.players import Player
from arena.service.play.scheduler import Scheduler


class DueGame(NamedTuple):
    game: Pairing | LiveGame
    """A ranked game to make, or a challenge to take up."""
    bots: int
    """Its hosted sides."""
    used: float
    """The most of the runners' time that any of those who want it has had, as `FairShares` gives it."""
    remote: Player | None = None
    """The side of a ranked game that is not hosted."""


class HostedLadder:
    """Whoever holds fewest slots goes first, and then whoever has had least of the runners' time."""

    def __init__(self, context: LeagueContext, scheduler: Scheduler, games: HostedGames) -> None:
        self.challenges: dict[LiveGame, Account] = {}
        """Each that waits for a slot, with its sender."""
        self._context = context
        self._scheduler = scheduler
        self._games = games
        self._idle_until: dict[Player, float] = {}
        """Those that had nobody to play, each with the date of its next rematch."""

    @property
    def changes_at(self) -> float:
        now = self._context.timekeeper.now()
        return min((at for at in self._idle_until.values() if at > now), default=math.inf)

    def waiting(self) -> list[Player]:
        """The hosted bots that hold no slot, and are not known to have played everyone enough."""
        now, hosted = self._context.timekeeper.now(), (each for each in self._in_order() if each.hosted)
        due = (each for each in hosted if self._idle_until.get(each, -math.inf) <= now)
        return [each for each in due if not self._games.held[each.account]]

    def look_again_at(self, players: Collection[Player]) -> None:
        for player in players:
            self._idle_until.pop(player, None)

    def add_challenge(self, game: LiveGame, side: Side) -> None:
        self.challenges[game] = game.entrant(side.other).account

    def next(self, bots: Collection[int]) -> DueGame | None:
        """The first in the queue of the games that have one of these numbers of hosted sides."""
        now = self._context.timekeeper.now()
        players = self._in_order()
        challenges = (each for each in self.challenges if 1 in bots and not each.referee.ending)
        challenge = min(challenges, key=lambda each: self._place(self.challenges[each]), default=None)
        for player in players:
            if challenge and self._place(self.challenges[challenge]) <= self._place(player.account):
                break
            if self._idle_until.get(player, -math.inf) > now:
                continue
            for others in self._opponents(player, players, bots):
                if pairing := self._scheduler.best_pairing(player, others):
                    opponent = next(each for each in others if each.entrant in pairing)
                    used = max(map(self._used, (player, opponent)))
                    remote = next((each for each in (player, opponent) if not each.hosted), None)
                    return DueGame(pairing, 1 if remote else 2, used, remote)
            if len(bots) > 1:
                self._idle_until[player] = self._scheduler.next_rematch(player, players)
        if challenge is None:
            return None
        held, used = self._place(self.challenges[challenge])
        return DueGame(challenge, 1, math.inf if held else used)

    def better_without_runner(self, due: DueGame) -> Pairing | None:
        """A game that would tell more about its remote side, against another that is free and not hosted."""
        if not (due.remote and isinstance(due.game, Pairing)):
            return None
        others = [each for each in self._scheduler.available() if each is not due.remote]
        hosted = [each for each in others if each.entrant in due.game]
        best = self._scheduler.best_pairing(due.remote, hosted + [each for each in others if not each.hosted])
        return best if best and set(best) != set(due.game) else None

    def _in_order(self) -> list[Player]:
        return sorted(self._scheduler.available(), key=lambda each: self._place(each.account))

    def _place(self, account: Account) -> tuple[int, float]:
        return self._games.place_in_queue(account)

    def _used(self, player: Player) -> float:
        return math.inf if self._holds_from_outside(player) else self._games.shares.used(player.account)

    def _holds_from_outside(self, player: Player) -> bool:
        """Nobody knows yet how long a person or a remote bot will keep the slot that it has."""
        account = player.account
        return not player.hosted and self._games.held[account] > 0 and not is_the_servers(account.name)

    def _opponents(self, player: Player, players: list[Player], bots: Collection[int]) -> list[list[Player]]:
        """The front half of the queue and then the back, so that a good opponent gains no slots."""
        own = bool(player.hosted)
        others = [each for each in players if each is not player and own + bool(each.hosted) in bots]
        last = [each for each in others if self._holds_from_outside(each)]
        others = [each for each in others if each not in last]
        half = (len(others) + 1) // 2
        # In a small pool the front half may be only the last opponent, and the two would never part.
        if others[half:] and self._is_close_behind(others[half], [player, *others[:half]]):
            half += 1
        return [others[:half], others[half:], last]

    def _is_close_behind(self, player: Player, front: list[Player]) -> bool:
        """Whether it has at most two slots more than they have, and has had at most twice the time."""
        held, used = self._place(player.account)
        places = [self._place(each.account) for each in front]
        most_held, most_used = max(each[0] for each in places), max(each[1] for each in places)
        return held <= most_held + len(SIDES) and used <= most_used + TWICE
