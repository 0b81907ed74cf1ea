import random

import numpy as np

from bayeselo.readers import bulk_memo


def test_colliding_slices_and_prefixes_keep_their_own_values(monkeypatch):
    monkeypatch.setattr(bulk_memo, "_SLOT_BITS", 2)
    dice, numbers = random.Random(1), {}
    memo = bulk_memo.BulkMemo(lambda name: numbers.setdefault(name, len(numbers)))
    names = [b"a" * length + ending for length in (0, 6, 7, 8, 15, 46, 47, 200) for ending in (b"a", b"b")]
    for _ in range(500):
        chosen = dice.choices(dice.sample(names, 3), k=dice.randrange(6))
        lengths = np.array([len(name) for name in chosen], np.int64)
        found = memo.look_up(b"".join(chosen) + b"a" * 300, np.cumsum(lengths) - lengths, lengths)
        assert found.tolist() == [numbers[name] for name in chosen]
