"""Call stacks and the load map, on programs that know their own call chains."""

import shutil
from typing import Any, Sequence

import pytest
from harness import MELT, Builder, Shell, Word, missing, need


class Profile:
    """The samples of one run."""

    def __init__(self, sh: Shell, *command: Word) -> None:
        sh.run("ssrun", "-usertime", "-interval", "1ms", *command)
        self.samples: Any = sh.report()["samples"]
        assert self.samples["count"] >= 10
        self.whole: float = 1 - self.samples["incomplete"] / self.samples["count"]

    def rows(self, function: str) -> list[Any]:
        return [row for row in self.samples["functions"] if row["function"] == function]

    def share(self, function: str) -> float:
        """Of the time, callees included."""
        return float(sum(row["inclusive"] for row in self.rows(function)) / self.samples["total"])

    def assert_below(self, *functions: str) -> None:
        for function in functions:
            assert self.share(function) > 0.9, function


@pytest.mark.parametrize(
    "compiler, flags",
    [
        ("gcc", ["-O0"]),
        ("gcc", ["-O2"]),
        ("gcc", ["-O3", "-fno-pie", "-no-pie"]),
        ("gcc", ["-fuse-ld=gold", "-Wl,--build-id=none"]),
        ("clang", ["-fuse-ld=lld"]),
    ],
    ids=["O0", "O2", "O3-no-pie", "gold", "clang-lld"],
)
def test_builds(sh: Shell, build: Builder, compiler: str, flags: Sequence[str]) -> None:
    profile = Profile(sh, build("stacks/chains.c", flags, need(compiler)), "realigned")
    assert profile.whole == 1
    profile.assert_below("main", "outer", "realigned", "inner", "burn")


@pytest.mark.parametrize(
    "case, callees",
    [
        ("signalled", ["handler", "inner"]),
        ("alternate", ["signalled", "handler", "inner"]),
        ("deep", ["descend", "inner"]),
        ("clocks", []),
    ],
)
def test_chains(sh: Shell, build: Builder, case: str, callees: Sequence[str]) -> None:
    profile = Profile(sh, build("stacks/chains.c"), case)
    assert profile.whole == 1
    profile.assert_below("main", "outer", case, *callees)
    ours = [row for row in profile.samples["functions"] if "libss" in (row["dso"] or "")]
    assert all(row["inclusive"] < profile.samples["total"] / 4 for row in ours)


def test_coroutine_is_a_root(sh: Shell, build: Builder) -> None:
    profile = Profile(sh, build("stacks/chains.c"), "coroutine")
    assert profile.whole == 1
    profile.assert_below("inner", "burn")
    assert profile.share("main") < 0.1


def test_too_deep_keeps_the_innermost_frames(sh: Shell, build: Builder) -> None:
    profile = Profile(sh, build("stacks/chains.c"), "bottomless")
    assert profile.whole < 0.2
    profile.assert_below("descend")
    assert profile.share("inner") > 0.8


def test_openmp(sh: Shell, build: Builder) -> None:
    profile = Profile(sh, build("stacks/chains.c", ["-fopenmp"]), "team")
    assert profile.whole == 1
    assert profile.share("inner") > 0.8
    assert profile.share("main") == pytest.approx(1 / 3, abs=0.15)


def plugin(sh: Shell, build: Builder, name: str, flags: Sequence[str], path: str) -> str:
    library = build("stacks/plugin.c", ["-shared", "-fPIC", f"-DNAME={name}", *flags])
    shutil.copy(library, sh.folder / path)
    return f"./{path}"


@pytest.mark.parametrize("flag", ["-Wl,--build-id", "-Wl,--build-id=none", "-fuse-ld=lld"])
def test_libraries_that_share_an_address(sh: Shell, build: Builder, flag: str) -> None:
    first = plugin(sh, build, "first", [flag], "a b\n.so")
    other = plugin(sh, build, "other", [flag], "c.so (deleted)")
    profile = Profile(sh, build("stacks/plugins.c"), 2, 50000, first, other, other, other)
    assert profile.whole > 0.98
    assert profile.share("first") == pytest.approx(0.25, abs=0.1)
    assert profile.share("other") == pytest.approx(0.75, abs=0.1)


def test_reloading_reaches_the_root(sh: Shell, build: Builder) -> None:
    libraries = [plugin(sh, build, name, [], f"{name}.so") for name in ("first", "other")]
    profile = Profile(sh, build("stacks/plugins.c"), 1000, 50, *libraries)
    assert profile.whole > 0.98
    profile.assert_below("main")


def test_without_proc(sh: Shell, build: Builder) -> None:
    hidden = (need("unshare"), "--map-root-user", "--mount")
    if sh.run(*hidden, "mount", "-t", "tmpfs", "none", "/proc", status=None).returncode:
        pytest.skip("this machine gives users no mount namespace")
    library = sh.folder / plugin(sh, build, "first", [], "first.so")
    script = 'mount -t tmpfs none /proc && exec "$@"'
    program = build("stacks/plugins.c")
    profile = Profile(sh, *hidden, "sh", "-c", script, "sh", program, 1, 400000, library)
    profile.assert_below("main", "first", "work")


def test_cpython(sh: Shell) -> None:
    script = (
        "import bz2, json\nfor _ in range(200): bz2.compress(json.dumps([*range(5000)]).encode())"
    )
    assert Profile(sh, need("python3"), "-c", script).whole >= 0.98


def test_lammps(sh: Shell) -> None:
    if not MELT.exists():
        missing("lammps-examples")
    assert Profile(sh, need("lmp"), "-in", MELT).whole >= 0.98
