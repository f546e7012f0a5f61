# Builds lib/ssrt/prof_FAMILY.so for each family of MPI libraries. It is not linked to an MPI
# library, because prof first loads the one that belongs to the launcher.
include(${PROJECT_SOURCE_DIR}/cmake/MpiHeaders.cmake)

foreach(family openmpi mpich)
  ssrt_find_mpi_headers(${family} includes)
  if(NOT includes)
    message(STATUS "Left out: prof -parallel for ${family}. To have it, install lib${family}-dev, "
                   "or name its compiler wrapper in SSRT_MPICC.")
    continue()
  endif()
  add_library(prof_${family} MODULE mpi_link.c)
  set_target_properties(prof_${family} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${SSRT_MODULEDIR})
  target_include_directories(prof_${family} SYSTEM PRIVATE ${includes})
  install(TARGETS prof_${family} LIBRARY DESTINATION ${SSRT_MODULEDIR})
endforeach()
target_compile_definitions(prof_reports PRIVATE SSRT_MODULEDIR="${SSRT_MODULEDIR}")
target_link_libraries(prof_reports PRIVATE ${CMAKE_DL_LIBS})
