! Routines that a binding may serve without C, and callbacks that must keep Fortran's conventions:
! through mpif.h, or with MODULE or F08 defined, through a module. Each is called once.
#if defined(F08)
#define HANDLE(kind) type(kind)
#define STATUS(name) type(MPI_Status) :: name
#else
#define HANDLE(kind) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#endif

module callbacks
  use iso_c_binding
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#else
  include 'mpif.h'
#endif
  integer :: handled = 0, deleted = 0, released = 0
contains
  subroutine copy(comm, key, extra, old, new, keep, error)
    HANDLE(MPI_Comm) :: comm
    integer :: key, error, ranks
    integer(kind=MPI_ADDRESS_KIND) :: extra, old, new
    logical :: keep
    call MPI_Comm_size(comm, ranks, error)
    new = old + extra + ranks
    keep = .true.
  end subroutine

  subroutine delete(comm, key, value, extra, error)
    HANDLE(MPI_Comm) :: comm
    integer :: key, error
    integer(kind=MPI_ADDRESS_KIND) :: value, extra
    deleted = int(value)
    error = MPI_SUCCESS
  end subroutine

  subroutine handler(comm, code)
    HANDLE(MPI_Comm) :: comm
    integer :: code
    if (comm == MPI_COMM_SELF) handled = code
  end subroutine

  subroutine combine(from, to, count, datatype)
    integer :: count
    HANDLE(MPI_Datatype) :: datatype
#if defined(F08)
    type(c_ptr), value :: from, to
    integer, pointer :: a, b
    call c_f_pointer(from, a)
    call c_f_pointer(to, b)
#else
    integer :: from, to
    associate (a => from, b => to)
#endif
    if (count == 1 .and. datatype == MPI_INTEGER) b = 10 * a + b
#if !defined(F08)
    end associate
#endif
  end subroutine

  subroutine query(extra, status, error)
    integer(kind=MPI_ADDRESS_KIND) :: extra
    STATUS(status)
    integer :: error
    call MPI_Status_set_cancelled(status, .false., error)
    error = MPI_SUCCESS
  end subroutine

  subroutine release(extra, error)
    integer(kind=MPI_ADDRESS_KIND) :: extra
    integer :: error
    released = int(extra)
    error = MPI_SUCCESS
  end subroutine

  subroutine cancel(extra, complete, error)
    integer(kind=MPI_ADDRESS_KIND) :: extra
    logical :: complete
    integer :: error
    error = MPI_SUCCESS
  end subroutine

  subroutine extent(datatype, length, extra, error)
    HANDLE(MPI_Datatype) :: datatype
    integer(kind=MPI_ADDRESS_KIND) :: length, extra
    integer :: error
    length = 4
    error = MPI_SUCCESS
  end subroutine
end module

program fortran_callbacks
  use callbacks
  HANDLE(MPI_Comm) :: twin
  HANDLE(MPI_Errhandler) :: errors
  HANDLE(MPI_Op) :: op
  HANDLE(MPI_Request) :: request
  HANDLE(MPI_Datatype) :: datatype
  HANDLE(MPI_Win) :: window
  STATUS(status)
  integer :: error, key, a(1), b(1)
  integer(kind=MPI_ADDRESS_KIND) :: value, extra = 100, bytes = 8
  logical :: found
  type(c_ptr) :: memory

  call MPI_Init(error)
  call MPI_Comm_create_keyval(copy, delete, key, extra, error)
  call MPI_Comm_set_attr(MPI_COMM_SELF, key, bytes, error)
  call MPI_Comm_dup(MPI_COMM_SELF, twin, error)
  call MPI_Comm_get_attr(twin, key, value, found, error)
  call MPI_Comm_free(twin, error)
  if (.not. found .or. value /= 109 .or. deleted /= 109) stop 1

  call MPI_Comm_create_errhandler(handler, errors, error)
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, errors, error)
  call MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_TAG, error)
  if (handled /= MPI_ERR_TAG) stop 2

  a = 4
  b = 2
  call MPI_Op_create(combine, .false., op, error)
  call MPI_Reduce_local(a, b, 1, MPI_INTEGER, op, error)
  if (b(1) /= 42) stop 3

  call MPI_Grequest_start(query, release, cancel, extra, request, error)
  call MPI_Grequest_complete(request, error)
  call MPI_Wait(request, status, error)
  if (released /= 100) stop 4

  call MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 4, datatype, error)
  call MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, key, extra, error)
  call MPI_Type_set_attr(datatype, key, extra, error)
  call MPI_Type_get_attr(datatype, key, value, found, error)
  if (.not. found .or. value /= 100) stop 5

  call MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, memory, window, error)
  call MPI_Win_get_attr(window, MPI_WIN_SIZE, value, found, error)
  call MPI_Win_free(window, error)
  if (.not. found .or. value /= 8) stop 6

  ! Libraries may refuse it, and it counts all the same.
  call MPI_Register_datarep('ours', MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, extent, extra, error)
  call MPI_Finalize(error)
end program
