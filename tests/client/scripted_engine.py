"""A UCI engine that writes what it hears to a file, and plays the moves that it was started with."""

import os
import sys
import time

diary, *moves = sys.argv[1:]

GREETING = """Scripted, by nobody
id name Scripted
option name Hash type spin default 16 min 1 max 1024
option name Skill Level type spin default 20 min 0 max 20
option name Style type combo default Solid var Solid var Very Risky
option name OwnBook type check default false
option name UCI_Chess960 type check default false
option name Book File type string default <empty>
option name Clear Hash type button
uciok"""

for line in sys.stdin:
    with open(diary, "a") as file:  # noqa: PTH123
        file.write(line)
    match line.split()[0]:
        case "uci":
            print(GREETING, flush=True)
        case "isready":
            print("readyok", flush=True)
        case "go" if moves[0] == "die":
            print("info string ERROR: no net in", os.getcwd(), os.environ.get("WHO"), flush=True)  # noqa: PTH109
            sys.exit(3)
        case "go" if moves[0] == "hang":
            time.sleep(600)
        case "go":
            print(f"info string no bestmove yet\n\nbestmove {moves.pop(0)} ponder a1a1", flush=True)
