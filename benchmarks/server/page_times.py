"""Each page's time with a million games stored, as a ratio to its time with a thousand."""

import time
from functools import partial
from statistics import median

import requests
from big_league import fill
from rig import arena_server

FEW, MANY, BOTS, ROUNDS = 1000, 1_000_000, 50, 30
PAGES = (
    "/leagues/rbc",
    "/leagues/rbc?q=bot1",
    "/leagues/rbc/games",
    "/leagues/rbc/games?player=bot7&before={middle}",
    "/leagues/rbc/games/{last}",
    "/leagues/rbc/results/{last}",
    "/leagues/rbc/bots/bot7",
    "/leagues/rbc/bots/bot7?version=1&before={middle}",
    "/leagues/rbc/bots/bot7?outcome=crash&sort=worst",
    "/leagues/rbc/humans/bot7",
    "/leagues/rbc/bots/bot7/badge.svg",
    "/leagues/rbc/crosstable",
    "/leagues/rbc/versus?a={one}&b={other}",
    "/leagues/rbc/rules",
    "/leagues/rbc/log",
    "/api/v1/leagues/rbc/standings",
    "/api/v1/leagues/rbc/games?player=bot7&limit=20",
)


class Site:
    def __init__(self, url: str, games: int) -> None:
        self._url, self._session = url, requests.Session()
        [last] = self._session.get(f"{url}/api/v1/leagues/rbc/games?limit=1").json()["games"]
        one, other = (seat["name"] for seat in last["seats"])
        self._values = {"last": games, "middle": games // 2, "one": one, "other": other}

    def seconds(self, page: str) -> float:
        began = time.perf_counter()
        self._session.get(self._url + page.format(**self._values)).raise_for_status()
        return time.perf_counter() - began


def main() -> None:
    with (
        arena_server("[leagues.rbc]", fill=partial(fill, games=FEW, bots=BOTS)) as small,
        arena_server("[leagues.rbc]", fill=partial(fill, games=MANY, bots=BOTS)) as big,
    ):
        sites = Site(small.url, FEW), Site(big.url, MANY)
        print(f"read the past in {sites[1].seconds(PAGES[0]):.0f} s more")
        print(f"{'median, in ms':52} {FEW:>9,} {MANY:>9,}  ratio")
        for page in PAGES:
            # In turns, so that a busy moment hits both alike.
            rounds = [[site.seconds(page) for site in sites] for _ in range(ROUNDS)]
            few, many = map(median, zip(*rounds, strict=True))
            print(f"{page:52} {few * 1e3:9.1f} {many * 1e3:9.1f} {many / few:6.2f}")
        print(f"the server takes {big.process.memory_info().rss / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
