"""Names and source lines are right, or absent with a warning; never wrong."""

import re
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import OPENMPI, PROGRAMS, Builder, Shell, Word, line_of, need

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
    assert "belongs to another build" in debug_warnings(sh.report())
    (sh.folder / "app.debug").unlink()
    assert "debug file is missing" in debug_warnings(sh.report())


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


def busy(report: Any) -> list[Any]:
    """The program's own functions that have more than a stray sample.

    ssrt and the system's libraries are left out. The programs ask those for the time, and on a
    loaded machine one late signal there can stand for many intervals.
    """
    system = re.compile(r".*vdso|libc\.so|libssrt\.so|libg?omp\.so|ld-linux")
    rows = [row for row in report["samples"]["functions"] if not system.match(row["dso"] or "")]
    total = sum(row["exclusive"] for row in rows)
    return [row for row in rows if row["exclusive"] > 0.04 * total]


def aggregate_agrees(sh: Shell, program: Path, *options: str) -> None:
    files = sh.files(f"{program.name}.*.m[0-9]*")
    expected = sh.report(*options, *files)
    sh.run("ssaggregate", "-e", *files, "-o", "merged")
    hidden = program.rename(program.with_name("hidden"))
    merged = sh.report(*options, "merged")
    hidden.rename(program)
    assert merged.keys() == expected.keys()
    for key in expected.keys() - {"processes"}:
        assert merged[key] == expected[key]


def test_fortran_procedures(sh: Shell, build: Builder) -> None:
    source = "names/procedures.f90"
    sample(sh, build(source, ["-fopenmp"]))
    rows = busy(sh.report())
    directive = line_of(source, "!$omp parallel")
    assert rows[0]["function"] == "phys::alpha::work"
    assert {row["function"]: row["line"] for row in rows} == {
        "phys::alpha::work": line_of(source, "alpha's work"),
        "phys::beta::work": line_of(source, "beta's work"),
        "phys.impl::hidden": line_of(source, "the submodule's own"),
        f"phys.impl::advance [omp:{directive}]": directive,
    }
    assert {Path(row["file"]).name for row in rows} == {"procedures.f90"}


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx_namesakes_are_kept_apart(sh: Shell, build: Builder, compiler: str) -> None:
    program = build("names/namesakes.cpp", (), need(compiler))
    sample(sh, program)
    rows = busy(sh.report())
    names = {row["function"] for row in rows}
    overloads = {
        f"{name}({kind})" for name in ("shared", "local") for kind in ("int", "char const*")
    }
    assert len(names) == 8 and names > overloads
    assert sum(name.startswith("apply<main") for name in names) == 2
    assert sum(name.endswith("::operator()") for name in names) == 2
    assert all(Path(row["file"]).name == "namesakes.cpp" and row["line"] for row in rows)
    assert set(functions(sh.report("-only", "shared"))) == {"shared(int)", "shared(char const*)"}
    aggregate_agrees(sh, program)


def test_namesakes_without_debug_information(sh: Shell, build: Builder) -> None:
    sample(sh, build("names/namesakes.cpp", ["-g0"]))
    assert functions(sh.report()).keys() > {"shared(int)", "shared(char const*)"}
    sample(sh, build(SHAPES, ["-g0", str(PROGRAMS / "names/twin.c")]))
    names = [name for name in functions(sh.report(*sh.files("shapes.*"))) if "heavy" in name]
    assert len(names) == 2 and "heavy [twin.c]" in names


