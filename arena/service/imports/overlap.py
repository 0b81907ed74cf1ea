"""How a results file relates to what a league already holds. These block, so call them in a thread."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import Engine

from arena.ratings import Result, Source
from arena.results_file.rows import FileRow
from arena.service.imports.redating import repetitions, scores_of
from arena.store.games import GameFilter, list_games
from arena.store.imports import KnownRow, known_rows
from arena.store.results import results_numbered
from bayeselo.formulas import spreadsheet_text

_GAMES_PER_QUERY = 500


class Overlap(NamedTuple):
    new: list[FileRow]
    imports: set[int]
    """The earlier imports that have a row in common with the file."""
    missing: list[int]
    """The results, not yet void, whose rows the file lacks although it seems to follow on from theirs."""
    edited: list[int]
    """Those of the missing that have the players and the minute of a new row."""
    edit_lines: list[int]
    """New rows with the players and the minute of an imported row that the file lacks."""
    copy_lines: list[int]
    """New rows with the players and the minute of a reported or refereed game."""
    repeated: list[int]
    """Other results, of imports whose players and scores the new rows repeat on other dates."""


def overlap_of(engine: Engine, league: str, rows: Sequence[FileRow], *, is_redated: bool) -> Overlap:
    offered, known = {identity_of(row): row for row in rows}, known_rows(engine, league)
    identities = {row.identity for row in known}
    new = {identity: row for identity, row in offered.items() if identity not in identities}
    imports = {row.import_number for row in known if row.identity in offered}
    lacking = [row for row in known if row.identity not in offered]
    standing = [row for row in lacking if not row.is_voided]
    new_games, lacking_games = set(map(_game_in, new)), {_game_in(row.identity) for row in lacking}
    edited = [row.number for row in standing if _game_in(row.identity) in new_games]
    missing = {*edited, *(row.number for row in standing if row.import_number in imports)}
    read = partial(results_numbered, engine, league)
    # An import whose file is not on record may have added to this very sheet, and been corrected since.
    first = min(imports, default=math.inf)
    later = (row for row in standing if not row.file_is_known and row.import_number > first)
    additions = _by_import(later, imports)
    traits = {trait for row in (new.values() if additions else ()) for trait in _traits(row)}
    for addition in additions:
        if all(traits & _traits(result) for result in read(addition)):
            missing.update(addition)
    # The file cannot repeat most of a much longer import, so that one is not read.
    earlier = [read(each) for each in _by_import(lacking, imports) if len(each) < 2 * len(new)]
    repeated = set()
    for results, is_misread in repetitions(earlier, new.values()) if earlier else ():
        numbers = {result.number for result in results if not result.state.is_annulled} - missing
        repeated |= numbers
        if is_misread or is_redated:
            missing |= numbers
    played = set(_games_not_imported(engine, league) if new else ())
    edit_lines, copy_lines = (
        [row.line for identity, row in new.items() if _game_in(identity) in games]
        for games in (lacking_games, played)
    )
    return Overlap(
        list(new.values()), imports, sorted(missing), edited, edit_lines, copy_lines, sorted(repeated)
    )


def identity_of(row: FileRow) -> str:
    """A row's key, which begins with what an edit most likely leaves alone. Stored, so never change it."""
    game = _game(round(row.played_at), (seat.name for seat in row.seats))
    return f"{game}:{row.content}:{row.occurrence}"


def _game_in(identity: str) -> str:
    return identity.partition(":")[0]


def _game(second: int, names: Iterable[str]) -> str:
    # To the minute, since a workbook that is saved as CSV loses its seconds.
    game = repr((second // 60, sorted(name.casefold() for name in names)))
    return hashlib.blake2b(game.encode(), digest_size=8).hexdigest()


def _games_not_imported(engine: Engine, league: str) -> Iterator[str]:
    """The keys of the reported and refereed games, with names as they are and as a download has them."""
    after = 0
    while games := list_games(engine, league, GameFilter(after=after), _GAMES_PER_QUERY):
        after = games[-1].result.number
        for result in (game.result for game in games if game.result.source is not Source.IMPORTED):
            names = tuple(seat.entrant.account.name for seat in result.seats)
            for spelt in {names, tuple(map(spreadsheet_text, names))}:
                yield _game(int(result.played_at), spelt)


def _by_import(rows: Iterable[KnownRow], related: set[int]) -> list[list[int]]:
    """The numbers of the rows' results, for each import that has no row in common with the file."""
    numbers = defaultdict(list)
    for row in rows:
        if row.import_number not in related:
            numbers[row.import_number].append(row.number)
    return list(numbers.values())


def _traits(game: FileRow | Result) -> set[object]:
    """What a correction leaves alone: the scores if it is of the date, or a seat if it is of a name."""
    scores = scores_of(game)
    return {scores, *((game.played_at // 60, seat) for seat in scores)}
