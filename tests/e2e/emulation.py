"""Says which tests QEMU's emulation of a single process cannot serve, for scripts/test-aarch64.

Each key is a reason. Its value lists patterns, in which only * is special, for FILE::TEST without
the two `test_` prefixes and `.py`. A pattern without parameters matches all of them.
"""

import re
from typing import Optional

# These run in a virtual machine with a real kernel.
NEED_A_KERNEL = {
    "there is no perf_event_open": """
        hazards::serial[*-prof_hwctime,heap]
    """,
    "signals and new processes do not behave quite as under Linux": """
        hazards::serial[alternate_stacks-* hazards::serial[fatal_signals-*
        hazards::serial[helper_threads-* hazards::serial[process_ways-*
        hazards::serial[queue_notice-* hazards::serial[signal_actions-*
        hazards::serial[sigwait_all-* hazards::serial[spawn_family-*
        hazards::serial[surroundings-*
    """,
}

# These are skipped.
CANNOT_RUN = {
    "it reports on exceptions, and the fpe experiment needs x86-64": "json_schema::sscompare",
}


def reason_in(table: dict[str, str], test: str) -> Optional[str]:
    name = re.sub(r".*test_(\w+)\.py::test_", r"\1::", test)
    for reason, patterns in table.items():
        for pattern in patterns.split():
            if re.fullmatch(re.escape(pattern).replace(r"\*", ".*") + r"(\[.*)?", name):
                return reason
    return None
