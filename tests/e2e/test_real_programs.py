"""Real programs give the same output and status under ssrun, and are measured."""

import sys

import pytest
from harness import PROGRAMS, Shell, need

PYTHON = """
import hashlib, multiprocessing, signal, subprocess, sys, threading

def digest(n):
    return hashlib.sha256(str(sum(i * i for i in range(n))).encode()).hexdigest()

results = {}
threads = [threading.Thread(target=lambda n=n: results.update({n: digest(n)}))
           for n in (400000, 500000, 600000)]
[thread.start() for thread in threads]
print(subprocess.run("echo child; exit 3", shell=True, capture_output=True))
print(subprocess.run(["sh", "-c", "kill -TERM $$"]).returncode)
[thread.join() for thread in threads]
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(sorted(results.items()), pool.map(digest, range(100000, 100004)))
print([str(signal.getsignal(number)) for number in signal.valid_signals()])
sys.exit(7)
"""

NODE = """
const { Worker } = require("worker_threads");
const sum = "let s = 0; for (let i = 0; i < 3e7; i++) s = (s + i * i) % 1000003;";
new Worker(sum + "require('worker_threads').parentPort.postMessage(s)", { eval: true })
  .on("message", (s) => {
    console.log(s, eval(sum + "s"), require("child_process").execSync("echo child").toString());
    try { (function f() { f(); })(); } catch (error) { console.log(error.message); }
    process.exitCode = 5;
  });
"""

BASH = """
set -o pipefail
trap 'echo trapped' USR1; kill -USR1 $$; trap -p
seq 300000 | sort -r | gzip | gunzip | awk '{ s += $1 } END { print s }' | tee >(md5sum >/dev/null)
yes | head -n 1; echo "${PIPESTATUS[@]}"
ls /proc/self/fd; no-such-command 2>&1
exit 4
"""

MAKEFILE = f"""
MAKEFLAGS += --no-builtin-rules
all: a.o b.o c.o d.o
\t@cat $^ | md5sum; rm $^; false
%.o:
\t@gcc -O2 -D_GNU_SOURCE -I{PROGRAMS.parents[1]} -c {PROGRAMS}/runtime/split.c -o $@
"""

COMMANDS = {
    "python": [sys.executable, "-c", PYTHON],
    "node": ["node", "-e", NODE],
    "bash": ["bash", "-c", BASH],
    "make": ["make", "-j4"],
}


@pytest.mark.parametrize("name", COMMANDS)
def test_same_output_and_status(sh: Shell, name: str) -> None:
    command = [need(COMMANDS[name][0]), *COMMANDS[name][1:]]
    (sh.folder / "Makefile").write_text(MAKEFILE)
    plain = sh.run(*command, status=None)
    assert plain.stdout and plain.returncode > 0
    measured = sh.run("ssrun", "-usertime", "-interval", "1ms", *command, status=plain.returncode)
    assert (measured.stdout, measured.stderr) == (plain.stdout, plain.stderr)
    report = sh.report()
    assert report["samples"]["count"] > 0
    assert len(report["processes"]) > 1
