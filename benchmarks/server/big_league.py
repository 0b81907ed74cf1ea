"""Fills a database with a long past: simulated ranked games in the league `rbc`, among bot0, bot1, …"""

import random
import time

from sqlalchemy import Connection, Engine

from arena.leagues.config import default_leagues
from arena.model import SIDES, Ending, Kind, Reason
from arena.ratings import Source, State
from arena.referee import Referee
from arena.store.accounts import accounts_for
from arena.store.leagues import save_leagues
from arena.store.packing import pack
from arena.store.schema.base import core
from arena.store.schema.games import GameRow, LogRow, SeatRow
from arena.store.schema.leagues import BotRow, SampleRow

PLAYED_OUT = 10
"""The last games have real moves. The others ended before the first, which keeps filling quick."""

[_LEAGUE] = default_leagues()
_YEAR_SECONDS = 365 * 24 * 3600
_GAMES_AT_ONCE = 10_000
_REASONS = [Reason.RESIGNATION] * 37 + [Reason.TIME, Reason.CRASH, Reason.NO_SHOW]


def fill(engine: Engine, games: int, bots: int) -> None:
    """The games are numbered from 1 and spread over the last year. Missing accounts are made."""
    save_leagues(engine, [_LEAGUE])
    with engine.begin() as connection:
        accounts = accounts_for(connection, [f"bot{number}" for number in range(bots)])
        past = _Past([account.id for account in accounts.values()], games)
        for number in range(1, games + 1):
            past.play(number)
            if number % _GAMES_AT_ONCE == 0 or number == games:
                past.write(connection)


class _Past:
    def __init__(self, accounts: list[int], games: int) -> None:
        self._dice = random.Random(1)
        self._accounts = accounts
        self._games = games
        self._began = time.time() - _YEAR_SECONDS - 3600
        self._terms = _LEAGUE.terms.as_json()
        self._elo = {account: self._dice.gauss(1500, 200) for account in accounts}
        self._played = dict.fromkeys(accounts, 0)
        self._sampled = dict.fromkeys(accounts, (0, 0.0))
        self._rows = {table: [] for table in (BotRow, GameRow, SeatRow, LogRow, SampleRow)}
        for account in accounts:
            self._add(BotRow, account_id=account, version=1, ranked=False, max_games=1, faults=0)

    def play(self, number: int) -> None:
        at = self._began + _YEAR_SECONDS * number / self._games
        pair = self._dice.sample(self._accounts, 2)
        if number > self._games - PLAYED_OUT:
            ending = self._play_out(number)
        else:
            expected = 1 / (1 + 10 ** ((self._elo[pair[1]] - self._elo[pair[0]]) / 400))
            ending = Ending(self._dice.choice(_REASONS), SIDES[self._dice.random() > expected])
        self._add(
            GameRow,
            number=number,
            game=_LEAGUE.game_name,
            terms=self._terms,
            origin="ladder",
            scheduled_at=at,
            ended_at=at,
            reason=str(ending.reason),
            source=str(Source.REFEREED),
            state=str(State.CONFIRMED),
        )
        for side, account in zip(SIDES, pair, strict=True):
            who = {"account_id": account, "kind": str(Kind.BOT), "version": 1}
            ended = {"score": ending.score(side), "ended_at": at, "reason": str(ending.reason)}
            self._add(SeatRow, match_number=number, position=int(side), **ended, **who)
            self._sample(who, at)

    def write(self, connection: Connection) -> None:
        for table, rows in self._rows.items():
            if rows:
                connection.execute(core(table).insert(), rows)
                rows.clear()

    def _play_out(self, number: int) -> Ending:
        referee = Referee(_LEAGUE.game, _LEAGUE.timing)
        for command in (referee.take, referee.declare_ready):
            for side in SIDES:
                command(side, 0)
        while referee.ending is None:
            referee.act(
                referee.state.to_act, self._dice.choice(referee.prompt(referee.state.to_act).actions), 0
            )
        self._add(LogRow, match_number=number, packed=pack(referee.log))
        return referee.ending

    def _sample(self, who: dict, at: float) -> None:
        """As often as the server would."""
        account = who["account_id"]
        games = self._played[account] = self._played[account] + 1
        sampled_games, sampled_at = self._sampled[account]
        if games >= 1.05 * sampled_games or at >= sampled_at + 24 * 3600:
            self._sampled[account] = games, at
            bound = 700 / games**0.5
            elo = self._dice.gauss(self._elo[account], bound / 2)
            self._add(SampleRow, at=at, games=games, rating=elo - 0.2 * bound, elo=elo, bound=bound, **who)

    def _add(self, table: type, **fields: object) -> None:
        self._rows[table].append({"league": _LEAGUE.name, **fields})
