"""A Slurm cluster of one node on the loopback interface, with a key that this user alone has."""

import getpass
import os
import shutil
import socket
import time
from pathlib import Path

from harness import Shell, missing

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=8 State=IDLE
PartitionName=all Nodes=node Default=YES
"""


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def start(sh: Shell, folder: Path) -> dict[str, str]:
    """Gives the variables by which Slurm's commands find it. It ends with the shell."""
    folder.chmod(0o700)
    host, user = socket.gethostname().split(".")[0], getpass.getuser()
    file = folder / "slurm.conf"
    file.write_text(CONFIGURATION.format(host=host, ports=free_ports(2), user=user, folder=folder))
    env = {"SLURM_CONF": str(file)}
    deadline = time.monotonic() + 60

    def serve(name: str, *words: str) -> None:
        daemon = shutil.which(name) or shutil.which(name, path="/usr/sbin") or missing(name)
        sh.start(
            "sh", "-c", 'exec "$@" >"$0" 2>&1', folder / f"{name}.log", daemon, *words, env=env
        )

    (folder / "munge.key-file").write_bytes(os.urandom(64))
    files = ("socket", "key-file", "pid-file", "seed-file")
    serve("munged", "-F", "--force", *(f"--{name}={folder}/munge.{name}" for name in files))
    while not (folder / "munge.socket").exists():
        assert time.monotonic() < deadline, (folder / "munged.log").read_text()
        time.sleep(0.05)
    serve("slurmctld", "-D")
    serve("slurmd", "-D")
    while sh.run("sinfo", "-h", "-o", "%t", env=env, status=None).stdout != "idle\n":
        assert time.monotonic() < deadline, (folder / "slurmd.log").read_text()
        time.sleep(0.2)
    return env
