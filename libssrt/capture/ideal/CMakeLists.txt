ssrt_sources(sources *.c)
ssrt_add_module(ideal ${sources} ../../base/id_table.c ../../base/text.c)
# callgrind.c has a function that runs outside Valgrind's emulation, without a thread pointer.
target_compile_options(ssrt_ideal PRIVATE -fno-stack-protector)
