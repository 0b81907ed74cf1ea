"""Looks up many short slices of a text at once, several times faster than a dict does one by one."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from bayeselo.arrays import Ints
from bayeselo.readers.collector import Memo

_SLOT_BITS = 15
_MOST_WORDS = 6
_MULTIPLIERS = np.array(
    [pow(0x9E3779B97F4A7C15, 1 + word, 1 << 64) for word in range(_MOST_WORDS)], np.uint64
)


class BulkMemo:
    """A table of recent slices, each in the slot that its hash gives, in front of a dict of them all.

    A slice counts as found only if all of its bytes match, so a collision costs time and nothing else.
    """

    def __init__(self, work_out: Callable[[bytes], int]) -> None:
        self._all = Memo(work_out)
        self._words = np.zeros((_MOST_WORDS, 1 << _SLOT_BITS), np.uint64)
        self._values = np.zeros(1 << _SLOT_BITS, np.int64)

    def look_up(self, text: bytes, starts: Ints, lengths: Ints) -> Ints:
        """The value of each `text[start : start + length]`, which does not begin with a zero byte.

        The text goes on for longer than the longest slice, and 8 bytes more, after every start.
        """
        # With at least one zero at its end, no slice matches the beginning of a longer one.
        width = int(lengths.max(initial=0)) // 8 + 1
        slices = np.ndarray((len(text) - 8 * width,), f"S{8 * width}", text, strides=(1,))[starts]
        words = slices.view(np.uint64).reshape(-1, width)
        words &= (255 * np.tri(8 * width, k=-1, dtype=np.uint8)).view(np.uint64).take(lengths, axis=0)
        if width > _MOST_WORDS:
            return self._one_by_one(slices)
        slots = (words @ _MULTIPLIERS[:width] >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        values = self._values.take(slots)
        differs = np.zeros(len(slots), bool)
        for known, word in zip(self._words, words.T, strict=False):
            differs |= known.take(slots) != word
        if len(missing := np.flatnonzero(differs)):
            values[missing] = self._one_by_one(slices[missing])
            kept = missing[np.unique(slots[missing], return_index=True)[1]]
            self._words[width:, slots[kept]] = 0
            self._words[:width, slots[kept]] = words[kept].T
            self._values[slots[kept]] = values[kept]
        return values

    def _one_by_one(self, slices: NDArray[np.bytes_]) -> Ints:
        return np.fromiter(map(self._all.__getitem__, slices.tolist()), np.int64, len(slices))
