"""The order in which a measured bot's processes are woken. `benchmarks/hosting` has such a bot play."""

import signal
import sys
from types import SimpleNamespace

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The sandbox runs only on Linux.")


def test_each_process_has_its_turn_at_being_woken_last(monkeypatch):
    from arena_client.sandbox.inside import pausing

    sent = []
    # Outside a sandbox, the real `kill` would stop every process of this user.
    fake_os = SimpleNamespace(kill=lambda *call: sent.append(call), urandom=pausing.os.urandom)
    monkeypatch.setattr(pausing, "os", fake_os)
    monkeypatch.setattr(pausing, "bot_processes", lambda: [2, 3, 4])
    woken_last = set()
    for _ in range(100):
        sent.clear()
        with pausing.BotProcesses([0]).briefly():
            assert sent == [(-1, signal.SIGSTOP)]
        assert sorted(sent[1:4]) == [(pid, signal.SIGCONT) for pid in (2, 3, 4)]
        woken_last.add(sent[3][0])
    assert woken_last == {2, 3, 4}
