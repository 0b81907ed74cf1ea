"""The columns of a results file, which are found by the vocabulary that `bayeselo` has too."""

from collections.abc import Mapping

from arena.spreadsheets.problems import Problem, bad_file
from arena.spreadsheets.sheet import IncompleteHeader, Layout, Line
from bayeselo.errors import UnreadableInput
from bayeselo.readers.header import NEEDS, Columns, NearlyAHeader, find_columns
from bayeselo.readers.vocabulary import FIELDS
from bayeselo.results import Seating


def columns_of(line: Line, chosen: Mapping[str, str]) -> Columns | None:
    try:
        return find_columns(line.cells, chosen, FIELDS)
    except NearlyAHeader as error:
        raise IncompleteHeader(Problem(str(error), line.number)) from error
    except UnreadableInput as error:
        raise bad_file(str(error), line.number) from error


def results_layout(chosen: Mapping[str, str], most_rows: int, too_many: str) -> Layout:
    def is_standard(line: Line) -> bool:
        columns = columns_of(line, chosen)
        return bool(columns and columns.is_standard and columns.seating is Seating.SIDES)

    return Layout(
        lambda line: found.positions if (found := columns_of(line, chosen)) else None,
        holds="results",
        needs=NEEDS,
        other_encodings="--encoding cp1252 or --encoding utf-16",
        most_rows=most_rows,
        too_many=too_many,
        is_standard=is_standard,
        is_first_row=lambda line: bool((found := columns_of(line, chosen)) and found.is_numbered),
    )
