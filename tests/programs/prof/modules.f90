! A module procedure that uses 0.1 s of CPU time.
module grid
  implicit none
contains
  subroutine relax() ! relax starts
    real :: now
    integer :: i
    integer, volatile :: spin
    now = 0
    do while (now < 0.1)
      do i = 1, 1000000
        spin = i
      end do
      call cpu_time(now)
    end do
  end subroutine
end module

program solver
  use grid
  call relax()
end program
