"""Works out what follows from a tournament's games. It is slow, so call it in a thread."""

from collections import defaultdict
from collections.abc import Sequence

from arena.service.tournaments.views import TournamentResults
from arena.store.tournaments import PlayedGame, TournamentRecord
from arena.tournaments import Seed, Snapshot, Standing
from arena.tournaments.status import named_standing
from arena.tournaments.terms import by_seed


def work_out(
    record: TournamentRecord, snapshot: Snapshot, standings: Sequence[Standing], games: Sequence[PlayedGame]
) -> TournamentResults:
    """The games come in the order in which they ended."""
    played: defaultdict[tuple[Seed, Seed], list[PlayedGame]] = defaultdict(list)
    for game in sorted(games):
        played[by_seed(game.key.first, game.key.second)].append(game)
    listed = snapshot.rounds if record.plan.system == "swiss" else ()
    return TournamentResults(
        standings=[named_standing(each, record.entrants[each.seed]) for each in standings],
        crosstable=snapshot.crosstable,
        rounds=snapshot.rounds,
        scores={each.number: snapshot.scores(each) for each in listed},
        bracket=snapshot.bracket(),
        played=dict(played),
        latest_first=[game.number for game in reversed(games)],
        games=snapshot.games_played,
        games_left=snapshot.games_left(),
    )
