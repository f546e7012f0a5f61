"""sscompare finds the changes that the programs were given."""

import json
import re
import shutil
from typing import Any

import pytest
from harness import (
    HAS_FPE,
    LINK_SS,
    OPENMPI,
    PROGRAMS,
    Builder,
    Shell,
    Word,
    line_of,
    need,
    possible,
)

CHORES = "tools/chores.c"


def compare(sh: Shell, *words: Word) -> Any:
    return json.loads(sh.run("sscompare", "-json", *words).stdout)


def rows(result: Any, metric: str, *keys: str) -> list[tuple[Any, ...]]:
    return [tuple(row[key] for key in keys) for row in result["metrics"][metric]["rows"]]


def test_two_builds(sh: Shell, build: Builder) -> None:
    shutil.copy(PROGRAMS / CHORES, sh.folder / "renamed.c")
    sh.run("ssrun", "-o", "old", "-heap", "-io", build(CHORES, LINK_SS))
    sh.run("ssrun", "-o", "new", "-heap", build(sh.folder / "renamed.c", ["-DBLOCKS=5", *LINK_SS]))
    result = compare(sh, "old", "new/renamed.*")
    assert result["warnings"] == ["only A has io_time, which is left out"]
    assert rows(result, "allocated", "function", "a", "b", "change") == [
        ("take", 40000, 15000, -25000),
        ("churn", 1200, 1200, 0),
    ]
    lines = compare(sh, "-by", "line", "-metric", "allocations", "-phase", "second", "old", "new")
    assert rows(lines, "allocations", "line", "a", "b") == [
        (line_of(CHORES, "taken"), 30, 5),
        (line_of(CHORES, "churned"), 7, 7),
    ]
    text = sh.run("sscompare", "-q", 1, "old", "new").stdout
    assert re.search(r"40000 +15000 +-25000 +-62.5% +take \(renamed: renamed.c, \d+\)\n", text)
    assert re.search(r"41200 +16200 +-25000 +-60.7% +TOTAL\n +\(1 of 2 rows", text)


def test_two_parts_of_a_run(sh: Shell, build: Builder) -> None:
    label = "<b>\x1b\n"
    sh.run(
        "ssrun",
        *possible("-usertime -heap -fpe -interval 1ms").split(),
        build(CHORES, LINK_SS),
        label,
    )
    phases = ["-phase", "first", "-phase", label]
    result = compare(sh, "-inclusive", *phases)
    assert (
        result["metrics"]
        == compare(sh, "-inclusive", *"-calipers 1:2 -calipers 2:3".split())["metrics"]
    )
    assert result["b"]["phase"] == label
    inclusive = {name: (a, b) for name, a, b in rows(result, "allocated", "function", "a", "b")}
    assert (inclusive["main"], inclusive["churn"]) == ((10500, 30700), (500, 700))
    for side, phase in [("a", "first"), ("b", label)]:
        samples = sh.report("-phase", phase)["samples"]
        (spin,) = [row["inclusive"] for row in samples["functions"] if row["function"] == "spin"]
        assert ("spin", pytest.approx(spin)) in rows(result, "samples", "function", side)
        assert result["metrics"]["samples"][side] == pytest.approx(samples["total"])
    text = sh.run("sscompare", *phases).stdout
    assert r"phase <b>\x1b\n" in text
    assert re.search(r"0 +6 +\+6 +only B +divide", text) or not HAS_FPE


def test_functions_of_one_name_stay_apart(sh: Shell) -> None:
    source = "static void get(void) {{ malloc({}); }} void {}(void) {{ get(); }}"
    for name, size in [("one", "10"), ("two", "SIZE")]:
        (sh.folder / f"{name}.c").write_text("#include <stdlib.h>\n" + source.format(size, name))
    (sh.folder / "main.c").write_text("void one(void), two(void); int main(void) { one(); two(); }")
    for size in ("20", "50"):
        sh.run(
            "gcc", "-g", "-w", "-fno-builtin", f"-DSIZE={size}", *sh.files("*.c"), "-o", f"p{size}"
        )
        sh.run("ssrun", "-heap", f"./p{size}")
    found = rows(compare(sh, *sh.files("*.heap.*")), "allocated", "file", "a", "b")
    assert [(file[-5:], a, b) for file, a, b in found] == [("two.c", 20, 50), ("one.c", 10, 10)]


def test_mpi_sites(sh: Shell, build: Builder) -> None:
    program = build("tools/relay.c", compiler=OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", program)
    ranges = compare(sh, "-metric", "all", "-calipers", "1:2", "-calipers", "2:")
    assert rows(ranges, "mpi_sent", "call", "line", "a", "b") == [
        ("MPI_Send", line_of("tools/relay.c", "MPI_Send"), 24, 80000)
    ]
    ranks = compare(sh, "-metric", "mpi_calls", "-by", "function", "-ranks", 0, "-ranks", 1)
    assert rows(ranks, "mpi_calls", "call", "function", "change")[:2] == [
        ("MPI_Recv", "pass", 5003),
        ("MPI_Send", "pass", -5003),
    ]
    uneven = compare(sh, "-by", "site", ".", sh.files("*.R0.*")[0])
    assert list(uneven["metrics"]) == ["mpi_time"]
    assert uneven["warnings"][0].startswith("B: rank 1 of 2 is missing")
    assert "2 in A, but 1 in B" in uneven["warnings"][1]


def test_refusals(sh: Shell, build: Builder) -> None:
    for experiment in ("heap", "io"):
        sh.run("ssrun", "-o", experiment, f"-{experiment}", build(CHORES, LINK_SS))
    for words, status, message in [
        ("heap", 2, "name two runs"),
        ("heap io io", 2, "quote a pattern"),
        ("-by file heap io", 2, "function, line or site"),
        ("-phase a -phase b -phase c", 2, "give -phase once"),
        ("heap none", 1, "B: none: cannot be opened"),
        ("heap io", 1, "no metric in common"),
        ("-by site heap heap", 1, "needs an MPI experiment"),
        ("-metric read heap io", 1, "-metric read: the runs do not both have it"),
        ("-phase first -phase third heap", 1, "first, second, last"),
    ]:
        result = sh.run("sscompare", *words.split(), status=status)
        assert message in result.stderr and result.stdout == ""


def test_a_program_that_was_rebuilt(sh: Shell, build: Builder) -> None:
    for folder, flags in [("old", ""), ("new", "-DBLOCKS=5")]:
        shutil.copy(build(CHORES, [*flags.split(), *LINK_SS]), sh.folder / "app")
        shutil.copy(sh.folder / "app", sh.folder / f"app.{folder}")
        sh.run("ssrun", "-o", folder, "-heap", "./app")
    unnamed = compare(sh, "old", "new")
    (warning,) = unnamed["warnings"]
    assert warning.startswith("A: ") and "name a copy of the one that ran" in warning
    assert rows(unnamed, "allocated", "function", "a", "b") == [("[all of app]", 41200, 16200)]
    for words in (["app.old", "old", "new"], ["old", "app.new", "new", "app.old"]):
        named = compare(sh, *words)
        assert not named["warnings"]
        assert rows(named, "allocated", "function", "a", "b")[0] == ("take", 40000, 15000)
    (warning,) = compare(sh, "app.old", need("true"), "old", "new")["warnings"]
    assert "true is not the program that ran" in warning
    assert "app.old is a program" in sh.run("sscompare", "app.old", "new", status=1).stderr
