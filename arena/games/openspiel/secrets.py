"""Where OpenSpiel's own strings could tell a player of a hidden-information game too much."""

# OpenSpiel names an action by looking at the true state, and does not promise that the name is safe to show.
# In these games an action has the same name in every state. Other games' actions go by their numbers.
SAFELY_NAMED = frozenset(
    {
        "bargaining",
        "battleship",
        "blackjack",
        "bridge",
        "bridge_uncontested_bidding",
        "coin_game",
        "colored_trails",
        "coop_box_pushing",
        "coordinated_mp",
        "crazy_eights",
        "cribbage",
        "dark_hex",
        "dark_hex_ir",
        "deep_sea",
        "dou_dizhu",
        "euchre",
        "first_sealed_auction",
        "gin_rummy",
        "go_fish",
        "goofspiel",
        "hanabi",
        "hearts",
        "kuhn_poker",
        "latent_ttt",
        "leduc_poker",
        "lewis_signaling",
        "liars_dice",
        "liars_dice_ir",
        "negotiation",
        "oh_hell",
        "phantom_go",
        "phantom_ttt",
        "phantom_ttt_ir",
        "repeated_leduc_poker",
        "sheriff",
        "skat",
        "solitaire",
        "spades",
        "stones_and_gems",
        "tiny_bridge_2p",
        "tiny_bridge_4p",
        "tiny_hanabi",
        "trade_comm",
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
