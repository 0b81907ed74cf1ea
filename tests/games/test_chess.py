"""Chess: its endings, what each side is told, and its PGN."""

import io
import random

import chess
import chess.pgn
import pytest

from arena.games import Ending, IllegalAction, Played, Record, Side
from arena.games.chess import Chess, ChessState
from arena.games.record import write_file
from arena.model import Account, Entrant, Kind, Origin, ScheduledGame
from arena.referee import Referee, Timing

WHITE, BLACK = Side
START = chess.STARTING_FEN
KNIGHTS = "g1f3 g8f6 f3g1 f6g8 "


@pytest.mark.parametrize(
    ("fen", "moves", "ending"),
    [
        (START, "f2f3 e7e5 g2g4 d8h4", Ending("checkmate", BLACK)),
        ("7k/8/8/6Q1/8/8/8/K7 w - - 0 1", "g5g6", Ending("stalemate")),
        ("7k/8/8/8/8/8/r7/KN6 w - - 0 1", "a1a2", Ending("insufficient_material")),
        (START, KNIGHTS * 2, Ending("threefold_repetition")),
        ("7k/8/6K1/8/8/8/8/R7 b - - 98 80", "h8g8 a1a2", Ending("fifty_moves")),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a8", Ending("checkmate", WHITE)),
        # The first occurrence differs from the rest by a right to castle, or to take en passant.
        (
            "4k3/8/8/8/8/8/8/4K2R w K - 0 1",
            "h1h2 e8e7 h2h1 e7e8 " * 2 + "h1h2",
            Ending("threefold_repetition"),
        ),
        (START, "e2e4 a7a6 e4e5 d7d5 " + KNIGHTS * 2 + "g1f3", Ending("threefold_repetition")),
        # A double push that no pawn can take makes no difference.
        (START, "e2e4 e7e5 " + KNIGHTS * 2, Ending("threefold_repetition")),
    ],
)
def test_the_game_ends_on_the_last_move_and_not_before(fen, moves, ending):
    state = ChessState(fen)
    for move in moves.split():
        assert state.ending is None
        state.apply(move)
    assert state.ending == ending
    assert not state.prompt().actions


def test_random_games_agree_with_a_board_that_keeps_its_history():
    dice, reasons = random.Random(1), set()
    for fen in [START, *["r3k3/7p/8/8/8/8/P7/4K2R w Kq - 0 1", "k7/p7/P7/8/8/7p/7P/7K w - - 0 1"] * 6]:
        state, board = ChessState(fen), chess.Board(fen)
        while not state.ending:
            assert sorted(state.prompt().actions) == sorted(move.uci() for move in board.legal_moves)
            move = dice.choice(state.prompt().actions)
            board.push_uci(move)
            assert state.apply(move) == {"fen": board.fen()}
            assert bool(state.ending) == (
                board.is_game_over() or board.is_repetition(3) or board.is_fifty_moves()
            )
        reasons.add(state.ending.reason)
    assert len(reasons) >= 3


@pytest.mark.parametrize("chess960", [False, True])
def test_the_quick_moves_and_fens_are_those_of_python_chess(chess960):
    dice, seen = random.Random(2), set()
    busy = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
    pins = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1"
    swap = "1rk4r/pp4pp/8/8/8/8/PP4PP/R4KR1 w GAhb - 0 1"
    for number in range(30):
        starts = [swap, Chess(chess960=True).opening(number)[0]] if chess960 else [START, busy, pins]
        fen = starts[number % len(starts)]
        state, board = ChessState(fen, chess960=chess960), chess.Board(fen, chess960=chess960)
        while not state.ending and board.ply() < 60:
            moves = list(board.legal_moves)
            assert list(state.prompt().actions) == [move.uci() for move in moves]
            rare = [m for m in moves if board.is_castling(m) or board.is_en_passant(m) or m.promotion]
            move = dice.choice(rare or moves)
            seen |= (
                {"castling"}
                if board.is_castling(move)
                else {"passing"}
                if board.is_en_passant(move)
                else set()
            )
            board.push(move)
            assert state.apply(move.uci()) == {"fen": board.fen(shredder=chess960)}
    assert seen == {"castling", "passing"}


def test_chess960_with_no_book_goes_through_every_starting_position():
    game = Chess(chess960=True)
    assert len({game.opening(number)[0] for number in range(960)}) == 960


