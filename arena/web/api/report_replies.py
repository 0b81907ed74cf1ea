"""Matches and results, as the API gives them."""

from typing import Any, Literal, Self

from msgspec import UNSET, Struct, UnsetType, convert

from arena.leagues.league import League
from arena.model import Json, Kind
from arena.model.times import Time, as_datetime
from arena.ratings import Details, Finish, Source, State
from arena.service.reports.queries import Match, MatchStatus, ResultRecord, Ruling, Statement, StatementVerb


class MatchPlayer(Struct):
    name: str
    kind: Kind
    faction: str


class ClaimedGame(Struct):
    winners: list[str] | UnsetType = UNSET
    draw: Literal[True] | UnsetType = UNSET


class StatementReply(Struct):
    by: str
    verb: StatementVerb
    at: Time
    note: str | UnsetType = UNSET
    games: list[ClaimedGame] | UnsetType = UNSET
    finish: Finish | UnsetType = UNSET

    @classmethod
    def of(cls, said: Statement, match: Match) -> Self:
        reply = cls(said.account.name, said.verb, as_datetime(said.at), said.note or UNSET)
        if claim := said.claim:
            won = ([each.name for each in match.accounts if game[each.id].score == 1] for game in claim.games)
            reply.games = [ClaimedGame(names) if names else ClaimedGame(draw=True) for names in won]
            reply.finish = claim.finish
        return reply


class _Terms(Struct, kw_only=True):
    category: str
    tournament: str
    game: str
    practice: bool


class MatchReply(_Terms):
    match: int
    status: MatchStatus
    opened_at: Time
    players: list[MatchPlayer]
    results: tuple[int, ...]
    record: list[StatementReply]

    @classmethod
    def of(cls, match: Match, **more: Any) -> Self:
        return cls(
            match=match.id,
            status=match.status,
            opened_at=as_datetime(match.opened_at),
            players=[MatchPlayer(who.account.name, who.kind, faction) for who, faction in match.participants],
            results=match.numbers,
            record=[StatementReply.of(said, match) for said in match.statements],
            **_terms(match.details),
            **more,
        )


class ReceiptReply(MatchReply):
    """The match. With `repeated`, the server already had that, and nothing changed."""

    repeated: bool


class InboxReply(Struct):
    to_confirm: list[MatchReply]
    open: list[MatchReply]
    waiting: list[MatchReply]
    disputed: list[MatchReply]


class ResultSeat(MatchPlayer):
    score: float


class RatingChange(Struct):
    name: str
    table: str
    before: float | None
    after: float | None
    arithmetic: str


class ReplayReply(Struct):
    by: str
    name: str
    size: int
    sha256: str
    path: str


class ResultReply(_Terms):
    """A result. `reason` says why it is not `counted`."""

    number: int
    played_at: Time
    source: Source
    state: State
    finish: Finish
    match: int | None
    seats: list[ResultSeat]
    counted: bool
    reason: str | None
    changes: list[RatingChange]
    replays: list[ReplayReply]
    rulings: list[Ruling]

    @classmethod
    def of(cls, record: ResultRecord, league: League) -> Self:
        result, verdict = record.result, record.verdict
        path = f"/leagues/{league.name}/results/{result.number}/replays"
        return cls(
            number=result.number,
            played_at=as_datetime(result.played_at),
            source=result.source,
            state=result.state,
            finish=result.details.finish,
            match=record.match.id if record.match else None,
            seats=[
                ResultSeat(seat.entrant.account.name, seat.entrant.kind, seat.faction, seat.score)
                for seat in result.seats
            ],
            counted=verdict.counted,
            reason=verdict.reason,
            changes=convert(verdict.changes, list[RatingChange], from_attributes=True),
            replays=[
                ReplayReply(each.account.name, each.name, each.size, each.sha256, f"{path}/{each.id}")
                for each in record.replays
            ],
            rulings=record.rulings,
            **_terms(result.details),
        )


def _terms(details: Details) -> Json:
    return {field: getattr(details, field) for field in _Terms.__struct_fields__}
