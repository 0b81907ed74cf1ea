"""The pause that keeps a broken bot from feeding wins to others."""

from dataclasses import dataclass, replace

from arena.matchmaking.settings import ScheduleSettings


@dataclass(frozen=True, slots=True)
class Conduct:
    faults: int = 0
    """Crashes, no-shows, untaken games and losses on time without a move, in a row."""
    paused_until: float | None = None
    lifted_at: float | None = None

    def is_paused(self, now: float) -> bool:
        return self.paused_until is not None and now < self.paused_until

    def after_fault(self, settings: ScheduleSettings, now: float, kept_waiting: int = 1) -> "Conduct":
        """A fault counts once for each player that it kept waiting, but is never alone enough to pause."""
        # Games that were running when the pause began fail for the same cause.
        if self.is_paused(now):
            return self
        faults = self.faults + max(1, min(kept_waiting, settings.faults_to_pause - 1))
        if faults < settings.faults_to_pause:
            return replace(self, faults=faults)
        return replace(self, faults=0, paused_until=now + settings.pause_seconds)

    def capped(self, settings: ScheduleSettings, now: float) -> "Conduct":
        """With no longer to wait than a whole pause, however far the system's clock has been set back."""
        if not self.is_paused(now + settings.pause_seconds):
            return self
        return replace(self, paused_until=now + settings.pause_seconds)

    def after_clean_game(self) -> "Conduct":
        return replace(self, faults=0)

    def after_new_code(self) -> "Conduct":
        """The code has passed a check, which a client that merely connects again has not."""
        return Conduct(lifted_at=self.lifted_at)

    def after_connecting(self, settings: ScheduleSettings, now: float) -> "Conduct":
        may_lift = self.lifted_at is None or now >= self.lifted_at + settings.pause_lift_seconds
        return Conduct(lifted_at=now) if self.is_paused(now) and may_lift else self
