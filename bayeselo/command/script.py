"""`bayeselo --script`: the everyday commands of the original program, read from standard input."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from bayeselo import fitting
from bayeselo.command import tables
from bayeselo.command.cautions import cautions
from bayeselo.command.loading import load
from bayeselo.command.terminal import explained, printable, tell
from bayeselo.errors import UnreadableInput
from bayeselo.fitting import Fit, search
from bayeselo.ratings import Player, Ratings
from bayeselo.readers.text import decoded, quoted, tidied
from bayeselo.results import Results, Seating
from bayeselo.settings import Intervals, Presentation, Settings

_LINE = re.compile(r"(?P<command>[^\s>]*)(?P<arguments>[^>]*)(?:(?P<redirect>>>?)(?P<file>.*))?", re.DOTALL)
# These tuned the original's grid and prompt. Our grid follows the player, and there is no prompt.
_NOT_NEEDED = ("minelo", "maxelo", "resolution", "prompt")

_Command = Callable[[str], Iterable[str] | None]


def run(options: Namespace) -> int:
    """Runs a script. An unknown command is named and passed over, as in the original; other faults end it."""
    session = _Session(options)
    status = 0
    for number, raw in enumerate(chain.from_iterable(map(bytes.splitlines, sys.stdin.buffer)), 1):
        parts = _LINE.fullmatch(decoded(raw).lstrip("\ufeff").partition(";")[0].strip())
        if parts is None or not parts["command"]:
            continue
        command = session.commands.get(parts["command"].lower())
        if command is None:
            tell(f"line {number}: unknown command {quoted(parts['command'])}")
            status = 1
            continue
        try:
            output = "".join(f"{line}\n" for line in command(parts["arguments"].strip()) or ())
            if parts["redirect"]:
                mode = "a" if parts["redirect"] == ">>" else "w"
                with Path(parts["file"].strip()).open(mode, encoding="utf-8") as file:
                    file.write(output)
        except (OSError, ValueError) as error:
            raise UnreadableInput(f"line {number}: {parts['command']}: {explained(error)}") from error
        if not parts["redirect"]:
            print(output, end="", flush=True)
        if session.ended:
            break
    return status


class _Session:
    def __init__(self, options: Namespace) -> None:
        self.ended = False
        self._options = options
        self._reset("")
        self._start_rating(False)
        self.commands: dict[str, _Command] = {
            "readpgn": self._readpgn,
            "addplayer": lambda name: self._numbered_players.append(tidied(name)),
            "addresult": self._addresult,
            "players": lambda _: tables.players_table(self._numbered_players, self._all_results()),
            "reset": self._reset,
            "elo": self._elo,
            "advantage": lambda text: self._setting("advantage", text),
            "drawelo": lambda text: self._setting("drawelo", text),
            "prior": lambda text: self._setting("prior", text),
            "confidence": self._confidence,
            "mm": self._mm,
            "exactdist": lambda _: self._choose_intervals("exact"),
            "covariance": lambda _: self._choose_intervals("covariance"),
            "variance": lambda _: self._choose_intervals("variance"),
            "offset": self._set_offset,
            "scale": self._set_scale,
            "ratings": self._list_ratings,
            "details": lambda _: tables.details_table(self._shown_players(), self._fitted().results),
            "los": self._los,
            "echo": lambda text: [printable(text)],
            "x": self._leave,
            **dict.fromkeys(_NOT_NEEDED, lambda _: None),
        }

    def _reset(self, _: str) -> None:
        self._results: Results[str] = Results.from_games([])
        self._numbered_players: list[str] = []
        self._added_games: list[tuple[str, str, float]] = []

    def _start_rating(self, inside: bool) -> None:
        self._inside_elo = inside
        self._settings, self._presentation = Settings(), Presentation(intervals="variance")
        self._fit: Fit[str] | None = None
        self._offset, self._scale = 0.0, 1.0

    def _readpgn(self, path: str) -> None:
        if not path:
            raise ValueError("name a file")
        loaded = load([path], self._options)
        self._results += loaded
        self._numbered_players = list(dict.fromkeys([*self._numbered_players, *loaded.names]))

    def _addresult(self, text: str) -> None:
        white, black, result = _whole_numbers(text, -1, -1, -1)
        if not 0 <= min(white, black) <= max(white, black) < len(
            self._numbered_players
        ) or result not in range(3):
            raise ValueError("give two players' numbers, from 0, then 2 (White won), 1 (draw) or 0")
        self._added_games.append((self._numbered_players[white], self._numbered_players[black], result / 2))

    def _elo(self, text: str) -> None:
        if text:
            raise ValueError("ratings cannot be set by hand")
        self._start_rating(True)
        if self._results.names and self._results.seating is not Seating.COLOURS:
            usual = fitting.fit(self._results)
            self._settings = Settings(usual.advantage, usual.drawelo)

    def _all_results(self) -> Results[str]:
        return self._results + Results.from_games(self._added_games) if self._added_games else self._results

    def _leave(self, _: str) -> None:
        self.ended, self._inside_elo = not self._inside_elo, False

    def _setting(self, name: str, text: str) -> list[str]:
        if text:
            self._settings = replace(self._settings, **{name: _number(text)})  # type: ignore[arg-type]
        return [f"{getattr(self._settings, name):g}"]

    def _confidence(self, text: str) -> list[str]:
        if text:
            self._presentation = replace(self._presentation, confidence=_number(text))
        return [f"{self._presentation.confidence:g}"]

    def _mm(self, text: str) -> None:
        fits_advantage, fits_drawelo = _whole_numbers(text, 0, 0)
        results = self._all_results()
        if not results.names:
            raise ValueError("there are no games to rate")
        settings = replace(
            self._settings,
            advantage="fit" if fits_advantage else self._settings.advantage,
            drawelo="fit" if fits_drawelo else self._settings.drawelo,
        )
        self._fit = fit = search(results, settings)
        self._settings = replace(settings, advantage=fit.advantage, drawelo=fit.drawelo)
        self._scale = fit.estimate.model.scale
        self._choose_intervals("variance")
        for caution in cautions(fit, "mm 0 1"):
            tell(caution)

    def _choose_intervals(self, intervals: Intervals) -> None:
        self._presentation = replace(self._presentation, intervals=intervals)

    def _set_offset(self, text: str) -> list[str]:
        value, _, name = tidied(text).partition(" ")
        if not name:
            self._offset = _number(value) if value else self._offset
            return [f"{self._offset:g}"]
        fit = self._fitted()
        if name not in fit.results.numbers:
            raise ValueError(f"no player is named {name!r}")
        self._offset = _number(value) - fit.elo[name] * self._scale / fit.estimate.model.scale
        return []

    def _set_scale(self, text: str) -> list[str]:
        self._scale = _number(text) if text else self._scale
        return [f"{self._scale:g}"]

    def _list_ratings(self, text: str) -> Iterable[str]:
        least, path, ranks = [*text.split(maxsplit=2), "", "", ""][:3]
        (min_games,), (ranks_among_all,) = _whole_numbers(least, 1), _whole_numbers(ranks, 0)
        names = (
            {tidied(decoded(line)) for line in Path(path).read_bytes().splitlines()} - {""} if path else ()
        )
        listed = {
            rank: player
            for rank, player in enumerate(self._shown_players(), 1)
            if player.games >= min_games and (not names or player.name in names)
        }
        name_width = tables.widest(self._fitted().results.names)
        return tables.ratings_table(list(listed.values()), name_width, listed if ranks_among_all else ())

    def _shown_players(self) -> list[Player[str]]:
        fit = self._fitted()
        stretch = self._scale / fit.estimate.model.scale

        def shown(player: Player[str]) -> Player[str]:
            return replace(
                player,
                elo=player.elo * stretch + self._offset,
                plus=player.plus * stretch,
                minus=player.minus * stretch,
                mean_opponent=player.mean_opponent * stretch + self._offset,
            )

        return [shown(player) for player in Ratings.of(fit, self._presentation)]

    def _los(self, text: str) -> Iterable[str]:
        ratings = Ratings.of(self._fitted(), Presentation(intervals="variance"))
        first, count, cell = _whole_numbers(text, 0, len(ratings), 3)
        names = [player.name for player in ratings.players[max(first, 0) :][: max(count, 0)] or ratings]
        if len(names) > tables.LARGEST_MATRIX or cell > 100:
            raise ValueError(
                f"the most is {tables.LARGEST_MATRIX:,} players and a width of 100: try los 0 50"
            )
        name_width = tables.widest(ratings.fit.results.names)
        return tables.superiority_table(names, ratings.superiority_matrix(names), name_width, max(cell, 2))

    def _fitted(self) -> Fit[str]:
        if self._fit is None:
            raise ValueError("there are no ratings yet: run mm first")
        return self._fit


def _number(text: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text) or abs(float(text)) > 1e15:
        raise ValueError(f"{quoted(text)} is not a number that can be used")
    return float(text)


def _whole_numbers(text: str, *defaults: int) -> list[int]:
    words = text.split()
    if len(words) > len(defaults) or not all(re.fullmatch(r"-?\d+", word) for word in words):
        raise ValueError(f"expected no more than {len(defaults)} whole numbers, not {quoted(text)}")
    return [*map(int, words), *defaults[len(words) :]]
