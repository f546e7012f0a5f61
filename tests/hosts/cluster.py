"""Hosts made of namespaces. Each has its own name, address, process ids, monotonic clock, boot id
and shared memory, and all share the file system, as a cluster's hosts do."""

import os
import signal
import uuid

import slurm
from harness import MPICH, OPENMPI, Mpi, Shell, Word, environment

LOGIN = "login"
NODES = ["node1", "node2"]
ADDRESSES = {LOGIN: "10.99.0.1", "node1": "10.99.0.11", "node2": "10.99.0.12"}

BOOT = """set -e
hostname "$0"
mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /dev/shm
mount --bind "$0.boot_id" /proc/sys/kernel/random/boot_id
ip link set lo up
echo up
sleep infinity & wait
"""

# Like ssh, it passes on neither the environment nor the working directory.
REMOTE_SHELL = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
pid=$(cat "{folder}/$1.pid") || exit 255
shift
exec nsenter --target "$pid" --all env -i PATH="{path}" HOME=/ sh -c "$*"
"""


class Cluster:
    """The calling process is on the login host. It all ends with the shell."""

    def __init__(self, sh: Shell) -> None:
        self.sh, self.folder = sh, sh.folder
        self.inits: dict[str, int] = {}
        self.rsh = self.folder / "rsh"
        self.rsh.write_text(REMOTE_SHELL.format(folder=self.folder, path=environment()["PATH"]))
        self.rsh.chmod(0o755)
        for number, name in enumerate(NODES, 1):
            self.boot(name, 100_000 * number)

    def boot(self, name: str, uptime: int) -> None:
        (self.folder / f"{name}.boot_id").write_text(f"{uuid.uuid4()}\n")
        spaces = "--net --uts --ipc --pid --mount-proc --time --fork --kill-child".split()
        clocks = [f"--monotonic={uptime}", f"--boottime={uptime}"]
        host = self.sh.start("unshare", *spaces, *clocks, "bash", "-c", BOOT, name)
        assert host.stdout and host.stdout.readline() == "up\n", host.communicate()
        init = self.inits[name] = int(self.sh.run("pgrep", "-P", host.pid).stdout)
        (self.folder / f"{name}.pid").write_text(str(init))
        cable = f"to{init}"
        self.sh.run(*f"ip link add name {cable} type veth peer name eth0 netns {init}".split())
        self.sh.run(*f"ip link set {cable} master switch up".split())
        connect = f"ip address add {ADDRESSES[name]}/24 dev eth0 && ip link set eth0 up"
        self.sh.run(self.rsh, name, connect)

    def on(self, name: str) -> list[Word]:
        """The words that run a command on a node, with this environment."""
        return ["nsenter", "--target", self.inits[name], "--all", "env"]

    def lose(self, name: str) -> None:
        """As in a power cut, the host's processes neither act nor close their connections."""
        init = self.inits.pop(name)
        self.sh.run(*f"ip link set to{init} down".split())
        os.kill(init, signal.SIGKILL)

    def shut_down(self) -> None:
        for name in list(self.inits):
            self.lose(name)


class Launcher:
    """Starts ranks on the nodes in turn."""

    def __init__(self, name: str, cluster: Cluster) -> None:
        self.name, self.cluster = name, cluster
        self.mpi: Mpi = MPICH if name == "hydra" else OPENMPI
        self.env = {"OMPI_MCA_btl": "self,tcp", "UCX_TLS": "self,tcp"}
        if name == "slurm":
            (folder := cluster.folder / "slurm").mkdir()
            # slurmd uses no control groups here, but looks for them unless it is told the version.
            (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
            nodes = {node: (ADDRESSES[node], cluster.on(node)) for node in NODES}
            self.env |= slurm.start(cluster.sh, folder, ADDRESSES[LOGIN], nodes)

    def run(self, ranks: int, hosts: str = ",".join(NODES)) -> list[Word]:
        """Slurm has only the nodes, whatever `hosts` says."""
        rsh = self.cluster.rsh
        if self.name == "slurm":
            return ["srun", "--mpi=pmix", "-N", len(NODES), "-n", ranks, "-m", "cyclic"]
        if self.name == "hydra":
            return [
                *self.mpi.run(ranks),
                "-hosts",
                hosts,
                "-launcher",
                "rsh",
                "-launcher-exec",
                rsh,
            ]
        remote: list[Word] = ["--mca", "plm_rsh_agent", rsh, "--mca", "plm_rsh_no_tree_spawn", 1]
        return [*self.mpi.run(ranks), "--host", hosts, "--map-by", "node:oversubscribe", *remote]
