import sys

import pytest

from arena_client.bots.loading import load_bot
from arena_client.errors import ClientError
from arena_client.leagues import choose_league

IMPORT = "from arena_client import RbcBot\n"
PLAYER_IMPORT = "from reconchess.bots.random_bot import RandomBot\n"


def bot(name, base="RbcBot"):
    """Its constructor gives its name away."""
    return f"class {name}({base}):\n    move = None\n    def __init__(self): raise LookupError('{name}')\n"


@pytest.fixture(autouse=True)
def _scratch_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield
    for name in ("mine", "neighbour"):
        sys.modules.pop(name, None)


def assert_loads(source, name):
    loaded = load_bot(source)
    assert loaded.game == "rbc"
    with pytest.raises(LookupError, match=f"^{name}$"):
        loaded.new_driver()


@pytest.mark.parametrize("source", ["mine", "mine.py", "./mine.py"])
def test_a_bot_in_the_current_directory(tmp_path, source):
    (tmp_path / "mine.py").write_text(IMPORT + bot("Mine"))
    assert_loads(source, "Mine")


def test_a_bot_that_extends_its_neighbour(tmp_path):
    (folder := tmp_path / "bots").mkdir()
    (folder / "neighbour.py").write_text(IMPORT + bot("Base"))
    (folder / "mine.py").write_text("from neighbour import Base\n" + bot("Mine", "Base"))
    assert_loads("bots/mine.py", "Mine")


@pytest.mark.parametrize(("header", "base"), [(IMPORT, "RbcBot"), (PLAYER_IMPORT, "RandomBot")])
def test_get_player_chooses_among_several(tmp_path, header, base):
    (tmp_path / "mine.py").write_text(f"{header}{bot('A', base)}{bot('B', base)}def get_player(): return B")
    assert_loads("mine.py", "B")


def test_a_player_is_preferred_to_the_one_that_it_imports_and_extends(tmp_path):
    (tmp_path / "mine.py").write_text(PLAYER_IMPORT + bot("Tuned", "RandomBot"))
    assert_loads("mine.py", "Tuned")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("x = 1", "mine.py holds no bot"),
        (IMPORT + bot("A") + bot("B"), r"several bots \(A, B\).*get_player"),
        (PLAYER_IMPORT + bot("A", "RandomBot") + bot("B", "A"), r"several bots \(A, B\).*get_player"),
        (IMPORT + "class A(RbcBot): pass", r"A in mine does not define move\(\)"),
        (IMPORT + bot("A") + "def get_player(): return 3", "must return a subclass"),
        ("\n\ndef (", r"SyntaxError: .*mine.py, line 3\)"),
        ("\nimport no_such_library", r"No module named 'no_such_library' \(.*mine.py, line 2\)"),
        ("import json\njson.loads('')", r"JSONDecodeError: .*mine.py, line 2\)"),
        ("raise SystemExit('two\\nlines')", r"SystemExit: two lines \(.*mine.py, line 1\)"),
    ],
)
def test_a_file_that_will_not_load(tmp_path, text, complaint):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(ClientError, match=complaint):
        load_bot("mine.py")


@pytest.mark.parametrize("source", ["absent.py", "absent", "absent.inner", "folder/absent", ".absent", ""])
def test_a_bot_that_is_not_there(source):
    with pytest.raises(ClientError, match="There is no file"):
        load_bot(source)


@pytest.mark.parametrize("source", ["bot.js", "engine", "program.py", "not_in_this_folder"])
def test_a_program_without_its_prefix_is_told_of_them(tmp_path, source):
    for name in ("bot.js", "engine", "program.py"):
        (tmp_path / name).touch()
    with pytest.raises(ClientError, match=r"exec:COMMAND.*uci:COMMAND"):
        load_bot(source)


def test_a_file_that_is_named_after_another_module(tmp_path):
    (tmp_path / "random.py").write_text(IMPORT + bot("Mine"))
    with pytest.raises(ClientError, match="Rename the file"):
        load_bot("random.py")


def test_the_league_is_the_only_one_that_plays_the_game():
    assert choose_league({"blitz": "chess", "open": "rbc"}, None, "rbc") == "open"
    assert choose_league({"blitz": "chess"}, None, None) == "blitz"
    assert choose_league({"blitz": "chess", "open": "rbc"}, "open", None) == "open"


@pytest.mark.parametrize(
    ("wanted", "game", "complaint"),
    [
        (None, "rbc", "--league: open, fast"),
        (None, None, r"names no game.*--league: blitz \(chess\)"),
        (None, "go", r"No league .* blitz \(chess\)"),
        ("slow", "rbc", r"no league slow.* open \(rbc\)"),
        ("blitz", "rbc", "plays chess, but this bot plays rbc"),
    ],
)
def test_a_league_that_cannot_be_chosen(wanted, game, complaint):
    with pytest.raises(ClientError, match=complaint):
        choose_league({"blitz": "chess", "open": "rbc", "fast": "rbc"}, wanted, game)
