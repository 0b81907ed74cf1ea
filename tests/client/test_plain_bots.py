"""Bots that are plain callables, bots in folders and archives, and bots' arguments."""

import io
import shutil
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena_client.bots.folders import unpacked
from arena_client.bots.loading import load_bot
from arena_client.errors import ClientError
from arena_client.leagues import LIBRARY_GAMES, choose_league
from arena_client.libraries import AgentBot
from arena_client.submissions.archive import pack
from arena_client.submissions.rules import MB, ArchiveLimits, BadSubmission

START = {"side": "first", "settings": {}, "clock": None, "game_name": "kaggle:any"}
HEADER = "from pathlib import Path\nfrom arena_client import Bot\n"


class TwoValues(AgentBot):
    def act(self, observation, actions):
        return self.ask(observation, "second")


@pytest.fixture(autouse=True)
def _scratch_imports(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setitem(sys.modules, "arena_client.libraries.kaggle", SimpleNamespace(Adapter=TwoValues))
    yield
    for name in ("mine", "mine.main", "main", "neighbour"):
        sys.modules.pop(name, None)


def answer(source, start=START):
    driver = load_bot(source).new_driver()
    driver.start(start)
    driver.observe("seen")
    return driver.choose(None, None)


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        ("def agent(o): return 'no'\ndef last(o): return o\nx = 1", "", "seen"),
        ("def agent(o, c): return o + c", "", "seensecond"),
        ("def agent(*values): return len(values)", "", "2"),
        ("def agent(): return 'none'", "", "none"),
        ("def get_player(o): return 'no'\nagent = lambda o: o", "", "seen"),
        ("from string import capwords\nfrom os.path import basename", "", "seen"),
        ("class A:\n def __call__(self, o): return o", "", "seen"),
        ("class A:\n def __init__(s, x): s.x = x\n def __call__(s, o): return s.x\na = A('own')", "", "own"),
        ("class A:\n def __init__(s, x): s.x = x\n def __call__(s, o): return s.x", "x='a b'", "a b"),
        ("class A:\n def __call__(s, o, x=1): return x\na = A()", "x=4", "4"),
        ("def agent(o, depth=1): return [o, depth]", "depth=3", '["seen", 3]'),
        ("def agent(o, c, *, depth): return [c, depth]", "depth=3 depth=4", '["second", 4]'),
        ("def make(file, t=2): return lambda o: [o, file, t]", "file=a.pt", '["seen", "a.pt", 2]'),
        ("def get_player(t=2): return lambda o: t", "", "2"),
        (f"{HEADER}class A(Bot):\n def __init__(s, x): s.x = x\n def act(s, o, a): return s.x", "x=5", "5"),
        (
            f"{HEADER}class A(Bot):\n def act(s, o, a): return s.x\ndef get_player(x):\n A.x = x\n return A",
            "x=6",
            "6",
        ),
    ],
)
def test_the_last_callable_is_the_bot_and_takes_arguments(text, arguments, expected):
    Path("mine.py").write_text(text)
    assert answer(f"mine.py {arguments}".strip()) == expected


@pytest.mark.parametrize(
    ("parameter", "text", "expected"),
    [
        ("x: str", "007", "007"),
        ("x=''", "12", "12"),
        ("x: 'str | None' = None", "12", "12"),
        ("x: int | None = 1", "None", None),
        ("x: float", "2", 2.0),
        ("x=1", "0.5", 0.5),
        ("x=True", "False", False),
        ("x: Path", "a.pt", Path("a.pt")),
        ("x=None", "[1,2]", [1, 2]),
        ("x", "a=b", "a=b"),
    ],
)
def test_an_argument_has_its_parameters_type(parameter, text, expected):
    Path("mine.py").write_text(f"{HEADER}def agent(o, {parameter}): return repr(x)")
    assert answer(f"mine.py x={text}") == repr(expected)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("file=a dept=3", "A has no argument dept. It takes: file, depth, fast"),
        ("depth=3", "A needs the argument file"),
        ("file=a depth=deep", "depth takes a whole number, not 'deep'"),
        ("file=a depth=1.5", "depth takes a whole number"),
        ("file=a fast=maybe", "fast takes true or false"),
        ("file=a b", "NAME=VALUE.*unlike b"),
        ("--file=a", "NAME=VALUE.*unlike --file=a"),
        ("file='a", "no closing quotation"),
    ],
)
def test_a_wrong_argument_is_refused_on_loading(arguments, complaint):
    init = "def __init__(self, file, depth: int = 1, fast=False): pass"
    Path("mine.py").write_text(f"from arena_client import RbcBot\nclass A(RbcBot):\n move = None\n {init}")
    with pytest.raises(ClientError, match=complaint):
        load_bot(f"mine.py {arguments}")


