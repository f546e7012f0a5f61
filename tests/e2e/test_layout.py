"""Includes and calls point downwards, and every folder is small enough to read at a glance."""

import graphlib
import re
import subprocess
from pathlib import Path
from typing import Iterator

import pytest
from harness import PREFIX, ROOT, missing, need

# The other top folders that each top folder may include.
BASE = {"common", "settings", "format"}
MAY_INCLUDE: dict[str, set[str]] = {
    "common": set(),
    "settings": {"common"},
    "format": {"common"},
    "libssrt": {"settings", "format"},
    "libss": {"libssrt"},
    "analysis": BASE,
    "ssrun": {"common", "settings"},
    "ssdump": BASE,
    "prof": BASE | {"analysis"},
    "tools": BASE | {"analysis", "ssrun"},
}

# Exceptions to that: libss knows no capture module, and a report decodes no record.
MAY_NOT_INCLUDE = {"libss": "libssrt/capture/", "prof": "format/reader"}

# The subfolders of a top folder, lowest first. Each may use itself and those before it. The
# files at the top of the folder may use them all.
LAYERS = {
    "libssrt": "arch sdk base store stack control signals lifecycle api capture".split(),
    "analysis": "parallel run symbols model layout diagnostics experiments trace stuck".split(),
    "prof": "parallel request.h reports export render html".split(),
}

# No folder in these holds more than MODULES_MAX modules. A .c file and its header count as one.
SMALL_FOLDERS = ["libssrt", "libss", "settings", "format", "ssrun", "ssdump"]
SMALL_FOLDERS += ["common", "analysis", "prof", "tools"]
MODULES_MAX = 20


def sources(folder: str) -> list[Path]:
    """The source files in and below a folder, relative to the top of the tree."""
    files = sorted(file.relative_to(ROOT) for file in (ROOT / folder).rglob("*.[chS]"))
    assert files, f"{folder} has no sources"
    return files


def includes(folder: str) -> Iterator[tuple[Path, Path]]:
    """Each source file of a folder, with each of the project's headers that it includes."""
    for file in sources(folder):
        for header in re.findall(r'^#include "(.*/.*)"', (ROOT / file).read_text(), re.M):
            yield file, Path(header)


def height(file: Path) -> int:
    top, layer = file.parts[:2]
    if layer in LAYERS[top]:
        return LAYERS[top].index(layer)
    assert len(file.parts) == 2, f"{file} is in none of the layers of {top}/"
    return len(LAYERS[top])


@pytest.mark.parametrize("top", MAY_INCLUDE)
def test_includes_between_top_folders(top: str) -> None:
    for file, header in includes(top):
        assert header.parts[0] in MAY_INCLUDE[top] | {top}, f"{file} includes {header}"
        if top in MAY_NOT_INCLUDE:
            assert not str(header).startswith(MAY_NOT_INCLUDE[top]), f"{file} includes {header}"


@pytest.mark.parametrize("top", LAYERS)
def test_includes_between_layers(top: str) -> None:
    heights = {file: height(file) for file in sources(top)}
    for file, header in includes(top):
        if header.parts[0] == top:
            assert height(header) <= heights[file], f"{file} includes {header}, which is above it"


def test_capture_modules_include_only_the_sdk() -> None:
    for file, header in includes("libssrt/capture"):
        is_own = header.parts[:3] == file.parts[:3]
        if header.parts[0] == "libssrt" and not is_own:
            assert header.parts[1] == "sdk", f"{file} includes {header}"


@pytest.mark.parametrize("top", SMALL_FOLDERS)
def test_folders_are_small(top: str) -> None:
    modules: dict[Path, set[str]] = {}
    scripts = [file for file in (ROOT / top).rglob("*.js") if "node_modules" not in file.parts]
    for file in sources(top) + [file.relative_to(ROOT) for file in scripts]:
        modules.setdefault(file.parent, set()).add(file.stem)
    for folder, names in modules.items():
        assert len(names) <= MODULES_MAX, f"{folder} holds {len(names)} modules"


def symbols(object_file: Path, which: str) -> set[str]:
    listing = subprocess.check_output([need("nm"), "-P", "-g", which, object_file], text=True)
    return {line.split()[0] for line in listing.splitlines()}


@pytest.fixture(scope="module")
def runtime_uses() -> dict[Path, dict[Path, str]]:
    """For each source file of libssrt.so: the others that it uses, each with one of the symbols."""
    # scripts/test puts the installation inside the build folder.
    builds = [PREFIX, PREFIX.parent, ROOT / "build"]
    folders = (build / "libssrt/CMakeFiles/ssrt.dir" for build in builds)
    folder = next(filter(Path.is_dir, folders), None) or missing("a build folder")
    objects = {
        file: folder / f"{file.relative_to('libssrt')}.o"
        for file in sources("libssrt")
        if file.suffix == ".c" and file.parts[1] not in ("arch", "capture")
    }
    # A processor's build has only one of the two ways to read unwind tables.
    objects = {file: path for file, path in objects.items() if path.exists()}
    owners = {name: file for file in objects for name in symbols(objects[file], "--defined-only")}
    return {
        file: {owners[name]: name for name in symbols(objects[file], "-u") if name in owners}
        for file in objects
    }


def test_runtime_calls_point_downwards(runtime_uses: dict[Path, dict[Path, str]]) -> None:
    """The SDK declares functions of every layer, so the includes alone do not show this."""
    assert any(runtime_uses.values())
    for file, uses in runtime_uses.items():
        for other, name in uses.items():
            assert height(other) <= height(file), f"{file} uses {name} of {other}, above it"


def test_runtime_calls_form_no_cycle(runtime_uses: dict[Path, dict[Path, str]]) -> None:
    graphlib.TopologicalSorter(runtime_uses).prepare()  # raises an error that lists a cycle


def test_includes_between_the_steps_of_the_trace() -> None:
    """kinds.h is below all the steps. The other files at the folder's top are above them."""
    layers = ["kinds.h", "spill", "clocks", "read", "path", "predict", "replay"]

    def level(file: Path) -> int:
        step = file.parts[2]
        assert step in layers or len(file.parts) == 3, f"{file} is in none of the trace's steps"
        return layers.index(step) if step in layers else len(layers)

    for file, header in includes("analysis/trace"):
        if header.parts[:2] == ("analysis", "trace"):
            assert level(header) <= level(file), f"{file} includes {header}, which is above it"


def test_only_its_own_folder_knows_an_experiment() -> None:
    """The trace and the hang analysis are about MPI, and so they may use its tables."""
    for file, header in (pair for top in ("analysis", "prof", "tools") for pair in includes(top)):
        if header.parts[:2] == ("analysis", "experiments") and header.parent != file.parent:
            assert header.parts[2] == "mpi" and file.parts[1] in ("trace", "stuck"), f"{file}"
