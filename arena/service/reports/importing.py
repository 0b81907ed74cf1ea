"""Loading a results file into a league.

One short transaction accepts the whole file, packed. Its parts then become results one after another, so
that games go on between them, and a server that stops meanwhile enters the rest when it next starts.
"""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter

import msgspec
import trio
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

from arena.accounts.fields import HOUSE_PREFIX
from arena.model import Account, Refusal
from arena.ratings import Source, Tournament
from arena.ratings.export import spreadsheet_text
from arena.ratings.reporting import folded, spelling
from arena.results_file import FileRow, Problem, ResultsFile
from arena.service.reports.clerk import Clerk, Entry
from arena.service.reports.organising import Order, act_of
from arena.store import imports
from arena.store.accounts import AccountStore
from arena.store.games import GameFilter, list_games

MOST_ROWS = 250_000

_ROWS_PER_PART = 250
_GAMES_PER_QUERY = 500
_LAST_TIME = 32_503_680_000
_EDITED = (
    "the league has another result of these players at this time, so one game might count twice: "
    "undo the edit or remove the row, or say --add-edited"
)


class Import(Order, frozen=True):
    rows: tuple[FileRow, ...]
    dry_run: bool = False
    add_edited: bool = False
    """Whether to add rows that look like edits or copies of the league's results, and would count twice."""


class Summary(Struct):
    """With any problem, nothing was imported."""

    problems: list[Problem] = []
    added: int = 0
    known: int = 0
    new_accounts: list[str] = []
    registered_accounts: list[str] = []
    """Those with a password that get results."""
    tournaments: list[str] = []
    future_lines: list[int] = []
    edited_lines: list[int] = []
    """New rows with the time and players of a result that no other row of this file stands for."""
    official_lines: list[int] = []
    """Rows that are not marked official, of a tournament that is registered as such."""
    uncounted_lines: dict[str, list[int]] = {}
    """New rows that would not count if the league held only this file, by reason."""
    notes: list[str] = []


class Importer:
    def __init__(self, clerk: Clerk) -> None:
        self._clerk = clerk
        self._importing = trio.Lock()

    async def load(self, organiser: Account, order: Import) -> Summary:
        clerk = self._clerk
        if len(order.rows) > MOST_ROWS:
            raise Refusal("too_large", f"An import takes at most {MOST_ROWS:,} rows. Split the file by date.")
        async with self._importing:
            await self._enter_parts()
            summary, rows, tournaments = await clerk.read(self._survey, order.rows, clerk.now())
            if summary.edited_lines and not (order.add_edited or order.dry_run):
                return Summary([Problem(_EDITED, line) for line in summary.edited_lines])
            if summary.problems:
                return summary
            subject = f"{len(rows):,} result{'s' * (len(rows) != 1)}"
            act = act_of(clerk, organiser, "imported", subject, order.reason)
            if order.dry_run or not rows:
                return summary
            parts = await trio.to_thread.run_sync(_pack, rows)
            async with clerk.turn:
                events = (*clerk.facts.tournaments, *self._unregistered(tournaments))
                accept = partial(imports.add_parts, league=clerk.league.name, parts=parts)
                await clerk.write(Entry(facts=replace(clerk.facts, tournaments=events), act=act, also=accept))
            await self._enter_parts()
            return summary

    async def resume(self) -> None:
        """A hall that closes meanwhile leaves the rest to the league's next owner."""
        with suppress(Refusal):
            async with self._importing:
                await self._enter_parts()

    async def _enter_parts(self) -> None:
        while True:
            try:
                if (part := await self._clerk.read(_open_next_part)) is None:
                    return
            except OperationalError:
                await trio.sleep(1)
            else:
                await self._enter(*part)

    async def _enter(self, position: int, rows: list[FileRow], accounts: dict[str, Account]) -> None:
        clerk = self._clerk
        async with clerk.turn:
            results = [row.result(clerk.next_number(), accounts.__getitem__) for row in rows]
            origins = [
                imports.Origin(result.number, _identity(row), row.replay)
                for row, result in zip(rows, results, strict=True)
            ]
            finish = partial(
                imports.finish_part, league=clerk.league.name, position=position, origins=origins
            )
            await clerk.write(Entry(added=results, also=finish))

    def _survey(
        self, engine: Engine, league: str, rows: Sequence[FileRow], now: float
    ) -> tuple[Summary, list[FileRow], list[Tournament]]:
        if len({row.line for row in rows}) < len(rows):
            raise Refusal("invalid", "Each row must have a line number of its own.")
        if problems := [Problem(cause, row.line) for row in rows if (cause := _fault(row))]:
            return Summary(problems), [], []
        file = ResultsFile(tuple(rows), ()).with_factions(self._clerk.reporting.factions)
        known, offered = imports.identities(engine, league), {_identity(row): row for row in file.rows}
        new = {identity: row for identity, row in offered.items() if identity not in known}
        missed = {identity.partition(":")[0] for identity in known - offered.keys()}
        names = _names(new.values())
        holders = imports.holders(engine, names)
        if new:
            missed.update(_meetings_not_imported(engine, league))
        official = {folded(event.name) for event in self._clerk.facts.tournaments if event.official}
        tournaments = self._unregistered(self._tournaments(new.values()))
        summary = Summary(
            added=len(new),
            known=len(rows) - len(new),
            new_accounts=[name for name in names if name.casefold() not in holders],
            registered_accounts=sorted(each.account.name for each in holders.values() if each.has_password),
            tournaments=[event.name for event in tournaments],
            future_lines=[row.line for row in new.values() if row.played_at > now],
            edited_lines=[row.line for key, row in new.items() if key.partition(":")[0] in missed],
            official_lines=[
                row.line
                for row in new.values()
                if not row.details.official and folded(row.details.tournament) in official
            ],
            uncounted_lines=self._uncounted(file, {row.line for row in new.values()}),
            notes=list(file.notes),
        )
        return summary, list(new.values()), tournaments

    def _uncounted(self, file: ResultsFile, lines: set[int]) -> dict[str, list[int]]:
        book, results = self._clerk.league.rule_set.open_book(), file.results() if lines else []
        book.set_facts(self._clerk.facts)
        for result in results:
            book.add(result)
        found = defaultdict(list)
        for result in results:
            if result.number in lines and (reason := book.verdict(result, _LAST_TIME).reason):
                found[reason].append(result.number)
        return dict(found)

    def _tournaments(self, rows: Iterable[FileRow]) -> list[Tournament]:
        """Each gets only the terms that all its rows share, so that every row counts as it says."""
        reporting, details = self._clerk.reporting, defaultdict(set)
        for row in rows:
            if row.details.tournament and reporting.tournaments:
                details[row.details.tournament].add((row.details.official, row.details.category))
        found = []
        for name, terms in details.items():
            category, *others = {category for _, category in terms}
            shared = None if others else spelling(category, reporting.categories)
            found.append(Tournament(name, all(official for official, _ in terms), shared or ""))
        return found

    def _unregistered(self, tournaments: Iterable[Tournament]) -> list[Tournament]:
        registered = {folded(event.name) for event in self._clerk.facts.tournaments}
        return [event for event in tournaments if folded(event.name) not in registered]


