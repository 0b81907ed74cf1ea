"""Games that go where sensible play never does."""

import random

import chess

from arena.games.rbc import ReconBlindChess
from arena.model import SIDES
from arena_client.rbc import RbcDriver


def started(bot, side):
    driver = RbcDriver(bot)
    driver.start({"side": ReconBlindChess.side_names[side], "opponent": {"name": "wild"}, "clock": None})
    return driver


def wild_action(state):
    """Fond of pawns, castling and en passant, and never takes a king, so that games run long."""
    prompt = state.prompt()
    if prompt.observation["phase"] == "sense":
        return random.choice(prompt.actions)
    board = chess.Board(state.fen())
    moves = [chess.Move.from_uci(action) for action in prompt.actions[:-1]]
    moves = [
        move
        for move in moves
        if not (chess.between(move.from_square, move.to_square) | 1 << move.to_square) & board.kings
    ]
    rare = [move for move in moves if board.is_castling(move) or board.is_en_passant(move)]
    pawn_moves = [move for move in moves if board.piece_type_at(move.from_square) == chess.PAWN]
    for chance, favoured in (0.9, rare), (0.5, pawn_moves), (0.95, moves):
        if favoured and random.random() < chance:
            return random.choice(favoured).uci()
    return "pass"


def wild_game(bots, turn_limit):
    """Tells both bots of wild actions as if they were their own, as a replay does.

    Yields the state and the driver to act before each action.
    """
    state = ReconBlindChess(turn_limit=turn_limit).new_state()
    drivers = [started(bot, side) for bot, side in zip(bots, SIDES, strict=True)]
    while state.ending is None:
        driver = drivers[state.to_act]
        driver.observe(state.prompt().observation)
        yield state, driver
        action = wild_action(state)
        driver.learn(action, state.apply(action))
