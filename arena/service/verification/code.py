"""Checks that each submission's code is stored whole."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

from sqlalchemy import Engine

from arena.store.code import MissingCode, kept_codes, read_archive


def check_code(engine: Engine, league: str) -> Iterator[str]:
    for sha256 in sorted(kept_codes(engine, league)):
        found = hashlib.sha256()
        with suppress(MissingCode):
            for piece in read_archive(engine, league, sha256):
                found.update(piece)
        # It may have been pruned meanwhile.
        if found.hexdigest() != sha256 and sha256 in kept_codes(engine, league):
            yield f"the code {sha256} is damaged or incomplete"
