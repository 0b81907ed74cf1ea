"""A small plug-in game, installed with whatever twist a test gives its rules."""

import itertools

_RULES = """
import os, random, time
from dataclasses import dataclass
import numpy
from arena.games import Ending, Prompt, Side

OWN = random.Random(0)

class Count:
    def __init__(self):
        self.total = self.turns = self.secret = 0

    to_act = property(lambda self: Side(self.turns % 2))
    ending = property(lambda self: Ending("counted", Side.FIRST) if self.turns == 4 else None)

    def prompt(self):
        return Prompt({{"total": self.total}}, ["1", "2"])

    def apply(self, action):
        self.turns += 1
        self.total += int(action)
        {twist}
        return {{}}

    def render(self):
        return f"{{self.total}} {{self.secret}}"

@dataclass(frozen=True)
class Counting:
    title = "Counting"
    side_names = ("first", "second")
    perfect_information = True
    advantage = 0.0
    drawelo = 0.01
    house_bots = {{}}

    def new_state(self):
        return Count()
"""
CHANGEABLE = "self.secret += int(os.environ.get('NEW_RULES', 0))"
"""A twist by which the rules change once that variable is set, in a way that no player observes."""
_numbers = itertools.count()


def install_counting(folder, monkeypatch, twist):
    """Returns the game's name, which is a new one each time."""
    name = f"counting{next(_numbers)}"
    (info := folder / "site" / f"{name}-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[arena.games]\n{name} = {name}:Counting\n")
    (info.parent / f"{name}.py").write_text(_RULES.format(twist=twist))
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setenv("PYTHONPATH", str(info.parent))
    return name
