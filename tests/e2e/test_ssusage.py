"""ssusage reports what the command used, and otherwise stays out of its way."""

import os
import pty
import re
import signal
import sys

import pytest
from harness import PREFIX, Mpi, Shell

FIELDS = "real user sys majf minf sw rb wb vcx icx mxrss".split()
LINE = ", ".join(rf"(\d+(?:\.\d\d)?) {name}" for name in FIELDS) + "\n"
KNOWS_ITS_USAGE = """
import os, resource, time
memory = b"x" * (64 << 20)
while time.process_time() < 0.3: pass
for _ in range(20): time.sleep(0.01)
used = resource.getrusage(resource.RUSAGE_SELF)
print(used.ru_utime, used.ru_stime, used.ru_minflt, used.ru_nvcsw, used.ru_maxrss, flush=True)
os._exit(0)
"""


def figures(text: str) -> dict[str, float]:
    match = re.fullmatch(LINE, text)
    assert match, text
    return dict(zip(FIELDS, map(float, match.groups())))


def test_the_figures_are_those_of_the_command(sh: Shell) -> None:
    result = sh.run("ssusage", sys.executable, "-c", KNOWS_ITS_USAGE)
    user, system, faults, waits, peak = map(float, result.stdout.split())
    used = figures(result.stderr)
    assert user - 0.01 <= used["user"] <= user + 0.1
    assert system - 0.01 <= used["sys"] <= system + 0.1
    assert faults <= used["minf"] <= faults + 100
    assert waits <= used["vcx"] <= waits + 10
    assert used["mxrss"] == pytest.approx(peak, rel=0.02) and used["real"] >= 0.5


@pytest.mark.parametrize(
    "script, status",
    [("exit 7", 7), ("exit 127", 127), ("kill -SEGV $$", -11), ("kill -KILL $$", -9)],
)
def test_the_ending_passes_through(sh: Shell, script: str, status: int) -> None:
    result = sh.run("ssusage", "sh", "-c", f'echo "$0"; {script}', "-help", status=status)
    assert result.stdout == "-help\n" and figures(result.stderr)


def test_its_own_errors(sh: Shell) -> None:
    (sh.folder / "plain").write_text("")
    (sh.folder / "orphan").write_text("#!/no/such/shell\n")
    (sh.folder / "orphan").chmod(0o755)
    for words, status, message in [
        ("", 125, "name a command"),
        ("-x true", 125, "-x"),
        ("./plain", 126, "Permission denied"),
        ("no-such-command", 127, "not found"),
        ("./orphan", 127, "its interpreter /no/such/shell"),
    ]:
        (line,) = sh.run("ssusage", *words.split(), status=status).stderr.splitlines()
        assert line.startswith("ssusage: ") and message in line


def test_the_command_inherits_what_it_would_have(sh: Shell) -> None:
    before = ["env", "--ignore-signal=CHLD,HUP", "--block-signal=USR1"]
    for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
        assert sh.run(*before, "ssusage", *command).stdout == sh.run(*before, *command).stdout


def test_a_signal_goes_on_to_the_command(sh: Shell) -> None:
    process = sh.start("ssusage", "sh", "-c", "echo ready; exec sleep 100")
    assert process.stdout and process.stdout.readline() == "ready\n"
    process.terminate()
    assert figures(process.communicate(timeout=60)[1]) and process.returncode == -signal.SIGTERM


def test_ctrl_c_arrives_once() -> None:
    script = """import signal as s
s.pthread_sigmask(s.SIG_BLOCK, [2]); print("ready", flush=True); s.sigwait([2])
exit(9 if s.sigtimedwait([2], 0.3) else 3)"""
    pid, terminal = pty.fork()
    if not pid:
        os.execv(PREFIX / "bin/ssusage", ["ssusage", sys.executable, "-c", script])
    with open(terminal, "r+b", buffering=0) as stream:
        assert stream.readline() == b"ready\r\n"
        stream.write(b"\x03")
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 3


def test_under_a_launcher_each_line_names_its_rank(sh: Shell, mpi: Mpi) -> None:
    lines = sh.run(*mpi.run(2), "ssusage", "true").stderr.splitlines()
    parts = [line.split(", rank ") for line in lines]
    assert sorted(rank for _, rank in parts) == ["0", "1"]
    assert all(figures(usual + "\n")["mxrss"] for usual, _ in parts)
