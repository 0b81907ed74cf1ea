"""Run it from the project's folder: python -m benchmarks.faults"""

import os
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median

import click

from benchmarks.faults.run import Plan, run


@click.command()
@click.option("--seed", default=1)
@click.option("--bots", default=50, help="Besides one arena-bot and one rc-connect.")
@click.option("--kills", default=100)
@click.option("--sqlite", is_flag=True, help="One node on SQLite, in place of two on PostgreSQL.")
def main(seed: int, bots: int, kills: int, sqlite: bool) -> None:
    """Bots play through kills, cut connections and outages. Exits with 1 if anything was lost."""
    tenth = kills // 10
    faults = ["kill"] * (kills - tenth) + ["kill all"] * tenth
    if not sqlite:
        faults += ["freeze"] * (tenth // 2 or 1) + ["outage"] * tenth + ["long outage"]
    folder = Path(tempfile.mkdtemp(prefix="arena-faults-"))
    print(f"Seed {seed}: {dict(Counter(faults))}. Logs are in {folder}, and stay if it fails.", flush=True)
    # reconchess prints every lost connection.
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        evidence = run(Plan(faults, seed, bots, sqlite), folder)

    events = [event for game in evidence.games for event in game.events if event.action]
    endings = Counter(str(game.ending and game.ending.reason) for game in evidence.games)
    print(f"{len(evidence.games)} games, {len(events)} actions, {evidence.cuts} connections cut")
    print(f"endings: {dict(endings)}")
    print(f"the most time charged for one action: {max(event.seconds for event in events):.1f} s")
    for cause, seconds in evidence.takeovers.items():
        print(f"takeover after a {cause}: median {median(seconds):.1f} s, at most {max(seconds):.1f} s")
    problems = evidence.problems
    print(*problems, f"{len(problems)} problems", sep="\n")
    if problems:
        sys.exit(1)
    shutil.rmtree(folder)


main()
