# Builds ssrt_mpi.so, which needs no MPI, and a part (the wrappers) for each family of MPI
# libraries whose mpi.h is found. The part for the standard ABI of MPI 5 needs no mpi.h.
ssrt_sources(host_sources *.c)
ssrt_add_module(mpi ${host_sources} ../objects.c)
target_link_libraries(ssrt_mpi PRIVATE format_encoding Threads::Threads ${CMAKE_DL_LIBS})

include(${PROJECT_SOURCE_DIR}/cmake/MpiHeaders.cmake)
ssrt_sources(part_sources part/*.c part/wrappers/*.c)
ssrt_sources(transfer_sources part/transfers/*.c)

function(add_part family)
  # The wrappers that take counts are compiled again for MPI 4's large-count forms.
  add_library(mpi_${family}_large OBJECT ${transfer_sources})
  target_compile_definitions(mpi_${family}_large PRIVATE LARGE_COUNTS)
  target_compile_options(mpi_${family}_large PRIVATE -fasynchronous-unwind-tables)
  ssrt_add_module(mpi_${family} ${part_sources} ${transfer_sources} ../../base/id_table.c
                  $<TARGET_OBJECTS:mpi_${family}_large>)
  target_link_libraries(ssrt_mpi_${family} PRIVATE format_encoding)
  foreach(target ssrt_mpi_${family} mpi_${family}_large)
    if(family STREQUAL abi)
      target_compile_definitions(${target} PRIVATE STANDARD_ABI)
    else()
      target_include_directories(${target} SYSTEM PRIVATE ${ARGN})
    endif()
    # Packing a wrapper's few stores into vectors costs more than it saves.
    target_compile_options(${target} PRIVATE -fno-tree-slp-vectorize)
  endforeach()
endfunction()

function(add_part_if_found family title package)
  ssrt_find_mpi_headers(${family} includes)
  if(includes)
    message(STATUS "The mpi experiment supports ${title}: ${includes}")
    add_part(${family} ${includes})
  else()
    message(STATUS "Left out: the mpi experiment for ${title}. To have it, install ${package}, "
                   "or name its compiler wrapper in SSRT_MPICC.")
  endif()
endfunction()

add_part_if_found(openmpi "Open MPI" libopenmpi-dev)
add_part_if_found(mpich "MPICH and its derivatives" libmpich-dev)
add_part(abi)
