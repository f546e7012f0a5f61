"""ssrun: what it passes on, what it refuses, and what it leaves alone."""

import shutil

import pytest
from harness import PREFIX, Builder, Mpi, Shell


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("", 125, "name a program"),
        ("-usertme true", 125, "did you mean -usertime?"),
        ("-exp nuna true", 125, 'there is no experiment "nuna"; choose from'),
        ("-interval 4 true", 125, "-interval 4: give a time"),
        ("no-such-program", 127, "command not found"),
        ("/etc/passwd", 126, "Permission denied"),
    ],
)
def test_errors(sh: Shell, words: str, status: int, message: str) -> None:
    (line,) = sh.run("ssrun", *words.split(), status=status).stderr.splitlines()
    assert message in line


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_static_programs_are_refused(sh: Shell, build: Builder, flag: str) -> None:
    program = build("commands/nothing.c", [flag])
    script = sh.folder / "script"
    script.write_text(f"#!{program}\n")
    script.chmod(0o755)
    for path in (program, script):
        assert "statically linked" in sh.run("ssrun", path, status=125).stderr


def test_setuid_and_foreign_programs_are_refused(sh: Shell) -> None:
    program = sh.folder / "program"
    shutil.copy("/bin/true", program)
    program.chmod(0o4755)
    assert "setuid" in sh.run("ssrun", program, status=125).stderr
    program.write_bytes(b"\x7fELF\x01" + program.read_bytes()[5:])
    assert "another architecture" in sh.run("ssrun", program, status=125).stderr


def test_name_status_and_new_folder(sh: Shell) -> None:
    result = sh.run("ssrun", "-name", "x", "--o=a/b", "bash", "-c", "echo $0; exit 7", status=7)
    assert (result.stdout, result.stderr) == ("x\n", "")
    assert sh.files("a/b/*.usertime.m*")


@pytest.mark.parametrize(
    "setup, cause",
    [("export _SPEEDSHOP_OUTPUT_DIRECTORY=gone", "No such file"), ("ulimit -f 0", "size limit")],
)
def test_the_job_outlives_an_output_problem(sh: Shell, setup: str, cause: str) -> None:
    result = sh.run("sh", "-c", f"{setup}; ssrun echo ran")
    (line,) = result.stderr.splitlines()
    assert result.stdout == "ran\n" and cause in line


def test_nesting_keeps_one_runtime_and_the_users_preload(sh: Shell) -> None:
    out = sh.run("ssrun", "ssrun", "printenv", "LD_PRELOAD", env={"LD_PRELOAD": "libm.so.6"}).stdout
    assert out == f"{PREFIX}/lib/libss.so.0:{PREFIX}/lib/libssrt.so.0:libm.so.6\n"


def test_awkward_prefix(sh: Shell) -> None:
    prefix = sh.folder / "a b:c"
    for part in ("bin", "lib"):
        shutil.copytree(PREFIX / part, prefix / part, symlinks=True)
    words = ("cat", "/proc/self/maps")
    result = sh.run(prefix / "bin/ssrun", *words, env={"TMPDIR": str(sh.folder)})
    assert f"{prefix}/lib/libssrt.so" in result.stdout and not result.stderr


def test_sanitized_program_starts(sh: Shell, build: Builder) -> None:
    assert not sh.run("ssrun", build("commands/nothing.c", ["-fsanitize=address"])).stderr


def test_a_launch_has_one_id_and_one_warning(sh: Shell, mpi: Mpi) -> None:
    words = (*mpi.run(2), "sh", "-c", "ssrun printenv _SPEEDSHOP_RUN_ID; true")
    runs = [sh.run(*words, env={"_SPEEDSHOP_TYPO": "1"}) for _ in range(2)]
    first, second = (run.stdout.split() for run in runs)
    assert first[0] == first[1] != second[0] == second[1]
    assert runs[0].stderr.count("_SPEEDSHOP_TYPO") == 1
