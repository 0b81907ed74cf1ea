"""Handing code in, and how a submission becomes a version."""

import csv
import hashlib
import io
import random
import tempfile

import pytest
import trio

from arena.store.backups import back_up, restore
from tests.server.harness import Arena, eventually
from tests.server.members_kit import browser_of, serving
from tests.server.reporters import enrol
from tests.server.submission_kit import API, SUBMISSIONS, check, history, host, submit, unzipped, zipped
from tests.server.team_kit import TEAMS, form_team
from tests.server.tournament_kit import schedule, until

hosted = pytest.mark.league(bots="hosted")


@pytest.mark.both_databases
@hosted
async def test_code_becomes_a_version_only_once_it_passes_and_a_backup_has_it(arena, nursery, tmp_path):
    [ada] = await enrol(arena, "ada")
    files = {"bot.py": b"# one", "weights": random.Random(1).randbytes(1_200_000)}
    first = await submit(ada, zipped(files), filename="a.zip", note="First  try")
    assert (first["note"], (await ada.status())["version"]) == ("First try", 0)
    await arena.restart()
    await check(arena, "ada")
    await submit(ada, "# two")
    await check(arena, "ada", passed=False, output="Traceback\0\ud800")
    await check(arena, "ada")  # A second outcome changes nothing.
    assert (await ada.get(SUBMISSIONS + "/2"))["output"] == "Traceback\0?"
    assert (await ada.get(SUBMISSIONS))["playing"] == 1
    await host(ada, "# three")
    for status in (201, 200):
        assert (await ada.post(SUBMISSIONS + "/1/restore", expect=status))["code"] == first["code"]
    await check(arena, "ada")

    await trio.to_thread.run_sync(back_up, arena.path, tmp_path / "backup")
    await trio.to_thread.run_sync(restore, tmp_path / "backup", tmp_path / "copy.sqlite3")
    ada.arena = copy = Arena(tmp_path / "copy.sqlite3", nursery, arena.leagues)
    await copy.start()
    assert await history(ada) == [("accepted", 1), ("rejected", None), ("accepted", 2), ("accepted", 3)]
    code = (await ada.raw("GET", SUBMISSIONS + "/4/code")).content
    assert (hashlib.sha256(code).hexdigest(), unzipped(code)) == (first["code"], files)
    await copy.stop()


@hosted
async def test_the_same_request_makes_one_version_and_a_slow_check_replaces_no_newer_code(arena):
    [ada] = await enrol(arena, "ada")
    async with trio.open_nursery() as nursery:
        for _ in range(2):
            nursery.start_soon(ada.raw, "POST", SUBMISSIONS + "?filename=bot.py", b"# old")
    await submit(ada, "# new")
    await check(arena, "ada", 2)
    assert await history(ada) == [("checking", None), ("passed", None)]
    await check(arena, "ada", 1)
    await submit(ada, zipped({"wrapped/bot.py": "# new"}), 200, "same.zip")
    assert await history(ada) == [("accepted", 1), ("accepted", 2)]
    assert (await ada.get(SUBMISSIONS))["playing"] == 2


@pytest.mark.league(
    bots="both", hosting={"packed_mb": 1, "unpacked_mb": 2, "files": 3, "submissions_per_day": 2}
)
async def test_what_is_over_a_limit_or_unsafe_is_refused_and_costs_no_submission(arena):
    [ada] = await enrol(arena, "ada")
    for content, filename, status, words in (
        (bytes((1 << 20) + 1), "bot.py", 413, "1 MB"),
        (zipped({"bot.py": bytes(3 << 20)}), "a.zip", 400, "2 MB unpacked"),
        (zipped(dict.fromkeys(["bot.py", "a", "b", "c"], "")), "a.zip", 400, "3 files"),
        (zipped({"../bot.py": ""}), "a.zip", 400, "leaves"),
        (b"#", "../bot.py", 400, "leaves"),
        (b"#", ".", 400, "needs a name"),
        (b"no zip", "a.zip", 400, "not a zip"),
        (b"int main;", "bot.c", 400, "arena-bot.toml"),
    ):
        assert words in (await submit(ada, content, status, filename))["message"]
    assert "note" in (await submit(ada, "#", 400, note="x" * 201))["message"]
    await submit(ada, "# 1")
    await arena.wait(3600)
    await submit(ada, "# 2")
    assert "2 submissions in 24 hours" in (await submit(ada, "# 3", 429))["message"]
    await ada.post(SUBMISSIONS + "/1/restore", expect=429)
    await arena.wait(23 * 3600)
    await submit(ada, "# 3")
    await submit(ada, "# 4", 429)