def test_a_plain_callable_plays_only_a_librarys_game():
    Path("mine.py").write_text("def helper(board): pass")
    assert load_bot("mine.py").game == LIBRARY_GAMES
    with pytest.raises(ClientError, match=r"mine\.py holds no bot"):
        answer("mine.py", START | {"game_name": "rbc"})
    leagues = {"open": "rbc", "geese": "kaggle:hungry_geese"}
    assert choose_league(leagues, None, LIBRARY_GAMES) == "geese"
    with pytest.raises(ClientError, match="holds no bot"):
        choose_league(leagues, "open", LIBRARY_GAMES)
    with pytest.raises(ClientError, match=r"--league: geese \(kaggle:hungry_geese\), words"):
        choose_league(leagues | {"words": "textarena:Wordle-v0"}, None, LIBRARY_GAMES)


@pytest.mark.parametrize("form", [None, "zip", "gztar", "tar"])
def test_a_folder_or_archive_runs_its_main_file_from_there(tmp_path, form):
    (folder := Path("bot")).mkdir()
    (folder / "main.py").write_text("from neighbour import agent")
    (folder / "neighbour.py").write_text(
        f"{HEADER}def agent(o, x): return Path('w').read_text() + Path(x).read_text()"
    )
    (folder / "w").write_text("inside ")
    Path("outside.pt").write_text("outside")
    name = shutil.make_archive("packed", form, folder) if form else "bot"
    summary = pack(Path(name), tmp_path / "sent.zip")
    assert (summary.manifest.run, list(summary.files)) == ("main.py", ["main.py", "neighbour.py", "w"])
    with unpacked(f"{name} x=outside.pt") as source:
        assert answer(source) == "inside outside"


def test_an_empty_init_file_does_not_hide_the_main_file():
    (folder := Path("mine")).mkdir()
    (folder / "__init__.py").touch()
    (folder / "main.py").write_text("def agent(o): return 'main'")
    assert answer("mine") == "main"


def test_a_manifests_arguments_are_defaults():
    Path("mine.py").write_text("def agent(o, a=0, b=0): return [a, b]")
    Path("arena-bot.toml").write_text('run = "mine.py a=1 b=2"')
    assert answer(". b=3") == "[1, 3]"


@pytest.mark.parametrize(
    ("name", "kind", "size", "complaint"),
    [
        ("../main.py", tarfile.REGTYPE, 1, "leaves the submission's folder"),
        ("main.py", tarfile.SYMTYPE, 0, "is a link"),
        ("main.py", tarfile.REGTYPE, 2 * MB, "larger than 1 MB unpacked"),
    ],
)
def test_a_tar_that_cannot_be_submitted(name, kind, size, complaint):
    entry = tarfile.TarInfo(name)
    entry.type, entry.size = kind, size
    with tarfile.open("bot.tar.gz", "w:gz") as archive:
        archive.addfile(entry, io.BytesIO(bytes(size)))
    with pytest.raises(BadSubmission, match=complaint):
        pack(Path("bot.tar.gz"), Path("sent.zip"), ArchiveLimits(unpacked_bytes=MB))


@pytest.mark.parametrize("fields", [{f"key{n}": "" for n in range(100)}, {"comment": "x" * 2 * MB}])
def test_a_tar_with_huge_headers(fields):
    with tarfile.open("bot.tar", "w", pax_headers=fields) as archive:
        archive.addfile(tarfile.TarInfo("main.py"))
    with pytest.raises(BadSubmission, match="list of files is too long"):
        pack(Path("bot.tar"), Path("sent.zip"), ArchiveLimits(files=10))


def test_a_damaged_tar():
    Path("bot.tar.gz").write_bytes(b"\x1f\x8b not really")
    with pytest.raises(BadSubmission, match="not a tar, or is damaged"):
        pack(Path("bot.tar.gz"), Path("sent.zip"))
