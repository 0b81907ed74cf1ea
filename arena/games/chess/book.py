"""Opening books: lines of play in PGN, or positions in EPD or FEN."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import dropwhile, pairwise
from pathlib import Path

import chess

from arena.games.chess.state import ChessState
from bayeselo.errors import BadLine

Opening = tuple[str, ...]
"""What to deal: a FEN unless it is the usual one, then moves in UCI."""

MAX_MEGABYTES = 20

_DASHES = re.compile("[\u2010-\u2015\u2212]")
_EVALUATION = "-+=/±∓⩲⩱∞□⨀⟳→↑⇆"

# python-chess's reader skips what it cannot read, and joins lines of play that have no tags between them.
# Either would change an opening without a word.
_PGN_TOKEN = re.compile(
    rf"""\[\s*(?P<tag>\w+)\s*"(?P<value>(?>\\["\\]|.)*?)"\s*\]
    | (?P<ignored>\{{[^}}]*\}}?|;.*|^%.*|\$\d+|[!?]+|e\.p\.|\ufeff|(?!--)[{_EVALUATION}]+)
    | (?P<bracket>[()])
    | (?P<result>1-0|0-1|1/2-1/2|½-½|\*)
    | (?P<number>\d+(?![-\d])[.…\s]*)
    | (?P<move>[^\s(){{;$!?*]+|\S)""",
    re.VERBOSE | re.MULTILINE,
)
# A second one of these starts another game, even with no moves in between.
_ONCE_A_GAME = ("event", "fen")
_START_OF_GAME = re.compile(r'\n(?:\[\w+ "|1\.)')
_EMPTY_ROW = re.compile(r"\n[ \t]*\n")
_MOVES_AFTER_POSITION = re.compile(r"moves|\d+\.\S*")
_EPD_COUNTERS = {"hmvc": "0", "fmvn": "1"}
_STANDARD_CHESS = {"", *(alias.lower() for alias in chess.Board.aliases)}
_CHESS960 = {"chess960", "chess 960", "fischerandom", "fischerrandom", "fischer random"}


def read_book(path: Path, *, chess960: bool = False) -> list[Opening]:
    """Read a book. Raises ValueError, with the file and line, unless every opening can be played on from."""
    with refusing_unreadable(path):
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise ValueError(f"the book {path} is over {MAX_MEGABYTES} MB; keep a part of it.")
        content = path.read_bytes()
    openings = []
    for opening in parse_book(path, content, chess960=chess960):
        if isinstance(opening, BadLine):
            raise ValueError(f"the book {path}, {opening}.")
        openings.append(opening)
    if not openings:
        raise ValueError(f"the book {path} holds no openings.")
    return openings


@contextmanager
def refusing_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(f"cannot read the book {path}: {error.strerror}.") from error


def is_pgn(path: Path) -> bool:
    return path.suffix.lower() == ".pgn"


def parse_book(path: Path, content: bytes, *, chess960: bool) -> Iterator[Opening | BadLine]:
    """The openings in a book, or in a part of it from the start of one. Lines count from that start."""
    # Only names and comments are ever outside ASCII.
    text = _DASHES.sub("-", re.sub("\r\n?", "\n", content.decode("utf-8-sig", errors="replace")))
    if "\0" in text:
        raise ValueError(f"the book {path} is not UTF-8 text; save it as PGN or EPD in UTF-8.")
    try:
        yield from (_read_pgn if is_pgn(path) else _read_positions)(text, chess960)
    except BadLine as bad:
        yield bad


class _Line:
    """An opening as it is read."""

    def __init__(self, chess960: bool, fen: str | None = None) -> None:
        self.state = ChessState(fen or chess.STARTING_FEN, chess960=chess960)
        self.actions = [self.state.fen()] if fen else []
        self._refuse_if_over()

    def play(self, san: str) -> None:
        try:
            move = self.state.board.parse_san(san.rstrip(_EVALUATION) or san)
        except chess.AmbiguousMoveError as error:
            raise ValueError(f"{san!r} could be more than one move") from error
        except ValueError:
            move = chess.Move.null()
        if not move:
            raise ValueError(f"{san[:20]!r} is not a legal move there")
        self.state.deal(move.uci())
        self.actions.append(move.uci())
        self._refuse_if_over()

    def _refuse_if_over(self) -> None:
        if ending := self.state.ending:
            raise ValueError(f"the game is already over ({ending.reason.replace('_', ' ')})")


def _read_positions(text: str, chess960: bool) -> Iterator[Opening | BadLine]:
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.replace(";", " ").split()
        if fields and not fields[0].startswith("#"):
            try:
                yield tuple(_Line(chess960, _fen_of(line, fields)).actions)
            except ValueError as error:
                yield BadLine(str(error)[:200], number)


def _fen_of(line: str, fields: list[str]) -> str:
    if len(fields) < 4 or fields[0].count("/") != 7:
        raise ValueError(f"{line[:20]!r} is not EPD or FEN (a book in PGN must be named *.pgn)")
    if _MOVES_AFTER_POSITION.fullmatch(next(dropwhile(str.isdecimal, fields[4:]), "")):
        raise ValueError("moves follow the position; write the book as PGN with FEN tags")
    if any(field.count("/") == 7 and field[0] != '"' for field in fields[4:7]):
        raise ValueError("there are two positions; put each on a line of its own")
    counters = fields[4:6]
    if not (counters and counters[0].isdecimal()):
        operands = dict(pairwise(fields[4:]))
        counters = [operands.get(opcode, default) for opcode, default in _EPD_COUNTERS.items()]
    return " ".join(fields[:4] + counters)


def _read_pgn(text: str, chess960: bool) -> Iterator[Opening | BadLine]:
    for tags, movetext in _games(_main_line(text)):
        line = _Line(chess960)
        recent: deque[re.Match[str]] = deque(maxlen=2)
        has_moves = is_bad = False
        for token in (*tags, *movetext):
            if has_moves and _is_move_one(token, line):
                if not is_bad:
                    yield tuple(line.actions)
                line, has_moves, is_bad = _Line(chess960), False, False
            try:
                if not is_bad:
                    line = _read_token(token, line, recent if has_moves else (), chess960)
            except ValueError as error:
                is_bad = True
                yield _fault_at(token, str(error)[:200])
            has_moves |= token.lastgroup == "move"
            recent.append(token)
        if line.actions and not is_bad:
            yield tuple(line.actions)


def _read_token(token: re.Match[str], line: _Line, recent: Sequence[re.Match[str]], chess960: bool) -> _Line:
    """The opening with the token read into it. `recent` is empty until its first move."""
    tag = (token["tag"] or "").lower()
    if token.lastgroup == "move":
        if recent and _starts_row_unnumbered(token, recent):
            raise ValueError(
                "a row with no move number could start an opening or continue the one above; "
                "number the moves, or put each opening on one row and end it with *"
            )
        line.play(token[0])
    elif token.lastgroup == "number" and not line.actions and _number(token) > 1:
        raise ValueError(f"an opening starts at move {_number(token)}, but has no FEN tag")
    elif tag == "fen":
        return _Line(chess960, token["value"])
    elif tag == "variant" and (variant := token["value"].lower()) not in _STANDARD_CHESS:
        if variant not in _CHESS960:
            raise ValueError(f"{token['value'][:20]!r} is not standard chess")
        if not chess960:
            raise ValueError("this opening needs the setting chess960 = true")
    return line


def _games(tokens: Iterable[re.Match[str]]) -> Iterator[tuple[list[re.Match[str]], list[re.Match[str]]]]:
    """Each game's tags, which may be in any order, and its movetext."""
    tags: dict[str, re.Match[str]] = {}
    movetext: list[re.Match[str]] = []
    for token in tokens:
        tag = (token["tag"] or "").lower()
        if token.lastgroup == "result" or (tag and movetext) or (tag in _ONCE_A_GAME and tag in tags):
            yield list(tags.values()), movetext
            tags, movetext = {}, []
        if tag:
            tags[tag] = token
        elif token.lastgroup != "result":
            if not movetext and token.lastgroup == "number" and _number(token) == 1:
                _refuse_stray_position(tags)
            movetext.append(token)
    yield list(tags.values()), movetext


def _refuse_stray_position(tags: dict[str, re.Match[str]]) -> None:
    fen, event = tags.get("fen"), tags.get("event")
    if fen and event and _EMPTY_ROW.search(fen.string, fen.end(), event.start()):
        raise _fault_at(
            fen,
            "this position could be an opening by itself or belong to the game below; "
            "end it with *, or delete the empty row",
        )


def _number(token: re.Match[str]) -> int:
    return int(re.sub(r"\D", "", token[0])[:9])


def _is_move_one(token: re.Match[str], line: _Line) -> bool:
    written = "".join(token[0].split())
    return written == "1." or (written == "1" and line.state.board.turn == chess.WHITE)


def _starts_row_unnumbered(move: re.Match[str], recent: Sequence[re.Match[str]]) -> bool:
    """Whether a row starts with a move that no number covers. A number covers the two moves after it."""
    is_numbered = any(token.lastgroup == "number" for token in recent)
    return not is_numbered and "\n" in move.string[recent[-1].end() : move.start()]


def _main_line(text: str) -> Iterator[re.Match[str]]:
    """The tokens outside comments and variations."""
    variations: list[re.Match[str]] = []
    for token in _PGN_TOKEN.finditer(text):
        if token[0] == "(":
            variations.append(token)
        elif token[0] == ")" and variations:
            variations.pop()
        elif token[0] == ")":
            raise _fault_at(token, "no variation is open for this ) to close")
        elif token[0].startswith("{") and _is_left_open(token[0]):
            raise _fault_at(token, "a comment is never closed")
        elif not variations and token.lastgroup != "ignored":
            yield token
    if variations:
        raise _fault_at(variations[0], "a variation is never closed")


def _is_left_open(comment: str) -> bool:
    """Whether a comment runs to the end of the file, or over further games to another comment's end."""
    next_game = _START_OF_GAME.search(comment)
    return not comment.endswith("}") or bool(next_game and "{" in comment[next_game.end() :])


def _fault_at(token: re.Match[str], cause: str) -> BadLine:
    return BadLine(cause, token.string.count("\n", 0, token.start()) + 1)
