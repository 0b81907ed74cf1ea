"""What the `--anchor` options mean."""

from collections.abc import Iterable

from bayeselo.readers.text import tidied
from bayeselo.results import Results


def anchors_named(options: Iterable[str], results: Results[str]) -> list[str] | dict[str, float]:
    """The anchors' names or, if they were written as NAME=ELO, their ratings."""
    bare: list[str] = []
    given: dict[str, float] = {}
    for option in map(tidied, options):
        name, equals, value = (part.strip() for part in option.rpartition("="))
        # An engine may well be called "sf depth=5".
        if option in results.numbers or not equals:
            bare.append(_player(option, results))
            continue
        try:
            rating = float(value)
        except ValueError:
            raise ValueError(f"the anchor {option!r} is neither a player nor NAME=ELO") from None
        if _player(name, results) in given and given[name] != rating:
            raise ValueError(f"the anchor {name!r} is given two ratings")
        given[name] = rating
    if bare and given:
        raise ValueError(f"give every anchor a rating, or none: write --anchor '{bare[0]}=ELO'")
    return given or bare


def _player(name: str, results: Results[str]) -> str:
    if name not in results.numbers:
        from difflib import get_close_matches

        hint = "".join(f"; did you mean {near!r}?" for near in get_close_matches(name, results.names, 1))
        raise ValueError(f"the anchor {name!r} has no finished game{hint}")
    return name