def _fault(row: FileRow) -> str | None:
    """The reader has judged the cells. This is what only a server minds, and what no reader would send."""
    names = [seat.name for seat in row.seats]
    for name in names:
        if name.casefold().startswith(HOUSE_PREFIX):
            return f"{name[:80]!r} starts with {HOUSE_PREFIX!r}, which is kept for the server's own bots"
        if ":" in name:
            return f"{name[:80]!r} holds ':', which an account's name cannot"
    details = row.details
    texts = [*names, *(seat.faction for seat in row.seats), row.content, row.replay]
    texts += details.category, details.tournament, details.game, details.genre
    is_sound = (
        sorted(seat.score for seat in row.seats) in ([0, 1], [0.5, 0.5])
        and len({name.casefold() for name in names} - {""}) == 2
        and abs(row.played_at) < _LAST_TIME
        and max(map(len, texts)) <= 2000
        and "\0" not in "".join(texts)
    )
    return None if is_sound else "this is not a row of a results file"


def _identity(row: FileRow) -> str:
    """It begins with what an edit would most likely leave alone. Stored, so it must never change."""
    meeting = _meeting(round(row.played_at), (seat.name for seat in row.seats))
    return f"{meeting}:{row.content}:{row.occurrence}"


def _meeting(second: int, names: Iterable[str]) -> str:
    # To the minute, since a workbook that is saved as CSV loses its seconds.
    meeting = repr((second // 60, sorted(name.casefold() for name in names)))
    return hashlib.blake2b(meeting.encode(), digest_size=8).hexdigest()


def _meetings_not_imported(engine: Engine, league: str) -> Iterator[str]:
    """Of the reported and refereed games, with the names as they are and as a download writes them."""
    after = 0
    while games := list_games(engine, league, GameFilter(after=after), _GAMES_PER_QUERY):
        after = games[-1].result.number
        for result in (game.result for game in games if game.result.source is not Source.IMPORTED):
            names = tuple(seat.entrant.account.name for seat in result.seats)
            for spelt in {names, tuple(map(spreadsheet_text, names))}:
                yield _meeting(int(result.played_at), spelt)


def _names(rows: Iterable[FileRow]) -> list[str]:
    return list(dict.fromkeys(seat.name for row in rows for seat in row.seats))


def _pack(rows: Sequence[FileRow]) -> list[bytes]:
    in_order = sorted(rows, key=attrgetter("played_at"))
    starts = range(0, len(rows), _ROWS_PER_PART)
    return [zlib.compress(msgspec.json.encode(in_order[start : start + _ROWS_PER_PART])) for start in starts]


def _open_next_part(engine: Engine, league: str) -> tuple[int, list[FileRow], dict[str, Account]] | None:
    """Its position, its rows, and their accounts, which are made if need be."""
    if (part := imports.next_part(engine, league)) is None:
        return None
    rows = msgspec.json.decode(zlib.decompress(part[1]), type=list[FileRow])
    names = _names(rows)
    holders = imports.holders(engine, names)
    if unknown := [name for name in names if name.casefold() not in holders]:
        for name in unknown:
            AccountStore(engine).add(name, None)
        holders |= imports.holders(engine, unknown)
    return part[0], rows, {name: holders[name.casefold()].account for name in names}
