"""A book with a terse way to enter results and look players up."""

from datetime import UTC, datetime
from zlib import crc32

from arena.model import Account, Entrant, Kind
from arena.ratings import Details, Result, Seat, Source, State, rule_set_class

MINUTE, HOUR, DAY, WEEK = 60, 3600, 86400, 7 * 86400


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


NOON = utc("2025-03-03T12:00")


def entrant(name):
    """Names that start with "bot" are bots."""
    return Entrant(Account(crc32(name.encode()), name), Kind.BOT if name.startswith("bot") else Kind.HUMAN)


def seat(player, score):
    """`player` is "name" or "name/faction"."""
    name, _, faction = player.partition("/")
    return Seat(entrant(name), score, faction)


class League:
    def __init__(self, rules, **settings):
        self.rules = rule_set_class(rules)(**settings)
        self.book = self.rules.open_book()
        self.results = []
        self.now = NOON

    def play(self, first, second, score=1, at=None, source=Source.REPORTED, state=State.CONFIRMED, **details):
        """A second after the last game, unless told when. A side of several is "a+b". Gives the verdict."""
        self.now = self.now + 1 if at is None else at
        seats = [seat(one, score) for one in first.split("+")]
        seats += [seat(one, 1 - score) for one in second.split("+")]
        details = Details(**{"has_replay": True, **details})
        self.results.append(Result(len(self.results), self.now, tuple(seats), details, source, state))
        self.book.add(self.results[-1])
        return self.book.verdict(self.results[-1], self.now)

    def beat_strangers(self, player, games, score=1, **details):
        return [self.play(player, f"stranger{len(self.results)}", score, **details) for _ in range(games)]

    def standings(self, as_of=None):
        return self.book.standings(self.now if as_of is None else as_of)

    def table(self, name=None, as_of=None):
        return next(table for table in self.standings(as_of).tables if name in (None, table.name))

    def row(self, name, table=None, as_of=None):
        found = self.table(table, as_of)
        return next((row for row in (*found.rows, *found.unlisted) if row.name == name), None)

    def rating(self, name, table=None, as_of=None):
        return self.row(name, table, as_of).rating


def gains(verdict, table=None):
    return {one.name: one.after - one.before for one in verdict.changes if table in (None, one.table)}
