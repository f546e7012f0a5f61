"""prof -stuck on jobs that hang in a known way, and on healthy ones that look alike."""

import os
import re
import signal
import struct
import time
import zlib
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

import pytest
from harness import OPENMPI, PROGRAMS, Builder, Mpi, Shell, line_of
from test_mpi_counts import need_mpi_4

SOURCE = "mpi/hangs.c"
NAPPING = (str(PROGRAMS / "mpi/nap.c"), "-rdynamic", "-fno-optimize-sibling-calls")
NO_GRACE = {"OMPI_MCA_odls_base_sigkill_timeout": "0"}

Verdict = dict[str, list[int]]


def verdict(stuck: Any) -> Verdict:
    """The ranks that the findings of each kind name."""
    found: Verdict = {}
    for finding in stuck["findings"]:
        found[finding["kind"]] = sorted({*found.get(finding["kind"], []), *finding["ranks"]})
    return found


class Job:
    """A job that runs until the test ends it."""

    def __init__(self, sh: Shell, mpi: Mpi, ranks: int, *command: Any, **env: str) -> None:
        self.sh, self.ranks = sh, ranks
        self.launcher = sh.start(*mpi.run(ranks), "ssrun", *command, env={**NO_GRACE, **env})
        self.processes: list[Any] = []
        self.kinds_seen: set[str] = set()

    def look(self) -> Any:
        report = self.sh.report("-stuck")
        self.processes = report["processes"]
        self.kinds_seen |= set(verdict(report["stuck"]))
        return report["stuck"]

    def watch(self, settled: Callable[[Any], bool]) -> Any:
        deadline, stuck = time.monotonic() + 60, None
        time.sleep(0.5)
        while time.monotonic() < deadline:
            time.sleep(0.3)
            if len(self.sh.files("*.R*")) == self.ranks:
                stuck = self.look()
                if settled(stuck):
                    return stuck
        pytest.fail(f"the job is still in this state: {stuck}")

    def expect(self, expected: Verdict) -> Any:
        """Waits until the verdict is this, and every thread is where it will stay."""
        return self.watch(
            lambda stuck: verdict(stuck) == expected
            and all((row["seconds"] or 0) > 0.5 for row in stuck["ranks"])
        )

    @contextmanager
    def launcher_stopped(self) -> Iterator[None]:
        """So that it ends no rank in answer to another's death."""
        parent = self.processes[0]["parent_pid"]
        os.kill(parent, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(parent, signal.SIGCONT)

    def end(self, ending: signal.Signals = signal.SIGTERM) -> Any:
        """Ends all ranks at once, as a batch system does."""
        with self.launcher_stopped():
            for process in self.processes:
                os.kill(process["pid"], ending)
            while True:
                stuck = self.look()
                if all(process["ended"] != "running" for process in self.processes):
                    break
        return stuck

    def text(self) -> str:
        return re.sub(r"\s+", " ", self.sh.run("prof", "-stuck").stdout)


@pytest.fixture
def hangs(build: Builder, mpi: Mpi) -> Path:
    return build(SOURCE, NAPPING, mpi.tool("mpicc"))


def at(mark: str) -> str:
    return f"at hangs.c:{line_of(SOURCE, f'/* {mark} */')}"


RECEIVE = f"MPI_Recv {at('the receive')}"
BOTH = [0, 1]
CYCLE = {"deadlock": BOTH}

# For each way to hang: the verdict, whom each rank waits for, and what the listing says.
WAYS: dict[str, tuple[Verdict, list[list[int]], Sequence[str]]] = {
    "shared_handles": (CYCLE, [[1], [0]], ["rank 0 waits for rank 1 in MPI_Waitall"]),
    "ring": (
        {"deadlock": [0, 1, 2]},
        [[1], [2], [0]],
        [
            f"rank 2 waits for rank 0 in {RECEIVE}",
            f"in {RECEIVE} (from rank+1 mod 3, tag 7, on MPI_COMM_WORLD)",
        ],
    ),
    "sends": (CYCLE, [[1], [0]], ["(to rank 1, tag 0, on MPI_COMM_WORLD)"]),
    "oneself": ({"deadlock": [0]}, [[0], []], ["rank 0 waits for itself"]),
    "any_source": (CYCLE, [[1], [0]], ["(from any rank, any tag, on MPI_COMM_WORLD)"]),
    "exchange": ({**CYCLE, "tag_mismatch": BOTH}, [[1], [0]], ["pending: MPI_Sendrecv"]),
    "requests": (CYCLE, [[1], [0]], [f"pending: MPI_Irecv {at('the request in vain')}"]),
    "polls": (
        CYCLE,
        [[1], [0]],
        [f"polling with MPI_Test {at('the test')}", "(from rank 0, tag 4"],
    ),
    "suspended": (CYCLE, [[1], [0]], [RECEIVE]),
    "threads": (CYCLE, [[1], [1], [0], [0]], ["thread 0: in MPI_Recv", "tag 7", "tag 8"]),
    "odd_one_out": (
        {"deadlock": [0, 2], "collective_missing": [2]},
        [[2], [2], [0]],
        [
            f"ranks 0-1 wait in MPI_Barrier {at('the barrier without rank 2')}",
            "rank 1 waits in vain",
        ],
    ),
    "immediate_barrier": (
        {**CYCLE, "collective_missing": [1]},
        [[1], [0]],
        ["rank 1 has not entered MPI_Ibarrier"],
    ),
    "fence": ({**CYCLE, "collective_missing": [1]}, [[1], [0]], ["the window of MPI_Win_allocate"]),
    "subgroups": (
        {"deadlock": [1, 3], "collective_missing": [1]},
        [[], [3], [], [1]],
        ["(from rank 3, tag 0, on odd\\x1b[2J)"],
    ),
    "other_collective": (
        {**CYCLE, "collective_mismatch": [1]},
        [[1], [0]],
        [f"rank 1 entered MPI_Gather {at('the other collective')}"],
    ),
    "other_root": ({**CYCLE, "collective_mismatch": [1]}, [[1], [0]], ["another root"]),
    "tag": (
        {**CYCLE, "tag_mismatch": BOTH, "finished_peer": [1]},
        [[1], [0]],
        ["Wrong tag", f"rank 1: MPI_Send {at('the send')} (to rank 0, tag 1,"],
    ),
    "tag_ahead": (
        {**CYCLE, "tag_mismatch": BOTH, "finished_peer": [1]},
        [[1], [0]],
        ["Probably the wrong tag", "rank 1: MPI_Bsend"],
    ),
    "no_tag_ahead": ({**CYCLE, "finished_peer": [1]}, [[1], [0]], ["done with MPI"]),
    "synchronous_tag": ({**CYCLE, "tag_mismatch": BOTH}, [[1], [0]], ["rank 1: MPI_Ssend"]),
    "communicator": (
        {**CYCLE, "communicator_mismatch": BOTH, "finished_peer": [1]},
        [[1], [0]],
        [f"tag 5, on the communicator of MPI_Comm_dup {at('the copy')})"],
    ),
    "finalize": (
        {**CYCLE, "finished_peer": [0]},
        [[1], [0]],
        [f"attached: the communicator of MPI_Comm_dup {at('the one that is kept')} rank 1"],
    ),
    "callback": ({**CYCLE, "finished_peer": [0]}, [[1], [0]], [f"in MPI_Finalize {at('the end')}"]),
    "status_all": (
        {**CYCLE, "collective_missing": [1, 2]},
        [[1, 2], [0], []],
        ["polling with MPI_"],
    ),
    # These would go on in time.
    "slow_sender": ({"slow": [2]}, [[1], [2], []], ["outside MPI, after MPI_Send"]),
    "slow_collective": ({"slow": [1], "collective_missing": [1]}, [[1], []], ["MPI_Allreduce"]),
    "slow_equal_sizes": ({"slow": [2], "collective_missing": [2]}, [[2], [2], []], ["Allgather"]),
    "slow_finalize": ({"slow": [1], "collective_missing": [1]}, [[1], []], ["MPI_Finalize"]),
    "slow_third": ({"slow": [2]}, [[2], [0], []], ["matched: MPI_Irecv"]),
    "slow_any_source": ({"slow": [2]}, [[1, 2], [0, 2], []], ["ranks 0-1 wait for rank 2"]),
    "slow_wait_any": ({"slow": [2]}, [[1, 2], [0, 2], []], ["in MPI_Waitany"]),
    "slow_poller": ({"slow": [1]}, [[1], [0]], ["computing between calls of MPI_Iprobe"]),
    "slow_thread": ({"possible_deadlock": BOTH}, [[], [1], [], [0]], ["Only a thread"]),
}


@pytest.mark.parametrize("way", WAYS)
def test_verdict(sh: Shell, mpi: Mpi, hangs: Path, way: str) -> None:
    expected, waits, phrases = WAYS[way]
    job = Job(sh, mpi, 2 if "thread" in way else len(waits), "-mpi", hangs, way)
    running, killed = job.expect(expected), job.end()
    for stuck, fate in ((running, "running"), (killed, "killed")):
        assert verdict(stuck) == expected
        assert stuck["deadlock"] == expected.get("deadlock", [])
        assert [row["waits_for"] for row in stuck["ranks"]] == waits
        assert {row["fate"] for row in stuck["ranks"]} == {fate}
    text = job.text()
    for phrase in phrases:
        assert phrase in text
    assert ("deadlock" in job.kinds_seen) == ("Deadlock" in text) == ("deadlock" in expected)


@pytest.mark.parametrize(
    "way, phrases",
    [
        ("fence_for_free", ["MPI_Win_free", f"MPI_Win_fence {at('the fence too many')}"]),
        ("resize_for_close", ["MPI_File_close", "MPI_File_set_size"]),
        ("unequal_sizes", ["in one MPI_Bcast, rank 0 has blocks of 1048576 bytes and rank 1 of 0"]),
        ("gather_sizes", ["in one MPI_Gather, rank 0 has blocks of 8 bytes and rank 1 of 1."]),
    ],
)
def test_mismatch(sh: Shell, mpi: Mpi, hangs: Path, way: str, phrases: list[str]) -> None:
    """Where these jobs come to hang depends on the library. The cause does not."""
    if way == "gather_sizes" and mpi != OPENMPI:
        pytest.skip("it does not hang under MPICH")
    job = Job(sh, mpi, 2, "-mpi", hangs, way)
    job.watch(lambda stuck: "collective_mismatch" in verdict(stuck))
    stuck = job.end()
    (finding,) = [each for each in stuck["findings"] if each["kind"] == "collective_mismatch"]
    assert all(phrase in " ".join([finding["text"], *finding["details"]]) for phrase in phrases)
    assert not {"collective_missing", "undecided"} & set(verdict(stuck))


def test_json_of_a_trace(sh: Shell, mpi: Mpi, hangs: Path) -> None:
    job = Job(sh, mpi, 2, "-mpi_trace", "-depth", "3", hangs, "suspended")
    row = job.expect(CYCLE)["ranks"][1]
    expected = dict(rank=1, thread=0, state="inside", call="MPI_Recv", function="receive", peer=0)
    expected.update(line=line_of(SOURCE, "/* the receive */"), tag=7, communicator="MPI_COMM_WORLD")
    assert {key: row[key] for key in expected} == expected
    assert row["file"].endswith("hangs.c")
    assert [place["function"] for place in row["stack"][:3]] == ["receive", "ring", "suspended"]
    assert "called from hangs.c:" in job.text()
    assert "prof -stuck" in sh.run("prof").stdout
    job.end()
    assert "prof -stuck" in sh.run("prof").stdout


def test_sigkill(sh: Shell, build: Builder, mpi: Mpi) -> None:
    """Here the ranks spin, as real ones do, and so leave signs of life."""
    program = build(SOURCE, (), mpi.tool("mpicc"))
    job = Job(sh, mpi, 2, "-mpi", program, "ring", OMPI_MCA_mpi_yield_when_idle="0")
    job.watch(lambda stuck: bool(stuck["deadlock"] and stuck["ranks"][0]["seconds"] > 1.5))
    assert verdict(job.end(signal.SIGKILL)) == CYCLE
    assert "prof -stuck" in sh.run("prof").stdout


@pytest.mark.parametrize(
    "way, kind, phrase",
    [
        ("crash", "dead_peer", "rank 1 died of signal 11"),
        ("killed", "dead_peer", "rank 1 died without notice (as by SIGKILL) outside MPI"),
        ("early_exit", "finished_peer", "rank 1 exited with status 0 without finalizing MPI"),
    ],
)
def test_peer_is_gone(sh: Shell, mpi: Mpi, hangs: Path, way: str, kind: str, phrase: str) -> None:
    job = Job(sh, mpi, 2, "-mpi", hangs, way)
    job.expect({"slow": [1]})
    with job.launcher_stopped():
        (sh.folder / "go").touch()
        stuck = job.watch(lambda stuck: verdict(stuck) == {kind: [1]})
        assert stuck["ranks"][0]["waits_for"] == [1]
        assert phrase in job.text()
    job.launcher.communicate(timeout=60)
    # A launcher may kill the others at once, and it cannot be told which SIGKILL came first.
    if way != "killed":
        assert verdict(job.look()) == {kind: [1]}
    assert "deadlock" not in job.kinds_seen


def test_abort(sh: Shell, mpi: Mpi, hangs: Path) -> None:
    job = Job(sh, mpi, 2, "-mpi", hangs, "abort_job")
    job.expect({"slow": [1]})
    (sh.folder / "go").touch()
    job.launcher.communicate(timeout=60)
    assert verdict(job.look()) == {"dead_peer": [1]}
    assert "rank 1 aborted the job" in job.text()


def test_busy_job_and_stopped_rank(sh: Shell, mpi: Mpi, hangs: Path) -> None:
    job = Job(sh, mpi, 2, "-mpi", hangs, "slow_ping_pong")
    job.watch(lambda stuck: {row["call"] for row in stuck["ranks"]} <= {"MPI_Send", "MPI_Recv"})
    for _ in range(5):
        job.look()
    os.kill(job.processes[1]["pid"], signal.SIGSTOP)
    job.watch(lambda stuck: all(row["seconds"] > 0.6 for row in stuck["ranks"]))
    os.kill(job.processes[1]["pid"], signal.SIGCONT)
    job.watch(lambda stuck: verdict(stuck) == {"no_hang": []})
    job.end()
    assert job.kinds_seen <= {"no_hang", "slow", "undecided"}


def test_sessions(sh: Shell, build: Builder, mpi: Mpi) -> None:
    need_mpi_4(sh, mpi)
    program = build("mpi/sessions.c", NAPPING, mpi.tool("mpicc"))
    job = Job(sh, mpi, 2, "-mpi", program, "hang")
    if mpi == OPENMPI:
        # Its MPI_Session_finalize waits for nobody.
        job.watch(lambda stuck: verdict(stuck) == {"finished_peer": [0]})
        return
    row = job.expect({**CYCLE, "collective_missing": [1]})["ranks"][0]
    assert (row["call"], row["waits_for"]) == ("MPI_Session_finalize", [1])
    assert sorted((comm["call"], comm["line"]) for comm in row["attached"]) == [
        (call, line_of("mpi/sessions.c", call))
        for call in ("MPI_Comm_create_from_group", "MPI_Comm_dup")
    ]
    assert job.text().count("still attached") == 2
    job.end()


def test_fortran(sh: Shell, build: Builder, mpi: Mpi) -> None:
    job = Job(sh, mpi, 2, "-mpi", build("mpi/hang.f90", (), mpi.tool("mpif90")))
    job.expect(CYCLE)
    job.end()
    line = line_of("mpi/hang.f90", "MPI_Recv")
    assert f"in MPI_Recv at hang.f90:{line} (from rank 1, tag 3, on MPI_COMM_WORLD)" in job.text()


def test_missing_file(sh: Shell, mpi: Mpi, hangs: Path) -> None:
    """A rank that is not known may yet send."""
    job = Job(sh, mpi, 3, "-mpi", hangs, "ring")
    job.expect({"deadlock": [0, 1, 2]})
    job.end()
    stuck = sh.report("-stuck", *sh.files("*.R[01].*"))["stuck"]
    assert (verdict(stuck), stuck["deadlock"]) == ({"undecided": [2]}, [])
    chosen, whole = sh.report("-stuck", "-ranks", 1)["stuck"], sh.report("-stuck")["stuck"]
    assert (chosen["findings"], chosen["ranks"]) == (whole["findings"], whole["ranks"][1:2])


def test_finished_job(sh: Shell, mpi: Mpi, hangs: Path) -> None:
    sh.run(*mpi.run(2), "ssrun", "-mpi", hangs, "healthy")
    assert verdict(sh.report("-stuck")["stuck"]) == {"no_hang": []}
    assert "-stuck" not in sh.run("prof").stdout


def test_other_experiment(sh: Shell) -> None:
    sh.run("ssrun", "-usertime", "true")
    assert "Run the job under ssrun -mpi" in sh.run("prof", "-stuck").stdout


def as_rank(original: bytes, rank: int, ranks: int) -> bytes:
    """A rank's file as one of a larger world, by the offsets in docs/reference/file-format*.md."""
    data = bytearray(original)
    for status in (64, 128):
        struct.pack_into("<ii", data, status + 44, rank, ranks)
        struct.pack_into("<I", data, status + 60, zlib.crc32(data[status:][:60]))
    for chunk in re.finditer(b"CHNK.{4}\x03\x00\x23\x00", original, re.DOTALL):
        pool = chunk.start() + 32
        size, entries = struct.unpack_from("<II", data, pool)
        for entry in range(pool + 32, pool + 32 + size * entries, size):
            if struct.unpack_from("<Q", data, entry) == (1,):
                struct.pack_into("<i", data, entry + 104, ranks)
    return bytes(data)


def test_many_ranks_fold(sh: Shell, build: Builder) -> None:
    program = build(SOURCE, NAPPING, OPENMPI.tool("mpicc"))
    job = Job(sh, OPENMPI, 3, "-mpi", program, "odd_one_out")
    job.expect(WAYS["odd_one_out"][0])
    job.end()
    usual, odd = [(sh.folder / sh.files(f"*.R{rank}.*")[0]).read_bytes() for rank in (0, 2)]
    (sh.folder / "many").mkdir()
    for rank in range(1024):
        copy = as_rank(odd if rank == 511 else usual, rank, 1024)
        (sh.folder / f"many/hangs.mpi.R{rank}.m1").write_bytes(copy)
    listing = sh.run("prof", "-stuck", "many").stdout
    assert re.search(r"\n  ranks 0-510,512-1023 +[\d.]+ m?s +in MPI_Barrier", listing)
    assert re.search(r"\n  rank 511 +[\d.]+ m?s +in MPI_Recv", listing)
    assert "Deadlock: ranks 0,511 wait" in listing and listing.count("\n") < 50
