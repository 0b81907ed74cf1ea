"""Tiny games of other shapes than two sides in turn. `install_tiny_games` lets a league name them."""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from types import MappingProxyType

from arena.games import Ending, IllegalAction, IllegalActions, Prompt, Side, sides_of


class _Tiny:
    advantage = 0.0
    drawelo = 97.3
    house_bots = MappingProxyType({})


class Bidding:
    def __init__(self, players, lots):
        self.coins, self.won, self.lots = [9] * players, [0] * players, lots

    @property
    def acting(self):
        return sides_of(len(self.coins))

    @property
    def ending(self):
        return None if self.lots else Ending("sold_out", points=self.won)

    def points(self):
        return [*self.won]

    def prompt_for(self, side):
        return Prompt({"coins": self.coins[side], "lots": self.lots}, default="0")

    def step(self, actions):
        reasons = {
            side: f"Bid a number from 0 to {self.coins[side]}."
            for side, bid in actions.items()
            if bid not in map(str, range(self.coins[side] + 1))
        }
        if reasons:
            self.refuse(reasons)
        bids = [int(actions[side]) for side in self.acting]
        for side, bid in enumerate(bids):
            self.coins[side] -= bid
            self.won[side] += bid == max(bids) > 0
        self.lots -= 1
        return {side: {"bids": bids} for side in self.acting}

    def refuse(self, reasons):
        raise IllegalActions(reasons)

    def render(self):
        return f"coins {self.coins}, won {self.won}"


@dataclass(frozen=True)
class SealedBids(_Tiny):
    """All bid at once, in free form, from 9 coins. All pay, and each highest bid above 0 gets a point."""

    players: int = 3
    lots: int = 3
    title = "Sealed bids"
    perfect_information = True

    @property
    def side_names(self):
        return tuple(f"bidder{side}" for side in range(self.players))

    def new_state(self):
        return Bidding(self.players, self.lots)


class Rolls:
    to_act = Side.FIRST

    def __init__(self):
        self.needs_seed, self.rolls, self.total = True, [], 0

    @property
    def ending(self):
        return None if self.needs_seed or self.rolls else Ending("rolled", points=[self.total])

    def chance(self):
        return {}

    def deal(self, action):
        self.needs_seed, self.rolls = False, Random(int(action)).choices(range(-3, 7), k=3)

    def prompt(self):
        return Prompt({"roll": self.rolls[0]}, ["leave", "take"])

    def apply(self, action):
        if action not in ("leave", "take"):
            raise IllegalAction("Take it or leave it.")
        self.total += self.rolls.pop(0) * (action == "take")
        return {"total": self.total}

    def render(self):
        return f"total {self.total}, to come {self.rolls}"


@dataclass(frozen=True)
class Solo(_Tiny):
    """One side takes or leaves each of three numbers from -3 to 6, which come from a seed."""

    title = "Take or leave"
    side_names = ("player",)
    perfect_information = False
    default_rules = "average"

    def new_state(self):
        return Rolls()


class Hand:
    def __init__(self):
        self.cards, self.calls = [], []

    @property
    def to_act(self):
        return Side(len(self.calls) % 3)

    @property
    def ending(self):
        if len(self.calls) < 3:
            return None
        stakes = [2 if call == "stay" else 1 for call in self.calls]
        best = max(range(3), key=lambda side: (stakes[side], self.cards[side]))
        return Ending("shown", points=[sum(stakes) * (side == best) - stakes[side] for side in range(3)])

    def chance(self):
        left = [card for card in "12345" if card not in self.cards]
        return dict.fromkeys(left, 1 / len(left)) if len(self.cards) < 3 else {}

    def deal(self, action):
        self.cards.append(action)

    def prompt(self):
        return Prompt({"card": self.cards[self.to_act], "calls": [*self.calls]}, ["fold", "stay"])

    def apply(self, action):
        if action not in ("fold", "stay"):
            raise IllegalAction("Fold or stay.")
        self.calls.append(action)
        return {}

    def render(self):
        return f"cards {self.cards}, calls {self.calls}"


@dataclass(frozen=True)
class HighCard(_Tiny):
    """Three sides are each dealt a secret card, and fold or stay in turn. The best to stay takes the pot."""

    title = "High card"
    side_names = ("north", "east", "west")
    perfect_information = False
    default_rules = "average"

    def new_state(self):
        return Hand()


def install_tiny_games(folder, monkeypatch):
    """Makes them `sealed_bids`, `solo` and `high_card`, in this process and in those that it starts."""
    (info := folder / "tiny" / "tiny-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: tiny\nVersion: 1\n")
    games = {"sealed_bids": SealedBids, "solo": Solo, "high_card": HighCard}
    lines = [f"{name} = {__name__}:{game.__name__}" for name, game in games.items()]
    (info / "entry_points.txt").write_text("\n".join(["[arena.games]", *lines]))
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setenv("PYTHONPATH", f"{info.parent}:{Path(__file__).parents[2]}")
    # The check starts eight processes, and test_determinism.py shows that these games pass it.
    monkeypatch.setattr("arena.games.determinism._compare_processes", lambda _: None)
