"""A Slurm cluster of one node, with its own key, state and ports, on loopback."""

import getpass
import os
import subprocess
from contextlib import ExitStack

from tests import needs
from tests.postgres import free_port
from tests.processes import wait_until

_CONFIG = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser={user}
SlurmdUser={user}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=all Nodes=localhost Default=YES
"""


class Slurm:
    """The node claims 8 CPUs and 16 GB, whatever the machine has."""

    def __init__(self, folder):
        self.folder = folder
        self._environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}

    def __enter__(self):
        folder = self.folder
        for name in ("state", "spool"):
            (folder / name).mkdir(parents=True)
        ports = {"controller_port": free_port(), "node_port": free_port()}
        (folder / "slurm.conf").write_text(_CONFIG.format(folder=folder, user=getpass.getuser(), **ports))
        # The plugin for version 2 would ask systemd for a scope, even with nothing to put in it.
        (folder / "cgroup.conf").write_text(f"CgroupPlugin=cgroup/v1\nCgroupMountpoint={folder}\n")
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
        with ExitStack() as daemons:
            self._start(
                daemons, "munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files
            )
            wait_until((folder / "munge.socket").exists)
            self._start(daemons, "slurmctld", "-D")
            self._start(daemons, "slurmd", "-D")
            wait_until(lambda: self.run("sinfo", "--noheader", "--format=%T") == "idle")
            self._daemons = daemons.pop_all()
        return self

    def __exit__(self, *exception):
        self._daemons.close()

    def run(self, program, *arguments, **variables):
        """What one of Slurm's commands prints."""
        command, environment = [needs.program(program), *arguments], self._environment | variables
        return subprocess.check_output(command, cwd=self.folder, env=environment, text=True).strip()

    def _start(self, daemons, program, *arguments):
        # Slurm listens on the address of the host's name. With process 1 of the namespace, every job ends.
        command = [needs.program("bwrap"), "--dev-bind", "/", "/", "--ro-bind", "/sys", "/sys"]
        command += ["--unshare-uts", "--hostname", "localhost", "--unshare-pid", "--proc", "/proc"]
        command += ["--die-with-parent", needs.program(program), *arguments]
        with (self.folder / f"{program}.log").open("w") as log:
            process = subprocess.Popen(command, env=self._environment, stdout=log, stderr=log)
        daemons.enter_context(process)
        daemons.callback(process.kill)
