"""A PostgreSQL and a PgBouncer of the tests' own, on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from tests import needs
from tests.processes import wait_until

# The tests kill processes, never the machine, and have no standby.
_SETTINGS = ["fsync=off", "full_page_writes=off", "wal_level=minimal", "max_wal_senders=0", "autovacuum=off"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def _name_in(url):
    return url.rpartition("/")[2]


class Postgres:
    def __init__(self):
        # Debian keeps the server's programs off the PATH.
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._programs = (debian[-1] if debian else Path(needs.program("initdb"))).parent
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="arena-postgres-"))
        self._numbers = itertools.count()
        self.port = free_port()

    def __enter__(self):
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=arena", "--encoding=UTF8", "--locale=C")
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' " + " ".join(f"-c {each}" for each in _SETTINGS)
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "-o", options)

    def stop(self):
        """As a crash would."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_database(self, copy_of="template1"):
        """Its URL. `copy_of` is a database's name or URL."""
        name = f"test{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {_name_in(copy_of)}")
        return self._url(name)

    def drop(self, database):
        """Files that are removed soon are never written to the disk."""
        self._execute(f"DROP DATABASE {_name_in(database)} WITH (FORCE)")

    @contextmanager
    def pooled(self, database, **settings):
        """The database's URL through PgBouncer, which has its default settings but for those given."""
        port = free_port()
        users, config = self._folder / "users", self._folder / f"pgbouncer{port}.ini"
        users.write_text('"arena" ""\n')
        settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
        settings |= {"auth_type": "trust", "auth_file": users, "admin_users": "arena"}
        lines = ["[databases]", f"* = host=127.0.0.1 port={self.port}", "[pgbouncer]"]
        config.write_text("\n".join([*lines, *(f"{key} = {value}" for key, value in settings.items())]))
        command = [needs.program("pgbouncer"), "--quiet", config]
        with subprocess.Popen(command, user=self._user, cwd=self._folder) as process:
            try:
                wait_until(lambda: _is_listening(port))
                yield database.replace(f":{self.port}/", f":{port}/")
            finally:
                process.kill()

    def _execute(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _url(self, name):
        return f"postgresql://arena@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)
