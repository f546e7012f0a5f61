"""Each counter experiment finds the right event on each family of processors.

libpfm is told which processor to assume, and a stand-in for the kernel accepts any event.
"""

import platform
import re

import pytest
from harness import PREFIX, Builder, Shell, missing

NAMES = ["gi", "cy", "ic", "dc", "isc", "dsc", "tlb", "gfp", "fsc"]
HARDWARE, CACHE, RAW = 0, 3, 4  # the kernel's types of event

# The codes that the experiments in NAMES must count, in hexadecimal, or "-" for a refusal. On
# x86-64 a code is the unit mask and then the event's number. The kernel's generic events have their
# type in front.
GENERIC = "0:1 0:0 3:10001 3:10000 - 3:2 3:10003 - -"
XEON = "c0 3c e424 151 2424 2124+2224 {} {} -"
ZEN = "c0 76 1060 {} 164 864 f045 7cb -"
ARM = "8 11 1 3 - 17 {} {} {}"
FAMILIES = {
    "x86_64": {
        "hsw_ep": XEON.format("e08+e49", "7c6"),
        "bdw_ep": XEON.format("e08+e49", "3fc7"),
        "skx": XEON.format("e08+e49", "ffc7"),
        "clx": XEON.format("e08+e49", "ffc7"),
        "icx": XEON.format("e08+e49", "3c7+fcc7"),
        "spr": XEON.format("e12+e13", "3c7+fcc7"),
        "gnr": XEON.format("e12+e13", "3c7+fcc7"),
        "amd64_fam17h_zen1": ZEN.format("e060"),
        "amd64_fam17h_zen2": ZEN.format("e060"),
        "amd64_fam19h_zen3": ZEN.format("e860"),
        "amd64_fam19h_zen4": ZEN.format("e[08]60"),  # only a newer PAPI has the preset
        "amd64_fam1ah_zen5": ZEN.format("e060"),
    },
    "aarch64": {
        "arm_n1": ARM.format("34", "75+74", "6e"),
        "arm_n2": ARM.format("34", "8014+8018+801c", "6e"),
        "arm_v1": ARM.format("34", "75+74", "6e"),
        "arm_v2": ARM.format("34", "8014+8018+801c", "6e"),
        "arm_a64fx": ARM.format("2d", "8010", "-"),
    },
}[platform.machine()]

# Without presets for a processor that libpfm knows, these are left to the kernel.
SAME_AS_GENERIC = {"gi": "0:1", "cy": "0:0"} | (
    {"ic": "3:10001"} if platform.machine() == "aarch64" else {}
)

# libpfm 4.13 does not know these, and they then get the generic events.
RECENT = {"gnr": "L1D:REPLACEMENT", "amd64_fam1ah_zen5": "RETIRED_INSTRUCTIONS"}

x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it names events of x86-64")


@pytest.fixture
def kernel(build: Builder) -> dict[str, str]:
    if not (PREFIX / "lib/ssrt/ssrt-counters").exists():
        missing("PAPI")
    library = build("samplers/any_counter.c", ["-shared", "-fPIC", "-ldl"], name="any_counter.so")
    return {"LD_PRELOAD": str(library)}


def codes(sh: Shell, experiment: str, env: dict[str, str]) -> str:
    """What ssrun tells the runtime to count, written as in FAMILIES."""
    command = ["ssrun", f"-{experiment}", "printenv", "_SPEEDSHOP_HWC_ENCODING"]
    result = sh.run(*command, env=env, status=None)
    if result.returncode:
        assert result.returncode == 125 and "ssrun: cannot sample" in result.stderr
        return "-"
    events = [map(int, event) for event in re.findall(r"(\d+),(\d+),0,0,", result.stdout)]
    return "+".join(
        f"{code & 0xFFFF:x}" if kind == RAW else f"{kind}:{code:x}" for kind, code in events
    )


def naming(event: str) -> dict[str, str]:
    return {"_SPEEDSHOP_HWC_COUNTER_NUMBER": event}


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_gets_its_own_events(sh: Shell, kernel: dict[str, str], family: str) -> None:
    env = kernel | {"LIBPFM_FORCE_PMU": family}
    known = family not in RECENT or codes(sh, "prof_hwc", env | naming(RECENT[family])) != "-"
    for name, expected in zip(NAMES, (FAMILIES[family] if known else GENERIC).split(), strict=True):
        found = codes(sh, f"{name}_hwc", env)
        matches = re.fullmatch(expected.replace("+", r"\+"), found)
        assert matches or found == SAME_AS_GENERIC.get(name), f"{name}: {found}, not {expected}"


