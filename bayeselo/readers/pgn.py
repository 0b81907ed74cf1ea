"""Players and results from PGN. Moves are never interpreted, so any game that is recorded as PGN will do."""

import re
from collections.abc import Callable, Iterator
from io import BufferedIOBase

import numpy as np

from bayeselo.arrays import Ints
from bayeselo.errors import UnreadableInput
from bayeselo.readers import pgn_scan, text
from bayeselo.readers.bulk_memo import BulkMemo
from bayeselo.readers.collector import Collector, Memo
from bayeselo.results import UNFINISHED

BLOCK_SIZE = 1 << 20
LONGEST_LINE = 1 << 24
# A comment that quotes a game and runs on for longer than this was never closed.
_LONGEST_QUOTATION = 1 << 20

# Many programs do not escape quotes. Such a value ends at the first quote that a bracket follows.
_VALUE = rb'[ \t]*+%b((?<=")(?>(?:[^"\\\n]++|\\.)*)|[^\n]{0,1024}?)%b[ \t]*\]' % (text.QUOTE, text.QUOTE)
_TAG = rb"\[[ \t]*+(\w++)" + _VALUE
_COMMENT = rb"\{[^}]*+\}|;[^\n]*+|(?<![^\n])%[^\n]*+"
_MOVES = rb"(?:[^\[{;%]++|" + _COMMENT + rb"|%|(?!" + _TAG + rb")\[)+"
_TOKENS = re.compile(_TAG + rb"\s*+|(?P<moves>" + _MOVES + rb")|(?P<odd_comment>\{)")
# This stops at a comment that holds a brace. It is slower, so it is kept for blocks that may have been cut.
_WARY_TOKENS = _TOKENS.pattern.replace(rb"[^}]", rb"[^{}]")
_GAME_TAG = re.compile(rb"\[[ \t]*+(?i:event|white|black|result)[ \t]*+" + text.QUOTE)
_COMMENTS = re.compile(_COMMENT)
_REST_OF_TAG = re.compile(_VALUE)
_ESCAPE = re.compile(rb'\\(["\\])')
_LAST_RESULT = re.compile(rb"(?<!\S)(1-0|0-1|1/2-1/2)\s*$")
# A square, or whatever follows a move number and is neither a result nor a null move.
_A_MOVE = re.compile(rb"[a-z]\d|[1-9]\.++\s*+(?!1-0|0-1|1/2|Z0)\w")
_NEXT_GAME = b'\n[White "'
# A second one of these starts another game, even with no moves in between.
_ONCE_A_GAME = frozenset([b"event", b"round", b"white", b"black", b"result", b"termination"])
_NEEDED = frozenset([b"white", b"black", b"result"])


def read_pgn(stream: BufferedIOBase, collector: Collector, warn: Callable[[str], None]) -> None:
    """Collect every game. One that cannot be used is left out and reported to `warn`, with its line."""
    parser = _Parser(collector, warn)
    players = BulkMemo(parser.player_on_line)
    line = 1
    for block, ends_a_game in _blocks(stream):
        games = pgn_scan.scan(block, players) if parser.between_games and ends_a_game else None
        if games is None:
            parser.parse(block, line, ends_a_game=ends_a_game)
        else:
            parser.skip_block()
            parser.add_scanned(*games)
        line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
    parser.finish()


def _blocks(stream: BufferedIOBase) -> Iterator[tuple[bytes, bool]]:
    """The file in blocks of whole lines, padded for the scan, with whether each was cut between games."""
    rest = b""
    while more := stream.read(BLOCK_SIZE):
        if b"\n" not in more:
            more = more[:-1].replace(b"\r", b"\n") + more[-1:]
        next_game = more.rfind(b"\n[Event ") + 1 or more.rfind(_NEXT_GAME) + 1
        if cut := next_game or more.rfind(b"\n") + 1:
            yield b"".join([rest, memoryview(more)[:cut], pgn_scan.PADDING]), bool(next_game)
            rest = more[cut:]
        else:
            rest += more
        if len(rest) > LONGEST_LINE:
            raise UnreadableInput(f"a line is longer than {LONGEST_LINE >> 20} MB")
    yield rest + pgn_scan.PADDING, True


