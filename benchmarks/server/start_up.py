"""From a restart until a running game takes a move: with a million games stored, against none."""

import time
from functools import partial
from statistics import median

import requests
from big_league import fill
from rig import ARENA, arena_server, listening

RESTARTS = 5


def seconds_to_a_move(games: int) -> float:
    with arena_server(
        "[leagues.rbc]", 2, fill=partial(fill, games=games, bots=1000) if games else None
    ) as server:

        def call(url: str, player: int, path: str, method: str = "POST", **body: object) -> dict:
            headers = {"Authorization": f"Bearer {server.tokens[player]}"}
            response = requests.request(method, f"{url}/api/{path}", json=body, headers=headers, timeout=600)
            response.raise_for_status()
            return response.json()

        call(server.url, 1, "invitations/", "GET")
        game = call(server.url, 0, "invitations/", opponent="bot1", color=True)["game_id"]
        call(server.url, 1, f"invitations/{game}")
        for player in (0, 1):
            call(server.url, player, f"games/{game}/ready")
        server.process.kill()
        times = []
        for restart in range(RESTARTS):
            began = time.perf_counter()
            with listening([*ARENA, "serve", "--data", server.database.parent, "--port", "0"]) as (url, _):
                call(url, restart % 2, f"games/{game}/sense", square=None)
                call(url, restart % 2, f"games/{game}/move", requested_move=None)
                times.append(time.perf_counter() - began)
                call(url, restart % 2, f"games/{game}/end_turn")
        return median(times)


if __name__ == "__main__":
    empty, full = seconds_to_a_move(0), seconds_to_a_move(1_000_000)
    print(f"{full:.2f} s with a million games, {empty:.2f} s with none: {full / empty:.1f}×")
