"""The folder of a match or a tournament."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from arena.games import Game, Record
from arena.games.protocol import WithJoinedFiles
from arena.games.record import write_file
from arena.local import journal
from arena.local.bot_files import OpenedFiles
from arena.local.journal import WRITTEN, JournalHeader, has_journal, read_journal
from arena.local.saved_game import SavedGame
from arena.model import SetupError, Side
from arena.model.wording import ordinal
from arena_client.processes.opened_files import FileUse
from arena_client.terminal import printable

_SAVED = re.compile(
    r"journal\.jsonl|failures\.txt|summary\.txt|standings\.(csv|json)|crosstable\.csv|viewer\.html"
    r"|(games/)?game-[0-9]+\.\w+|output/[0-9]+-\w+\.log"
)


def new_folder(parent: Path, kind: str) -> Path:
    """A folder such as `match-003` under `parent`, numbered after the earlier ones."""
    with _writing_in(parent):
        parent.mkdir(parents=True, exist_ok=True)
        numbers = itertools.count(1 + max(_numbered(parent, kind), default=0))
        while True:
            with suppress(FileExistsError):  # Another command has just taken it.
                (folder := parent / f"{kind}-{next(numbers):03}").mkdir()
                return folder


def played_folders(parent: Path, kind: str) -> list[Path]:
    """`parent` if games were played in it, and otherwise those under it in which they were, latest first."""
    if has_journal(parent):
        return [parent]
    numbers = sorted(_numbered(parent, kind), reverse=True) if parent.is_dir() else []
    return [folder for number in numbers if has_journal(folder := parent / f"{kind}-{number:03}")]


def viewer_file(folder: Path) -> Path:
    """Where the games' own viewer is kept, if their program has one."""
    return folder / "viewer.html"


def output_file(folder: Path, number: int, side: Side) -> Path:
    name = side.name.lower() if side <= Side.SECOND else ordinal(side + 1)
    return folder / "output" / f"{number}-{name}.log"


class GamesFolder:
    """Saves each game so that, however the process ends, it is there once or is played again."""

    def __init__(
        self, folder: Path, header: JournalHeader, game: Game, *, resumes: bool, replays: str = ""
    ) -> None:
        """`replays` names the folder, inside this one, for the games' files."""
        self.folder = folder
        self.header = header
        self._game = game
        self._opened = OpenedFiles(header.sources.values())
        self._replays = folder / replays
        self.joined_file: Path | None = None
        """The one file of all the games. It is beside theirs, so that `FOLDER/*.pgn` has each game once."""
        if isinstance(game, WithJoinedFiles) and game.files_join:
            named = self._replays if self._replays.name not in ("", "..") else self._replays.resolve()
            self.joined_file = named.with_name(named.name + game.file_suffix)
        with _writing_in(folder):
            self._replays.mkdir(parents=True, exist_ok=True)
            self._journal = journal.open_journal(folder, resumes=resumes)
            if not resumes:
                self.note(header)
            _, self.earlier_games, self.earlier_notes = read_journal(folder)
            if resumes:
                self._tidy()
        self._note_opened_files()

    def save_game(self, saved: SavedGame, record: Record, outputs: Sequence[str]) -> None:
        with _writing_in(self.folder):
            for side in saved.sides:
                if outputs[side]:
                    (file := output_file(self.folder, saved.number, side)).parent.mkdir(exist_ok=True)
                    file.write_text(outputs[side], encoding="utf-8")
            if saved.ending.is_result:
                self._write_replay(record)
            self._note_opened_files()
            self.note(saved)

    def _note_opened_files(self) -> None:
        """Adds to the files that resuming compares, and takes off those that a bot writes."""
        news = {}
        for path, use in self._opened.take_new().items():
            if not (name := str(path)).isprintable() or self._is_saved_here(path):
                continue
            if use is FileUse.WRITTEN and self.header.files.get(name) != WRITTEN:
                news[name] = WRITTEN
            elif name not in self.header.files:
                news[name] = journal.fingerprint(path)
        if news:
            self.header.files.update(news)
            self.note(journal.FilesNote(news))

    def note(self, entry: journal.Entry) -> None:
        with _writing_in(self.folder):
            self._journal.write(msgspec.json.encode(entry) + b"\n")
            self._journal.flush()

    def save(self, name: str, text: str) -> None:
        with _writing_in(self.folder):
            (self.folder / name).write_text(text, encoding="utf-8", newline="")

    def save_viewer(self, content: bytes) -> None:
        with _writing_in(self.folder):
            viewer_file(self.folder).write_bytes(content)

    def log_failure(self, lines: Iterable[str]) -> None:
        with _writing_in(self.folder), (self.folder / "failures.txt").open("a", encoding="utf-8") as file:
            file.writelines(f"{printable(line)}\n" for line in lines)

    def close(self) -> None:
        with closing(self._journal):
            self._note_opened_files()

    def _is_saved_here(self, path: Path) -> bool:
        path, folder = path.resolve(), self.folder.resolve()
        if path.is_relative_to(folder) and _SAVED.fullmatch(path.relative_to(folder).as_posix()):
            return True
        return self.joined_file is not None and path == self.joined_file.resolve()

    def _write_replay(self, record: Record) -> None:
        name, text = write_file(self._game, record)
        (self._replays / name).write_text(text, encoding="utf-8")
        self._join(text)

    def _join(self, text: str) -> None:
        if self.joined_file:
            with self.joined_file.open("a", encoding="utf-8") as file:
                file.write(text)

    def _tidy(self) -> None:
        """Makes the files agree with the journal, which a kill may have left a game behind them."""
        counted = {saved.number for saved in self.earlier_games}
        replays = {}
        for file in [*self._replays.glob("game-*"), *self.folder.glob("output/*")]:
            if found := re.fullmatch(
                r"game-([0-9]+)\.\w+|([0-9]+)-(?:first|second|[0-9]+[a-z]{2})\.log", file.name
            ):
                if int(found[1] or found[2]) not in counted:
                    file.unlink()
                elif found[1] and file.suffix == getattr(self._game, "file_suffix", ".json"):
                    replays[int(found[1])] = file
        if self.joined_file:
            self.joined_file.unlink(missing_ok=True)
        for saved in self.earlier_games:
            if saved.number in replays and saved.ending.is_result:
                self._join(replays[saved.number].read_text("utf-8", "replace"))
            elif saved.ending.is_result:
                self._write_replay(saved.record)


def _numbered(parent: Path, kind: str) -> set[int]:
    names = (re.fullmatch(rf"{kind}-([0-9]+)(\.\w+)?", path.name) for path in parent.iterdir())
    return {int(found[1]) for found in names if found}


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(f"Cannot save replays in {folder}: {error.strerror}.") from error
