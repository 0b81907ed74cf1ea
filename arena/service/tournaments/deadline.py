"""Keeps a tournament of equal games at the deadline of a league that hosts bots."""

from dataclasses import dataclass
from typing import Annotated

import trio
from msgspec import Meta
from msgspec.structs import replace

from arena.model import Refusal
from arena.service.audit_log import AdminRequest
from arena.service.tournaments.base import TournamentPart
from arena.service.tournaments.equal_games import equal_games
from arena.service.tournaments.proposals import TournamentProposals
from arena.service.tournaments.requests import Count, NewTournament
from arena.service.tournaments.settings import read_settings
from arena.service.tournaments.views import TournamentPreview, TournamentStatus, TournamentSummary
from arena.service.typed_times import parse_moment
from arena.store.tournaments import StoredTournament, TournamentRecord, TournamentState

_NAME = "deadline"


class Deadline(AdminRequest, frozen=True):
    """All but `at` are for the tournament that follows where bots are hosted. What is left out is kept."""

    at: Annotated[str, Meta(description='A time, or "now"')]
    games: Annotated[Count, Meta(description="For each bot")] | None = None
    clock: str = ""
    finish_by: str = ""


@dataclass(eq=False)
class DeadlineTournament(TournamentPart):
    """The tournament of a league's deadline. Hold `turn` from `plan` until `follow`."""

    _proposals: TournamentProposals
    deadline: float | None = None
    """The league's. A change shows here at once, before it is on disk."""

    @property
    def turn(self) -> trio.Lock:
        return self._director.turn

    @property
    def summary(self) -> TournamentSummary | None:
        tournament = self._director.of_deadline(self.deadline)
        return self._queries.summary(tournament) if tournament else None

    @property
    def upcoming(self) -> TournamentRecord | None:
        tournament = self._director.of_deadline(self.deadline)
        return tournament.record if tournament and tournament.is_upcoming else None

    async def status(self, deadline: float) -> TournamentStatus | None:
        tournament = self._director.of_deadline(deadline)
        return (await self._queries.view(tournament.record.name)).status if tournament else None

    def has_latest_code(self, deadline: float) -> bool:
        """Whether that deadline has a tournament, and nothing has been submitted since."""
        latest = (self._submissions.history(each)[-1] for each in self._submissions.accounts)
        is_latest = all(each.received_at <= deadline for each in latest)
        return is_latest and self._director.of_deadline(deadline) is not None

    def plan(self, new: float, request: Deadline) -> TournamentRecord | None:
        """The tournament that the new deadline has, if any. Refuses terms that cannot be."""
        league, now, old = self._context.league, self._context.timekeeper.now(), self.deadline
        before, own = self._director.of_deadline(old), self._director.of_deadline(new)
        has_terms = request.games is not None or request.clock or request.finish_by
        if old == new and not has_terms:
            return own.record if own else None
        if old != new:
            self._submissions.check_code_is_kept(new)
        if own:
            record = own.record
        elif not self._is_hosted:
            if has_terms:
                raise Refusal("invalid", f"{league.name} hosts no bots, so its deadline has no tournament.")
            return None
        elif before is None or old is None:
            record = self._record(new)
        else:
            last = before.record
            finish_by = last.finish_by and max(new, now) + last.finish_by - old
            record = replace(self._record(new), plan=last.plan, finish_by=finish_by)
            if before.is_upcoming:
                record = replace(last, starts_at=new, cut_off_at=new, finish_by=finish_by)
        wanted = self._with_terms(record, request)
        if wanted != record and record.state is not TournamentState.UPCOMING:
            raise Refusal("conflict", f"The tournament {record.name} has begun, so its terms are fixed.")
        if wanted != record and wanted.finish_by is not None and wanted.finish_by <= max(new, now):
            raise Refusal("invalid", "The time to finish by must be after the deadline, and in the future.")
        return wanted

    async def preview(self, record: TournamentRecord) -> TournamentPreview:
        """Refuses a tournament that cannot work."""
        return await self._proposals.preview(record, is_new=False)

    def follow(self, deadline: float | None, record: TournamentRecord | None) -> bool:
        """Take up a deadline and its planned tournament. Returns whether that is new or changed."""
        before, after = self._director.of_deadline(self.deadline), record and self._director.find(record.name)
        self.deadline = deadline
        # A finished one keeps its moment, so that setting the deadline back brings its results back.
        if before and before is not after and before.record.state is not TournamentState.FINISHED:
            before.change(for_deadline=False)
            if not before.record.ended_at:
                self._director.cancel(before, "Its deadline was moved, or no longer needs it.")
            self._director.changed(before)
        if record is None or (after and (after.record == record or not after.is_upcoming)):
            return False
        if after:
            terms = "plan", "starts_at", "cut_off_at", "finish_by"
            after.change(**{name: getattr(record, name) for name in terms})
        else:
            after = self._director.add(StoredTournament(record))
        self._director.changed(after)
        return True

    def follow_settings(self) -> None:
        """See that a deadline yet to come has a tournament if, and only if, the league hosts bots."""
        if (deadline := self.deadline) is None or deadline <= self._context.timekeeper.now():
            return
        if self._is_hosted != bool(self.upcoming):
            self.follow(deadline, self._record(deadline) if self._is_hosted else None)

    @property
    def _is_hosted(self) -> bool:
        league = self._context.league
        return league.bots.takes_submissions and not league.is_archived

    def _record(self, deadline: float) -> TournamentRecord:
        plan, name = equal_games(self._context.league), self._director.free_name(_NAME)
        return TournamentRecord(
            name=name, plan=plan, starts_at=deadline, cut_off_at=deadline, for_deadline=True
        )

    def _with_terms(self, record: TournamentRecord, request: Deadline) -> TournamentRecord:
        plan, finish_by = record.plan, record.finish_by
        if request.games is not None:
            plan = replace(plan, games=request.games)
        if request.clock:
            asked = NewTournament(name=_NAME, system=plan.system, start="", settings={"clock": request.clock})
            plan = replace(plan, timing=read_settings(self._context.league, asked)["timing"])
        if request.finish_by:
            finish_by = parse_moment("The finish", request.finish_by, self._context.timekeeper.now())
        return replace(record, plan=plan, finish_by=finish_by)
