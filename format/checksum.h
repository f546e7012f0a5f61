/* Computes the file's checksums. They are zlib's CRC-32, implemented here because the runtime may
 * link only libc. Async-signal-safe. */
#ifndef FORMAT_CHECKSUM_H
#define FORMAT_CHECKSUM_H

#include "format/layout.h"
#include "format/usage.h"

#include <stddef.h>

/* Extends the checksum `crc` over more data. Start with 0. */
uint32_t format_crc32(uint32_t crc, const void *data, size_t size);

/* The process record must follow the header in memory. */
uint32_t format_header_checksum(const struct format_header *header);
uint32_t format_status_checksum(const struct format_status *status);
uint32_t format_heartbeat_checksum(const struct format_heartbeat *heartbeat);
uint32_t format_live_usage_checksum(const struct format_live_usage *live);
uint32_t format_chunk_checksum(const struct format_chunk *chunk);

#endif
