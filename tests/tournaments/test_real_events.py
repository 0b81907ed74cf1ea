"""Tie-breaks against the published tables of real events.

The tables are as copied in github.com/clpippel/tiebreak, in the file that each test names. Rows are in the
published order. A game of an event is entered twice where Arena needs a colour pair.
"""

import re
from pathlib import Path

from arena.tournaments import Group, Round, Standing, Tournament, TournamentTerms
from tests.tournaments.driver import BOTH_FORFEIT, DRAW, FIRST_WINS, SECOND_WINS, first_scores


def round_robin(rows: list[str]) -> list[Standing]:
    """Each cell has a character for each game. Seeds are the rows reversed, so they cannot give the order."""
    cells = [row.split()[::-1] for row in reversed(rows)]
    tournament = Tournament(TournamentTerms("round-robin", len(rows)))
    tournament.add_round(tournament.snapshot().next_round())
    for key in tournament.start_games(dict.fromkeys(range(len(rows)), 99)):
        cell = cells[min(key.lineup)][max(key.lineup)]
        score = "0½1".index(cell[key.number % len(cell)]) / 2
        tournament.record(key, first_scores(score if key.lineup[0] < key.lineup[1] else 1 - score))
    standings = tournament.snapshot().standings()
    assert [row.seed for row in standings] == list(reversed(range(len(rows))))
    return standings


def test_sonneborn_berger_of_a_round_robin():
    """Tournament 437642 of chess-results.com, won by Ilja Zaragatski (xref-to-gf.r)."""
    standings = round_robin(
        ["* 1 1 1 1 1", "0 * ½ 1 1 1", "0 ½ * ½ 1 1", "0 0 ½ * 1 1", "0 0 0 0 * 1", "0 0 0 0 0 *"]
    )
    assert [row.points / 2 for row in standings] == [5, 3.5, 3, 2.5, 1, 0]
    assert [row.tiebreaks["sonneborn_berger"] / 4 for row in standings] == [10, 5, 4, 2.5, 0, 0]


def test_the_tie_for_fourth_in_the_2014_sinquefield_cup():
    """Tournament 143628 of chess-results.com (2014-sinquefield-cup.csv).

    Vachier-Lagrave is ahead of Aronian, whom he beat.
    """
    standings = round_robin(
        [
            "*  1½ 11 11 1½ 1½",
            "0½ *  ½½ ½½ 1½ ½1",
            "00 ½½ *  1½ 0½ 11",
            "00 ½½ 0½ *  1½ ½½",
            "0½ 0½ 1½ 0½ *  ½½",
            "0½ ½0 00 ½½ ½½ * ",
        ]
    )
    assert [(row.rank, row.points) for row in standings] == [
        (1, 8.5),
        (2, 5.5),
        (3, 5),
        (4, 4),
        (5, 4),
        (6, 3),
    ]


def test_buchholz_of_the_2022_ouagadougou_open():
    """An FMJD World Cup Swiss in draughts, with two double forfeits (2022-Ouagadougou-Open.csv).

    A row has each round's opponent, colour and score out of 2, then the points and the "short Solkoff", which
    is Buchholz without the weakest opponent.
    """
    rows = [
        line.split() for line in Path(__file__).with_name("ouagadougou-2022.txt").read_text().splitlines()
    ]
    games = [[(int(re.split("[wb]", cell)[0]) - 1, cell[-1]) for cell in row[:9]] for row in rows]
    results = {
        "2": FIRST_WINS,
        "1": DRAW,
        "0": SECOND_WINS,
        "-": BOTH_FORFEIT,
    }
    tournament = Tournament(TournamentTerms("swiss", len(rows), rounds=9))
    for at in range(9):
        groups = tuple(Group((seed, row[at][0]), 2) for seed, row in enumerate(games) if seed < row[at][0])
        tournament.add_round(Round(at + 1, groups, last=at == 8))
        for key in tournament.start_games(dict.fromkeys(range(len(rows)), 9)):
            tournament.record(key, results[games[key.lineup[0]][at][1]])
    assert tournament.is_over
    for standing in tournament.snapshot().standings():
        points, short_solkoff = map(int, rows[standing.seed][9:])
        weakest = min(int(rows[opponent][9]) for opponent, _ in games[standing.seed])
        assert (standing.points, standing.tiebreaks["buchholz"]) == (points, short_solkoff + weakest)
