"""Words a change of a league's settings for the public log, which must give no secret away."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import PurePath

from arena.model import Json

_SECRET = re.compile(r"(^|_)(code|secret|token|password|key|seed)s?($|_)|^hosting\.environment$")


def describe_changes(
    old: Json, new: Json, file_keys: Collection[str], new_files: Collection[str] = ()
) -> list[str]:
    """A phrase for each setting that differs. Even a file's name is left out: it could identify a book."""
    return list(_phrases(old, new, file_keys, new_files))


def _phrases(old: Json, new: Json, file_keys: Collection[str], new_files: Collection[str]) -> Iterator[str]:
    for key in sorted((old.keys() | new.keys()) - {"game"}):
        if key in file_keys:
            before, after = (PurePath(table.get(key, "")).name for table in (old, new))
            if before != after or key in new_files:
                yield f"a new {key}" if after else f"no {key}"
        elif key not in new:
            yield f"{key} back to its default"
        elif json.dumps(old.get(key)) != json.dumps(new[key]):
            shown = json.dumps(new[key], ensure_ascii=False)
            yield f"a new {key}" if _SECRET.search(key) else f"{key} = {shown}"
