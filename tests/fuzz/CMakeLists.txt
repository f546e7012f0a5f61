# Each fuzz_*.c is one program under ASan and UBSan. `fuzz_NAME ROUNDS SEED` runs longer.
set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
set(root ${PROJECT_SOURCE_DIR})
ssrt_sources(sources ${root}/common/*.c ${root}/settings/*.c ${root}/format/*.c
             ${root}/format/reader/*.c)
add_library(sanitized STATIC ${sources} ${root}/ssrun/request.c ${root}/ssdump/print.c driver.c)
# The instrumentation provokes false conversion warnings; the plain build has the real ones.
target_compile_options(sanitized PUBLIC ${sanitize} -O1 -w)
target_link_options(sanitized PUBLIC ${sanitize})

set(fuzz_series_rounds 1000) # its rounds are long
ssrt_sources(fuzzers fuzz_*.c)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE sanitized)
  add_test(NAME ${name} COMMAND ${name} ${${name}_rounds})
endforeach()

get_target_property(analysis_sources analysis SOURCES)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
add_library(sanitized_analysis OBJECT ${analysis_sources})
target_include_directories(sanitized_analysis PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(sanitized_analysis
                      PUBLIC sanitized PkgConfig::ELFUTILS Threads::Threads -l:libstdc++.so.6 m)
target_link_libraries(fuzz_profile PRIVATE sanitized_analysis)

# The reports of a trace are instrumented too; the others come from the plain build.
ssrt_sources(reports ${root}/prof/request.c ${root}/prof/reports/*.c ${root}/prof/html/*.c
             ${root}/prof/export/p[ae]*.c)
target_sources(fuzz_trace PRIVATE ${reports} ../forge/forge.c ../forge/job.c)
target_link_libraries(fuzz_trace PRIVATE sanitized_analysis prof_reports)
target_sources(fuzz_series PRIVATE ${root}/prof/reports/series.c)
target_link_libraries(fuzz_series PRIVATE sanitized_analysis)
target_link_libraries(fuzz_stuck PRIVATE sanitized_analysis prof_reports)
