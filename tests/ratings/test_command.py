import json

import pytest
from click.testing import CliRunner

from arena.cli.main import arena
from arena.model import SetupError

ROWS = [f"2020-03-{day:02},Ann,Bo,1-0,a.rep" for day in range(1, 29, 3)]


@pytest.fixture
def run(tmp_path):
    def run(*arguments, rows=ROWS):
        file = tmp_path / "results.csv"
        file.write_text("\n".join(["played_at,player1,player2,result,replay", *rows]))
        return CliRunner().invoke(arena, ["standings", str(file), *arguments], catch_exceptions=False)

    return run


def rows_of(outcome):
    return json.loads(outcome.stdout)["tables"][0]["rows"]


@pytest.mark.parametrize("rules", ["bayeselo", "heroes", "nelfe", "opleague"])
def test_each_rule_set_in_each_format(run, rules):
    options = "--rules", rules, "--as-of", "last"
    rows = rows_of(run(*options, "--format", "json"))
    assert [(row["name"], row["games"]) for row in rows] == [("Ann", 10), ("Bo", 10)]
    assert run(*options).stdout.splitlines()[4].split()[:3] == ["1", "Ann", str(round(rows[0]["rating"]))]
    assert ",1,Ann,human," in run(*options, "--format", "csv").stdout.splitlines()[1]
    early = run("--rules", rules, "--as-of", "2020-03-04", "--format", "json")
    assert all(row["games"] == 2 for row in rows_of(early))
    assert "lines 4, 5, 6, 7, 8 and 3 more: It was played after 2020-03-04" in early.stderr
    assert ("Nobody is listed" in early.stderr) == (rules != "nelfe")


def test_a_table_that_the_new_year_emptied_says_how_to_see_it(run):
    now = run("--rules", "heroes", "--format", "json")
    assert rows_of(now) == []
    assert len(rows_of(run("--rules", "heroes", "--format", "json", *now.stderr.split()[-2:]))) == 2


def test_settings_come_from_a_league_and_from_the_command_line(run, tmp_path):
    config = tmp_path / "arena.toml"
    config.write_text('[leagues.arcade]\nrules = "nelfe"\nstart_rating = 500\n[leagues.rbc]\n')
    options = "--config", str(config), "--league", "arcade", "--set", "k=100", "--format", "json"
    assert [row["rating"] for row in rows_of(run(*options, rows=ROWS[:1]))] == [550, 450]
    with pytest.raises(SetupError, match="Choose --league"):
        run("--config", str(config))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--rules elo", "allowed: average, bayeselo"),
        ("--rules average", "this file has none"),
        ("--rules nelfe --set kk=1", "did you mean k"),
        ("--rules nelfe --set k=high", "a number from 0"),
        ("--rules opleague --set new_games=50", "cannot be below new_games"),
        ("--rules nelfe --as-of 03/04/2020", "--day-first"),
    ],
)
def test_bad_options(run, arguments, message):
    with pytest.raises(SetupError, match=message):
        run(*arguments.split())


def test_bad_rows_give_a_line_each_and_no_table(run):
    outcome = run("--rules", "nelfe", rows=["03/04/2020,a,b,1-0", "2020-03-04,a,b,maybe"])
    assert (outcome.exit_code, outcome.stdout, len(outcome.stderr.splitlines())) == (1, "", 2)
    assert run("--rules", "nelfe", "--day-first", rows=["03/04/2020,a,b,1-0"]).exit_code == 0
