"""prof -whatif, on simulated jobs in which the change can really be made, and on real ones."""

import csv
import os
from pathlib import Path
from typing import Any

import pytest
from harness import MPICH, OPENMPI, ROOT, Builder, Shell, Word, need
from traces import forge_halo, forger

CHANGES = ["relax=2x", "relax=0.5x", "update=50x", "relax=3x,update=0.8x", "network"]
CHANGES += ["update=2x,network"]
BALANCING = ["balance", "relax=4x,balance", "update=2x,balance,network"]


def simulate(sh: Shell, build: Builder, folder: str, *words: Word) -> float:
    """Writes the files of a job, and returns its run time."""
    (sh.folder / folder).mkdir(exist_ok=True)
    return float(sh.run(forger(build, Path("trace/changed.c")), folder, *words).stdout)


def asking(*changes: str) -> list[str]:
    return [word for change in changes for word in ("-whatif", change)]


def predict(sh: Shell, change: str, *words: Word) -> Any:
    (row,) = sh.report("-whatif", change, *words)["whatif"]
    return row


@pytest.fixture(scope="module")
def job(build: Builder, tmp_path_factory: pytest.TempPathFactory) -> Shell:
    shell = Shell(tmp_path_factory.mktemp("job"))
    simulate(shell, build, ".", 1, 4, 300, 1)
    return shell


@pytest.mark.parametrize(
    "seed, ranks, steps, hosts",
    [(1, 2, 30, 1), (3, 7, 2000, 1), (5, 16, 3000, 4), (2, 2, 20, 1), (4, 9, 300, 3)],
)
def test_predicts_the_changed_job(
    sh: Shell, build: Builder, seed: int, ranks: int, steps: int, hosts: int
) -> None:
    shape = (seed, ranks, steps, hosts)
    measured = simulate(sh, build, "plain", *shape)
    changes = CHANGES if seed % 2 else CHANGES + BALANCING
    rows = sh.report(*asking(*changes), "plain")["whatif"]
    assert [row["change"] for row in rows] == changes
    for row in rows:
        truth = simulate(sh, build, "changed", *shape, *row["change"].split(","))
        assert row["measured_seconds"] == pytest.approx(measured, rel=1e-4)
        assert row["seconds"] == pytest.approx(truth, rel=3e-4), row["change"]
        assert row["gain"] == pytest.approx(1 - truth / measured, abs=1e-3)
        assert (row["error_seconds"] > 0) == (hosts > 1 or "=" in row["change"])


@pytest.mark.parametrize("words", [[], ["-time", "0.01:0.03"], ["-ranks", "1,3"]])
def test_no_change_gives_the_measured_time(job: Shell, words: list[str]) -> None:
    row = predict(job, "relax=1x", *words)
    assert row["seconds"] == row["measured_seconds"] > 0 and row["error_seconds"] == 0
    assert "-time" not in words or row["seconds"] == pytest.approx(0.02)


def test_the_split_follows_from_the_ideal_network(job: Shell, sh: Shell, build: Builder) -> None:
    ideal = simulate(sh, build, ".", 1, 4, 300, 1, "network")
    report = job.report("-waits", "-whatif", "network")
    efficiency = report["trace"]["efficiency"]
    measured = report["whatif"][0]["measured_seconds"]
    useful = max(row["seconds"] - row["mpi_seconds"] for row in report["processes"])
    assert efficiency["transfer"] == pytest.approx(ideal / measured, rel=1e-4)
    assert efficiency["serialisation"] == pytest.approx(useful / ideal, rel=1e-4)
    assert report["mpi_summary"]["efficiency"] == efficiency
    words = "serialisation {serialisation:.1%} times transfer {transfer:.1%}".format(**efficiency)
    assert words in " ".join(job.run("prof", "-waits").stdout.split())


@pytest.mark.parametrize("words", [[], ["-time", "0.00503:0.02101"]])
def test_joint_steps_change_no_figure(
    job: Shell, sh: Shell, build: Builder, words: list[str]
) -> None:
    """With a change to predict, every call has a step of its own."""
    forge_halo(sh, build, 20, 300, 3, 4)
    for shell in (job, sh):
        joint = shell.report("-waits", *words)["mpi_summary"]
        assert joint == shell.report("-waits", "-whatif", "network", *words)["mpi_summary"]


def test_a_missing_rank_leaves_the_split_unknown(sh: Shell, build: Builder) -> None:
    simulate(sh, build, ".", 1, 4, 300, 1)
    (sh.folder / "app.R2").unlink()
    report = sh.report("-waits", "-whatif", "network")
    assert report["trace"]["efficiency"]["transfer"] is None
    assert report["whatif"][0]["error_seconds"] > 0
    assert any("rank without a trace" in warning for warning in report["warnings"])


def test_any_workers_give_the_same_answer(sh: Shell, build: Builder) -> None:
    simulate(sh, build, "job", 5, 32, 30000, 1)
    words = ("-json", *asking("relax=2x,balance", "network"), "job")
    alone = sh.run(need("taskset"), "-c", min(os.sched_getaffinity(0)), "prof", *words).stdout
    assert sh.run("prof", *words).stdout == alone
    assert sh.run(*OPENMPI.run(3), "prof", "-parallel", *words).stdout == alone