def test_each_side_is_told_the_moves_that_it_has_not_seen():
    state = ChessState()
    state.deal("e2e4")
    assert state.prompt().observation == {"start": START, "moves": ["e2e4"], "fen": state.fen()}
    state.apply("c7c5")
    assert state.prompt().observation == {"start": START, "moves": ["e2e4", "c7c5"], "fen": state.fen()}
    state.apply("g1f3")
    assert state.prompt().observation == {"moves": ["g1f3"], "fen": state.fen()}


@pytest.mark.parametrize("action", ["0000", "e1h1", "a7a8", "O-O", START])
def test_only_the_moves_on_offer_are_taken(action):
    with pytest.raises(IllegalAction):
        ChessState("4k3/P7/8/8/8/8/8/4K2R w K - 0 1").apply(action)


@pytest.mark.parametrize(
    ("fen", "winner"),
    [
        ("4k3/8/8/8/8/8/P7/4K3 w - - 0 1", None),
        ("4k3/8/8/8/8/8/P7/4K3 b - - 0 1", WHITE),
        ("4kn2/8/8/8/8/8/Q7/4K3 w - - 0 1", None),
        ("4kn2/8/8/8/8/8/P7/4K3 w - - 0 1", BLACK),
    ],
)
def test_a_flag_loses_only_to_a_side_that_could_mate(tmp_path, fen, winner):
    (tmp_path / "book.fen").write_text(fen)
    referee = Referee(Chess(str(tmp_path / "book.fen")), Timing(clock="10"))
    referee.set_up(0)
    for side in Side:
        referee.take(side, 0)
        referee.declare_ready(side, 0)
    referee.run_clock(0)
    referee.check(11)
    assert referee.ending == Ending("time", winner)


def pgn_of(actions, ending, names=("ada", "bo"), clock="60 + 2"):
    entrants = tuple(Entrant(Account(1, name), Kind.BOT) for name in names)
    record = Record(ScheduledGame("blitz", 7, Origin.LADDER, 1_800_000_000, entrants), clock, actions, ending)
    name, text = write_file(Chess(), record)
    assert name == "blitz-7.pgn"
    return text


def test_pgn_has_the_tags_the_moves_and_the_clocks():
    fen = "4k3/8/8/8/8/8/4P3/4K3 b - - 0 9"
    actions = [
        (None, fen, 0),
        (None, "e8d7", 0),
        (WHITE, "e2e4", 5.5),
        (BLACK, "d7d6", 1),
        (WHITE, "e1e2", 3),
    ]
    text = pgn_of([Played(*action) for action in actions], Ending("time", WHITE))
    game = chess.pgn.read_game(io.StringIO(text))
    assert not game.errors
    assert dict(game.headers) == {
        "Event": "blitz",
        "Site": "Arena",
        "Date": "2027.01.15",
        "Round": "7",
        "White": "ada",
        "Black": "bo",
        "Result": "1-0",
        "UTCTime": "08:00:00",
        "TimeControl": "60+2",
        "Termination": "time forfeit",
        "SetUp": "1",
        "FEN": fen,
    }
    moves = [(node.san(), node.clock()) for node in game.mainline()]
    assert moves == [("Kd7", None), ("e4", 56.5), ("Kd6", 61), ("Ke2", 55.5)]


@pytest.mark.parametrize(
    ("ending", "result", "termination"),
    [
        (Ending("resignation", BLACK), "0-1", "normal"),
        (Ending("time"), "1/2-1/2", "time forfeit"),
        (Ending("no_show", WHITE), "1-0", "abandoned"),
        (Ending("aborted"), "*", "unterminated"),
    ],
)
def test_pgn_of_a_game_with_no_moves_and_no_clock(ending, result, termination):
    tags = chess.pgn.read_game(io.StringIO(pgn_of([], ending, clock="none"))).headers
    assert (tags["Result"], tags["Termination"], tags["TimeControl"]) == (result, termination, "-")
    assert "FEN" not in tags


def test_names_stay_inside_their_tags_and_files_can_be_joined():
    names = ('a"]\n[Result "0-1', "{é} \\")
    stream = io.StringIO(pgn_of([Played(WHITE, "e2e4", 1)], Ending("resignation", WHITE), names) * 2)
    for _ in range(2):
        game = chess.pgn.read_game(stream)
        # python-chess leaves PGN's escapes in.
        assert (game.headers["White"], game.headers["Black"]) == (r"a\"] [Result \"0-1", r"{é} \\")
        assert (game.headers["Result"], game.end().san()) == ("1-0", "e4")
    assert chess.pgn.read_game(stream) is None
