"""Tournament systems: entrants and outcomes in, due games and standings out. Pure, and with no clock."""

from arena.tournaments.certainty import Certainty
from arena.tournaments.crosstable import Cell, Crosstable
from arena.tournaments.knockout import Bracket, BracketPairing
from arena.tournaments.rounds import GameKey, Group, Outcome, Pairing, Round
from arena.tournaments.snapshot import PairingScore, Snapshot, Standing
from arena.tournaments.systems import SYSTEMS, game_count, swiss_rounds
from arena.tournaments.terms import GameCount, Seed, TournamentTerms, draw_seeds
from arena.tournaments.tournament import Tournament

__all__ = [
    "SYSTEMS",
    "Bracket",
    "BracketPairing",
    "Cell",
    "Certainty",
    "Crosstable",
    "GameCount",
    "GameKey",
    "Group",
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
