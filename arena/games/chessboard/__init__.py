"""What chess and RBC share: FEN, and their board in the browser."""

from pathlib import Path

from arena.games.protocol import BoardFiles


def board_files(script: str, introduction: str = "") -> BoardFiles:
    return BoardFiles(Path(__file__).parent / "static", script, "board.css", introduction)
