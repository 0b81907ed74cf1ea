"""A finished game's log in a few bytes an action: zlib over MessagePack, a column for each field.

This is a stored format. A change needs a new first byte, and the old one must still be read.
"""

import zlib
from collections.abc import Sequence

import msgspec

from arena.model import Side
from arena.referee import Event, Verb
from arena.referee.log import with_digest

_FORMAT = b"\x02"
_FORMAT_WITHOUT_DIGEST = b"\x01"


class _PackedLog(msgspec.Struct, array_like=True):
    verbs: list[Verb]
    sides: list[Side | None]
    actions: list[str | None]
    milliseconds: list[int]
    digest: int | None = None


def pack(events: Sequence[Event]) -> bytes:
    """Pack a game's log. Times are kept to the millisecond, and only the last event keeps its digest."""
    log = _PackedLog(
        [event.verb for event in events],
        [event.side for event in events],
        [event.action for event in events],
        [round(event.seconds * 1000) for event in events],
        events[-1].digest if events else None,
    )
    return _FORMAT + zlib.compress(msgspec.msgpack.encode(log))


def unpack(packed: bytes) -> list[Event]:
    if packed[:1] not in (_FORMAT, _FORMAT_WITHOUT_DIGEST):
        raise ValueError("the log is in an unknown format")
    log = msgspec.msgpack.decode(zlib.decompress(packed[1:]), type=_PackedLog)
    events = [
        Event(verb, side, action, milliseconds / 1000)
        for verb, side, action, milliseconds in zip(
            log.verbs, log.sides, log.actions, log.milliseconds, strict=True
        )
    ]
    return with_digest(events, log.digest)
