"""Books as a local match reads them."""

import random
from collections import Counter
from itertools import islice

import pytest

from arena.games.chess import Chess
from arena.games.chess.book import read_book

ENDGAME = "4k3/8/8/8/8/8/4P3/4K3 b - - 0 1"
CHESS960 = "nrbqkbrn/pppppppp/8/8/8/8/PPPPPPPP/NRBQKBRN w GBgb - 0 1"
E4, D4, C4 = ("e2e4",), ("d2d4",), ("c2c4",)


def stream(path, text, shuffler=None, **settings):
    path.write_bytes(text.encode())
    notes = []
    return Chess(**settings).read_book(str(path), shuffler, notes.append), notes


@pytest.mark.parametrize(
    "text",
    [
        f'\ufeff[Event "a"]\r\n[FEN "{ENDGAME}"]\r\n\r\n1... Kd7 *\r\n\r\n[Event "b"]\r\n\r\n1. d4 1-0',
        f'[FEN "{ENDGAME.replace(" b ", " w ")}"]\n{{About\nit}}\n1. e4 *\n1. d4',
        "% note\n1. e4 {or\n1. c4} (\n1. f4 e5)\n1... e5\n1. d4\n1. c4 * 1. f4 *",
        "e4 e5 *\nd4 *\n",
        "1. e4\r1. d4\r",
    ],
)
def test_it_reads_what_a_league_reads(tmp_path, text):
    openings, notes = stream(tmp_path / "b.pgn", text)
    assert (list(openings), notes) == (read_book(tmp_path / "b.pgn"), [])


@pytest.mark.parametrize("shuffler", [None, random.Random(1)])
@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        ("1. g4 e6 2. f4 Qh4# *", "already over"),
        ("1. e4 e5 2. Nf9 Nc6 *", "'Nf9' is not a legal move"),
        ("1. e4 { never closed *", "never closed"),
        ('[FEN "8/8/8/8/8/8/8/8 w - - 0 1"] 1. e4 *', "not legal"),
        (f'[Variant "Chess960"] [FEN "{CHESS960}"] *', "chess960 = true"),
    ],
)
def test_an_unplayable_line_is_named_and_passed_over(tmp_path, bad, problem, shuffler):
    openings, notes = stream(tmp_path / "b.pgn", f"1. e4 *\n\n{bad}\n1. d4 * 1. c4 *\n", shuffler)
    assert sorted(openings) == [C4, D4, E4]
    [note] = notes
    assert note.startswith(f"Passed over line 3 of {tmp_path / 'b.pgn'}: ")
    assert problem in note


def test_a_bad_opening_does_not_take_its_neighbours_on_the_line(tmp_path):
    openings, notes = stream(tmp_path / "b.pgn", "1. e4 1. e5 e6 2. d4 1. d4 * 1. Ke2 * 1. c4")
    assert (list(openings), len(notes)) == ([E4, D4, C4], 2)


def test_a_book_of_any_size_is_read_only_as_far_as_it_is_needed(tmp_path):
    openings, notes = stream(tmp_path / "b.epd", f"{ENDGAME}\nnonsense\n{ENDGAME}\nnonsense\n")
    with (tmp_path / "b.epd").open("ab") as file:
        file.truncate(10**9)
    assert (list(islice(openings, 2)), len(notes)) == ([(ENDGAME,)] * 2, 1)


def test_every_order_is_as_likely(tmp_path):
    dice = random.Random(1)
    orders = Counter(tuple(stream(tmp_path / "b.pgn", "1. e4\n1. d4\n1. c4", dice)[0]) for _ in range(240))
    assert len(orders) == 6
    assert all(20 < count < 60 for count in orders.values())


@pytest.mark.parametrize(
    ("text", "problem"),
    [("", "holds no openings"), ("x\n", "no openings that can be played"), ("x\n" * 999, "the first 100")],
    ids=["empty", "bad", "long"],
)
def test_a_book_with_nothing_to_play_is_refused(tmp_path, text, problem):
    with pytest.raises(ValueError, match=problem):
        next(stream(tmp_path / "b.epd", text)[0])


def test_a_chess960_book(tmp_path):
    text = f'[Variant "Chess960"]\n[FEN "{CHESS960}"]\n1. e4 *\n1. e4 e5 2. Nf3 Nf6 3. Be2 Be7 4. O-O'
    (first, second), _ = stream(tmp_path / "b.pgn", text, chess960=True)
    assert (first, second[-1]) == ((CHESS960, "e2e4"), "e1h1")
