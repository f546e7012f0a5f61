"""A clone builds, installs and packs; other projects find the result; the example works."""

import os
import re
import shutil
import tarfile
from pathlib import Path

from harness import LINK_SS, PROGRAMS, ROOT, Builder, Mpi, Shell, line_of, missing, need
from pages import follow

PROJECT = f"""
cmake_minimum_required(VERSION 3.18)
project(user C)
find_package(ssrt 0.1 REQUIRED)
add_executable(api {PROGRAMS}/runtime/api.c)
target_link_libraries(api PRIVATE ssrt::ss)
"""


def test_find_package(sh: Shell, installed: Path) -> None:
    (sh.folder / "CMakeLists.txt").write_text(PROJECT)
    sh.run(need("cmake"), "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={installed}")
    sh.run("cmake", "--build", "build")
    assert sh.run("ssrun", "build/api").stdout.split() == ["1", "2", "-1"]


def test_pkg_config(sh: Shell, installed: Path) -> None:
    env = {"PKG_CONFIG_PATH": f"{installed}/lib/pkgconfig"}
    flags = sh.run(need("pkg-config"), "--cflags", "--libs", "ssrt", env=env).stdout.split()
    sh.run("gcc", PROGRAMS / "runtime/api.c", "-o", "api", *flags)
    assert sh.run("./api").stdout.split() == ["-1", "-1", "-1"]


def test_the_example_shows_its_imbalance(sh: Shell, build: Builder, mpi: Mpi) -> None:
    source = ROOT / "examples/rod.c"
    program = build(source, [*LINK_SS, "-lm"], mpi.tool("mpicc"))
    plain = sh.run(*mpi.run(2), program)
    assert sh.run(*mpi.run(2), "ssrun", "-mpi", "-usertime", program).stdout == plain.stdout
    labels = [phase["label"] for phase in sh.report("-phases")["phases"]]
    assert labels[1:] == ["setup", "solve", "output", "finish"]
    solve = sh.report("-phase", "solve")
    work = {row["rank"]: row["seconds"] - row["mpi_seconds"] for row in solve["processes"]}
    assert work[1] > 2 * work[0]
    (reduce,) = [call for call in solve["mpi"] if call["call"] == "MPI_Allreduce"]
    assert (reduce["calls"], reduce["sites"][0]["line"]) == (600, line_of(source, "MPI_Allreduce"))
    assert "react" in [row["function"] for row in solve["samples"]["functions"]]


def profile_the_example(sh: Shell, prefix: Path) -> None:
    script = """mpicc -O2 -g "$0/share/doc/ssrt/examples/rod.c" -o rod -lm \
        $(PKG_CONFIG_PATH="$0/lib/pkgconfig" pkg-config --cflags --libs ssrt) &&
        mpirun -np 2 "$0/bin/ssrun" -mpi -usertime ./rod && "$0/bin/prof" -phase solve"""
    text = sh.run("sh", "-c", script, prefix).stdout
    assert "The load is uneven" in text and "react (rod: rod.c" in text


def test_from_a_clone_to_the_packages(sh: Shell) -> None:
    """All that needs a second build: the pages on installing, packing and adding an experiment."""
    names = sh.run(need("git"), "-C", ROOT, "ls-files", "-co", "--exclude-standard").stdout
    files = {name for name in names.splitlines() if (ROOT / name).exists()}
    origin, clone = Shell(sh.folder / "origin"), Shell(sh.folder / "clone")
    for name in files:
        (origin.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, origin.folder / name)
    commit = "git -c user.name=test -c user.email=test@localhost commit -qm all"
    origin.run("sh", "-c", f"git init -q && git add . && {commit}")
    sh.run("git", "clone", "-q", origin.folder.as_uri(), clone.folder)

    env = {"HOME": str(sh.folder), "SSRT_PREFIX": str(clone.folder / "build")}
    follow(clone, "internals/adding-experiments.md", env=env)
    changes = clone.run("git", "status", "--porcelain").stdout.splitlines()
    edited = [line[3:] for line in changes if not line.startswith("??")]
    assert len(edited) <= 4 and not any(name.startswith(("analysis", "prof")) for name in edited)
    assert {line[3:] for line in changes if line.startswith("??") and "tests/" not in line} == {
        "analysis/experiments/yields/",
        "libssrt/capture/yields/",
    }
    follow(clone, "guide/install.md", "From source", "Packages", env=env)
    (tarball,) = clone.folder.glob("build/ssrt-*.tar.gz")
    with tarfile.open(tarball) as archive:
        packed = {item.name.partition("/")[2] for item in archive if item.isfile()}
    assert {name for name in packed if "yields" not in name} == files
    (deb,) = clone.folder.glob("build/ssrt_*.deb")
    depends = sh.run("dpkg-deb", "-f", deb, "Depends").stdout
    assert "libunwind" in depends and "mpi" not in depends
    sh.run("dpkg-deb", "-x", deb, "unpacked")
    shutil.rmtree(clone.folder)

    unpacked = sh.folder / "unpacked"
    ours = {f"/{path.relative_to(unpacked)}" for path in unpacked.rglob("*") if not path.is_dir()}
    theirs = sh.run("dpkg", "-L", "libss2", "ss-dev").stdout
    assert not ours & set(re.sub(r"^/lib", "/usr/lib", theirs, flags=re.M).split())
    assert {"/usr/share/man/man3/ssapi.3", "/usr/share/bash-completion/completions/prof"} <= ours
    profile_the_example(sh, unpacked / "usr")
    profile_the_example(sh, sh.folder / "ssrt")


def test_the_module_file(sh: Shell, installed: Path) -> None:
    """A site's tree of modules has a link to it."""
    (sh.folder / "site/ssrt").mkdir(parents=True)
    (file,) = installed.glob("share/modulefiles/ssrt/*")
    (sh.folder / "site/ssrt" / file.name).symlink_to(file)
    init = Path(os.environ.get("SSRT_MODULES_INIT", "/usr/share/modules/init/bash"))
    if not init.exists():
        missing("Environment Modules")
    script = """. "$0"; PATH=/usr/bin:/bin; module use "$PWD/site"; module load ssrt || exit
        command -v ssrun; man -w ssrun; pkg-config --modversion ssrt
        gcc "$1" -o api -lss && ssrun ./api
        module unload ssrt; echo "$PATH" """
    output = sh.run("bash", "-c", script, init, PROGRAMS / "runtime/api.c").stdout
    found = [f"{installed}/bin/ssrun", f"{installed}/share/man/man1/ssrun.1", file.name]
    assert output.split() == [*found, "1", "2", "-1", "/usr/bin:/bin"]


def test_the_conda_recipe_has_this_version(sh: Shell) -> None:
    version = sh.run("ssrun", "-version").stdout.split()[-1]
    assert f"  version: {version}\n" in (ROOT / "packaging/conda/recipe.yaml").read_text()
