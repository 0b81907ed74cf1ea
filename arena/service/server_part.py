"""The base of the parts that work on the whole server, outside any league's journal."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection

from arena.leagues.league import League
from arena.service.audit_log import AuditLog
from arena.store.teams import lock_teams

_Part = TypeVar("_Part", bound="ServerPart")
_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")
_Blocking = Callable[Concatenate[_Part, Connection, _Arguments], _Answer]
_Async = Callable[Concatenate[_Part, _Arguments], Awaitable[_Answer]]


@dataclass
class ServerPart:
    _audit: AuditLog
    _leagues: Callable[[], Mapping[str, League]]
    _recheck: Callable[[], Awaitable[None]]
    """Has this node act on what is stored about passwords, tokens, suspensions and membership."""


def transaction(method: _Blocking[_Part, _Arguments, _Answer]) -> _Async[_Part, _Arguments, _Answer]:
    """Make a method one transaction, in a thread. Its callers await it, and pass no connection."""

    @wraps(method)
    async def run(part: _Part, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Answer:
        return await part._audit.transact(lambda connection: method(part, connection, *args, **kwargs))

    return run


def change(method: _Blocking[_Part, _Arguments, _Answer]) -> _Async[_Part, _Arguments, _Answer]:
    """A `transaction` that changes who may do what. These run one at a time, and take effect at once."""

    @wraps(method)
    async def run(part: _Part, /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Answer:
        def locked(connection: Connection) -> _Answer:
            lock_teams(connection)
            return method(part, connection, *args, **kwargs)

        answer = await part._audit.transact(locked)
        await part._recheck()
        return answer

    return run
