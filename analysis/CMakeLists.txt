pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)

ssrt_sources(sources *.c */*.c */*/*.c)
add_library(analysis STATIC ${sources})

# Each folder under experiments/ defines NAME_descriptor, and is found without an edit here.
ssrt_sources(folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/experiments experiments/*/*.c)
list(TRANSFORM folders REPLACE "(.*)/.*" "X(\\1)")
list(REMOVE_DUPLICATES folders)
list(JOIN folders " " folders)
file(CONFIGURE OUTPUT experiments/folders.inc CONTENT "#define EXPERIMENTS(X) ${folders}\n")
target_include_directories(analysis PRIVATE ${PROJECT_BINARY_DIR})

# The C++ runtime is there for its demangler; naming it by soname needs no C++ compiler.
target_link_libraries(analysis PUBLIC format settings common m
                      PRIVATE PkgConfig::ELFUTILS Threads::Threads -l:libstdc++.so.6)

pkg_check_modules(LIBDEFLATE QUIET IMPORTED_TARGET libdeflate)
if(LIBDEFLATE_FOUND)
  target_compile_definitions(analysis PRIVATE HAVE_LIBDEFLATE)
  target_link_libraries(analysis PRIVATE PkgConfig::LIBDEFLATE)
else()
  message(STATUS "Left out: faster reading of compressed debug information (install libdeflate-dev)")
endif()

pkg_check_modules(LIBZSTD QUIET IMPORTED_TARGET libzstd)
if(LIBZSTD_FOUND)
  target_compile_definitions(analysis PRIVATE HAVE_LIBZSTD)
  target_link_libraries(analysis PRIVATE PkgConfig::LIBZSTD)
else()
  message(STATUS "Left out: debug information that is compressed with zstd (install libzstd-dev)")
endif()

find_library(LIBIBERTY iberty)
find_path(LIBIBERTY_HEADERS libiberty/demangle.h)
if(LIBIBERTY AND LIBIBERTY_HEADERS)
  target_compile_definitions(analysis PRIVATE HAVE_LIBIBERTY)
  target_include_directories(analysis SYSTEM PRIVATE ${LIBIBERTY_HEADERS})
  target_link_libraries(analysis PRIVATE ${LIBIBERTY})
else()
  message(STATUS "Left out: demangling of Rust, and of very long C++ names (install libiberty-dev)")
endif()

# A trace's events are copied just after their fields were stored, and a vector load then stalls.
ssrt_sources(trace_sources trace/*.c trace/*/*.c)
set_source_files_properties(${trace_sources} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
