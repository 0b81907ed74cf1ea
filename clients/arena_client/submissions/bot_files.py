"""Finds a submission's bot from the text of its Python files, none of which is run or even compiled."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from arena_client.submissions.manifest import MAIN_SCRIPT
from arena_client.submissions.sources import Member

_LONGEST_SOURCE = 1 << 20
_MOST_BYTES = 32 << 20
_CLASS = re.compile(r"^class[ \t]+(\w+)[ \t]*\(([^()]{0,500})\)", re.MULTILINE)
_FUNCTION = re.compile(r"^def[ \t]+(\w+)[ \t]*\(\s*(\w*)", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t](?:[^\n(#]*\([^()]{0,2000}\)|[^\n#]*)", re.MULTILINE)
_ALIAS = re.compile(r"\b(\w+) as (\w+)")
_BASES = {"Player", "Bot", "ChessBot", "RbcBot"}
_APIS = {"reconchess", "arena_client"}
# reconchess's examples, each with a little more than its length without spaces. A longer one is new work.
_EXAMPLES = {"RandomBot": 1000, "AttackerBot": 2400, "TroutBot": 3900}
_NOT_THE_BOT = re.compile(
    r"(^|/)(tests?|site-packages|arena_client|kaggle_environments|reconchess/scripts)/"
    r"|(^|/)(test_[^/]*|[^/]*_test|tests?|setup)\.py$"
)


class _Script:
    """What a Python file seems to define and import."""

    def __init__(self, text: str) -> None:
        imports = "\n".join(_IMPORT.findall(text))
        aliases = {alias: name for name, alias in _ALIAS.findall(imports)}
        self.imported = set(re.findall(r"\w+|\*", imports))
        self.classes = {
            name: {aliases.get(base, base) for base in re.findall(r"\w+", bases)}
            for name, bases in _CLASS.findall(text)
        }
        functions = _FUNCTION.findall(text)
        self.chooses_player = any(name == "get_player" for name, _ in functions)
        self.ends_in_agent = bool(functions) and functions[-1][1].startswith("obs")
        self.plays_a_game = "play_local_game" in text
        self.length = len("".join(text.split()))


def bot_files(members: Iterable[Member]) -> list[str]:
    """The files that may be the bot, in order of path. Blocks on the disk."""
    scripts = _read(members)
    top = [path for path in scripts if "/" not in path and path != "setup.py"]
    front = MAIN_SCRIPT if MAIN_SCRIPT in top else top[0] if len(top) == 1 else None
    bots = _bot_classes(scripts)
    # Tests and examples count only where there is nothing else.
    real = {path: names for path, names in bots.items() if not _NOT_THE_BOT.search(path)}
    own = {path: names for path, names in real.items() if not _is_example(scripts[path], names)} or real
    if front and (not own or _offers_bot(front, scripts[front], bots)):
        return [front]
    if own:
        bases = {(base, name) for path in own for name in own[path] for base in scripts[path].classes[name]}
        parents = {base for base, name in bases if base != name}
        return sorted(path for path in own if own[path] - parents) or sorted(own)
    agents = [path for path, each in scripts.items() if each.ends_in_agent and not _NOT_THE_BOT.search(path)]
    imported = set().union(*(scripts[path].imported - {PurePosixPath(path).stem} for path in agents))
    return sorted([path for path in agents if PurePosixPath(path).stem not in imported] or agents or bots)


def imported_names(members: Iterable[Member]) -> set[str]:
    """Every word in the Python files' imports. Blocks on the disk."""
    return set().union(*(script.imported for script in _read(members).values()))


def _read(members: Iterable[Member]) -> dict[str, _Script]:
    scripts, room = {}, _MOST_BYTES
    for member in sorted(members, key=lambda each: each.path.count("/")):
        if member.path.endswith(".py"):
            with member.open() as file:
                room -= len(content := file.read(min(room, _LONGEST_SOURCE)))
            scripts[member.path] = _Script(content.decode("utf-8-sig", errors="replace").replace("\r", "\n"))
    return scripts


def _bot_classes(scripts: Mapping[str, _Script]) -> dict[str, set[str]]:
    """By file, the classes that descend from a bot's base class, through any of the files."""
    children = defaultdict[str, list[tuple[str, str]]](list)
    unvisited = []
    for path, script in scripts.items():
        for name, bases in script.classes.items():
            for base in bases:
                children[base].append((path, name))
            if script.imported & _APIS and bases & {*_BASES, *_EXAMPLES}:
                unvisited.append((path, name))
    found = defaultdict[str, set[str]](set)
    while unvisited:
        path, name = unvisited.pop()
        found[path].add(name)
        unvisited += children.pop(name, ())
    return found


def _is_example(script: _Script, names: set[str]) -> bool:
    return all(script.length <= _EXAMPLES.get(name, 0) for name in names)


def _offers_bot(path: str, script: _Script, bots: Mapping[str, set[str]]) -> bool:
    """Whether the file has a bot of its own or imports one, rather than being a script that tries some."""
    if script.chooses_player or script.ends_in_agent:
        return True
    if path in bots:
        return not _is_example(script, bots[path]) or path == MAIN_SCRIPT
    named = script.imported & set(_EXAMPLES).union(*bots.values())
    takes_all = "*" in script.imported and any(PurePosixPath(each).stem in script.imported for each in bots)
    return (len(named) == 1 or takes_all) and not script.plays_a_game
