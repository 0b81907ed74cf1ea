"""Games from CSV that has a place for each player."""

from collections.abc import Callable, Iterable, Iterator

from bayeselo.errors import BadLine, UnreadableInput
from bayeselo.rankings import Ranking
from bayeselo.readers import text
from bayeselo.readers.collector import Collector
from bayeselo.readers.counts import count_in
from bayeselo.readers.header import Columns
from bayeselo.readers.outcomes import ending
from bayeselo.readers.ranking_rows import RankingReader
from bayeselo.readers.vocabulary import UNRATED_ENDINGS
from bayeselo.results import Results, Seating


def collect_rankings(
    rows: Iterable[tuple[int, list[str]]], columns: Columns, collector: Collector, warn: Callable[[str], None]
) -> None:
    """Collect the games in rows of tidy cells. Raises `UnreadableInput`, with the line of each bad one."""
    reader = RankingReader(columns)

    def rankings() -> Iterator[Ranking[str]]:
        for line, cells, seats, places in reader.games(rows):
            try:
                count = count_in(cells.get("count", "1"))
                is_practice = text.is_yes("practice", cells.get("practice", ""))
                if ending(cells.get("ending", "")) in UNRATED_ENDINGS or is_practice:
                    collector.tally.unfinished += count
                    continue
            except UnreadableInput as error:
                reader.problems.append(BadLine(str(error), line))
                continue
            # Two players may be listed winner first.
            seating = Seating.SIDES if len(seats) > 2 else Seating.WINNER_FIRST
            collector.seating = max(collector.seating, seating)
            collector.tally.rows += 1
            yield Ranking([seat.player for seat in seats], places, count)

    collector.rankings += Results.from_games(rankings())
    if reader.problems:
        raise UnreadableInput(*map(str, reader.problems))
    collector.tally.unfinished += len(reader.not_played)
    if reader.not_played:
        warn(f"games that were not played are left out: {text.some(reader.not_played)}")
