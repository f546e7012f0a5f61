"""The functions that compilers make of OpenMP regions are named after their parents and lines."""

from pathlib import Path
from typing import Any

import pytest
from harness import OPENMPI, Builder, Shell, line_of, need
from test_sscompare import compare, rows
from test_symbols import aggregate_agrees, busy, functions, own_names, sample
from test_whatif import asking

SOURCE = "names/regions.c"
PARENTS = {
    "the loop": "solve",
    "from a macro": "solve",
    "the inner region": "nest",
    "the task": "nest",
    "in main": "main",
}


def region(mark: str) -> str:
    return f"{PARENTS[mark]} [omp:{line_of(SOURCE, mark)}]"


def places(found: list[Any]) -> list[tuple[str, str, int]]:
    return sorted((row["function"], Path(row["file"]).name, row["line"]) for row in found)


@pytest.mark.parametrize(
    "command",
    ["gcc -O0", "gcc -O2 -flto", "g++ -O2", "clang -O0", "clang -O2", "clang++ -O0"],
)
def test_regions_and_tasks(sh: Shell, build: Builder, command: str) -> None:
    compiler, *flags = command.split()
    program = build(SOURCE, ["-fopenmp", *flags], need(compiler))
    sample(sh, program)
    report = sh.report()
    expected = [(region(mark), "regions.c", line_of(SOURCE, mark)) for mark in PARENTS]
    assert places(busy(report)) == sorted(expected)
    outer = f"nest [omp:{line_of(SOURCE, 'the outer region')}]"
    regions = {name for name in own_names(report, "regions") if "omp" in name}
    assert regions - {outer} == set(map(region, PARENTS))
    assert outer in regions or "-O0" not in flags  # it may jump to the runtime

    # clang's wrapper and the body that it calls are one frame.
    for stack in sh.run("prof", "-folded").stdout.splitlines():
        assert all(stack.count(name) <= 1 for name in regions)
    aggregate_agrees(sh, program, "-butterfly")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_fortran_regions(sh: Shell, build: Builder, level: str) -> None:
    source = "names/regions.f90"
    sample(sh, build(source, ["-fopenmp", level, "-fno-ipa-icf", "-fno-optimize-sibling-calls"]))
    parents = {
        "! in the module": "grid::relax",
        "! contained": "grid::relax::sweep",
        "! external": "solve",
        "! in the program": "heat",
    }
    lines = {parent: line_of(source, mark) for mark, parent in parents.items()}
    found = [row for name, row in functions(sh.report()).items() if "[omp" in name]
    assert places(found) == sorted(
        (f"{parent} [omp:{line}]", "regions.f90", line) for parent, line in lines.items()
    )


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler, instance", [("g++", "<{}>"), ("clang++", "#{}")])
def test_members_and_templates(
    sh: Shell, build: Builder, compiler: str, instance: str, level: str
) -> None:
    sample(sh, build("names/regions.cpp", ["-fopenmp", level], need(compiler)))
    member, template = (line_of("names/regions.cpp", mark) for mark in ("// member", "// template"))
    assert places(busy(sh.report())) == [
        (f"grid::Mesh::relax [omp:{member}]", "regions.cpp", member),
        (f"grid::sweep{instance.format(1)} [omp:{template}]", "regions.cpp", template),
        (f"grid::sweep{instance.format(2)} [omp:{template}]", "regions.cpp", template),
    ]


def test_the_line_is_not_the_previous_functions(sh: Shell, build: Builder) -> None:
    source = "names/packed_regions.c"
    sh.run("ssrun", "-heap", build(source, ["-fopenmp", "-Os", "-fno-builtin"]))
    sites = [row["function"] for row in sh.report()["heap"]["sites"] if "[omp" in row["function"]]
    marks = ["one byte", "two bytes", "three bytes"]
    assert set(sites) == {f"main [omp:{line_of(source, mark)}]" for mark in marks}


