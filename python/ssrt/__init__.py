"""Marks the phases of a Python program for ssrt, and steers the experiment.

    import ssrt

    with ssrt.phase("solve"):
        solve()

ssrun makes this module importable. Without an experiment, its calls do nothing. Caliper points
belong to the whole process, not to one thread.
"""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Iterator

__all__ = [
    "buffer_clear",
    "caliper_point",
    "experiment_init",
    "experiment_restart",
    "experiment_shutdown",
    "experiment_stop",
    "experiment_suspend",
    "phase",
]

# The calls are short, so they keep the GIL.
_process = ctypes.PyDLL(None)
_has_runtime = hasattr(_process, "ssrt_caliper_point")

# The labels of the phases that are under way, oldest first.
_phases: dict[object, str] = {}


def _call(name: str) -> None:
    if _has_runtime:
        getattr(_process, name)()


def caliper_point(label: str | None = None) -> int:
    """Records the next caliper point, and returns its number, or -1 without an experiment.

    The label names the point and the interval that it opens.
    """
    if label is not None and not isinstance(label, str):
        raise TypeError(f"a caliper point's label must be a str, not {type(label).__name__}")
    text = None if label is None else label.encode(errors="backslashreplace")
    return int(_process.ssrt_caliper_point(0, text)) if _has_runtime else -1


@contextlib.contextmanager
def phase(label: str) -> Iterator[None]:
    """Gives a label to a `with` block, or as a decorator to each call of a function.

    It records a caliper point at each end. The phase around it, if any, goes on afterwards.
    All the time after outermost phases has the label "between phases".
    """
    caliper_point(label)
    key = object()
    _phases[key] = label
    try:
        yield
    finally:
        del _phases[key]
        caliper_point(["between phases", *_phases.values()][-1])


def buffer_clear() -> None:
    """Discards what all threads have recorded so far. The caliper points stay."""
    _call("ssrt_buffer_clear")


def experiment_suspend() -> None:
    """Pauses the recording on all threads."""
    _call("ssrt_experiment_suspend")


def experiment_restart() -> None:
    """Resumes the recording on all threads."""
    _call("ssrt_experiment_restart")


def experiment_init() -> None:
    """Starts an experiment that _SPEEDSHOP_INIT_DEFERRED has put off."""
    _call("ssrt_experiment_init")


def experiment_shutdown() -> None:
    """Ends the recording in this process, and keeps its file."""
    _call("ssrt_experiment_shutdown")


def experiment_stop() -> None:
    """Ends the recording in this process, and removes its file."""
    _call("ssrt_experiment_stop")
