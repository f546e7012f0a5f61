ssrt_sources(sources *.c python/*.c)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(FILTER sources EXCLUDE REGEX "/(cfi|unwinder)\\.c$")
  target_sources(ssrt PRIVATE ${sources})
  return()
endif()
list(FILTER sources EXCLUDE REGEX "/cfi_reader\\.c$")

# Only libunwind's headers are needed here. The runtime loads a private copy of the library, from
# the folder where it was found or else by its soname.
find_path(UNWIND_INCLUDE_DIR libunwind-dynamic.h)
find_library(UNWIND_LIBRARY unwind-${CMAKE_SYSTEM_PROCESSOR})
if(NOT UNWIND_INCLUDE_DIR OR NOT UNWIND_LIBRARY)
  message(FATAL_ERROR "libunwind was not found: install libunwind-dev (libunwind-devel on RPM "
                      "systems), or add its prefix to CMAKE_PREFIX_PATH")
endif()
get_filename_component(unwind_folder ${UNWIND_LIBRARY} DIRECTORY)
set(SSRT_UNWIND_FOLDER "" CACHE STRING
    "Folder of libunwind at run time, if it is another; $ORIGIN is the folder of libssrt")
if(SSRT_UNWIND_FOLDER)
  set(unwind_folder ${SSRT_UNWIND_FOLDER})
endif()

target_sources(ssrt PRIVATE ${sources})
target_include_directories(ssrt SYSTEM PRIVATE ${UNWIND_INCLUDE_DIR})
target_compile_definitions(ssrt PRIVATE SSRT_UNWIND_FOLDER="${unwind_folder}"
                           SSRT_UNWIND_SONAME="libunwind-${CMAKE_SYSTEM_PROCESSOR}.so.8")
target_link_libraries(ssrt PRIVATE ${CMAKE_DL_LIBS})
