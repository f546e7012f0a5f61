"""Calls C, which calls Python again."""

import ctypes
import sys
import time


def inner() -> None:
    end = time.process_time() + 0.2
    while time.process_time() < end:
        sum(range(30000))


def outer() -> None:
    ctypes.CDLL(sys.argv[1]).between(ctypes.CFUNCTYPE(None)(inner))


outer()
