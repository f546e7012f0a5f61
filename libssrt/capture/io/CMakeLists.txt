ssrt_sources(sources *.c)
ssrt_add_module(io ${sources} ../jumps.c ../preloaded.c ../stdio_slots.c
                ../../base/id_table.c ../../base/text.c)
# Before glibc 2.34, the hooks find the aio functions in librt, so the linker must not drop it.
target_link_libraries(ssrt_io PRIVATE ${CMAKE_DL_LIBS} -Wl,--no-as-needed rt -Wl,--as-needed)
# The 32-bit and 64-bit forms of a function have separate hooks, so neither may be renamed.
target_compile_options(ssrt_io PRIVATE -U_FILE_OFFSET_BITS -U_TIME_BITS)
