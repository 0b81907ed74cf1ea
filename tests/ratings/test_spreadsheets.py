"""What results files and rosters gain from sharing one reader, and the one formula guard."""

import io

import pytest

import bayeselo
from arena.results_file.reader import parse_results
from arena.service.roster.file import read_roster
from arena.spreadsheets.problems import BadFile
from bayeselo.command.formats import RatingList, write_csv

HEADER = "played_at,player1,player2,result"


def test_a_stray_quotation_mark_cannot_join_two_results_into_one():
    text = f'{HEADER}\n2025-01-01,"Ada,Bo,1-0\n2025-01-02,"Cy",Bo,0-1\n'
    with pytest.raises(BadFile, match="line 2: a quotation mark is not closed"):
        parse_results(text.encode())


def test_a_note_of_several_lines_may_come_first():
    results = parse_results(f'note,{HEADER}\n"long,\nclose",2025-01-01,Ada,Bo,1-0\n'.encode())
    assert results.names() == ["Ada", "Bo"]
    roster = read_roster(b'address,id,name\n"1 High St\nLeeds",7,Ada\n', "utf-8")
    assert ([entry.name for entry in roster.entries], roster.problems) == (["Ada"], [])


@pytest.mark.parametrize(("encoding", "cause"), [("utf-7", "not utf-7 text"), ("a\0", "no text encoding")])
def test_text_that_cannot_be_stored_is_refused(encoding, cause):
    with pytest.raises(BadFile, match=cause):
        parse_results(f"{HEADER}\n2025-01-01,A+2AA-,Bo,1-0\n".encode(), encoding=encoding)


def test_bayeselo_guards_a_formula_behind_spaces():
    ratings, out = bayeselo.rate([(" =1+1", "Bo", "1-0")]), io.StringIO()
    write_csv(RatingList(ratings, ratings.players, None, []), out)
    assert out.getvalue().splitlines()[1].startswith("1,' =1+1,")
