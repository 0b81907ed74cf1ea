"""Packing, checking and unpacking submissions."""

import os
import random
import stat
import struct
import zipfile
from contextlib import suppress

import pytest

from arena_client.submissions.archive import pack, unpack
from arena_client.submissions.manifest import Manifest
from arena_client.submissions.rules import MB, ArchiveLimits, BadSubmission

BOT = {"bot.py": "pass\n", "data/bücher.txt": "e4\n", "tool.sh": "#!/bin/sh\n"}
SMALL = ArchiveLimits(packed_bytes=MB // 8, unpacked_bytes=MB, files=20)


def folder_of(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    return top


def zip_of(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def special(name, kind):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (kind | 0o777) << 16
    return entry


def test_the_same_content_has_the_same_hash_however_it_comes(tmp_path):
    plain = pack(folder_of(tmp_path / "one", BOT), tmp_path / "one.zip")
    other = folder_of(tmp_path / "two", dict(reversed(BOT.items())))
    os.utime(other / "bot.py", (0, 0))
    (other / "bot.py").chmod(0o700)
    clutter = {
        "__MACOSX/mine/._bot.py": "",
        "mine/.DS_Store": "",
        "mine/env/pyvenv.cfg": "",
        "mine/data/": "",
    }
    clutter[special("mine/env/bin/python", stat.S_IFLNK)] = "/usr/bin/python3"
    from_a_mac = zip_of(tmp_path / "mac.zip", {f"mine/{name}": text for name, text in BOT.items()} | clutter)
    from_windows = zip_of(tmp_path / "win.ZIP", {name.replace("/", "\\"): text for name, text in BOT.items()})

    for source in (other, from_a_mac, from_windows, tmp_path / "one.zip"):
        assert pack(source, tmp_path / "again.zip").sha256 == plain.sha256
    assert pack(tmp_path / "one.zip", tmp_path / "again.zip") == plain
    assert plain.files == {name: len(text) for name, text in BOT.items()}
    (other / "bot.py").write_text("pass \n")
    assert pack(other, tmp_path / "again.zip").sha256 != plain.sha256


def test_unpacking_gives_files_that_the_sandboxs_user_can_read_and_run(tmp_path):
    archive = zip_of(tmp_path / "a.zip", BOT)
    umask = os.umask(0o077)
    try:
        assert unpack(archive, tmp_path / "out") == Manifest(run="bot.py")
    finally:
        os.umask(umask)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "out").rglob("*")}
    assert modes == {"bot.py": 0o644, "data": 0o755, "bücher.txt": 0o644, "tool.sh": 0o755}
    assert (tmp_path / "out/data/bücher.txt").read_text() == "e4\n"


def test_what_git_ignores_and_caches_are_left_out(tmp_path):
    folder_of(tmp_path, {".git/info/exclude": "secret\n", ".gitignore": "*.log\ndist/\n", "dist/bot.py": ""})
    own = {".gitignore": "!keep.log\n/runs/\n", "bot.py": "", "keep.log": "", "lib/runs/x": ""}
    unwanted = dict.fromkeys(["a.log", "secret", "runs/1", "__pycache__/b.pyc", "e/pyvenv.cfg", "e/x.py"], "")
    summary = pack(folder_of(tmp_path / "bot", own | unwanted), tmp_path / "a.zip")
    assert list(summary.files) == sorted(own)
    assert summary.left_out == ["__pycache__/", "a.log", "e/", "runs/", "secret"]
    assert list(pack(tmp_path / "dist", tmp_path / "a.zip").files) == ["bot.py"]


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"../escaped": ""}, "leaves"),
        ({"a/../../escaped": ""}, "leaves"),
        ({"..\\escaped": ""}, "leaves"),
        ({"C:/escaped": ""}, "leaves"),
        ({"/TOP/escaped": ""}, "leaves"),
        ({special("link", stat.S_IFLNK): ".."}, "is a link"),
        ({special("disk", stat.S_IFBLK): ""}, "is a device"),
        ({"a\nb": ""}, "character"),
        ({"a/" * 50 + "b": ""}, "too long"),
        ({"./bot.py": ""}, "two files called bot.py"),
        ({"bot.py/x": ""}, "both a file and a folder"),
        ({"zeros": "\0" * MB}, "larger than 1 MB unpacked"),
        ({"noise": random.Random(0).randbytes(MB // 4)}, "when packed"),
        ({str(number): "" for number in range(20)}, "more than 20 files"),
        ({"a/" * 21 + "b": ""}, "more than 20 folders"),
        ({"other.py": ""}, "needs an arena-bot.toml"),
        ({"arena-bot.toml": "build = 'make'"}, "missing required field `run`"),
        ({"arena-bot.toml": "run = 'bot.py'\nbiuld = 'make'"}, "unknown field `biuld`"),
        ({"arena-bot.toml": "run = " + "[" * 5000}, "Cannot read"),
        ({"arena-bot.toml": "run = ''"}, "must say what to run"),
        ({"arena-bot.toml": "run = 'bot.py'".encode("utf-16")}, "UTF-8"),
    ],
)
def test_a_bad_archive_is_refused_by_every_reader(tmp_path, files, complaint):
    if "/TOP/escaped" in files:
        files = {str(tmp_path / "escaped"): ""}
    archive = zip_of(tmp_path / "a.zip", {"bot.py": "pass"} | files)
    for read in (
        lambda: unpack(archive, tmp_path / "out", SMALL),
        lambda: pack(archive, tmp_path / "b.zip", SMALL),
    ):
        with pytest.raises(BadSubmission, match=complaint):
            read()
    assert list(tmp_path.iterdir()) == [archive]


def test_sizes_that_are_claimed_are_not_trusted(tmp_path):
    archive = zip_of(tmp_path / "a.zip", {"bot.py": "#" * 4 * MB})
    archive.write_bytes(archive.read_bytes().replace(struct.pack("<I", 4 * MB), struct.pack("<I", 10)))
    with pytest.raises(BadSubmission, match="damaged"):
        unpack(archive, tmp_path / "out", SMALL)
    assert (tmp_path / "out/bot.py").stat().st_size <= 10


def test_a_zip_that_would_be_costly_to_read_is_refused_unread(tmp_path):
    with pytest.raises(BadSubmission, match="unusual way"):
        pack(zip_of(tmp_path / "a.zip", BOT, zipfile.ZIP_BZIP2), tmp_path / "b.zip")
    index = (b"PK\1\2" + bytes(42)) * 200_000
    (tmp_path / "a.zip").write_bytes(index + struct.pack("<4s4H2IH", b"PK\5\6", 0, 0, 1, 1, len(index), 0, 0))
    with pytest.raises(BadSubmission, match="lists too many files"):
        pack(tmp_path / "a.zip", tmp_path / "b.zip")


def test_damage_anywhere_in_a_zip_is_a_clear_error_or_harmless(tmp_path):
    archive = zip_of(tmp_path / "a.zip", BOT | {"arena-bot.toml": "run = 'bot.py'"})
    whole = archive.read_bytes()
    for place in range(len(whole)):
        damaged = tmp_path / f"{place}.zip"
        damaged.write_bytes(whole[:place] + b"\xff" + whole[place + 1 :])
        with suppress(BadSubmission):
            assert pack(damaged, tmp_path / "b.zip").manifest.run == "bot.py"


def test_a_folder_with_a_link_or_a_pipe_is_refused(tmp_path):
    folder = folder_of(tmp_path / "bot", BOT)
    os.mkfifo(folder / "pipe")
    with pytest.raises(BadSubmission, match="pipe is a device, a pipe"):
        pack(folder, tmp_path / "a.zip")
    (folder / "link").symlink_to(tmp_path)
    with pytest.raises(BadSubmission, match="link is a link"):
        pack(folder, tmp_path / "a.zip")


def test_one_python_file_needs_no_manifest(tmp_path):
    folder_of(tmp_path, {"my bot.py": "pass", "other.py": ""})
    assert pack(tmp_path / "my bot.py", tmp_path / "a.zip").manifest == Manifest(run="my bot.py")
    with pytest.raises(BadSubmission, match="There is no file or folder"):
        pack(tmp_path / "missing.py", tmp_path / "a.zip")
