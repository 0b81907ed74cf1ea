"""The fast way through a block of PGN, for the layout that nearly every program writes.

That is White, Black and Result on three lines in a row. NumPy finds them without reading the moves.
On anything that could mean something else the scan gives up, and the parser takes the block.
"""

from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from bayeselo.arrays import Ints
from bayeselo.readers.bulk_memo import BulkMemo
from bayeselo.results import BLACK_WINS, DRAW, UNFINISHED, WHITE_WINS

NOT_A_NAME = -1
UNKNOWN_PLAYER = -2

_LONGEST_LINE = 256
# Lets a read of fixed width start anywhere in the text.
PADDING = b" " * 2 * _LONGEST_LINE
_RESULTS = {b'"1-0"]': WHITE_WINS, b'"0-1"]': BLACK_WINS, b'"1/2-1/2"]': DRAW, b'"*"]': UNFINISHED}
UNPLAYED = (b"bye", b"forfeit", b"unplayed", b"walkover", b"no show", b"no-show", b"default")
"""Values of the Termination tag for a point that was given without a game, if there are no moves."""
_LOWER_CASE = np.uint64(0x20202020202020)
_INITIALS = np.array([byte <= ord(" ") or byte in b"WBRTwbrt" for byte in range(256)])
"""Whether a tag that matters can begin with each byte."""


def scan(block: bytes, players: BulkMemo) -> tuple[Ints, Ints, Ints] | None:
    """White, Black and the outcome of each game, or None.

    The block starts a line, outside any comment, and ends with `PADDING`.
    `players` numbers the rest of a line that starts with "[White" or "[Black".
    """
    text = np.frombuffer(block, np.uint8)
    words = np.ndarray((len(block) - 7,), "<u8", block, strides=(1,))

    brackets = np.flatnonzero(text == ord("["))
    brackets = brackets[_INITIALS.take(text.take(brackets + 1))]
    names = words[brackets + 1]
    tags = brackets[_may_matter(names)]
    if len(tags) % 3:
        return None
    white, black, result = tags.reshape(-1, 3).T
    if not (
        ((text[tags - 1] == ord("\n")) | (tags == 0)).all()
        and _start_with(words, white, b"[White ").all()
        and _start_with(words, black, b"[Black ").all()
        and _start_with(words, result, b"[Result ").all()
    ) or _may_be_commented(block, white):
        return None
    if _may_be_unplayed(words, brackets[_begin(names | _LOWER_CASE, b"termina")]):
        return None

    outcomes, values = np.full(len(result), -1), result + len(b"[Result ")
    head, tail = words[values], words[values + 8]
    for spelling, outcome in _RESULTS.items():
        outcomes += (outcome + 1) * (_begin(head, spelling[:8]) & _begin(tail, spelling[8:]))
    starts = tags.reshape(-1, 3)[:, :2].ravel() + len(b"[White")
    lengths = tags.reshape(-1, 3)[:, 1:].ravel() - starts
    if (outcomes < 0).any() or lengths.max(initial=0) > _LONGEST_LINE:
        return None
    seats = players.look_up(block, starts, lengths)
    return None if (seats == NOT_A_NAME).any() else (seats[::2], seats[1::2], outcomes)


def _may_matter(names: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """Which of these first eight bytes after a bracket could open one of the three tags, in any spelling."""
    letters = names.view(np.uint8).reshape(-1, 8)
    folded = names | _LOWER_CASE
    matters: NDArray[np.bool_] = letters[:, 0] <= ord(" ")
    for name in (b"white", b"black", b"result"):
        # Signed, so that the first byte of a curly quote is low too.
        matters |= _begin(folded, name) & (letters.view(np.int8)[:, len(name)] <= ord('"'))
    return matters


def _may_be_unplayed(words: NDArray[np.uint64], terminations: Ints) -> bool:
    if not len(terminations):
        return False
    opening = b'[Termination "'
    values = words[terminations + len(opening)] | _LOWER_CASE
    return not _start_with(words, terminations, opening).all() or any(
        _begin(values, start).any() for start in (b" ", *(value[:7] for value in UNPLAYED))
    )


def _begin(words: NDArray[np.uint64], prefix: bytes) -> NDArray[np.bool_]:
    mask, wanted = (1 << 8 * len(prefix)) - 1, int.from_bytes(prefix, "little")
    found: NDArray[np.bool_] = words & np.uint64(mask) == np.uint64(wanted)
    return found


def _start_with(words: NDArray[np.uint64], positions: Ints, prefix: bytes) -> NDArray[np.bool_]:
    found = _begin(words[positions], prefix[:8])
    return found & _start_with(words, positions + 8, prefix[8:]) if prefix[8:] else found


def _may_be_commented(block: bytes, games: Ints) -> bool:
    """Whether the last brace before some game, or before the end of the block, is an opening one."""
    if b"{" not in block:
        return False
    edges = [0, *games.tolist(), len(block)]
    opened, closed = (map(block.rfind, repeat(brace), edges, edges[1:]) for brace in (b"{", b"}"))
    return any(map(int.__gt__, opened, closed))
