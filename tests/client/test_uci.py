import random
import shlex
import shutil
import sys
from pathlib import Path

import psutil
import pytest

from arena_client.bots.loading import load_bot
from arena_client.driver import BotFailure, IllegalAction
from arena_client.errors import ClientError
from arena_client.programs import uci_engine
from arena_client.programs.uci_clock import EngineClock
from tests import needs

ENGINE = Path(__file__).with_name("scripted_engine.py")


class Scripted:
    def __init__(self, diary):
        self.diary = diary

    def bot(self, *words):
        return "uci:" + shlex.join([sys.executable, "-S", str(ENGINE), str(self.diary), *words])

    def heard(self, command):
        return [line for line in self.diary.read_text().splitlines() if line.startswith(f"{command} ")]


@pytest.fixture
def engine(tmp_path):
    return Scripted(tmp_path / "heard")


def test_the_engine_hears_its_options_the_whole_game_and_both_clocks(engine, connect, new_rival, name):
    bot = engine.bot("e7e5", "d8h4", "hash=1", "Skill Level=3")
    client = connect("--league", "rapid", "--option", "Hash=64", bot=bot)
    rival = new_rival("rapid")
    game = rival.challenge(name, side="white")
    rival.act(game, "f2f3")
    rival.act(game, "g2g4")
    client.wait_for("won as black")
    options = ["setoption name Hash value 64", "setoption name Skill Level value 3"]
    assert engine.heard("setoption") == 2 * options  # Once to try it out, and once for the game.
    assert engine.heard("position") == [
        "position startpos moves f2f3",
        "position startpos moves f2f3 e7e5 g2g4",
    ]
    first = engine.heard("go")[0].split()
    assert first[1::2] == ["wtime", "btime", "winc", "binc"]
    white, black, *increments = map(int, first[2::2])
    assert increments == [2000, 2000]
    assert 240_000 < black <= 299_700
    assert 240_000 < white <= 302_000


def test_a_connected_engine_is_kept_for_the_next_game(engine, connect, new_rival, name):
    client = connect("--league", "rapid", bot=engine.bot("e7e5", "d8h4", "e7e6", "d8h4", "Hash=1"))
    rival = new_rival("rapid")
    for reply in ("e7e5", "e7e6"):
        game = rival.challenge(name, side="white")
        rival.act(game, "f2f3")
        rival.act(game, "g2g4")
        rival.expect("end", game=game)
        assert engine.heard("position")[-1] == f"position startpos moves f2f3 {reply} g2g4"
    client.wait_for("won as black")
    assert len(engine.heard("setoption")) == 2
    assert engine.diary.read_text().split().count("ucinewgame") == 3


def play_a_move(bot):
    driver = bot.new_driver()
    driver.start({"side": "white", "clock": None})
    move = driver.choose(["a2a3", "h2h3"], None)
    driver.end({})
    return move


@pytest.mark.parametrize("mishap", ["kill", "suspend"])
def test_an_engine_that_dies_or_hangs_between_games_is_replaced(engine, mishap, monkeypatch):
    bot = load_bot(engine.bot("a2a3", "h2h3"))
    assert [play_a_move(bot), play_a_move(bot)] == ["a2a3", "h2h3"]
    living = (each for each in psutil.Process().children() if each.status() != psutil.STATUS_ZOMBIE)
    [process] = [each for each in living if str(engine.diary) in each.cmdline()]
    getattr(process, mishap)()
    monkeypatch.setattr(uci_engine, "RENEWAL_SECONDS", 0.1)
    assert play_a_move(bot) == "a2a3"
    assert not process.is_running()


def test_an_engine_can_be_started_afresh_for_each_game(engine):
    bot = load_bot(engine.bot("a2a3", "h2h3", "engine.restart=true"))
    assert [play_a_move(bot), play_a_move(bot), bot.keeps_process] == ["a2a3", "a2a3", False]


