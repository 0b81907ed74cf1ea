"""Finding what to run in a submission that has no manifest."""

import pytest

from arena_client.submissions.archive import pack, unpack
from arena_client.submissions.manifest import LeagueCommands, Manifest
from arena_client.submissions.rules import DEFAULT_LIMITS, BadSubmission
from tests.sandbox.test_archives import folder_of

MINE = "from reconchess import *\nclass Mine(Player):\n    pass\n"
OTHER = "from arena_client import ChessBot as Base\nclass Other(\n    Base,\n): pass\n"
TROUT = "import reconchess\nclass TroutBot(reconchess.Player): pass\n"
AGENT = "def agent(obs, config): return 0\n"


def packed(tmp_path, files, *commands):
    summary = pack(
        folder_of(tmp_path / "bot", files), tmp_path / "a.zip", DEFAULT_LIMITS, LeagueCommands(*commands)
    )
    assert unpack(tmp_path / "a.zip", tmp_path / "out") == summary.manifest
    # The server packs again what the client has packed.
    assert (
        pack(tmp_path / "a.zip", tmp_path / "b.zip", DEFAULT_LIMITS, LeagueCommands(*commands)).sha256
        == summary.sha256
    )
    return summary.manifest


@pytest.mark.parametrize(
    ("files", "run"),
    [
        ({"a.py": MINE, "util.py": "class Player: pass\nclass White(Player): pass"}, "a.py"),
        ({"a.py": OTHER + "def (", "util.py": AGENT}, "a.py"),
        ({"a.py": MINE, "b.py": "import a\nclass Better(a.Mine): pass"}, "b.py"),
        ({"a.py": MINE, "trout_bot.py": TROUT, "tests/x.py": OTHER, "test_a.py": OTHER}, "a.py"),
        ({"a.py": "from t import TroutBot\nclass Mine(TroutBot): pass", "t.py": TROUT}, "a.py"),
        ({"t.py": TROUT, "util.py": ""}, "t.py"),
        ({"pkg/__init__.py": "", "pkg/é.py": MINE, "setup.py": ""}, "pkg/é.py"),
        ({"report.pdf": "", "code/a.py": MINE, "code/util.py": ""}, "a.py"),
        ({"README.md": "", "src/a.py": f"import src.util\n{MINE}", "src/util.py": ""}, "src/a.py"),
        ({"main.py": "from a import Mine\nplay_local_game(Mine(), Mine())", "a.py": MINE}, "a.py"),
        ({"main.py": "from a import Mine", "a.py": MINE, "b.py": OTHER}, "main.py"),
        ({"main.py": "from a import agent", "a.py": AGENT, "b.py": AGENT}, "main.py"),
        ({"a.py": f"import features\n{AGENT}", "features.py": AGENT, "train.py": "import a"}, "a.py"),
    ],
)
def test_the_one_file_that_defines_a_bot_is_run(tmp_path, files, run):
    assert packed(tmp_path, files) == Manifest(run)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (
            {"a.py": MINE, "b.py": OTHER},
            'a bot: a.py, b.py. It needs an arena-bot.toml .* run = "a.py"',
        ),
        ({"a.py": MINE, "t.py": TROUT + "x = 1\n" * 2000}, "a.py, t.py"),
        ({"a.py": "", "b.py": ""}, "No Python file defines a bot.*arena-bot.toml"),
        ({"a.ipynb": ""}, "save its bot as a .py file"),
    ],
)
def test_otherwise_the_author_is_told_what_to_write(tmp_path, files, words):
    with pytest.raises(BadSubmission, match=words):
        packed(tmp_path, files)


@pytest.mark.parametrize(
    ("files", "commands", "manifest"),
    [
        ({"a.c": ""}, ("uci:./a", 'cc "a.c"\n\\ \x7f'), ("uci:./a", 'cc "a.c"\n\\ \x7f')),
        ({"a.c": "", "arena-bot.toml": "run = 'b.py'"}, ("uci:./a", "make"), ("b.py",)),
        ({"a.py": MINE, "b.py": OTHER}, ("b.py depth=2",), ("b.py depth=2",)),
        ({"a.py": MINE}, ("agent.py",), ("a.py",)),
        ({"a.py": MINE}, ("", "make"), ("a.py", "make")),
    ],
)
def test_a_leagues_commands_serve_where_there_is_no_manifest(tmp_path, files, commands, manifest):
    assert packed(tmp_path, files, *commands) == Manifest(*manifest)
