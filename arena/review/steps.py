"""`arena steps`: local games as data for learning."""

from collections.abc import Iterator
from pathlib import Path

from arena.leagues.league import League
from arena.local.saved_game import SavedGame
from arena.model import Json, SetupError
from arena.referee import Referee, ReplayError
from arena.referee.step_lines import StepLines
from arena.review.finding import find_game, games_in, latest_folder


def steps_at(place: str | None, settings: Json) -> Iterator[bytes]:
    """The lines of the games with a result, in a folder, in a file or at an address."""
    is_folder = place is None or Path(place).is_dir()
    found = games_in(latest_folder(place)) if is_folder else find_game(str(place), settings)
    for saved in sorted(found.games, key=lambda game: game.number):
        if saved.ending.is_result:
            try:
                yield from steps_of(found.league, saved)
            except ReplayError as error:
                raise SetupError(f"Game {saved.number}: {error}") from None


def steps_of(league: League, saved: SavedGame) -> Iterator[bytes]:
    chosen = {side: len(saved.chosen_by(side)) for side in saved.sides}
    lines = StepLines(Referee(*league.terms, odds=saved.controls), saved.log, chosen)
    return lines.pieces(saved.number, saved.names, saved.ending)