@pytest.mark.parametrize(("options", "folder"), [([], "own"), (["engine.folder=other"], "other")])
def test_an_engine_runs_in_its_own_folder_and_its_last_words_are_kept(tmp_path, monkeypatch, options, folder):
    monkeypatch.chdir(tmp_path)
    for name in ("own", "other"):
        Path(name).mkdir()
    for name in ("heard", "here.bin", "both.bin", f"{folder}/both.bin"):
        Path(name).touch()
    shutil.copy(ENGINE, "own/engine.py")
    for book in ("here.bin", "both.bin"):
        bot = load_bot(f"uci:{sys.executable} -S own/engine.py heard die", [f"Book File={book}", *options])
    with pytest.raises(BotFailure, match="exited with status 3") as failure:
        play_a_move(bot)
    assert failure.value.details == [f"It said: ERROR: no net in {tmp_path / folder} None"]
    books = [line.split()[-1] for line in Scripted(tmp_path / "heard").heard("setoption")]
    assert books[:2] == [str(tmp_path / "here.bin"), "both.bin"]


def test_an_engine_is_told_the_moves_to_go_and_its_opponents_increment():
    clock = EngineClock(60, 0, is_white=False, moves=40, opponents_increment=2)
    told = [clock.go_arguments(10.3, 5, played) for played in (0, 39, 40)]
    assert told == [f"wtime 5000 btime 10000 winc 2000 binc 0 movestogo {moves}" for moves in (40, 1, 40)]


@pytest.mark.parametrize(
    ("side", "clock", "options", "go"),
    [
        ("white", {"seconds": 10, "increment": 0.1}, [], "go wtime 7700 btime 5000 winc 100 binc 100"),
        (
            "black",
            {"seconds": 9, "increment": 0},
            ["go.depth=3"],
            "go wtime 5000 btime 7700 winc 0 binc 0 depth 3",
        ),
        (
            "white",
            {"seconds": 9, "increment": 0},
            ["go.movetime=300"],
            "go wtime 7700 btime 5000 winc 0 binc 0 movetime 300",
        ),
        (
            "white",
            {"seconds": 9, "increment": 0},
            ["go.movetime=400"],
            "go wtime 7700 btime 5000 winc 0 binc 0",
        ),
        ("white", None, [], "go movetime 1000"),
        ("white", None, ["go.nodes=500"], "go nodes 500"),
    ],
)
def test_a_game_that_is_resumed_from_a_book_position(engine, side, clock, options, go):
    fen = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"
    driver = load_bot(engine.bot("e1e2", "(none)"), options).new_driver()
    driver.start({"side": side, "clock": clock})
    driver.observe({"start": fen, "moves": []})
    driver.learn("e2e4", {})
    driver.observe({"moves": ["e8e7"]})
    assert driver.choose(["e1e2"], clock and 8, clock and 5) == "e1e2"
    with pytest.raises(IllegalAction, match="none"):
        driver.choose(["e1e2"], None)
    driver.end({})
    assert engine.heard("position")[0] == f"position fen {fen} moves e2e4 e8e7"
    assert engine.heard("go")[0] == go


@pytest.mark.parametrize("delay", [0.002, 0.05, 0.09])
def test_a_spendthrift_engine_keeps_its_flag_up_on_a_slow_network(delay):
    jitter = random.Random(1)
    clock, left = EngineClock(10, 0.1, is_white=True), 10.0
    for _ in range(300):
        told = int(clock.go_arguments(left, 10).split()[1]) / 1000
        thought = min(0.8 * told, told / 8 + 0.1)
        clock.record_move(left, thought)
        left -= thought + delay * jitter.uniform(0.5, 1.5)
        assert left > 0
        left += 0.1
    assert left < 3  # It was allowed to use its time.


def first_move(options, seconds_left):
    engine = shlex.join([sys.executable, "-S", str(ENGINE.with_name("literal_engine.py"))])
    driver = load_bot(f"uci:{engine}", options).new_driver()
    driver.start({"side": "white", "clock": seconds_left and {"seconds": seconds_left, "increment": 0}})
    try:
        return driver.choose(["a2a3", "h2h3"], seconds_left)
    finally:
        driver.end({})


