"""Bounds the harm of a bot that keeps killing its runners, without blaming one that was only unlucky."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from arena.model import Account

MOST_DEATHS = 10
_SUSPECT_FROM = 2
_RESTS_FROM = 5
_FIRST_REST_SECONDS = 10
_DAY_SECONDS = 86400
_ONE_FAILURE_SECONDS = 5


@dataclass(slots=True)
class RunnerDeaths:
    """The runners that have died under one piece of work since it last made progress."""

    count: int = 0
    rests_until: float = 0.0
    """By the steady clock."""

    @property
    def is_suspect(self) -> bool:
        """Suspects are tried one at a time, so that the innocent can make progress."""
        return self.count >= _SUSPECT_FROM

    @property
    def is_culprit(self) -> bool:
        return self.count >= MOST_DEATHS

    def add(self, now: float) -> None:
        self.count += 1
        if self.count >= _RESTS_FROM:
            self.rests_until = now + _FIRST_REST_SECONDS * 2 ** (self.count - _RESTS_FROM)


class VoidingDeaths:
    """The runners that died on the turns of bots that cannot resume, each of which voided a game."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._times: defaultdict[Account, list[float]] = defaultdict(list)

    def add(self, account: Account) -> bool:
        """Returns whether there have been too many in a day to be bad luck."""
        now, times = self._now(), self._times[account]
        times[:] = (at for at in times if at > now - _DAY_SECONDS)
        # One failure interrupts all the games that the bot has there.
        if not times or now > times[-1] + _ONE_FAILURE_SECONDS:
            times.append(now)
        return len(times) >= MOST_DEATHS
