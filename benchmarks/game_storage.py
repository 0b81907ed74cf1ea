"""What finished games take in each database, against their reconchess JSON.

Run it from the project's folder, on a folder of game histories: python -m benchmarks.game_storage FOLDER
"""

import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import mean

import chess

from arena.leagues.config import default_leagues
from arena.store.database import locate, open_database
from arena.store.packing import pack
from tests.core.stored_games import bytes_a_game, played, resigned
from tests.postgres import Postgres

COPIES = 100
"""Enough that half-empty last pages do not count. No database compresses across rows."""


def actions_of(history: dict) -> list[str]:
    actions = []
    for ply in range(sum(map(len, history["senses"].values()))):
        turn, colour = ply // 2, "false" if ply % 2 else "true"
        square = history["senses"][colour][turn]
        actions.append("pass" if square is None else chess.square_name(square))
        actions += [
            move["value"] if move else "pass" for move in history["requested_moves"][colour][turn:][:1]
        ]
    return actions


def main(folder: Path) -> None:
    [league], dice = default_leagues(move_limit="none", clock="none"), random.Random(1)
    logs = [actions_of(json.loads(path.read_text())) for path in sorted(folder.glob("*.json"))]
    games = [resigned(played(league, lambda _, log=log: log, dice)) for log in logs]
    packed = mean(len(pack(game.log)) for game in games)
    print(f"{len(games)} games of {mean(map(len, logs)):.0f} actions; a packed log has {packed:.0f} bytes")
    with Postgres() as postgres, tempfile.TemporaryDirectory() as data:
        for name, url in ("SQLite", None), ("PostgreSQL", postgres.new_database()):
            with open_database(locate(Path(data), url)) as engine:
                stored, as_json = bytes_a_game(engine, league, games, COPIES)
            print(f"{name}: {stored:.0f} bytes a game, {stored / as_json:.1%} of the JSON's {as_json:.0f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