async def test_only_a_server_admin_turns_hosting_on_names_the_environment_or_raises_a_limit(
    database, nursery
):
    async with serving(database, nursery, other={}) as arena:
        boss, aide = await enrol(arena, "boss", "aide")
        await boss.post("/api/v1/admin/leagues", {"name": "rbc"})
        await boss.post(API + "/admin/members/appoint", {"username": "aide"})
        assert "takes no submissions" in (await submit(aide, "#", 409))["message"]

        async def change(admin, expect, **request):
            await admin.post(API + "/admin/settings", request, expect)

        await change(aide, 403, settings={"bots": "both"})
        await change(boss, 400, settings={"hosting.environment": "relative"})
        await change(boss, 200, settings={"bots": "both", "hosting": {"environment": "/srv/class-env"}})
        await change(aide, 200, settings={"hosting.memory_mb": "512"})
        await change(aide, 403, settings={"hosting": {"memory_mb": 513}})
        await change(aide, 403, unset=["hosting.memory_mb"])
        await change(aide, 403, settings={"hosting.environment": "/srv"})
        await change(aide, 403, unset=["hosting.environment"])
        for name, value in (("mounts", ["/opt/engine"]), ("packages", "http://127.0.0.1:1/class-env")):
            await change(aide, 403, settings={f"hosting.{name}": value})
            await change(boss, 200, settings={f"hosting.{name}": value})
            await change(aide, 403, unset=[f"hosting.{name}"])
        for bad in ({"mounts": ["opt"]}, {"mounts": ["/a/../b"]}, {"packages": "http://a:b@127.0.0.1:1/"}):
            await change(boss, 400, settings={"hosting": bad})
        await change(aide, 403, settings={"hosting.packages_mb": 2001})
        rules = (await arena.anyone.raw("GET", "/leagues/rbc/rules")).text
        assert ["512 MB of memory" in rules, "/opt/engine" in rules, "class-env" in rules] == [
            True,
            True,
            False,
        ]
        assert "class-env" not in (await arena.anyone.raw("GET", API + "/log")).text


@hosted
async def test_the_page_takes_a_file_or_a_folder_and_only_owners_and_impartial_admins_read_it(arena):
    browsers = {name: await arena.browser(name) for name in ("ada", "bo", "eve", "aide")}
    ada, bo, aide = (type(arena.anyone)(arena, (name, "password")) for name in ("ada", "bo", "aide"))
    [boss] = await enrol(arena, "boss")
    await boss.post(API + "/admin/members/appoint", {"username": "aide"})
    await form_team("owls", ada, bo)
    own, others = "/leagues/rbc/submissions", "/leagues/rbc/admin/submissions/owls"

    async def send(name, files, path=own + "?team=owls"):
        return await browsers[name].submit(path, {"note": "<b>note</b>"}, files=files)

    async def statuses(name, *paths):
        return {(await browsers[name].visit(path)).status_code for path in paths}

    folder = {"my/bot.py": "# bot", "my/.gitignore": "*.log", "my/run.log": "", "my/lib/x.py": "# x"}
    page = await send("ada", [("file", ("", "")), *(("folder", each) for each in folder.items())])
    assert "Submission 1 of owls" in page.text
    assert "&lt;b&gt;note" in page.text
    code = await browsers["bo"].visit(own + "/1/code?team=owls")
    assert set(unzipped(code.content)) == {"bot.py", ".gitignore", "lib/x.py"}
    assert "Submission 2 of owls" in (await send("bo", {"file": ("b.zip", zipped({"b.py": "#"}))})).text
    assert "leaves the submission" in (await send("bo", [("folder", ("../x.py", "#"))])).text
    assert (
        "two files or folders" in (await send("bo", [("folder", ("a", "")), ("folder", ("a/b/c", ""))])).text
    )
    assert "Choose a file" in (await send("bo", {"file": ("", "")})).text
    assert (await send("eve", {"file": ("b.py", "#")})).status_code == 403

    await bo.post(TEAMS + "/owls/leave")
    for name in ("bo", "eve"):
        paths = (f"{own}{rest}?team=owls" for rest in ("", "/1", "/1/code"))
        assert await statuses(name, *paths, others + "/1/code") == {403}
    as_admin = others, others + "/1", others + "/1/code", API + "/admin/code.zip"
    assert await statuses("aide", *as_admin) == {200}
    assert "submission 1 of owls" in (await arena.anyone.raw("GET", API + "/log")).text
    await submit(aide, "# my own", 403)
    await (await form_team("bats", bo)).post(SUBMISSIONS + "?filename=bot.py", b"#", 201)
    await bo.post(TEAMS + "/bats/invitations", {"username": "aide"})
    await aide.post(TEAMS + "/bats/join")
    assert await statuses("aide", *as_admin) == {403}
    await aide.post(API + "/admin/hand-ins", zipped({"ada.py": "#"}), 403)