def test_without_debug_information(sh: Shell, build: Builder) -> None:
    def names(compiler: str, flag: str) -> set[str]:
        shell = Shell(sh.folder / f"{compiler}{flag}")
        shell.folder.mkdir()
        sample(shell, build(SOURCE, ["-fopenmp", flag], need(compiler)))
        return {row["function"] for row in busy(shell.report())}

    numbered = {"solve [omp 0]", "solve [omp 1]", "nest [omp 1]", "nest [omp 2]", "main [omp 0]"}
    assert names("gcc", "-g0") == names("g++", "-g0") == numbered
    assert [name[: len("regions+0x")] for name in names("gcc", "-s")] == ["regions+0x"] * 5

    # Older clangs put main's region after another function, so the order tells no parent.
    clangs = names("clang", "-g0")
    assert len(clangs) == 5
    assert all(
        name.startswith((".omp_", "solve [omp ", "nest [omp ", "main [omp ")) for name in clangs
    )


def test_options_take_a_region_or_its_parent(sh: Shell, build: Builder) -> None:
    sample(sh, build(SOURCE, ["-fopenmp", "-O0"]))
    loop, macro = region("the loop"), region("from a macro")
    assert functions(sh.report("-only", loop)).keys() == {loop}
    assert functions(sh.report("-only", "solve")).keys() == {"solve", loop, macro}
    assert not functions(sh.report("-exclude", "solve")).keys() & {"solve", loop, macro}
    butterfly = sh.run("prof", "-butterfly", "-only", loop).stdout
    assert loop in butterfly and region("the task") not in butterfly
    source = sh.run("prof", "-source", "-only", loop).stdout
    assert "BURN(0.025)" in source and "BURN(0.054)" not in source


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ({10: 1}, {14: 1}, [(14, 1, 1)]),
        ({10: 1, 20: 2}, {18: 1, 31: 2}, [(18, 1, 1), (31, 2, 2)]),
        ({10: 1, 20: 2}, {10: 3, 15: 1, 25: 2}, [(10, 0, 3), (15, 1, 1), (25, 2, 2)]),
        ({10: 1, 20: 2, 27: 3}, {20: 2, 27: 3}, [(10, 1, 0), (20, 2, 2), (27, 3, 3)]),
    ],
)
def test_sscompare_follows_moved_directives(
    sh: Shell, old: dict[int, int], new: dict[int, int], expected: list[tuple[int, int, int]]
) -> None:
    """Each build has a region at each of its lines, which allocates that many bytes."""
    for name, sizes in [("old", old), ("new", new)]:
        regions = "".join(
            f"#line {line}\n#pragma omp parallel num_threads(1)\nfree(malloc({size}));\n"
            for line, size in sizes.items()
        )
        (sh.folder / "app.c").write_text(f"#include <stdlib.h>\nint main(void) {{\n{regions}}}\n")
        sh.run(need("gcc"), "-g", "-fopenmp", "-fno-builtin", "app.c", "-o", f"{name}.exe")
        sh.run("ssrun", "-heap", "-o", name, f"./{name}.exe")
    found = rows(compare(sh, "old", "new"), "allocated", "function", "a", "b")
    assert sorted((name, a or 0, b or 0) for name, a, b in found if "[omp" in name) == [
        (f"main [omp:{line}]", a, b) for line, a, b in expected
    ]


def test_sscompare_keeps_the_regions_of_one_build_apart(sh: Shell) -> None:
    region = "{\n#pragma omp parallel num_threads(1)\nfree(malloc(8));\n}"
    start = "#include <stdlib.h>\nint main(int argc, char **argv)"
    source = f"{start} {{ if (argc > 1) {region} else {region} }}"
    (sh.folder / "app.c").write_text(source)
    sh.run(need("gcc"), "-g", "-fopenmp", "-fno-builtin", "app.c", "-o", "app")
    sh.run("ssrun", "-heap", "-o", "one", "./app", "word")
    sh.run("ssrun", "-heap", "-o", "other", "./app")
    found = rows(compare(sh, "one", "other"), "allocated", "function")
    assert set(found) >= {("main [omp:3]",), ("main [omp:6]",)}


def test_whatif_takes_a_region_or_its_parent(sh: Shell, build: Builder) -> None:
    program = build(SOURCE, ["-fopenmp", "-O0", "-DRANKS"], OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(1), "ssrun", "-mpi_trace", "-usertime", "-interval", "2ms", program)
    loop = region("the loop")
    changes = [f"{loop}=2x", f"{loop.upper().replace(' ', '')}=2x", "solve=2x"]
    one, typed, both = (row["gain"] for row in sh.report(*asking(*changes))["whatif"])
    assert 0 < one == typed < both
