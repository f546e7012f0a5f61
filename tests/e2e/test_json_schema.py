"""docs/reference/json.md lists exactly the keys that prof and sscompare print, with their types."""

import json
import re
from dataclasses import dataclass
from typing import Any

from harness import LINK_SS, MPICH, OPENMPI, ROOT, Builder, Shell, Word
from test_callers import stripped
from test_stuck import CYCLE, NAPPING, Job
from test_stuck_omp import hang

PAGE = ROOT / "docs/reference/json.md"
TOP = "."
ANY_METRIC = "NAME"
SCALARS: dict[str, tuple[type, ...]] = {
    "integer": (int,),
    "number": (int, float),
    "string": (str,),
    "boolean": (bool,),
    "null": (type(None),),
    "number/null": (int, float, type(None)),
}
EVERY_LIST = "-phases -series -usage -threads -heavy -butterfly -dsolist".split()


@dataclass(frozen=True)
class Key:
    types: tuple[str, ...]
    optional: bool


def read_tables(command: str) -> dict[str, list[tuple[str, str]]]:
    """The key and type of each row, by the path or *group* in the heading above the table."""
    tables = {}
    for section in PAGE.read_text().split("\n## "):
        for part in section.split("\n### ")[1:] if section.startswith((command, "Shared")) else ():
            heading = part.partition("\n")[0]
            rows = re.findall(r"^\| (`\w+`|\*.+?\*) \|(.*?)\| .+ \|$", part, re.M)
            assert len(rows) == part.count("\n|") - 2, f"a malformed row under {heading}"
            for name in re.findall(r"`(.+?)`", heading) or [heading]:
                assert name not in tables
                tables[name] = [(key.strip("`"), kind.strip()) for key, kind in rows]
    return tables


class Schema:
    """What the page says about one command, and which of those keys it has been seen to print."""

    def __init__(self, command: str) -> None:
        self.tables = read_tables(command)
        self.seen: set[tuple[str, str]] = set()

    def keys(self, table: str) -> dict[str, Key]:
        """The keys of a table and of the groups that it includes."""
        keys = {}
        for name, kind in self.tables[table]:
            optional = kind.endswith("optional")
            if name.startswith("*"):
                for inner, key in self.keys(name).items():
                    keys[inner] = Key(key.types, key.optional or optional)
            else:
                keys[name] = Key(tuple(kind.removesuffix(", optional").split(" or ")), optional)
        return keys

    def check_object(self, value: dict[str, Any], path: str, table: str) -> None:
        assert table in self.tables, f"{PAGE.name} has no heading for {table}"
        keys = self.keys(table)
        for printed, member in value.items():
            name = ANY_METRIC if ANY_METRIC in keys else printed
            inner = name if path == TOP else f"{path}.{name}"
            assert name in keys, f"{inner} is printed, but {PAGE.name} does not list it"
            fits = any(self.has_type(member, kind, inner) for kind in keys[name].types)
            assert fits, f"{inner} is {member!r}, not {' or '.join(keys[name].types)}"
            self.seen.add((table, name))
        required = {name for name, key in keys.items() if not key.optional} - {ANY_METRIC}
        assert required <= set(value), f"{path} lacks {required - set(value)}"

    def has_type(self, value: Any, kind: str, path: str) -> bool:
        if kind in SCALARS:
            return type(value) in SCALARS[kind]
        if kind.startswith("list of "):
            item = kind.removeprefix("list of ")
            return type(value) is list and all(self.has_type(v, item, f"{path}[]") for v in value)
        if type(value) is dict:
            self.check_object(value, path, path if kind == "object" else kind)
        return type(value) is dict

    def check(self, output: Any) -> None:
        self.check_object(output, TOP, TOP)

    def never_printed(self) -> list[str]:
        """A group is expected on its own wherever a key has it as its type. The keys that only some
        call sites have are expected in any one place."""
        of_calls = {name for name, key in self.keys("*place*").items() if key.optional}
        excused = of_calls & {name for _, name in self.seen}
        paths = {table for table in self.tables if not table.startswith("*")}
        kinds = " ".join(kind for path in paths for _, kind in self.tables[path])
        return sorted(
            f"{table}: {name}"
            for table in paths | set(re.findall(r"\*.+?\*", kinds))
            for name in self.keys(table)
            if (table, name) not in self.seen and name not in excused
        )


def record_each_experiment(sh: Shell, build: Builder) -> list[str]:
    """Runs a serial program under each experiment, into a folder of that name."""
    names = re.findall(r"^(\w+) +available", sh.run("ssrun", "-list").stdout, re.M)
    program = build("html/seasons.c", LINK_SS)
    for name in names:
        event = {"_SPEEDSHOP_HWC_COUNTER_NUMBER": "perf::PAGE-FAULTS"} if "prof_" in name else {}
        sh.run("ssrun", "-o", name, f"-{name}", program, 2, "sow", "reap", env=event)
    return names


