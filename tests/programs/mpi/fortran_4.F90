! A session without MPI_Init, a persistent collective and, with LARGE defined, a large count.
program fortran_4
  use mpi_f08
  type(MPI_Session) :: session
  type(MPI_Group) :: group
  type(MPI_Comm) :: comm
  type(MPI_Request) :: request
  integer, asynchronous :: outgoing(3), incoming(3)

  outgoing = 1
  call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, session)
  call MPI_Group_from_session_pset(session, 'mpi://WORLD', group)
  call MPI_Comm_create_from_group(group, 'test', MPI_INFO_NULL, MPI_ERRORS_RETURN, comm)
  call MPI_Allreduce_init(outgoing, incoming, 3, MPI_INTEGER, MPI_SUM, comm, MPI_INFO_NULL, request)
  call MPI_Start(request)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_Request_free(request)
  if (any(incoming /= 2)) stop 1
#ifdef LARGE
  call MPI_Bcast(incoming, 3_MPI_COUNT_KIND, MPI_INTEGER, 0, comm)
#endif
  call MPI_Group_free(group)
  call MPI_Comm_free(comm)
  call MPI_Session_finalize(session)
end program
