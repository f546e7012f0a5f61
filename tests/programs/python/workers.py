"""Works in two processes of multiprocessing, which are started as the argument says."""

import multiprocessing
import sys
import time


def burn(seconds: float) -> None:
    end = time.process_time() + seconds
    while time.process_time() < end:
        sum(range(3000))


def child(seconds: float) -> None:
    burn(seconds)


if __name__ == "__main__":
    burn(0.1)
    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
        pool.map(child, [0.2, 0.2], 1)