@pytest.mark.parametrize(
    ("options", "seconds_left", "move"),
    [
        (["go.movetime=600000"], 2, "a2a3"),
        (["go.depth=9999"], 2, "h2h3"),
        (["go.nodes=9999"], 2, "h2h3"),
        (["go.nodes=9999", "go.movetime=50"], 600, "h2h3"),
        (["go.nodes=9999", "go.movetime=50"], None, "h2h3"),
    ],
)
def test_a_limit_is_a_cap_for_an_engine_that_lets_it_override_the_clock(options, seconds_left, move):
    assert first_move(options, seconds_left) == move


@pytest.mark.parametrize("limit", ["go.movetime=900", "go.depth=18"])
def test_with_no_clock_a_search_may_outlast_the_wait_for_a_hung_engine(limit, monkeypatch):
    monkeypatch.setenv("ARENA_NO_CLOCK_SECONDS", "0.6")
    assert first_move([limit], None) == "a2a3"


@pytest.mark.parametrize("increment", [0, 0.1, 20])
def test_an_engine_that_is_stopped_on_every_move_keeps_its_flag_up(increment):
    clock, left = EngineClock(10, increment, is_white=True), 10.0
    for _ in range(150):
        clock.go_arguments(left, 10)
        thought = clock.affordable_seconds(left)
        clock.record_move(left, thought)
        left -= thought + 0.002
        assert left > 0
        left += increment


def test_each_kind_of_option(engine):
    load_bot(engine.bot(), ["style = very risky", "OwnBook=Yes", "Book File=a b=c.bin", "Clear Hash"])
    assert [line.removeprefix("setoption name ") for line in engine.heard("setoption")] == [
        "Style value Very Risky",
        "OwnBook value true",
        "Book File value a b=c.bin",
        "Clear Hash",
    ]


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("Skill=3", "no option Skill. Did you mean Skill Level"),
        ("Zzz=3", "It has: .*Hash, Skill Level"),
        ("Hash=0", "from 1 to 1024, not '0'"),
        ("Hash", "whole number"),
        ("OwnBook=maybe", "true or false"),
        ("Style=Odd", "one of Solid, Very Risky"),
        ("Book File=x\nquit", "one line"),
        ("UCI_Chess960=true", "castling"),
        ("engine.restart=often", "true or false"),
        ("engine.folder=nowhere", "no folder .*nowhere"),
    ],
)
def test_a_bad_option(engine, option, complaint):
    with pytest.raises(ClientError, match=complaint):
        load_bot(engine.bot(), [option])


@pytest.mark.parametrize(
    ("bot", "complaint"),
    [
        ("uci:", "command is missing"),
        ("uci:'stockfish", "no closing quotation"),
        (
            "uci:sh -c 'echo Usage: tool FILE >&2; exit 2'",
            "UCI engine: it exited with status 2. It said: Usage",
        ),
        ("uci:sh -c 'echo info string ERROR: no net'", "It said: ERROR: no net"),
        ("uci:yes", "no 'uciok'"),
        (f"uci:{ENGINE}", "not executable"),
    ],
)
def test_a_command_that_is_no_engine(bot, complaint):
    with pytest.raises(ClientError, match=complaint):
        load_bot(bot)


def test_a_program_that_never_answers_is_no_engine(monkeypatch):
    monkeypatch.setattr(uci_engine, "GREETING_SECONDS", 0.05)
    with pytest.raises(ClientError, match="did not answer 'uci'"):
        load_bot("uci:sh -c 'sleep 300; true'")


def test_only_an_engine_takes_options():
    with pytest.raises(ClientError, match="option of a UCI engine"):
        load_bot("arena_client.house.any_game", ["Hash=1"])


def test_stockfish_is_found_and_mates(connect, new_rival, name):
    if Path(needs.program("stockfish")).parent == Path("/usr/games"):
        environment = {"PATH": "/usr/bin:/bin"}
    else:
        environment = {}
    client = connect("--league", "rapid", bot="uci:stockfish Hash=1 go.depth=4", **environment)
    rival = new_rival("rapid")
    game = rival.challenge(name, side="white")
    while (message := rival.expect("turn", "end", game=game))["type"] == "turn":
        rival.send("act", game=game, number=message["number"], action=max(message["actions"]))
    client.wait_for(f"won as black against {rival.name} (checkmate")
