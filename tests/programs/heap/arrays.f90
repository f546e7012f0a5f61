! Allocates arrays, and keeps one.
program arrays
  implicit none
  real(8), allocatable, volatile :: work(:)
  integer(4), pointer, volatile :: lost(:)
  integer :: i
  do i = 1, 10
    allocate (work(1000)) ! working
    work = i
    deallocate (work)
  end do
  allocate (lost(300)) ! kept
  lost = 1
end program
