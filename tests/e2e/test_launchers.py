"""One job is one run, whoever launches it."""

import json
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

import slurm
from harness import LINK_SS, MPICH, OPENMPI, Builder, Mpi, Shell, need
from pytest import TempPathFactory

JOINED = "different run ids were joined"
# Stands for a launcher that gives its ranks no common id.
OWN_ID = ("sh", "-c", '_SPEEDSHOP_RUN_ID=$$ exec "$@"', "sh")


def uneven(build: Builder, mpi: Mpi) -> Path:
    return build("prof/uneven.c", LINK_SS, mpi.tool("mpicc"))


def ranks_of_one_run(report: Any) -> list[int]:
    assert len({row["run"] for row in report["processes"]}) == 1
    return [row["rank"] for row in report["processes"]]


def test_files_of_one_job_are_joined(sh: Shell, build: Builder) -> None:
    for _ in range(2):
        sh.run(*OPENMPI.run(2), *OWN_ID, "ssrun", "-o", "o", "-mpi_trace", uneven(build, OPENMPI))
    report = sh.report("-waits", "o")
    assert ranks_of_one_run(report) == [0, 1]
    assert report["messages"]["matched"] == 3
    assert "come from 2 runs" in report["warnings"][0]
    assert sum(JOINED in warning for warning in report["warnings"]) == 1
    assert JOINED in " ".join(sh.run("prof", "o").stdout.split())
    both = sh.report("-sum", "o")
    assert len(both["processes"]) == 4 and "missing" not in str(both["warnings"])

    assert "come from 2 runs" in sh.run("ssaggregate", "-e", "o", "-o", "all").stderr
    assert ranks_of_one_run(sh.report("all")) == [0, 1]
    sh.run("ssrun", "-o", "alone", "-mpi_trace", uneven(build, OPENMPI), status=None)
    for operands in (["o"], [str(path) for path in sh.folder.glob("o/*")]):
        study = json.loads(sh.run("sscompare", "-json", "-scaling", "alone", *operands).stdout)
        assert [(run["ranks"], run["repeats"]) for run in study["scaling"]["runs"]] == [
            (1, 1),
            (2, 2),
        ]


def test_a_sum_joins_different_programs(sh: Shell, build: Builder) -> None:
    other = build("prof/uneven.c", LINK_SS, OPENMPI.tool("mpicc"), "other")
    measured = (*OWN_ID, "ssrun", "-mpi_trace")
    sh.run(*OPENMPI.run(1), *measured, uneven(build, OPENMPI), ":", "-np", 1, *measured, other)
    assert len(sh.report()["processes"]) == 1
    report = sh.report("-sum", "-waits")
    assert ranks_of_one_run(report) == [0, 1] and "missing" not in str(report["warnings"])
    assert report["messages"]["matched"] == 3


def test_parallel_finds_a_library_of_any_name(sh: Shell, build: Builder) -> None:
    """A copy under Cray's kind of name stands for the site's library."""
    program = uneven(build, MPICH)
    sh.run(*MPICH.run(2), "ssrun", "-o", "o", "-mpi", program)
    (path,) = re.findall(r"libmpi(?:ch)?\.so\S* => (\S+)", sh.run("ldd", program).stdout)
    (sh.folder / "site").mkdir()
    library = shutil.copy(path, sh.folder / "site/libmpi_gnu_123.so.12")
    shutil.copy(
        build("mpi/foreign.c", ["-shared", "-fPIC", "-DLIBRARY"]), sh.folder / "site/libmpi.so"
    )
    words = ("env", "LD_DEBUG=libs", "prof", "-parallel", "-json", "o")
    result = sh.run(*MPICH.run(2), *words, env={"CRAY_LD_LIBRARY_PATH": str(sh.folder / "site")})
    assert json.loads(result.stdout) == sh.report("o")
    assert f"calling init: {library}" in result.stderr and "site/libmpi.so" not in result.stderr


def test_interactive_slurm_shell(
    sh: Shell, build: Builder, tmp_path_factory: TempPathFactory
) -> None:
    env = slurm.start(sh, tmp_path_factory.mktemp("slurm"))
    step = "srun --overlap --ntasks=2 --mpi=pmix"
    program = shlex.quote(str(uneven(build, OPENMPI)))
    (sh.folder / "typed").write_text(
        f"""set -e
        [ "$SLURM_PROCID" = 0 ] || exit 0
        ssrun -o shell true
        ssrun -o shell true
        {step} ssrun -o job -mpi {program}
        {step} ssrun -o some -ranks 1 true
        {step} prof -parallel -json job >parallel.json
        """
    )
    shell = "srun --ntasks=2 --mpi=pmi2 --pty bash typed"
    sh.run(need("script"), "-qec", shell, "/dev/null", env=env)
    typed = sh.report("-sum", "shell")["processes"]
    assert [row["rank"] for row in typed] == [None, None] and typed[0]["run"] != typed[1]["run"]
    report = sh.report("job")
    assert ranks_of_one_run(report) == [0, 1] and JOINED not in str(report["warnings"])
    assert ranks_of_one_run(sh.report("some")) == [1]
    assert json.loads((sh.folder / "parallel.json").read_text()) == report
