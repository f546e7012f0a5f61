"""Programs with a runtime or a tool of their own, such as Go's or a sanitizer, run undisturbed."""

import signal

import pytest
from harness import PREFIX, PROGRAMS, Builder, Shell, line_of, need, possible

SANITIZED = "foreign/sanitized.c"
GO = PROGRAMS / "foreign/signals.go"
EVERYTHING = "-usertime -interval 1ms -heap -io".split()

# All that the runtime may take from the loader, apart from its own symbols: data, and what the
# compiler's own code uses. A function of the C library belongs in libssrt/base/libc.c instead.
IMPORTS = {
    *("_r_debug", "environ", "_environ", "__environ"),
    *("program_invocation_name", "__progname_full"),
    *("__errno_location", "__stack_chk_fail", "__cxa_finalize", "__gmon_start__"),
    *("_ITM_registerTMCloneTable", "_ITM_deregisterTMCloneTable"),
    "__getauxval",  # on aarch64, a constructor of libgcc's picks the atomic instructions
}


def test_runtime_imports_nothing_that_a_tool_intercepts(sh: Shell) -> None:
    modules = sorted(PREFIX.glob("lib/ssrt/ssrt_*.so"))
    assert len(modules) >= 6
    for library in [PREFIX / "lib/libss.so", PREFIX / "lib/libssrt.so", *modules]:
        listing = sh.run(need("nm"), "-D", "-u", "-P", library).stdout
        names = {line.split()[0].split("@")[0] for line in listing.splitlines()}
        foreign = {name for name in names if not name.startswith("ssrt_")}
        assert foreign and foreign <= IMPORTS, f"{library.name} imports {foreign - IMPORTS}"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "sanitizer, finding", [("thread", "data race"), ("address", "heap-use-after-free")]
)
def test_sanitizers(sh: Shell, build: Builder, compiler: str, sanitizer: str, finding: str) -> None:
    program = build(SANITIZED, ["-O1", f"-fsanitize={sanitizer}"], need(compiler))
    result = sh.run("ssrun", *EVERYTHING, program)
    assert result.stdout == "ok\n" and "Sanitizer" not in result.stderr
    report = sh.report(*sh.files("sanitized.*.m*"))
    assert report["samples"]["count"] > 0
    assert report["io"]["bytes_written"] == len("seven b" "ok\n")
    if compiler == "gcc":
        site = report["heap"]["sites"][0]
        assert (site["line"], site["allocations"]) == (line_of(SANITIZED, "/* allocated"), 40000)
    else:  # clang links the sanitizer's allocator into the program
        assert "a malloc of its own" in result.stderr
    quickly = {"TSAN_OPTIONS": "symbolize=0", "ASAN_OPTIONS": "symbolize=0"}
    result = sh.run("ssrun", *EVERYTHING, program, "faulty", env=quickly, status=None)
    assert finding in result.stderr and result.returncode > 0


def test_go(sh: Shell) -> None:
    home = {"HOME": str(sh.folder), "CGO_ENABLED": "1"}
    sh.run("ssrun", need("go"), "build", "-o", "program", GO, env=home)
    for words in (EVERYTHING, possible("-totaltime -fpe").split()):
        result = sh.run("ssrun", *words, "./program")
        assert (result.stdout, result.stderr) == ("true true user defined signal 1\n", "")
    report = sh.report(*sh.files("program.*usertime*"))
    assert report["samples"]["functions"][0]["function"] == "main.spin"
    assert any("runs Go code" in warning for warning in report["warnings"])
    sh.run("ssrun", "./program", "dies", status=-signal.SIGTERM)


def test_program_without_the_c_library(sh: Shell, build: Builder) -> None:
    program = build("foreign/bare.c", "-nostdlib -fno-stack-protector -fPIE -pie -e run".split())
    errors = sh.run("ssrun", "-interval", "1ms", program, status=7).stderr
    assert "does not use the C library" in errors
