"""What the referee asks of every game, and the few things that only some games have."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from arena.model import Ending, Json, Side

if TYPE_CHECKING:
    from arena.games.record import Played, ReadGame, Record

GAME_OVER = "game_over"
"""The reason for an ending of which there is no more to say."""


class IllegalAction(ValueError):
    """The action is malformed or not allowed now. The message must not depend on hidden information."""


class IllegalActions(IllegalAction):
    """Some of the actions of a step are refused, each for its own reason."""

    def __init__(self, reasons: Mapping[Side, str]) -> None:
        super().__init__(" ".join(reasons.values()))
        self.reasons = reasons


@dataclass(frozen=True, slots=True)
class Prompt:
    """What a side that is to act is told."""

    observation: Json
    actions: Sequence[str] | None = None
    """The legal actions. Without a list, any text may be tried, and there must be a `default`."""
    default: str | None = None
    """What the referee plays for a side that is out, in place of the first listed action."""

    @property
    def known_actions(self) -> Iterator[str]:
        """The default, and then the listed actions."""
        if self.default is not None:
            yield self.default
        yield from self.actions or ()


class State(Protocol):
    """A game in progress, where one side acts at a time. The same actions always lead to the same state."""

    @property
    def to_act(self) -> Side:
        """Who acts next. A turn lasts for as long as this stays the same."""

    @property
    def ending(self) -> Ending | None:
        """How the rules ended the game, if they have."""

    def prompt(self) -> Prompt:
        """What the side to act may know and do."""

    def apply(self, action: str) -> Json:
        """Play an action and return what its player learns, or raise IllegalAction and change nothing."""

    def render(self) -> str:
        """The whole state as text, secrets included. Spectators get it once they may see everything."""


class StepState(Protocol):
    """A game in progress in which any sides may act at once. The referee knows every game in this form."""

    @property
    def acting(self) -> Sequence[Side]:
        """Who acts in the next step. Each step is a turn for each of them."""

    @property
    def ending(self) -> Ending | None:
        """How the rules ended the game, if they have."""

    def prompt_for(self, side: Side) -> Prompt:
        """What a side that is acting may know and do."""

    def step(self, actions: Mapping[Side, str]) -> Mapping[Side, Json]:
        """Play an action for each acting side, and return what any of them learns.

        To refuse some, raise IllegalActions and change nothing.
        """

    def render(self) -> str:
        """The whole state as text, secrets included."""


AnyState = State | StepState


class Game(Protocol):
    """A game's rules: a frozen dataclass or msgspec Struct whose fields are its league settings.

    A league that says `game = "name:variant"` sets the field `variant`.
    A setting that cannot work raises ValueError, with the reason.
    """

    @property
    def title(self) -> str: ...

    @property
    def side_names(self) -> tuple[str, ...]:
        """A name for each of its 1 to 16 sides. If their number is a choice, the field `players` makes it."""

    @property
    def perfect_information(self) -> bool:
        """Whether all players, and so spectators, may see each complete step while the game runs."""

    @property
    def advantage(self) -> float:
        """BayesElo's first-move advantage, until a league has enough games to fit its own."""

    @property
    def drawelo(self) -> float:
        """BayesElo's draw constant, until a league has enough games to fit its own."""

    @property
    def house_bots(self) -> Mapping[str, str]:
        """What to pass to `arena-bot connect` for each house bot, by its name."""

    def new_state(self) -> AnyState: ...


@runtime_checkable
class Dealt(Protocol):
    """A state that also takes actions from the server: an opening, or the outcomes of chance."""

    def chance(self) -> Mapping[str, float]:
        """The outcomes, with their probabilities, if chance acts next; otherwise nothing."""

    def deal(self, action: str) -> None:
        """Play an outcome of chance, or an action of the opening. Players learn of it only by `prompt`."""


@runtime_checkable
class Seeded(Dealt, Protocol):
    """A state that draws its own chance. It is dealt a secret seed, a whole number below 2**53, as text."""

    @property
    def needs_seed(self) -> bool: ...


@runtime_checkable
class WithDefaultRules(Protocol):
    """A game that says how a league should rate it."""

    @property
    def default_rules(self) -> str:
        """The name of a rule set: `average` where the points matter, and otherwise `bayeselo`."""


