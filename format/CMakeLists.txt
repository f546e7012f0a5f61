# The runtime links only the encoding, not the reader.
add_library(format_encoding STATIC checksum.c records.c trace_writer.c)

ssrt_sources(sources *.c reader/*.c)
list(FILTER sources EXCLUDE REGEX "/(checksum|records|trace_writer)\\.c$")
add_library(format STATIC ${sources})
target_link_libraries(format PUBLIC format_encoding common Threads::Threads)
