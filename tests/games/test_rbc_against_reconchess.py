"""Our rules equal reconchess's, on random games and on real ones."""

import csv
import json
import random
from collections import Counter

import chess
from reconchess.utilities import is_illegal_castle, move_actions

from tests import needs
from tests.games.twin import SIDE_OF, Twin, name_of

CORNERS = [
    "castling",
    "failed castling",
    "en passant",
    "promotion",
    "underpromotion",
    "bare promotion",
    "short double push",
    "stopped slide",
    "failed move",
    "pass",
]


def choose_move(board, moves, rng):
    """At random, but leaning towards what uniform play seldom reaches."""
    parsed = [chess.Move.from_uci(move) for move in moves]
    pawn_moves = [move for move in parsed if board.piece_type_at(move.from_square) == chess.PAWN]
    castles = [move for move in parsed if board.is_castling(move)]
    home = chess.BB_BACKRANKS & ~board.kings & ~board.rooks
    castlers = board.kings | board.castling_rights
    enemy_home = chess.BB_RANK_8 if board.turn == chess.WHITE else chess.BB_RANK_1
    enemy_gaps = enemy_home & ~board.occupied if board.castling_rights & enemy_home else 0
    for chance, favoured in [
        (0.8, [move for move in parsed if chess.BB_SQUARES[move.to_square] & enemy_gaps]),
        (0.7, [move for move in pawn_moves if move.to_square == board.ep_square]),
        (0.15, castles),
        (0.8, [move for move in castles if is_illegal_castle(board, move)]),
        (0.3, [chess.Move(move.from_square, move.to_square) for move in parsed if move.promotion]),
        (0.3, [move for move in parsed if move.promotion]),
        (0.3, [move for move in parsed if chess.BB_SQUARES[move.from_square] & home]),
        (0.4, pawn_moves),
        (0.8, [move for move in parsed if not chess.BB_SQUARES[move.from_square] & castlers]),
        (0.9, parsed),
    ]:
        if favoured and rng.random() < chance:
            return rng.choice(favoured).uci()
    return "pass"


def corner_of(before, action, result):
    if action == "pass":
        return "pass"
    move, taken = chess.Move.from_uci(action), result["taken"]
    if before.is_castling(move):
        return "castling" if taken else "failed castling"
    if taken is None:
        return "failed move"
    if len(taken) == 5:
        return {"": "bare promotion", "q": "promotion"}.get(action[4:], "underpromotion")
    if taken != action:
        return "stopped slide" if result["captured"] else "short double push"
    return "en passant" if before.is_en_passant(move) else "plain"


def test_random_games():
    rng = random.Random(1)
    met = Counter()
    for number in range(120):
        twin = Twin(*[(100, None), (12, None), (None, 50), (10, 25)][number % 4])
        while twin.ours.ending is None:
            twin.sense(rng.choice(twin.ours.prompt().actions))
            before = twin.theirs.board.copy(stack=False)
            action = choose_move(before, twin.moves, rng)
            met[corner_of(before, action, twin.move(action)), before.turn] += 1
        met[twin.ours.ending.reason] += 1

        for color in chess.COLORS:
            final = twin.theirs.board.copy(stack=False)
            final.turn = color
            assert twin.ours.offered_moves(SIDE_OF[color]) == [move.uci() for move in move_actions(final)]

    expected = [(corner, color) for corner in CORNERS for color in chess.COLORS]
    expected += ["king_capture", "move_limit", "turn_limit"]
    assert [case for case in expected if met[case] < 2] == []


def replay_record(record, corners):
    twin = Twin(move_limit=None if "past-50-move-limit" in corners else 100)
    for ply in range(sum(map(len, record["senses"].values()))):
        turn, color = ply // 2, "false" if ply % 2 else "true"
        seen = twin.sense(name_of(record["senses"][color][turn]) or "pass")["seen"]
        assert list(seen.items()) == [
            (name_of(square), piece and piece["value"])
            for square, piece in record["sense_results"][color][turn]
        ]
        if turn == len(record["requested_moves"][color]):
            assert "sense-without-move" in corners
            break

        requested, taken = record["requested_moves"][color][turn], record["taken_moves"][color][turn]
        assert twin.move(requested["value"] if requested else "pass") == {
            "taken": taken and taken["value"],
            "captured": name_of(record["capture_squares"][color][turn]),
        }
        fen = chess.Board(twin.ours.fen()).fen() if "old-ep-fen" in corners else twin.ours.fen()
        assert fen == record["fens_after_move"][color][turn]
    return twin.ours.ending


def test_real_games():
    folder = needs.reference_data("rbc-games")
    with (folder / "SOURCES.tsv").open() as sources:
        corners = {row["file"]: row["corners"].split(",") for row in csv.DictReader(sources, delimiter="\t")}
    paths = sorted(folder.glob("*.json"))
    assert [path.name for path in paths] == sorted(corners) != []

    for path in paths:
        record = json.loads(path.read_text())
        ending = replay_record(record, corners[path.name])
        if "KING_CAPTURE" in corners[path.name]:
            assert (ending.reason, ending.winner) == ("king_capture", SIDE_OF[record["winner_color"]]), path
