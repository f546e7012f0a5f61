pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)

ssrt_sources(sources *.c */*.c)
add_library(analysis STATIC ${sources})

# The C++ runtime is there for its demangler; naming it by soname needs no C++ compiler.
target_link_libraries(analysis PUBLIC format settings common m
                      PRIVATE PkgConfig::ELFUTILS Threads::Threads -l:libstdc++.so.6)
