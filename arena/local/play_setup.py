"""What a match and a tournament both do before their first game, and the options that they share."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from arena.leagues.league import League
from arena.local.adjudication import Adjudication
from arena.local.bot_files import files_of
from arena.local.contestant import BotSpec
from arena.local.display import Display
from arena.local.game_loop import GameLoop
from arena.local.journal import JournalHeader, fingerprint, read_journal
from arena.local.replays import GamesFolder, new_folder, played_folders
from arena.local.saved_game import SavedGame
from arena.local.seeds import Chance
from arena.local.terms import Openings, as_played, league_and_openings
from arena.model import Json, SetupError
from arena.referee import ReplayError
from arena_client.terminal import printable

RESUME_ADVICE = "To carry on, run the same command with --resume."
_MOST_DIFFERENCES = 5
_GAMES_REPLAYED = 20
"""How many of the latest games are replayed before resuming, to see that the rules are the same."""


@dataclass(frozen=True)
class PlayOptions:
    """The options that a match and a tournament share."""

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
            "the current folder": printable(str(Path.cwd())),
        }


class PlaySetup:
    """Sets up a match or a tournament: a new one, or the one under `parent` that it resumes."""

    def __init__(self, play: PlayOptions, kind: str, parent: Path, fixed: Json, *, resumes: bool) -> None:
        """`fixed` has its own options that cannot be changed. Raises `SetupError` if it cannot resume."""
        self._play, self._kind, self._parent, self._fixed = play, kind, parent, play.fixed() | fixed
        self.display = Display(is_quiet=play.is_quiet)
        self.path: Path | None = None
        self.earlier: JournalHeader | None = None
        if resumes:
            self._find_earlier()
        self.chance = self.earlier.chance if self.earlier else Chance.of(play.seed)

    def _find_earlier(self) -> None:
        """Finds the latest that was played with these options and with the bots as they are now."""
        refusal, kind, allowed = "", self._kind, self._play.allowed_changes
        for folder in played_folders(self._parent, kind):
            header, games, _ = read_journal(folder)
            changed = [path for path in header.changed_files() if not any(map(path.match, allowed))]
            differences = [*header.differences(self._fixed), *(f"{path} has changed" for path in changed)]
            if not (differences := differences[:_MOST_DIFFERENCES] or _changed_rules(header, games)):
                self.path, self.earlier = folder, header
                return
            advice = " If a file does not affect play, name it with --allow-changed FILE." if changed else ""
            refusal = refusal or f"Cannot resume the {kind} in {folder}: {'; '.join(differences)}.{advice}"
        raise SetupError(refusal or f"There is no {kind} to resume in {self._parent}.")

    def league_and_openings(
        self, specs: Iterable[BotSpec], plays: Mapping[str, str | None], bots: int | None = None
    ) -> tuple[League, Openings]:
        """`specs` are the bots that have loaded. A match gives the number of its `bots`."""
        # A default clock would cut short the search that the user asked for.
        is_limited = any(spec.is_own_engine and spec.engine_command.has_search_limit for spec in specs)
        settings = ({"clock": "none"} if is_limited else {}) | self._play.settings
        shuffler = self.chance.generator("book") if self._play.shuffles_book else None
        league, openings = league_and_openings(settings, plays, shuffler, self.display.note, bots)
        if self.earlier:
            league = as_played(league, self.earlier.terms)
        if self._play.adjudication != Adjudication() and (league.sides != 2 or league.by_points):
            raise SetupError(
                "--draw, --resign and --max-moves need a game that one of two sides wins. "
                "To cut a long game short, give --set max_steps=N."
            )
        return league, openings

    @contextmanager
    def game_loop(
        self, league: League, openings: Openings, specs: Sequence[BotSpec], replays: str = ""
    ) -> Iterator[GameLoop]:
        """Opens the folder. `replays` names the one inside it for the games' files."""
        header = self.earlier or self._new_header(league, specs)
        path, resumes = self.path or new_folder(self._parent, self._kind), bool(self.earlier)
        with closing(GamesFolder(path, header, league.game, resumes=resumes, replays=replays)) as folder:
            if league.viewer:
                folder.save_viewer(league.viewer)
            yield GameLoop(league, openings, self._play.adjudication, self.chance, folder, self.display)

    def _new_header(self, league: League, specs: Sequence[BotSpec]) -> JournalHeader:
        book = [Path(str(name))] if (name := self._play.settings.get("book")) else []
        program = league.program.files if league.program else []
        files = [*book, *program, *(file for spec in specs for file in files_of(spec))]
        marks = {name: fingerprint(Path(name)) for name in map(os.path.abspath, files) if name.isprintable()}
        sources = {spec.name: printable(spec.source) for spec in specs}
        terms = league.terms.as_json()
        return JournalHeader(self._fixed, marks, self.chance, league.game_name, terms, sources)


def _changed_rules(header: JournalHeader, games: Sequence[SavedGame]) -> list[str]:
    for saved in (saved for saved in games[-_GAMES_REPLAYED:] if saved.digest is not None):
        try:
            saved.check(header.terms)
        except ReplayError:
            return [f"the rules no longer give the game that was played as game {saved.number}"]
    return []
