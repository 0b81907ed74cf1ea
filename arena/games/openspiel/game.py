"""An OpenSpiel game as a league sees it."""

import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from typing import ClassVar

from msgspec import Struct

from arena.games.openspiel.loading import load_rules
from arena.games.openspiel.state import OpenSpielState

UNSUITABLE = 3
"""The exit status of a trial that has printed a reason as its last line."""
_TRIAL_SECONDS = 60

MARKS = {
    "amazons": ("X", "O"),
    "breakthrough": ("b", "w"),
    "checkers": ("o", "+"),
    "chess": ("black", "white"),
    "chinese_checkers": ("1", "2"),
    "clobber": ("o", "x"),
    "connect_four": ("x", "o"),
    "cursor_go": ("X", "O"),
    "dark_hex": ("x", "o"),
    "dots_and_boxes": ("1", "2"),
    "go": ("X", "O"),
    "gomoku": ("b", "w"),
    "havannah": ("O", "@"),
    "hex": ("x", "o"),
    "lines_of_action": ("x", "o"),
    "mnk": ("x", "o"),
    "nine_mens_morris": ("W", "B"),
    "othello": ("x", "o"),
    "pentago": ("O", "@"),
    "phantom_go": ("X", "O"),
    "phantom_ttt": ("x", "o"),
    "tic_tac_toe": ("x", "o"),
    "twixt": ("x", "o"),
    "ultimate_tic_tac_toe": ("x", "o"),
    "y": ("O", "@"),
}
"""What stands for each player in OpenSpiel's diagrams, which do not say."""


class OpenSpiel(Struct, frozen=True, forbid_unknown_fields=True):
    side_names: ClassVar[tuple[str, str]] = ("player0", "player1")
    advantage: ClassVar[float] = 0.0
    drawelo: ClassVar[float] = 97.3
    house_bots: ClassVar[Mapping[str, str]] = {"random": "arena_client.house.any_game"}

    variant: str = ""
    """What OpenSpiel's `load_game` takes, such as `go(board_size=9)`."""

    def __post_init__(self) -> None:
        if find_spec("pyspiel") is None:
            raise ValueError("OpenSpiel is not installed. In Arena's folder, run: pip install '.[openspiel]'")
        if not self.variant:
            raise ValueError('name one of OpenSpiel\'s games, as in game = "openspiel:connect_four".')
        _require_trial(self.variant)

    @property
    def title(self) -> str:
        return str(load_rules(self.variant).kind.long_name)

    @property
    def perfect_information(self) -> bool:
        return load_rules(self.variant).perfect_information

    @property
    def marks(self) -> tuple[str, str] | None:
        return MARKS.get(self.variant.partition("(")[0])

    def new_state(self) -> OpenSpielState:
        return OpenSpielState(load_rules(self.variant))


@cache
def _require_trial(variant: str) -> None:
    """Try the variant in another process: OpenSpiel segfaults on some parameters, and is noisy on all."""
    command = [sys.executable, "-P", "-m", "arena.games.openspiel.trial"]
    try:
        trial = subprocess.run(
            command, input=variant, capture_output=True, text=True, errors="replace", timeout=_TRIAL_SECONDS
        )
    except subprocess.TimeoutExpired:
        reason = f"a trial game took over {_TRIAL_SECONDS} s"
    else:
        if trial.returncode == 0:
            return
        crashed = trial.returncode != UNSUITABLE
        reason = "it crashed in a trial game" if crashed else trial.stdout.splitlines()[-1]
    raise ValueError(f"cannot host {variant[:100]!r}: {reason}.")
