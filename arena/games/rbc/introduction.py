"""What a newcomer reads before a first game."""

INTRODUCTION = """
<p>This is chess in which <strong>you cannot see the enemy's pieces</strong>.
Capture the king to win. There is no check, so nobody warns you.</p>
<ol>
  <li><strong>Sense.</strong> Each turn, first choose a square.
  You see what stands in the 3×3 window around it. Your opponent does not learn where you looked.</li>
  <li><strong>Move</strong>, or pass. A queen, rook or bishop captures the first enemy in its way and stops.
  A blocked pawn, or a pawn's diagonal with nothing to take, wastes the turn.</li>
  <li><strong>Listen.</strong> You are told the square of every capture, yours or theirs,
  but not which enemy piece it involved.</li>
</ol>
<p>Pieces that you have sensed stay on the board, faded, though they may have moved since.
Put markers where you guess that others are.</p>
"""
