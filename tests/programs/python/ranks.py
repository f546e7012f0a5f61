"""Two ranks call MPI from known lines. Rank 1 comes late; with an argument, both hang."""

import sys
import time

import numpy
from mpi4py import MPI  # INIT
from mpi4py.util import pkl5

world = MPI.COMM_WORLD
rank = world.Get_rank()
values = numpy.zeros(4)


def dawdle() -> None:
    end = time.process_time() + 0.4
    while time.process_time() < end:
        numpy.sort(numpy.random.rand(20000))  # DAWDLE


def reduce() -> None:
    world.Allreduce(MPI.IN_PLACE, values)  # SHARED


def exchange() -> None:
    for _ in range(100):
        world.Allreduce(MPI.IN_PLACE, values)  # OFTEN
        request = world.Irecv(values[:2], 1 - rank)  # RECEIVE
        world.Send(values[2:], 1 - rank)  # SEND
        request.Wait()  # WAIT
    for _ in range(7):
        reduce()  # FIRST
    reduce()  # SECOND
    pkl5.Intracomm(world).bcast("through mpi4py's own Python code")  # PICKLE


if sys.argv[1:]:
    print("ready", flush=True)
    world.Recv(values, 1 - rank)  # HANG
exchange()
if rank == 1:
    dawdle()
world.Barrier()  # LATE
