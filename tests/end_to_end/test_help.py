"""What `--help` tells a newcomer."""

import re

import click
import pytest
from click.testing import CliRunner

from arena.cli.admin import admin
from arena.cli.admin.command import HEADINGS
from arena.cli.main import arena
from arena_client.cli import main as arena_bot


def test_every_admin_command_is_under_one_heading():
    result = CliRunner().invoke(arena, ["admin", "--help"], catch_exceptions=False)
    sections = dict(re.findall(r"^(\S.*):\n((?:  .*\n)+)", result.output, re.MULTILINE))
    del sections["Options"]
    assert set(sections) == set(HEADINGS.values())
    listed = re.findall(r"^  (\S+)", "".join(sections.values()), re.MULTILINE)
    assert sorted(listed) == sorted(admin.commands)
    assert "  suspend " in sections["Accounts"]


@pytest.mark.parametrize("group", [arena, admin, arena_bot])
def test_every_command_and_option_is_explained(group):
    assert not re.search(r"[a-z,:)]\.\.\.$", CliRunner().invoke(group, ["--help"]).output, re.MULTILINE)
    for name, command in group.commands.items():
        options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
        assert command.help, name
        assert [option.name for option in options if not option.help] == [], name
