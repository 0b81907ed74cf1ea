"""Games in the browser: replays, live games, and the page on which humans play."""

from arena.web.watch import boards, games, playing

routes = [*boards.routes, *games.routes, *playing.routes]
