"""Runs several jobs in turn, each for a few milliseconds at a time, until all have ended.

A virtual machine's speed drifts by several percent within seconds. Jobs that take turns this often
all meet the same speeds, so their CPU times can be compared far more closely than those of runs
that follow each other.
"""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Optional, Sequence

from benchmark import ENVIRONMENT, Outcome

# A slice's length is random, so that it does not keep step with any timer.
SHORTEST_SLICE, LONGEST_SLICE = 0.01, 0.02


def processes() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


def parent(pid: int) -> int:
    """0 if the process has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
    return 0


class Job:
    """A command that is stopped, except in run_slice()."""

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        folder.mkdir()
        self.command, self.folder, self.seconds = command, folder, 0.0
        self.output = folder.with_suffix(".output")
        self.outcome: Optional[Outcome] = None
        with self.output.open("w") as output:
            self.process = subprocess.Popen(
                ["sh", "-c", 'kill -STOP $$ && exec "$@"', "sh", *command],
                cwd=folder,
                env=ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        os.waitpid(self.process.pid, os.WUNTRACED)
        self.pids, self.seen = {self.process.pid}, processes()

    def follow_descendants(self) -> None:
        """A launcher puts its ranks in separate process groups, so each needs its own signal."""
        present = processes()
        new = {pid: parent(pid) for pid in present - self.seen}
        while children := {pid for pid in new.keys() - self.pids if new[pid] in self.pids}:
            self.pids |= children
        self.pids &= present
        self.seen = present

    def send(self, number: int) -> None:
        for pid in self.pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def run_slice(self) -> None:
        seconds = random.uniform(SHORTEST_SLICE, LONGEST_SLICE)
        self.send(signal.SIGCONT)
        time.sleep(seconds)
        self.send(signal.SIGSTOP)
        self.follow_descendants()
        self.send(signal.SIGSTOP)
        self.seconds += seconds
        ended, status, used = os.wait4(self.process.pid, os.WNOHANG)
        if not ended:
            return
        self.process.returncode, self.pids = os.waitstatus_to_exitcode(status), set()
        cpu_seconds = used.ru_utime + used.ru_stime
        self.outcome = Outcome(self.output.read_text(), self.seconds, self.folder, cpu_seconds)
        if status:
            sys.exit(f"bench: {' '.join(self.command)} failed:\n{self.outcome.output}")


def run_in_slices(commands: Sequence[Sequence[str]], folder: Path) -> list[Outcome]:
    jobs = [Job(command, folder / str(number)) for number, command in enumerate(commands)]
    try:
        while running := [job for job in jobs if not job.outcome]:
            for job in running:
                job.run_slice()
    finally:
        for job in jobs:
            job.send(signal.SIGKILL)
    return [job.outcome for job in jobs if job.outcome]
