"""Sets up each game of a match or a tournament, and saves and shows what comes of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from arena.games import Record
from arena.league import League
from arena.local.adjudication import Adjudication
from arena.local.contestant import GamePlayer, LocalSeat
from arena.local.display import Display
from arena.local.game import Failure, LocalGame
from arena.local.openings import Opening
from arena.local.output import UNSHOWN, Transcript
from arena.local.replays import GamesFolder
from arena.local.saved_game import SavedGame
from arena.local.seeds import Chance
from arena.model import SIDES
from arena_client.terminal import printable

_FAILURES_FILE = "failures.txt"
_MOST_FAILURES_SHOWN = 5
"""The most failures that are shown for each bot."""


@dataclass
class GameRecorder:
    league: League
    adjudication: Adjudication
    chance: Chance
    folder: GamesFolder
    display: Display
    _shown: dict[str, set[Failure]] = field(default_factory=dict)

    def new_game(
        self, number: int, bots: Sequence[GamePlayer], opening: Opening, key: tuple[int, ...] = ()
    ) -> LocalGame:
        """A tournament gives its `key`, since its games' numbers depend on which ended first."""
        room, name = self.league.hosting.output_kb * 1024, key or (number,)
        seats = [
            LocalSeat(
                self.chance.preparation(*name, int(side)),
                Transcript(room, partial(self.display.output, f"{bots[side].spec.label}, game {number}")),
            )
            for side in SIDES
        ]
        dice = self.chance.generator("dice", *name)
        return LocalGame(self.league, number, bots, opening, self.adjudication, seats, dice)

    def note_files(self, bots: Iterable[GamePlayer]) -> None:
        for bot in bots:
            self.folder.note_files(bot.new_files())

    def save(self, game: LocalGame, record: Record, key: tuple[int, ...] = ()) -> SavedGame:
        scheduled = record.match
        saved = SavedGame(
            scheduled.number,
            tuple(entrant.account.name for entrant in scheduled.entrants),
            record.odds or (record.clock, record.clock),
            list(record.actions),
            record.ending,
            scheduled.scheduled_at,
            len(game.opening),
            tuple(seat.preparation for seat in game.seats),
            key,
            record.digest,
        )
        for failure in game.failures:
            self.report(f"Game {scheduled.number}: ", failure)
            if failure.side is not None:
                transcript = game.seats[failure.side].transcript
                transcript.end_line()
                transcript.add("".join(f"{UNSHOWN}{line}\n" for line in _account_of(failure)))
        self.folder.save_game(saved, record, [seat.transcript.text() for seat in game.seats])
        return saved

    def report(self, prefix: str, failure: Failure) -> None:
        lines = _account_of(failure, prefix)
        shown = self._shown.setdefault(failure.who, set())
        if failure not in shown and len(shown) < _MOST_FAILURES_SHOWN:
            shown.add(failure)
            self.display.note(*lines)
        self.folder.log(_FAILURES_FILE, map(printable, lines))


def _account_of(failure: Failure, prefix: str = "") -> list[str]:
    return [f"{prefix}{failure.who} {failure.what}{':' if failure.details else '.'}", *failure.details]
