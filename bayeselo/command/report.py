"""`bayeselo FILE...`: read, rate and print."""

import sys
from argparse import Namespace
from dataclasses import fields

from bayeselo.command import plot
from bayeselo.command.anchor_options import anchors_named
from bayeselo.command.cautions import cautions
from bayeselo.command.formats import WRITERS, RatingList
from bayeselo.command.loading import load
from bayeselo.command.tables import LARGEST_MATRIX
from bayeselo.command.terminal import counted, tell
from bayeselo.ratings import rate
from bayeselo.results import Results, Seating
from bayeselo.settings import DRAWELO, Presentation, Settings

_PASSED_ON = [setting.name for setting in (*fields(Settings), *fields(Presentation))]
_FEWEST_DRAWLESS_GAMES = 30
"""With the drawelo of chess, equal players go this long without a draw less than once in 10,000 times."""


def run(options: Namespace) -> int:
    # A bad setting is refused before a long read.
    Settings(
        options.advantage or 0, options.drawelo or 0, options.prior, options.method, options.max_iterations
    )
    Presentation(options.offset, confidence=options.confidence)
    if options.plot is not None:
        plot.check(options.plot)

    results = load(options.files, options)
    if not results.names and not results.unfinished:
        raise ValueError("found no games to rate")
    anchors = anchors_named(options.anchor, results)
    eligible = int((results.games_by_player >= options.min_games).sum())
    if results.names and not eligible:
        raise ValueError(f"nobody has played {counted(options.min_games, 'game')}: lower --min-games")
    if options.los and min(eligible, options.top or eligible) > LARGEST_MATRIX:
        raise ValueError(f"--los shows at most {LARGEST_MATRIX:,} players: add --top or --min-games")

    if is_drawless := options.drawelo is None and _never_draw(results):
        options.drawelo = 0.0
    ratings = rate(results, anchors=anchors, **{name: getattr(options, name) for name in _PASSED_ON})
    by_group = sorted(ratings, key=lambda player: player.group)
    listed = [player for player in by_group if player.games >= options.min_games][: options.top]
    superiority = ratings.superiority_matrix(player.name for player in listed) if options.los else None
    listing = RatingList(ratings, listed, superiority, list(cautions(ratings.fit, "--drawelo auto")))
    if options.plot is not None:
        plot.draw(listed, options.confidence, options.plot)
    WRITERS[options.format](listing, sys.stdout)
    sys.stdout.flush()
    if results.seating is not Seating.COLOURS and None in (options.advantage, options.drawelo):
        tell(
            f"the sides are not White and Black, so advantage is {ratings.advantage:.4g} and drawelo is "
            f"{ratings.drawelo:.4g}: see --advantage and --drawelo"
        )
    elif is_drawless:
        tell(f"no game was drawn, so drawelo is 0: for the original program's, say --drawelo {DRAWELO}")
    for caution in listing.cautions:
        tell(caution)
    return 0 if ratings.converged else 1


def _never_draw(results: Results[str]) -> bool:
    """Whether White and Black plainly play a game that has no draws."""
    return (
        results.seating is Seating.COLOURS and not results.draws and results.games >= _FEWEST_DRAWLESS_GAMES
    )
