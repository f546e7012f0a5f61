"""Between two caliper points, rank 0 sends rank 1 an object and 5 buffers of 24 bytes."""

from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
rank = world.Get_rank()
numbers = array("d", [1, 2, 3])
MPI.Pcontrol(2)
for _ in range(5):
    if rank == 0:
        world.Send(numbers, 1)
    else:
        world.Irecv(numbers, 0).Wait()
world.Allreduce(MPI.IN_PLACE, numbers)
MPI.Pcontrol(2)
if rank == 0:
    world.send({"answer": 42}, 1)
else:
    print(world.recv(source=0)["answer"], numbers[2])