@hosted
async def test_the_last_submission_before_a_deadline_counts_though_its_check_ends_later(arena):
    boss, ada = await enrol(arena, "boss", "ada")
    await host(ada)
    in_time = await submit(ada, "# in time")
    await arena.wait(2)
    await boss.post(API + "/admin/freeze", {"at": "now"})
    await arena.wait(2)
    await submit(ada, "# late")
    await check(arena, "ada", 3)

    async def exported():
        [row] = csv.DictReader(io.StringIO((await boss.raw("GET", API + "/admin/frozen.csv")).text))
        return row["version"], row["code"], row["checks_left"]

    assert (await exported())[2] == "1"
    await boss.get(API + "/admin/code.zip", 409)
    await check(arena, "ada", 2)
    assert (await ada.status())["version"] == 3
    assert await exported() == ("2", in_time["code"], "0")
    final = unzipped((await boss.raw("GET", API + "/admin/code.zip")).content)
    assert unzipped(final["ada.zip"]) == {"bot.py": b"# in time"}
    assert in_time["code"] in final["submissions.csv"].decode()


@hosted
async def test_a_tournament_waits_for_the_checks_that_were_in_time_and_plays_that_code(arena):
    boss, ada, bo, cy = await enrol(arena, "boss", "ada", "bo", "cy")
    await host(ada)
    of_bo = await host(bo, "# bo")
    in_time = await submit(ada, "# in time")
    await submit(cy, "# broken")
    await schedule(boss, "ada", "bo", "cy", expect=200)
    await arena.wait(1)
    await submit(bo, "# late")
    await submit(ada, "# late, and never checked")
    await check(arena, "bo")
    await arena.restart()
    await check(arena, "cy", passed=False)
    assert "have been checked" in (await until(arena, state="upcoming"))["note"]
    await check(arena, "ada", 2)

    status = await until(arena, state="running")
    locked = {each["name"]: each["code"] for each in status["entrants"]}
    assert locked == {"ada": in_time["code"], "bo": of_bo}
    assert "cy has no working submission" in status["note"]
    assert f"hosted {of_bo[:7]}" in (await arena.anyone.raw("GET", "/leagues/rbc/tournaments/cup")).text
    await host(bo, "# later")
    assert await history(bo) == [("accepted", 1), ("accepted", 2), ("accepted", 3)]
    final = unzipped((await boss.raw("GET", API + "/admin/code.zip?tournament=cup")).content)
    assert unzipped(final["bo.zip"]) == {"bot.py": b"# bo"}


@hosted
async def test_uploads_that_are_broken_or_dropped_leave_nothing_behind(arena, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(temporary := tmp_path / "temporary"))
    temporary.mkdir()
    boss, ada = await enrol(arena, "boss", "ada")

    async def begin(length):
        stream = await trio.open_tcp_stream("127.0.0.1", arena.port)
        head = f"POST {SUBMISSIONS} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {ada.auth}\r\n"
        await stream.send_all(f"{head}Content-Length: {length}\r\n\r\nPK".encode())
        return stream

    async def until_uploading(count):
        async def is_so():
            return len(list(temporary.iterdir())) == count

        await eventually(is_so)

    async with await begin(101 << 20) as too_large:
        assert b" 413 " in await too_large.receive_some()
    streams = [await begin(1000) for _ in range(3)]
    await until_uploading(3)
    await submit(ada, "#", 429)
    for stream in streams:
        await stream.aclose()
    await until_uploading(0)

    browser = browser_of(arena, ada.headers)
    browser.session.cookies["arena_session"] = ada.auth
    part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n# half'
    for body in (b"", part, part.replace(b"bot", b"\xff\0") + b"\r\n--b--\r\n"):
        headers = {"Content-Type": "multipart/form-data; boundary=b"}
        reply = await browser.visit("/leagues/rbc/submissions", "POST", data=body, headers=headers)
        assert reply.status_code == 400, body
    for upload in (b"no zip", zipped({}), zipped({"../ada.py": "#"})):
        await boss.post(API + "/admin/hand-ins", upload, 400)
    assert (await submit(ada, "#"))["number"] == 1
    await until_uploading(0)
