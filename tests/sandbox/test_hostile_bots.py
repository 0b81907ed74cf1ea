"""Bots that misbehave are stopped, in a game and in a build, whoever runs the sandbox."""

import json
import os
import subprocess
import sys

import pytest

from tests import needs
from tests.sandbox import machines, trials

PLAYED = [{"type": "ready"}, {"type": "act", "number": 0, "action": "a"}]
both_steps = pytest.mark.parametrize("step", ["game", "build"])


@pytest.fixture(scope="module", params=["this user", "nobody", "no network namespaces"])
def found(request):
    needs.program("bwrap")
    if request.param == "nobody" and os.geteuid() != 0:
        pytest.skip("the other run is already an ordinary user's")
    python, how = (sys.executable, {}) if request.param == "this user" else machines.ordinary_python()
    prefix = machines.after(machines.NO_NETWORK_NAMESPACES) if "network" in request.param else []
    return json.loads(subprocess.check_output([*prefix, python, trials.__file__], timeout=900, **how))


def test_every_attempt_works_without_the_sandbox(found):
    assert found["failed outside"] == ([] if len(os.sched_getaffinity(0)) > 1 else ["widen its cores"])


@both_steps
def test_no_attempt_works_in_the_sandbox(found, step):
    report = found[step]["attempt_inside"]
    assert (report["output"], report["failure"]) == ("[]\n", None)


@both_steps
def test_each_excess_ends_with_its_limit_named(found, step):
    reports = {name: found[step][name] for name in trials.EXCESSES}
    assert {name: report["limit"] for name, report in reports.items()} == trials.EXCESSES
    assert reports["start_threads"]["failure"] == "passed its limit of 128 processes and threads"
    assert reports["fill_sockets"]["failure"] == "passed its limit of 100 MB of memory"
    assert 120 < int(reports["start_processes"]["output"].split()[-1]) <= 128


def test_a_bot_with_many_processes_is_measured_in_its_own_time_and_plays_on(found):
    report = found["game"]["wait_in_a_crowd_to_be_measured"]
    assert (report["output"], report["failure"], report["heard"]) == ("True\n", None, PLAYED)


def test_memory_is_counted_once_and_reported(found):
    report = found["game"]["share_memory_between_forks"]
    assert report["failure"] is None
    assert 30 << 20 < report["peak_memory_bytes"] < 100 << 20
    assert report["cpu_seconds"] > 0
    assert found["game"]["ask_for_a_terabyte"]["limit"] == "memory"
    assert "in ask_for_a_terabyte" in found["game"]["ask_for_a_terabyte"]["traceback"]


@both_steps
def test_the_two_ends_of_a_flood_of_output_are_kept(found, step):
    report = found[step]["flood_the_log"]
    first, gap, last = report["output"].split("\n")
    assert report["failure"] is None
    assert (first.rstrip("."), last.lstrip(".")) == ("first?\ufffd", "last")
    assert (len(first), gap, len(last)) == (512 << 10, "[2,097,163 bytes are left out.]", 512 << 10)


def test_nothing_outlives_a_game_or_a_build(found):
    assert [found[step]["outlive"]["failure"] for step in ("game", "build")] == [None, None]
    assert found["survivors"] == 0


def test_a_bot_cannot_pass_its_end_off_as_the_sandboxs(found):
    assert "killed by signal 9" in found["game"]["kill_the_supervisor"]["failure"]
    assert "killed by signal 9" in found["build"]["kill_the_supervisor"]["failure"]
    assert found["game"]["pretend_that_the_sandbox_failed"]["failure"].endswith("exited with status 1")


@pytest.mark.parametrize(("misdeed", "failure"), trials.ON_THE_LINK.items())
def test_misuse_of_the_link_loses_the_game(found, misdeed, failure):
    report = found["game"][misdeed]
    assert failure in report["failure"]
    assert report["heard"] == PLAYED[: 2 if misdeed == "send_many_actions" else 1]


def test_a_game_beside_all_of_these_is_undisturbed(found):
    assert (found["bystander"]["failure"], found["bystander"]["heard"]) == (None, PLAYED)