def record_mpi(sh: Shell, build: Builder, folder: str, source: str, *options: Word) -> None:
    program = build(source, LINK_SS, OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-o", folder, *options, program)


def record_lineless_calls(sh: Shell, build: Builder) -> str:
    program = build("names/lineless.f90", ["-O2"], OPENMPI.tool("mpif90"))
    sh.run(*OPENMPI.run(1), "ssrun", "-o", "lineless", "-mpi", program)
    return "lineless"


def test_prof(sh: Shell, build: Builder) -> None:
    schema = Schema("prof")
    for name in record_each_experiment(sh, build):
        schema.check(sh.report(*EVERY_LIST, name))

    sampled = ("-usertime", "-interval", "2ms")
    record_mpi(sh, build, "uneven", "prof/uneven.c", "-mpi", "-depth", 2)
    record_mpi(sh, build, "waits", "trace/planted.c", "-mpi_trace", *sampled)
    record_mpi(sh, build, "unmatched", "trace/ways.c", "-mpi_trace")
    schema.check(sh.report(*EVERY_LIST, "-stuck", "uneven"))
    schema.check(sh.report(*EVERY_LIST, "-waits", "waits"))
    schema.check(sh.report("-whatif", "balance", "waits"))
    schema.check(sh.report("-waits", "-ranks", 1, "unmatched"))

    schema.check(sh.report(record_lineless_calls(sh, build)))

    sh.run("ssrun", "-o", "threaded", "-omp", *sampled, build("omp/planted.c", ["-fopenmp"]))
    schema.check(sh.report(*EVERY_LIST, "threaded"))
    sh.run("ssrun", "-o", "team", "-ideal", build("ideal/team.c", ["-fopenmp"]))
    schema.check(sh.report("team"))

    hybrid = build("omp/traced.c", ["-fopenmp", "-DWITH_MPI", *LINK_SS], OPENMPI.tool("mpicc"))
    sh.run(*OPENMPI.run(2), "ssrun", "-o", "hybrid", "-omp", "-mpi_trace", hybrid)
    unranked = build("omp/traced.c", ["-fopenmp", *LINK_SS])
    sh.run("ssrun", "-o", "unranked", "-omp", "-mpi_trace", unranked)
    for folder in "hybrid", "unranked":
        schema.check(sh.report("-waits", folder))

    sh.run(*OPENMPI.run(2), "ssrun", "-o", "stripped", "-mpi", stripped(build))
    schema.check(sh.report("stripped"))

    hangs = build("mpi/hangs.c", NAPPING, MPICH.tool("mpicc"))
    for way, verdict in (("requests", CYCLE), ("finalize", {**CYCLE, "finished_peer": [0]})):
        job = Job(sh, MPICH, 2, "-mpi", hangs, way)
        job.expect(verdict)
        schema.check(sh.report("-stuck"))
        job.end()
        job.launcher.communicate(timeout=60)
        for file in sh.files("hangs.*"):
            (sh.folder / file).unlink()
    schema.check(hang(sh, build, "gcc", "opposite")[1])

    assert schema.never_printed() == []


def test_sscompare(sh: Shell, build: Builder) -> None:
    schema = Schema("sscompare")

    def compare(*words: Word) -> None:
        schema.check(json.loads(sh.run("sscompare", "-json", "-metric", "all", *words).stdout))

    program = build("tools/chores.c", LINK_SS)
    sh.run("ssrun", "-o", "serial", "-exp", "usertime,heap,io,fpe", "-interval", "2ms", program)
    record_mpi(sh, build, "uneven", "prof/uneven.c", "-mpi")
    compare("serial", "serial")
    compare(record_lineless_calls(sh, build), "lineless")
    sh.run("ssrun", "-o", "stripped", "-exp", "mpi,heap", stripped(build))
    compare("-by", "line", "stripped", "stripped")
    compare("-phase", "first", "-phase", "second", "-by", "line", "-inclusive", "serial")
    compare("-ranks", 0, "-ranks", 1, "-calipers", "1:3", "uneven")
    gate = "-json -fail-above 5% -phase first -phase second -metric allocated serial"
    schema.check(json.loads(sh.run("sscompare", *gate.split(), status=3).stdout))
    schema.check(json.loads(sh.run("sscompare", "-json", "-scaling", "serial", "uneven").stdout))
    assert schema.never_printed() == []
