import pytest

from arena.cli.terminal import say_table
from arena_client import terminal as client_terminal
from bayeselo.command import terminal as bayeselo_terminal
from bayeselo.command.terminal import table_lines

FAMILY = "👨\u200d👩\u200d👧"


@pytest.mark.parametrize(
    ("name", "columns"), [("Ada", 3), ("日本", 4), ("e\u0301", 1), (FAMILY, 2), ("กิน", 2)]
)
def test_a_name_is_padded_by_the_columns_that_it_fills(name, columns, capsys):
    say_table(["Name", "Games"], [[name, 7]])
    assert capsys.readouterr().out == f"Name  Games\n{name}{' ' * (4 - columns)}  7\n"


def test_figures_are_flush_right_and_control_characters_are_spelled_out():
    lines = table_lines(["Games", "Name", "Note"], [[7, "a\nb", None]], flush_right=["Games"])
    assert list(lines) == ["Games  Name  Note", "    7  a\\nb"]


def test_the_two_standalone_packages_spell_out_the_same_characters():
    everything = "".join(map(chr, range(0x3000)))
    assert client_terminal.printable(everything) == bayeselo_terminal.printable(everything)
