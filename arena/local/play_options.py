"""The options that a match and a tournament share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from arena.leagues.league import League
from arena.local.adjudication import Adjudication
from arena.local.bot_files import files_of
from arena.local.bots import has_search_limit
from arena.local.contestant import BotSpec
from arena.local.display import Display
from arena.local.journal import JournalHeader, fingerprints
from arena.local.openings import Openings
from arena.local.seeds import Chance
from arena.local.terms import league_and_openings
from arena.model import Json

RESUME_ADVICE = "To carry on, run the same command with --resume."


@dataclass(frozen=True)
class PlayOptions:
    settings: Json
    """The game's settings, as in a league."""
    shuffles_book: bool
    adjudication: Adjudication
    seed: int | None
    parallel: int
    resumes: bool
    is_quiet: bool
    allowed_changes: Sequence[str] = ()
    """Patterns for the files that resuming does not compare."""

    def fixed(self) -> Json:
        """What cannot be changed when play is resumed."""
        rules = msgspec.to_builtins(self.adjudication)
        return {
            **{f"the setting {key}": value for key, value in msgspec.to_builtins(self.settings).items()},
            **{f"--{key.replace('_', '-')}": rule for key, rule in rules.items()},
            "--book-order": "random" if self.shuffles_book else "sequential",
            "--seed": self.seed,
        }

    def league_and_openings(
        self, specs: Iterable[BotSpec], plays: Mapping[str, str | None], chance: Chance, display: Display
    ) -> tuple[League, Openings]:
        # A default clock would cut short the search that the user asked for.
        defaults = {"clock": "none"} if any(map(has_search_limit, specs)) else {}
        shuffler = chance.generator("book") if self.shuffles_book else None
        return league_and_openings(defaults | self.settings, plays, shuffler, display.note)

    def header(
        self, fixed: Json, chance: Chance, league: League, sources: dict[str, str], specs: Iterable[BotSpec]
    ) -> JournalHeader:
        """`specs` are the bots whose files are to be compared one by one."""
        book = [Path(str(self.settings["book"]))] if self.settings.get("book") else []
        marks = fingerprints([*book, *(file for spec in specs for file in files_of(spec))])
        return JournalHeader(fixed, marks, chance, league.game_name, league.terms.as_json(), sources)
