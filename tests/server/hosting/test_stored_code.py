"""How code is stored once, kept within quotas and the disk, and pruned."""

import hashlib
import io
import random
import tempfile

import pytest
import trio
from sqlalchemy import event

from arena.model.times import as_datetime
from arena.service.hosting.upload_folders import UploadFolder
from arena.service.verification.code import check_code
from arena.store import code
from arena.store.schema.tables import ARCHIVE_PIECES, ARCHIVES, CODE_PIECES
from tests.server.deadlines.test_hosted_deadlines import class_of, runner_of
from tests.server.harness import eventually
from tests.server.members_kit import browser_of
from tests.server.reporters import enrol
from tests.server.runner_kit import hand_in
from tests.server.submission_kit import API, SUBMISSIONS, account_of, check, host, submit, unzipped, zipped
from tests.server.tournament_kit import schedule, until

MB = 1 << 20
PRUNE = API + "/admin/prune"
hosted = pytest.mark.league(bots="hosted")


def model(seed, size=1_200_000):
    return random.Random(seed).randbytes(size)


async def send(caller, files, expect=201):
    return await submit(caller, zipped({"bot.py": b"#"} | files), expect, "a.zip")


async def download(caller, number):
    return (await caller.raw("GET", f"{SUBMISSIONS}/{number}/code")).content


def stored(arena):
    return code.stored_bytes(arena.engine, "rbc")


@pytest.mark.both_databases
@hosted
async def test_a_file_is_stored_once_and_only_the_senders_own_are_not_written(arena):
    ada, bo = await enrol(arena, "ada", "bo")
    written = []

    @event.listens_for(arena.engine, "before_execute")
    def note(_connection, statement, rows, row, _options):
        if getattr(statement, "is_insert", False) and statement.table is CODE_PIECES:
            written[-1] += sum(len(each["content"]) for each in rows or [row])

    for caller, number, files in (
        (ada, 1, {"bot.py": b"# one", "w": model(1)}),
        (ada, 2, {"bot.py": b"# another", "renamed": model(1)}),
        (bo, 1, {"bot.py": b"# one", "w": model(1)}),
    ):
        written.append(0)
        receipt = await send(caller, files)
        content = await download(caller, number)
        assert (hashlib.sha256(content).hexdigest(), unzipped(content)) == (receipt["code"], files)
    assert written[0] == written[2] > MB > 1000 > written[1]
    assert stored(arena) == written[0] + written[1]
    assert not list(check_code(arena.engine, "rbc"))
    with arena.engine.begin() as connection:
        connection.execute(CODE_PIECES.update().values(content=b"x"))
    assert len(list(check_code(arena.engine, "rbc"))) == 2


@pytest.mark.league(bots="hosted", hosting={"stored_mb": 2, "league_stored_mb": 3})
async def test_a_quota_counts_each_file_once_and_never_stops_a_small_change(arena):
    boss, ada, bo = await enrol(arena, "boss", "ada", "bo")
    await send(ada, {"w": model(1)})
    assert "ask an admin to prune" in (await send(ada, {"w": model(2)}, 413))["message"]
    await send(ada, {"w": model(1), "more": model(3, 1_000_000)})
    assert "no room" in (await send(bo, {"w": model(1)}, 503))["message"]
    for number in (1, 2):
        await check(arena, "ada", number, passed=False)
    await boss.post(PRUNE, {"username": "Ada"})
    await send(ada, {"w": model(2)})


@pytest.mark.both_databases
@hosted
async def test_pruning_keeps_what_counts_and_says_what_went(arena):
    boss, ada, bo = await enrol(arena, "boss", "ada", "bo")
    await host(ada, "# replaced")
    await arena.wait(10)
    too_early = arena.date() - 5
    await send(ada, {"w": model(1), "shared": model(2, 9000)})
    await check(arena, "ada", passed=False)
    await host(ada, "# at the deadline")
    await send(bo, {"shared": model(2, 9000)})
    await arena.wait(10)
    await boss.post(API + "/admin/freeze", {"at": "now", "reason": "Due"})
    await arena.wait(10)
    await host(ada, "# late, and replaced")
    await host(ada, "# current")
    await submit(ada, "# waiting")

    before, preview = stored(arena), await boss.post(PRUNE, {"dry_run": True})
    assert (preview["accounts"], stored(arena)) == ([{"username": "ada", "submissions": [1, 2, 4]}], before)
    await boss.post(PRUNE, {})
    assert before - stored(arena) == preview["freed_bytes"] > MB
    assert not (await boss.post(PRUNE, {}))["accounts"]
    assert str(await boss.get(API + "/log")).count("the code of 3 submissions") == 1
    when = as_datetime(too_early).isoformat()
    assert "pruned" in (await boss.post(API + "/admin/freeze", {"at": when, "reason": "x"}, 409))["message"]

    await arena.restart()
    assert not list(check_code(arena.engine, "rbc"))
    assert unzipped(await download(bo, 1))["shared"] == model(2, 9000)
    assert b"pruned" in await download(ada, 2)
    await ada.post(SUBMISSIONS + "/1/restore", expect=404)
    browser = browser_of(arena, ada.headers)
    browser.session.cookies["arena_session"] = ada.auth
    assert "An admin pruned its code" in (await browser.visit("/leagues/rbc/submissions/1")).text


