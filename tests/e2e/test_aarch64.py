"""What only aarch64 has: signed return addresses, SVE, its counter, addresses and page sizes."""

import re
from typing import Any

import pytest
from harness import AARCH64, EMULATED, PREFIX, Builder, Shell

pytestmark = pytest.mark.skipif(not AARCH64, reason="it needs aarch64; see scripts/test-aarch64")
emulated = pytest.mark.skipif(not EMULATED, reason="it needs a processor that can be configured")

SAMPLE = ("ssrun", "-usertime", "-interval", "4ms")


def assert_whole_below(report: Any, *names: str) -> None:
    samples = report["samples"]
    seconds = {row["function"]: row["inclusive"] for row in samples["functions"]}
    assert samples["count"] >= 10 and samples["incomplete"] == 0
    for name in names:
        assert seconds[name] > 0.7 * samples["total"], name


def test_fpe_is_refused(sh: Shell) -> None:
    message = sh.run("ssrun", "-fpe", "true", status=125).stderr
    assert "cannot run the experiment fpe: it needs x86-64" in message
    assert re.search(r"^fpe +unavailable.*\n +it needs x86", sh.run("ssrun", "-list").stdout, re.M)


@pytest.mark.parametrize("protection", ["none", "standard", "pac-ret+leaf+b-key"])
def test_signed_return_addresses(sh: Shell, build: Builder, protection: str) -> None:
    sh.run(*SAMPLE, build("stacks/chains.c", [f"-mbranch-protection={protection}"]), "signalled")
    assert_whole_below(sh.report(), "main", "outer", "signalled", "handler", "inner")


@emulated
def test_a_protected_plt_on_an_older_processor(sh: Shell, build: Builder) -> None:
    flags = "-fno-pie -no-pie -Wl,-z,norelro,-z,force-bti,-z,pac-plt".split()
    sh.run(*SAMPLE, build("prof/stubs.c", flags), env={"QEMU_CPU": "cortex-a72"})
    report = sh.report()
    assert_whole_below(report, "main")
    assert "mbsinit@plt" in [row["function"] for row in report["samples"]["functions"]]


@emulated
def test_pages_of_64_kib(sh: Shell, build: Builder) -> None:
    large = {"QEMU_PAGESIZE": "65536"}
    assert re.search(
        r"AT_PAGESZ: +65536", sh.run("true", env={**large, "LD_SHOW_AUXV": "1"}).stdout
    )
    plugin = build("stacks/plugin.c", ["-shared", "-fPIC", "-DNAME=first"])
    sh.run(*SAMPLE, "-heap", "-io", build("stacks/plugins.c"), 2, 200000, plugin, env=large)
    sh.run("ssdump", "-check", *sh.files())
    report = sh.report()
    assert_whole_below(report, "main", "first", "work")
    assert report["heap"]["allocations"] > 0


@emulated
@pytest.mark.parametrize("length", [16, 64, 256])
def test_kernel_frames_with_vectors(sh: Shell, build: Builder, length: int) -> None:
    """The handler is moved off the runtime's stack. The longest vectors overflow a ucontext_t."""
    program = build("aarch64/vectors.c", ["-march=armv8-a+sve", "-fomit-frame-pointer"])
    assert "DW_OP_bregx: 46" in sh.run("readelf", "--debug-dump=frames", program).stdout
    sh.run(*SAMPLE, program, length)
    assert_whole_below(sh.report(), "main", "holds_vectors", "store", "handler")


def test_kernel_addresses_have_48_bits(sh: Shell, build: Builder) -> None:
    sh.run(*SAMPLE, build("names/generated.c"))
    frames = re.findall(r"object=0 address=(\w+)", sh.run("ssdump", *sh.files()).stdout)
    assert frames and all(int(address, 0) >> 47 == 1 for address in frames)


def test_kernel_counter_keeps_time(sh: Shell) -> None:
    sh.run("ssrun", "-totaltime", "sleep", "0.5")
    dump = sh.run("ssdump", *sh.files()).stdout
    ticks, ns = re.findall(r"caliper .* ticks=(\d+) monotonic_ns=(\d+)", dump)[-1]
    assert 2.1 < int(ticks) / int(ns) < 4.3
    assert sh.report()["processes"][0]["seconds"] == pytest.approx(int(ns) / 1e9, rel=0.01)
    assert " 0: Clock frequency" in sh.run("prof").stdout or not EMULATED


@emulated
@pytest.mark.parametrize("name", ["loadmap", "walk"])
def test_kernel_unit_tests(sh: Shell, name: str) -> None:
    """User emulation never gives an address out twice, which the load map's tests need."""
    sh.run(PREFIX / f"tests/unit/stack/stack_test_{name}")
