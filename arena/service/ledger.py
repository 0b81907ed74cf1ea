"""The one place where an ended game comes to count: for the pair limits, the ratings and a bot's pause."""

from collections import Counter

import structlog

from arena.matchmaking import PairHistory, ScheduleSettings
from arena.model import SIDES, Kind, Reason, Side
from arena.ratings.ranked import Result
from arena.service.players import Roster
from arena.service.table import Table
from arena.service.timekeeper import Flag, Timekeeper
from arena.store.leagues import ResultCount

log = structlog.get_logger()


class Ledger:
    def __init__(
        self, stored: list[ResultCount], roster: Roster, settings: ScheduleSettings, timekeeper: Timekeeper
    ) -> None:
        self.pairs = PairHistory()
        self.results: Counter[Result] = Counter()
        self.has_news = Flag()
        self._roster = roster
        self._settings = settings
        self._timekeeper = timekeeper
        for result, games, number, at in stored:
            self.results[result] += games
            self.pairs.add_finished(result.first, result.second, games, number, at)

    def record(self, table: Table) -> None:
        """Called once for each game, when its ending is on disk."""
        match, ending = table.match, table.referee.ending
        assert ending is not None
        first, second = match.entrants
        score = ending.score(Side.FIRST)
        players = {} if score is None else {"first": first.account.name, "second": second.account.name}
        log.info(
            "game over",
            league=match.league,
            game=match.number,
            **players,
            score=score,
            reason=str(ending.reason),
        )
        if not match.ranked:
            return
        self.pairs.end(match, counts=score is not None)
        if score is not None:
            self.results[Result(first, second, score)] += 1
            self.has_news.set()
        for side in SIDES:
            self._judge_conduct(table, side)

    def _judge_conduct(self, table: Table, side: Side) -> None:
        player, referee = self._roster.behind(table.entrant(side)), table.referee
        if player.kind is not Kind.BOT:
            return
        assert referee.ending is not None
        # A game that the opponent broke off before this bot had to act says nothing of its health.
        was_tested = referee.steps[side] or not (
            referee.at_fault or referee.ending.reason == Reason.SERVER_ERROR
        )
        if side in referee.at_fault:
            player.conduct = player.conduct.after_fault(self._settings, self._timekeeper.now())
        elif was_tested:
            player.conduct = player.conduct.after_clean_game()
        self._roster.save(player)
