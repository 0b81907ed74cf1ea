import csv
import gzip
import io
import random
import re
import tracemalloc
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayeselo
from bayeselo.readers import pgn as reader
from bayeselo.readers import pgn_scan
from bayeselo.readers.collector import Collector
from tests import needs
from tests.bayeselo.simulation import league, listing, pgn

GAMES = [("Müller", "Bo", "1-0"), ("Bo", "Zoë", "1/2-1/2"), ("Zoë", "Müller", "0-1"), ("Müller", "Bo", "1-0")]
CLEAN = pgn(GAMES)
DECOY = '[White "Nobody"]\n[Black "Else"]\n[Result "1-0"]'
CURLY = re.sub('"(.*)"', r"“\1”", CLEAN)
FORMS = {
    "curly quotes": CURLY,
    "curly quotes from Windows": CURLY.encode("cp1252"),
    "curly quotes with no space": CURLY.replace(" “", "“"),
    "curly quotes on one line": CURLY.replace("\n", " "),
    "clean": CLEAN,
    "Latin-1": CLEAN.encode("latin-1"),
    "mixed encodings": pgn(GAMES[:2]).encode("latin-1") + pgn(GAMES[2:]).encode(),
    "decomposed accents": CLEAN.replace("ü", "u\u0308", 1),
    "BOM": "\ufeff" + CLEAN.replace('[Event "Test"]\n', ""),
    "BOM in every game": CLEAN.replace("[Event", "\ufeff[Event"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "one line": CLEAN.replace("\n", " "),
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "indented": CLEAN.replace("[", "  [ ").replace('"]', '" ] '),
    "lower case": CLEAN.replace("[White", "[white").replace("[Result", "[RESULT"),
    "padded names": CLEAN.replace('"Bo"', '" Bo "', 1),
    "a title": "Club games, 2026\n\n" + CLEAN,
    "tags only": "".join(line for line in CLEAN.splitlines(True) if line.startswith("[")),
    "tags reversed": "".join(f'[Result "{r}"]\n[Black "{b}"]\n[White "{w}"]\n' for w, b, r in GAMES),
    "result only after the moves": "".join(line for line in CLEAN.splitlines(True) if "[Result" not in line),
    "half signs": CLEAN.replace("1/2", "½"),
    "clock comments": CLEAN.replace("e4", "e4 { [%clk 0:01:00] }"),
    "brackets in comments": CLEAN.replace("e4", "e4 { [%clk 0:01:00] [White is better] }"),
    "tags in comments": CLEAN.replace("e4", f"e4 {{ as in\n\n{DECOY}\n}}"),
    "tags in line comments": CLEAN.replace("e4", 'e4 ; [White "Nobody"] {\n% [Black "Else"] {\n'),
    "braces in tags": CLEAN.replace('"Test"', '"Open {A; 100%"'),
    "cut off in a comment": CLEAN + "{ +0.3",
}


@pytest.mark.parametrize("block_size", [reader.BLOCK_SIZE, 150, 7])
@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_have_them(form, block_size, read, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_SIZE", block_size)
    assert listing(read(FORMS[form])) == Counter(GAMES)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        (r"A \"B\" C\\", 'A "B" C\\'),
        ('A "B" C', 'A "B" C'),
        ("Fish [dev] {7}", "Fish [dev] {7}"),
        ("棋士", "棋士"),
        ("x" * 300, "x" * 300),
    ],
)
def test_awkward_names(written, name, read):
    assert read(pgn([(written, "b", "1-0")] * 2)).names == (name, "b")


def test_other_encodings(read):
    assert listing(read(CLEAN.encode("utf-16"), encoding="utf-16")) == Counter(GAMES)
    with pytest.raises(bayeselo.UnreadableInput, match="--encoding utf-16"):
        read(CLEAN.encode("utf-16"))


def test_unfinished_games_are_skipped_and_counted(read):
    results = read(CLEAN + pgn([("a", "b", "*"), ("a", "b", "?"), ("a", "b", "+/-")]))
    assert (listing(results), results.unfinished) == (Counter(GAMES), 3)


