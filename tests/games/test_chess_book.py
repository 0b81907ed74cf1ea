"""Opening books, as people save them and as they get them wrong."""

from itertools import permutations

import pytest

from arena.games import public_settings
from arena.games.chess import Chess
from arena.games.chess.book import MAX_MEGABYTES, read_book
from arena.leagues.config import parse_leagues
from arena.model import SetupError

INDIAN = "rnbqkb1r/pppppppp/5n2/8/3P4/8/PPP1PPPP/RNBQKBNR w KQkq - 1 2"
ENDGAME = "4k3/8/8/8/8/8/4P3/4K3 b - -"


@pytest.mark.parametrize(
    "text",
    [
        '[Event "a"]\n[White "\\"]"]\n\n1. e4 e5 *\n\n[Event "b"]\n\n1. d4 1/2-1/2\n',
        '\ufeff[Event "a"]\r\n1.e4 e5\r\n[Event "b"]\r\n1.d4',
        "1. e4 e5\n1. d4\n",
        "e4 e5 * d4 *",
        "e4 e5 *\nd4 *",
        "1.\ne4\ne5\n1 d4",
        "1. e4 += e5 +- * 1. d4± *",
        "1. e4 = e5 \u2212/+ 1\u20130\n1. d4 ∞ ½\u2013½",
        "% note\n{Open\n1. c4} 1. e4! $1 (1. c4 (1. f4) {)} e5) 1... e5?! ; a3\n\n\n1. d4 1-0",
        "1. e2e4 1. ... e7-e5 0-1 1. d4",
    ],
)
def test_pgn_in_any_layout(tmp_path, text):
    (tmp_path / "book.PGN").write_text(text, encoding="utf-8")
    assert read_book(tmp_path / "book.PGN") == [("e2e4", "e7e5"), ("d2d4",)]


def test_pgn_with_start_positions_and_castling(tmp_path):
    castle = "4k3/8/8/8/8/8/8/4K2R w K - 0 1"
    tags = [f'[FEN "{ENDGAME} 0 9"]', f'[Event "é"] [FEN "{castle}"] 1. 0-0 Ke7 *', "1. e4"]
    (tmp_path / "book.pgn").write_text("\n".join(tags), encoding="latin-1")
    assert read_book(tmp_path / "book.pgn") == [(f"{ENDGAME} 0 9",), (castle, "e1g1", "e8e7"), ("e2e4",)]


@pytest.mark.parametrize("gap", ["\n", "\n\n", " "])
@pytest.mark.parametrize(
    "tags", list(permutations([f'[FEN "{INDIAN}"]', '[Event "x"]', '[SetUp "1"]'])), ids=range(6)
)
def test_tags_in_any_order(tmp_path, tags, gap):
    header = gap.join(tags)
    (tmp_path / "book.pgn").write_text(f"{header}\n\n2. c4 e6 *\n\n{header}\n\n*\n\n{header}\n\n2. Nf3")
    assert read_book(tmp_path / "book.pgn") == [(INDIAN, "c2c4", "e7e6"), (INDIAN,), (INDIAN, "g1f3")]


def test_epd_and_fen(tmp_path):
    lines = [
        "# endings",
        ENDGAME.replace("-", "\u2013"),
        "",
        f"  {ENDGAME}\t3 9;",
        f'{ENDGAME} bm Kd7; id "x"; hmvc 4; fmvn 7;',
    ]
    (tmp_path / "book.epd").write_text("\r\n".join(lines), encoding="utf-8")
    assert read_book(tmp_path / "book.epd") == [(f"{ENDGAME} {counts}",) for counts in ("0 1", "3 9", "4 7")]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("b.pgn", None, "No such file"),
        ("b.pgn", '[Event "?"]\n\n*', "holds no openings"),
        ("b.epd", "\n", "holds no openings"),
        ("b.pgn", "1. e4 e5 *\n1. e4 e5 2. Nf9 *", "line 2: 'Nf9' is not a legal move"),
        ("b.pgn", "e4 e5\nd4 d5\nc4 c5\n", "line 2: a row with no move number"),
        ("b.pgn", "1. e4 e5\nd4 d5 *", "line 2: a row with no move number"),
        ("b.pgn", "1. e4 --", "line 1: '--' is not a legal move"),
        ("b.pgn", "1. d4 d5 2. Nf3 e6 3. Nd2", "could be more than one move"),
        ("b.pgn", "1. e4 {open\n1. d4", "line 1: a comment is never closed"),
        ("b.pgn", "\n1. e4 (1. c4\n1. d4", "line 2: a variation is never closed"),
        ("b.pgn", "1. f3 e5\n2. g4 Qh4#", r"line 2: the game is already over \(checkmate\)"),
        ("b.pgn", "Nf3 Nf6 Ng1 Ng8 " * 2 + "e4", "threefold repetition"),
        ("b.pgn", '[Variant "Atomic"] 1. e4', "not standard chess"),
        ("b.pgn", "1. e4".encode("utf-16-le").decode(), "not UTF-8"),
        ("b.pgn", f'[FEN "{INDIAN}"]\n\n[Event "b"]\n\n1. e4 *', "line 1: this position could be"),
        ("b.pgn", f'[FEN "{INDIAN}"] *\n2. c4 e6', "line 2: an opening starts at move 2"),
        ("b.pgn", "1. e4 {open\n1. d4 {shut} e5", "line 1: a comment is never closed"),
        ("b.epd", f"{ENDGAME} 0 9 moves e8e7", "line 1: moves follow the position"),
        ("b.epd", f"{ENDGAME} 0 9 9... Ke7", "line 1: moves follow the position"),
        ("b.epd", f"{ENDGAME} 0 9 {INDIAN}", "line 1: there are two positions"),
        ("b.txt", "1. e4 e5", r"line 1: .*must be named \*.pgn"),
        ("b.epd", f"{ENDGAME}\n4k3/8/8/8/8/8/8/4K3 w - -", "line 2: the game is already over"),
        ("b.epd", "8/8/8/8/8/8/4P3/4K3 w - -", "line 1: .*no black king"),
        ("b.epd", "4k3/8/8/8/8/8/4P3/4K3 x - -", "line 1: .*turn"),
    ],
)
def test_a_bad_book_stops_start_up(tmp_path, name, text, problem):
    if text is not None:
        (tmp_path / name).write_text(text)
    with pytest.raises(SetupError, match=problem) as refusal:
        parse_leagues({"leagues": {"blitz": {"game": "chess", "book": name}}}, tmp_path)
    assert str(tmp_path / name) in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_a_huge_book_is_refused_unread(tmp_path):
    with (tmp_path / "book.pgn").open("wb") as file:
        file.truncate(MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(ValueError, match=f"over {MAX_MEGABYTES} MB"):
        read_book(tmp_path / "book.pgn")


def test_the_book_is_read_once_when_first_needed_and_then_goes_round(tmp_path):
    path = tmp_path / "book.pgn"
    game = Chess(str(path))
    path.write_text("1. e4 * 1. d4 *")
    assert game.opening(0) == ("e2e4",)
    path.unlink()
    assert [game.opening(number) for number in (1, 2)] == [("d2d4",), ("e2e4",)]
    assert public_settings(game) == {}