@pytest.mark.league(bots="hosted", rush_games=2, rematch_seconds=10**7, faults_to_pause=999)
async def test_pruning_keeps_the_code_of_results_unless_asked_and_a_tournaments_always(arena):
    boss = await class_of(arena, *"ab")
    await schedule(boss, *"ab")
    await runner_of(boss)
    await until(arena, state="finished")
    await arena.wait(1)
    second = await hand_in(arena, "a", accepted=True)

    async def has_played():
        return second in (await boss.raw("GET", API + "/results.csv")).text

    await eventually(has_played)
    await boss.post(API + "/admin/pause", {"reason": "To prune"})

    async def is_idle():
        return not arena.node.owned["rbc"].games.running

    await eventually(is_idle)
    for _ in range(2):
        await hand_in(arena, "a", accepted=True)
    for ladder, number in ((False, 3), (True, 2)):
        pruned = await boss.post(PRUNE, {"ladder": ladder})
        assert pruned["accounts"] == [{"username": "a", "submissions": [number]}]


@hosted
async def test_an_upload_that_races_with_pruning_keeps_its_files(arena):
    boss, ada = await enrol(arena, "boss", "ada")
    await send(ada, {"w": model(1)})
    await check(arena, "ada", passed=False)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(send, ada, {"w": model(1)})
        for _ in range(5):
            nursery.start_soon(boss.post, PRUNE, {})
    assert unzipped(await download(ada, 2))["w"] == model(1)


@pytest.mark.both_databases
@hosted
async def test_a_whole_zip_of_an_earlier_release_is_read_and_pruned_and_leftovers_go_at_the_start(
    arena, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    boss, ada = await enrol(arena, "boss", "ada")
    content = zipped({"bot.py": "#", "w": model(1)})
    sha256 = hashlib.sha256(content).hexdigest()
    with arena.engine.begin() as connection:
        connection.execute(ARCHIVES.insert(), {"sha256": sha256, "size": len(content)})
        for row in ((sha256, 0, content[:MB]), (sha256, 1, content[MB:]), ("cut short", 0, b"x")):
            connection.execute(ARCHIVE_PIECES.insert().values(row))
    arena.node.owned["rbc"].submissions.add(account_of(arena, "ada"), sha256, arena.date(), "ada", "")
    await check(arena, "ada", passed=False)
    code.add_archive(arena.engine, "rbc", "never added", file := io.BytesIO(b"x"), code.cut(file))
    (abandoned := tmp_path / "arena-upload-1" / "files").mkdir(parents=True)
    in_use = UploadFolder()
    await arena.restart()

    def whole_pieces():
        with arena.engine.connect() as connection:
            return len(connection.execute(ARCHIVE_PIECES.select()).all())

    async def is_clear():
        return (stored(arena), whole_pieces()) == (0, 2)

    await eventually(is_clear)
    assert (abandoned.parent.exists(), in_use.path.exists()) == (False, True)
    in_use.close()
    assert await download(ada, 1) == content
    assert ((await boss.post(PRUNE, {}))["freed_bytes"], whole_pieces()) == (len(content), 0)


@hosted
async def test_an_upload_that_fills_the_database_leaves_nothing(arena):
    [ada] = await enrol(arena, "ada")
    with arena.engine.connect() as connection:
        most = connection.exec_driver_sql("PRAGMA page_count").scalar() + 400

    @event.listens_for(arena.engine, "checkout")
    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {most}")

    assert "disk may be full" in (await send(ada, {"w": model(1, 3 * MB)}, 503))["message"]
    assert stored(arena) == 0
    assert (await send(ada, {"w": model(2)}))["number"] == 1
