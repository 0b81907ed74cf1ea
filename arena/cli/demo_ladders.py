"""The community ladders of `arena demo --ladders`, and their simulated past."""

import math
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Engine

from arena.leagues.config import parse_leagues
from arena.leagues.league import League
from arena.model import Account, Entrant, Kind
from arena.model.times import as_datetime, to_the_minute
from arena.ratings import Details, Facts, Finish, Reporting, Result, Seat, Source, State, Tournament
from arena.store.accounts import add_account
from arena.store.audit_log import AuditEntry, record
from arena.store.corrections import add_results
from arena.store.facts import save_facts
from arena.store.leagues import save_leagues

_GAMES = {"Sim Fighter": "fighting", "Sim Brawler": "fighting", "Sim Blocks": "puzzle", "Sim Rally": "racing"}
_SETTINGS = {
    "simulated-opleague": {"rules": "opleague"},
    "simulated-heroes": {"rules": "heroes"},
    "simulated-nelfe": {"rules": "nelfe", "ranked_games": _GAMES},
}
_PLAYERS = 36
_RESULTS_PER_PERIOD = 1500
_DAY = 24 * 3600
_ADMIN = "sim-admin"
_REASON = "Simulated for the demo: nobody played these games."


class _Member(NamedTuple):
    entrant: Entrant
    strength: float
    activity: float
    faction: str


def ladder_leagues() -> list[League]:
    return parse_leagues({"leagues": _SETTINGS})


def simulate(engine: Engine, leagues: Sequence[League], now: float) -> None:
    """Writes the leagues' simulated past into a new database, before a server opens it."""
    save_leagues(engine, leagues)
    with engine.begin() as connection:
        accounts = [add_account(connection, f"sim-{number:02}", None) for number in range(1, _PLAYERS + 1)]
    for league in leagues:
        results, facts = _Simulation(league.rule_set.reporting, accounts, random.Random(league.name)).run(now)
        with engine.begin() as connection:
            add_results(connection, league, results)
            save_facts(connection, league.name, Facts(), facts)
            imported = (now, "imported", f"{len(results):,} results")
            for at, action, subject in sorted([imported, *_audit_entries(facts)]):
                record(connection, AuditEntry(league.name, as_datetime(at), _ADMIN, action, subject, _REASON))


def _audit_entries(facts: Facts) -> Iterator[tuple[float, str, str]]:
    for at in facts.season_ends:
        yield at, "ended a season", f"as of {to_the_minute(at)} UTC"
    for event in facts.tournaments:
        if event.won_at:
            yield event.won_at, "named winners", f"{event.name}: {event.winners[0].account.name}"


class _Simulation:
    """A league's made-up past. It asks the rule set what a report may hold, so it suits any of them."""

    def __init__(self, reporting: Reporting, accounts: Sequence[Account], dice: random.Random) -> None:
        self._reporting = reporting
        self._dice = dice
        self._players = [
            _Member(
                Entrant(account, Kind.BOT if reporting.bots_need_faction and index % 9 == 8 else Kind.HUMAN),
                dice.gauss(0, 2),
                dice.uniform(0.2, 1) if index > 1 else 0.002,
                self._any(reporting.factions),
            )
            for index, account in enumerate(accounts)
        ]
        self._results: list[Result] = []

    def run(self, now: float) -> tuple[list[Result], Facts]:
        year = as_datetime(now).year
        # Tables with no seasons to end may start afresh each year, and this year's must not be empty.
        turn = now - 180 * _DAY if self._reporting.seasons else datetime(year, 1, 1, tzinfo=UTC).timestamp()
        events = []
        for period, (start, end) in enumerate([(turn - 180 * _DAY, turn), (turn, now)]):
            for _ in range(_RESULTS_PER_PERIOD):
                pair = self._dice.choices(self._players, [player.activity for player in self._players], k=2)
                if pair[0] != pair[1]:
                    self._play(pair, self._dice.uniform(start, end), self._details())
            for category in self._reporting.categories if self._reporting.tournaments else ():
                name = f"Simulated {category} cup {year - 1 + period}"
                events.append(self._hold(name, category, (start + end) / 2))
        in_order = sorted(self._results, key=lambda result: result.played_at)
        results = [replace(result, number=number) for number, result in enumerate(in_order, 1)]
        return results, Facts((turn,) if self._reporting.seasons else (), tuple(events))

    def _hold(self, name: str, category: str, at: float) -> Tournament:
        """Holds a tournament in which all play all."""
        field, details = self._dice.sample(self._players[2:], 8), Details(category, name)
        pairs = [(one, other) for index, one in enumerate(field) for other in field[:index]]
        winners = [self._play(pair, at, details) for pair in pairs]
        best = max(field, key=winners.count)
        rules = "Simulated: eight players, all play all."
        return Tournament(name, True, category, rules, (best.entrant,), at)

    def _details(self) -> Details:
        reporting, dice = self._reporting, self._dice
        return Details(
            category=self._any(reporting.categories),
            game=self._any(reporting.games),
            practice=reporting.practice and dice.random() < 0.03,
            has_replay=reporting.needs_replay and dice.random() < 0.98,
            finish=dice.choice(reporting.finishes) if dice.random() < 0.05 else Finish.PLAYED,
        )

    def _play(self, pair: Sequence[_Member], at: float, details: Details) -> _Member:
        first, second = pair
        score = float(self._dice.random() < 1 / (1 + math.exp(second.strength - first.strength)))
        if self._reporting.draws and details.finish is Finish.PLAYED and self._dice.random() < 0.05:
            score = 0.5
        seats = Seat(first.entrant, score, first.faction), Seat(second.entrant, 1 - score, second.faction)
        self._results.append(Result(0, at, seats, details, Source.IMPORTED, State.CONFIRMED))
        return first if score else second

    def _any(self, choices: Sequence[str]) -> str:
        return self._dice.choice(choices) if choices else ""
