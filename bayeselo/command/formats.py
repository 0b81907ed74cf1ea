"""The ratings as a table, as CSV and as JSON."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TextIO

from bayeselo.arrays import Floats
from bayeselo.command import tables
from bayeselo.command.terminal import printable
from bayeselo.formulas import spreadsheet_text
from bayeselo.ratings import Player, Ratings

_FIGURES = (
    "elo",
    "plus",
    "minus",
    "games",
    "wins",
    "draws",
    "losses",
    "score",
    "draw_rate",
    "mean_opponent",
    "group",
)


@dataclass(frozen=True, eq=False)
class RatingList:
    """The players that the command lists, and what it says about them."""

    ratings: Ratings[str]
    listed: Sequence[Player[str]]
    """Group by group, best first."""
    superiority: Floats | None
    cautions: Sequence[str]

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.listed]


def write_table(listing: RatingList, out: TextIO) -> None:
    name_width = tables.widest(listing.names)
    parts = [] if listing.listed else [list(tables.ratings_table([], name_width))]
    for group, players in groupby(listing.listed, lambda player: player.group):
        title = [f"Group {group}"] if listing.ratings.groups > 1 else []
        parts.append([*title, *tables.ratings_table(list(players), name_width)])
    if listing.superiority is not None:
        matrix = tables.superiority_table(listing.names, listing.superiority, name_width)
        parts.append(["Likelihood that the row is stronger than the column, in percent", *matrix])
    settings = listing.ratings.fit.settings
    if settings.fits_advantage or settings.fits_drawelo:
        parts.append([f"advantage {listing.ratings.advantage:.2f}, drawelo {listing.ratings.drawelo:.2f}"])
    print("\n\n".join("\n".join(part) for part in parts), file=out)


def write_csv(listing: RatingList, out: TextIO) -> None:
    import csv

    rows = [row | {"name": spreadsheet_text(printable(str(row["name"])))} for row in _rows(listing)]
    headings = ["rank", "name", *_FIGURES]
    matrix: list[list[float | None]] = [[] for _ in rows]
    if listing.superiority is not None:
        headings += [f"los {printable(name)}" for name in listing.names]
        matrix = _matrix(listing.superiority)
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(headings)
    writer.writerows([*row.values(), *chances] for row, chances in zip(rows, matrix, strict=True))


def write_json(listing: RatingList, out: TextIO) -> None:
    import json

    ratings, results = listing.ratings, listing.ratings.fit.results
    document: dict[str, object] = {
        "players": list(_rows(listing)),
        "games": results.games,
        "unfinished": results.unfinished,
        "self_play": results.self_play,
        "groups": ratings.groups,
        "advantage": _decimals(ratings.advantage, 4),
        "drawelo": _decimals(ratings.drawelo, 4),
        "scale": _decimals(ratings.fit.estimate.model.scale, 7),
        "prior": ratings.fit.settings.prior,
        "offset": ratings.presentation.offset,
        "intervals": ratings.presentation.intervals,
        "confidence": ratings.presentation.confidence,
        "converged": ratings.converged,
        "cautions": listing.cautions,
    }
    if listing.superiority is not None:
        names = listing.names
        document["los"] = {
            name: {other: chance for other, chance in zip(names, row, strict=True) if other != name}
            for name, row in zip(names, _matrix(listing.superiority), strict=True)
        }
    print(json.dumps(document, indent=2), file=out)


WRITERS = {"table": write_table, "csv": write_csv, "json": write_json}


def _rows(listing: RatingList) -> Iterator[dict[str, object]]:
    for _, players in groupby(listing.listed, lambda player: player.group):
        for rank, player in enumerate(players, 1):
            figures = {field: _decimals(getattr(player, field), 4) for field in _FIGURES}
            yield {"rank": rank, "name": player.name, **figures}


def _matrix(superiority: Floats) -> list[list[float | None]]:
    return [
        [None if math.isnan(chance) else chance for chance in row] for row in superiority.round(6).tolist()
    ]


def _decimals(value: float, places: int) -> float:
    return round(value, places) + 0  # Adding zero turns -0.0 into 0.0.
