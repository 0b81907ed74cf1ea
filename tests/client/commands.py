"""`arena-bot`'s short commands, run in the test's own process."""

from click.testing import CliRunner

from arena_client.cli import main
from tests.client.running import PASSWORD


def arena_bot(*arguments, password=None):
    environment = {"ARENA_PASSWORD": password}
    return CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)


def run(action, url, username, *options, password=PASSWORD):
    return arena_bot(action, "--server", url, "--username", username, *options, password=password)


def assert_one_line(output, status, text):
    assert status == 1
    assert len(output.splitlines()) == 1, output
    assert text in output


def assert_refused(result, text):
    assert_one_line(result.output, result.exit_code, text)


def assert_client_fails(client, text):
    status = client.exit_status()
    assert_one_line(client.output, status, text)
