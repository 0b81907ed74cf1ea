"""The start of the launcher or a game process, and its end of its link to the client."""

import json
import os
import select
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

import msgspec

from arena_client.driver import Json
from arena_client.processes.starting import module_command

LOOPBACK = "127.0.0.1"


def new_ticket() -> str:
    return os.urandom(16).hex()


@dataclass(frozen=True)
class Assignment:
    """What a new process is told. It comes on standard input, where other users cannot read it."""

    bot: str
    engine_options: list[str]
    port: int
    ticket: str
    """A secret, good for one connection, that tells the client which process is calling."""

    def spawn(
        self,
        module: str,
        environment: Mapping[str, str] | None = None,
        folder: Path | None = None,
        output: IO[bytes] | None = None,
    ) -> subprocess.Popen[bytes]:
        """Starts one of this package's programs in a new interpreter, with this assignment."""
        process = subprocess.Popen(
            module_command(module),
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=environment,
            cwd=folder,
            # Out of reach of the terminal's Ctrl-C, on POSIX and on Windows.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert process.stdin is not None
        with process.stdin as pipe:
            pipe.write(json.dumps(asdict(self)).encode())
        return process

    @classmethod
    def read(cls) -> "Assignment":
        return cls(**json.load(sys.stdin))


class Link:
    """A process's link to the client. It raises `ConnectionError` once the client has gone."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._unfinished = b""
        self._unread: deque[Json] = deque()

    @classmethod
    def connect(cls, assignment: Assignment) -> "Link":
        connection = socket.socket()
        connection.settimeout(None)  # The bot may have set a default.
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.connect((LOOPBACK, assignment.port))
        connection.sendall(f"{assignment.ticket}\n".encode())
        return cls(connection)

    def send(self, message: Json) -> None:
        self._socket.sendall(f"{json.dumps(message)}\n".encode())

    def peek(self, timeout: float | None = None) -> Json | None:
        """The next message, which stays unread, or None if none comes in time."""
        while not self._unread:
            if timeout is not None and not select.select([self._socket], [], [], timeout)[0]:
                return None
            if not (data := self._socket.recv(1 << 16)):
                raise ConnectionResetError
            *lines, self._unfinished = (self._unfinished + data).split(b"\n")
            self._unread += map(msgspec.json.decode, lines)
        return self._unread[0]

    def receive(self) -> Json:
        self.peek()
        return self._unread.popleft()

    def close(self) -> None:
        self._socket.close()