@runtime_checkable
class WithPoints(Protocol):
    """A state that has points before its end. They decide a game that reaches the limit on steps."""

    def points(self) -> Sequence[float]: ...


@runtime_checkable
class WithPicture(Protocol):
    """A state that can be drawn. Its picture may hold secrets: it is shown like `render`."""

    def picture(self) -> Json | None: ...


@runtime_checkable
class WithOpenings(Protocol):
    """A game that can start from a book. Its states are `Dealt`."""

    def opening(self, number: int) -> Sequence[str]:
        """What to deal first. A pair plays each number twice, once from each side."""


def opening_of(game: Game, number: int) -> tuple[str, ...]:
    """What to deal first, which is nothing in a game without openings."""
    return tuple(game.opening(number)) if isinstance(game, WithOpenings) else ()


@runtime_checkable
class WithLargeBooks(Protocol):
    """A game whose setting `book` a local match can read a little at a time."""

    def read_book(
        self, path: str, shuffler: Random | None, pass_over: Callable[[str], None]
    ) -> Iterator[Sequence[str]]:
        """Each opening once. `pass_over` is told of each that is unplayable. With none, raise ValueError."""


@runtime_checkable
class WithMoveCounts(Protocol):
    """A state that a local match can adjudicate as a draw."""

    def move_counts(self) -> tuple[int, int]:
        """The moves that both sides have made, and the turns since one that made progress."""


@runtime_checkable
class WithTimeDraws(Protocol):
    """A state in which running out of time does not always lose."""

    def can_win(self, side: Side) -> bool: ...


@runtime_checkable
class WithDrawOffers(Protocol):
    """A game in which two people may agree to a draw."""

    @property
    def moves_per_draw_offer(self) -> int:
        """A side's actions between its offers, and before its first in a game that counts in standings."""


@runtime_checkable
class WithSummary(Protocol):
    """A game that says what it is, for a league's first page."""

    @property
    def summary(self) -> str:
        """One or two sentences of plain text."""


@runtime_checkable
class WithIntroduction(Protocol):
    """A game without a board of its own that explains itself to someone who has never played."""

    @property
    def introduction(self) -> str:
        """Plain text, with a line for each paragraph."""


@runtime_checkable
class WithMarks(Protocol):
    """A game whose text does not say whose pieces are whose."""

    @property
    def marks(self) -> tuple[str, ...] | None:
        """What stands for each side in `render`, if that is known."""


@runtime_checkable
class WithFileFormat(Protocol):
    """A game whose players have a file format of their own."""

    @property
    def file_suffix(self) -> str:
        """The ending of a file's name, such as `.pgn`."""

    def write_file(self, record: "Record") -> str: ...


@runtime_checkable
class WithJoinedFiles(WithFileFormat, Protocol):
    """A file format in which the files of many games, one after another, make a file too."""

    @property
    def files_join(self) -> bool: ...


@runtime_checkable
class WithFileReader(Protocol):
    """A game whose own format `arena debug` and `arena view` can read."""

    @staticmethod
    def read_file(text: str) -> "ReadGame | None":
        """None if the text is in another format. Raises ValueError if it is damaged."""


@dataclass(frozen=True, slots=True)
class Frame:
    """One moment of a game, as a spectator is shown it."""

    picture: Json
    """What the board's script draws."""
    side: Side | None = None
    """Under whom the list of moves has it."""
    label: str = ""
    """Its entry in that list."""
    caption: str = ""
    """What happened, in a sentence."""
    number: int | None = None
    """Its number in the list of moves, which otherwise counts the turns from 1."""


@dataclass(frozen=True, slots=True)
class BoardFiles:
    """What a browser needs to draw a game. Every file in the folder is public."""

    folder: Path
    script: str
    stylesheet: str
    introduction: str = ""
    """One screen of HTML for someone who has never played."""


@runtime_checkable
class WithBoard(Protocol):
    """A game with a board of its own on the site. Frames may hold secrets: they are shown like `render`."""

    @property
    def board_files(self) -> BoardFiles: ...

    def first_frame(self, state: AnyState) -> Frame: ...

    def next_frame(self, before: Frame, played: "Played", result: Json, state: AnyState) -> Frame:
        """The frame after an action. `state` is as the action left it, and `result` came from `apply`."""
