"""Gives the frozen standings the ratings and places of the deadline's tournament."""

from msgspec.structs import replace

from arena.ratings import Table
from arena.service.deadlines.frozen import BARS, FrozenRow, FrozenStandings
from arena.service.tournaments.views import TournamentStanding, TournamentStatus

_MEAN_RATING = 1500
"""For a rule set that has no `mean_rating` of its own."""
_NO_FIGURES = dict.fromkeys(["rank", "prize_rank", "rating", "elo", "elo_low", "elo_high", "group", "label"])


def placed_by(frozen: FrozenStandings, status: TournamentStatus) -> FrozenStandings:
    """The same entrants in one table, in which no game of the ladder counts."""
    ladder, lines = frozen.tables[0]
    rows = {(row.placing.username, row.placing.kind): row for row in lines}
    placed = [_with_figures(rows.pop((each.name, each.kind)), each, frozen) for each in status.standings]
    others = [
        row._replace(
            placing=replace(row.placing, games=0, **_NO_FIGURES),
            why_not=row.why_not if row.why_not in BARS else "not in the tournament",
        )
        for row in rows.values()
    ]
    table = Table(ladder.name, ladder.title, (), games=status.games)
    left = 0 if status.ended_at else max(1, status.games_left)
    return frozen._replace(
        tables=[(table, [*_with_prizes(placed, frozen), *others])],
        games_left=left,
        groups=[],
        tournament=status,
    )


def _with_figures(row: FrozenRow, standing: TournamentStanding, frozen: FrozenStandings) -> FrozenRow:
    placing = replace(row.placing, games=standing.games, version=standing.version, **_NO_FIGURES)
    if standing.elo is not None and standing.margin is not None:
        mean = getattr(frozen.cut_off.league.rule_set, "mean_rating", _MEAN_RATING)
        elo, rating = mean + standing.elo, mean + standing.tiebreaks["elo_after_forfeits"]
        low, high = elo - standing.margin, elo + standing.margin
        placing = replace(
            placing, rank=standing.rank, rating=rating, elo=elo, elo_low=low, elo_high=high, group=1
        )
    why_not = "withdrawn" if standing.withdrawn else "" if placing.rank else "no games"
    return row._replace(placing=placing, why_not=row.why_not if row.why_not in BARS else why_not)


def _with_prizes(rows: list[FrozenRow], frozen: FrozenStandings) -> list[FrozenRow]:
    """The rows come best first. Of those that shared a person at the cut-off, only the best has a place."""
    ties = {account.name: tied for account, tied in frozen.cut_off.ties.items()}
    better: dict[str, str] = {}
    places: dict[int | None, int] = {}
    done: list[FrozenRow] = []
    eligible = 0
    for row in rows:
        name = row.placing.username
        if row.why_not:
            done.append(row)
        elif name in better:
            done.append(row._replace(why_not=f"shares a person with {better[name]} (bot)"))
        else:
            eligible += 1
            better = {each.name: name for each in ties.get(name, ())} | better
            place = places.setdefault(row.placing.rank, eligible)
            done.append(row._replace(placing=replace(row.placing, prize_rank=place)))
    return done
