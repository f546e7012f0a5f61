"""A Slurm cluster with a key that this user alone has. By default it is this host alone."""

import getpass
import os
import shutil
import socket
import time
from pathlib import Path
from typing import Mapping, Optional, Sequence

from harness import Shell, Word, missing

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}({address})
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
SlurmdSpoolDir={folder}/%n
TmpFS={folder}/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
{nodes}
PartitionName=all Nodes=ALL Default=YES
"""


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def start(
    sh: Shell,
    folder: Path,
    address: str = "127.0.0.1",
    nodes: Optional[Mapping[str, tuple[str, Sequence[Word]]]] = None,
) -> dict[str, str]:
    """Gives the variables by which Slurm's commands find it. It ends with the shell. `nodes` has
    each host's address, and the words that run a command there."""
    folder.chmod(0o700)
    host, user = socket.gethostname().split(".")[0], getpass.getuser()
    file = folder / "slurm.conf"
    nodes = nodes or {host: (address, ())}
    lines = [f"NodeName={name} NodeAddr={at} CPUs=8" for name, (at, _) in nodes.items()]
    names = dict(host=host, address=address, user=user, folder=folder, nodes="\n".join(lines))
    file.write_text(CONFIGURATION.format(ports=free_ports(2), **names))
    env = {"SLURM_CONF": str(file)}
    deadline = time.monotonic() + 60

    def serve(name: str, *words: str, on: Sequence[Word] = ()) -> None:
        daemon = shutil.which(name) or shutil.which(name, path="/usr/sbin") or missing(name)
        sh.start(
            "sh",
            "-c",
            'exec "$@" >>"$0" 2>&1',
            folder / f"{name}.log",
            *on,
            daemon,
            *words,
            env=env,
        )

    (folder / "munge.key-file").write_bytes(os.urandom(64))
    files = ("socket", "key-file", "pid-file", "seed-file")
    serve("munged", "-F", "--force", *(f"--{name}={folder}/munge.{name}" for name in files))
    while not (folder / "munge.socket").exists():
        assert time.monotonic() < deadline, (folder / "munged.log").read_text()
        time.sleep(0.05)
    serve("slurmctld", "-D")
    for name, (_, on) in nodes.items():
        (folder / name).mkdir()
        serve("slurmd", "-D", on=on)
    while sh.run("sinfo", "-h", "-o", "%t", env=env, status=None).stdout != "idle\n":
        assert time.monotonic() < deadline, (folder / "slurmd.log").read_text()
        time.sleep(0.2)
    return env
