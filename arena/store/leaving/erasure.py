"""Removes what is stored about a person, and keeps their results. These block, so call them in a thread."""

import zlib
from collections.abc import Collection, Iterator
from itertools import chain, count

import msgspec
from sqlalchemy import Connection, Table, Update, func, select

from arena.model import Account, Json
from arena.store.accounts import CREDENTIALS, find_login
from arena.store.addresses import confirmed_address
from arena.store.audit_log import MADE_RUNNER_TOKEN
from arena.store.code import drop_unused
from arena.store.coordination import notify
from arena.store.leaving.holdings import HOLDINGS, TEXTS, tables
from arena.store.leaving.mentions import Mentions
from arena.store.mail import DAY, MailKind, MailState
from arena.store.roster import Student, read_students
from arena.store.rows import AnyRow
from arena.store.schema.tables import (
    ACCOUNTS,
    AUDIT_ENTRIES,
    CUT_OFFS,
    DEPARTURES,
    GAMES,
    IDENTITIES,
    LEAGUES,
    LINKS,
    LOGIN_REQUESTS,
    MAILS,
    REPLAYS,
    RULINGS,
    SCHEDULED_TOURNAMENTS,
    SEAT_REPORTS,
    SEATS,
    SIGN_INS,
    SUBMISSIONS,
    TOURNAMENTS,
)
from arena.store.submissions import SubmissionState

_Change = tuple[str | None, Update]
"""A statement, and the league whose owner may have the old value in memory."""


def leagues_with_rows(connection: Connection, account: Account) -> set[str]:
    found = set[str]()
    for table in tables():
        if "league" in table.c and "account_id" in table.c:
            own = select(table).filter_by(league=LEAGUES.c.name, account_id=account.id)
            found.update(connection.scalars(select(LEAGUES.c.name).where(own.exists())))
    winners = connection.execute(select(*TOURNAMENTS.c["league", "winners"]))
    return found | {row.league for row in winners if account.id in dict(row.winners)}


def has_running_games(connection: Connection, leagues: Collection[str]) -> bool:
    running = select(GAMES.c.number).where(GAMES.c.ended_at.is_(None), GAMES.c.league.in_(leagues))
    return connection.execute(running.limit(1)).first() is not None


