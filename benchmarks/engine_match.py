"""Times `arena match` beside fastchess on the same Stockfish games, and checks that the games are equal.

It needs `fastchess` and `stockfish` on the PATH. Each time is that of the whole process.
"""

import argparse
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import chess
import chess.pgn

ADJUDICATIONS = {
    "none": {},
    "usual": {"draw": "movenumber=34 movecount=8 score=20", "resign": "movecount=3 score=600"},
    "eager": {
        "draw": "movenumber=10 movecount=2 score=60",
        "resign": "movecount=2 score=400 twosided=true",
        "max-moves": "45",
    },
}


class Trial(NamedTuple):
    nodes: int
    adjudication: str
    chess960: bool = False


class PlayedGame(NamedTuple):
    start: str
    moves: tuple[str, ...]
    scores: tuple[str, ...]
    result: str
    is_adjudicated: bool


class Timed(NamedTuple):
    wall: float
    cpu: float
    games: dict[tuple[int, str], PlayedGame]
    """By the number of the pair and the name of White."""


def find(name: str) -> str:
    beside_python = str(Path(sys.executable).parent)
    path = os.pathsep.join([beside_python, os.environ["PATH"], "/usr/games"])
    return shutil.which(name, path=path) or sys.exit(f"{name} is not on the PATH.")


def write_book(path: Path, openings: int, chess960: bool) -> None:
    """Seeded lines of four random plies."""
    dice, games = random.Random(1), []
    while len(games) < openings:
        board = chess.Board.from_chess960_pos(dice.randrange(960)) if chess960 else chess.Board()
        while board.ply() < 4 and not board.is_game_over():
            board.push(dice.choice(list(board.legal_moves)))
        if not board.is_game_over():
            games.append(f"{chess.pgn.Game.from_board(board)}\n\n")
    path.write_text("".join(games))


def arena_command(trial: Trial, games: int, parallel: int) -> list[str]:
    command = [find("arena"), "match", *(f"uci:{find('stockfish')} go.nodes={n}" for n in node_limits(trial))]
    command += ["--name-a", "A", "--name-b", "B", "--book", "book.pgn", "--out", "."]
    command += ["--games", str(games), "--parallel", str(parallel)]
    for option, rule in ADJUDICATIONS[trial.adjudication].items():
        command += [f"--{option}", rule]
    return command + ["--set", "chess960=true"] * trial.chess960


def fastchess_command(trial: Trial, games: int, parallel: int) -> list[str]:
    command = [find("fastchess")]
    for name, nodes in zip("AB", node_limits(trial), strict=True):
        command += ["-engine", f"cmd={find('stockfish')}", f"name={name}", f"nodes={nodes}"]
    command += [
        "-openings",
        "file=book.pgn",
        "format=pgn",
        "order=sequential",
        "-pgnout",
        "file=match-001.pgn",
    ]
    command += ["-rounds", str(games // 2), "-repeat", "-concurrency", str(parallel)]
    for option, rule in ADJUDICATIONS[trial.adjudication].items():
        command += [f"-{option.replace('-', '')}", *rule.split()]
    return command + ["-variant", "fischerandom"] * trial.chess960


def node_limits(trial: Trial) -> tuple[int, int]:
    """The timed trials have equal limits. The rest have unequal ones, so that no two games are the same."""
    return (
        trial.nodes,
        trial.nodes if trial.adjudication == "none" and not trial.chess960 else 2 * trial.nodes,
    )


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(command: list[str], trial: Trial, games: int, games_a_round: int) -> Timed:
    with tempfile.TemporaryDirectory() as folder:
        write_book(Path(folder, "book.pgn"), games // 2, trial.chess960)
        started, cpu = time.perf_counter(), children_cpu()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        wall, cpu = time.perf_counter() - started, children_cpu() - cpu
        if done.returncode:
            sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
        return Timed(wall, cpu, read_games(Path(folder, "match-001.pgn"), games_a_round))


def read_games(path: Path, games_a_round: int) -> dict[tuple[int, str], PlayedGame]:
    games = {}
    with path.open() as file:
        while game := chess.pgn.read_game(file):
            tags = game.headers
            pair = (int(tags["Round"]) - 1) * games_a_round // 2
            games[pair, tags["White"]] = PlayedGame(
                game.board().shredder_fen(),
                tuple(move.uci() for move in game.mainline_moves()),
                # The two write a level score as +0.00 and as 0.00.
                tuple(node.comment.split()[0].lstrip("+") for node in game.mainline()),
                tags["Result"],
                tags["Termination"] == "adjudication",
            )
    return games


def compare(trial: Trial, games: int, parallel: int, repeats: int) -> bool:
    ours, theirs = [], []
    for _ in range(repeats):
        ours.append(run(arena_command(trial, games, parallel), trial, games, games_a_round=1))
        theirs.append(run(fastchess_command(trial, games, parallel), trial, games, games_a_round=2))
    expected = theirs[0].games
    equal = sum(all(timed.games.get(key) == game for timed in ours) for key, game in expected.items())
    results = ", ".join(
        f"{n} × {result}" for result, n in Counter(g.result for g in expected.values()).items()
    )
    print(f"{'Chess960, ' * trial.chess960}{trial.nodes:,} nodes, adjudication {trial.adjudication}")
    print(f"  {equal} of {games} games are equal in every move, score, depth and result")
    print(f"  {results}; {sum(game.is_adjudicated for game in expected.values())} adjudicated")
    for measure in ("wall", "cpu"):
        arena, fastchess = (statistics.median(getattr(t, measure) for t in each) for each in (ours, theirs))
        ratio = arena / fastchess
        print(f"  {measure:4}  arena {arena:6.2f} s  fastchess {fastchess:6.2f} s  ratio {ratio:.2f}")
    return equal == games


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=60, help="an even number")
    parser.add_argument("--parallel", type=int, default=2)
    parser.add_argument("--nodes", type=int, nargs="*", default=[100, 2000], help="the limits to time")
    parser.add_argument("--repeats", type=int, default=5, help="each time is the median of this many runs")
    parser.add_argument("--only-time", action="store_true", help="leave out adjudication and Chess960")
    options = parser.parse_args()
    trials = [(Trial(nodes, "none"), options.repeats) for nodes in options.nodes]
    if not options.only_time:
        trials += [
            (Trial(300, "usual"), 1),
            (Trial(300, "eager"), 1),
            (Trial(300, "usual", chess960=True), 1),
        ]
    agreed = [compare(trial, options.games, options.parallel, repeats) for trial, repeats in trials]
    sys.exit(0 if all(agreed) else "Some games differ.")


if __name__ == "__main__":
    main()
