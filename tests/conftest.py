import os
import signal
import subprocess
from contextlib import suppress

import pytest

from tests import browser
from tests.database_templates import copy_postgresql_template
from tests.mail_server import MailServer
from tests.postgres import Postgres
from tests.processes import command


@pytest.fixture(scope="module")
def chromium():
    """No longer than a module: Playwright keeps an asyncio loop running, and other tests need their own."""
    with browser.chromium() as launched:
        yield launched


@pytest.fixture
def page(chromium):
    with browser.new_page(chromium) as page:
        yield page


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_databases") and "database" in metafunc.fixturenames:
        metafunc.parametrize("database", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
def database(request, tmp_path):
    """The URL of an empty database: SQLite, or each kind in turn under the marker `both_databases`."""
    if getattr(request, "param", "sqlite") == "postgresql":
        postgres = request.getfixturevalue("postgres")
        is_migrated = "migrated" in request.fixturenames
        url = copy_postgresql_template(postgres) if is_migrated else postgres.new_database()
        yield url
        postgres.drop(url)
    else:
        yield f"sqlite:///{tmp_path}/arena.sqlite3"


@pytest.fixture
def migrated():
    """With this, a `database` on PostgreSQL starts with today's tables, which is quicker."""


@pytest.fixture
def mail_server(tmp_path):
    with MailServer(tmp_path) as server:
        yield server


@pytest.fixture
def launch(tmp_path):
    """Starts one of the installed commands. Its output goes to `process.log`."""
    processes = []

    def launch(name, *arguments, **environment):
        log = tmp_path / f"{name}-{len(processes)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [command(name), *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                cwd=tmp_path,
                env={**os.environ, "PYTHONUNBUFFERED": "1", "XDG_CONFIG_HOME": str(tmp_path), **environment},
                start_new_session=True,
            )
        process.log = log
        processes.append(process)
        return process

    yield launch
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
