! The same calls through mpif.h, or with MODULE or F08 defined, through a module. Two ranks.
program bindings
#if defined(F08)
  use mpi_f08
#define HANDLE(kind) type(kind)
#elif defined(MODULE)
  use mpi
#define HANDLE(kind) integer
#else
#define HANDLE(kind) integer
  include 'mpif.h'
#endif
  HANDLE(MPI_Request) :: request
  HANDLE(MPI_Comm) :: line
  integer :: rank, error, i, length, key, outgoing(3), incoming(8), counts(2), places(2)
  integer(kind=MPI_ADDRESS_KIND) :: value, state
  logical :: found
  character(len=MPI_MAX_OBJECT_NAME) :: name

  outgoing = 1
  counts = 3
  places = (/0, 3/)
  state = 0
  value = 77
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Cart_create(MPI_COMM_WORLD, 1, (/2/), (/.false./), .false., line, error)
  do i = 1, 5
    call MPI_Irecv(incoming, 8, MPI_INTEGER, 1 - rank, 0, line, request, error)
    call MPI_Send(outgoing, 3, MPI_INTEGER, 1 - rank, 0, line, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  end do
  call MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_INTEGER, incoming, counts, places, MPI_INTEGER, line, error)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, key, state, error)
  call MPI_Comm_set_attr(line, key, value, error)
  call MPI_Comm_get_attr(line, key, state, found, error)
  call MPI_Comm_set_name(line, 'a line', error)
  call MPI_Comm_get_name(line, name, length, error)
  if (.not. found .or. state /= 77 .or. name /= 'a line') stop 1
  call MPI_Comm_free(line, error)
  call MPI_Finalize(error)
end program
