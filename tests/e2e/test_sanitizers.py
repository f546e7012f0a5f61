"""Builds that need a sanitizer of their own: the guided fuzzer, and prof under ThreadSanitizer."""

import re

from harness import OPENMPI, ROOT, Builder, Shell, need
from traces import forge_halo


def test_a_short_guided_fuzzing_finds_nothing(sh: Shell) -> None:
    need("clang")
    log = sh.run(ROOT / "scripts/fuzz", "build", "-seed=1", "-runs=10000", timeout=600).stderr
    assert "Done 10000 runs" in log
    # The mutations must reach code that the released files alone do not.
    coverage = [int(edges) for edges in re.findall(r" cov: (\d+)", log)]
    assert coverage[-1] > coverage[0] > 500


def test_the_workers_of_prof_do_not_race(sh: Shell, build: Builder) -> None:
    flags = "-DCMAKE_C_FLAGS=-O1 -g -fsanitize=thread"
    sh.run(need("cmake"), "-S", ROOT, "-B", "tsan", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None", flags)
    sh.run("cmake", "--build", "tsan", "--target", "prof", timeout=600)
    prof = sh.folder / "tsan/bin/prof"

    def check(folder: str, *words: str) -> None:
        """ThreadSanitizer changes the exit status if it sees a race."""
        run = Shell(sh.folder / folder).run
        assert run(prof, *words).stdout == run("prof", *words).stdout

    (sh.folder / "forged").mkdir()
    forge_halo(Shell(sh.folder / "forged"), build, 100, 300, 10)
    for words in ("", "-waits", "-waits -calipers solve:refine", "-stuck"):
        check("forged", *words.split())
    for option in ("-html", "-perfetto", "-otf2"):
        Shell(sh.folder / "forged").run(prof, option, f"../out{option}")

    # A real job has libraries whose symbols the workers read.
    (sh.folder / "real").mkdir()
    program = build("mpi/peers.c", compiler=OPENMPI.tool("mpicc"))
    options = ["-mpi_trace", "-usertime", "-interval", "1ms", "-heap", "-io"]
    Shell(sh.folder / "real").run(*OPENMPI.run(4), "ssrun", *options, program)
    for words in ("", "-waits", "-lines"):
        check("real", *words.split())
