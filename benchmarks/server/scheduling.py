"""The scheduler's work after one result, with 1,000 bots present against 100.

The worst case: all have played their 40 games, so the two that come free are tried against everyone.
"""

import timeit
from itertools import combinations

from arena.matchmaking import PairHistory, ScheduleSettings
from arena.matchmaking.information import Strength, Strengths
from arena.matchmaking.pairing import Matchmaker, Seeker
from arena.model import Account, Entrant, Kind

RULES = ScheduleSettings()


def seconds(present: int) -> float:
    bots = [Entrant(Account(number, f"bot{number}"), Kind.BOT, 1) for number in range(present)]
    history = PairHistory()
    for one, other in combinations(bots, 2):
        history.add_finished((one, other), RULES.rush_games, 1, 0)
    seekers = [Seeker(bot, 1, waited) for waited, bot in enumerate(bots)]
    estimates = Strengths({bot: Strength(number, 10) for number, bot in enumerate(bots)})

    def after_a_result() -> None:
        matchmaker = Matchmaker(history, RULES, present, estimates)
        matchmaker.pair(seekers, bots[-2:])
        for bot in bots[-2:]:
            matchmaker.next_rematch(bot, bots)

    return min(timeit.repeat(after_a_result, number=5, repeat=40)) / 5


if __name__ == "__main__":
    few, many = seconds(100), seconds(1000)
    print(f"{few * 1e3:.2f} ms with 100 bots, {many * 1e3:.2f} ms with 1,000: {many / few:.1f}×")
