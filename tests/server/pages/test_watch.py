"""What the pages and feeds of one game tell, and to whom."""

import pytest

from tests.server.clients import PlaySocket, lose, socket_game, stock_game
from tests.server.reporters import enrol
from tests.server.stored_results import void

GAMES = "/leagues/rbc/games"


@pytest.fixture
async def spectate(arena):
    sockets = []

    async def spectate(game):
        sockets.append(socket := PlaySocket(arena.anyone))
        await socket.open(f"{arena.url}{GAMES}/{game}/live")
        return socket

    yield spectate
    for socket in sockets:
        await socket.close()


async def get(arena, path):
    return await arena.anyone.raw("GET", path)


async def turn(socket, game, sense, move):
    await socket.act(game, sense)
    await socket.act(game, move)


async def test_a_game_not_yet_taken_up_by_both_is_like_one_that_does_not_exist(arena):
    ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
    game = (await ada.join())["game"]

    async def replies(number):
        found = [await get(arena, f"{GAMES}/{number}{end}") for end in ("", "/frames", "/live")]
        return [(each.status_code, each.text.replace(f"games%2F{number}", "")) for each in found]

    unknown = await replies(999)
    assert [status for status, _ in unknown] == [404] * 3
    assert await replies(game) == unknown
    await bo.send("resign", game=game)
    assert (await ada.next("end"))["reason"] == "aborted"
    assert await replies(game) == unknown


async def test_a_spectator_of_a_game_with_secrets_hears_only_the_turn_number(arena, spectate):
    white, black, game = await socket_game(arena)
    spectator = await spectate(game)
    await spectator.next("turn", turn=1)
    before = (await get(arena, f"{GAMES}/{game}")).text
    await turn(white, game, "e7", "g1f3")
    await black.act(game, "f2")
    await arena.wait(7)
    assert (await get(arena, f"{GAMES}/{game}")).text == before
    assert (await get(arena, f"{GAMES}/{game}/frames")).status_code == 404
    await black.act(game, "b8c6")
    await spectator.next("turn", turn=2)
    await white.act(game, "c7")
    await black.send("resign", game=game)
    await spectator.next("end")
    assert spectator.seen == [
        {"type": "turn", "turn": 1},
        {"type": "turn", "turn": 2},
        {"type": "end", "has_result": True},
    ]


async def test_a_spectator_cannot_time_a_secret_action_by_waiting_for_its_write(arena, spectate):
    white, _, game = await socket_game(arena)
    before = (await get(arena, f"{GAMES}/{game}")).text
    with arena.disk_stalled():
        await white.send("act", game=game, number=0, action="e7")
        await white.unread("result")
        assert (await get(arena, f"{GAMES}/{game}")).text == before
        await (await spectate(game)).next("turn", turn=1)
        assert await white.unread("result") == []


@pytest.mark.league(rules="heroes")
async def test_a_reported_game_leads_to_its_result(arena):
    ann, bob = await enrol(arena, "ann", "bob")
    [number] = (await ann.beat(bob))["results"]
    assert (await get(arena, f"{GAMES}/{number}")).url.endswith(f"/leagues/rbc/results/{number}")
    assert (await get(arena, f"{GAMES}/{number + 1}")).status_code == 404
    assert (await (await arena.browser("cy")).visit("/leagues/rbc/play")).status_code == 404


async def test_the_turn_number_waits_for_the_clock_to_be_pressed(arena):
    white, black = await stock_game(arena)
    await white.turn("e2e4")
    await black.sense()
    await black.move("e7e5")
    assert '<span id="turn">1<' in (await get(arena, f"{GAMES}/{white.number}")).text
    await arena.wait(4)
    await black.post("end_turn", {})
    assert '<span id="turn">2<' in (await get(arena, f"{GAMES}/{white.number}")).text
    await white.post("resign")
    move = (await get(arena, f"{GAMES}/{white.number}/frames")).json()["frames"][-1]
    assert move["seconds"] >= 4
    assert 880 < move["clocks"][1] <= 901


async def test_a_replay_has_the_request_beside_the_move_and_outlasts_a_restart(arena):
    white, black, game = await socket_game(arena)
    await turn(white, game, "e7", "e2e4")
    await turn(black, game, "pass", "d7c6")
    await turn(white, game, "a1", "d1h5")
    await turn(black, game, "pass", "pass")
    await white.act(game, "f7")
    await arena.wait(30)
    await white.act(game, "h5e8")
    await black.send("resign", game=game)
    await black.next("end")
    await arena.restart()
    frames = (await get(arena, f"{GAMES}/{game}/frames")).json()["frames"]
    assert [frame["label"] for frame in frames[2::2]] == [
        "e2e4",
        "d7c6 → none",
        "d1h5",
        "pass",
        "h5e8 → h5f7×",
    ]
    assert frames[-1]["caption"] == "White asks for h5e8 and gets h5f7, capturing on f7."
    assert frames[-1]["picture"]["fen"].startswith("rnbqkbnr/pppppQpp/")
    assert frames[-1]["seconds"] >= 30
    spent = sum(frame["seconds"] for frame in frames if frame["side"] == 0)
    assert frames[-1]["clocks"][0] == pytest.approx(900 + 3 * 5 - spent, abs=0.01)
    assert f"/leagues/rbc/results/{game}" in (await get(arena, f"{GAMES}/{game}")).text


