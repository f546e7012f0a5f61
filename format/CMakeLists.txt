# The runtime links the encoding alone.
add_library(format_encoding STATIC checksum.c records.c)
