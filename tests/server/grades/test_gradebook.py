"""A league's grades go into a course system's gradebook, by the API, the page and the command."""

import base64
import re
from contextlib import nullcontext

import trio
from click.testing import CliRunner
from structlog.testing import capture_logs

from arena.cli.admin.api import Api
from arena.cli.main import arena as command
from tests.server.admin_kit import LEAGUE
from tests.server.grades.kit import add_baseline, freeze, grade_of, hosted, later, runner_for
from tests.server.members_kit import browser_of
from tests.server.reporters import enrol
from tests.server.submission_kit import host
from tests.server.team_kit import form_team

ROSTER = b"id,name,username\n1,Ada,ada\n2,Bo,bo\n3,Cy,cy\n4,Dee,dee\n5,Ed,\n6,Flo,flo\n7,Gus,\n"
EXPORT = """OrgDefinedId,First Name,RBC Points Grade <Numeric MaxPoints:7.5>,End-of-Line Indicator\r
#1,Ada,{},#\r\n#2,Bo,{},#\r\n#3,Cy,{},#\r\n#4,Dee,{},#\r\n#5,Ed,{},#\r\n#6,Flo,,#\r\n#9,Zed,,#\r\n"""
EMPTY = EXPORT.format(*[""] * 5).encode("utf-16")


@hosted
async def test_each_student_gets_their_final_grade_or_is_named(arena, tmp_path, monkeypatch):
    boss, ada, bo, cy, _, flo, out = await enrol(arena, "boss", "ada", "bo", "cy", "dee", "flo", "out")
    await boss.post("/api/v1/admin/roster?link_existing=true", ROSTER)
    await add_baseline(boss, points=7.5)
    for author in (ada, await form_team("owls", bo, cy), flo, out):
        await host(author)
    await runner_for(boss, lambda bot, _: bot.account.name == "ada")
    await boss.post(LEAGUE + "gradebook", EMPTY, 404)
    await freeze(boss)
    await boss.post(LEAGUE + "extend", {"username": "flo", "until": later(arena, 86400)})
    for student in (ada, bo):
        await grade_of(student)

    reply = await boss.post(LEAGUE + "gradebook", EMPTY)
    expected = EXPORT.format(0, 7.5, 7.5, 0, 0).encode("utf-16")
    assert base64.b64decode(reply["content"]) == expected
    assert reply["unmatched_rows"] == ["line 8: Zed (9) is not among the league's students"]
    assert reply["missing_students"] == ["Gus (7)", "out, who is not on the roster"]
    assert [each.partition(" ")[0] for each in reply["zeros"]] == ["Dee", "Ed"]
    [waiting] = reply["not_filled"]
    assert waiting.startswith("Flo (6): No final grade. The cut-off is")
    await boss.post(LEAGUE + "gradebook", b"a,b\n", 400)

    browser = browser_of(arena)
    browser.session.cookies["arena_session"] = boss.auth
    page = (await browser.submit("/leagues/rbc/admin/gradebook", files={"file": ("g.csv", EMPTY)})).text
    assert base64.b64decode(re.search('base64,(.*?)"', page)[1]) == expected
    assert "Zed (9)" in page

    (file := tmp_path / "export.csv").write_bytes(EMPTY)
    monkeypatch.setattr(
        "arena.cli.admin.connection.open_api",
        lambda *_: nullcontext(Api(arena.url, boss.auth, arena.engine, league="rbc")),
    )
    words = ["admin", "export", "--league", "rbc", "--gradebook", str(file)]
    # The server logs to the same standard output.
    with capture_logs():
        done = await trio.to_thread.run_sync(CliRunner().invoke, command, words)
    assert done.stdout_bytes == expected, done.output
    assert all(name in done.stderr for name in ("Zed", "Gus", "Flo", "Dee"))


@hosted
async def test_a_student_who_joins_late_with_an_extension_gets_no_zero(arena):
    [boss] = await enrol(arena, "boss")
    await boss.post("/api/v1/admin/roster", b"id,name\n1,Ada\n")
    await add_baseline(boss)
    await freeze(boss)
    await arena.wait(5)
    await arena.register("ada")
    await boss.post("/api/v1/admin/roster?link_existing=true", b"id,name,username\n1,Ada,ada\n")
    await boss.post(LEAGUE + "extend", {"username": "ada", "until": later(arena, 86400)})
    reply = await boss.post(LEAGUE + "gradebook", b"id,name,rbc\n1,Ada,\n")
    assert (reply["filled"], len(reply["not_filled"]), reply["missing_students"]) == (0, 1, [])
