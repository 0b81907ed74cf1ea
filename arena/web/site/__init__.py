"""The pages and data for spectators. None of them needs an account."""

from arena.web.site import badge, crosstable, downloads, entrant, games, leaderboard, rules, standings, versus

routes = [
    route
    for module in (badge, crosstable, downloads, entrant, games, leaderboard, rules, standings, versus)
    for route in module.routes
]
