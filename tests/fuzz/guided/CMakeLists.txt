# scripts/fuzz configures the whole build with clang's instrumentation, and builds this target.
add_executable(fuzz_files files.c ${PROJECT_SOURCE_DIR}/ssdump/print.c)
target_link_libraries(fuzz_files PRIVATE analysis)
target_link_options(fuzz_files PRIVATE -fsanitize=fuzzer)
