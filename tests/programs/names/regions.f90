! OpenMP regions in a program, an external procedure, a module's procedure and a contained one.
module grid
contains
  subroutine relax
    !$omp parallel num_threads(1) ! in the module
    call burn
    !$omp end parallel
    call sweep
  contains
    subroutine sweep
      !$omp parallel num_threads(1) ! contained
      call burn
      !$omp end parallel
    end subroutine
  end subroutine
end module

subroutine burn
  real :: start, now
  integer, volatile :: spin
  call cpu_time(start)
  now = start
  do while (now < start + 0.05)
    do spin = 1, 500000
    end do
    call cpu_time(now)
  end do
end subroutine

subroutine solve
  integer :: i
  !$omp parallel do num_threads(1) ! external
  do i = 1, 1
    call burn
  end do
end subroutine

program heat
  use grid
  call relax
  call solve
  !$omp parallel num_threads(1) ! in the program
  call burn
  !$omp end parallel
end program