class _Parser:
    """Reads any layout, token by token, and keeps its place from one block to the next."""

    def __init__(self, collector: Collector, warn: Callable[[str], None]) -> None:
        self._collector, self._warn = collector, warn
        self._anonymous_games = self._unplayed_games = 0
        self._players = Memo(self._number)
        self._outcomes = Memo[bytes, int | None](lambda result: text.outcome(text.decoded(result)))
        self._cells: list[float] = []
        self._tags: dict[bytes, bytes] = {}
        self._game_line = 0
        self._seems_unplayed = False
        """Whether the Termination tag says so, and no move has yet shown otherwise."""
        self._last_moves = b""
        self._open_comment = b""
        """The comment in which the last block ended."""
        self._comment_line = 0

    @property
    def between_games(self) -> bool:
        return not self._open_comment and self._tags.keys() <= {b"event", b"round"}

    def player_on_line(self, rest_of_line: bytes) -> int:
        tag = _REST_OF_TAG.match(rest_of_line)
        number = self._players[tag[1]] if tag and rest_of_line[tag.end() :].isspace() else None
        return pgn_scan.NOT_A_NAME if number is None else number

    def skip_block(self) -> None:
        self._tags, self._last_moves, self._seems_unplayed = {}, b"", False

    def add_scanned(self, white: Ints, black: Ints, outcomes: Ints) -> None:
        anonymous = np.minimum(white, black) == pgn_scan.UNKNOWN_PLAYER
        if games := int(anonymous.sum()):
            self._leave_out_anonymous(games, unfinished=int((outcomes[anonymous] == UNFINISHED).sum()))
            white, black, outcomes = white[~anonymous], black[~anonymous], outcomes[~anonymous]
        self._collector.tally.add(white, black, outcomes)

    def parse(self, block: bytes, line: int, *, ends_a_game: bool = False, is_last: bool = False) -> None:
        if self._open_comment:
            block, line, self._open_comment = self._open_comment + block, self._comment_line, b""
        tokens, position, counted, closing = _TOKENS, 0, 0, 0
        while token := tokens.search(block, position):
            start, position = token.span()
            if (kind := token.lastgroup) == "moves":
                if tokens is _TOKENS and b"[" in token[0] and _GAME_TAG.search(token[0]):
                    tokens, position = re.compile(_WARY_TOKENS), start
                else:
                    self._read_moves(token[0])
            elif kind == "odd_comment":
                tokens = re.compile(_WARY_TOKENS)
                if 0 <= closing < position:
                    closing = block.find(b"}", position)
                line, counted = line + block.count(b"\n", counted, start), start
                position = self._pass_comment(block, start, closing, line, is_last)
            elif (name := token[1].lower()) in _ONCE_A_GAME:
                if self._last_moves or name in self._tags:
                    self._end_game()
                if _NEEDED.isdisjoint(self._tags):
                    line, counted = line + block.count(b"\n", counted, start), start
                    self._game_line = line
                self._tags[name] = token[2]
                if name == b"termination":
                    self._seems_unplayed = token[2].strip().lower() in pgn_scan.UNPLAYED
        if ends_a_game and self._tags.keys() >= _NEEDED and not (self._seems_unplayed or self._open_comment):
            self._end_game()
        self._hand_over()

    def finish(self) -> None:
        if self._open_comment:
            self.parse(b"", self._comment_line, is_last=True)
        self._end_game()
        self._hand_over()
        if count := self._anonymous_games:
            games = "1 game is" if count == 1 else f"{count:,} games are"
            self._warn(f'{games} left out: White or Black is "?", an unknown player')
        if count := self._unplayed_games:
            games = "1 bye or forfeit is" if count == 1 else f"{count:,} byes or forfeits are"
            self._warn(f"{games} left out: the Termination tag says that no game was played")

    def _number(self, written: bytes) -> int | None:
        name = _ESCAPE.sub(rb"\1", written)
        return pgn_scan.UNKNOWN_PLAYER if text.decoded(name).strip() == "?" else self._collector.number(name)

    def _read_moves(self, moves: bytes) -> None:
        if self._seems_unplayed and _A_MOVE.search(_COMMENTS.sub(b" ", moves)):
            self._seems_unplayed = False
        if self._seems_unplayed or not self._tags.keys() >= _NEEDED:
            moves = _COMMENTS.sub(b" ", moves)
        self._last_moves = moves.rstrip()[-16:] or self._last_moves

    def _pass_comment(self, block: bytes, opening: int, closing: int, line: int, is_last: bool) -> int:
        """Where to read on after a comment that holds a brace, or has no end in this block (`closing` is -1).

        A comment may quote a game. It was cut short if that game opens a comment, or nothing closes it.
        Its own game is then left out, as the program that stopped there may write it again.
        """
        end = len(block) if closing < 0 else closing
        is_long = end - opening > _LONGEST_QUOTATION
        game = _GAME_TAG.search(block, opening, end)
        if game and (block.find(b"{", game.end(), end) >= 0 or (closing < 0 and (is_last or is_long))):
            if _LAST_RESULT.search(self._last_moves):
                self._warn(f"line {line}: a comment after the end of a game is not closed")
                self._end_game()
            else:
                self._warn(f"line {line}: a comment is not closed, so its game was cut short and is left out")
                self.skip_block()
            return game.start()
        # A file that is still being written may well stop inside a comment, and that loses nothing.
        if closing < 0 and not is_last:
            self._open_comment = b"{" if is_long else block[opening:].removesuffix(pgn_scan.PADDING)
            self._comment_line = line + (block.count(b"\n", opening) if is_long else 0)
        return end + 1

    def _end_game(self) -> None:
        tags, moves, is_unplayed = self._tags, self._last_moves, self._seems_unplayed
        self.skip_block()
        if _NEEDED.isdisjoint(tags):
            return
        if b"result" not in tags and (marker := _LAST_RESULT.search(moves)):
            tags[b"result"] = marker[1]
        white, black = self._players[tags.get(b"white", b"")], self._players[tags.get(b"black", b"")]
        outcome = self._outcomes[tags.get(b"result", b"*")]
        if is_unplayed:
            self._collector.tally.rows += 1
            self._unplayed_games += 1
        elif white is None or black is None:
            self._leave_out(f"it does not name {'White' if white is None else 'Black'}")
        elif outcome is None:
            self._leave_out(f"{text.quoted(text.decoded(tags[b'result']))} is not a result")
        elif pgn_scan.UNKNOWN_PLAYER in (white, black):
            self._leave_out_anonymous(1, unfinished=int(outcome == UNFINISHED))
        else:
            self._cells += (white, black, outcome, 1)

    def _leave_out(self, reason: str) -> None:
        self._warn(f"line {self._game_line}: a game is left out: {reason}")

    def _leave_out_anonymous(self, games: int, unfinished: int) -> None:
        """Count the games of unknown players. Unfinished ones would not be rated, so they get no warning."""
        self._collector.tally.rows += games
        self._collector.tally.unfinished += unfinished
        self._anonymous_games += games - unfinished

    def _hand_over(self) -> None:
        self._collector.tally.add_rows(self._cells)
        self._cells = []
