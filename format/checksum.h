/* The file's checksums: CRC-32 as in zlib, which the runtime may not link. Async-signal-safe. */
#ifndef FORMAT_CHECKSUM_H
#define FORMAT_CHECKSUM_H

#include "format/layout.h"

#include <stddef.h>

/* Continues `crc`, which is 0 at first. */
uint32_t format_crc32(uint32_t crc, const void *data, size_t size);

/* The process record must follow the header in memory. */
uint32_t format_header_checksum(const struct format_header *header);
uint32_t format_status_checksum(const struct format_status *status);
uint32_t format_heartbeat_checksum(const struct format_heartbeat *heartbeat);
uint32_t format_chunk_checksum(const struct format_chunk *chunk);

#endif
