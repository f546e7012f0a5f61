ssrt_sources(sources *.c)
ssrt_add_module(io ${sources} ../jumps.c ../preloaded.c ../stdio_slots.c
                ../../base/id_table.c ../../base/text.c)
target_link_libraries(ssrt_io PRIVATE ${CMAKE_DL_LIBS})
# The hooks name the 32-bit and 64-bit forms of a function each by itself.
target_compile_options(ssrt_io PRIVATE -U_FILE_OFFSET_BITS -U_TIME_BITS)
