! MPI calls whose arguments are all plain variables, which gfortran puts on the routine's first line.
module steps
  use mpi
  integer, volatile :: work = 0
contains
  subroutine step(comm)
    integer :: comm, error
    work = work + 1
    call MPI_Barrier(comm, error) ! the first
    work = work + 2
    call MPI_Barrier(comm, error) ! the second
    call MPI_Barrier(comm, error) ! the third
    work = work + 3
    call MPI_Barrier(MPI_COMM_WORLD, error) ! the fourth
    work = work + 4
  end subroutine
end module

program drive
  use steps
  integer :: error
  call MPI_Init(error)
  call step(MPI_COMM_WORLD)
  call MPI_Finalize(error)
end program
