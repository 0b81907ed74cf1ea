"""One league's parts, put together."""

from sqlalchemy import Engine

from arena.league import League
from arena.service.board import Board
from arena.service.ledger import Ledger
from arena.service.players import Roster
from arena.service.presence import Presence
from arena.service.scheduler import Scheduler
from arena.service.table import Table
from arena.service.tables import Tables
from arena.service.timekeeper import Timekeeper
from arena.store.journal import Journal
from arena.store.leagues import StoredLeague


class Hall:
    def __init__(
        self, league: League, stored: StoredLeague, engine: Engine, journal: Journal, timekeeper: Timekeeper
    ) -> None:
        self.league = league
        self.roster = Roster(league.name, stored.bots, journal)
        self.ledger = Ledger(stored.results, self.roster, league.schedule, timekeeper)
        self.board = Board(league, self.roster, self.ledger, timekeeper)
        self.tables = Tables(league, stored.last_number, engine, journal, timekeeper, self._game_over)
        changed = self.board.is_stale.set
        self.scheduler = Scheduler(league, self.roster, self.tables, self.ledger.pairs, timekeeper, changed)
        self.presence = Presence(self.roster, self.scheduler, league.schedule, timekeeper, changed)
        for game in stored.running:
            self.scheduler.resume(self.tables.resume(game))

    def _game_over(self, table: Table) -> None:
        self.ledger.record(table)
        self.scheduler.vacate(table)
