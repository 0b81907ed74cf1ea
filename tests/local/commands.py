"""Runs the `arena` command, for the tests of tournaments, resuming and debugging."""

import json
import subprocess
from contextlib import contextmanager

from tests.processes import command

# Fool's mate, which White walks into unless it is careful. Then the game is drawn by --max-moves.
BOT = """
import os, pathlib, random, signal, sys, time
from arena_client import Bot

class Scripted(Bot):
    game = "chess"
    turns = 0

    def act(self, observation, actions):
        self.turns += 1
        {body}
        line = ["e7e5", "d8h4"] if " b " in observation["fen"] else {white}
        return next((move for move in line if move in actions), min(actions))
"""
SHORT = ("--max-moves", "3", "--clock", "600")


def bot(body="pass", *, is_careful=False):
    white = ["a2a3"] if is_careful else ["f2f3", "g2g4"]
    return BOT.format(body="\n        ".join(body.splitlines()), white=white)


@contextmanager
def started(folder, *arguments, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([command("arena"), *arguments], cwd=folder, **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def arena(folder, *arguments, typed="", status=0):
    with started(folder, *arguments) as process:
        out, errors = process.communicate(typed, timeout=120)
    assert process.returncode == status, errors
    return out, errors


def journal_games(folder):
    entries = map(json.loads, (folder / "journal.jsonl").read_text().split("\n")[:-1])
    return [entry for entry in entries if entry["type"] == "game"]
