"""Bounds the harm of a bot that keeps killing its runners, without blaming one that was only unlucky."""

from dataclasses import dataclass

MOST_DEATHS = 10
_SUSPECT_FROM = 2
_RESTS_FROM = 5
_FIRST_REST_SECONDS = 10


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
