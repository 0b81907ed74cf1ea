"""Only names and versions are taken from a submission's requirements, and only harmless paths are mounted."""

from pathlib import Path

import pytest

from arena_client.sandbox.mounts import check_mounts
from arena_client.sandbox.outcomes import SandboxUnavailable
from arena_client.submissions.requirements import read_requirements
from arena_client.submissions.rules import BadSubmission
from tests.server.submission_kit import zipped


def read(tmp_path, content):
    (tmp_path / "bot.zip").write_bytes(zipped({"bot.py": "", "requirements.txt": content}))
    return list(map(str, read_requirements(tmp_path / "bot.zip", "3.12.1")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_requirements_are_read_as_people_write_them(tmp_path, encoding):
    lines = ["# Mine", "NumPy >= 2  # why", "", "a_b[x]==1.*", "arena_client", "c; sys_platform == 'win32'"]
    lines += ["d; python_version == '3.12'", "e; python_version < '3.12'"]
    assert read(tmp_path, "\r\n".join(lines).encode(encoding)) == ["numpy>=2", "a-b[x]==1.*", "d"]


@pytest.mark.parametrize(
    "line",
    [
        *(
            "--index-url http://127.0.0.1:1/",
            "-f .",
            "--no-binary :all:",
            "-r more.txt",
            "-c more.txt",
            "-e .",
        ),
        *(
            "a @ http://127.0.0.1:1/a.whl",
            "a@file:///a",
            "git+http://127.0.0.1:1/a",
            "http://127.0.0.1:1/a.whl",
        ),
        *(".", "./a", "/a", "a-1-py3-none-any.whl", "a-1.tar.gz", "a --hash=sha256:00", "a \\", "a\0"),
        *("a===${HOME}", "a; os_name ~= 'x'", "a; " + "(" * 5000),
    ],
    ids=lambda line: line[:30],
)
def test_anything_else_is_refused_with_its_line(tmp_path, line):
    with pytest.raises(BadSubmission, match=r"Line 2 of requirements\.txt .* Remove that line"):
        read(tmp_path, f"fine\n{line}")


def test_a_long_file_is_refused(tmp_path):
    with pytest.raises(BadSubmission, match="longer than"):
        read(tmp_path, "a\n" * 20_000)


def test_a_mount_may_not_be_hold_or_lie_in_anything_private(tmp_path, monkeypatch):
    for name in ("home/.ssh", "runner/builds", "tools"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "home")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    own = ("", "home", "home/.ssh", "link", "link/.ssh", "tools/../home", "runner", "runner/builds")
    for mount in (
        *(tmp_path / name for name in own),
        *map(Path, ("/", "/etc", "/proc/self", "/tmp", "/bot")),
    ):
        with pytest.raises(SandboxUnavailable, match="bots may not see"):
            check_mounts([mount], [tmp_path / "runner"])
    with pytest.raises(SandboxUnavailable, match="no file or folder"):
        check_mounts([tmp_path / "absent"], [])
    check_mounts([tmp_path / "tools"], [tmp_path / "runner"])
