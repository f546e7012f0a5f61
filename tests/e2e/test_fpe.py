"""fpe counts exactly, and changes no result, flag, mask or handler."""

from collections import Counter
from typing import Any

import pytest
from harness import HAS_FPE, Builder, Shell, line_of

SOURCE = "samplers/exceptions.c"
ALL_KINDS = {"invalid": 100, "divide_by_zero": 200, "overflow": 300, "underflow": 400}
EXPECTED = {
    "plainly": ALL_KINDS,
    "in_blocked_thread": ALL_KINDS,
    "in_child": ALL_KINDS,
    "after_resets": ALL_KINDS,
    "with_own_handler": {**ALL_KINDS, "overflow": 301},
    "dying_of_own_trap": {"invalid": 100, "divide_by_zero": 1},
    "with_sigfpe_blocked": ALL_KINDS,
    "after_vfork": ALL_KINDS,
    "after_a_jump_out_of_sigprocmask": ALL_KINDS,
    "after_a_jump_that_blocks_sigfpe": ALL_KINDS,
    "with_own_trap_masked_in_mxcsr": ALL_KINDS,
}

pytestmark = pytest.mark.skipif(not HAS_FPE, reason="the fpe experiment needs x86-64")


def measure(sh: Shell, *command: Any, experiment: str = "fpe") -> Any:
    plain = sh.run(*command, status=None)
    measured = sh.run("ssrun", "-exp", experiment, *command, status=plain.returncode)
    assert plain.stdout and (measured.stdout, measured.stderr) == (plain.stdout, plain.stderr)
    return sh.report()


def by_kind(report: Any) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for row in report["fpe"]:
        counts[row["kind"]] += row["count"]
    return dict(counts)


@pytest.mark.parametrize("experiment", ["fpe", "fpe,totaltime"])
@pytest.mark.parametrize("way", EXPECTED)
def test_exact_counts(sh: Shell, build: Builder, way: str, experiment: str) -> None:
    report = measure(sh, build(SOURCE, ["-lm"]), way, experiment=experiment)
    assert by_kind(report) == EXPECTED[way]
    (row,) = [row for row in report["fpe"] if row["kind"] == "invalid"]
    assert (row["function"], row["line"]) == ("invalid", line_of(SOURCE, "RAISER(invalid"))
    assert ("SIGTRAP blocked" in " ".join(report["warnings"])) == (way == "with_sigfpe_blocked")


def test_a_storm_is_thinned_and_hides_no_other_kind(sh: Shell, build: Builder) -> None:
    counts = by_kind(measure(sh, build(SOURCE, ["-lm"]), "in_a_storm"))
    assert 100_000 <= counts["invalid"] < 1_000_000 and counts["divide_by_zero"] == 200
    assert "at least" in sh.run("prof").stdout


def test_fortran_and_the_first_nan(sh: Shell, build: Builder) -> None:
    source = "samplers/exceptions.f90"
    assert by_kind(measure(sh, build(source))) == {"invalid": 25}
    summary, _, listing = sh.run("prof").stdout.partition("Target program")
    assert f"exceptions.f90:{line_of(source, 'the origin')}" in summary
    (line,) = [line for line in listing.splitlines() if "first NaN" in line]
    assert f"exceptions.f90:{line_of(source, 'the origin')}" in line
