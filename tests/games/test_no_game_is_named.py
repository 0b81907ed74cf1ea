"""Outside the games and the reconchess endpoints, the server's code does not know which games there are."""

import ast
import re
from pathlib import Path

import pytest

import arena

SERVER = Path(arena.__file__).parent
# A migration has to say what an earlier release stored, and a library's program knows its games.
EXEMPT = (
    SERVER / "games",
    SERVER / "web" / "reconchess",
    SERVER / "store" / "migrations",
    SERVER / "programs" / "libraries",
)
# reconchess is a client, which other modules may mention.
GAME = re.compile(r"(?<!recon)chess|rbc|spiel", re.IGNORECASE)


def games_named(source):
    """In imports, names and strings. Comments and docstrings may give a game as an example."""
    nodes = list(ast.walk(ast.parse(source)))
    prose = {node.value for node in nodes if isinstance(node, ast.Expr)}
    return [
        text
        for node in nodes
        if node not in prose
        for _, text in ast.iter_fields(node)
        if isinstance(text, str) and GAME.search(text)
    ]


def test_no_other_module_names_a_game():
    modules = [path for path in SERVER.rglob("*.py") if not any(map(path.is_relative_to, EXEMPT))]
    assert SERVER / "referee" / "referee.py" in modules
    named = {str(path): games_named(path.read_text(encoding="utf-8")) for path in modules}
    assert {path: names for path, names in named.items() if names} == {}


def test_no_template_script_or_stylesheet_names_a_game():
    files = [path for folder in ("templates", "static") for path in (SERVER / "web" / folder).rglob("*.*")]
    assert SERVER / "web" / "static" / "play" / "play.js" in files
    assert [str(path) for path in files if GAME.search(path.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize(
    "source",
    ["import chess", "from arena.games.rbc import x", "x = game == 'openspiel:go'", "games.RbcState()"],
)
def test_a_named_game_is_noticed(source):
    assert games_named(source)
