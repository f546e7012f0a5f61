"""Names and source lines are right, or absent with a warning; never wrong."""

import re
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import Builder, Shell, Word, line_of, need

SHAPES = "prof/shapes.c"


def sample(sh: Shell, *command: Word) -> str:
    return sh.run("ssrun", "-usertime", "-interval", "2ms", *command).stdout


def functions(report: Any) -> dict[str, Any]:
    return {row["function"]: row for row in report["samples"]["functions"]}


def hottest_line(report: Any, function: str) -> tuple[str, int]:
    row = next(row for row in report["lines"] if row["function"] == function)
    return Path(row["file"]).name, row["line"]


def own_names(report: Any, dso: str) -> set[str]:
    return {row["function"] for row in report["samples"]["functions"] if row["dso"] == dso}


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", "-gdwarf-5"),
        ("gcc", "-gdwarf-4 -no-pie -gz"),
        ("gcc", "-flto"),
        ("gcc", "-gsplit-dwarf"),
        ("clang", "-gdwarf-5"),
        ("clang", "-gdwarf-4 -O0"),
    ],
)
def test_inlined_code_and_lines(sh: Shell, build: Builder, compiler: str, flags: str) -> None:
    sample(sh, build(SHAPES, flags.split(), need(compiler)))
    report = sh.report("-heavy")
    rows = functions(report)
    assert report["samples"]["functions"][0]["function"] == "heavy"
    for name in ("heavy", "inner"):
        assert rows[name]["line"] == line_of(SHAPES, f"{name} starts")
        assert Path(rows[name]["file"]).is_file() and rows[name]["dso"] == "shapes"
    assert hottest_line(report, "heavy") == ("shapes.c", line_of(SHAPES, "heavy first"))
    assert hottest_line(report, "inner") == ("shapes.c", line_of(SHAPES, "inner burns"))
    assert rows["outer"]["exclusive"] < 0.02 < rows["inner"]["exclusive"]
    assert rows["outer"]["inclusive"] >= rows["inner"]["inclusive"]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx_names_are_qualified(sh: Shell, build: Builder, compiler: str) -> None:
    sample(sh, build("prof/members.cpp", (), need(compiler)))
    report = sh.report("-heavy")
    assert {row["function"] for row in report["samples"]["functions"][:4]} == {
        "physics::Grid::relax",
        "physics::Grid::smooth",
        "physics::scale<int>",
        "physics::(anonymous namespace)::hidden",
    }
    line = line_of("prof/members.cpp", "smooth burns")
    assert hottest_line(report, "physics::Grid::smooth") == ("members.cpp", line)


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_fortran_module_procedures(sh: Shell, build: Builder, debug: str) -> None:
    sample(sh, build("prof/modules.f90", [debug, "-fno-inline"]))
    top = sh.report()["samples"]["functions"][0]
    assert top["function"] == "grid::relax"
    assert top["line"] == (line_of("prof/modules.f90", "relax starts") if debug == "-g" else None)


def test_libraries_replaced_at_the_same_address(sh: Shell, build: Builder) -> None:
    names = ["alpha", "omega"]
    libraries = [
        build("prof/plugin.c", ["-shared", "-fPIC", f"-DNAME={name}"], name=f"lib{name}.so")
        for name in names
    ]
    sample(sh, build("prof/loader.c", ["-ldl"]), *libraries)
    report = sh.report("-heavy")
    for name in names:
        assert own_names(report, f"lib{name}.so") >= {name, "run"}
        assert functions(report)[name]["exclusive"] > 0.05
        assert hottest_line(report, name) == ("plugin.c", line_of("prof/plugin.c", "plugin burns"))


def test_stripped_code_is_named_by_its_start(sh: Shell, build: Builder) -> None:
    library = build("prof/plugin.c", ["-shared", "-fPIC", "-DNAME=alpha"], name="libalpha.so")
    symbols = sh.run(need("nm"), library).stdout
    (start,) = re.findall(r"^0*([0-9a-f]+) t alpha$", symbols, re.M)
    sh.run(need("strip"), library, "-o", "libbare.so")
    sample(sh, build("prof/loader.c", ["-ldl"]), "./libbare.so")
    report = sh.report()
    assert report["samples"]["functions"][0]["function"] == f"libbare.so+0x{start}"
    assert own_names(report, "libbare.so") >= {"run"}


def test_plt_and_vdso(sh: Shell, build: Builder) -> None:
    sample(sh, build("prof/stubs.c", ["-fno-pie", "-no-pie", "-Wl,-z,norelro"]))
    report = sh.report()
    assert "mbsinit@plt" in own_names(report, "stubs")
    assert functions(report)["mbsinit@plt"]["exclusive"] > 0.1
    assert any("vdso" in (row["dso"] or "") for row in report["samples"]["functions"])
    assert report["warnings"] == []


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_separate_debug_file(sh: Shell, build: Builder, build_id: str) -> None:
    flags = [f"-Wl,--build-id={build_id}", "-fno-plt"]  # a PLT entry keeps its name when stripped
    objcopy, program = need("objcopy"), build(SHAPES, flags)
    sh.run(objcopy, "--only-keep-debug", program, "app.debug")
    sh.run(objcopy, "--strip-all", "--add-gnu-debuglink=app.debug", program, "app")
    sample(sh, "./app")
    assert functions(sh.report())["inner"]["line"] == line_of(SHAPES, "inner starts")

    sh.run(objcopy, "--only-keep-debug", build(SHAPES, [*flags, "-O0"]), "app.debug")
    assert all(name.startswith("app+0x") for name in own_names(sh.report(), "app"))


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_moved_and_rebuilt_binaries(sh: Shell, build: Builder, build_id: str) -> None:
    def expect_addresses(report: Any, cause: str) -> None:
        assert any(cause in warning and "/app " in warning for warning in report["warnings"])
        names = own_names(report, "app")
        assert names and all(name.startswith("app+0x") for name in names)

    flags = [f"-Wl,--build-id={build_id}"]
    shutil.copy(build(SHAPES, flags), sh.folder / "app")
    sample(sh, "./app")
    (sh.folder / "app").rename(sh.folder / "moved")
    expect_addresses(sh.report(), "cannot be read")
    shutil.copy(build(SHAPES, [*flags, "-O0"]), sh.folder / "app")
    expect_addresses(sh.report(), "rebuilt")
    expect_addresses(sh.report("app", *sh.files("app.*")), "rebuilt")

    report = sh.report("moved", *sh.files("app.*"))
    assert report["warnings"] == [] and "heavy" in own_names(report, "app")
