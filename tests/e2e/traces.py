"""Reads prof's exports of a trace with their real consumers, and checks what those let through."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from harness import ROOT, Builder, Shell, Word, missing, need

FORGE = ["tests/forge/forge.c", "common/memory.c"]
FORGE += [f"format/{name}.c" for name in ("checksum", "records", "trace_writer")]


def forger(build: Builder, source: Path) -> Path:
    return build(source, [*(str(ROOT / path) for path in FORGE), "-lm"])


def forge_halo(
    sh: Shell, build: Builder, ranks: int, steps: int, hosts: int = 1, neighbours: int = 2
) -> None:
    """Files of a job in which each rank sends a message to each neighbour in each step."""
    sh.run(forger(build, ROOT / "bench/halo_files.c"), ".", ranks, steps, hosts, neighbours)


def own_clocks(sh: Shell) -> list[str]:
    """Words that give each rank a clock 900 s ahead of the last one's."""
    words = [need("unshare"), "--time", "--monotonic"]
    # A user namespace is no way round: MPI libraries fail if each rank has its own.
    if sh.run(*words, 900, "true", status=None).returncode:
        missing("a time namespace, which needs root")
    rank = "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}"
    return ["sh", "-c", f'exec {" ".join(words)} $((900 * {rank})) "$@"', "sh"]


@dataclass(frozen=True)
class State:
    thread: str
    start: float
    end: float
    call: str
    site: str
    calls: int


@dataclass(frozen=True)
class Link:
    sender: str
    receiver: str
    start: float
    end: float
    size: int


@dataclass(frozen=True)
class Paje:
    containers: dict[str, str]  # each one's parent
    states: list[State]
    links: list[Link]
    points: list[tuple[str, str]]


def paje(sh: Shell, *words: Word) -> Paje:
    sh.run("prof", "-paje", "out.paje", *words)
    text = (sh.folder / "out.paje").read_text()
    times = [float(time) for time in re.findall(r"^\d+ (\d+\.\d+) ", text, re.M)]
    assert times == sorted(times)
    push, pop = (re.findall(rf"Paje{name}State (\d+)", text)[0] for name in ("Push", "Pop"))
    assert text.count(f"\n{push} ") == text.count(f"\n{pop} ")
    rows = defaultdict(list)
    for line in sh.run(need("pj_dump"), "-u", "-l", 9, "out.paje").stdout.splitlines():
        kind, *fields = line.split(", ")
        rows[kind].append(fields)
    assert all(float(row[5]) == 0 for row in rows["State"]), "a call lies inside another"
    result = Paje(
        {row[5]: row[0] for row in rows["Container"][1:]},
        [State(r[0], float(r[2]), float(r[3]), r[6], r[7], int(r[-1])) for r in rows["State"]],
        [Link(r[6], r[7], float(r[2]), float(r[3]), int(r[9])) for r in rows["Link"]],
        [(row[0], row[3]) for row in rows["Event"]],
    )
    # A message that the clocks could not put right would be shown as taking no time.
    assert all(link.start < link.end for link in result.links)
    return result


def perfetto(sh: Shell, *words: Word) -> dict[str, list[Any]]:
    """The events by category. Slices do not overlap, and each flow leads from a call to a call."""
    sh.run("prof", "-perfetto", "out.json", *words)
    events = json.loads((sh.folder / "out.json").read_text(), parse_float=Decimal)["traceEvents"]
    named = {(event["pid"], event["tid"]) for event in events if event["ph"] == "M"}
    rows, flows = defaultdict(list), defaultdict(list)
    ends: dict[tuple[int, int], Decimal] = {}
    for event in sorted((e for e in events if e["ph"] != "M"), key=lambda e: Decimal(e["ts"])):
        row = (event["pid"], event["tid"])
        assert row in named
        rows[event["cat"]].append(event)
        if event["ph"] == "X":
            assert event["dur"] >= 0 and event["ts"] >= ends.get(row, 0)
            ends[row] = event["ts"] + event["dur"]
        elif event["ph"] in "sf":
            assert event["ts"] < ends[row]
            flows[event["id"]].append(event["ph"])
    assert all(phases == ["s", "f"] for phases in flows.values())
    return rows


@dataclass(frozen=True)
class Otf2:
    definitions: str
    events: Counter[str]
    calls: Counter[str]


def otf2(sh: Shell, *words: Word) -> Otf2:
    """Calls are balanced, every request ends, and messages match as a viewer matches them: in the
    order of their posting on each channel."""
    folder = Path(f"otf2-{len(sh.files('otf2-*'))}")
    sh.run("prof", "-otf2", folder, *words)
    printed = sh.run(need("otf2-print"), "-Werror", "-A", folder / "traces.otf2")
    assert "INVALID" not in printed.stdout and not printed.stderr
    definitions, text = printed.stdout.split("=== Events")
    process = dict(re.findall(r"^LOCATION +(\d+) .*Group: .* <(\d+)>$", definitions, re.M))
    result = Otf2(definitions, Counter(), Counter())
    inside: dict[str, str] = {}
    posted: dict[tuple[str, str], int] = {}
    ends: dict[bool, Any] = {True: defaultdict(list), False: defaultdict(list)}
    for event, location, time, rest in re.findall(r"^(\w+) +(\d+) +(\d+) +(.*)", text, re.M):
        result.events[event] += 1
        assert (event == "ENTER") != (location in inside) or event == "PARAMETER_STRING"
        if event == "ENTER":
            inside[location] = rest
            result.calls[rest.split('"')[1]] += 1
        elif event == "LEAVE":
            assert inside.pop(location) == rest
        request = re.search(r"Request: (\d+)", rest)
        began = int(time)
        if request and (location, request[1]) in posted:
            began = posted.pop((location, request[1]))
        elif request:
            posted[location, request[1]] = began
        message = re.match(
            r"(Sender|Receiver): .*?<(\d+)>.*<(\d+)>, Tag: (\d+), Length: (\d+)", rest
        )
        if message:
            assert rest.split()[1] == message[2], "ViTE takes the peer for a location"
            sends = message[1] == "Receiver"
            pair = (process[location], process[message[2]])
            channel = (pair if sends else pair[::-1], message[3], message[4])
            ends[sends][channel].append((began, int(time), message[5]))
    assert not inside and not posted and ends[True].keys() == ends[False].keys()
    for channel, sent in ends[True].items():
        received = sorted(ends[False][channel], key=lambda end: int(end[0]))
        assert [end[2] for end in sent] == [end[2] for end in received]
        arrivals = sorted(end[1] for end in received)
        assert all(send[1] <= arrival for send, arrival in zip(sent, arrivals))
    assert result.events["MPI_COLLECTIVE_BEGIN"] == result.events["MPI_COLLECTIVE_END"]
    return result
