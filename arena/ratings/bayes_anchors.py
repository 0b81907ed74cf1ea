"""A league's `anchors`: how they are written, and which entrants they mean."""

from collections.abc import Iterable, Sequence

from arena.model import Entrant, Kind

ANCHOR_PATTERN = r"^[^:=]+(:[0-9]{1,9})?( ?= ?-?[0-9]{1,5}(\.[0-9]+)?)?$"


def have_ratings(anchors: Iterable[str]) -> bool:
    return any("=" in anchor for anchor in anchors)


def check_anchors(anchors: Sequence[str]) -> None:
    if not have_ratings(anchors):
        return
    if bare := [anchor for anchor in anchors if "=" not in anchor]:
        raise ValueError(f'anchors must all have a rating, or none: write "{bare[0]}=1500" or the like')
    if len({_parts(anchor)[:2] for anchor in anchors}) < len(anchors):
        raise ValueError("anchors must not give one entrant two ratings")


def find_anchors(anchors: Iterable[str], lineages: Sequence[list[Entrant]]) -> list[Entrant]:
    """The anchors that have no rating. A bare name is the bot's first version in each group."""
    meant = (_meant(name, version, lineages) for name, version, rating in map(_parts, anchors) if not rating)
    return sorted({each for entrants in meant for each in entrants if each.kind is Kind.BOT})


def given_ratings(anchors: Iterable[str], lineages: Sequence[list[Entrant]]) -> dict[Entrant, float]:
    """Each anchor's rating. A bare name is the bot's very first version or, if it has no bot, the human."""
    given: dict[Entrant, float] = {}
    # A numbered version comes last, and so overrules a bare name that means the same one.
    for name, version, rating in sorted(map(_parts, anchors), key=lambda parts: parts[1] is not None):
        if rating and (meant := _meant(name, version, lineages)):
            given[min(meant, key=lambda each: (each.kind is not Kind.BOT, each.version))] = float(rating)
    return given


def _meant(name: str, version: int | None, lineages: Sequence[list[Entrant]]) -> list[Entrant]:
    """That version of the account's bot or, with no version, the first of each of its lineages."""
    own = [versions for versions in lineages if versions[0].account.name.casefold() == name]
    if version is None:
        return [versions[0] for versions in own]
    return [each for versions in own for each in versions if (each.kind, each.version) == (Kind.BOT, version)]


def _parts(anchor: str) -> tuple[str, int | None, str]:
    entrant, _, rating = anchor.casefold().partition("=")
    name, _, version = entrant.strip().partition(":")
    return name, int(version) if version else None, rating
