"""A league's `anchors`: how they are written, and which entrants they mean."""

from collections.abc import Collection, Iterable, Sequence

from arena.model import Entrant, Kind

ANCHOR_PATTERN = r"^[^:=]+(:[0-9]{1,9})?( ?= ?-?[0-9]{1,5}(\.[0-9]+)?)?$"
_Lineages = Collection[tuple[int, list[Entrant]]]


def have_ratings(anchors: Iterable[str]) -> bool:
    return any("=" in anchor for anchor in anchors)


def check_anchors(anchors: Sequence[str]) -> None:
    if not have_ratings(anchors):
        return
    if bare := [anchor for anchor in anchors if "=" not in anchor]:
        raise ValueError(f'anchors must all have a rating, or none: write "{bare[0]}=1500" or the like')
    if len({_parts(anchor)[:2] for anchor in anchors}) < len(anchors):
        raise ValueError("anchors must not give one entrant two ratings")


def find_anchors(anchors: Iterable[str], lineages: _Lineages) -> dict[Entrant, int]:
    """Finds each anchor and its group. A bare name is the bot's first version there: the next may differ."""
    found: dict[Entrant, int] = {}
    for name, version, _ in map(_parts, anchors):
        for group, versions in lineages:
            if versions[0].kind is Kind.BOT and versions[0].account.name.casefold() == name:
                meant = (
                    versions[:1] if version is None else [bot for bot in versions if bot.version == version]
                )
                found |= dict.fromkeys(meant, group)
    return found


def given_ratings(anchors: Iterable[str], lineages: _Lineages) -> dict[Entrant, float]:
    """Each anchor's rating. A bare name is the bot's very first version or, if it has no bot, the human."""
    given: dict[Entrant, float] = {}
    # A numbered version comes last, and so overrules a bare name that means the same one.
    for name, version, rating in sorted(map(_parts, anchors), key=lambda parts: parts[1] is not None):
        meant = [
            entrant
            for _, versions in lineages
            if versions[0].account.name.casefold() == name
            for entrant in versions
            if version is None or (entrant.kind, entrant.version) == (Kind.BOT, version)
        ]
        if meant:
            given[min(meant, key=lambda each: (each.kind is not Kind.BOT, each.version))] = float(rating)
    return given


def _parts(anchor: str) -> tuple[str, int | None, str]:
    entrant, _, rating = anchor.casefold().partition("=")
    name, _, version = entrant.strip().partition(":")
    return name, int(version) if version else None, rating
