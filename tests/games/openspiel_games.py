"""Which of OpenSpiel's games Arena hosts under their bare names."""

import pytest

pyspiel = pytest.importorskip("pyspiel")

REFUSED = {
    "mean-field": ["mfg_crowd_modelling", "mfg_crowd_modelling_2d", "mfg_dynamic_routing", "mfg_garnet"],
    "loads a file": ["efg_game", "nfg_game"],
    "does not list its actions": ["crossword"],
    "Missing parameter": [
        "add_noise",
        "cached_tree",
        "misere",
        "normal_form_extensive_game",
        "repeated_game",
        "repeated_poker",
        "restricted_nash_response",
        "start_at",
        "turn_based_simultaneous_game",
        "zerosum",
    ],
}
"""By a part of the reason."""
HOSTED = [
    kind
    for kind in sorted(pyspiel.registered_games(), key=lambda kind: kind.short_name)
    if not any(kind.short_name in names for names in REFUSED.values())
]
