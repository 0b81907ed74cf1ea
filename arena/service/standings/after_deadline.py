"""Finds the games after a deadline that count in the frozen standings, and those that are still owed."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Set
from typing import NamedTuple

from sqlalchemy import Engine

from arena.league import League
from arena.matchmaking import Pairing, Ties
from arena.matchmaking.deadline_quota import DeadlineQuota
from arena.model import Account, Entrant
from arena.ratings import Counted, Result, State
from arena.store.league_controls import hosted_games_after
from arena.store.results import results_numbered


class AfterDeadline(NamedTuple):
    quota: DeadlineQuota
    results: list[Result]
    running: dict[int, list[Entrant]]


def games_by_entrant(
    counts: Iterable[Counted], results: Iterable[Result], running: Mapping[int, list[Entrant]]
) -> Counter[Entrant]:
    games = Counter(entrant for players in running.values() for entrant in players)
    games.update(seat.entrant for each in results if each.state is State.CONFIRMED for seat in each.seats)
    for each in counts:
        games.update({each.first: each.games, each.second: each.games})
    return games


def after_deadline(
    engine: Engine,
    league: League,
    deadline: float,
    bots: Collection[Entrant],
    games: Counter[Entrant],
    ties: Mapping[Account, frozenset[Account]],
    without: Set[int],
) -> AfterDeadline:
    """`bots` are the hosted versions of the deadline, and `games` are those that were in time."""
    to_list = league.open_book().standings(deadline, {}).tables[0].games_to_list
    full_schedule = league.schedule.rush_games * (len(bots) - 1)
    wanted = max(to_list, min(league.hosting.deadline_games, full_schedule))
    quota = DeadlineQuota({bot: games[bot] for bot in bots}, wanted, Ties(ties))
    finished, running = [], {}
    if any(games[bot] < wanted for bot in bots):
        for number, entrants, is_running in hosted_games_after(engine, league.name, deadline):
            if number not in without and quota.admit(Pairing(*entrants)):
                if is_running:
                    running[number] = entrants
                else:
                    finished.append(number)
    return AfterDeadline(quota, results_numbered(engine, league.name, finished), running)
