"""Where OpenSpiel's own strings could tell a player of a hidden-information game too much."""

# OpenSpiel names an action by looking at the true state, and does not promise that the name is safe to show.
# In these games an action has the same name in every state. Other games' actions go by their numbers.
SAFELY_NAMED = frozenset(
    {
        "battleship",
        "coordinated_mp",
        "dark_hex",
        "dark_hex_ir",
        "gin_rummy",
        "go_fish",
        "kuhn_poker",
        "latent_ttt",
        "leduc_poker",
        "liars_dice",
        "liars_dice_ir",
        "phantom_go",
        "phantom_ttt",
        "phantom_ttt_ir",
        "repeated_leduc_poker",
        "universal_poker",
    }
)

# By game, the pattern of the opponent's secrets in a player's view, and what takes their place.
LEAKS = {
    # The fifty-move counter shows whether the opponent has just moved a pawn.
    "dark_chess": (r"\d+(?= \d+$)", "?"),
    # The count of all actions shows how many of the opponent's tries hit a stone.
    "dark_hex": (r"(?m)^\d+$", "?"),
    # OpenSpiel follows the ICC's rules, which hide the opponent's illegal tries, yet it lists them.
    "kriegspiel": (r"\? Illegal move\.\n", ""),
    # The flag for a failed move goes to the side that plays next, and not to the side that failed.
    "rbc": (r" i$", " -"),
}
