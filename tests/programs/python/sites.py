"""Allocates, writes, divides by zero and sleeps on known lines, all through libraries."""

import ctypes
import os
import pathlib
import sys
import threading
import time

import numpy  # IMPORT

import ssrt


def work() -> object:
    blocks = [numpy.ones(1_000_000) for _ in range(3)]  # ALLOCATE
    more = numpy.ones(500_000)  # MORE
    pathlib.Path("out.txt").write_text("x" * 12345)  # WRITE
    with numpy.errstate(divide="ignore"):
        numpy.ones(1) / numpy.zeros(1)  # DIVIDE
    return blocks, more


def nap() -> None:
    time.sleep(0.6)  # NAP


kept = work()
thread = threading.Thread(target=nap)
thread.start()
time.sleep(0.1)
with ssrt.phase("napping"):
    time.sleep(0.2)  # MAIN_NAP
thread.join()
if sys.argv[1:] == ["crash"]:
    ctypes.string_at(8)  # CRASH
if sys.argv[1:] == ["vanish"]:
    os.remove(__file__)
    os.kill(os.getpid(), 9)
