"""sscompare -fail-above fails for more work, and not for noise or for spinning."""

import json
import re
from typing import Any

import pytest
from harness import LINK_SS, OPENMPI, Builder, Shell, Word
from pytest import approx
from test_sscompare import CHORES, compare
from test_sscompare_scaling import AMDAHL, forge


def judge(sh: Shell, status: int, limit: str, *words: Word) -> tuple[dict[str, Any], str]:
    """The checks by metric, and the message."""
    result = sh.run("sscompare", "-json", "-fail-above", limit, *words, status=status)
    gate = json.loads(result.stdout)["fail_above"]
    assert gate["failed"] == bool(status) == bool(result.stderr)
    return {check["metric"]: check for check in gate["checks"]}, result.stderr


def test_exact_metrics_have_no_noise(sh: Shell, build: Builder) -> None:
    sh.run("ssrun", "-o", "few", "-heap", "-io", build(CHORES, ["-DBLOCKS=5", *LINK_SS]))
    for folder in ("many", "same"):
        sh.run("ssrun", "-o", folder, "-heap", "-io", build(CHORES, LINK_SS))
    checks, message = judge(sh, 3, "154%", "few", "many")
    assert (checks["allocated"]["noise"], checks["io_time"]["failed"]) == (None, False)
    assert message.startswith("sscompare: bytes allocated rose from 16200 to 41200 (+154.3%), ")
    assert message.endswith("at fault: take +25000 bytes\n")
    for limit in ("155%", "154,4 %", "155", "155 Percent"):
        judge(sh, 0, limit, "few", "many")
    judge(sh, 0, "0", "-metric", "allocated", "many", "few")
    judge(sh, 0, "0%", "-metric", "allocated", "-metric", "leaked", "many", "same")
    text = sh.run("sscompare", "-fail-above", "5%", "few", "many", status=3).stdout
    assert re.search(r"16200 +41200 +\+154.3% +0.0% +FAIL +bytes allocated\n", text)


def test_repeats_tell_the_noise(sh: Shell, build: Builder) -> None:
    def runs(name: str, *works: int) -> list[str]:
        return [forge(sh, build, f"{name}{work}", 2, work, work, 10) for work in works]

    steady, slower = runs("steady", 990, 1000, 1010), runs("slower", 1090, 1100, 1110)
    checks, message = judge(sh, 3, "5%", *steady, "-vs", *slower)
    work = checks["outside_mpi"]
    assert (work["a"], work["b"]) == approx((2, 2.2))
    assert work["noise"] == approx(2.132 * 0.02 * (2 / 3) ** 0.5)
    assert "outside_mpi" in message and not checks["mpi_time"]["failed"]
    judge(sh, 0, "5%", *runs("jumpy", 900, 1001, 1099), "vs", *slower)
    judge(sh, 3, "5%", *steady, "-vs", slower[2])
    judge(sh, 0, "5%", steady[1], slower[1])
    judge(sh, 0, "5%", steady[1], steady[1] + "/", "-vs", slower[1])
    judge(sh, 3, "5%", steady[1], *runs("slowest", 1200))

    _, message = judge(sh, 3, "5%", steady[1], forge(sh, build, "network", 2, 1000, 1000, 400))
    assert message.startswith("sscompare: mpi_time: ") and "at fault: MPI_Allreduce in" in message


def test_a_directory_of_runs(sh: Shell, build: Builder) -> None:
    program = build(AMDAHL, LINK_SS)
    sh.run("ssrun", "-o", "old", "-heap", program, 0, 0, 0)
    for repeat in range(3):
        sh.run("ssrun", "-o", "old", "-interval", "1ms", program, 100, 50, 0)
        sh.run("ssrun", "-o", f"new/{repeat}", "-interval", "1ms", program, 100, 125, 0)
    checks, message = judge(sh, 3, "5%", "old", "new")
    assert checks["samples"]["rows"][0]["function"] == "everywhere" and "everywhere +" in message
    judge(sh, 0, "5%", "new", "old")
    judge(sh, 0, "5%", "new/0", "new/[12]")
    result = compare(sh, "-repeats", "old", "new")
    assert (result["a"]["runs"], result["b"]["runs"]) == (3, 3)
    assert "amdahl under heap is left out" in result["warnings"][0]
    assert compare(sh, "old", "new/0")["a"]["runs"] == 1


@pytest.mark.parametrize("sampler", ["-usertime", "-pcsamp"])
def test_spinning_is_not_work(sh: Shell, build: Builder, sampler: str) -> None:
    """Both runs do the same work, but in the second, one rank has all of it."""
    program = build(AMDAHL, ["-DRANKS", *LINK_SS], OPENMPI.tool("mpicc"))
    spin = {"OMPI_MCA_mpi_yield_when_idle": "0"}
    for folder, words in [("even", [400, 0, 0]), ("uneven", [0, 0, 400])]:
        ssrun = ["ssrun", "-o", folder, sampler, "-interval", "1ms"]
        sh.run(*OPENMPI.run(2), *ssrun, program, *words, env=spin)
    phase = ["-calipers", "1:2", "even", "uneven"]
    samples = compare(sh, *phase)["metrics"]["samples"]
    assert (samples["work"]["a"], samples["work"]["b"]) == approx((0.2, 0.2), abs=0.04)
    assert samples["work"]["b"] + samples["waiting"]["b"] == approx(samples["b"])
    assert {row["function"] for row in samples["rows"][:2]} == {"shared", "alone"}
    assert {row["dso"] for row in samples["rows"] if row["waiting"]} == {"[MPI]"}
    assert samples["waiting"]["b"] > 0.04
    judge(sh, 0, "5%", *phase)
    assert re.search(r"WORK\n.*WAITING\n.*TOTAL\n", sh.run("sscompare", *phase).stdout, re.S)
    unfolded = compare(sh, "-unfold", *phase)["metrics"]["samples"]
    assert unfolded["work"]["b"] == approx(samples["b"])


def test_a_run_that_failed_is_pointed_out(sh: Shell) -> None:
    sh.run("ssrun", "-o", "good", "true")
    sh.run("ssrun", "-o", "bad", "false", status=1)
    warnings = compare(sh, "-repeats", "good", "bad")["warnings"]
    (warning,) = [text for text in warnings if "ended with" in text]
    assert warning.startswith("B: a run ended with status 1,")


def test_refusals(sh: Shell) -> None:
    for words, message in [
        ("-fail-above much a b", "such as 5%"),
        ("-fail-above -5% a b", "such as 5%"),
        ("-fail-above 0.05 a b", "may mean 0.05% or 5%"),
        ("-fail-above 5% a", "name two runs"),
        ("-fail-above 5% a1 a2 b1 b2", "put -vs between"),
        ("a -vs", "before -vs and after it"),
        ("a -vs b -vs c", "give -vs once"),
    ]:
        assert message in sh.run("sscompare", *words.split(), status=2).stderr
