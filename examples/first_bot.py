import random

from arena_client import RbcBot


class FirstBot(RbcBot):
    def move(self, moves):
        king = self.board.king(not self.color)  # where it was last seen
        attacks = [move for move in moves if move.to_square == king]
        return random.choice(attacks or moves) if moves else None
