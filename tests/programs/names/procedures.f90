! Procedures of each kind that gfortran names in its own way. Each uses as much CPU time as it asks.
module phys
  interface
    module subroutine advance()
    end subroutine
  end interface
  real(8), volatile :: x = 0
contains
  logical function busy(start, seconds)
    real :: start, seconds, now
    call cpu_time(now)
    if (start < 0) start = now
    busy = now < start + seconds
  end function
  subroutine alpha()
    call work()
  contains
    subroutine work() ! alpha's work
      start = -1
      do while (busy(start, 0.15)); do i = 1, 50000; x = x*0.999d0 + 1; end do; end do
    end subroutine
  end subroutine
  subroutine beta()
    call work()
  contains
    subroutine work() ! beta's work
      start = -1
      do while (busy(start, 0.05)); do i = 1, 50000; x = x*0.998d0 + 2; end do; end do
    end subroutine
  end subroutine
end module

submodule (phys) impl
contains
  module procedure advance
    call hidden()
    !$omp parallel num_threads(1)
    start = -1
    do while (busy(start, 0.05)); do i = 1, 50000; x = x*0.995d0 + 5; end do; end do
    !$omp end parallel
  end procedure
  subroutine hidden() ! the submodule's own
    start = -1
    do while (busy(start, 0.05)); do i = 1, 50000; x = x*0.996d0 + 4; end do; end do
  end subroutine
end submodule

program drive
  use phys
  call alpha()
  call beta()
  call advance()
end program