class Erasure:
    """The erasure of one account, within one transaction."""

    def __init__(self, connection: Connection, account: Account) -> None:
        self._connection, self._account = connection, account
        roster = read_students(connection)
        self._others_ids = {each.roster_id for each in roster if each.account != account}
        own = [each for each in roster if each.account == account]
        self._roster_ids = {each.roster_id for each in own}
        for _, snapshot in self._snapshots():
            own += (Student(*each) for each in snapshot["roster"] if self._is_own(Student(*each)))
        self._roster_ids = {each.roster_id for each in own}
        confirmed = [each for each in [confirmed_address(connection, account)] if each]
        addresses = [*connection.scalars(select(ACCOUNTS.c.email).filter_by(id=account.id)), *confirmed]
        self._own_addresses = [each.lower() for each in (*confirmed, *(each.email for each in own))]
        # Not the affiliation, nor just any "address": their owner could choose them to blot out the log.
        words = [each for each in addresses if "@" in each]
        words += chain(*((each.roster_id, each.name, each.email, each.login) for each in own))
        others = [*connection.scalars(select(ACCOUNTS.c.name))]
        others += chain(*((each.name, each.email) for each in roster if each.account != account))
        names = (f"deleted-{account.id}" + "-" * extra for extra in count())
        new_name = next(name for name in names if not find_login(connection, name))
        self._mentions = Mentions(account, new_name, words, others)

    def leagues(self) -> set[str]:
        """Those that must be opened afresh, since their owners know the account."""
        changed = {league for league, _ in self._changes() if league}
        return changed | leagues_with_rows(self._connection, self._account)

    def carry_out(self, now: float) -> None:
        """No owner of its `leagues` may write afterwards."""
        run, account, name = self._connection.execute, self._account, self._mentions.new_name
        for _, change in list(self._changes()):
            run(change)
        self._erase_code(now)
        self._erase_files_of_games()
        self._erase_traces_of_signing_in(now)
        for table in tables():
            if holding := HOLDINGS.get(table.name):
                is_own = table.c[holding.owner] == account.id
                if holding.is_deleted:
                    run(table.delete().where(is_own))
                elif holding.blanks:
                    run(table.update().where(is_own).values(**holding.blanks))
        run(ACCOUNTS.update().filter_by(id=account.id).values(name=name, folded_name=name))
        run(DEPARTURES.update().filter_by(account_id=account.id).values(erase_by=None))
        notify(self._connection, CREDENTIALS)

    def _is_own(self, then: Student) -> bool:
        """Whether a snapshot's student is this person, and not someone whose place the account had taken."""
        had_it = then.account is not None and then.account[0] == self._account.id
        return then.roster_id in self._roster_ids or (had_it and then.roster_id not in self._others_ids)

    def _snapshots(self) -> Iterator[tuple[AnyRow, Json]]:
        for row in self._connection.execute(select(CUT_OFFS).where(CUT_OFFS.c.snapshot.is_not(None))).all():
            yield row, msgspec.json.decode(row.snapshot)

    def _changes(self) -> Iterator[_Change]:
        return chain(self._in_texts(), self._in_cut_offs(), self._in_tournaments())

    def _in_texts(self) -> Iterator[_Change]:
        for table in tables():
            for column in (table.c[name] for name in TEXTS.get(table.name, "").split()):
                query = select(table.c.league, column).where(column != "").distinct()
                # A runner token's name, by which its maker is looked up.
                spared = [table.c.act != MADE_RUNNER_TOKEN] if column is AUDIT_ENTRIES.c.subject else []
                for league, text in self._connection.execute(query).all():
                    if (new := self._mentions.without(text)) != text:
                        same = table.update().where(table.c.league == league, column == text, *spared)
                        is_in_memory = table not in (AUDIT_ENTRIES, RULINGS)
                        yield league if is_in_memory else None, same.values({column: new})

    def _in_cut_offs(self) -> Iterator[_Change]:
        old, new = self._account.name, self._mentions.new_name
        entrants = {f"{old}:{kind}": f"{new}:{kind}" for kind in ("bot", "human")}
        for row, before in self._snapshots():
            after = self._mentions.renamed(before)
            for position, student in enumerate(Student(*each) for each in after["roster"]):
                if self._is_own(student):
                    # The section stays, since it says who was in the league.
                    blank = Student(new, "", "", student.account, student.has_joined, student.section)
                    after["roster"][position] = list(blank)
            groups = [entrants.get(each, each) for each in row.counted_groups]
            if (after, groups) != (before, row.counted_groups):
                snapshot = msgspec.json.encode(after).decode()
                yield row.league, _update(CUT_OFFS, row).values(snapshot=snapshot, counted_groups=groups)

    def _in_tournaments(self) -> Iterator[_Change]:
        for row in self._connection.execute(select(SCHEDULED_TOURNAMENTS)).all():
            record = self._mentions.renamed(row.record)
            if record.get("left_out"):
                record["left_out"] = list(map(self._mentions.without, record["left_out"]))
            if record.get("note"):
                record["note"] = self._mentions.without(record["note"])
            if record != row.record:
                yield row.league, _update(SCHEDULED_TOURNAMENTS, row).values(record=record)

    def _erase_code(self, now: float) -> None:
        run, is_own = self._connection.execute, SUBMISSIONS.c.account_id == self._account.id
        codes = run(select(*SUBMISSIONS.c["league", "sha256"]).where(is_own)).all()
        is_open = SUBMISSIONS.c.state.in_([SubmissionState.CHECKING, SubmissionState.PASSED])
        run(SUBMISSIONS.update().where(is_own, is_open).values(state=str(SubmissionState.REJECTED)))
        run(SUBMISSIONS.update().where(is_own, SUBMISSIONS.c.pruned_at.is_(None)).values(pruned_at=now))
        for league in {row.league for row in codes}:
            drop_unused(self._connection, league, {row.sha256 for row in codes if row.league == league})

    def _erase_files_of_games(self) -> None:
        run = self._connection.execute
        for league in leagues_with_rows(self._connection, self._account):
            games = select(SEATS.c.match_number).filter_by(league=league, account_id=self._account.id)
            # A replay names all its players, whoever sent it.
            run(REPLAYS.delete().where(REPLAYS.c.league == league, REPLAYS.c.match_number.in_(games)))
            own = games.filter_by(match_number=SEAT_REPORTS.c.match_number, position=SEAT_REPORTS.c.position)
            run(SEAT_REPORTS.delete().filter_by(league=league).where(own.exists()))
            # An opponent is told whom it plays, and may have printed that.
            others = select(SEAT_REPORTS).filter_by(league=league)
            for row in run(others.where(SEAT_REPORTS.c.match_number.in_(games))).all():
                report = msgspec.json.decode(zlib.decompress(row.packed))
                texts = {key: self._mentions.without(report.get(key, "")) for key in ("output", "traceback")}
                if report | texts != report:
                    packed = zlib.compress(msgspec.json.encode(report | texts), 1)
                    run(_update(SEAT_REPORTS, row).values(packed=packed))

    def _erase_traces_of_signing_in(self, now: float) -> None:
        """Remove the rows that were made before the account was known."""
        run, account = self._connection.execute, self._account
        run(LINKS.delete().where(LINKS.c.roster_id.in_(self._roster_ids)))
        run(MAILS.delete().where(MAILS.c.roster_id.in_(self._roster_ids)))
        # An address that they only typed may be somebody else's, so its limits hold for the rest of the day.
        run(
            MAILS.update()
            .filter_by(account_id=account.id, kind=str(MailKind.CONFIRMATION))
            .where(MAILS.c.created_at > now - DAY)
            .values(account_id=None, digest=None, state=str(MailState.DROPPED))
        )
        run(
            MAILS.delete()
            .filter_by(account_id=None, roster_id=None)
            .where(func.lower(MAILS.c.address).in_(self._own_addresses))
        )
        subjects = select(IDENTITIES.c.subject).filter_by(account_id=account.id)
        run(SIGN_INS.delete().where(SIGN_INS.c.subject.in_(subjects)))
        run(LOGIN_REQUESTS.delete().where(func.lower(LOGIN_REQUESTS.c.username) == func.lower(account.name)))


def _update(table: Table, row: AnyRow) -> Update:
    return table.update().where(*(column == getattr(row, column.name) for column in table.primary_key))