@pytest.mark.parametrize("mangling", [(), ("-C", "symbol-mangling-version=v0")])
@pytest.mark.parametrize("debug", ["2", "0"])
def test_rust_names(sh: Shell, mangling: tuple[str, ...], debug: str) -> None:
    source = PROGRAMS / "names/closures.rs"
    sh.run(need("rustc"), "-C", f"debuginfo={debug}", *mangling, source, "-o", "app")
    sample(sh, "./app")
    report = sh.report()
    names = {row["function"] for row in busy(report)}
    assert sum(name.startswith("closures::work") for name in names) == 2
    assert sum(name.startswith("closures::main::{") for name in names) == 2
    assert not any(re.match(r"_R|_ZN|.*\$LT\$", name) for name in functions(report))
    if debug != "0":
        assert any("<f64>" in name for name in names) and "closures::main::{closure#1}" in names


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_folded_code_names_its_aliases(sh: Shell, build: Builder, debug: str) -> None:
    flags = [debug, "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all"]
    sample(sh, build("names/folded.c", flags, need("clang")))
    assert list(functions(sh.report("-only", "really_called"))) == ["never_called or really_called"]


TAIL_CALLS = "names/tail_calls.c"


def tail_calls(build: Builder, compiler: str = "gcc", dwarf: str = "-gdwarf-5") -> Path:
    flags = Shell(PROGRAMS).run(OPENMPI.tool("mpicc"), "-showme").stdout.split()[1:]
    return build(TAIL_CALLS, [dwarf, str(PROGRAMS / "names/grab.c"), *flags], need(compiler))


def place(row: Any) -> tuple[str, int]:
    return row["function"], row["line"]


@pytest.mark.parametrize(
    "compiler, dwarf", [("gcc", "-gdwarf-5"), ("gcc", "-gdwarf-4"), ("clang", "-gdwarf-5")]
)
def test_tail_calls_are_sites(sh: Shell, build: Builder, compiler: str, dwarf: str) -> None:
    program = tail_calls(build, compiler, dwarf)
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi_trace", "-heap", "-io", program)
    report = sh.report()
    sites = {row["call"]: row["sites"][0] for row in report["mpi"]}
    assert place(sites["MPI_Barrier"]) == ("sync_all", line_of(TAIL_CALLS, "the barrier"))
    callers = sites["MPI_Barrier"]["callers"][0]["stack"]
    assert [row["function"] for row in callers[:2]] == ["finish_step", "main"]
    assert place(sites["MPI_Bcast"]) == ("exchange", line_of(TAIL_CALLS, "the broadcast"))
    assert place(sites["MPI_Allreduce"]) == ("exchange", line_of(TAIL_CALLS, "the sum"))
    assert sites["MPI_Scan"]["function"] == "either"
    others = {row["function"]: row for row in report["heap"]["sites"] + report["io"]["sites"]}
    assert others.keys() >= {"grab", "save", "say"}
    if compiler == "gcc":  # clang merges the two jumps, and lists no call of malloc
        lines = sites["MPI_Scan"]["line"], sites["MPI_Scan"]["last_line"]
        assert lines == (line_of(TAIL_CALLS, "one way"), line_of(TAIL_CALLS, "another way"))
        assert others["grab"]["line"] == line_of("names/grab.c", "the allocation")
        assert others["save"]["line"] == line_of(TAIL_CALLS, "the write")
        assert others["say"]["line"] == line_of(TAIL_CALLS, "the flush")
    aggregate_agrees(sh, program)


def test_tail_calls_in_waits_and_hangs(sh: Shell, build: Builder) -> None:
    barrier = f"MPI_Barrier at tail_calls.c:{line_of(TAIL_CALLS, 'the barrier')}"
    program = tail_calls(build)
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi_trace", "-o", "late", program)
    assert barrier in sh.run("prof", "-waits", "late").stdout
    sh.run(*OPENMPI.run(2), "ssrun", "-mpi", "-o", "ended", program, "abort", status=None)
    assert barrier in sh.run("prof", "-stuck", "ended", status=None).stdout


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_fortran_calls_without_a_line(sh: Shell, build: Builder, level: str) -> None:
    source = "names/lineless.f90"
    program = build(source, [level], OPENMPI.tool("mpif90"))
    sh.run(*OPENMPI.run(1), "ssrun", "-mpi", program)
    (sites,) = [row["sites"] for row in sh.report()["mpi"] if row["call"] == "MPI_Barrier"]
    sites.sort(key=lambda row: (row["line"], row.get("call_number", 0)))
    first, second, third, fourth = (
        line_of(source, f"the {nth}") for nth in ("first", "second", "third", "fourth")
    )
    assert [(row["line"], row.get("last_line"), row.get("call_number")) for row in sites] == [
        (first - 1, first + 1, None),
        (second - 1, third + 1, 1),
        (second - 1, third + 1, 2),
        (fourth, None, None),
    ]
    assert f"steps::step (lineless.f90:{second - 1}-{third + 1}#2)" in sh.run("prof").stdout
    aggregate_agrees(sh, program)


