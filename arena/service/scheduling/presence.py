"""Follows the clients that arrive, leave, and change their mode or version."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

import trio

from arena.model import MAX_SLOTS, Account, Kind, Refusal, VersionLocked
from arena.service.context import LeagueContext
from arena.service.hosting.remote_bots import RemoteBotPolicy
from arena.service.play.players import Client, Player, Players, Rejection, Slot, VersionLocks
from arena.service.timekeeper import Alarm, Flag


@dataclass(slots=True)
class _Polling:
    absent: Alarm
    silent: Alarm
    slots_are_fresh: bool = False
    """Declared since the last poll, and so by the client that is speaking now."""


@dataclass(eq=False)
class Presence:
    """Records which clients speak for each player, and in which mode."""

    _context: LeagueContext
    _players: Players
    _locks: VersionLocks
    _remote: RemoteBotPolicy
    _has_changed: Flag
    _polling: dict[Player, _Polling] = field(default_factory=dict)

    async def until_stored(self) -> None:
        """Wait until what has changed is on disk, as it must be before a client is told of it."""
        await self._context.journal.flushed()

    async def until_locks_known(self) -> None:
        """Wait for this before starting a new version."""
        await self._locks.loaded.wait()

    def note_rejection(self, player: Player, request: str, refusal: Refusal) -> None:
        player.last_rejection = Rejection(self._context.timekeeper.now(), request, str(refusal))

    def admit(self, player: Player) -> None:
        """Call it before a client gets new games, which must never be played as a submission's version."""
        self._remote.check(player)
        if self._remote.was_hosted(player):
            self._check_not_locked(player)
            player.version += 1
            self._changed(player)

    def dismiss_if_refused(self, account: Account) -> None:
        """Let the clients of a bot that is now hosted, or must be, finish their games and get no more."""
        player = self._players.player(account, Kind.BOT)
        taking = [socket for socket in player.sockets if socket.max_games]
        if (taking or player.is_polling) and self._remote.why_refused(player):
            player.is_polling = player.poller.ranked = False
            for socket in taking:
                socket.dismiss()
            self._changed(player)

    # Clients on a socket

    def announce(self, player: Player, client: Client, *, new_version: bool, note: str | None = None) -> None:
        """Begin to connect a client, with what must be on disk before it is welcomed."""
        is_anew = client.since is None
        if new_version and is_anew:
            self._remote.check(player, new_version=True)
            self._check_not_locked(player)
        elif player.slots and not is_anew and self._remote.why_refused(player):
            # It comes back only to finish the games of an earlier version.
            client.ranked, client.max_games = False, 0
        else:
            self.admit(player)
        # Later than every earlier client's, even if the system's clock has been set back.
        latest = max(self._context.timekeeper.now(), math.nextafter(player.latest_since, math.inf))
        client.since = latest if client.since is None else min(client.since, latest)
        self._put_in_charge(player, client)
        if new_version and is_anew and player.kind is Kind.BOT:
            player.version += 1
            # A client that still polls is running the old version.
            player.poller.ranked = False
        if client.ranked:
            self._enter_ranked(player, is_anew=is_anew)
        if note is not None and is_anew and player.kind is Kind.BOT:
            self._players.note_version(player, note)
        self._changed(player)

    def connect(self, player: Player, client: Client, claimed: Collection[int]) -> None:
        """Give a client the games that it claims, those that nobody plays, and any open offers."""
        player.sockets.append(client)
        self._put_in_charge(player, client)
        for number, slot in list(player.slots.items()):
            is_open = slot.client is None or not slot.game.referee.taken[slot.side]
            if number in claimed or (is_open and client.max_games):
                player.hold(slot, client)
            if slot.client is client and slot.game.referee.is_over_for(slot.side) and slot.game.stored:
                del player.slots[number]
        self._changed(player)

    def set_mode(self, player: Player, client: Client, *, ranked: bool, max_games: int) -> None:
        if ranked or max_games:
            self.admit(player)
        client.ranked, client.max_games = ranked, max_games
        if ranked:
            self._enter_ranked(player, is_anew=False)
        self._changed(player)

    def disconnect(self, player: Player, client: Client) -> None:
        player.sockets.remove(client)
        heir = next((socket for socket in player.sockets if socket.max_games), None)
        for slot in list(player.slots.values()):
            if slot.client is client:
                slot.client = None
                player.hold(slot, heir)
        self._changed(player)

    def _put_in_charge(self, player: Player, client: Client) -> None:
        """Only the latest client to start gets new games, however late an earlier one reconnects."""
        if not client.max_games:
            return
        assert client.since is not None
        player.latest_since = max(player.latest_since, client.since)
        is_latest = client.since == player.latest_since
        for other in player.sockets:
            is_older = other is not client if is_latest else other is client
            if other.max_games and is_older:
                other.dismiss()

    # Clients that poll

    async def poll(self, player: Player) -> list[Slot]:
        """Keeps the player present, and returns the games that it has yet to get ready for."""
        self.admit(player)
        polling = self._polling_of(player)
        polling.slots_are_fresh = False
        polling.absent.set_after(self._context.league.schedule.presence_seconds)
        if not player.is_polling:
            player.is_polling = True
            self._changed(player)
            # The scheduler's task runs meanwhile, so that this poll has the games that it made possible.
            await trio.lowlevel.checkpoint()
            await trio.lowlevel.checkpoint()
        invitations = [slot for slot in player.slots.values() if self._is_invitation(player, slot)]
        for slot in invitations:
            slot.client = player.poller
        return invitations

    def call_about(self, player: Player, number: int, unheard_at: str | None = None) -> None:
        """Note a polling client's request about one of its games."""
        if (slot := player.slots.get(number)) and slot.client is None:
            slot.client = player.poller
        if slot:
            slot.unheard_at = unheard_at
            self._polling_of(player).silent.set_after(self._context.league.schedule.presence_seconds)
            if not player.is_calling:
                player.is_calling = True
                self._has_changed.set()

    def call_off_unheard(self, name: str, address: str) -> None:
        """Abort the accepted games that a flood of guesses at that name and address would make no-shows."""
        for player in self._players:
            for slot in player.slots.values() if player.account.name.casefold() == name else ():
                if slot.unheard_at == address:
                    slot.game.when_stored(slot.game.call_off)

    def finish(self, player: Player, number: int) -> None:
        """Free the slot of a game that the client is done with. A running game goes on without it."""
        if (slot := player.slots.get(number)) and slot.client in (None, player.poller):
            self._players.release(player, number)

    def set_ranked(self, player: Player, *, ranked: bool) -> None:
        """Most clients say this before they declare their slots, so the last client's must not be used."""
        self.admit(player)
        if not self._polling_of(player).slots_are_fresh or player.poller.ranked > ranked:
            player.poller.max_games = 1
        player.poller.ranked = ranked
        if ranked:
            self._enter_ranked(player, is_anew=True)
        self._changed(player)

    def start_version(self, player: Player) -> None:
        self._remote.check(player, new_version=True)
        self._check_not_locked(player)
        if not self._polling_of(player).slots_are_fresh:
            player.poller.max_games = 1
        player.version += 1
        self._changed(player)

    def set_max_games(self, player: Player, max_games: int) -> None:
        self._polling_of(player).slots_are_fresh = True
        player.poller.max_games = min(max_games, MAX_SLOTS)
        self._changed(player)

    def greet(self, player: Player) -> None:
        """A polling client is starting up, so slots that were declared a moment ago are another's."""
        self._polling_of(player).slots_are_fresh = False

    @staticmethod
    def _is_invitation(player: Player, slot: Slot) -> bool:
        referee = slot.game.referee
        if slot.client not in (None, player.poller):
            return False
        if referee.ending:
            # The opponent lost before this side looked. Once it has, it says `finish` and the slot is free.
            return referee.ending.is_result and not referee.taken[slot.side]
        return not referee.ready[slot.side]

    def _polling_of(self, player: Player) -> _Polling:
        if player not in self._polling:

            def absent() -> None:
                player.is_polling = False
                self._changed(player)

            def silent() -> None:
                player.is_calling = False
                self._has_changed.set()

            timekeeper = self._context.timekeeper
            self._polling[player] = _Polling(Alarm(timekeeper, absent), Alarm(timekeeper, silent))
        return self._polling[player]

    def _check_not_locked(self, player: Player) -> None:
        if player.kind is Kind.BOT and (why := self._locks.why_locked(player.account)):
            raise VersionLocked(why)

    def _enter_ranked(self, player: Player, *, is_anew: bool) -> None:
        if player.kind is Kind.BOT:
            player.version = max(player.version, 1)
            if is_anew:
                schedule, now = self._context.league.schedule, self._context.timekeeper.now()
                player.conduct = player.conduct.after_connecting(schedule, now)

    def _changed(self, player: Player) -> None:
        self._players.save(player)
        self._players.mark(player)
