"""The report owns up to its conditions: what measuring cost, a lack of cores, and a kill."""

import os
import signal
from pathlib import Path
from typing import Any

import pytest
from harness import LINK_SS, MELT, OPENMPI, ROOT, Builder, Shell, missing, need


@pytest.fixture
def conditions(build: Builder) -> Path:
    return build("runtime/conditions.c", LINK_SS)


def kinds(report: Any) -> list[str]:
    return [finding["kind"] for finding in report["findings"]]


def cpu_set(text: str) -> set[int]:
    spans = [[int(end) for end in span.split("-")] for span in text.split(",")]
    return {cpu for span in spans for cpu in range(span[0], span[-1] + 1)}


def warns_of_overhead(report: Any) -> bool:
    return any(warning.startswith("measuring took") for warning in report["warnings"])


def test_the_overhead_is_measured_where_it_arose(sh: Shell, conditions: Path) -> None:
    plain = float(sh.run(conditions).stdout)
    added = float(sh.run("ssrun", "-heap", conditions).stdout) - plain
    churn, calculate = sh.report("-phase", "churn"), sh.report("-phase", "calculate")
    (process,) = churn["processes"]
    assert process["overhead_measured"] and added / 2 < process["overhead_seconds"] < added * 2
    assert calculate["processes"][0]["overhead_seconds"] < added / 5
    assert warns_of_overhead(churn) and not warns_of_overhead(calculate)
    assert "%: Estimated overhead (measured in this run)" in sh.run("prof").stdout


def test_a_released_file_says_that_its_overhead_was_not_measured(sh: Shell) -> None:
    sh.run("tar", "xf", ROOT / "tests/files/0.1.0/files.tar.gz")
    file = min((sh.folder / "serial").iterdir())
    (process,) = sh.report(file)["processes"]
    assert not process["overhead_measured"] and process["overhead_seconds"] > 0
    assert process["cpus"] is None and process["core_wait_seconds"] is None
    assert "not measured in this run" in sh.run("prof", file).stdout


@pytest.mark.parametrize("sampler", ["-usertime", "-pcsamp", "-totaltime"])
def test_the_runtime_is_one_function(sh: Shell, conditions: Path, sampler: str) -> None:
    sh.run("ssrun", sampler, "-interval", "1ms", "-heap", conditions)
    report = sh.report()
    (own,) = [row for row in report["samples"]["functions"] if "ssrt" in Path(row["dso"]).name]
    assert own["function"] == "[ssrt]" and own["exclusive"] > report["samples"]["total"] / 5
    (hot,) = [row for row in report["findings"] if row["kind"] == "hot_function"]
    assert hot["function"] == "calculate" and "[ssrt]" not in hot["text"]
    if sampler != "-pcsamp":
        stacks = sh.run("prof", "-folded").stdout
        assert "main;churn;[ssrt] " in stacks and "[ssrt];" not in stacks


def test_melt_blames_nothing_on_the_runtime(sh: Shell) -> None:
    if not MELT.exists():
        missing("lammps-examples")
    options = "-mpi_trace -usertime -interval 2ms -heap -io".split()
    sh.run(*OPENMPI.run(2), "ssrun", *options, need("lmp"), "-in", MELT, "-log", "none")
    report = sh.report("-waits")
    (own,) = [row for row in report["samples"]["functions"] if "ssrt" in Path(row["dso"]).name]
    overhead = sum(process["overhead_seconds"] for process in report["processes"])
    assert own["exclusive"] / 2 < overhead
    assert "[ssrt]" not in str([report["findings"], report["trace"], report["waits"]])


def test_threads_that_lack_cores(sh: Shell, conditions: Path) -> None:
    cpu, waited = sh.run("ssrun", "-usertime", conditions, "crowd").stdout.split()
    crowded, asleep = sh.report("-phase", "crowded", "-usage"), sh.report("-phase", "asleep")
    for row in crowded["processes"] + crowded["usage"]:
        assert row["cpus"] == cpu
        assert row["core_wait_seconds"] == pytest.approx(float(waited), rel=0.2)
    assert cpu_set(asleep["processes"][0]["cpus"]) == os.sched_getaffinity(0)
    assert asleep["processes"][0]["core_wait_seconds"] < float(waited) / 3
    first = crowded["findings"][0]
    assert first["kind"] == "oversubscribed" and f"allowed CPU {cpu} " in first["text"]


def test_a_rank_that_lacks_a_core_is_not_simply_called_overloaded(
    sh: Shell, build: Builder
) -> None:
    program = build("mpi/crowded.c", compiler=OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", program)
    report = sh.report()
    assert kinds(report)[0] == "oversubscribed"
    assert report["processes"][0]["core_wait_seconds"] > 0.3
    for finding in report["findings"]:
        if finding["kind"] in ("load_imbalance", "efficiency"):
            assert "lack of cores" in finding["text"]
    text = sh.run("prof").stdout
    assert text.index("The run lacked cores") < text.index("Summary of MPI")


@pytest.mark.parametrize("experiment", ["-usertime", "-io"])
def test_usage_is_current_in_a_running_and_a_killed_process(
    sh: Shell, conditions: Path, experiment: str
) -> None:
    process = sh.start("ssrun", experiment, conditions, "grow")
    assert process.stdout
    whole, phase, peak = map(float, process.stdout.readline().split())
    for ended in ("running", "unfinished"):
        for options, cpu in [((), whole), (("-phase", "growing"), phase)]:
            report = sh.report("-usage", *options)
            (usage,) = report["usage"]
            assert report["processes"][0]["ended"] == ended
            assert usage["user_seconds"] + usage["system_seconds"] == pytest.approx(cpu, abs=0.05)
            assert usage["max_rss_bytes"] == pytest.approx(peak, rel=0.05)
            assert usage["seconds"] > cpu - 0.05
        process.send_signal(signal.SIGKILL)
        process.wait()
