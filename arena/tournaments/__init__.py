"""Tournament systems: entrants and outcomes in, due games and standings out. Pure, and with no clock."""

from arena.tournaments.crosstable import Cell, Crosstable
from arena.tournaments.games import GameKey, Outcome
from arena.tournaments.heats import Heat
from arena.tournaments.knockout import Bracket
from arena.tournaments.rounds import Group, Pairing, PairingScore, Round
from arena.tournaments.snapshot import Snapshot, Standing
from arena.tournaments.systems import SYSTEMS, game_count, swiss_rounds
from arena.tournaments.terms import Seed, TournamentTerms, draw_seeds
from arena.tournaments.tournament import Tournament

__all__ = [
    "SYSTEMS",
    "Bracket",
    "Cell",
    "Crosstable",
    "GameKey",
    "Group",
    "Heat",
    "Outcome",
    "Pairing",
    "PairingScore",
    "Round",
    "Seed",
    "Snapshot",
    "Standing",
    "Tournament",
    "TournamentTerms",
    "draw_seeds",
    "game_count",
    "swiss_rounds",
]
