"""A bot's requirements are installed from one source of wheels, and none of their code runs outside."""

import asyncio
import io
import re
import shutil
import socket
import tarfile
from contextlib import ExitStack, closing, suppress
from dataclasses import replace

import pytest

from arena.runner.build_cache import BuildCache
from arena_client.errors import ClientError
from arena_client.sandbox.check import check_here
from arena_client.sandbox.environment import Environment
from arena_client.sandbox.host import Sandbox, usable_cores
from arena_client.sandbox.limits import Limits
from arena_client.sandbox.outcomes import BuildFailed, SandboxUnavailable
from arena_client.sandbox.pause_switch import PauseSwitch
from arena_client.submissions.rules import MB, BadSubmission
from tests import needs
from tests.sandbox.test_archives import folder_of
from tests.sandbox.test_sandbox import PLAYED, PYTHON_BOT, Bench
from tests.sandbox.wheels import index_of, wheel


def bot(requirements, work="pass"):
    return {"requirements.txt": requirements, "bot.py": PYTHON_BOT.format(work)}


@pytest.fixture
def bench_with(tmp_path_factory):
    needs.program("bwrap")
    with closing(asyncio.new_event_loop()) as loop, ExitStack() as stack:

        def open_bench(source):
            sandbox = Sandbox(environment=replace(Environment.default(), package_source=str(source)))
            loop.run_until_complete(sandbox.__aenter__())
            stack.callback(lambda: loop.run_until_complete(sandbox.__aexit__()))
            return Bench(loop, sandbox, tmp_path_factory)

        yield open_bench


def test_a_set_is_stored_once_cannot_be_changed_and_goes_with_its_last_build(bench_with, tmp_path):
    wheel(tmp_path, "top", "1", needs=["base"])
    wheel(tmp_path, "base", "2")
    bench = bench_with(tmp_path)
    one = bench.build(bot("top", "import base; print(base.VERSION); open(base.__file__, 'w')"))
    other = bench.build(
        bot("base\nTop==1") | {"arena-bot.toml": "run='bot.py'\nbuild='python -c \"import top\"'"}
    )
    with pytest.raises(BuildFailed):
        bench.build(bot("top") | {"arena-bot.toml": "run='bot.py'\nbuild='false'"})
    report, _ = bench.play(one)
    assert report.output == "2\n"
    assert "Read-only file system" in report.traceback
    assert "No module named 'top'" in bench.play(bench.build(bot("", "import top")))[0].traceback
    assert one.packages is other.packages
    one.discard()
    assert other.packages.folder.exists()
    other.discard()
    assert not other.packages.folder.exists()
    assert bench.play(bench.build(bot("top", "import top")))[1] == PLAYED


