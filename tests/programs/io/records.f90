! Writes and reads a file through Fortran's I/O, and prints.
program records
  implicit none
  integer :: i, number
  open (10, file='lines')
  do i = 1, 3000
    write (10, '(i9)') i ! written
  end do
  close (10)
  open (10, file='lines')
  do i = 1, 3000
    read (10, *) number
  end do
  close (10)
  print '(i0)', number
end program
