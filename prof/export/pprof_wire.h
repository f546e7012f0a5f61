/* Protocol buffers in a gzip stream: as much of either as pprof's format needs. */
#ifndef PROF_EXPORT_PPROF_WIRE_H
#define PROF_EXPORT_PPROF_WIRE_H

#include "common/array.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <zlib.h>

/* A message, or a packed list of numbers. Zeroed, it is empty. */
typedef ARRAY(uint8_t) wire_bytes;

void wire_varint(wire_bytes *bytes, uint64_t value);
void wire_number(wire_bytes *message, unsigned field, uint64_t value);
void wire_text(wire_bytes *message, unsigned field, const char *text);

/* Frees `inner`, and leaves it empty. */
void wire_nest(wire_bytes *message, unsigned field, wire_bytes *inner);

struct wire_gzip {
    z_stream stream;
    FILE *out;
};

bool wire_gzip_start(struct wire_gzip *gzip, FILE *out);

/* Frees `bytes`, and leaves them empty. The last call ends the stream. */
void wire_gzip_write(struct wire_gzip *gzip, wire_bytes *bytes, bool last);

#endif
