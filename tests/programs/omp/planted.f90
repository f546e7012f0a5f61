! The Fortran form of some of planted.c, with the same output.
module planted
  use omp_lib
  implicit none
  integer, parameter :: serial = 1, uneven = 2, turns = 3, held = 4
  double precision :: seconds(4) = 0, worked(0:1, 4) = 0, waited(0:1, 4) = 0
  integer(omp_lock_kind) :: lock
contains
  subroutine add(times, part, since)
    double precision, intent(inout) :: times(0:, :)
    integer, intent(in) :: part
    double precision, intent(in) :: since
    times(omp_get_thread_num(), part) = times(omp_get_thread_num(), part) + omp_get_wtime() - since
  end subroutine

  subroutine work(part, units)
    integer, intent(in) :: part, units
    double precision :: start
    integer, volatile :: count
    integer :: i
    start = omp_get_wtime()
    do while (omp_get_wtime() < start + 0.005d0 * units)
      do i = 1, 5000
        count = i
      end do
    end do
    call add(worked, part, start)
  end subroutine

  subroutine lopsided()
    integer :: i
    !$omp parallel do schedule(static) ! @lopsided
    do i = 0, 1
      call work(uneven, 1 + 4 * i)
    end do
  end subroutine

  subroutine critical()
    double precision :: start
    !$omp parallel private(start) ! @critical
    start = omp_get_wtime()
    !$omp critical ! @section
    call add(waited, turns, start)
    call work(turns, 2)
    start = omp_get_wtime()
    !$omp end critical
    call add(worked, turns, start)
    !$omp end parallel
  end subroutine

  subroutine locked()
    double precision :: start
    !$omp parallel private(start) ! @lock
    if (omp_get_thread_num() == 0) call omp_set_lock(lock) ! @holder
    !$omp barrier
    if (omp_get_thread_num() == 0) then
      call work(held, 3)
    else
      start = omp_get_wtime()
      call omp_set_lock(lock) ! @waiter
      call add(waited, held, start)
    end if
    start = omp_get_wtime()
    call omp_unset_lock(lock)
    call add(worked, held, start)
    !$omp end parallel
  end subroutine
end module

program main
  use planted
  implicit none
  character(8), parameter :: names(4) = ["serial  ", "lopsided", "critical", "lock    "]
  double precision :: start
  integer :: step, part
  call omp_set_num_threads(2)
  call omp_init_lock(lock)
  do step = 1, 4
    do part = 1, 4
      start = omp_get_wtime()
      if (part == serial) call work(serial, 6)
      if (part == uneven) call lopsided()
      if (part == turns) call critical()
      if (part == held) call locked()
      seconds(part) = seconds(part) + omp_get_wtime() - start
    end do
  end do
  do part = 1, 4
    print '(a, 4f12.6)', names(part), seconds(part), worked(:, part), sum(waited(:, part))
  end do
end program