def test_an_unknown_processor_gets_the_generic_events(sh: Shell, kernel: dict[str, str]) -> None:
    env = kernel | {"LIBPFM_FORCE_PMU": "unknown"}
    assert [codes(sh, f"{name}_hwctime", env) for name in NAMES] == GENERIC.split()
    assert codes(sh, "prof_hwc", env) == "0:0"
    assert codes(sh, "prof_hwc", env | naming("PAPI_TOT_CYC")) == "-", "the user's event stays"
    assert codes(sh, "dsc_hwc", env | {"REFUSED_TYPE": str(CACHE)}) == "0:3"
    refusal = sh.run("ssrun", "-gfp_hwc", "true", env=env, status=125).stderr
    assert "neither PAPI nor the kernel has an event for that on this processor" in refusal
    refusal = sh.run(
        "ssrun", "-gi_hwc", "true", env=env | {"REFUSED_TYPE": str(HARDWARE)}, status=125
    ).stderr
    assert "this machine has no hardware counters" in refusal


@x86_64
def test_events_that_the_kernel_refuses_are_passed_over(sh: Shell, kernel: dict[str, str]) -> None:
    env = kernel | {"LIBPFM_FORCE_PMU": "skx", "REFUSED_TYPE": str(RAW)}
    assert [codes(sh, f"f{name}_hwc", env) for name in NAMES] == GENERIC.split()


@pytest.mark.usefixtures("perf_events")
@pytest.mark.parametrize(
    "event",
    "INSTRUCTIONS CYCLES CACHE-MISSES L1-ICACHE-LOAD-MISSES L1-DCACHE-LOAD-MISSES LLC-LOADS "
    "DTLB-LOAD-MISSES TASK-CLOCK PAGE-FAULTS".split(),
)
def test_generic_events_have_the_codes_of_libpfm(
    sh: Shell, kernel: dict[str, str], event: str
) -> None:
    """With a modifier, the name goes to PAPI."""
    ours = codes(sh, "prof_hwc", kernel | naming(f"perf::{event}"))
    theirs = codes(sh, "prof_hwc", kernel | naming(f"perf::{event}:u=1"))
    if theirs == "-":
        pytest.skip("PAPI does not know this processor")
    assert ours == theirs


@x86_64
def test_a_formula_works_if_it_only_adds(sh: Shell, kernel: dict[str, str]) -> None:
    env = kernel | {"LIBPFM_FORCE_PMU": "skx"}
    assert codes(sh, "prof_hwc", env | naming("PAPI_VEC_DP")) == "1c7+4c7+10c7+40c7"
    for preset in ["PAPI_DP_OPS", "PAPI_BR_PRC"]:
        result = sh.run("ssrun", "-prof_hwc", "true", env=env | naming(preset), status=125)
        assert "PAPI computes it from several events, so it cannot overflow" in result.stderr


def count_faults_as(sh: Shell, build: Builder, env: dict[str, str], *options: str) -> None:
    """The program counts its page faults in place of the event that ssrun chose."""
    faults = ["env", "_SPEEDSHOP_HWC_ENCODING=1,2,0,0,", str(build("samplers/faults.c"))]
    sh.run("ssrun", *options, *faults, env=env | {"_SPEEDSHOP_HWC_COUNTER_OVERFLOW": "23"})


@pytest.mark.usefixtures("perf_events")
def test_the_report_names_the_event(sh: Shell, build: Builder, kernel: dict[str, str]) -> None:
    env = kernel | {"LIBPFM_FORCE_PMU": "unknown"}
    event, meaning = "perf::DTLB-LOAD-MISSES", "data TLB misses, perhaps only those of loads"
    assert f" {event} counts {meaning}\n" in sh.run("ssrun", "-list", env=env).stdout
    count_faults_as(sh, build, env, "-tlb_hwctime")
    samples = sh.report()["samples"]
    assert (samples["unit"], samples["description"], samples["period"]) == (event, meaning, 23)
    text = sh.run("prof").stdout
    assert f"hwct,{event},23,2:cu: Marching orders" in text
    assert f"{event}: Counter name" in text and f"The counter counts {meaning}." in text


@x86_64
@pytest.mark.usefixtures("perf_events")
def test_different_events_are_not_added(sh: Shell, build: Builder, kernel: dict[str, str]) -> None:
    for family in ["skx", "unknown"]:
        env = kernel | {"LIBPFM_FORCE_PMU": family, "_SPEEDSHOP_RUN_ID": "both"}
        count_faults_as(sh, build, env, "-dc_hwc")
    report = sh.report(*sh.files("faults.*"))
    assert report["samples"]["total"] == pytest.approx(45000, rel=0.05)
    (warning,) = [text for text in report["warnings"] if "cannot be added" in text]
    assert "PAPI_L1_DCM" in warning and "perf::L1-DCACHE-LOAD-MISSES" in warning


@pytest.mark.usefixtures("perf_events")
def test_a_sum_of_events(sh: Shell, build: Builder) -> None:
    env = naming("perf::PAGE-FAULTS+perf::PAGE-FAULTS") | {"_SPEEDSHOP_HWC_COUNTER_OVERFLOW": "23"}
    sh.run("ssrun", "-prof_hwc", build("samplers/faults.c"), env=env)
    samples = sh.report()["samples"]
    assert samples["description"] is None
    assert samples["functions"][0]["exclusive"] == pytest.approx(60000, rel=0.02)