@pytest.mark.parametrize("block_size", [reader.BLOCK_SIZE, 100])
@pytest.mark.parametrize(
    ("damaged", "problem"),
    [
        (pgn([("a", "b", "2-1")]), "line 30: a game is left out: '2-1' is not a result"),
        (pgn([("a", "", "1-0")]), "line 30: a game is left out: it does not name Black"),
        ('[Black "b"]\n[Result "1-0"]\n\n1-0\n\n', "line 29: a game is left out: it does not name White"),
    ],
)
def test_a_damaged_game_is_reported_with_its_line(damaged, problem, block_size, read, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_SIZE", block_size)
    problems = []
    assert listing(read(CLEAN + damaged + CLEAN, warn=problems.append)) == Counter(GAMES * 2)
    assert [problem in text for text in problems] == [True]


@pytest.mark.parametrize("line_end", ["\n", " "], ids=["scanned", "parsed"])
def test_games_of_unknown_players_are_left_out_and_counted(line_end, read):
    problems, unknown = (
        [],
        pgn([("?", "Bo", "1-0"), ("Al", " ? ", "0-1"), ("?", "?", "1-0"), ("?", "?", "*")]),
    )
    results = read((CLEAN + unknown).replace("\n", line_end), warn=problems.append)
    assert (listing(results), len(results.names), results.unfinished) == (Counter(GAMES), 3, 1)
    assert ['3 games are left out: White or Black is "?"' in text for text in problems] == [True]


@pytest.mark.parametrize("block_size", [reader.BLOCK_SIZE, 150, 7])
@pytest.mark.parametrize("rest", ["clean", "clock comments", "tags only", "tags reversed"])
@pytest.mark.parametrize("cut", ["{+0.3/1", "{ crash\n", "{ one {two} {three\n\n"])
def test_a_cut_in_a_comment_loses_no_other_game(cut, rest, block_size, read, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_SIZE", block_size)
    problems, damaged = [], f'[White "a"]\n[Black "b"]\n[Result "1-0"]\n1. e4 {cut}'
    found = listing(read(CLEAN + damaged + FORMS[rest], warn=problems.append))
    assert found == Counter(GAMES * 2)
    assert ["line 32: a comment is not closed" in text for text in problems] == [True]


def test_a_game_that_ended_before_the_cut_counts(read):
    assert read(CLEAN + "{ engine log" + CLEAN, warn=lambda _: None).games == 2 * len(GAMES)


def test_a_cut_is_found_without_holding_the_rest_of_the_file(read, monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_SIZE", 150)
    monkeypatch.setattr(reader, "_LONGEST_QUOTATION", 300)
    problems = []
    assert read("{" + "long\n" * 200 + CLEAN * 5 + "}", warn=problems.append).games == 5 * len(GAMES)
    assert len(problems) == 1


def test_limits_and_damage(read):
    with pytest.raises(bayeselo.UnreadableInput, match="longer than 16 MB"):
        read(CLEAN + "e4 " * 6_000_000)
    with pytest.raises(bayeselo.UnreadableInput, match="cut short"):
        read(FORMS["gzip"][:-20])


def test_real_files():
    folder = needs.reference_data("pgn")
    with (folder / "SOURCES.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        expected = {
            row["file"]: [int(row[key]) for key in ("decisive", "drawn", "unfinished")] for row in rows
        }
    expected["uzchesscup.pgn"] = [21, 24, 0]
    found = {path.name: bayeselo.read(path, warn=pytest.fail) for path in folder.glob("*.pgn")}
    assert {name: [r.games - r.draws, r.draws, r.unfinished] for name, r in found.items()} == expected


@pytest.mark.parametrize("form", ["clean", "CRLF", "Latin-1", "tags only", "clock comments"])
def test_the_usual_layouts_need_no_parser(form, read, monkeypatch):
    monkeypatch.delattr(reader._Parser, "parse")
    assert read(FORMS[form]).games == len(GAMES)


def test_memory_does_not_follow_the_size_of_the_file(saved):
    path = saved(pgn(league(5, 100)).replace("e4", "e4 {" + "x" * 2000 + "}") * 150)
    tracemalloc.start()
    games = bayeselo.read(path).games
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert games == 15_000
    assert peak < path.stat().st_size / 5


def parsed(content):
    collector, problems = Collector(), []
    try:
        reader.read_pgn(io.BytesIO(content), collector, problems.append)
    except bayeselo.UnreadableInput:
        return "refused"
    results = collector.results()
    return listing(results), results.unfinished, results.self_play, problems


def test_fuzz_the_scan_against_the_parser(monkeypatch):
    rng = random.Random(5)
    pieces = [
        *'{}[]";%\\\n\r \t\0é',
        "[White ",
        '[Black "x"]\n',
        '[Result "0-1"]',
        DECOY + "\n",
        "\n\n",
        "1-0",
    ]
    scan = pgn_scan.scan
    for _ in range(1500):
        content = bytearray(FORMS[rng.choice(["clean", "CRLF", "tags only", "clock comments"])].encode())
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(content))
            noise = rng.choice(
                [b"", rng.randbytes(2), rng.choice(pieces).encode(), rng.choice(pieces).encode()]
            )
            content[start : start + rng.choice([0, 0, 1, 20])] = noise
        monkeypatch.setattr(reader, "BLOCK_SIZE", rng.choice([120, 10_000]))
        monkeypatch.setattr(pgn_scan, "scan", scan)
        fast = parsed(content)
        monkeypatch.setattr(pgn_scan, "scan", lambda *_: None)
        assert fast[:3] == parsed(content)[:3], f"{reader.BLOCK_SIZE} {bytes(content)!r}"


names = st.text('ab[]{};%"\\é棋', min_size=1, max_size=6)
comments = st.lists(st.sampled_from(["\n", "[", "]", ";", '"', " 0-1 ", DECOY, "%"]), max_size=5).map("".join)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.tuples(names, names, st.sampled_from(["1-0", "0-1", "1/2-1/2"]), comments), max_size=5))
def test_any_valid_file_is_read_back(games):
    def escaped(name):
        return name.replace("\\", "\\\\").replace('"', '\\"')

    content = "".join(pgn([(escaped(w), escaped(b), r)]).replace("e4", f"e4 {{{c}}}") for w, b, r, c in games)
    assert parsed(content.encode())[0] == Counter(game[:3] for game in games if game[0] != game[1])
