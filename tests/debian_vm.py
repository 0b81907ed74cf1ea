"""An x86-64 Debian 12 with systemd and Arena, emulated by QEMU on any processor, with no network."""

import json
import platform
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

from tests import needs
from tests.processes import command

CHECKOUT = Path(__file__).resolve().parents[1]
SOURCE = "/srv/arena"
"""Where the machine has the tests and `deploy/`."""
_PACKAGES = (
    "systemd,systemd-sysv,dbus,kmod,passwd,mawk,procps,linux-image-cloud-amd64,"
    "python3,python3-venv,bubblewrap,gcc,libc6-dev,make"
)
_SITE_PACKAGES = "opt/arena/lib/python3.11/site-packages"
_BOOT_SECONDS = 600
_AGENT = """
import json, os, subprocess, tty
port = os.open("/dev/ttyS1", os.O_RDWR | os.O_NOCTTY)
tty.setraw(port)
answers = open(port, "w", closefd=False)
print("null", file=answers, flush=True)
for line in open(port):
    done = subprocess.run(
        ["bash", "-euc", json.loads(line)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    print(json.dumps([done.returncode, done.stdout]), file=answers, flush=True)
"""
_AGENT_UNIT = """
[Service]
ExecStart=/usr/bin/python3 /agent.py
Environment=HOME=/root LANG=C.UTF-8 PATH=/opt/arena/bin:/usr/sbin:/usr/bin
"""
# No package's own script runs, since this processor may not be able to run it. These stand in for them.
_FILES = {
    "etc/hosts": "127.0.0.1 localhost\n",
    "etc/machine-id": "",
    "etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
    "etc/pam.d/runuser": "auth sufficient pam_rootok.so\nsession required pam_permit.so\n",
    "etc/pam.d/other": "account required pam_permit.so\n",
    "etc/systemd/system/agent.service": _AGENT_UNIT,
    "agent.py": _AGENT,
    "opt/arena/pyvenv.cfg": "home = /usr/bin\ninclude-system-site-packages = false\n",
}
_LINKS = {
    "usr/bin/awk": "mawk",
    "usr/bin/cc": "gcc",
    "opt/arena/bin/python": "/usr/bin/python3",
    "opt/arena/bin/python3": "/usr/bin/python3",
    "etc/systemd/system/multi-user.target.wants/agent.service": "../agent.service",
    # These would wait for an answer, or only slow the boot.
    **{
        f"etc/systemd/system/systemd-{name}.service": "/dev/null"
        for name in ("firstboot", "hwdb-update", "udevd", "udev-trigger", "logind")
    },
    "etc/systemd/system/getty.target": "/dev/null",
}


def build_image(folder):
    """Makes `disk` and `kernel` in the folder, from this machine's own sources of packages."""
    is_debian_12 = platform.freedesktop_os_release().get("VERSION_CODENAME") == "bookworm"
    needs.fact(is_debian_12 and sys.version_info[:2] == (3, 11), "Debian 12 with Python 3.11")
    root = folder / "root"
    _extract_debian(root)
    _install_arena(root)
    for name in ("passwd", "group"):
        shutil.copy(root / f"usr/share/base-passwd/{name}.master", root / "etc" / name)
    (root / "mnt").mkdir(exist_ok=True)
    for name, text in _FILES.items():
        (root / name).write_text(text)
    for name, target in _LINKS.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).unlink(missing_ok=True)
        (root / name).symlink_to(target)
    # The emulated Python would take minutes over this. Some packages hold files that do not compile.
    compile_all = [sys.executable, "-m", "compileall", "-qq", "-j0", "-s", root, "-p", "/", "-x", "/tests?/"]
    subprocess.run([*compile_all, root / "usr/lib/python3.11", root / _SITE_PACKAGES], check=False)
    [kernel] = root.glob("boot/vmlinuz-*")
    shutil.move(kernel, folder / "kernel")
    _run(needs.program("mke2fs"), "-q", "-t", "ext4", "-d", root, folder / "disk", "4G")
    shutil.rmtree(root)


