"""Words a change of a league's settings for the public log, which must give no secret away."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import PurePath

from arena.leagues.config import file_keys
from arena.model import Json

_SECRET = re.compile(
    r"(^|_)(code|secret|token|password|key|seed)s?($|_)|^(hosting\.(environment|packages)|python)$"
)


def describe_changes(old: Json, new: Json, new_files: Collection[str] = ()) -> Iterator[str]:
    """A phrase for each setting that differs. Even a file's name is left out: it could identify a book."""
    files = file_keys(new)
    for key in sorted((old.keys() | new.keys()) - {"game", "described"}):
        if key in files:
            before, after = (PurePath(table.get(key, "")).name for table in (old, new))
            if before != after or key in new_files:
                yield f"a new {key}" if after else f"no {key}"
        elif key not in new:
            yield f"{key} back to its default"
        elif json.dumps(old.get(key)) != json.dumps(new[key]):
            shown = json.dumps(new[key], ensure_ascii=False)
            yield f"a new {key}" if key == "description" or _SECRET.search(key) else f"{key} = {shown}"


def log_words(changes: Collection[str], *, is_new: bool) -> tuple[str, str]:
    """The action and the subject of the log's entry."""
    action, subject = ("made", "the league") if is_new else ("changed", "the settings")
    return action, f"{subject}: {', '.join(changes)}" if changes else subject
