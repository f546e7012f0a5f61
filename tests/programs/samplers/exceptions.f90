! libgfortran installs a SIGFPE handler of its own, and lists the raised flags at a stop.
program exceptions
  implicit none
  real(8), volatile :: zero = 0, x
  integer :: i
  do i = 1, 25
    x = zero / zero ! the origin
  end do
  print *, x
  stop 3
end program exceptions
