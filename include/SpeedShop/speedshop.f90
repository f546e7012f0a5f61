! The SpeedShop API for Fortran: `use speedshop`, and link with -lss. api.h describes the routines.
! The module holds interfaces alone, so any compiler can build it from this file.
module speedshop
  implicit none

  interface
    integer function ssrt_caliper_point(flags, label)
      integer, intent(in) :: flags
      character(len=*), intent(in), optional :: label
    end function ssrt_caliper_point

    subroutine ssrt_buffer_clear()
    end subroutine ssrt_buffer_clear

    subroutine ssrt_experiment_stop()
    end subroutine ssrt_experiment_stop

    subroutine ssrt_experiment_init()
    end subroutine ssrt_experiment_init

    subroutine ssrt_experiment_shutdown()
    end subroutine ssrt_experiment_shutdown

    subroutine ssrt_experiment_suspend()
    end subroutine ssrt_experiment_suspend

    subroutine ssrt_experiment_restart()
    end subroutine ssrt_experiment_restart
  end interface
end module speedshop
