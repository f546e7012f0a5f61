! Does what api.c does: through the module with -DMODULE, and else through plain externals.
program api
#ifdef MODULE
  use speedshop
  implicit none
#else
  implicit none
  integer, external :: ssrt_caliper_point
#endif
  character(len=20) :: padded = 'two words'
  integer :: numbers(3)

  call ssrt_experiment_init()
  numbers(1) = ssrt_caliper_point(0, 'one')
  call ssrt_experiment_suspend()
  call ssrt_experiment_restart()
  call ssrt_buffer_clear()
  numbers(2) = ssrt_caliper_point(0, padded)
  call ssrt_experiment_shutdown()
  numbers(3) = ssrt_caliper_point(0, '')
  call ssrt_experiment_stop()
  print '(i0)', numbers
end program api
