"""How often the rule for pass marks grades rightly, and after how many games. It is exact, with no sampling.

Run it as `python -m benchmarks.pass_marks`.
"""

from typing import NamedTuple

import numpy as np

from arena.ratings.pass_marks import PassMark


class Chances(NamedTuple):
    passes: float
    within_40: float
    """Of a verdict within 40 games."""
    mean_games: float


def chances(rule: PassMark, mean: float, draws: float = 0, edge: float = 0) -> Chances:
    """For a bot with that mean score and share of draws, which scores `edge` more as the first side."""
    undecided = np.ones(1)  # By the total score, in halves.
    passes = within_40 = mean_games = 0.0
    for games in range(1, rule.most_games + 1):
        score = mean + (edge if games % rule.sides == 1 else -edge / (rule.sides - 1))
        drawn = min(draws, 2 * score, 2 * (1 - score))
        undecided = np.convolve(undecided, [1 - score - drawn / 2, drawn, score - drawn / 2])
        for halves in np.flatnonzero(undecided):
            if (has_passed := rule.verdict(int(halves) / 2, games)) is not None:
                chance, undecided[halves] = undecided[halves], 0
                passes += chance * has_passed
                within_40 += chance * (games <= 40)
                mean_games += chance * games
    return Chances(passes, within_40, mean_games)


def main() -> None:
    print("Sides  Draws  Edge  Worst chance of a right grade  Mean games  Within 40 at 30 points, and at 40")
    for sides, draws, edge in ((2, 0, 0), (2, 0.3, 0), (2, 0, 0.04), (3, 0, 0), (4, 0, 0)):
        right, games, clear = [], [], {30: [1.0], 40: [1.0]}
        for mark in range(50, 91):
            rule = PassMark(mark / 100, sides)
            above, below = (chances(rule, (mark + gap) / 100, draws, edge) for gap in (5, -5))
            right += [above.passes, 1 - below.passes]
            games += [above.mean_games, below.mean_games]
            for gap, found in clear.items():
                means = min(100, mark + gap) / 100, (mark - gap) / 100
                found += [chances(rule, mean, draws).within_40 for mean in means]
        print(
            f"{sides:5}  {draws:5.0%}  {edge:4.0%}  {min(right):29.1%}"
            f"  {min(games):3.0f} to {max(games):3.0f}  {min(clear[30]):22.1%}  {min(clear[40]):9.1%}"
        )


if __name__ == "__main__":
    main()
