"""The base of the parts that answer requests about a league's tournaments."""

from dataclasses import dataclass

from arena.service.context import LeagueContext
from arena.service.hosting.submissions import Submissions
from arena.service.play.players import Players
from arena.service.tournaments.director import TournamentDirector
from arena.service.tournaments.entry import TournamentEntry
from arena.service.tournaments.queries import TournamentQueries


@dataclass(eq=False)
class TournamentPart:
    _context: LeagueContext
    _director: TournamentDirector
    _entry: TournamentEntry
    _players: Players
    _submissions: Submissions
    _queries: TournamentQueries
