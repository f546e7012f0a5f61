"""Includes point the way that data flows."""

import re

import pytest
from harness import ROOT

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
    "tools": BASE | {"analysis", "prof", "ssrun"},
}

# The runtime knows no module, and a report decodes no record.
MAY_NOT = {"libssrt": "libssrt/capture/", "libss": "libssrt/capture/", "prof": "format/reader"}


@pytest.mark.parametrize("part", MAY_INCLUDE)
def test_includes(part: str) -> None:
    files = list((ROOT / part).rglob("*.[ch]"))
    assert files
    for file in files:
        for header in re.findall(r'^#include "(\w+/.*)"', file.read_text(), re.M):
            assert header.split("/")[0] in MAY_INCLUDE[part] | {part}, f"{file}: {header}"
            if part in MAY_NOT and "capture" not in file.relative_to(ROOT).parts:
                assert not header.startswith(MAY_NOT[part]), f"{file}: {header}"