def _extract_debian(root):
    sources = [*Path("/etc/apt").glob("sources.list"), *Path("/etc/apt/sources.list.d").glob("*.sources")]
    merge_usr = 'for name in bin sbin lib lib64; do mkdir -p "$1/usr/$name"; ln -s "usr/$name" "$1"; done'
    _run(
        *(needs.program("mmdebstrap"), "--mode=root", "--variant=extract", "--arch=amd64"),
        *("--skip=check/qemu", f"--setup-hook={merge_usr}", "--include=?essential", f"--include={_PACKAGES}"),
        *("bookworm", root, *sources),
    )


def _install_arena(root):
    install = [command("uv"), "pip", "install", "--quiet", "--python", sys.executable, "--link-mode=copy"]
    install += ["--python-platform=x86_64-manylinux_2_28", "--prefix", root / "opt/arena"]
    install += ["--constraint", CHECKOUT / "constraints.txt"]
    _run(*install, "--reinstall-package=arena-ladder", CHECKOUT, "pytest", "pytest-trio")
    _run(*install, "--no-deps", "reconchess")
    for script in (root / "opt/arena/bin").iterdir():
        first, _, rest = script.read_bytes().partition(b"\n")
        if first.startswith(b"#!"):
            script.write_bytes(b"#!/opt/arena/bin/python\n" + rest)
    source = root / SOURCE.lstrip("/")
    for name in ("deploy", "tests"):
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(CHECKOUT / "pyproject.toml", source)


def _run(*words):
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, umask=0o022)
    assert done.returncode == 0, done.stdout


class DebianVm:
    """Boots the image in a folder, and runs commands as root through its second serial port."""

    def __init__(self, folder):
        self._folder = folder
        self._qemu = needs.program("qemu-system-x86_64")

    def __enter__(self):
        self._port, theirs = socket.socketpair()
        self._answers = self._port.makefile()
        with theirs:
            self._process = subprocess.Popen(
                [
                    *(self._qemu, "-accel", "tcg,thread=multi", "-cpu", "Nehalem", "-smp", "2", "-m", "4G"),
                    *("-nodefaults", "-display", "none", "-no-reboot", "-kernel", "kernel"),
                    *("-append", "root=/dev/nvme0n1 rw rootwait console=ttyS0 mitigations=off panic=-1"),
                    # The kernel has NVMe built in, so it needs no initrd.
                    *("-drive", "id=disk,file=disk,format=raw,if=none,snapshot=on"),
                    *("-device", "nvme,drive=disk,serial=1", "-serial", "file:console"),
                    *("-chardev", f"socket,id=agent,fd={theirs.fileno()}", "-serial", "chardev:agent"),
                ],
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        try:
            self._answer(_BOOT_SECONDS)
            self.run("insmod /lib/modules/*/kernel/fs/overlayfs/overlay.ko")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()
        self._answers.close()
        self._port.close()

    def run(self, script, timeout=600):
        """The output of a bash script, which must succeed."""
        status, output = self.attempt(script, timeout)
        assert status == 0, output
        return output

    def attempt(self, script, timeout=600):
        """Its exit status and its output."""
        self._port.sendall(json.dumps(script).encode() + b"\n")
        return self._answer(timeout)

    def wait_for(self, script, timeout=600):
        """Runs it until it succeeds, and returns that output."""
        deadline = time.monotonic() + timeout
        while (result := self.attempt(script))[0]:
            assert time.monotonic() < deadline, result[1] + self.run("journalctl --lines=60 --no-pager")
            time.sleep(2)
        return result[1]

    def _answer(self, timeout):
        self._port.settimeout(timeout)
        line = self._answers.readline()
        assert line, (self._folder / "console").read_text(errors="replace")[-4000:]
        return json.loads(line)
