# Finds an mpi.h of each family. CMake's own FindMPI knows only one MPI at a time.

set(SSRT_MPICC "" CACHE STRING "MPI compiler wrappers to try before those on the PATH (a list)")

# Sets `result` to the folder of the family's mpi.h, or to nothing. The preprocessor is
# asked where it found it, because every wrapper has its own option for showing its flags.
function(ssrt_find_mpi_headers family result)
  set(macro_of_openmpi OPEN_MPI)
  set(macro_of_mpich MPICH_VERSION)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe_${family}.c)
  file(WRITE ${probe} "#include <mpi.h>\n"
    "#if !defined(${macro_of_${family}}) || MPI_VERSION * 10 + MPI_SUBVERSION < 31\n"
    "#error not this family, or older than MPI 3.1\n#endif\n")
  set(${result} "" PARENT_SCOPE)
  foreach(wrapper ${SSRT_MPICC} ${MPI_C_COMPILER} mpicc mpicc.${family} mpigcc mpiicx mpiicc cc
          /usr/lib64/${family}/bin/mpicc)
    execute_process(COMMAND ${wrapper} -E ${probe}
                    RESULT_VARIABLE failed OUTPUT_VARIABLE text ERROR_QUIET)
    if(NOT failed AND text MATCHES "\"([^\"\n]*)/mpi\\.h\"")
      set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()
