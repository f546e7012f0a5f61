"""Fills two arrays, each on a line of its own."""

import numpy


def fill() -> float:
    ones = numpy.ones(32 << 20)  # 256 MiB
    twos = ones[: 16 << 20] + 1  # 128 MiB
    return float(twos[0])


print(fill())