def test_an_aggregate_gives_the_same_answer(job: Shell, tmp_path: Path) -> None:
    job.run("ssaggregate", "-o", tmp_path / "all", *job.files("app.R*"))
    assert predict(job, "relax=2x", tmp_path / "all") == predict(job, "relax=2x")


def test_text_and_csv(job: Shell) -> None:
    words = asking("relax=2x,network", "balance")
    rows = job.report(*words)["whatif"]
    text = job.run("prof", *words).stdout
    table = list(csv.DictReader(job.run("prof", "-csv", *words).stdout.splitlines()))
    assert len(text.splitlines()) < 40 and len(table) == len(rows)
    for row, cells in zip(rows, table):
        figures = "{measured_seconds:.4f} {seconds:.4f} {error_seconds:.4f} {gain:.1%}"
        assert figures.format(**row) in " ".join(text.split())
        assert cells["change"] == row["change"]
        assert float(cells["seconds"]) == pytest.approx(row["seconds"])


def test_spellings(job: Shell) -> None:
    same = ["relax=2.5", " relax = 2.5X ", "relax=2,5x", "RELAX=x2.5", "relax=2.5 ×"]
    rows = job.report(*asking("relax=2.5x", *same, "balance,network", " Network , BALANCE"))
    times = [row["seconds"] for row in rows["whatif"]]
    assert len(set(times[:-2])) == 1 and times[-2] == times[-1] != times[0]


@pytest.mark.parametrize(
    "change, status, message",
    [
        ("relax", 2, "write relax=2x"),
        ("relax=50%", 2, "write 2x for twice as fast"),
        ("relax=-2x", 2, "is not a speed-up"),
        ("relax=0x", 2, "must lie between"),
        ("balance,", 2, "a change is FUNCTION=2x, balance or network"),
        ("relax=2x,relax=3x", 2, "relax has two speed-ups"),
        ("relx=2x", 1, 'named "relx"; the costliest are kernel'),
        ("solve<a, b>(int, int)=2x,network", 1, 'named "solve<a, b>(int, int)"'),
        ("Grid::operator==2x", 1, 'named "Grid::operator="'),
    ],
)
def test_mistakes(job: Shell, change: str, status: int, message: str) -> None:
    assert message in job.run("prof", "-whatif", change, status=status).stderr


def test_cxx_names(sh: Shell, build: Builder) -> None:
    sh.run(
        *MPICH.run(1),
        "ssrun",
        "-mpi_trace",
        "-usertime",
        "-interval",
        "2ms",
        build("trace/templates.cpp", ["-O1"], MPICH.tool("mpicxx")),
    )

    def gains(*changes: str) -> list[float]:
        return [row["gain"] for row in sh.report(*asking(*changes))["whatif"]]

    name = "solver::Grid<float, 3>::relax"
    full, short, spaced = gains(f"{name}=2x", "Grid<float, 3>::relax=2x", "grid<float,3>::relax=2")
    assign, both = gains("operator==2x", f"{name}=2x,operator= = 2x")
    assert full == short == spaced > 0 and assign > 0
    assert both == pytest.approx(full + assign, abs=0.1) and both > max(full, assign)
    complaint = sh.run("prof", "-whatif", "relax=2x", status=1).stderr
    assert "fits several" in complaint and name in complaint


def test_time_inside_mpi_is_not_sped_up(sh: Shell, build: Builder) -> None:
    simulate(sh, build, ".", 2, 4, 300, 1)
    report = sh.report("-whatif", "spin=9x")
    assert report["whatif"][0]["gain"] == 0
    assert any("spin: it was sampled only inside MPI" in text for text in report["warnings"])


def test_says_what_to_record(sh: Shell, build: Builder) -> None:
    forge_halo(sh, build, 2, 8)
    assert "ssrun -mpi_trace -usertime" in sh.run("prof", "-whatif", "f=2x", status=1).stderr
    assert predict(sh, "network")["gain"] > 0
    sh.run("ssrun", "-usertime", "-o", "serial", "true")
    complaint = sh.run("prof", "-whatif", "balance", "serial", status=1).stderr
    assert "needs a trace" in complaint and "ssrun -mpi_trace" in complaint


def test_a_real_job_whose_other_rank_takes_over(sh: Shell, build: Builder) -> None:
    """Its ranks sleep through their work, so that a busy machine matters little."""
    program = build(ROOT / "bench/whatif_jobs.c", ["-O2", "-pthread"], MPICH.tool("mpicc"))
    sh.run(
        *MPICH.run(2), "ssrun", "-mpi_trace", "-totaltime", "-interval", "4ms", program, "threads"
    )
    faster, much_faster = (predict(sh, f"relax={factor}x") for factor in (3, 300))
    saved = faster["measured_seconds"] - faster["seconds"]
    assert saved > 0.4
    assert much_faster["seconds"] > faster["seconds"] - 0.2