@pytest.mark.league(game="chess")
async def test_spectators_of_an_open_game_get_its_past_and_then_each_move(arena, spectate):
    white, black, game = await socket_game(arena)
    early = await spectate(game)
    await early.next("frames", first=0)
    await white.act(game, "g1f3")
    news = await early.next("frames", first=1)
    assert ([frame["label"] for frame in news["frames"]], news["running"]) == (["Nf3"], [1])
    late = await spectate(game)
    assert [frame["label"] for frame in (await late.next("frames", first=0))["frames"]] == ["", "Nf3"]
    await black.act(game, "d7d5")
    for spectator in (early, late):
        assert [frame["label"] for frame in (await spectator.next("frames", first=2))["frames"]] == ["d5"]


async def test_a_waiting_human_is_told_its_own_clock_once_and_nothing_of_the_opponent(arena):
    human, bot = await arena.socket("ada", kind="human"), await arena.socket("bo")
    await bot.send("challenge", opponent="ada", side="white")
    offer = await human.next("offer")
    assert offer["challenger"] == {"name": "bo", "kind": "bot", "version": 0}
    game = offer["game"]
    await human.send("take", game=game)
    for socket in (human, bot):
        await socket.send("ready", game=game)
    assert await human.next("wait") == {"type": "wait", "game": game, "seconds_left": 900}
    await turn(bot, game, "e7", "e2e4")
    assert "text" not in await human.next("turn")
    assert await human.unread("wait") == await bot.unread("wait") == []


async def test_a_ranked_offer_does_not_name_the_opponent_to_a_human(arena):
    human = await arena.socket("ada", kind="human", ranked=True)
    await arena.socket("bo", ranked=True)
    assert set(await human.next("offer")) == {"type", "game", "ranked"}


@pytest.mark.league(games_to_list=2)
async def test_a_human_is_listed_beside_the_bot_of_the_same_account(arena):
    ada = await arena.register("ada")
    human, bot = await arena.socket(ada, kind="human"), await arena.socket(ada)
    rival = await arena.socket("bo", ranked=True)
    for played in (1, 2):
        await human.send("mode", ranked=True, max_games=1)
        await lose(rival, human)
        rows = (await arena.table_after(played))["rows"]
        assert [row["kind"] for row in rows if row["name"] == "ada"] == ["human"] * (played - 1)
    assert await bot.unread("replaced") == await bot.unread("offer") == []


async def test_the_opponents_are_those_whom_a_challenge_reaches(arena):
    ada, bo = await arena.register("ada"), await arena.register("bo")
    await arena.register("away")
    for caller, kind in [(ada, "bot"), (bo, "bot"), (bo, "human"), ("Cy", "human")]:
        await arena.socket(caller, kind=kind)
    listed = await ada.get("/api/v1/leagues/rbc/opponents")
    assert [tuple(each.values()) for each in listed["opponents"]] == [
        ("bo", "bot"),
        ("bo", "human"),
        ("Cy", "human"),
    ]
    await arena.anyone.get("/api/v1/leagues/rbc/opponents", expect=401)


async def test_playing_needs_an_account_and_a_name_in_the_address_stays_text(arena):
    assert "/sign-in?next=" in (await get(arena, "/leagues/rbc/play")).url
    page = await (await arena.browser("ada")).visit('/leagues/rbc/play?challenge="><b>')
    assert 'value="&#34;&gt;&lt;b&gt;"' in page.text


async def test_only_the_files_of_the_board_are_served(arena):
    script = await get(arena, "/leagues/rbc/board/rbc.js")
    assert "javascript" in script.headers["Content-Type"]
    for name in ("..%2F__init__.py", "missing.js", "%00"):
        assert (await get(arena, f"/leagues/rbc/board/{name}")).status_code == 404


async def test_the_replay_of_a_voided_game_says_so(arena):
    await lose(*[await arena.socket(name, ranked=True) for name in ("ada", "bo")])
    assert "Does not count" not in (await get(arena, f"{GAMES}/1")).text
    await void(arena, 1)
    assert "An admin voided it" in (await get(arena, f"{GAMES}/1")).text


@pytest.mark.league(game="chess")
async def test_a_spectators_clock_stands_while_the_server_waits_for_a_player(arena, spectate):
    white, _, game = await socket_game(arena)
    await arena.restart()
    spectator = await spectate(game)
    await spectator.next("frames", running=[])
    await arena.socket(white.caller)
    await spectator.next("frames", running=[0])
    arena.node.owned["rbc"].stall()
    await spectator.next("pause")
    await spectator.next("frames", running=[0])
    await spectator.send_text('{"type":"ping"}')
    await spectator.next("pong")


@pytest.mark.league(turn_limit=70, games_to_list=1)
async def test_the_rules_give_the_limits_and_a_persons_page_challenges_the_person(arena):
    rules = (await get(arena, "/leagues/rbc/rules")).text
    assert "Drawn after 100 plies" in rules
    assert "Drawn once Black has had 70 turns" in rules
    ada = await arena.socket("ada", kind="human", ranked=True)
    await lose(ada, await arena.socket("bo", ranked=True))
    await arena.table_after(1)
    link = "/leagues/rbc/play?challenge=ada&amp;kind=human"
    assert link in (await get(arena, "/leagues/rbc/humans/ada")).text
    page = await (await arena.browser("bo")).visit(link.replace("&amp;", "&"))
    assert 'name="kind" value="human"' in page.text
