ssrt_sources(sources *.c)
ssrt_add_module(io ${sources} ../jumps.c ../preloaded.c ../stdio_slots.c
                ../../base/id_table.c ../../base/text.c)
target_link_libraries(ssrt_io PRIVATE ${CMAKE_DL_LIBS})
ssrt_hook_any_glibc(ssrt_io)
# The 32-bit and 64-bit forms of a function have separate hooks, so neither may be renamed.
target_compile_options(ssrt_io PRIVATE -U_FILE_OFFSET_BITS -U_TIME_BITS)
