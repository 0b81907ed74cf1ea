"""Keeps one remote bot's slot free for the runners' next one.

Games seldom end together, so without it busy remote bots and busy runners would never be free at once.
"""

from collections.abc import Callable

from arena.service.play.players import Player
from arena.service.timekeeper import Alarm, Timekeeper

_LONGEST_SECONDS = 600


class KeptSlot:
    """A wait is no longer than the time since the last, so remote bots play on when the runners are slow."""

    def __init__(self, timekeeper: Timekeeper, on_expiry: Callable[[], None]) -> None:
        self.player: Player | None = None
        self._now = timekeeper.steady
        self._on_expiry = on_expiry
        self._alarm = Alarm(timekeeper, self._expire)
        self._released_at = self._now()
        self._is_resting = False

    def keep_for(self, player: Player | None) -> None:
        """Call it before each round of pairing. The round after a release is left to the remote bots."""
        if player is None:
            self.release()
        elif self.player:
            self.player = player
        elif not self._is_resting:
            self.player = player
            self._alarm.set_after(min(self._now() - self._released_at, _LONGEST_SECONDS))
        self._is_resting = False

    def release(self) -> None:
        if self.player:
            self.player, self._released_at, self._is_resting = None, self._now(), True

    def _expire(self) -> None:
        if self.player:
            self.release()
            self._on_expiry()
