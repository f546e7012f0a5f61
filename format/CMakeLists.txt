# The runtime links the encoding alone.
add_library(format_encoding STATIC checksum.c records.c)

add_library(format STATIC reader.c reader_chunks.c reader_header.c reader_log.c reader_tables.c)
target_link_libraries(format PUBLIC format_encoding common)
