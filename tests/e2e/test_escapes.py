"""Programs that run unmeasured are named, and a program's helpers are kept apart from it."""

from pathlib import Path

import pytest
from harness import PYTHON, Builder, Shell

SOURCE = "commands/busy.c"
SPAWN = "import os; os.waitpid(os.posix_spawnp({0!r}, [{0!r}], {1}), 0)"


@pytest.fixture
def folder(sh: Shell, build: Builder) -> Path:
    (sh.folder / "app").symlink_to(build(SOURCE, name="app"))
    (sh.folder / "static").symlink_to(build(SOURCE, ["-static"]))
    return sh.folder


def python(code: str) -> list[str]:
    return [PYTHON, "-S", "-c", code]


def escapes(sh: Shell) -> list[str]:
    return [warning for warning in sh.report()["warnings"] if "was not measured" in warning]


@pytest.mark.parametrize(
    "command, program, cure",
    [
        (["env", "LD_PRELOAD=libm.so.6", "./app"], "./app", "LD_PRELOAD=x ssrun"),
        (["env", "-i", "./app"], "./app", "env -i ssrun"),
        (["env", "PATH=/absent:.", "static"], "static", "without -static"),
        (["bash", "-c", "LD_PRELOAD= ./app; :"], "./app", "$LD_PRELOAD:x"),
        (["sh", "-c", "./static; :"], "./static", "without -static"),
        (python("import os; os.system(':'); os.system('./app')"), "./app", "TRACE_SYSTEM=1"),
        (python("import subprocess; subprocess.run('./app', env={})"), "./app", "new environment"),
        (python(SPAWN.format("./static", "os.environ")), "./static", "statically linked"),
    ],
)
def test_escape(sh: Shell, folder: Path, command: list[str], program: str, cure: str) -> None:
    sh.run("ssrun", *command)
    (warning,) = escapes(sh)
    assert warning.startswith(f'"{program}" was not measured') and cure in warning
    assert "longer run" not in sh.run("prof").stdout.lower() + str(sh.report()).lower()


def test_a_failed_exec_is_no_escape(sh: Shell, folder: Path) -> None:
    code = "import os\ntry: os.execv('./static', ['x' * 1000000])\nexcept OSError: print('failed')"
    assert sh.run("ssrun", *python(code)).stdout == "failed\n"
    assert not escapes(sh)


@pytest.mark.parametrize("command", [["env", "-i", "./app"], ["sh", "-c", "./static; :"]])
def test_escape_from_mpi(sh: Shell, folder: Path, command: list[str]) -> None:
    sh.run("ssrun", "-mpi", *command)
    assert len(escapes(sh)) == 1


@pytest.mark.parametrize(
    "command, env",
    [
        (["env", "./app"], {"LD_PRELOAD": "libm.so.6"}),
        (["sh", "-c", "LD_PRELOAD=$LD_PRELOAD:libm.so.6 ./app; env -i ./absent; :"], {}),
        (python("import os; os.system('./app')"), {"_SPEEDSHOP_TRACE_SYSTEM": "1"}),
        (python(SPAWN.format("./app", "os.environ") + "; os.system(':')"), {}),
    ],
)
def test_cures(sh: Shell, folder: Path, command: list[str], env: dict[str, str]) -> None:
    sh.run("ssrun", *command, env=env)
    assert not escapes(sh)
    assert "app" in {process["program"] for process in sh.report()["processes"]}


@pytest.mark.parametrize(
    "command, helpers",
    [
        (["sh", "-c", "./app | tee log"], ["sh", "tee"]),
        (["bash", "-c", "timeout 60 ./app sleep | cat"], ["bash", "timeout", "cat"]),
    ],
)
def test_helpers(sh: Shell, folder: Path, command: list[str], helpers: list[str]) -> None:
    sh.run("ssrun", "-totaltime", "-interval", "2ms", *command)
    report, alone = sh.report(), sh.report(*sh.files("app.*"))
    assert report["samples"]["functions"][0] == alone["samples"]["functions"][0]
    assert "app: Target program" in sh.run("prof").stdout
    (warning,) = [each for each in report["warnings"] if "helpers" in each]
    assert all(helper in warning.split("(")[1].split(")")[0].split(", ") for helper in helpers)
    assert sh.report(warning.split()[-1])["samples"]["count"] > 0
