"""Which bot has which side in each game of a match. Games are numbered from 1, and bots from 0.

A rotation has a game for each bot, with one opening and one seed. In it, every bot has every side once.
"""

from random import Random


def rotation_of(number: int, bots: int) -> int:
    """The number of a game's rotation, from 0, which is also that of its opening and its seed."""
    return (number - 1) // bots


def lineup_of(number: int, bots: int, sides: int) -> list[int]:
    """The bots, by side. There are as many bots as sides, or any number in a solo game."""
    rotation, shift = divmod(number - 1, bots)
    # Sitting next to a weak bot can be worth more than any side, so the neighbours change too.
    others = list(range(1, bots))
    if rotation > 1 and bots > 3:
        Random(rotation // 2).shuffle(others)
    circle = [0, *(reversed(others) if rotation % 2 else others)]
    return [circle[(shift + side) % bots] for side in range(sides)]
