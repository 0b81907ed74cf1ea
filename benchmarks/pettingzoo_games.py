"""Measures what PettingZoo's frames cost, by the same random games with and without them."""

import time
from contextlib import closing
from random import Random

from arena.local.terms import league_for
from arena.programs.session import ProgramSession
from arena.referee import Referee
from arena.store.packing import pack

GAMES = {"connect_four_v3": 10, "texas_holdem_v4": 10, "chess_v6": 2, "go_v6": 2}


def play(league, number):
    """Returns a game's steps, the bytes of its packed log, and its seconds."""
    dice, steps, began = Random(number), 0, time.perf_counter()
    referee = Referee(*league.terms, dice=Random(number))
    with closing(ProgramSession(league.program, 60)) as session:
        referee.set_up(0)
        for side in referee.sides:
            referee.take(side, 0)
            referee.declare_ready(side, 0)
        while referee.ending is None:
            if question := referee.question:
                referee.answer(session.answer(question), 0)
            else:
                [side] = referee.clock.running
                referee.act(side, dice.choice(referee.prompt(side).actions), 0)
                steps += 1
    seconds = time.perf_counter() - began
    return steps, len(pack(referee.log)), seconds


def main():
    for name, count in GAMES.items():
        for mode in "rgb_array", "none":
            settings = {"game": f"pettingzoo:{name}", "settings": {"render_mode": mode}}
            league = league_for(settings, {}, for_play=True)
            steps, size, seconds = map(sum, zip(*(play(league, each) for each in range(count)), strict=True))
            print(
                f"{name}, render_mode {mode}: {steps / count:.0f} steps, {size / count / 1000:.1f} kB, "
                f"{seconds / steps * 1000:.1f} ms a step"
            )


if __name__ == "__main__":
    main()