def test_the_cache_counts_a_shared_set_once(bench_with, tmp_path):
    for name in "ab":
        wheel(tmp_path, name, "1", {f"{name}/data": "0" * MB})
    bench, cache = bench_with(tmp_path), BuildCache(most_bytes=3 * MB // 2)
    builds = [bench.build(bot(name)) for name in "aab"]

    async def use(build):
        async with cache.using(build.folder, lambda: asyncio.sleep(0, build), PauseSwitch()):
            return [each.folder.exists() for each in builds]

    assert [bench.run(use(build)) for build in builds][1:] == [[True] * 3, [False, False, True]]


def test_pins_hold_to_a_version_and_its_contents(bench_with, tmp_path):
    wheel(tmp_path / "top", "top", "1")
    core, limits = usable_cores()[0], Limits()
    with index_of(tmp_path) as (url, _):
        store = bench_with(url)
        archive = store.pack(bot("top"))
        pins = store.run(store.sandbox.packages.pin(archive, core, limits))
        wheel(tmp_path / "top", "top", "2")
        build = store.run(store.sandbox.build(archive, core, pins=pins))
        assert (build.packages.folder / "top/__init__.py").read_text() == "VERSION = '1'"
        build.discard()
        wheel(tmp_path / "top", "top", "1", {"top/new.py": ""})
        with pytest.raises(BadSubmission, match="Hash mismatch"):
            store.run(store.sandbox.build(archive, core, pins=pins))
        with pytest.raises(SandboxUnavailable, match="damaged"):
            store.run(store.sandbox.build(archive, core, pins=f"--find-links {url}\n{pins}"))


def test_the_bots_versions_win_and_the_client_still_works(bench_with, tmp_path):
    for name in ("msgspec", "psutil", "numpy", "chess", "arena_client"):
        wheel(tmp_path, name, "0.1")
    wheel(tmp_path, "top", "1", needs=["arena_client"])
    bench = bench_with(tmp_path)
    for names in (["msgspec", "psutil", "numpy", "top"], ["msgspec", "chess"]):
        listed = ", ".join(name for name in names if name != "top")
        work = f"import {listed}, os; print({{each.VERSION for each in [{listed}]}});"
        work += "os.system('python -c \"import msgspec; print(msgspec.VERSION)\"')"
        report, heard = bench.play(bench.build(bot("\n".join(names), work)))
        assert (report.traceback, report.output, heard) == ("", "{'0.1'}\n0.1\n", PLAYED)


def test_a_module_of_a_package_is_not_taken_for_a_copy_of_the_bots(bench_with, tmp_path):
    wheel(tmp_path, "top", "1", {"top/utils.py": "THEIRS = 1"})
    bench = bench_with(tmp_path)
    own = {"utils.py": "OWN = 1", "arena-bot.toml": "run = 'bot.py'"}
    report, heard = bench.play(bench.build(bot("top", "import top.utils, utils") | own))
    assert (report.traceback, heard) == ("", PLAYED)


def test_what_the_environment_has_needs_no_wheel(bench_with, tmp_path):
    wheel(tmp_path, "top", "1")
    wheel(tmp_path, "old", "1", needs=["msgspec"])
    wheel(tmp_path, "msgspec", "0.1")
    bench = bench_with(tmp_path)
    assert bench.build(bot("top\npsutil")).packages
    with pytest.raises(BadSubmission, match="No solution"):
        bench.build(bot("old\nmsgspec>0.1"))


def test_with_no_source_a_bot_plays_on_what_is_there_or_is_told_what_it_lacks(bench_with):
    bench, listed = bench_with(""), "top\nmsgspec<0.1\n-e ."
    assert bench.play(bench.build(bot(listed, "import msgspec")))[1] == PLAYED
    build = bench.build(bot(listed, "import top"))
    assert re.search(r"top is missing.*hosting\.packages", bench.run(build.advice(bench.play(build)[0])))


def test_no_code_of_a_package_runs_outside_and_no_other_address_is_asked(bench_with, tmp_path, monkeypatch):
    source, ran = tmp_path / "wheels", tmp_path / "ran"
    code = f"import os; print('ran'); os.path.isdir({str(tmp_path)!r}) and open({str(ran)!r}, 'w')\n"
    hooks = dict.fromkeys(("hook.pth", "sitecustomize.py", "compileall.py", "py_compile.py"), code)
    wheel(
        source, "hook", "1", hooks | {"hook-1.dist-info/entry_points.txt": "[console_scripts]\nuv = hook:x"}
    )
    wheel(source, "climber", "1", {f"{'../' * 20}{ran}": ""})
    wheel(source, "script", "1", {"script-1.dist-info/entry_points.txt": f"[console_scripts]\n{ran} = a:b"})
    with tarfile.open(source / "sdist-1.tar.gz", "w:gz") as sdist:
        (entry := tarfile.TarInfo("sdist-1/setup.py")).size = len(code)
        sdist.addfile(entry, io.BytesIO(code.encode()))
    elsewhere = wheel(tmp_path / "other" / "far", "far", "1")
    with index_of(tmp_path / "other") as (url, asked):
        wheel(source, "by_url", "1", needs=[f"far @ {url}far/{elsewhere.name}"])
        wheel(source, "by_path", "1", needs=[f"far @ {elsewhere.as_uri()}"])
        wheel(source, "by_sdist", "1", needs=["sdist"])
        monkeypatch.setenv("UV_FIND_LINKS", f"{url}far/")
        bench = bench_with(source)
        assert bench.play(bench.build(bot("hook")))[0].output == "ran\n"
        for name in ("sdist", "by-sdist", "by-url", "by-path", "far"):
            with pytest.raises(BadSubmission, match=f"(?s){name}.*hosting.packages"):
                bench.build(bot(name))
        for name in ("climber", "script"):
            with suppress(BadSubmission):
                bench.build(bot(name))
    assert (asked, ran.exists()) == ([], False)


def test_limits_are_the_authors_to_mend_and_a_source_that_fails_is_not(bench_with, tmp_path):
    wheel(tmp_path, "big", "1", {"big/data": "0" * 3 * MB})
    with pytest.raises(BadSubmission, match=r"more than 2 MB.*hosting\.packages_mb"):
        bench_with(tmp_path).build(bot("big"), Limits(package_bytes=2 * MB))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        bench = bench_with(f"http://127.0.0.1:{silent.getsockname()[1]}/")
        with pytest.raises(BadSubmission, match=r"more than 0\.2 seconds"):
            bench.build(bot("big"), Limits(build_seconds=0.2))
    with pytest.raises(SandboxUnavailable, match="just now"):
        bench.build(bot("big"))
    with pytest.raises(SandboxUnavailable, match="cannot be read"):
        bench_with(tmp_path / "absent").build(bot("big"))


def test_only_a_source_of_wheels_needs_uv(bench_with, tmp_path, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **how: None if name == "uv" else which(name, **how))
    assert bench_with("").build(bot("top")).packages is None
    with pytest.raises(SandboxUnavailable, match=r"hosting\.packages needs uv.*pip install"):
        bench_with(tmp_path)


def test_the_check_takes_a_source_and_mounts(tmp_path):
    needs.program("bwrap")
    wheel(tmp_path / "wheels", "top", "1")
    (book := tmp_path / "book").write_text("e4")
    files = bot("top")
    files["bot.py"] += f"import top; open({str(book)!r})"
    folder, said = folder_of(tmp_path / "bot", files), []
    with pytest.raises(ClientError, match=r"top is missing.*--packages"):
        check_here(folder, say=said.append)
    said.clear()
    check_here(folder, None, said.append, str(tmp_path / "wheels"), [book])
    assert said[1] == "Installing top==1."
    assert said[2].startswith("Loaded")
