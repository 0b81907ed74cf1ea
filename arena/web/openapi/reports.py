from typing import Literal, NotRequired, TypedDict

from arena.ratings import Finish, Source, State
from arena.service.reports import importing, organising
from arena.service.reports.claims import Opening, Report
from arena.store.meetings import Status, Verb
from arena.web.openapi.operation import LEAGUE, Access, Area, File, Operation, Time, Who
from arena.web.reports.api import Answer
from arena.web.reports.organise_api import LogQuery
from arena.web.reports.replays import Named


class NewTournament(organising.Registration, frozen=True):
    """Registering a name again amends that tournament."""


class ImportSummary(importing.Summary):
    """With any problem, nothing was imported."""


class MatchTerms(TypedDict):
    category: str
    tournament: str
    game: str
    practice: bool


class Participant(Who):
    faction: str


class ClaimedGame(TypedDict, total=False):
    winners: list[str]
    draw: Literal[True]


class Statement(TypedDict):
    by: str
    verb: Verb
    at: Time
    games: NotRequired[list[ClaimedGame]]
    finish: NotRequired[Finish]
    note: NotRequired[str]


class Match(MatchTerms):
    match: int
    status: Status
    opened_at: Time
    players: list[Participant]
    results: list[int]
    record: list[Statement]


class Receipt(Match):
    """The match. With `repeated`, the server already had that, and nothing changed."""

    repeated: bool


class Inbox(TypedDict):
    to_confirm: list[Match]
    open: list[Match]
    waiting: list[Match]
    disputed: list[Match]


class ResultSeat(Participant):
    score: float


class RatingChange(TypedDict):
    name: str
    table: str
    before: float | None
    after: float | None
    arithmetic: str


class Replay(TypedDict):
    by: str
    name: str
    size: int
    sha256: str
    path: str


class Ruling(TypedDict):
    at: Time
    organiser: str
    state: State
    reason: str


class Result(MatchTerms):
    """`reason` says why it is not `counted`."""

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
    replays: list[Replay]
    rulings: list[Ruling]


class Tournament(TypedDict):
    name: str
    official: bool
    category: str
    rules: str
    winners: list[Who]
    won_at: Time | None


class Tournaments(TypedDict):
    tournaments: list[Tournament]


class Act(TypedDict):
    at: Time
    organiser: str
    act: str
    subject: str
    reason: str


class LoggedAct(Act):
    id: int


class LeagueLog(TypedDict):
    acts: list[LoggedAct]


_MATCH, _RESULT = LEAGUE + "/matches/{number}", LEAGUE + "/results/{number}"
_NEW_OR_KNOWN = {201: "Recorded", 200: "The server already had that"}


def _claim(name: str, path: str, summary: str, body: object) -> Operation:
    route = f"POST {LEAGUE}/{path}"
    return Operation(name, route, summary, Receipt, Access.ACCOUNT, body, statuses=_NEW_OR_KNOWN)


def _answer(verb: Verb, summary: str) -> Operation:
    return Operation(f"{verb}Match", f"POST {_MATCH}/{verb}", summary, Receipt, Access.ACCOUNT, Answer)


def _order(name: str, path: str, summary: str, body: object, reply: object = Act) -> Operation:
    return Operation(name, f"POST {LEAGUE}/{path}", summary, reply, Access.ADMIN, body)


AREA = Area(
    "reports",
    "Results that players report, and the organisers' acts on results. Each act needs a `reason`.",
    [
        _claim("openMatch", "matches", "Open a match, or take up the one that is open", Opening),
        _claim("reportMatch", "reports", "Report a match's games", Report),
        _answer(Verb.CONFIRM, "Agree with a report"),
        _answer(Verb.CONTEST, "Dispute a report"),
        _answer(Verb.WITHDRAW, "Take back a match or a report"),
        Operation("getMatch", f"GET {_MATCH}", "A match, and what its players said", Match),
        Operation("listAwaiting", f"GET {LEAGUE}/awaiting", "Your unfinished matches", Inbox, Access.ACCOUNT),
        Operation("getResult", f"GET {_RESULT}", "A result, and what it did to the ratings", Result),
        Operation(
            "attachReplay",
            f"POST {_RESULT}/replays",
            "Attach a replay to a result of yours",
            Result,
            Access.ACCOUNT,
            File("application/octet-stream"),
            Named,
            _NEW_OR_KNOWN,
        ),
        Operation("listTournaments", f"GET {LEAGUE}/tournaments", "The registered tournaments", Tournaments),
        Operation(
            "getLeagueLog",
            f"GET {LEAGUE}/log",
            "The organisers' acts, latest first",
            LeagueLog,
            query=LogQuery,
        ),
        _order("registerTournament", "tournaments", "Register or amend a tournament", NewTournament),
        _order("nameWinners", "winners", "Name a tournament's winners", organising.Winners),
        _order("endSeason", "end-season", "End the season", organising.SeasonEnd),
        _order("settleResult", "settle", "Settle a disputed or unanswered match", organising.Settlement),
        _order("voidResults", "void", "Void results: all of them or none", organising.Voiding),
        _order(
            "importResults", "import", "Load rows read by `arena import`", importing.Import, ImportSummary
        ),
    ],
)