MEMBERS = "prof/members.cpp"


def expect_inlined_members(report: Any) -> None:
    row = functions(report)["physics::Grid::smooth"]
    assert Path(row["file"]).name == "members.cpp" and row["exclusive"] > 0.02
    assert "physics::(anonymous namespace)::hidden" in functions(report)
    assert not debug_warnings(report)


def debug_warnings(report: Any) -> str:
    return "".join(warning for warning in report["warnings"] if "debug information" in warning)


@pytest.mark.parametrize(
    "compiler, dwarf, packer",
    [("clang++", 5, "llvm-dwp"), ("clang++", 4, "llvm-dwp"), ("g++", 4, "dwp")],
)
def test_dwarf_packages(sh: Shell, compiler: str, dwarf: int, packer: str) -> None:
    flags = ["-O2", "-g", f"-gdwarf-{dwarf}", "-gsplit-dwarf", "-c"]
    sh.run(need(compiler), *flags, "-x", "c++", PROGRAMS / "names/twin.c", PROGRAMS / MEMBERS)
    sh.run(compiler, "twin.o", "members.o", "-o", "app")
    sh.run(need(packer), "twin.dwo", "members.dwo", "-o", "package")
    sample(sh, "./app")
    files = sh.files("app.*")
    unpacked = sh.report("-heavy", *files)
    for name in sh.files("*.dwo"):
        (sh.folder / name).unlink()
    assert "app.dwp" in debug_warnings(sh.report(*files))
    (sh.folder / "package").rename(sh.folder / "app.dwp")
    report = sh.report("-heavy", *files)
    expect_inlined_members(report)
    assert report == unpacked


def test_compressed_and_damaged_debug_information(sh: Shell, build: Builder) -> None:
    program, app = build(MEMBERS, (), need("g++")), sh.folder / "app"
    sh.run(need("objcopy"), "--compress-debug-sections=zstd", program, app)
    sample(sh, "./app")
    expect_inlined_members(sh.report())

    app.write_bytes(app.read_bytes().replace(b"\x28\xb5\x2f\xfd", b"lost"))
    assert "/app cannot be read (a section is damaged" in debug_warnings(sh.report())
    aggregate_agrees(sh, app)
    (sh.folder / "junk").write_bytes(b"\x7f" * 200)
    for section in ("info", "abbrev", "line"):
        sh.run("objcopy", "--update-section", f".debug_{section}=junk", program, app)
        assert "/app cannot be read" in debug_warnings(sh.report(*sh.files("app.*")))


def test_line_tables_only(sh: Shell, build: Builder) -> None:
    sample(sh, build(MEMBERS, ["-gline-tables-only", "-flto", "-fuse-ld=lld"], need("clang++")))
    report = sh.report()
    assert {row["function"] for row in busy(report)} >= {"physics::Grid::relax", "smooth", "hidden"}
    assert {Path(row["file"]).name for row in busy(report)} == {"members.cpp"}
    assert "only line tables" in debug_warnings(report)


def test_generated_code_gets_a_warning(sh: Shell, build: Builder) -> None:
    sample(sh, build("names/generated.c"))
    report = sh.report()
    assert busy(report)[0]["function"] == "[unknown]"
    assert any("JIT compiler" in warning for warning in report["warnings"])
