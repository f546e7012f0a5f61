"""The unpacked binary tarball in SSRT_PREFIX is complete. scripts/test-glibc runs this file."""

import re
import shutil
from pathlib import Path

from harness import PREFIX, Shell
from test_package import profile_the_example

OF_THE_SYSTEM = r"ld-linux.*|lib(c|m|dl|rt|anl|pthread|stdc\+\+|gcc_s)\.so\.\d"


def objects() -> list[Path]:
    files = [path for path in PREFIX.rglob("*") if path.is_file() and not path.is_symlink()]
    return [path for path in files if path.read_bytes().startswith(b"\x7fELF")]


def test_it_needs_only_an_old_system(sh: Shell) -> None:
    assert len(objects()) > 20
    for path in objects():
        headers = sh.run("objdump", "-p", path).stdout
        needs = re.findall(r"GLIBC_2\.(\d+)", headers.partition("Version References")[2])
        assert max(map(int, needs), default=0) <= 28, path
        for folders in re.findall(r"R(?:UN)?PATH +(.*)", headers):
            assert all(folder.startswith("$ORIGIN") for folder in folders.split(":")), path
        for name in re.findall(r"NEEDED +(.*)", headers):
            assert re.fullmatch(OF_THE_SYSTEM, name) or list(PREFIX.rglob(name)), path


def test_its_own_libraries_are_the_ones_in_use(sh: Shell) -> None:
    maps = sh.run("ssrun", "-usertime", "cat", "/proc/self/maps").stdout
    folders = set(re.findall(r"(/\S*)/libunwind", maps))
    assert folders == {f"{PREFIX}/lib/ssrt/bundled"}
    for program, library in [("bin/prof", "libdw"), ("lib/ssrt/ssrt-counters", "libpapi")]:
        listing = sh.run(PREFIX / program, env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
        assert re.search(rf"{library}\S* => {re.escape(str(PREFIX))}/", listing)


def test_an_mpi_program_from_another_folder(sh: Shell) -> None:
    shutil.copytree(PREFIX, sh.folder / "elsewhere", symlinks=True)
    profile_the_example(sh, sh.folder / "elsewhere")
