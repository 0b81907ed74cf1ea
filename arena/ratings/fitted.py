"""What the rule sets that fit all games at once have in common: who is listed, and by what rating."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

from arena.model import Account, Entrant, Kind
from arena.ratings.mechanics import amount
from arena.ratings.standings import Estimate, Row, Standings, Table

BoundWeight = Annotated[float, Meta(ge=0, le=10, description="a number from 0 to 10")]
Confidence = Annotated[float, Meta(ge=0.5, le=0.9999, description="a number from 0.5 to 0.9999")]


def describe_listing(measure: str, bound_weight: float, confidence: float, games: int) -> dict[str, str]:
    """Those rules in words, by topic. `measure` is the name of what is fitted."""
    return {
        "Rating": f"{measure} − {bound_weight:g} × bound, where the bound is half the width of the "
        f"{confidence * 100:g}% interval. So a rating climbs a little as it grows more certain.",
        "Listed": f"After {amount(games, 'game')}.",
        "Versions": "A bot's new version starts afresh. The earlier one's games stay in the fit.",
    }


def best_first(estimates: Mapping[Entrant, Estimate]) -> dict[Entrant, Estimate]:
    return dict(sorted(estimates.items(), key=lambda item: (-item[1].rating, item[0])))


def fitted_standings(
    estimate: Callable[[Iterable[Entrant]], dict[Entrant, Estimate]],
    groups: Mapping[Entrant, int],
    versions: Mapping[Account, int] | None,
    *,
    games_to_list: int,
    games: int,
    notes: Sequence[str],
    figures: Mapping[str, float | bool],
) -> Standings:
    """The one table, of each human and each bot's current version. `groups` has everyone who has played."""
    current: dict[Account, int] = {}
    for account, kind, version in groups:
        if kind is Kind.BOT:
            current[account] = max(version, current.get(account, 0))
    bots = [
        Entrant(account, Kind.BOT, version) for account, version in {**current, **(versions or {})}.items()
    ]
    estimates = estimate([*bots, *(each for each in groups if each.kind is not Kind.BOT)])
    listed = {who: each for who, each in estimates.items() if each.games >= games_to_list}
    rows = [_row(who, listed[who], rank) for rank, who in enumerate(listed, 1)]
    unlisted = [_row(who, each, None) for who, each in estimates.items() if who not in listed]
    if not (comparable := len({row.group for row in rows}) <= 1):
        notes = [*notes, "No chain of games links the groups, so ratings compare only within a group."]
    table = Table(
        "overall",
        "Overall",
        tuple(rows),
        tuple(sorted(unlisted, key=lambda row: -row.games)),
        games_to_list,
        games,
        notes=tuple(notes),
        figures={"comparable": comparable, **figures},
    )
    return Standings((table,), estimates=estimates, groups=groups)


def _row(entrant: Entrant, estimate: Estimate, rank: int | None) -> Row:
    return Row(entrant, entrant.account.name, rank=rank, **asdict(estimate))
